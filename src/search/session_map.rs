//! Which session each passage is in, and whether a filter lets it count.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rusqlite::Connection;

use super::bm25;
use super::filter::{Compiled, Overlap};
use super::hit;
use super::postings::DocumentId;
use crate::records::session::runs::Run;

pub struct Session {
    pub id: String,
    /// The length of all its own passages together.
    pub words: i64,
    /// How many of its dated passages the filter's session, project and period leave.
    overlap: Overlap,
}

/// A run of passages, with its session's place in [`SessionMap::sessions`].
#[derive(Clone, Copy)]
pub struct Location {
    pub session: usize,
    pub run: Run,
}

pub struct SessionMap<'a> {
    connection: &'a Connection,
    filter: &'a Compiled<'a>,
    pub sessions: Vec<Session>,
    /// In order of id.
    locations: Vec<Location>,
    /// The last that was found. Postings come in order, so it is usually the next one's too.
    recent: usize,
    /// Whether the filter admits each file met so far.
    files: HashMap<i64, bool>,
}

impl<'a> SessionMap<'a> {
    pub fn load(connection: &'a Connection, filter: &'a Compiled<'a>) -> Result<Self> {
        let in_project = filter.project().map(|project| sessions_with(connection, "project", project)).transpose()?;
        let of_agent = filter.agent().map(|agent| sessions_with(connection, "agent", agent)).transpose()?;
        let (mut sessions, mut locations) = (Vec::new(), Vec::new());
        let mut select =
            connection.prepare_cached("SELECT session_id, words, earliest, latest, runs FROM _session_runs")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let id: String = row.get(0)?;
            let is_wanted = filter.session.as_ref().is_none_or(|wanted| *wanted == id)
                && in_project.iter().chain(&of_agent).all(|wanted| wanted.contains(&id));
            let span = row.get_ref(2)?.as_str_or_null()?.zip(row.get_ref(3)?.as_str_or_null()?);
            let overlap = if is_wanted { filter.overlap(span) } else { Overlap::None };
            let session = sessions.len();
            locations.extend(Run::decode(row.get_ref(4)?.as_blob()?).map(|run| Location { session, run }));
            sessions.push(Session { id, words: row.get(1)?, overlap });
        }
        locations.sort_unstable_by_key(|location| location.run.first);
        Ok(Self { connection, filter, sessions, locations, recent: 0, files: HashMap::default() })
    }

    pub fn average_length(&self) -> f32 {
        bm25::average_length(self.sessions.iter().map(|session| session.words).sum(), self.sessions.len() as i64)
    }

    /// `None` for a record of another kind, or a passage that belongs to no session.
    pub fn locate(&mut self, id: DocumentId) -> Option<Location> {
        let holds_it = |location: &&Location| (location.run.first..=location.run.last).contains(&id.row());
        if self.locations.get(self.recent).filter(holds_it).is_none() {
            self.recent = self.locations.partition_point(|location| location.run.last < id.row());
        }
        self.locations.get(self.recent).filter(holds_it).copied()
    }

    pub fn admits(&mut self, id: DocumentId, Location { session, run }: Location) -> Result<bool> {
        let overlap = self.sessions[session].overlap;
        if overlap == Overlap::None || !self.filter.wants_passage(id.class()) || !self.admits_file(run.file)? {
            return Ok(false);
        }
        if !run.has_time {
            return Ok(self.filter.admits_time(None));
        }
        if overlap == Overlap::Whole {
            return Ok(true);
        }
        // Only a session that runs over an end of the period has its passages looked up.
        let time: String = hit::row(self.connection, "SELECT time FROM _passages WHERE id = ?", id, |row| row.get(0))?;
        Ok(self.filter.admits_time(Some(&time)))
    }

    fn admits_file(&mut self, file: i64) -> Result<bool> {
        if !self.filter.has_path() {
            return Ok(true);
        }
        if !self.files.contains_key(&file) {
            let mut select = self.connection.prepare_cached("SELECT path FROM _files WHERE id = ?")?;
            let path: String = select.query_row([file], |row| row.get(0))?;
            self.files.insert(file, self.filter.admits_path(&path));
        }
        Ok(self.files[&file])
    }
}

fn sessions_with(connection: &Connection, column: &str, value: &str) -> rusqlite::Result<HashSet<String>> {
    let mut select = connection.prepare_cached(&format!("SELECT session_id FROM sessions WHERE {column} = ?"))?;
    select.query_map([value], |row| row.get(0))?.collect()
}
