//! The steps of a session, from all its files, in the order in which they happened.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::file_state::Setting;
use super::input::{Event, FileRows, Passage, Request};
use super::pairing::{Effect, Pairs};
use crate::agents::{BEFORE_ITS_LINE, Fact, PassageKind};

/// A row whose place among the rows of other files matters, since it belongs to a turn.
pub struct Step<'a> {
    pub row: Row<'a>,
    /// Which of the session's files it is from.
    pub file: usize,
    pub role: Role,
    pub line: u32,
    pub setting: Rc<Setting>,
    moment: Moment,
}

#[derive(Clone, Copy)]
pub enum Row<'a> {
    /// A passage. A call comes with its result, and a result with its call.
    Passage(&'a Passage, Option<&'a Passage>),
    Event(&'a Event, Effect),
    Request(&'a Request),
}

/// How a file takes part in its session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// It holds the main conversation. Its copies are steps too: they count elsewhere, but a fork goes on from them.
    #[default]
    Main,
    /// A further main file with nothing but copies, such as the start of a session that resumed this one.
    Duplicate,
    SubAgent,
}

/// A row with what was in effect at its line.
pub struct Located<'a> {
    pub line: u32,
    pub row: Row<'a>,
    pub setting: Rc<Setting>,
}

/// The order of the rows of one line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Setting,
    BeforeMessages,
    Messages,
    AfterMessages,
    Requests,
}

/// The order of steps from different files within one second. When the person stops a sub-agent, its file says
/// so just before the main one does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Tie {
    #[default]
    Main,
    SubAgent,
    AfterInterrupt,
}

type Moment = (Option<i64>, Tie);

/// How far the steps that were taken have come.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The moment and the file of the last step, and of the last one in a main file.
    last: (Moment, usize),
    last_main: (Moment, usize),
    sub_agents: BTreeMap<usize, Moment>,
}

impl Timeline {
    /// Orders the rows of all files. The main files keep their order whatever their clocks say, and a sub-agent's
    /// steps go where their times put them.
    pub fn steps<'a>(&self, files: &[Vec<Located<'a>>], roles: &[Role]) -> Vec<Step<'a>> {
        let (mut steps, mut main) = (Vec::<Step<'a>>::new(), self.last_main.0);
        for (file, (rows, &role)) in files.iter().zip(roles).enumerate() {
            let mut own = self.sub_agents.get(&file).copied().unwrap_or_default();
            let (moment, tie) = if role == Role::SubAgent { (&mut own, Tie::SubAgent) } else { (&mut main, Tie::Main) };
            for &Located { line, row, ref setting } in rows.iter().filter(|located| role.has_step(located.row)) {
                let is_on_same_line = steps.last().is_some_and(|last| (last.file, last.line) == (file, line));
                let (time, tie) = match row {
                    Row::Event(event, _) if event.fact == Fact::Interrupt => (event.time, Tie::AfterInterrupt),
                    // A request is found by its line, so all those of a line have to be in one turn.
                    Row::Request(_) if is_on_same_line => *moment,
                    Row::Request(Request { time, .. })
                    | Row::Event(Event { time, .. }, _)
                    | Row::Passage(Passage { time, .. }, _) => (*time, tie),
                };
                *moment = (*moment).max((time.or(moment.0), tie));
                steps.push(Step { row, file, role, line, setting: setting.clone(), moment: *moment });
            }
        }
        steps.sort_by_key(|step| step.moment);
        steps
    }

    /// Whether all these steps come after those that were taken.
    pub fn leads_to(&self, steps: &[Step<'_>]) -> bool {
        steps.first().is_none_or(|step| (step.moment, step.file) >= self.last)
            && steps.iter().all(|step| step.is_sub_agent() || step.file >= self.last_main.1)
    }

    pub fn take(&mut self, step: &Step<'_>) {
        self.last = (step.moment, step.file);
        if step.is_sub_agent() {
            self.sub_agents.insert(step.file, step.moment);
        } else {
            self.last_main = self.last;
        }
    }
}

impl Step<'_> {
    /// Whether it is from a sub-agent's file.
    pub fn is_sub_agent(&self) -> bool {
        self.role == Role::SubAgent
    }

    /// Whether its place in the session is known. That of a sub-agent's file without times is not.
    pub fn is_placed(&self) -> bool {
        !self.is_sub_agent() || self.moment.0.is_some()
    }
}

impl Row<'_> {
    pub fn is_copy(self) -> bool {
        match self {
            Self::Passage(Passage { is_copy, .. }, _) | Self::Event(Event { is_copy, .. }, _) => *is_copy,
            Self::Request(_) => false,
        }
    }
}

impl Role {
    pub fn has_step(self, row: Row<'_>) -> bool {
        let is_shown = self == Self::Main || !row.is_copy();
        match row {
            Row::Request(_) => true,
            Row::Passage(passage, _) => {
                is_shown && (passage.kind.is_message() || passage.kind == PassageKind::Compaction)
            }
            Row::Event(event, _) => match event.fact {
                Fact::Checkpoint | Fact::Damage => self == Self::Main,
                // The main conversation tells of a sub-agent's interruption too.
                Fact::Interrupt => is_shown && self != Self::SubAgent,
                Fact::Skill | Fact::ActiveSkill => is_shown,
                Fact::Read | Fact::Write | Fact::SubAgent | Fact::Compaction | Fact::PullRequest => !event.is_copy,
                _ => false,
            },
        }
    }
}

/// A file's rows in order, paired, and without the effects that came to nothing. `setting` is the one before them.
pub fn locate<'a>(rows: &'a FileRows, setting: &Setting) -> Vec<Located<'a>> {
    let pairs = Pairs::of(rows);
    let passages = rows.passages.iter().enumerate();
    let passages =
        passages.map(|(index, passage)| (passage.line, Stage::Messages, Row::Passage(passage, pairs.partner(index))));
    let events = pairs.events_in_force().map(|(event, effect)| (event.line, stage(event), Row::Event(event, effect)));
    let requests = rows.requests.iter().map(|request| (request.line, Stage::Requests, Row::Request(request)));
    let mut ordered: Vec<_> = passages.chain(events).chain(requests).collect();
    ordered.sort_by_key(|&(line, stage, _)| (line, stage));

    let (mut setting, mut located) = (Rc::new(setting.clone()), Vec::with_capacity(ordered.len()));
    for (line, stage, row) in ordered {
        if let (Stage::Setting, Row::Event(event, _)) = (stage, row) {
            Rc::make_mut(&mut setting).apply(event);
        }
        located.push(Located { line, row, setting: setting.clone() });
    }
    located
}

fn stage(event: &Event) -> Stage {
    match event.fact {
        fact if Setting::has(fact) => Stage::Setting,
        Fact::Checkpoint | Fact::Compaction | Fact::Damage => Stage::BeforeMessages,
        Fact::Interrupt if event.value == BEFORE_ITS_LINE => Stage::BeforeMessages,
        _ => Stage::AfterMessages,
    }
}
