//! What the fold is given: the narrow rows of each file, and a [`Source`] for the few texts that it has to read.
//!
//! Times are seconds since 1970. An id is whatever the caller knows a row by. A copy is a row that counts elsewhere,
//! as the start of a fork counts for its original. A superseded row is a copy that a later revision has replaced.

use std::ops::Range;

use anyhow::Result;

use super::shell::ShellLine;
use crate::agents::{self, Fact, Failure, PassageKind};
use crate::checks::correction::Signs;

/// A session's rows in one file, from some line on. Each list is in the order of the lines.
#[derive(Clone, Debug, Default)]
pub struct FileRows {
    pub is_sub_agent: bool,
    pub passages: Vec<Passage>,
    pub events: Vec<Event>,
    /// Without copies.
    pub requests: Vec<Request>,
    pub diffs: Vec<Diff>,
    /// The line after the last one that has a row.
    pub end: u32,
}

/// A message or a title, without its text.
#[derive(Clone, Debug)]
pub struct Passage {
    pub id: i64,
    pub kind: PassageKind,
    pub line: u32,
    /// Its place among the file's messages.
    pub position: i64,
    pub time: Option<i64>,
    pub is_copy: bool,
    pub is_superseded: bool,
    /// No sub-agent wrote it.
    pub is_main: bool,
    pub call_id: Option<String>,
    pub failure: Option<Failure>,
    /// For a result, how long its call took, where the file says.
    pub seconds: Option<f64>,
    pub signs: Signs,
    pub tool: Option<String>,
    /// For a call, the folder that it names to run in.
    pub cwd: Option<String>,
    pub shell: Option<Box<ShellLine>>,
}

/// One occurrence of a [`Fact`].
#[derive(Clone, Debug)]
pub struct Event {
    pub id: i64,
    pub fact: Fact,
    pub value: String,
    pub line: u32,
    pub time: Option<i64>,
    pub is_copy: bool,
    /// The call of which it is an effect. It holds only if that call did not fail.
    pub call_id: Option<String>,
}

/// A request to a model, with its cost.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub line: u32,
    pub time: Option<i64>,
    pub model: Option<String>,
    /// Input, cached input, cache writes and output.
    pub tokens: [Option<i64>; 4],
    pub cost: Option<f64>,
    /// Where the cost comes from.
    pub source: Option<String>,
    /// It is no reply, but an advisor's request or a compaction's.
    pub is_auxiliary: bool,
    /// Its figures are known to be too low.
    pub is_lower_bound: bool,
    /// It is a closing total, with the input of the requests before it that gave only their output.
    pub is_sum: bool,
    pub agent_id: Option<String>,
}

/// The change to one file, as a call's input gives it or as its result reports it.
#[derive(Clone, Debug)]
pub struct Diff {
    pub id: i64,
    pub line: u32,
    pub call_id: Option<String>,
    /// The file as the call names it. A diff that a result reports has none.
    pub target: Option<String>,
}

/// What the fold looks up for the few rows that need it, such as a refusal or the output of `git commit`.
pub trait Source {
    fn texts(&self, passage: i64) -> Result<Texts>;

    /// The signature of a failed result.
    fn signature(&self, result: i64) -> Result<String>;

    /// The folder that the value of a [`Fact::Cwd`], a [`Fact::FolderKey`] or a [`Fact::Moved`] stands for.
    fn folder(&self, key: &str) -> Result<ResolvedFolder>;
}

#[derive(Clone, Debug, Default)]
pub struct Texts {
    /// For a call, its input.
    pub text: String,
    /// A call's shell command.
    pub command: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct ResolvedFolder {
    /// `None` if the transcript only hints at the folder, and it was not found.
    pub cwd: Option<String>,
    /// The top folder of its clone or worktree.
    pub top: Option<String>,
}

impl FileRows {
    pub fn has_own_message(&self) -> bool {
        self.passages.iter().any(Passage::is_own_message)
    }

    /// The line and the call id of every row that names a call.
    pub(super) fn call_ids(&self) -> impl Iterator<Item = (u32, &str)> {
        let passages = self.passages.iter().map(|passage| (passage.line, &passage.call_id));
        let events = self.events.iter().map(|event| (event.line, &event.call_id));
        let diffs = self.diffs.iter().map(|diff| (diff.line, &diff.call_id));
        passages.chain(events).chain(diffs).filter_map(|(line, id)| Some((line, id.as_deref()?)))
    }

    pub fn passages_on(&self, lines: &Range<u32>) -> &[Passage] {
        on_lines(&self.passages, lines, |passage| passage.line)
    }
}

impl Passage {
    /// Whether it is a message that counts for this session.
    pub fn is_own_message(&self) -> bool {
        self.kind.is_message() && !self.is_copy
    }

    /// What a message's wording suggests. It is judged once, so that the fold need not read the text.
    pub fn signs_of(passage: &agents::Passage<'_>) -> Signs {
        match passage.kind {
            PassageKind::Prompt => Signs::of_prompt(&passage.text),
            PassageKind::Reply => Signs::of_reply(&passage.text),
            _ => Signs::default(),
        }
    }
}

/// Those of some rows, in the order of their lines, that are on these lines.
pub(super) fn on_lines<'a, T>(rows: &'a [T], lines: &Range<u32>, line: impl Fn(&T) -> u32) -> &'a [T] {
    let [start, end] = [lines.start, lines.end].map(|limit| rows.partition_point(|row| line(row) < limit));
    &rows[start..end.max(start)]
}
