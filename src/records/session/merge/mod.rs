//! Sessions, merged by id from pattern records and transcripts. A build and a refresh differ only in
//! which sessions they hand to the one [`Merger`].

mod merger;
mod transcript;
mod write;

use std::collections::BTreeSet;

use anyhow::Result;
use rusqlite::{Connection, Row, params};

use super::links::Links;
use crate::cache::kind::{Derived, Part};
use crate::records::Kind;
use merger::{Merger, Stored};

/// The patterns that [`crate::formats::pattern::SessionRecord`] reads.
const ABOUT_SESSIONS: &str = "session_id IS NOT NULL AND +category IN ('sessions', 'snapshots', 'skill-loads')";
const COLUMNS: &str = "session_id, id, file, category, time, data";

#[derive(Default)]
pub struct Sessions {
    links: Links,
    noted: BTreeSet<String>,
}

impl Derived for Sessions {
    fn note(&mut self, connection: &Connection, part: Part) -> Result<()> {
        if part.kind == Kind::Transcript.name() {
            self.links.note(connection, part.file, part.from_line)?;
        } else if part.kind == Kind::Pattern.name() {
            let sql = format!("SELECT session_id FROM _patterns WHERE file = ? AND line >= ? AND {ABOUT_SESSIONS}");
            let mut select = connection.prepare_cached(&sql)?;
            for session in select.query_map(params![part.file, part.from_line], |row| row.get(0))? {
                self.noted.insert(session?);
            }
        }
        Ok(())
    }

    fn refresh(&mut self, connection: &Connection) -> Result<()> {
        let Self { links, mut noted } = std::mem::take(self);
        noted.append(&mut links.refresh(connection)?);
        if noted.is_empty() {
            return Ok(());
        }
        let mut merger = Merger::new(connection)?;
        let sql = format!("SELECT {COLUMNS} FROM _patterns WHERE session_id = ? AND {ABOUT_SESSIONS}");
        let mut select = connection.prepare_cached(&sql)?;
        for session in &noted {
            write::forget(connection, session)?;
            let mut patterns: Vec<Stored> = select.query_map([session], stored)?.collect::<Result<_, _>>()?;
            merger.merge(session, &mut patterns, true)?;
        }
        merger.finish()
    }

    /// Goes through the ids in order, so that every insert is an append.
    fn build(&mut self, connection: &Connection) -> Result<()> {
        let mut transcribed = Links::build(connection)?.into_iter().peekable();
        let mut merger = Merger::new(connection)?;
        let sql = format!("SELECT {COLUMNS} FROM _patterns WHERE {ABOUT_SESSIONS} ORDER BY session_id");
        let mut select = connection.prepare(&sql)?;
        let mut rows = select.query_map([], |row| Ok((row.get::<_, String>(0)?, stored(row)?)))?.peekable();
        while let Some((session, first)) = rows.next().transpose()? {
            let mut patterns = vec![first];
            while let Some(row) = rows.next_if(|row| row.as_ref().is_ok_and(|(next, _)| *next == session)) {
                patterns.push(row?.1);
            }
            while let Some(earlier) = transcribed.next_if(|other| *other < session) {
                merger.merge(&earlier, &mut [], true)?;
            }
            merger.merge(&session, &mut patterns, transcribed.next_if_eq(&session).is_some())?;
        }
        transcribed.try_for_each(|session| merger.merge(&session, &mut [], true))?;
        merger.finish()
    }
}

fn stored(row: &Row<'_>) -> rusqlite::Result<Stored> {
    Ok(Stored { id: row.get(1)?, file: row.get(2)?, category: row.get(3)?, time: row.get(4)?, data: row.get(5)? })
}
