//! What spans transcripts, kept up for the files that changed.

use std::collections::BTreeSet;

use anyhow::Result;
use rusqlite::Connection;

use super::copies::Copies;
use super::lineage;
use super::summaries::Summaries;
use super::touched::{self, Lines, Touched};
use crate::cache::batch::FileId;

#[derive(Default)]
pub struct Links {
    files: Lines,
    /// One of the noted files names another thread, or did.
    has_lineage: bool,
    copies: Copies,
    summaries: Summaries,
}

impl Links {
    /// Notes rows that are about to leave, or have just come.
    pub fn note(&mut self, connection: &Connection, file: FileId, from_line: u32, touched: &mut Touched) -> Result<()> {
        touched::add_line(&mut self.files, file, from_line);
        touched.add_file(connection, file, from_line)?;
        self.has_lineage = self.has_lineage || lineage::is_linked(connection, file)?;
        self.copies.note(connection, file, from_line)?;
        self.summaries.note(connection, file, from_line)
    }

    /// Resolves what was noted, and adds the rows that this changes to `touched`.
    pub fn refresh(mut self, connection: &Connection, touched: &mut Touched) -> Result<()> {
        if self.has_lineage {
            for change in lineage::changes(connection, &self.files)? {
                self.note(connection, change.file, change.from_line, touched)?;
                change.apply(connection)?;
                self.note(connection, change.file, change.from_line, touched)?;
            }
        }
        self.copies.note_reordered(connection, &self.files)?;
        self.summaries.note_leaves(connection, self.copies.passage_keys())?;
        self.copies.mark(connection, touched)?;
        self.summaries.assign(connection, touched)
    }

    /// Resolves everything, and returns all sessions.
    pub fn build(connection: &Connection) -> Result<BTreeSet<String>> {
        let (mut links, touched) = (Self::default(), &mut Touched::default());
        lineage::changes(connection, &links.files)?.iter().try_for_each(|change| change.apply(connection))?;
        links.copies.note_all(connection)?;
        links.copies.mark(connection, touched)?;
        Summaries::all(connection)?.assign(connection, touched)?;
        let mut select = connection.prepare("SELECT session_id FROM _threads")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }
}
