//! What spans transcripts, kept up for the files that changed.

use std::collections::BTreeSet;

use anyhow::Result;
use rusqlite::{Connection, params};

use super::copies::Copies;
use super::lineage;
use crate::cache::batch::FileId;

const SESSIONS_OF_PART: &str = "
    SELECT session_id FROM _threads WHERE file = ?1
    UNION SELECT session_id FROM _passages WHERE file = ?1 AND line >= ?2 AND role IS NULL AND session_id IS NOT NULL";

#[derive(Default)]
pub struct Links {
    files: BTreeSet<FileId>,
    copies: Copies,
    sessions: BTreeSet<String>,
}

impl Links {
    /// Notes rows that are about to leave, or have just come.
    pub fn note(&mut self, connection: &Connection, file: FileId, from_line: u32) -> Result<()> {
        self.files.insert(file);
        let mut select = connection.prepare_cached(SESSIONS_OF_PART)?;
        for session in select.query_map(params![file, from_line], |row| row.get(0))? {
            self.sessions.insert(session?);
        }
        self.copies.note(connection, file, from_line)
    }

    /// Resolves what was noted, and returns the sessions whose rows have changed.
    pub fn refresh(mut self, connection: &Connection) -> Result<BTreeSet<String>> {
        if self.files.is_empty() {
            return Ok(self.sessions);
        }
        for change in lineage::changes(connection, &self.files)? {
            self.note(connection, change.file, 0)?;
            change.apply(connection)?;
            self.note(connection, change.file, 0)?;
        }
        self.resolve(connection)
    }

    /// Resolves everything, and returns all sessions.
    pub fn build(connection: &Connection) -> Result<BTreeSet<String>> {
        let mut links = Self::default();
        lineage::changes(connection, &links.files)?.iter().try_for_each(|change| change.apply(connection))?;
        links.copies.note_all(connection)?;
        let mut select = connection.prepare("SELECT session_id FROM _threads")?;
        links.sessions = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        links.resolve(connection)
    }

    fn resolve(mut self, connection: &Connection) -> Result<BTreeSet<String>> {
        self.copies.mark(connection, &mut self.sessions)?;
        let mut select = connection.prepare_cached(include_str!("sql/moved_summaries.sql"))?;
        let moves: Vec<(i64, Option<String>, Option<String>)> =
            select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        for (id, from, to) in moves {
            connection.prepare_cached("UPDATE _passages SET session_id = ? WHERE id = ?")?.execute(params![to, id])?;
            self.sessions.extend(from.into_iter().chain(to));
        }
        Ok(self.sessions)
    }
}
