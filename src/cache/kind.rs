//! What the cache needs from a kind of record. It knows none of them by name.
//!
//! Rows hold facts about one unit, and in JSONL about one line, so that a change replaces just those. What
//! spans units is [`Derived`] from the stored facts alone. That is why a synced cache equals a rebuilt one.

use std::{fmt, io};

use anyhow::Result;
use rusqlite::{Connection, params};

use super::batch::{Batch, FileId, INSERT_PROBLEM};
use crate::formats::{Problem, Severity};
use crate::workspace::{Entry, Finder, Workspace};

/// How one kind's files become rows, and how those rows leave again.
pub trait RecordKind: Finder {
    fn reader(&self, entry: &Entry) -> Reader;

    /// The bytes of a unit that is read whole, where those are not simply its file's.
    fn load(&self, _entry: &Entry) -> io::Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Which of its units need not be read as they are, because others repeat them.
    fn substitutes(&self, _workspace: &Workspace, _units: &[&Entry]) -> Substitutes {
        Substitutes::default()
    }

    /// The unit's `_files.sort_path`.
    fn sort_path(&self, _entry: &Entry, _workspace: &Workspace) -> Option<String> {
        None
    }

    /// Whether `obs` compressed this file itself, so that it is read however far it expands.
    fn is_own_archive(&self, _entry: &Entry) -> bool {
        false
    }

    /// The problem of a container whose listing failed with `InvalidData`.
    fn unknown_format(&self, _cause: &io::Error) -> Option<Problem> {
        None
    }

    /// The statements that delete a [`Part`]'s rows: `?1` is its file and `?2`, if used, its line.
    fn forget(&self) -> Vec<&'static str>;

    /// Gives the text of a part's documents as it was indexed.
    fn indexed_texts(&self, connection: &Connection, part: Part, each: IndexedText<'_>) -> Result<()>;

    /// What keeps up its rows that depend on several files, for one sync.
    fn derived(&self, _workspace: &Workspace) -> Option<Box<dyn Derived>> {
        None
    }

    /// Whether what its rows took from outside their files still holds. This is asked before every answer,
    /// and if it does not, there is a sync although no file has changed.
    fn is_current(&self, _connection: &Connection, _workspace: &Workspace) -> Result<bool> {
        Ok(true)
    }

    /// How much it matters that one of its files cannot be read.
    fn severity(&self) -> Severity {
        Severity::Error
    }
}

/// Changes to a kind's list of units.
#[derive(Default)]
pub struct Substitutes {
    /// The stamps of the units to leave out.
    pub dropped: Vec<i64>,
    pub added: Vec<Entry>,
}

impl Substitutes {
    pub fn join(mut self, other: Self) -> Self {
        self.dropped.extend(other.dropped);
        self.added.extend(other.added);
        self
    }
}

/// All the kinds that a cache holds.
#[derive(Clone, Copy)]
pub struct Kinds(pub &'static [&'static dyn RecordKind]);

impl Kinds {
    pub(super) fn named(self, name: &str) -> Option<&'static dyn RecordKind> {
        self.0.iter().copied().find(|kind| kind.kind() == name)
    }

    pub(super) fn of(self, entry: &Entry) -> Option<&'static dyn RecordKind> {
        self.named(entry.role.kind()?)
    }

    pub(super) fn derived(self, workspace: &Workspace) -> Vec<Box<dyn Derived>> {
        self.0.iter().filter_map(|kind| kind.derived(workspace)).collect()
    }

    /// A kind that cannot tell counts as outdated, so that the sync meets the failure and deals with it.
    pub(super) fn are_current(self, connection: &Connection, workspace: &Workspace) -> bool {
        self.0.iter().all(|kind| kind.is_current(connection, workspace).unwrap_or(false))
    }
}

impl fmt::Debug for Kinds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.0.iter().map(|kind| kind.kind())).finish()
    }
}

/// How a file is read.
pub enum Reader {
    /// All at once, whenever it changes.
    Whole { max_bytes: u64, parse: fn(&Source<'_>, &[u8], &mut Batch) -> Verdict },
    /// As JSONL, from where the last sync stopped. The second argument is the [state](LineReader::state) there.
    Lines(for<'a> fn(&'a Source<'a>, Option<&str>) -> Box<dyn LineReader + 'a>),
    /// It holds units, which are read one by one. The function lists them.
    Container(fn(&Entry) -> io::Result<UnitStamps>),
}

/// The key of each unit of a container, with a number that changes whenever the unit does.
pub type UnitStamps = Vec<(String, u64)>;

/// A unit to be read.
pub struct Source<'a> {
    pub file: FileId,
    pub entry: &'a Entry,
    pub workspace: &'a Workspace,
    /// What [`Derived::misread`] concluded from other files. A first reading has none.
    pub context: Option<i64>,
}

/// What reading a file showed it to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Records,
    /// A side file, or no record after all. It is watched for changes, but is not in `files`.
    Other,
}

/// Reads a JSONL file as a stream. Every row that it adds for a line carries its `file` and `line`.
pub trait LineReader {
    /// One line without its LF, as UTF-8 if the file is UTF-16, and not checked in any other way.
    /// Only the last line of a file can be unterminated: it is forgotten and read again when the
    /// file grows.
    fn line(&mut self, number: u32, bytes: &[u8], terminated: bool, batch: &mut Batch);

    /// What a new reader needs to go on after the lines so far. Keep it small.
    fn state(&self) -> Option<String> {
        None
    }

    /// Says what the file is, judging by the lines so far. Any rows that this adds are about the whole file,
    /// and have to be forgotten along with any part of it.
    fn finish(&mut self, _batch: &mut Batch) -> Verdict {
        Verdict::Records
    }

    /// Once this is true no more lines are given, also when the file grows.
    fn declines(&self) -> bool {
        false
    }
}

/// The rows of a unit from one line on. Only appended JSONL has a `from_line` above 0.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub file: FileId,
    pub kind: &'static str,
    pub from_line: u32,
}

/// Keeps up rows that depend on several files. One is made for each sync.
pub trait Derived {
    /// Notes the keys that a part's rows touch. It is called before old rows are deleted and again
    /// when new ones are in, for parts of every kind, and never in a build from nothing.
    fn note(&mut self, connection: &Connection, part: Part) -> Result<()>;

    /// Notes a file whose times have changed and whose content has not.
    fn note_touched(&mut self, _connection: &Connection, _file: FileId) -> Result<()> {
        Ok(())
    }

    /// The files whose first reading guessed wrong about what other files say, each with the context for a
    /// second reading. It is called once all changed files are in, before anything is derived. After a build
    /// from nothing it has to look at all files, and else only at what was noted.
    fn misread(&mut self, _connection: &Connection, _is_build: bool) -> Result<Vec<(FileId, i64)>> {
        Ok(Vec::new())
    }

    /// Brings the rows of the noted keys up to date, also for files that are gone. It is called on
    /// every sync that changed something, so it has to be quick when nothing was noted.
    fn refresh(&mut self, connection: &Connection) -> Result<()>;

    /// Fills the empty derived tables after a build from nothing. The indexes of tables that have
    /// rows by then exist; those of empty tables are made afterwards.
    fn build(&mut self, connection: &Connection) -> Result<()>;
}

/// Receives a document's id, and the parts of its title and of its body, in order of id.
pub type IndexedText<'a> = &'a mut dyn FnMut(i64, &[&str], &[&str]) -> Result<()>;

/// Stores a problem that a rule across files found. The rule deletes its own rows when it runs again.
pub fn add_problem(connection: &Connection, rule: &str, file: FileId, problem: &Problem) -> Result<()> {
    let Problem { line, severity, code, message, hint } = problem;
    let mut insert = connection.prepare_cached(INSERT_PROBLEM)?;
    insert.execute(params![file, line, severity.name(), code, message, hint, rule])?;
    Ok(())
}
