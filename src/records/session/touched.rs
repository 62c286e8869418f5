//! The sessions that have to be merged again, and where their rows have changed.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{Connection, params};

use crate::cache::batch::FileId;

const SESSIONS_OF_PART: &str = "
    SELECT session_id FROM _threads WHERE file = ?1
    UNION ALL SELECT session_id FROM _passages WHERE file = ?1 AND line >= ?2 AND role IS NULL AND session_id IS NOT NULL";

/// The first changed line of some files.
pub type Lines = BTreeMap<FileId, u32>;

pub fn add_line(lines: &mut Lines, file: FileId, line: u32) {
    lines.entry(file).and_modify(|first| *first = line.min(*first)).or_insert(line);
}

#[derive(Default)]
pub struct Touched(BTreeMap<String, Lines>);

impl Touched {
    /// For a change to something other than the rows of its transcripts.
    pub fn add_session(&mut self, session: String) {
        self.0.entry(session).or_default();
    }

    pub fn add_row(&mut self, session: Option<String>, file: FileId, line: u32) {
        session.into_iter().for_each(|session| add_line(self.0.entry(session).or_default(), file, line));
    }

    /// For a change to any row of a file from this line on.
    pub fn add_file(&mut self, connection: &Connection, file: FileId, line: u32) -> Result<()> {
        for session in connection.prepare_cached(SESSIONS_OF_PART)?.query_map(params![file, line], |row| row.get(0))? {
            self.add_row(session?, file, line);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn sessions(&self) -> impl Iterator<Item = (&String, &Lines)> {
        self.0.iter()
    }
}
