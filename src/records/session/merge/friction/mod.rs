//! A session's friction, and the skill that was in use at each point.
//!
//! It follows from the narrow rows of messages and facts. The only texts read here are those of refusals, and of
//! the calls that were refused, stopped or failed often: a prompt was judged when its row was made.

mod finder;
mod timeline;

use anyhow::Result;
use rusqlite::Connection;

use crate::agents::Agent;
use crate::cache::batch::{Batch, row};
pub use timeline::Timeline;

const INSERT_EVENT: &str =
    "INSERT INTO _friction (session, number, kind, passage, fact, call, prompt, reason, skill_key)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
const INSERT_USE: &str = "INSERT INTO _skill_uses (session, fact, skill_key, friction, errors) VALUES (?, ?, ?, ?, ?)";

#[derive(Default)]
pub struct Friction {
    events: Vec<Event>,
    uses: Vec<SkillUse>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Interrupt,
    Rejection,
    Correction,
    Loop,
}

struct Event {
    kind: Kind,
    /// The passage that shows it, or for an interrupt, the fact.
    id: i64,
    /// This and the prompt are passages.
    call: Option<i64>,
    prompt: Option<i64>,
    reason: Option<String>,
    /// An index into the session's uses.
    skill: Option<usize>,
}

struct SkillUse {
    fact: i64,
    key: String,
    is_copy: bool,
    errors: i64,
}

impl Friction {
    pub fn find(connection: &Connection, agent: &dyn Agent, timeline: Timeline) -> Result<Self> {
        let mut finder = finder::Finder::new(connection, agent);
        timeline.into_steps().try_for_each(|step| finder.take(step))?;
        Ok(finder.found)
    }

    pub fn add_rows(&self, session: i64, batch: &mut Batch) {
        let mut events_by_use = vec![0_i64; self.uses.len()];
        for (event, number) in self.events.iter().zip(1_i64..) {
            let Event { kind, id, call, prompt, .. } = *event;
            let (passage, fact) = if kind == Kind::Interrupt { (None, Some(id)) } else { (Some(id), None) };
            let key = event.skill.map(|index| self.uses[index].key.as_str());
            row!(batch, INSERT_EVENT, session, number, kind.name(), passage, fact, call, prompt, &event.reason, key);
            event.skill.into_iter().for_each(|index| events_by_use[index] += 1);
        }
        for (skill, events) in self.uses.iter().zip(events_by_use).filter(|(skill, _)| !skill.is_copy) {
            row!(batch, INSERT_USE, session, skill.fact, &skill.key, events, skill.errors);
        }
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
