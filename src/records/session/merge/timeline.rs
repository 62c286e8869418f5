//! The steps of a session, from all its files, in the order in which they happened.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::part::{Event, Part, Passage};
use crate::agents::{BEFORE_ITS_LINE, Fact};

pub struct Step<'a> {
    pub what: What<'a>,
    /// Which of the session's files it is from.
    pub file: usize,
    pub is_sub_agent: bool,
    pub line: u32,
    moment: Moment,
}

#[derive(Clone, Copy)]
pub enum What<'a> {
    Message(&'a Passage),
    /// A checkpoint, an interrupt or a skill.
    Event(&'a Event),
}

/// How a file takes part. A copy is counted in another session, but in a main file it still sets the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Main,
    /// A further main file with no message of its own, such as the start of a session that resumed this one.
    Echo,
    SubAgent,
}

/// Among the steps of one line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Before,
    Message,
    After,
}

/// The order of steps from different files within one second. When the person stops a sub-agent, its file says
/// so just before the main one does.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Tie {
    #[default]
    Main,
    SubAgent,
    AfterInterrupt,
}

type Moment = (Option<i64>, Tie);

/// How far the steps that were taken have come.
#[derive(Default, Serialize, Deserialize)]
pub struct Timeline {
    /// The moment and the file of the last step, and of the last one in a main file.
    last: (Moment, usize),
    last_main: (Moment, usize),
    sub_agents: BTreeMap<usize, Moment>,
}

impl Timeline {
    /// The main files keep their order whatever their clocks say. A sub-agent's steps go where their times put them.
    pub fn steps<'a>(&self, parts: &'a [Part], roles: &[Role]) -> Vec<Step<'a>> {
        let (mut steps, mut main) = (Vec::new(), self.last_main.0);
        for (file, (part, &role)) in parts.iter().zip(roles).enumerate() {
            let is_sub_agent = role == Role::SubAgent;
            let mut own = self.sub_agents.get(&file).copied().unwrap_or_default();
            let moment = if is_sub_agent { &mut own } else { &mut main };
            for (line, _, what) in in_order(part).into_iter().filter(|(.., what)| role.has(*what)) {
                let (time, tie) = match what {
                    What::Event(event) if event.fact == Fact::Interrupt => (event.time, Tie::AfterInterrupt),
                    What::Event(Event { time, .. }) | What::Message(Passage { time, .. }) => {
                        (*time, if is_sub_agent { Tie::SubAgent } else { Tie::Main })
                    }
                };
                *moment = (*moment).max((time.or(moment.0), tie));
                steps.push(Step { what, file, is_sub_agent, line, moment: *moment });
            }
        }
        steps.sort_by_key(|step| step.moment);
        steps
    }

    /// Whether none of these steps belongs before one that was taken.
    pub fn leads_to(&self, steps: &[Step<'_>]) -> bool {
        steps.first().is_none_or(|step| (step.moment, step.file) >= self.last)
            && steps.iter().all(|step| step.is_sub_agent || step.file >= self.last_main.1)
    }

    pub fn take(&mut self, step: &Step<'_>) {
        self.last = (step.moment, step.file);
        if step.is_sub_agent {
            self.sub_agents.insert(step.file, step.moment);
        } else {
            self.last_main = self.last;
        }
    }
}

impl Role {
    fn has(self, what: What<'_>) -> bool {
        match (self, what) {
            (Self::Main, _) => true,
            (_, What::Message(message)) => !message.is_copy,
            (_, What::Event(event)) if event.is_copy || event.fact == Fact::Checkpoint => false,
            // The main conversation tells of the same interruption.
            (_, What::Event(event)) => self == Self::Echo || event.fact != Fact::Interrupt,
        }
    }
}

fn in_order(part: &Part) -> Vec<(u32, Place, What<'_>)> {
    let messages = part.passages.iter().filter(|passage| passage.kind.is_message());
    let messages = messages.map(|message| (message.line, Place::Message, What::Message(message)));
    let events = part.events.iter().filter_map(|event| {
        let place = match event.fact {
            Fact::Checkpoint => Place::Before,
            Fact::Interrupt if event.value == BEFORE_ITS_LINE => Place::Before,
            Fact::Interrupt | Fact::Skill | Fact::ActiveSkill => Place::After,
            _ => return None,
        };
        Some((event.line, place, What::Event(event)))
    });
    let mut steps: Vec<_> = messages.chain(events).collect();
    steps.sort_by_key(|&(line, place, _)| (line, place));
    steps
}
