//! What a reader of a conversation is given. Times are UTC, as in the tables.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::agents::{Failure, PassageKind};
use crate::insights::rules::Breach;
use crate::records::session::resume::{Obstacle, Resume};

#[derive(Debug)]
pub struct Conversation {
    pub head: Head,
    pub extent: Extent,
    /// Every turn of the session, or those of the outline that was asked for.
    pub outline: Vec<TurnSummary>,
    /// The turns that were asked for.
    pub turns: Vec<Turn>,
    /// The line that the ref names.
    pub line: Option<u32>,
    /// The turns have thinking, which was left out.
    pub lacks_thinking: bool,
    /// How many different secrets were masked in what was asked for. `None` if masking is off.
    pub masked: Option<usize>,
}

/// How much of its session a [`Conversation`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The session is one of several that a ref means.
    Head,
    Outline,
    Turns,
    /// A line with its neighbours.
    Passage,
    SubAgent,
}

/// The session as a whole. The plain fields are columns of `sessions`.
#[derive(Debug, Deserialize)]
pub struct Head {
    pub session_id: String,
    pub short_id: String,
    pub title: Option<String>,
    pub path: Option<String>,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub cwd: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub started_at: Option<String>,
    pub ended_at: Option<String>,
    pub active_minutes: Option<f64>,
    pub user_messages: Option<i64>,
    pub assistant_messages: Option<i64>,
    pub tool_calls: Option<i64>,
    pub errors: Option<i64>,
    pub input_tokens: Option<i64>,
    pub cached_tokens: Option<i64>,
    pub cache_write_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
    pub cost_usd: Option<f64>,
    pub unpriced_requests: Option<i64>,
    pub lower_bound: Option<i64>,
    #[serde(skip)]
    pub skills: Vec<String>,
    #[serde(skip)]
    pub tools: Vec<String>,
    #[serde(skip, default = "no_transcript")]
    pub resume: Result<Resume, Obstacle>,
    #[serde(skip)]
    pub row: Map<String, Value>,
}

fn no_transcript() -> Result<Resume, Obstacle> {
    Err(Obstacle::NoTranscript)
}

/// A row of the outline.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TurnSummary {
    /// As in `turns`. Whatever came before the session's first prompt, such as what a fork copied, is turn 0.
    pub number: u32,
    pub time: Option<String>,
    /// The start of the prompt and of the last reply, each on one line.
    pub prompt: Option<String>,
    pub reply: Option<String>,
    pub messages: usize,
    pub tool_calls: i64,
    pub errors: i64,
    pub active_minutes: Option<f64>,
    pub undone: bool,
    pub interrupted: bool,
    /// The lines of the transcript that are damaged, and so are missing from it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub damaged_lines: Vec<u32>,
}

#[derive(Debug)]
pub struct Turn {
    pub summary: TurnSummary,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub enum Entry {
    /// Any message but a call. It is a result only if its call is not there.
    Message(Box<Message>),
    Call(Box<Call>),
    /// It follows the call that started it. If the transcript names none, it stands where it began.
    SubAgent(SubAgent),
}

#[derive(Debug)]
pub struct Call {
    pub message: Message,
    pub result: Option<Message>,
    /// What it is about: its command, its file, or its most telling argument.
    pub subject: String,
    /// Its other arguments, without JSON's escapes. Input that is free text has no name.
    pub arguments: Vec<(String, String)>,
    /// What it asked to change, whether or not that worked.
    pub diffs: Vec<Diff>,
}

#[derive(Debug, Serialize)]
pub struct Diff {
    /// From the session's folder, if it lies there.
    pub file: String,
    pub added: usize,
    pub removed: usize,
    pub lines: Vec<DiffLine>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "text", rename_all = "snake_case")]
pub enum DiffLine {
    Kept(String),
    Added(String),
    Removed(String),
    /// It stands between two hunks.
    Gap,
}

#[derive(Debug)]
pub struct SubAgent {
    pub id: String,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub struct Message {
    pub reference: String,
    pub line: u32,
    /// Unique in the session, and fit for a URL: `L12` for line 12 of its first file, `F2L12` for that of its second.
    pub anchor: String,
    /// It is on the line that the ref names.
    pub in_focus: bool,
    pub time: Option<String>,
    pub kind: PassageKind,
    pub agent_id: Option<String>,
    pub call_id: Option<String>,
    pub tool: Option<String>,
    pub command: Option<String>,
    pub is_error: bool,
    pub failure: Option<Failure>,
    pub text: String,
    /// The rules that this call, or the turn that this reply ends, broke.
    pub breaches: Vec<Breach>,
    /// Its place among the session's messages, file by file.
    pub order: usize,
}

impl Entry {
    /// Its messages, a sub-agent's included.
    pub fn messages(&self) -> Vec<&Message> {
        match self {
            Self::Message(message) => vec![message],
            Self::Call(call) => std::iter::once(&call.message).chain(&call.result).collect(),
            Self::SubAgent(agent) => agent.entries.iter().flat_map(Self::messages).collect(),
        }
    }

    pub fn has_focus(&self) -> bool {
        self.messages().iter().any(|message| message.in_focus)
    }
}

impl SubAgent {
    /// Unique in the session, as its id is not when it runs again. `None` if it has no message.
    pub fn anchor(&self) -> Option<String> {
        Some(format!("S{}", self.entries.first()?.messages().first()?.anchor))
    }
}

impl Call {
    pub fn tool(&self) -> &str {
        self.message.tool.as_deref().filter(|tool| !tool.is_empty()).unwrap_or("tool")
    }
}
