//! Where skills lie.

use super::Skills;
use crate::records::Kind;
use crate::workspace::{Certainty, Classifier, FileType, Finder, Folder, Role};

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

    fn always_enters(&self, name: &str) -> bool {
        matches!(name, ".claude" | ".agents" | ".codex")
    }

    fn expects_records_in(&self, path: &str) -> bool {
        path.rsplit('/').take(2).any(|name| name == "skills")
    }
}
