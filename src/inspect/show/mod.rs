//! One record with what is linked to it, read from the public tables.

mod citations;
mod links;
mod observation;
mod pattern;
mod record;
mod skill;
mod trace;

use std::fmt;

use anyhow::Result;
use rusqlite::Connection;

pub use record::Record;

use super::session;
use crate::cache::Snapshot;

/// With more matches than this, as for the path of a long log, they are listed without their links.
const MAX_IN_FULL: usize = 10;

/// One match. Its text is the user's own, so pass it through `render::plain` for a terminal.
#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Shown {
    Record(Record),
    Session(Box<session::View>),
}

/// Everything that a ref, an observation's id, `project#12`, a session's id or a skill's name means.
pub fn show(snapshot: &Snapshot, typed: &str) -> Result<Vec<Shown>> {
    let connection = &snapshot.connection;
    let reference = Reference::new(snapshot, typed.trim())?;
    let mut records = observation::find(connection, &reference)?;
    records.extend(skill::find(connection, &reference)?);
    records.extend(trace::find(connection, &reference)?);
    records.extend(pattern::find(connection, &reference)?);
    let sessions = session::find(snapshot, reference.typed)?;
    if records.is_empty() && sessions.is_empty() {
        records = trace::find_by_name(connection, reference.typed)?;
    }
    Record::mark_further_copies(&mut records);
    let are_few = records.len() <= MAX_IN_FULL;
    if records.iter().filter(|record| !record.is_further_copy()).count() <= MAX_IN_FULL {
        for record in records.iter_mut().filter(|record| are_few || !record.is_further_copy()) {
            record.follow_links(connection)?;
        }
    }
    let sessions = sessions.into_iter().map(|view| Shown::Session(Box::new(view)));
    Ok(records.into_iter().map(Shown::Record).chain(sessions).collect())
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Record(record) => record.fmt(f),
            Self::Session(view) => view.fmt(f),
        }
    }
}

/// What the user typed, and the place that it names if it is `path` or `path:line`.
struct Reference<'a> {
    typed: &'a str,
    path: String,
    line: Option<u32>,
    /// `path` with all that followed it.
    whole: String,
}

impl<'a> Reference<'a> {
    fn new(snapshot: &Snapshot, typed: &'a str) -> Result<Self> {
        let numbered = typed.rsplit_once(':').and_then(|(path, place)| {
            let line = place.split('.').next()?.parse().ok()?;
            Some((path, Some(line)))
        });
        let (file, line) = numbered.unwrap_or((typed, None));
        // A ref that a query printed means the same in every folder.
        let path =
            if is_indexed(&snapshot.connection, file)? { file.into() } else { snapshot.workspace.typed_path(file) };
        let whole = format!("{path}{}", &typed[file.len()..]);
        Ok(Self { typed, path, line, whole })
    }
}

fn is_indexed(connection: &Connection, path: &str) -> rusqlite::Result<bool> {
    connection.prepare("SELECT 1 FROM files WHERE path = ?")?.exists([path])
}
