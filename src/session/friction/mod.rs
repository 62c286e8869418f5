//! A session's friction, and the skill that was in use at each point.
//!
//! The only texts read here are those of refusals, and of the calls that failed often. The wording of a prompt was
//! judged when its row was made.

mod finder;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::numbered::Numbered;
pub(super) use finder::Finder;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Friction {
    pub events: Numbered<FrictionEvent>,
    pub uses: Numbered<SkillUse>,
    /// The first event whose words will be the next prompt, and all that came after it.
    waiting: Vec<FrictionEvent>,
    last_use: Option<SkillUse>,
    prompts_since_load: u32,
    /// Until the agent has done something there is nothing to correct.
    has_worked: bool,
    has_asked: bool,
    /// The agent has done nothing since a refusal or an interruption, so another interruption is the same event.
    is_stopped: bool,
    /// The call that was cut short, if the agent has done nothing since.
    cancelled_call: Option<i64>,
    /// This turn's errors that have not been compared yet.
    uncompared: Vec<FailedCall>,
    /// How often each attempt of this turn has failed, by its hash.
    attempts: BTreeMap<u64, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FrictionKind {
    Interrupt,
    Rejection,
    Correction,
    Loop,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrictionEvent {
    pub kind: FrictionKind,
    /// The passage that shows it, or for an interrupt, the event.
    pub id: i64,
    pub turn: Option<u32>,
    /// This and the prompt are passages.
    pub call: Option<i64>,
    pub prompt: Option<i64>,
    /// The words that the person gave with a refusal.
    pub reason: Option<String>,
    pub skill_key: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillUse {
    /// The event that loaded it.
    pub event: i64,
    pub turn: Option<u32>,
    pub key: String,
    is_copy: bool,
    pub friction: i64,
    pub errors: i64,
}

#[derive(Debug, Serialize, Deserialize)]
struct FailedCall {
    /// A hash of its file and its tool.
    seed: u64,
    /// Both are passages.
    call: i64,
    result: i64,
}

impl Friction {
    pub(super) fn finish(&mut self) {
        self.events.extend(self.waiting.drain(..));
        self.end_use();
    }

    fn end_use(&mut self) {
        if let Some(skill) = self.last_use.take()
            && !skill.is_copy
        {
            self.uses.push(skill);
        }
    }
}

impl FrictionEvent {
    fn needs_words(&self) -> bool {
        self.kind != FrictionKind::Loop && self.reason.is_none()
    }
}

impl FrictionKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Interrupt => "interrupt",
            Self::Rejection => "rejection",
            Self::Correction => "correction",
            Self::Loop => "loop",
        }
    }
}
