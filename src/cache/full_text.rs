//! Writing the FTS5 index: in place for an update, and on a thread of its own for a build.
//!
//! SQLite has one writer for each database, and indexing text is half of a build. So a build fills a
//! scratch database beside the real one, and then copies FTS5's shadow tables over.

use std::thread::{Scope, ScopedJoinHandle};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Sender, bounded};
use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::document::Tokens;

/// How far the index may fall behind, in batches of at most a megabyte. It is the slowest part of a build, and it catches
/// up on a core that would be idle while sessions are merged.
const MAX_WAITING_EDITS: usize = 80;

/// A change to the index.
pub enum Edit {
    /// Documents whose ids start here.
    Add(Tokens, i64),
    /// Documents with these ids. The index keeps no text, so it has to be told their tokens.
    Remove(Tokens, Vec<i64>),
}

impl Edit {
    pub fn apply(&self, connection: &Connection) -> rusqlite::Result<()> {
        const ADD: &str =
            "INSERT INTO _search (rowid, body, body_bigrams, title, title_bigrams) VALUES (?, ?, ?, ?, ?)";
        const REMOVE: &str = "INSERT INTO _search (_search, rowid, body, body_bigrams, title, title_bigrams) VALUES ('delete', ?, ?, ?, ?, ?)";
        let (sql, tokens) = match self {
            Self::Add(tokens, _) => (ADD, tokens),
            Self::Remove(tokens, _) => (REMOVE, tokens),
        };
        if tokens.count() == 0 {
            return Ok(());
        }
        let mut statement = connection.prepare_cached(sql)?;
        for (index, columns) in tokens.iter().enumerate() {
            let id = match self {
                Self::Add(_, first) => first + index as i64,
                Self::Remove(_, ids) => ids[index],
            };
            statement.raw_bind_parameter(1, id)?;
            for (parameter, text) in (2..).zip(columns) {
                statement.raw_bind_parameter(parameter, ValueRef::Text(text))?;
            }
            statement.raw_execute()?;
        }
        Ok(())
    }
}

/// The index of a build, while it grows in its scratch database.
pub struct Scratch<'scope> {
    edits: Sender<Edit>,
    thread: ScopedJoinHandle<'scope, rusqlite::Result<Connection>>,
}

impl<'scope> Scratch<'scope> {
    pub fn start(scope: &'scope Scope<'scope, '_>, cache: &Connection) -> Result<Self> {
        let ddl: String =
            cache.query_row("SELECT sql FROM sqlite_schema WHERE name = '_search'", [], |row| row.get(0))?;
        let (edits, received) = bounded::<Edit>(MAX_WAITING_EDITS);
        let thread = scope.spawn(move || {
            // With no name it is a private file that is unlinked at once, so a crash leaves nothing.
            let scratch = Connection::open("")?;
            scratch.execute_batch(&format!("PRAGMA page_size = 65536; PRAGMA journal_mode = OFF; {ddl};"))?;
            scratch.execute_batch(include_str!("sql/scratch_begin.sql"))?;
            received.iter().try_for_each(|edit| edit.apply(&scratch))?;
            scratch.execute_batch(include_str!("sql/scratch_end.sql"))?;
            Ok(scratch)
        });
        Ok(Self { edits, thread })
    }

    /// Where to send edits. If the thread has failed they are dropped, and `copy_into` says why.
    pub fn sender(&self) -> Sender<Edit> {
        self.edits.clone()
    }

    /// Lets the thread finish once every sender is gone, and copies the index into the cache.
    pub fn close(self) -> impl FnOnce(&Connection) -> Result<()> + 'scope {
        let Self { thread, .. } = self;
        move |cache| {
            let scratch = thread.join().map_err(|_| anyhow!("the indexing thread panicked"))?;
            let scratch =
                scratch.map_err(|error| anyhow!("cannot build the search index in the temporary folder: {error}"))?;
            copy(&scratch, cache, "_search_data", "id, block")?;
            copy(&scratch, cache, "_search_idx", "segid, term, pgno")
        }
    }
}

fn copy(from: &Connection, to: &Connection, table: &str, columns: &str) -> Result<()> {
    to.execute_batch(&format!("DELETE FROM {table}"))?;
    let values = vec!["?"; columns.split(',').count()].join(", ");
    let mut insert = to.prepare(&format!("INSERT INTO {table} ({columns}) VALUES ({values})"))?;
    let mut select = from.prepare(&format!("SELECT {columns} FROM {table}"))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        for column in 0..insert.parameter_count() {
            insert.raw_bind_parameter(column + 1, row.get_ref(column)?)?;
        }
        insert.raw_execute()?;
    }
    Ok(())
}
