//! Sessions. Reading a transcript stores what each of its records says. What only the files together can
//! tell follows from those rows: whose sub-agent a thread is, which rows are copies, and each session's totals.

mod broken_lines;
pub mod changes;
mod copies;
mod cost;
mod files;
pub mod folders;
pub mod kept;
mod lineage;
mod links;
pub mod merge;
mod ranks;
mod reader;
pub mod resume;
mod rows;
pub mod runs;
mod selection;
pub mod settings;
pub mod short_ref;
pub mod sources;
mod summaries;
mod touched;
pub mod unread;

use std::io;

use anyhow::Result;
use rusqlite::{Connection, params};

use crate::agents::PassageKind;
use crate::cache::kind::{Derived, IndexedText, Part, Reader, RecordKind, Substitutes, UnitStamps};
use crate::formats::{Problem, Severity};
use crate::workspace::{Entry, Workspace};
#[cfg(any(test, fuzzing))]
pub use files::LINES;

/// A document is held in memory whole.
const MAX_DOCUMENT_BYTES: u64 = 256 << 20;

const FORGET: &[&str] = &[
    "DELETE FROM _passage_texts WHERE id IN (SELECT id FROM _passages WHERE file = ?1 AND line >= ?2)",
    "DELETE FROM _shell_commands WHERE call IN (SELECT id FROM _passages WHERE file = ?1 AND line >= ?2)",
    "DELETE FROM _passages WHERE file = ?1 AND line >= ?2",
    "DELETE FROM _requests WHERE file = ?1 AND line >= ?2",
    "DELETE FROM _facts WHERE file = ?1 AND line >= ?2",
    "DELETE FROM _threads WHERE file = ?1 AND line >= ?2",
    "DELETE FROM _changes WHERE file = ?1 AND line >= ?2",
    "DELETE FROM _locations WHERE file = ?1 AND line >= ?2",
    "DELETE FROM _forgotten WHERE file = ?1",
    "DELETE FROM _selections WHERE file = ?1",
    "DELETE FROM _problems WHERE file = ?1 AND rule = 'whole-transcript'",
];

pub struct Transcripts;

impl RecordKind for Transcripts {
    fn reader(&self, entry: &Entry) -> Reader {
        if !entry.newer_versions.is_empty() {
            Reader::Whole { max_bytes: u64::MAX, parse: reader::read_older_version }
        } else if entry.role.is(&files::LINES) {
            Reader::Lines(reader::of_lines)
        } else if files::is_database(entry) && entry.key.is_none() {
            Reader::Container(sessions_in)
        } else {
            Reader::Whole { max_bytes: MAX_DOCUMENT_BYTES, parse: reader::read_document }
        }
    }

    fn load(&self, entry: &Entry) -> io::Result<Option<Vec<u8>>> {
        if entry.newer_versions.is_empty() { files::export(entry) } else { kept::load_older_version(entry).map(Some) }
    }

    fn substitutes(&self, workspace: &Workspace, units: &[&Entry]) -> Substitutes {
        kept::substitutes(workspace, units)
    }

    fn sort_path(&self, entry: &Entry, workspace: &Workspace) -> Option<String> {
        Some(kept::sort_path(entry, workspace))
    }

    fn is_own_archive(&self, entry: &Entry) -> bool {
        kept::is_trusted_copy(entry)
    }

    fn unknown_format(&self, cause: &io::Error) -> Option<Problem> {
        Some(unread::problem(&cause.to_string()))
    }

    fn forget(&self) -> Vec<&'static str> {
        FORGET.into()
    }

    fn indexed_texts(&self, connection: &Connection, part: Part, each: IndexedText<'_>) -> Result<()> {
        let mut select = connection.prepare_cached(
            "SELECT id, p.kind, p.tool, t.text FROM _passages p JOIN _passage_texts t USING (id)
             WHERE id IN (SELECT id FROM _passages WHERE file = ? AND line >= ?) ORDER BY id",
        )?;
        let mut rows = select.query(params![part.file, part.from_line])?;
        while let Some(row) = rows.next()? {
            let text = |column| anyhow::Ok(row.get_ref(column)?.as_str_or_null()?.unwrap_or_default());
            each(row.get(0)?, &[], &[&rows::indexed_text(text(1)? == PassageKind::Call.name(), text(2)?, text(3)?)])?;
        }
        Ok(())
    }

    fn derived(&self, workspace: &Workspace) -> Option<Box<dyn Derived>> {
        Some(Box::new(merge::Sessions::new(workspace)))
    }

    fn is_current(&self, connection: &Connection, workspace: &Workspace) -> Result<bool> {
        Ok(folders::outdated(connection, workspace.root())?.is_empty())
    }

    /// Nobody can repair a transcript, so that must not fail a check.
    fn severity(&self) -> Severity {
        Severity::Warning
    }
}

fn sessions_in(database: &Entry) -> io::Result<UnitStamps> {
    files::owner(database).map_or(Ok(Vec::new()), |agent| agent.sessions_in(&database.location()))
}
