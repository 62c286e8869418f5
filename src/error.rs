//! Errors and notes that any front end can word.
//!
//! A [`Message`] is text in which whatever depends on the front end is a piece of data, an [`Advice`]. The
//! command line words one as `--parked-until` and the MCP server as `parked_until`. Code below the service
//! returns `anyhow` errors, and puts an [`Error`] inside one where it has advice or knows the kind.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

/// Joins texts and pieces of [`Advice`] into a [`Message`].
macro_rules! message {
    ($($part:expr),+ $(,)?) => {
        $crate::error::Message(vec![$($crate::error::Part::from($part)),+])
    };
}
pub(crate) use message;

/// Why an operation could not go on.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: Message,
    /// The field of the request that has the mistake, where the message does not name it.
    pub input: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The request has a mistake in it.
    Invalid,
    /// It names a table, a report or a section that does not exist.
    NotFound,
    /// What it is about has changed since the caller saw it.
    Conflict,
    TooLarge,
    TimedOut,
    /// It was cancelled, or its process was killed.
    Stopped,
    /// The cache is damaged, so any part of the answer that was given cannot be trusted.
    Damaged,
    /// Whoever was reading the answer has gone.
    OutputClosed,
    /// Any other cause.
    Failed,
}

/// Text for people. It prints in the terms of the command line, which the manual and the library use too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message(pub Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Part {
    Text(String),
    Advice(Advice),
}

/// Something that the reader can give or do, which each front end has its own words for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "advice", content = "about", rename_all = "snake_case")]
pub enum Advice {
    /// A field of the request, such as `parked_until`.
    Input(String),
    /// A field of the request, with a value for it.
    InputValue(String, String),
    /// Giving a value to this parameter of the SQL.
    Bind(String),
    /// Lifting the limit that this parameter sets.
    NoLimit(String),
    /// Describing this table, or all of them.
    Schema(Option<String>),
    ListReports,
    RunReport(String),
    /// Where to start for someone who gave no SQL.
    FirstQuery,
    ChooseSection,
    /// Asking for rows in a form that is not held in memory.
    StreamRows,
    /// The ways to change records.
    Write,
    ListProblems {
        is_global: bool,
    },
    /// What else to do about a workspace with no records, as a sentence.
    FindRecords,
    /// A remark that only someone at a shell can act on, with the punctuation that joins it to the text before it.
    AtShell(String),
}

impl Advice {
    pub fn input(name: &str) -> Self {
        Self::Input(name.into())
    }

    /// A last clause that recommends a command.
    pub fn at_shell(clause: &str) -> Self {
        Self::AtShell(format!("; {clause}"))
    }

    fn for_command_line(&self) -> String {
        match self {
            Self::Input(name) => format!("--{}", name.replace('_', "-")),
            Self::InputValue(name, value) => format!("{} {value}", Self::input(name).for_command_line()),
            Self::Bind(name) => format!("-p {name}=VALUE"),
            Self::NoLimit(name) => format!("-p {name}=-1"),
            Self::Schema(Some(table)) => format!("`obs schema {table}`"),
            Self::Schema(None) => "`obs schema`".into(),
            Self::ListReports => "`obs query --list`".into(),
            Self::RunReport(name) => format!("`obs query {name}`"),
            Self::FirstQuery => "`obs query weekly` or `obs query --help`".into(),
            Self::ChooseSection => "choose it with --section".into(),
            Self::StreamRows => "--format json, jsonl, csv or tsv".into(),
            Self::Write => "`obs new`, `obs set` and `obs record`".into(),
            Self::AtShell(remark) => remark.clone(),
            Self::ListProblems { is_global } => format!("`{} query 'select * from problems'`", program(*is_global)),
            Self::FindRecords => {
                "`-C DIR` chooses another workspace, and `obs new observation` writes a first note.".into()
            }
        }
    }
}

/// How a command has to start to be about the same scope.
pub fn program(is_global: bool) -> &'static str {
    if is_global { "obs -g" } else { "obs" }
}

impl Message {
    /// The text, with each piece of advice as `word` puts it.
    pub fn worded(&self, word: impl Fn(&Advice) -> String) -> String {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Advice(advice) => word(advice),
        };
        self.0.iter().map(text).collect()
    }

    /// Adds another message after a separator, which is left out if this one is empty.
    pub fn append(&mut self, separator: &str, other: Self) {
        if !self.0.is_empty() {
            self.0.push(separator.into());
        }
        self.0.extend(other.0);
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.worded(Advice::for_command_line))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Part {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Part {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Advice> for Part {
    fn from(advice: Advice) -> Self {
        Self::Advice(advice)
    }
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self { kind, message: message.into(), input: None }
    }

    pub fn invalid(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// Says which field of the request has the mistake.
    pub fn about(self, input: &str) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    /// The field beside which a form shows it: the one that it is about, else the first that it names.
    pub fn field(&self) -> Option<&str> {
        let named = self.message.0.iter().find_map(|part| match part {
            Part::Advice(Advice::Input(name)) => Some(name.as_str()),
            _ => None,
        });
        self.input.as_deref().or(named)
    }

    /// An error with all its causes, keeping the kind and the advice of an [`Error`] among them.
    pub fn of(error: &anyhow::Error) -> Self {
        let mut whole = Self::new(ErrorKind::Failed, Message::default());
        // SQLite's bare code only repeats the message before it.
        for cause in error.chain().filter(|cause| !cause.is::<rusqlite::ffi::Error>()) {
            let typed = cause.downcast_ref::<Self>();
            if let Some(kind) =
                typed.map(|typed| typed.kind).or(is_closed_pipe(cause).then_some(ErrorKind::OutputClosed))
            {
                whole.kind = kind;
            }
            whole.input = whole.input.or_else(|| typed?.input.clone());
            whole.message.append(": ", typed.map_or_else(|| cause.to_string().into(), |typed| typed.message.clone()));
        }
        whole
    }
}

impl From<anyhow::Error> for Error {
    fn from(error: anyhow::Error) -> Self {
        Self::of(&error)
    }
}

fn is_closed_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    let json = cause.downcast_ref::<serde_json::Error>().and_then(serde_json::Error::io_error_kind);
    json.or(cause.downcast_ref::<io::Error>().map(io::Error::kind)) == Some(io::ErrorKind::BrokenPipe)
}
