//! How each kind of file becomes rows, and where the kinds are registered.
//!
//! Rows hold facts about one file, and in JSONL about one line, so that a change replaces just
//! those. What spans files is [`Derived`] from the stored facts alone. That is why a synced cache
//! equals a rebuilt one.

mod article;
pub mod observation;
pub mod pattern;
pub mod sessions;
pub mod skill;
pub mod trace;
pub mod transcript;

use anyhow::Result;
use rusqlite::{Connection, params};

use super::batch::{Batch, FileId, INSERT_PROBLEM};
use crate::formats::Problem;
use crate::workspace::{Entry, Kind};

/// A file to be read.
pub struct Source<'a> {
    pub file: FileId,
    pub entry: &'a Entry,
    /// What [`observation::reconsider`] concluded from the file's neighbours; at first, nothing.
    pub context: Option<i64>,
}

/// What reading a file showed it to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Records,
    /// A side file, or no record after all. It is watched for changes, but is not in `files`.
    Other,
}

/// Reads a JSONL file as a stream. Every row that it adds carries its `file` and `line`.
pub trait LineReader {
    /// One line without its LF, as UTF-8 if the file is UTF-16, and not checked in any other way.
    /// Only the last line of a file can be unterminated: it is forgotten and read again when the
    /// file grows.
    fn line(&mut self, number: u32, bytes: &[u8], terminated: bool, batch: &mut Batch);

    /// What a new reader needs to go on after the lines so far. Keep it small.
    fn state(&self) -> Option<String> {
        None
    }

    /// What the file is, judging by the lines so far.
    fn verdict(&self) -> Verdict {
        Verdict::Records
    }

    /// Once this is true no more lines are given, also when the file grows.
    fn declines(&self) -> bool {
        false
    }
}

/// The rows of a file from one line on. Only appended JSONL has a `from_line` above 0.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub file: FileId,
    pub kind: Kind,
    pub from_line: u32,
}

/// Keeps up rows that depend on several files. One is made for each sync.
pub trait Derived {
    /// Notes the keys that a part's rows touch. It is called before old rows are deleted and again
    /// when new ones are in, for parts of every kind, and never in a build from nothing.
    fn note(&mut self, connection: &Connection, part: Part) -> Result<()>;

    /// Brings the rows of the noted keys up to date, also for files that are gone. It is called on
    /// every sync that changed something, so it has to be quick when nothing was noted.
    fn refresh(&mut self, connection: &Connection) -> Result<()>;

    /// Fills the empty derived tables after a build from nothing. The indexes of tables that have
    /// rows by then exist; those of empty tables are made afterwards.
    fn build(&mut self, connection: &Connection) -> Result<()>;
}

pub(super) fn derived() -> [Box<dyn Derived>; 3] {
    [observation::derived(), trace::derived(), sessions::derived()]
}

/// How a kind is read.
pub(super) enum Reader {
    Whole(fn(&Source<'_>, &[u8], &mut Batch) -> Verdict),
    Lines(for<'a> fn(&'a Source<'a>, Option<&str>) -> Box<dyn LineReader + 'a>),
}

pub(super) fn reader(kind: Kind) -> Reader {
    match kind {
        Kind::Observation => Reader::Whole(observation::read),
        Kind::Skill => Reader::Whole(skill::read),
        Kind::Trace => Reader::Whole(trace::read),
        Kind::Pattern => Reader::Lines(pattern::reader),
        Kind::Transcript => Reader::Lines(transcript::reader),
    }
}

/// The statements that delete a [`Part`]'s rows: `?1` is its file and `?2`, if used, its line.
pub(super) fn forget(kind: Kind) -> Vec<&'static str> {
    match kind {
        Kind::Observation => [observation::FORGET, article::FORGET].concat(),
        Kind::Skill => [skill::FORGET, article::FORGET].concat(),
        Kind::Trace => [trace::FORGET, article::FORGET].concat(),
        Kind::Pattern => pattern::FORGET.into(),
        Kind::Transcript => transcript::FORGET.into(),
    }
}

/// Gives the text of a part's documents as it was indexed.
pub(super) fn indexed_texts(connection: &Connection, part: Part, each: IndexedParts<'_>) -> Result<()> {
    match part.kind {
        Kind::Observation | Kind::Skill | Kind::Trace => article::indexed_texts(connection, part, each),
        Kind::Pattern => pattern::indexed_texts(connection, part, &mut |id, text| each(id, &[], &[text])),
        Kind::Transcript => transcript::indexed_texts(connection, part, &mut |id, text| each(id, &[], &[text])),
    }
}

/// Receives a document's id, and the parts of its title and of its body.
type IndexedParts<'a> = &'a mut dyn FnMut(i64, &[&str], &[&str]) -> Result<()>;

/// Receives a document's id and the text that was given to [`Batch::document`], in order of id.
pub type IndexedText<'a> = &'a mut dyn FnMut(i64, &str) -> Result<()>;

/// Stores a problem that a rule across files found. The rule deletes its own rows when it runs again.
pub fn add_problem(connection: &Connection, rule: &str, file: FileId, problem: &Problem) -> Result<()> {
    let Problem { line, severity, code, message, hint } = problem;
    let mut insert = connection.prepare_cached(INSERT_PROBLEM)?;
    insert.execute(params![file, line, severity.name(), code, message, hint, rule])?;
    Ok(())
}
