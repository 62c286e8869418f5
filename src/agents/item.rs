//! What a record of a transcript says, in terms that all agents share.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::formats::jsonl::Time;

/// All that one record says.
#[derive(Debug, Default)]
pub struct Reading<'a> {
    /// `None` when the record does not say which session it is about.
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

    /// Gives a session a title. It need not be the session whose records the file holds.
    pub(super) fn push_title(&mut self, session: String, kind: PassageKind, title: Cow<'a, str>) {
        let identity =
            Identity { key: Identity::hash(0, &[&session]), scope: Identity::hash(0, &[kind.name(), &title]) };
        self.session = Some(session);
        self.push(Some(identity), Content::Passage(Passage::new(kind, title)));
    }

    /// Says how long the call took whose result was added last.
    pub(super) fn set_seconds(&mut self, seconds: Option<f64>) {
        if let Some(result) = self.last_passage() {
            result.seconds = seconds;
        }
    }

    pub(super) fn last_passage(&mut self) -> Option<&mut Passage<'a>> {
        self.items.iter_mut().rev().find_map(|item| match &mut item.content {
            Content::Passage(passage) => Some(passage),
            _ => None,
        })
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

/// Items with equal identities, in one file or in several, are copies of each other, and count once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identity {
    /// A hash of the record's own id where that is unique everywhere, else of its content.
    pub key: i64,
    /// With a unique id, which part of the record this is. Else the [`Thread::scope`].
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
    /// A fact that holds unless the call with this id failed.
    Effect {
        fact: Fact,
        value: String,
        call_id: Option<String>,
    },
}

/// The start of a session's records in a file. It comes before any other item of that session.
#[derive(Debug, Default)]
pub struct Thread {
    pub agent: &'static str,
    /// Its own id, where that is not the session's or where other threads name it.
    pub id: Option<String>,
    /// The thread that it works for. The session is the one at the top of the chain of parents.
    pub parent: Option<String>,
    /// The thread whose records it may start with. A copy counts for the thread nearest the top of that chain.
    pub origin: Option<String>,
    /// For identities that mean something only within a family of forks: the hash of the origin's id, else of
    /// its own. The cache replaces it, in all the file's rows, with that of the top of the chain of origins.
    pub scope: Option<i64>,
}

/// Declares an enum together with the names under which the cache stores it.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident { $($(#[$note:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
        /// A person typed it.
        Prompt = "prompt",
        /// It is in the user's role, but is no prompt: a sub-agent's task, a warm-up, a remark beside a result.
        Instruction = "instruction",
        Reply = "reply",
        Thinking = "thinking",
        Call = "call",
        Result = "result",
        /// The summary that replaced the conversation so far. It follows its [`Fact::Compaction`] in the same file.
        Compaction = "compaction",
        /// It describes whichever session has the record that its identity's key names.
        Summary = "summary",
        /// The model wrote this title.
        Title = "title",
        /// The user gave this title. An empty one takes back the one before.
        Name = "name",
    }
}

impl PassageKind {
    /// Who speaks. Titles and the summaries of compactions have no role.
    pub fn role(self) -> Option<&'static str> {
        match self {
            Self::Prompt | Self::Instruction => Some("user"),
            Self::Reply | Self::Thinking | Self::Call => Some("assistant"),
            Self::Result => Some("tool"),
            Self::Compaction | Self::Summary | Self::Title | Self::Name => None,
        }
    }

    pub fn is_message(self) -> bool {
        self.role().is_some()
    }
}

/// The value of a [`Fact::Interrupt`] that happened before the prompt on the same line. Other facts follow
/// the messages of their line.
pub const BEFORE_ITS_LINE: &str = "before";

/// The value of a [`Fact::Damage`] whose line names the user as its author.
pub const MAY_BE_A_PROMPT: &str = "prompt";

named!(Fact {
    /// The record's time may be the session's first or last.
    Time = "time",
    /// The format may give no times at all. The session is then dated by its file.
    Undated = "undated",
    /// The folder that the session started in.
    Cwd = "cwd",
    /// It stands for that folder where the file does not name it. The agent's `locate` finds it.
    FolderKey = "folder-key",
    /// The folder that the session moved to.
    Moved = "moved",
    /// The folder that the file's calls run in from this line on. Unlike [`Fact::Moved`], it does not move the
    /// session. Like a branch, it comes before the other items of its line, and has no identity.
    WorkingFolder = "working-folder",
    /// The git branch from this line on.
    Branch = "branch",
    /// The repository that the folder is a clone of: its address, or `OWNER/NAME`.
    Remote = "remote",
    Model = "model",
    Read = "read",
    Write = "write",
    /// The hunks that a call really made in the one file that it wrote. It comes as an effect of that call.
    Diff = "diff",
    /// A skill was invoked, or its `SKILL.md` was read.
    Skill = "skill",
    /// The text of a command or skill that the person invoked, as the model was given it. A long one is cut.
    Loaded = "loaded",
    /// A skill is in effect, which says nothing of how often it was invoked.
    ActiveSkill = "active-skill",
    /// The thread that this one copies, where only a later record says so.
    Origin = "origin",
    /// Whatever has its identity's key is a copy, such as a record to which a fork gave a new id.
    Alias = "alias",
    /// The person stopped the agent.
    Interrupt = "interrupt",
    /// `obs hook` refused to end the turn. The value is the name of the rule.
    Continued = "continued",
    /// The `agent_id` of the sub-agent that a call started. It comes as an effect of that call.
    SubAgent = "sub-agent",
    /// A name for the point at which the conversation stands, given before a prompt. When a name comes again,
    /// the conversation has gone back to that point, and the turns since then were undone.
    Checkpoint = "checkpoint",
    /// A program, not a person, wrote the session's prompts. Sub-agents do not say this.
    Automated = "automated",
    /// The URL of a pull request that the agent linked to the session. The same one may come many times.
    PullRequest = "pull-request",
    /// The conversation was replaced by a summary. The value is the number of tokens before that, or empty.
    Compaction = "compaction",
    /// `MODEL\tDOLLARS`: the agent's own figure for all that the session has spent on a model so far.
    ModelCost = "model-cost",
    /// The kind of a record that was not read, and that its agent is not known to write.
    UnknownRecord = "unknown-record",
    /// The line is damaged, and a record on it was not read. The value is [`MAY_BE_A_PROMPT`], or empty.
    Damage = "damage",
});

named! {
    /// Why a call did not do its work.
    Failure {
        Error = "error",
        /// The person refused it.
        Rejection = "rejection",
        /// It was stopped, or never meant to run.
        Cancellation = "cancellation",
        /// A hook refused it. The result's text has the hook's reason.
        Hook = "hook",
    }
}

#[derive(Debug)]
pub struct Passage<'a> {
    pub kind: PassageKind,
    /// For a call, its input.
    pub text: Cow<'a, str>,
    pub call_id: Option<Cow<'a, str>>,
    /// Whether the file marks the result as failed, or gives an exit code other than 0.
    pub is_error: bool,
    pub failure: Option<Failure>,
    /// Of passages with one identity, those of the highest revision replace the others.
    pub revision: u32,
    /// On a result, how long the call took, where the file records that.
    pub seconds: Option<f64>,
    pub call: Call<'a>,
}

impl<'a> Passage<'a> {
    pub(super) fn new(kind: PassageKind, text: Cow<'a, str>) -> Self {
        Self {
            kind,
            text,
            call_id: None,
            is_error: false,
            failure: None,
            revision: 0,
            seconds: None,
            call: Call::default(),
        }
    }
}

/// What only calls have.
#[derive(Debug, Default)]
pub struct Call<'a> {
    pub tool: Option<Cow<'a, str>>,
    pub command: Option<String>,
    pub file: Option<String>,
    /// The call's own working folder, as written. It may be relative to the [`Fact::WorkingFolder`].
    pub cwd: Option<String>,
    pub mcp_server: Option<String>,
}

/// One request to a model. Of requests with one identity, the one with the most tokens counts.
#[derive(Debug, Default)]
pub struct Request {
    pub model: Option<String>,
    pub tokens: Option<Tokens>,
    pub billing: Billing,
    /// A hash of the prompt or result that it answers, where its identity may be another request's too. Requests
    /// that answer different things are no copies.
    pub prompt: Option<i64>,
    /// It is paid for, but is no reply in the conversation: an advisor's, a compaction's, a total at the end.
    pub is_auxiliary: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Input that was neither read from the cache nor written to it.
    pub input: i64,
    pub cached: i64,
    pub cache_write: i64,
    /// Reasoning is included.
    pub output: i64,
}

impl Tokens {
    /// From the figures of an agent that counts what was read from the cache, or written to it, as input too.
    pub(super) fn from_gross_input([input, cached, cache_write, output]: [i64; 4]) -> Self {
        Self { input: (input - cached - cache_write).max(0), cached, cache_write, output }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cached: self.cached.saturating_add(other.cached),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            output: self.output.saturating_add(other.output),
        }
    }

    pub(super) fn total(self) -> i64 {
        self.input + self.cached + self.cache_write + self.output
    }
}

named! {
    /// The level of service that a request ran at.
    #[derive(Default, Serialize, Deserialize)]
    Tier {
        #[default]
        Standard = "standard",
        /// Also called priority.
        Fast = "fast",
        /// Slower and cheaper.
        Flex = "flex",
    }
}

impl Tier {
    /// From an API's `service_tier` or `speed`. A missing or unknown one is the standard tier.
    pub(super) fn of_service(name: &str) -> Self {
        match name {
            "fast" | "priority" => Self::Fast,
            "flex" => Self::Flex,
            _ => Self::Standard,
        }
    }
}

/// What else the price of a request depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Billing {
    /// The part of `cache_write` that is kept for an hour.
    pub hour_cache_write: i64,
    pub web_searches: i64,
    pub tier: Tier,
    /// It had to run in the United States.
    pub is_us_only: bool,
    /// Only the output is known, and the other figures mean nothing.
    pub lacks_input: bool,
    /// The figures are the sum of several requests, so they say nothing of the length of any one's context.
    pub is_sum: bool,
    /// The figures are known to be too low.
    pub is_lower_bound: bool,
    /// The agent's own estimate, in dollars.
    pub recorded_cost: Option<f64>,
}
