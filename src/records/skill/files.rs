//! Where skills lie.

use anyhow::Result;

use super::Skills;
use crate::agents::project;
use crate::records::Kind;
use crate::workspace::config::Source;
use crate::workspace::{Certainty, Classifier, FileType, Finder, Folder, Role, Workspace};

pub const LOOKS_FOR: &str = "SKILL.md";

pub static SKILL: FileType = FileType::new(Kind::Skill.name(), "skill", Certainty::Certain);

impl Finder for Skills {
    fn kind(&self) -> &'static str {
        SKILL.kind
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md"]
    }

    fn classifier<'a>(&self, _: &'a Folder) -> Classifier<'a> {
        Box::new(|name| (name == "SKILL.md").then_some(Role::File(&SKILL)))
    }

    /// The global scope has the skills that the user installed for every project.
    fn implied_sources(&self, workspace: &Workspace, _: &[Source]) -> Result<Vec<Source>> {
        if !workspace.is_global() {
            return Ok(Vec::new());
        }
        let source = |path| Source { kind: SKILL.kind.into(), path, only_this_workspace: false, optional: true };
        Ok(project::user_skill_folders().into_iter().map(source).collect())
    }

    fn always_enters(&self, name: &str) -> bool {
        project::is_folder(name)
    }

    fn expects_records_in(&self, path: &str) -> bool {
        path.rsplit('/').take(2).any(|name| name == "skills")
    }
}
