//! A session's friction, and the skill that was in use at each point.
//!
//! It follows from the narrow rows of messages and facts. The only texts read here are those of refusals, and of
//! the calls that were refused, stopped or failed often: a prompt was judged when its row was made.

mod finder;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::numbered::Numbered;
use crate::cache::batch::{Batch, row};
pub use finder::Finder;

const INSERT_EVENT: &str = include_str!("../sql/insert_friction.sql");
const INSERT_USE: &str =
    "INSERT INTO _skill_uses (session, number, fact, skill_key, friction, errors) VALUES (?, ?, ?, ?, ?, ?)";

#[derive(Default, Serialize, Deserialize)]
pub struct Friction {
    pub events: Numbered<Event>,
    pub uses: Numbered<SkillUse>,
    /// The first event whose words will be the next prompt, and all that came after it.
    waiting: Vec<Event>,
    last_use: Option<SkillUse>,
    prompts_since_load: u32,
    /// Until the agent has done something there is nothing to correct.
    has_worked: bool,
    has_asked: bool,
    /// The agent has done nothing since a refusal or an interruption, so another interruption is the same event.
    is_stopped: bool,
    /// The result of a call that was cut short, if the agent has done nothing since.
    cancelled: Option<i64>,
    /// This turn's failed results that have not been compared yet, each with its file.
    uncompared: Vec<(usize, i64)>,
    /// How often each attempt of this turn has failed, by its hash.
    attempts: HashMap<u64, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Kind {
    Interrupt,
    Rejection,
    Correction,
    Loop,
}

#[derive(Serialize, Deserialize)]
pub struct Event {
    kind: Kind,
    /// The passage that shows it, or for an interrupt, the fact.
    id: i64,
    /// This and the prompt are passages.
    call: Option<i64>,
    prompt: Option<i64>,
    reason: Option<String>,
    skill_key: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct SkillUse {
    fact: i64,
    key: String,
    is_copy: bool,
    friction: i64,
    errors: i64,
}

impl Friction {
    pub fn finish(&mut self) {
        self.events.extend(self.waiting.drain(..));
        self.end_use();
    }

    pub fn add_rows(&self, session: i64, batch: &mut Batch) {
        for (number, event) in self.events.fresh() {
            let Event { kind, id, call, prompt, reason, skill_key } = event;
            let (passage, fact) = if *kind == Kind::Interrupt { (None, Some(*id)) } else { (Some(*id), None) };
            row!(batch, INSERT_EVENT, session, number, kind.name(), passage, fact, *call, *prompt, reason, skill_key);
        }
        for (number, skill) in self.uses.fresh() {
            row!(batch, INSERT_USE, session, number, skill.fact, &skill.key, skill.friction, skill.errors);
        }
    }

    fn end_use(&mut self) {
        self.uses.extend(self.last_use.take().filter(|skill| !skill.is_copy));
    }
}

impl Event {
    fn needs_words(&self) -> bool {
        self.kind != Kind::Loop && self.reason.is_none()
    }
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Interrupt => "interrupt",
            Self::Rejection => "rejection",
            Self::Correction => "correction",
            Self::Loop => "loop",
        }
    }
}
