//! Which transcripts are taken from a source that wants only this workspace's sessions.
//!
//! A session is wanted if it started in the workspace or moved there, and a sub-agent is wanted if its parent
//! is. A first reading guesses from the file's own first folder. [`misread`] then finds the wrong guesses.
//!
//! From a kept copy, no forgotten session is taken either.

use std::collections::BTreeSet;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::kept::{self, ForgottenIds};
use crate::agents::{Agent, Content, Reading};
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
    /// A compressed file is always read from its start, so this need not be saved.
    #[serde(skip)]
    forgetting: Forgetting,
}

/// What is left out of a kept copy.
#[derive(Debug, Default)]
struct Forgetting {
    ids: ForgottenIds,
    /// The present record is a forgotten session's. One that names no session goes with the record before it.
    is_skipping: bool,
    /// The forgotten sessions that the file has, each with its agent.
    found: BTreeSet<(String, &'static str)>,
}

impl Forgetting {
    fn new(source: &Source<'_>) -> Self {
        if !kept::is_copy(source.entry) {
            return Self::default();
        }
        let location = source.entry.location();
        let folder = kept::split(&location).and_then(|(tree, _)| Some(tree.parent()?.to_owned()));
        // The listing has read the same notes, and failed if that was not possible.
        let ids = ForgottenIds::read(source.workspace, folder).unwrap_or_default();
        let is_skipping = source.entry.name().split('.').next().is_some_and(|stem| ids.contains(stem));
        Self { ids, is_skipping, found: BTreeSet::new() }
    }

    fn learn(&mut self, reading: &Reading<'_>, agent: &dyn Agent) {
        let Some(session) = &reading.session else { return };
        self.is_skipping = self.ids.contains(session);
        if self.is_skipping && reading.items.iter().any(|item| matches!(item.content, Content::Thread(_))) {
            self.found.insert((session.clone(), agent.name()));
        }
    }
}

impl Selection {
    pub fn new(source: &Source<'_>) -> Self {
        let is_restricted = source.entry.folder.is_only_this_workspace();
        let is_taken = if is_restricted { source.context.map(|context| context == ALL) } else { Some(true) };
        Self { is_taken, forgetting: Forgetting::new(source), ..Self::default() }
    }

    /// Takes in a record. `is_inside` says whether the folder that it names, if any, is the workspace's.
    pub fn learn(&mut self, reading: &Reading<'_>, agent: &dyn Agent, is_inside: Option<bool>) {
        self.forgetting.learn(reading, agent);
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
        let admits = !self.is_refused() && !self.forgetting.is_skipping;
        self.has_rows |= admits;
        admits
    }

    /// Whether the scope has no use for the file: it is another workspace's, or holds only what is forgotten.
    pub fn is_left_out(&self) -> bool {
        self.is_refused() || (self.forgetting.is_skipping && !self.has_rows)
    }

    /// Whether nothing shows the file to be this workspace's, where that is asked for. Its rows are stored all the
    /// same, since a summary in it may be about a session of another file.
    pub fn is_unclaimed(&self, source: &Source<'_>) -> bool {
        source.entry.folder.is_only_this_workspace() && self.thread.is_none() && self.parent.is_none()
    }

    fn is_refused(&self) -> bool {
        self.is_taken == Some(false)
    }

    /// Whether nothing in the file matters any more, except that the session may move.
    pub fn is_elsewhere(&self) -> bool {
        self.is_refused() && self.has_folder
    }

    pub fn is_sub_agent(&self) -> bool {
        self.parent.is_some()
    }

    pub fn store(&self, source: &Source<'_>, batch: &mut Batch) {
        // A file that was not read to its end may hold other sessions too, and must not be deleted.
        if !self.is_refused() {
            for (session, agent) in &self.forgetting.found {
                let insert = "INSERT INTO _forgotten (file, session_id, agent) VALUES (?, ?, ?)";
                row!(batch, insert, source.file, session, *agent);
            }
        }
        if source.entry.folder.is_only_this_workspace() {
            let stored = match (self.is_refused(), self.has_rows) {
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
