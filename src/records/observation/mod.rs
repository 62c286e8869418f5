//! Observation files as rows: one-file records, the entries of logs, and a store's side files.

pub mod check;
mod citations;
mod doubled;
pub mod files;
mod neighbours;
mod record;
pub mod show;

use anyhow::Result;
use rusqlite::Connection;

pub use files::{LOG, LOOKS_FOR, NOTE_WITH_HEADER, NOTE_WITH_SIBLINGS, Placement, SIDE_FILE, is_note};
use neighbours::NoteFlags;

use crate::cache::article;
use crate::cache::batch::{Batch, row};
use crate::cache::kind::{Derived, IndexedText, Part, Reader, RecordKind, Source, Verdict};
use crate::checks;
use crate::formats::observation::side::{self, SideFile};
use crate::formats::observation::{Dialect, Layout, log, note};
use crate::formats::{Problem, cap_problems, markdown, skill_key};
use crate::workspace::{Entry, Workspace};

/// The least score at which one observation often restates another.
pub const RESTATEMENT: f64 = 0.3;

const FORGET: &[&str] = &[
    "DELETE FROM _article_terms WHERE id IN (SELECT id FROM _articles WHERE file = ?1)",
    "DELETE FROM _observation_details WHERE id IN (SELECT id FROM _observations WHERE file = ?1)",
    "DELETE FROM _observations WHERE file = ?1",
    "DELETE FROM _observation_targets WHERE file = ?1",
    "DELETE FROM _observation_proposals WHERE file = ?1",
    "UPDATE _note_counts SET notes = notes - 1
     WHERE (store, flags, project) = (SELECT store, flags, project FROM _notes WHERE file = ?1)",
    "DELETE FROM _notes WHERE file = ?1",
    "DELETE FROM _store_files WHERE file = ?1",
    "DELETE FROM _skill_families WHERE file = ?1",
];

pub struct Observations;

impl RecordKind for Observations {
    fn reader(&self, _: &Entry) -> Reader {
        Reader::Whole { max_bytes: markdown::MAX_BYTES, parse: read }
    }

    fn forget(&self) -> Vec<&'static str> {
        [FORGET, article::FORGET].concat()
    }

    fn indexed_texts(&self, connection: &Connection, part: Part, each: IndexedText<'_>) -> Result<()> {
        article::indexed_texts(connection, part, each)
    }

    fn derived(&self, _: &Workspace) -> Option<Box<dyn Derived>> {
        Some(Box::<doubled::DoubledIds>::default())
    }
}

fn read(source: &Source<'_>, bytes: &[u8], batch: &mut Batch) -> Verdict {
    let mut problems = Vec::new();
    let verdict = match &source.entry.role {
        role if is_note(role) => read_note(source, bytes, batch, &mut problems),
        role if role.is(&LOG) => read_log(source, bytes, batch, &mut problems),
        _ => read_side_file(source, bytes, batch, &mut problems),
    };
    cap_problems(&mut problems);
    problems.into_iter().for_each(|problem| batch.problem(&problem.in_file(&source.entry.path)));
    verdict
}

fn read_note(source: &Source<'_>, bytes: &[u8], batch: &mut Batch, problems: &mut Vec<Problem>) -> Verdict {
    let note = note::parse(source.entry.name(), bytes);
    if source.entry.role.is(&NOTE_WITH_HEADER) && note.layout != Layout::Header {
        return Verdict::Other;
    }
    let flags = NoteFlags::of(&note, &source.entry.role, source.context);
    flags.store(source, batch);
    if !flags.is_record() {
        return Verdict::Other;
    }
    record::add(source, &note, flags.dialect(), batch);
    *problems = checks::observation::check(&note, flags.dialect());
    problems.extend(
        checks::observation::parked_in_archive(&note).filter(|_| Placement::of(&source.entry.folder).is_archive),
    );
    Verdict::Records
}

fn read_log(source: &Source<'_>, bytes: &[u8], batch: &mut Batch, problems: &mut Vec<Problem>) -> Verdict {
    let log = log::parse(bytes);
    *problems = log.problems;
    for log::LogEntry { observation, .. } in log.entries {
        record::add(source, &observation, Dialect::Log, batch);
        problems.extend(checks::observation::check(&observation, Dialect::Log));
    }
    add_store_file(source, "log", None, batch);
    Verdict::Records
}

fn read_side_file(source: &Source<'_>, bytes: &[u8], batch: &mut Batch, problems: &mut Vec<Problem>) -> Verdict {
    let (role, value) = match side::parse(source.entry.name(), bytes, problems) {
        None => return Verdict::Other,
        Some(SideFile::LastReview(date)) => ("last-review", date.map(|date| date.to_string())),
        Some(SideFile::ReviewStarted(unfinished)) => ("review-started", unfinished.then(|| "unfinished".into())),
        Some(SideFile::Moved(root)) => ("moved", Some(root)),
        Some(SideFile::IdFloor(floor)) => ("id-floor", floor.map(|floor| floor.to_string())),
        Some(SideFile::Families(families)) => {
            for family in &families {
                for member in &family.members {
                    let (store, key) = (Placement::of(&source.entry.folder).store, &skill_key(member));
                    row!(
                        batch,
                        "INSERT INTO _skill_families (file, store, family, member, skill_key) VALUES (?, ?, ?, ?, ?)",
                        source.file,
                        store,
                        &family.name,
                        member,
                        key
                    );
                }
            }
            ("families", None)
        }
    };
    add_store_file(source, role, value.as_deref(), batch);
    Verdict::Other
}

fn add_store_file(source: &Source<'_>, role: &str, value: Option<&str>, batch: &mut Batch) {
    let folder = &source.entry.folder;
    row!(
        batch,
        "INSERT INTO _store_files (file, store, project, role, value) VALUES (?, ?, ?, ?, ?)",
        source.file,
        Placement::of(folder).store,
        &*folder.project,
        role,
        value
    );
}
