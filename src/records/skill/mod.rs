//! A `SKILL.md` as rows.

mod files;
pub mod listing;
pub mod show;

use anyhow::Result;
use rusqlite::Connection;

use crate::agents::project::loads_skill;
use crate::cache::article;
use crate::cache::batch::{Article, Batch, row};
use crate::cache::kind::{IndexedText, Part, Reader, RecordKind, Source, Verdict};
use crate::formats::{markdown, skill};
use crate::records::Class;
use crate::workspace::Entry;
pub use files::{LOOKS_FOR, SKILL};

const FORGET: &[&str] = &[
    "DELETE FROM _skill_details WHERE id IN (SELECT id FROM _skills WHERE file = ?1)",
    "DELETE FROM _skills WHERE file = ?1",
    "DELETE FROM _skill_triggers WHERE file = ?1",
];

pub struct Skills;

impl RecordKind for Skills {
    fn reader(&self, _: &Entry) -> Reader {
        Reader::Whole { max_bytes: markdown::MAX_BYTES, parse: read }
    }

    fn forget(&self) -> Vec<&'static str> {
        [FORGET, article::FORGET].concat()
    }

    fn indexed_texts(&self, connection: &Connection, part: Part, each: IndexedText<'_>) -> Result<()> {
        article::indexed_texts(connection, part, each)
    }
}

fn read(source: &Source<'_>, bytes: &[u8], batch: &mut Batch) -> Verdict {
    let (file, entry) = (source.file, source.entry);
    let folder = entry.folder.location.file_name().unwrap_or_default().to_string_lossy();
    let is_repository = entry.folder.location == entry.folder.project_root && !is_installed(entry);
    let skill = skill::parse(&folder, is_repository, bytes);
    let extension = &skill.extension;
    let id = batch.article(&Article {
        class: Class::Skill.into(),
        reference: &entry.path,
        line: 1,
        title: Some(&skill.name),
        names: if skill.name == folder { "" } else { &folder },
        time: None,
        status: None,
        head: &skill.head,
        body: &skill.body.text,
        body_line: skill.body.line,
    });
    row!(
        batch,
        include_str!("sql/insert_skill.sql"),
        id,
        file,
        &entry.path,
        &*entry.folder.project,
        &skill.name,
        &skill.key,
        extension.enabled,
        is_installed(entry),
        skill.user_invocable,
        skill.fields.text("model").as_deref(),
        extension.application_count,
        extension.threshold,
        extension.feedback_score,
        extension.corrections,
        &extension.last_refined,
        &format!("{:016x}", skill.hash),
    );
    let tools = (!skill.allowed_tools.is_empty()).then(|| serde_json::json!(skill.allowed_tools).to_string());
    let description = skill.fields.text("description");
    row!(
        batch,
        "INSERT INTO _skill_details (id, allowed_tools, description, fields) VALUES (?, ?, ?, ?)",
        id,
        &tools,
        description.as_deref(),
        &skill.fields.json()
    );
    for trigger in &extension.triggers {
        row!(
            batch,
            "INSERT INTO _skill_triggers (file, kind, value) VALUES (?, ?, ?)",
            file,
            trigger.kind.name(),
            &trigger.value
        );
    }
    skill.problems.iter().for_each(|problem| batch.problem(&problem.clone().in_file(&source.entry.path)));
    Verdict::Records
}

/// The location counts too, since the workspace may itself be `~/.claude`.
fn is_installed(entry: &Entry) -> bool {
    loads_skill(&entry.path)
        || entry.alias.as_deref().is_some_and(loads_skill)
        || loads_skill(&entry.location().to_string_lossy())
}
