//! A session's files, and the narrow rows that it has in each from some line on.

use std::ops::Range;

use anyhow::Result;
use foldhash::HashSet;
use rusqlite::{Connection, Row, params};

use crate::agents::{Fact, Failure, PassageKind};
use crate::cache::batch::FileId;
use crate::checks::correction::Cue;
use crate::records::session::cost::{Pricer, Request};

/// A file in which the session has a thread.
pub struct File {
    pub id: FileId,
    pub path: String,
    pub project: Option<String>,
    pub agent: String,
    /// In milliseconds since 1970.
    pub started: Option<i64>,
    pub is_sub_agent: bool,
    pub modified: i64,
    /// It changes whenever the file gains a row.
    pub version: i64,
    pub seq_offset: i64,
}

/// Times here are seconds since 1970.
pub struct Passage {
    pub id: i64,
    pub kind: PassageKind,
    pub line: u32,
    pub position: i64,
    pub time: Option<i64>,
    pub is_copy: bool,
    pub is_superseded: bool,
    /// It is not a sub-agent's.
    pub is_main: bool,
    pub failure: Option<Failure>,
    pub cue: Option<Cue>,
    pub tool: Option<String>,
    pub program: Option<String>,
}

/// A fact that is in force.
pub struct Event {
    pub id: i64,
    pub fact: Fact,
    pub value: String,
    pub line: u32,
    pub time: Option<i64>,
    pub is_copy: bool,
}

/// Each list is in the order of the lines.
#[derive(Default)]
pub struct Part {
    pub passages: Vec<Passage>,
    pub events: Vec<Event>,
    pub requests: Vec<Request>,
}

impl File {
    /// In the order in which turns are numbered: the main file first, and the sub-agents' last.
    pub fn all(connection: &Connection, session: &str) -> Result<Vec<Self>> {
        let mut select = connection.prepare_cached(include_str!("sql/files.sql"))?;
        let files = select.query_map([session], |row| {
            let (id, path, project, agent, started, is_sub_agent, modified, size, hash, seq_offset) = row.try_into()?;
            let version = i64::wrapping_add(size, hash);
            Ok(Self { id, path, project, agent, started, is_sub_agent, modified, version, seq_offset })
        })?;
        Ok(files.collect::<Result<_, _>>()?)
    }
}

impl Part {
    /// No passage from this line on has a lower position than the one given.
    pub fn load(
        connection: &Connection,
        pricer: &mut Pricer,
        session: &str,
        file: FileId,
        (line, position): (u32, i64),
    ) -> Result<Self> {
        Ok(Self {
            passages: passages(connection, session, file, (line, position))?,
            events: events(connection, session, file, line)?,
            requests: pricer.requests(connection, session, file, line)?,
        })
    }

    pub fn has_own_message(&self) -> bool {
        self.passages.iter().any(Passage::is_own_message)
    }
}

impl Passage {
    pub fn is_own_message(&self) -> bool {
        self.kind.is_message() && !self.is_copy
    }
}

/// Those of some rows that are on these lines.
pub fn on_lines<'a, T>(rows: &'a [T], lines: &Range<u32>, line: impl Fn(&T) -> u32) -> &'a [T] {
    let [start, end] = [lines.start, lines.end].map(|limit| rows.partition_point(|row| line(row) < limit));
    &rows[start..end]
}

pub fn passages(
    connection: &Connection,
    session: &str,
    file: FileId,
    (line, position): (u32, i64),
) -> Result<Vec<Passage>> {
    let mut select = connection.prepare_cached(include_str!("sql/passages.sql"))?;
    let (mut rows, mut passages) = (select.query(params![session, file, line, position])?, Vec::new());
    while let Some(row) = rows.next()? {
        let Some(kind) = text(row, 1)?.and_then(PassageKind::from_name) else { continue };
        passages.push(Passage {
            id: row.get(0)?,
            kind,
            line: row.get(2)?,
            position: row.get(3)?,
            time: row.get(4)?,
            is_copy: row.get(5)?,
            is_superseded: row.get(6)?,
            is_main: row.get(7)?,
            failure: text(row, 8)?.and_then(Failure::from_name),
            cue: text(row, 9)?.and_then(Cue::from_name),
            tool: row.get(10)?,
            program: row.get(11)?,
        });
    }
    Ok(passages)
}

fn events(connection: &Connection, session: &str, file: FileId, line: u32) -> Result<Vec<Event>> {
    let mut select = connection.prepare_cached(include_str!("sql/facts.sql"))?;
    let (mut rows, mut events, mut effects) =
        (select.query(params![session, file, line])?, Vec::new(), HashSet::default());
    while let Some(row) = rows.next()? {
        let Some(fact) = text(row, 0)?.and_then(Fact::from_name) else { continue };
        let (value, is_copy) = (text(row, 1)?.unwrap_or_default().to_owned(), row.get::<_, bool>(2)?);
        // Two records can tell of the same effect of one call.
        if is_copy || text(row, 5)?.is_none_or(|call| effects.insert((fact, call.to_owned(), value.clone()))) {
            events.push(Event { id: row.get(6)?, fact, value, line: row.get(3)?, time: row.get(4)?, is_copy });
        }
    }
    Ok(events)
}

fn text<'r>(row: &'r Row<'_>, column: usize) -> rusqlite::Result<Option<&'r str>> {
    Ok(row.get_ref(column)?.as_str_or_null()?)
}
