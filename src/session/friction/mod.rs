//! A session's friction, and the skill that was in use at each point.
//!
//! The only texts read here are those of refusals, of the calls that failed often, and of the prompts around an
//! interrupt. The signs in the wording of a prompt or a reply were found when its row was made.

mod finder;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::numbered::Numbered;
use crate::checks::correction::{Before, Signs};
pub(super) use finder::Finder;

/// A skill's use ends at this prompt after it was loaded. The one before is the person's verdict on its work.
const PROMPTS_THAT_END_A_USE: u32 = 2;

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
    /// What it has done since the last prompt.
    before: Before,
    suspect: Option<Suspect>,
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
    /// How much of that friction is corrections.
    pub corrections: i64,
    pub errors: i64,
}

/// This turn's prompt, if it may be a correction. That depends on the reply, so it is judged when the turn ends, or
/// the use of the skill that it is about.
#[derive(Debug, Serialize, Deserialize)]
struct Suspect {
    prompt: i64,
    turn: Option<u32>,
    signs: Signs,
    before: Before,
    /// The signs of the first reply.
    reply: Option<Signs>,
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
        self.end_use();
        self.events.extend(self.waiting.drain(..));
    }

    fn judge_suspect(&mut self) {
        let Some(Suspect { prompt: id, turn, signs, before, reply }) = self.suspect.take() else { return };
        if !signs.is_correction(before, reply.unwrap_or_default()) {
            return;
        }
        let mut skill_key = None;
        if let Some(skill) = self.skill_in_use() {
            skill.friction += 1;
            skill.corrections += 1;
            skill_key = Some(skill.key.clone());
        }
        let kind = FrictionKind::Correction;
        self.events.push(FrictionEvent { kind, id, turn, call: None, prompt: Some(id), reason: None, skill_key });
    }

    fn skill_in_use(&mut self) -> Option<&mut SkillUse> {
        if self.prompts_since_load < PROMPTS_THAT_END_A_USE { self.last_use.as_mut() } else { None }
    }

    fn end_use(&mut self) {
        self.judge_suspect();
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
