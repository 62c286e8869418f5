//! What the kinds share in showing a record. Each kind's own `show.rs` says which records a [`Reference`]
//! means, and gives them a [`Layout`] and their [`Links`].

mod links;
mod record;
mod row;

use anyhow::Result;
use rusqlite::Connection;

pub use links::Links;
pub use record::{Layout, Record};
pub use row::{Row, column, cut, object, rows, text};

use crate::cache::Snapshot;

/// What the user typed, and the place that it names if it is `path` or `path:line`.
pub struct Reference<'a> {
    pub typed: &'a str,
    pub path: String,
    pub line: Option<u32>,
    /// `path` with all that followed it.
    pub whole: String,
}

impl<'a> Reference<'a> {
    pub fn new(snapshot: &Snapshot, typed: &'a str) -> Result<Self> {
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
