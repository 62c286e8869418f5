//! Which transcripts are taken from a source that wants only this workspace's sessions.
//!
//! A session is wanted if it started in the workspace or moved there, and a sub-agent is wanted if its parent
//! is. A first reading guesses from the file's own first folder. [`misread`] then finds the wrong guesses.

use std::collections::BTreeSet;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use crate::agents::{Content, Reading};
use crate::cache::batch::{Batch, FileId, row};
use crate::cache::kind::Source;

/// How much of a file is in the cache. The first two are also the contexts of a second reading.
const NONE: i64 = 0;
const ALL: i64 = 1;
const SOME: i64 = 2;

/// Far deeper than agents nest. It ends the walk where parents form a circle.
const MAX_DEPTH: usize = 100;

/// Where the reading of one file stands.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    /// Until this is decided, rows are stored.
    is_taken: Option<bool>,
    has_rows: bool,
    has_folder: bool,
    thread: Option<String>,
    parent: Option<String>,
}

impl Selection {
    pub fn new(source: &Source<'_>) -> Self {
        let is_restricted = source.entry.folder.is_only_this_workspace();
        let is_taken = if is_restricted { source.context.map(|context| context == ALL) } else { Some(true) };
        Self { is_taken, ..Self::default() }
    }

    /// Takes in a record. `is_inside` says whether the folder that it names, if any, is the workspace's.
    pub fn learn(&mut self, reading: &Reading<'_>, is_inside: Option<bool>) {
        let starts = reading.items.iter().find_map(|item| match &item.content {
            Content::Thread(thread) if self.thread.is_none() && self.parent.is_none() => Some(thread),
            _ => None,
        });
        if let Some(thread) = starts {
            let session = |is_sub_agent| reading.session.clone().filter(|_| reading.agent_id.is_some() == is_sub_agent);
            self.thread = thread.id.clone().or_else(|| session(false));
            self.parent = thread.parent.clone().or_else(|| session(true));
        }
        self.has_folder |= is_inside.is_some();
        // A session that starts talking before it has said where it runs is not known to be ours.
        self.is_taken = self.is_taken.or(is_inside).or(reading.has_message().then_some(false));
    }

    /// Whether rows that are at hand are to be stored.
    pub fn admits_rows(&mut self) -> bool {
        self.has_rows |= !self.is_left_out();
        !self.is_left_out()
    }

    pub fn is_left_out(&self) -> bool {
        self.is_taken == Some(false)
    }

    /// Whether nothing in the file matters any more, except that the session may move.
    pub fn is_elsewhere(&self) -> bool {
        self.is_left_out() && self.has_folder
    }

    pub fn is_sub_agent(&self) -> bool {
        self.parent.is_some()
    }

    pub fn store(&self, source: &Source<'_>, batch: &mut Batch) {
        if source.entry.folder.is_only_this_workspace() {
            let stored = match (self.is_left_out(), self.has_rows) {
                (false, _) => ALL,
                (true, true) => SOME,
                (true, false) => NONE,
            };
            let insert = "INSERT INTO _selections (file, thread, parent, stored) VALUES (?, ?, ?, ?)";
            row!(batch, insert, source.file, &self.thread, &self.parent, stored);
        }
    }
}

/// The files and threads whose selection may have changed.
#[derive(Default)]
pub struct Doubts {
    files: BTreeSet<FileId>,
    threads: BTreeSet<String>,
}

impl Doubts {
    pub fn note(&mut self, connection: &Connection, file: FileId) -> Result<()> {
        let mut select = connection.prepare_cached("SELECT thread FROM _selections WHERE file = ?")?;
        if let Some(thread) = select.query_row([file], |row| row.get::<_, Option<String>>(0)).optional()? {
            self.files.insert(file);
            self.threads.extend(thread);
        }
        Ok(())
    }

    pub fn note_all(&mut self, connection: &Connection) -> Result<()> {
        let mut select = connection.prepare("SELECT file FROM _selections")?;
        self.files = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Adds the other files of the noted threads, and the sub-agents below them.
    fn spread(&mut self, connection: &Connection) -> Result<()> {
        let mut select =
            connection.prepare_cached("SELECT file, thread FROM _selections WHERE thread = ?1 OR parent = ?1")?;
        let mut waiting: Vec<String> = self.threads.iter().cloned().collect();
        while let Some(thread) = waiting.pop() {
            for related in select.query_map([thread], |row| row.try_into())? {
                let (file, thread): (FileId, Option<String>) = related?;
                self.files.insert(file);
                waiting.extend(thread.filter(|thread| self.threads.insert(thread.clone())));
            }
        }
        Ok(())
    }
}

/// The files in doubt that have to be read again, each with the context for that.
pub fn misread(connection: &Connection, mut doubts: Doubts) -> Result<Vec<(FileId, i64)>> {
    doubts.spread(connection)?;
    let mut misread = Vec::new();
    for file in doubts.files {
        let mut select = connection.prepare_cached("SELECT thread, parent, stored FROM _selections WHERE file = ?")?;
        let Some((thread, parent, stored)) = select.query_row([file], |row| <(_, _, i64)>::try_from(row)).optional()?
        else {
            continue;
        };
        let wanted = if is_wanted(connection, file, thread, parent)? { ALL } else { NONE };
        if wanted != stored {
            misread.push((file, wanted));
        }
    }
    Ok(misread)
}

fn is_wanted(
    connection: &Connection,
    file: FileId,
    mut thread: Option<String>,
    mut parent: Option<String>,
) -> Result<bool> {
    // A file with no session of its own can only add to others.
    if thread.is_none() && parent.is_none() {
        return Ok(true);
    }
    let mut above =
        connection.prepare_cached("SELECT parent FROM _selections WHERE thread = ? ORDER BY parent LIMIT 1")?;
    for _ in 0..MAX_DEPTH {
        let Some(grandparent) = above.query_row([&parent], |row| row.get(0)).optional()? else { break };
        thread = std::mem::replace(&mut parent, grandparent);
    }
    // A sub-agent whose parent is gone stands for itself.
    let file = thread.is_none().then_some(file);
    Ok(connection.prepare_cached(include_str!("sql/ran_inside.sql"))?.exists((thread, file))?)
}
