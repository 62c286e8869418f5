//! The steps of a session that bear on friction, from all its files, in the order in which they happened.

use crate::agents::{BEFORE_ITS_LINE, Fact, Failure, PassageKind};
use crate::formats::skill_key;
use crate::records::session::merge::transcript::Message;
use crate::rules::correction::Cue;

pub struct Step {
    pub what: What,
    /// Its row in `_passages`, or for an interrupt or a skill, in `_facts`.
    pub id: i64,
    /// A copy is counted in another session, but still sets the scene in this one.
    pub is_copy: bool,
    /// Which of the session's files it is from.
    pub file: usize,
    time: Option<i64>,
    /// Its line, and its place among the steps of that line.
    place: (u32, Place),
}

#[derive(PartialEq, Eq)]
pub enum What {
    Prompt(Option<Cue>),
    /// The model thinks, replies or makes a call.
    Work {
        asks: bool,
    },
    Failed(Failure),
    Interrupt,
    /// A skill with this key is loaded, or is only said to be in effect.
    Skill {
        key: String,
        is_load: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Before,
    Message,
    After,
}

/// The order of steps from different files within one second. When the person stops a sub-agent, its file says
/// so just before the main one does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    Main,
    SubAgent,
    AfterInterrupt,
}

#[derive(Default)]
pub struct Timeline {
    /// The steps of the file that is being read.
    unplaced: Vec<Step>,
    placed: Vec<((Option<i64>, Tie), Step)>,
    files: usize,
}

impl Timeline {
    pub fn add_message(&mut self, message: &Message, is_copy: bool) {
        let what = match (message.kind, message.failure) {
            (PassageKind::Prompt, _) => What::Prompt(message.cue),
            (PassageKind::Result, Some(failure)) => What::Failed(failure),
            (PassageKind::Reply | PassageKind::Thinking | PassageKind::Call, _) => {
                What::Work { asks: message.cue == Some(Cue::Question) }
            }
            _ => return,
        };
        let Message { id, time, line, .. } = *message;
        self.unplaced.push(Step { what, id, is_copy, file: self.files, time, place: (line, Place::Message) });
    }

    pub fn add_fact(&mut self, fact: Fact, value: &str, id: i64, line: u32, time: Option<i64>, is_copy: bool) {
        let (what, place) = match fact {
            Fact::Interrupt if value == BEFORE_ITS_LINE => (What::Interrupt, Place::Before),
            Fact::Interrupt => (What::Interrupt, Place::After),
            Fact::Skill | Fact::ActiveSkill => {
                let Some(key) = skill_key(value) else { return };
                (What::Skill { key, is_load: fact == Fact::Skill }, Place::After)
            }
            _ => return,
        };
        self.unplaced.push(Step { what, id, is_copy, file: self.files, time, place: (line, place) });
    }

    /// The main files keep their order whatever their clocks say. A sub-agent's steps go where their times put them.
    pub fn end_file(&mut self, is_sub_agent: bool) {
        self.files += 1;
        self.unplaced.sort_by_key(|step| step.place);
        let mut moment = match self.placed.last() {
            _ if is_sub_agent => (None, Tie::SubAgent),
            Some((moment, _)) => *moment,
            None => (None, Tie::Main),
        };
        for step in self.unplaced.drain(..) {
            let tie = match (&step.what, is_sub_agent) {
                // The main conversation tells of the same interruption, and of all that was copied from it.
                (What::Interrupt, true) => continue,
                (_, true) if step.is_copy => continue,
                (_, true) => Tie::SubAgent,
                (What::Interrupt, false) => Tie::AfterInterrupt,
                (_, false) => Tie::Main,
            };
            moment = moment.max((step.time.or(moment.0), tie));
            self.placed.push((moment, step));
        }
    }

    pub fn into_steps(mut self) -> impl Iterator<Item = Step> {
        self.placed.sort_by_key(|(moment, _)| *moment);
        self.placed.into_iter().map(|(_, step)| step)
    }
}
