//! What a line of a transcript says, in terms that all agents share.

use std::borrow::Cow;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::formats::jsonl::Time;

/// All that one record says.
#[derive(Debug, Default)]
pub struct Reading<'a> {
    /// `None` when the line does not say which session it is about.
    pub session: Option<String>,
    /// The sub-agent that speaks.
    pub agent_id: Option<String>,
    pub time: Option<Time>,
    pub items: Vec<Item<'a>>,
}

impl<'a> Reading<'a> {
    pub(super) fn push(&mut self, identity: Option<Identity>, content: Content<'a>) {
        self.items.push(Item { identity, content });
    }

    pub fn has_message(&self) -> bool {
        self.items.iter().filter_map(Item::passage).any(|passage| passage.kind.is_message())
    }
}

#[derive(Debug)]
pub struct Item<'a> {
    /// `None` for what is never a copy, or counts in every file that has it.
    pub identity: Option<Identity>,
    pub content: Content<'a>,
}

impl<'a> Item<'a> {
    pub fn passage(&self) -> Option<&Passage<'a>> {
        match &self.content {
            Content::Passage(passage) => Some(passage),
            _ => None,
        }
    }
}

/// Items with equal identities are copies of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// Claude Code: the line's or the reply's id. Codex, whose lines have none: the content.
    pub key: i64,
    /// Claude Code: which part of the line. Codex: the family of forks.
    pub scope: i64,
}

impl Identity {
    /// Hashes `parts` onto `seed`.
    pub fn hash(seed: i64, parts: &[&str]) -> i64 {
        parts.iter().fold(seed as u64, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash)) as i64
    }
}

#[derive(Debug)]
pub enum Content<'a> {
    Thread(Thread),
    Passage(Passage<'a>),
    Request(Request),
    Fact(Fact, Cow<'a, str>),
}

/// The start of a session's lines in a file.
#[derive(Debug)]
pub struct Thread {
    pub agent: &'static str,
    /// Codex: the thread's own id,
    pub id: Option<String>,
    /// that of the thread that it works for,
    pub parent: Option<String>,
    /// and that of the thread whose lines it may start with.
    pub origin: Option<String>,
    pub scope: Option<i64>,
}

/// Declares an enum together with the names under which the cache stores it.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident { $($(#[$note:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $type { $($(#[$note])* $variant,)+ }

        impl $type {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)+ _ => None }
            }
        }
    };
}

named! {
    /// The last three are titles, in rising order of authority.
    PassageKind {
        /// Typed by a person.
        Prompt = "prompt",
        /// In the user's role, but no prompt: a sub-agent's task, a warm-up, a remark beside a result.
        Instruction = "instruction",
        Reply = "reply",
        Thinking = "thinking",
        Call = "call",
        Result = "result",
        /// Describes whichever session has the line that its identity's key names.
        Summary = "summary",
        /// Written by the model.
        Title = "title",
        /// Given by the user.
        Name = "name",
    }
}

impl PassageKind {
    /// Who speaks. Titles have no role.
    pub fn role(self) -> Option<&'static str> {
        match self {
            Self::Prompt | Self::Instruction => Some("user"),
            Self::Reply | Self::Thinking | Self::Call => Some("assistant"),
            Self::Result => Some("tool"),
            Self::Summary | Self::Title | Self::Name => None,
        }
    }

    pub fn is_message(self) -> bool {
        self.role().is_some()
    }
}

named!(Fact {
    /// The line's time may be the session's first or last.
    Time = "time",
    Cwd = "cwd",
    /// The repository of that folder, which only the disk can tell.
    Project = "project",
    Branch = "branch",
    Model = "model",
    Read = "read",
    Write = "write",
    /// A skill was invoked.
    Skill = "skill",
    /// A skill is in effect, which says nothing of how often it was invoked.
    ActiveSkill = "active-skill",
    /// The Codex thread that this one copies, where only the copied header says so.
    Origin = "origin",
});

#[derive(Debug)]
pub struct Passage<'a> {
    pub kind: PassageKind,
    /// For a call, its input.
    pub text: Cow<'a, str>,
    pub call_id: Option<Cow<'a, str>>,
    pub is_error: bool,
    pub call: Call<'a>,
}

impl<'a> Passage<'a> {
    pub(super) fn new(kind: PassageKind, text: Cow<'a, str>) -> Self {
        Self { kind, text, call_id: None, is_error: false, call: Call::default() }
    }
}

/// What only calls have.
#[derive(Debug, Default)]
pub struct Call<'a> {
    pub tool: Option<Cow<'a, str>>,
    pub command: Option<String>,
    pub file: Option<String>,
}

/// One request to a model.
#[derive(Debug)]
pub struct Request {
    pub model: Option<String>,
    pub tokens: Option<Tokens>,
    /// Codex: a hash of the prompt that it answers. Equal figures for different prompts are no copies.
    pub prompt: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Tokens {
    /// Not cached.
    pub input: i64,
    pub cached: i64,
    pub cache_write: i64,
    pub output: i64,
}
