//! Sessions, merged by id from pattern records and transcripts. A build and a refresh differ only in
//! which sessions they hand to the one [`Merger`].

mod checkpoint;
mod files;
mod input;
mod lists;
mod merger;
mod short_ids;
mod table;
mod title;
mod transcript;
mod write;

use std::path::PathBuf;

use anyhow::Result;
use rusqlite::{Connection, Params, Row, params};

use super::cost::Pricer;
use super::folders;
use super::links::Links;
use super::selection::{self, Doubts};
use super::touched::Touched;
use crate::cache::batch::FileId;
use crate::cache::kind::{Derived, Part};
use crate::records::Kind;
use crate::workspace::Workspace;
use checkpoint::Checkpoint;
pub use files::File;
use merger::{Merger, Stored, Transcripts};

/// The patterns that [`crate::formats::pattern::SessionRecord`] reads.
const ABOUT_SESSIONS: &str = "session_id IS NOT NULL AND +category IN ('sessions', 'snapshots', 'skill-loads')";
const COLUMNS: &str = "session_id, id, file, category, time, data";

#[derive(Default)]
pub struct Sessions {
    workspace: PathBuf,
    links: Links,
    doubts: Doubts,
    /// The sessions to merge again.
    noted: Touched,
    /// A transcript was replaced or removed, so a folder may have lost its last session.
    may_have_unused_folders: bool,
}

impl Sessions {
    pub fn new(workspace: &Workspace) -> Self {
        Self { workspace: workspace.root().to_owned(), ..Self::default() }
    }

    /// Stores what the disk now says about each folder, and notes the files that it makes a difference to.
    fn update_folders(&mut self, connection: &Connection) -> Result<()> {
        for (key, folder) in folders::outdated(connection, &self.workspace)? {
            folders::update(connection, &key, &folder)?;
            let mut select = connection.prepare_cached("SELECT file FROM _locations WHERE folder = ?")?;
            for file in select.query_map([&key], |row| row.get(0))? {
                let file = file?;
                self.doubts.note(connection, file)?;
                self.noted.add_file(connection, file, 0)?;
            }
        }
        Ok(())
    }

    fn note_sessions(&mut self, connection: &Connection, sql: &str, values: impl Params) -> Result<()> {
        for session in connection.prepare_cached(sql)?.query_map(values, |row| row.get(0))? {
            self.noted.add_session(session?);
        }
        Ok(())
    }
}

impl Derived for Sessions {
    fn note(&mut self, connection: &Connection, part: Part) -> Result<()> {
        if part.kind == Kind::Transcript.name() {
            self.may_have_unused_folders |= part.from_line == 0;
            self.doubts.note(connection, part.file)?;
            self.links.note(connection, part.file, part.from_line, &mut self.noted)?;
        } else if part.kind == Kind::Pattern.name() {
            let sql = format!("SELECT session_id FROM _patterns WHERE file = ? AND line >= ? AND {ABOUT_SESSIONS}");
            self.note_sessions(connection, &sql, params![part.file, part.from_line])?;
        }
        Ok(())
    }

    fn note_touched(&mut self, connection: &Connection, file: FileId) -> Result<()> {
        self.note_sessions(connection, "SELECT session_id FROM _facts WHERE file = ? AND kind = 'undated'", [file])
    }

    fn misread(&mut self, connection: &Connection, is_build: bool) -> Result<Vec<(FileId, i64)>> {
        self.update_folders(connection)?;
        if is_build {
            self.doubts.note_all(connection)?;
        }
        selection::misread(connection, std::mem::take(&mut self.doubts))
    }

    fn refresh(&mut self, connection: &Connection) -> Result<()> {
        if self.may_have_unused_folders {
            folders::prune(connection)?;
        }
        let mut noted = std::mem::take(&mut self.noted);
        std::mem::take(&mut self.links).refresh(connection, &mut noted)?;
        let mut pricer = Pricer::new()?;
        for session in pricer.forget_outdated(connection)? {
            Checkpoint::forget(connection, &session)?;
            noted.add_session(session);
        }
        if noted.is_empty() {
            return Ok(());
        }
        let mut merger = Merger::new(connection, pricer, false)?;
        let sql = format!("SELECT {COLUMNS} FROM _patterns WHERE session_id = ? AND {ABOUT_SESSIONS}");
        let mut select = connection.prepare_cached(&sql)?;
        for (session, lines) in noted.sessions() {
            let mut patterns: Vec<Stored> = select.query_map([session], stored)?.collect::<Result<_, _>>()?;
            merger.merge(session, &mut patterns, Transcripts::Touched(lines))?;
        }
        merger.finish()
    }

    /// Goes through the ids in order, so that every insert is an append.
    fn build(&mut self, connection: &Connection) -> Result<()> {
        let mut transcribed = Links::build(connection)?.into_iter().peekable();
        let mut pricer = Pricer::new()?;
        pricer.forget_outdated(connection)?;
        let mut merger = Merger::new(connection, pricer, true)?;
        let sql = format!("SELECT {COLUMNS} FROM _patterns WHERE {ABOUT_SESSIONS} ORDER BY session_id");
        let mut select = connection.prepare(&sql)?;
        let mut rows = select.query_map([], |row| Ok((row.get::<_, String>(0)?, stored(row)?)))?.peekable();
        while let Some((session, first)) = rows.next().transpose()? {
            let mut patterns = vec![first];
            while let Some(row) = rows.next_if(|row| row.as_ref().is_ok_and(|(next, _)| *next == session)) {
                patterns.push(row?.1);
            }
            while let Some(earlier) = transcribed.next_if(|other| *other < session) {
                merger.merge(&earlier, &mut [], Transcripts::New)?;
            }
            let transcripts = transcribed.next_if_eq(&session).map_or(Transcripts::None, |_| Transcripts::New);
            merger.merge(&session, &mut patterns, transcripts)?;
        }
        transcribed.try_for_each(|session| merger.merge(&session, &mut [], Transcripts::New))?;
        merger.finish()
    }
}

fn stored(row: &Row<'_>) -> rusqlite::Result<Stored> {
    Ok(Stored { id: row.get(1)?, file: row.get(2)?, category: row.get(3)?, time: row.get(4)?, data: row.get(5)? })
}
