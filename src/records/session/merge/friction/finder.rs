//! The walk along a session's steps that finds its friction.

use std::mem;

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension};

use super::timeline::{Step, What};
use super::{Event, Friction, Kind, SkillUse};
use crate::agents::{Agent, Failure};
use crate::rules::correction::Cue;

/// This many equal failures of one call in a turn are a loop.
const LOOP_FAILURES: usize = 3;
/// A skill's use ends at this prompt after it was loaded. The one before is the person's verdict on its work.
const PROMPTS_THAT_END_A_USE: u32 = 2;

/// A call's tool and input, and the signature of its error.
type Attempt = (Option<String>, Option<String>, Option<String>);

pub struct Finder<'a> {
    connection: &'a Connection,
    agent: &'a dyn Agent,
    pub found: Friction,
    /// The index of the use that is under way, and the prompts since it began.
    skill: Option<usize>,
    prompts_since_load: u32,
    /// Until the agent has done something there is nothing to correct.
    has_worked: bool,
    has_asked: bool,
    /// The agent has done nothing since a refusal or an interruption, so another interruption is the same event.
    is_stopped: bool,
    /// The result of a call that was cut short, if the agent has done nothing since.
    cancelled: Option<i64>,
    /// The events whose words will be the next prompt.
    unexplained: Vec<usize>,
    /// This turn's failed results that have not been compared yet, each with its file.
    uncompared: Vec<(usize, i64)>,
    attempts: HashMap<(usize, Attempt), usize>,
}

impl<'a> Finder<'a> {
    pub fn new(connection: &'a Connection, agent: &'a dyn Agent) -> Self {
        Self {
            connection,
            agent,
            found: Friction::default(),
            skill: None,
            prompts_since_load: 0,
            has_worked: false,
            has_asked: false,
            is_stopped: false,
            cancelled: None,
            unexplained: Vec::new(),
            uncompared: Vec::new(),
            attempts: HashMap::default(),
        }
    }

    pub fn take(&mut self, step: Step) -> Result<()> {
        let Step { what, id, is_copy, file, .. } = step;
        match what {
            What::Prompt(cue) => self.prompt(id, cue, is_copy),
            What::Work { asks } => {
                (self.has_worked, self.has_asked, self.is_stopped, self.cancelled) = (true, asks, false, None);
            }
            What::Skill { key, is_load } => self.skill(id, key, is_load, is_copy),
            What::Interrupt | What::Failed(Failure::Rejection) if is_copy => self.is_stopped = true,
            What::Failed(_) if is_copy => {}
            What::Interrupt => self.interrupt(id)?,
            What::Failed(Failure::Rejection) => self.rejection(id)?,
            What::Failed(Failure::Cancellation) => self.cancelled = Some(id),
            What::Failed(Failure::Error) => self.error(file, id)?,
        }
        Ok(())
    }

    fn prompt(&mut self, id: i64, cue: Option<Cue>, is_copy: bool) {
        self.prompts_since_load += 1;
        self.skill = self.skill.filter(|_| self.prompts_since_load < PROMPTS_THAT_END_A_USE);
        (self.is_stopped, self.cancelled) = (false, None);
        self.uncompared.clear();
        self.attempts.clear();
        if is_copy {
            return;
        }
        let corrects = cue == Some(Cue::Correction) || cue == Some(Cue::Denial) && !self.has_asked;
        if corrects && self.has_worked && self.unexplained.is_empty() {
            self.add(Kind::Correction, id, None, None);
        }
        for index in self.unexplained.drain(..) {
            self.found.events[index].prompt = Some(id);
        }
    }

    fn skill(&mut self, fact: i64, key: String, is_load: bool, is_copy: bool) {
        let is_known = self.found.uses.last().is_some_and(|last| last.key == key);
        if is_load || !is_known {
            (self.skill, self.prompts_since_load) = (Some(self.found.uses.len()), 0);
            self.found.uses.push(SkillUse { fact, key, is_copy, errors: 0 });
        }
    }

    fn interrupt(&mut self, fact: i64) -> Result<()> {
        if !mem::replace(&mut self.is_stopped, true) {
            let call = self.cancelled.map(|result| self.call_of(result)).transpose()?.flatten();
            self.add(Kind::Interrupt, fact, call.map(|(call, _)| call), None);
        }
        Ok(())
    }

    fn rejection(&mut self, result: i64) -> Result<()> {
        self.is_stopped = true;
        let mut select = self.connection.prepare_cached("SELECT text FROM _passage_texts WHERE id = ?")?;
        let text: Option<String> = select.query_row([result], |row| row.get(0))?;
        let reason = text.as_deref().and_then(|text| self.agent.refusal_reason(text)).map(str::trim);
        let call = self.call_of(result)?.map(|(call, _)| call);
        self.add(Kind::Rejection, result, call, reason.filter(|reason| !reason.is_empty()).map(str::to_owned));
        Ok(())
    }

    fn error(&mut self, file: usize, result: i64) -> Result<()> {
        if let Some(index) = self.skill {
            self.found.uses[index].errors += 1;
        }
        self.uncompared.push((file, result));
        // Most turns have too few errors for a loop, and their calls need not be read.
        if self.attempts.is_empty() && self.uncompared.len() < LOOP_FAILURES {
            return Ok(());
        }
        for (file, result) in mem::take(&mut self.uncompared) {
            let Some((call, attempt)) = self.call_of(result)? else { continue };
            let failures = self.attempts.entry((file, attempt)).or_default();
            *failures += 1;
            if *failures == LOOP_FAILURES {
                self.add(Kind::Loop, result, Some(call), None);
            }
        }
        Ok(())
    }

    fn add(&mut self, kind: Kind, id: i64, call: Option<i64>, reason: Option<String>) {
        if kind != Kind::Loop && reason.is_none() {
            self.unexplained.push(self.found.events.len());
        }
        self.found.events.push(Event { kind, id, call, prompt: None, reason, skill: self.skill });
    }

    fn call_of(&self, result: i64) -> Result<Option<(i64, Attempt)>> {
        let mut select = self.connection.prepare_cached(include_str!("../sql/call_of_result.sql"))?;
        Ok(select.query_row([result], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?, row.get(3)?)))).optional()?)
    }
}
