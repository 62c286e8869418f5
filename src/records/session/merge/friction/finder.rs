//! The walk along a session's steps that finds its friction.

use std::mem;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Event, Friction, Kind, SkillUse};
use crate::agents::{Agent, Fact, Failure, PassageKind};
use crate::checks::correction::Cue;
use crate::formats::skill_key;
use crate::records::session::merge::part::Passage;
use crate::records::session::merge::timeline::{Step, What};

/// This many equal failures of one call in a turn are a loop.
const LOOP_FAILURES: usize = 3;
/// A skill's use ends at this prompt after it was loaded. The one before is the person's verdict on its work.
const PROMPTS_THAT_END_A_USE: u32 = 2;

/// A call's tool and input, and the signature of its error.
type Attempt = [Option<String>; 3];

pub struct Finder<'a> {
    pub connection: &'a Connection,
    pub agent: &'a dyn Agent,
    pub found: &'a mut Friction,
}

impl Finder<'_> {
    pub fn take(&mut self, step: &Step<'_>) -> Result<()> {
        match step.what {
            What::Message(message) => self.message(step.file, message)?,
            What::Event(event) => match event.fact {
                Fact::Interrupt if event.is_copy => self.found.is_stopped = true,
                Fact::Interrupt => self.interrupt(event.id)?,
                Fact::Skill | Fact::ActiveSkill => {
                    if let Some(key) = skill_key(&event.value) {
                        self.found.skill(event.id, key, event.fact == Fact::Skill, event.is_copy);
                    }
                }
                _ => {}
            },
        }
        Ok(())
    }

    fn message(&mut self, file: usize, message: &Passage) -> Result<()> {
        let (Passage { id, kind, failure, cue, is_copy, .. }, found) = (message, &mut *self.found);
        match (kind, failure) {
            (PassageKind::Prompt, _) => found.prompt(*id, *cue, *is_copy),
            (PassageKind::Reply | PassageKind::Thinking | PassageKind::Call, _) => {
                (found.has_worked, found.has_asked) = (true, *cue == Some(Cue::Question));
                (found.is_stopped, found.cancelled) = (false, None);
            }
            (PassageKind::Result, Some(failure)) => match failure {
                _ if *is_copy => found.is_stopped |= *failure == Failure::Rejection,
                Failure::Rejection => self.rejection(*id)?,
                Failure::Cancellation => found.cancelled = Some(*id),
                Failure::Hook => {}
                Failure::Error => self.error(file, *id)?,
            },
            _ => {}
        }
        Ok(())
    }

    fn interrupt(&mut self, fact: i64) -> Result<()> {
        if !mem::replace(&mut self.found.is_stopped, true) {
            let call = self.found.cancelled.map(|result| self.call_of(result)).transpose()?.flatten();
            self.found.add(Kind::Interrupt, fact, call.map(|(call, _)| call), None);
        }
        Ok(())
    }

    fn rejection(&mut self, result: i64) -> Result<()> {
        self.found.is_stopped = true;
        let mut select = self.connection.prepare_cached("SELECT text FROM _passage_texts WHERE id = ?")?;
        let text: Option<String> = select.query_row([result], |row| row.get(0))?;
        let reason = text.as_deref().and_then(|text| self.agent.refusal_reason(text)).map(str::trim);
        let call = self.call_of(result)?.map(|(call, _)| call);
        self.found.add(Kind::Rejection, result, call, reason.filter(|reason| !reason.is_empty()).map(str::to_owned));
        Ok(())
    }

    fn error(&mut self, file: usize, result: i64) -> Result<()> {
        if let Some(skill) = self.found.skill_in_use() {
            skill.errors += 1;
        }
        self.found.uncompared.push((file, result));
        // Most turns have too few errors for a loop, and their calls need not be read.
        if self.found.attempts.is_empty() && self.found.uncompared.len() < LOOP_FAILURES {
            return Ok(());
        }
        for (file, result) in mem::take(&mut self.found.uncompared) {
            let Some((call, attempt)) = self.call_of(result)? else { continue };
            let parts = attempt.iter().map(|part| part.as_deref().unwrap_or_default().as_bytes());
            let hash = parts.fold(file as u64, |seed, part| xxh3_64_with_seed(part, seed));
            let failures = self.found.attempts.entry(hash).or_default();
            *failures += 1;
            if *failures == LOOP_FAILURES {
                self.found.add(Kind::Loop, result, Some(call), None);
            }
        }
        Ok(())
    }

    fn call_of(&self, result: i64) -> Result<Option<(i64, Attempt)>> {
        let mut select = self.connection.prepare_cached(include_str!("../sql/call_of_result.sql"))?;
        Ok(select.query_row([result], |row| Ok((row.get(0)?, [row.get(1)?, row.get(2)?, row.get(3)?]))).optional()?)
    }
}

impl Friction {
    fn prompt(&mut self, id: i64, cue: Option<Cue>, is_copy: bool) {
        self.prompts_since_load += 1;
        (self.is_stopped, self.cancelled) = (false, None);
        self.uncompared.clear();
        self.attempts.clear();
        if is_copy {
            return;
        }
        let corrects = cue == Some(Cue::Correction) || cue == Some(Cue::Denial) && !self.has_asked;
        if corrects && self.has_worked && self.waiting.is_empty() {
            self.add(Kind::Correction, id, None, None);
        }
        let explained =
            self.waiting.drain(..).map(|event| Event { prompt: event.needs_words().then_some(id), ..event });
        self.events.extend(explained);
    }

    fn skill(&mut self, fact: i64, key: String, is_load: bool, is_copy: bool) {
        if is_load || self.last_use.as_ref().is_none_or(|last| last.key != key) {
            self.end_use();
            self.last_use = Some(SkillUse { fact, key, is_copy, friction: 0, errors: 0 });
            self.prompts_since_load = 0;
        }
    }

    fn skill_in_use(&mut self) -> Option<&mut SkillUse> {
        self.last_use.as_mut().filter(|_| self.prompts_since_load < PROMPTS_THAT_END_A_USE)
    }

    fn add(&mut self, kind: Kind, id: i64, call: Option<i64>, reason: Option<String>) {
        let skill_key = self.skill_in_use().map(|skill| {
            skill.friction += 1;
            skill.key.clone()
        });
        let event = Event { kind, id, call, prompt: None, reason, skill_key };
        if event.needs_words() || !self.waiting.is_empty() {
            self.waiting.push(event);
        } else {
            self.events.extend([event]);
        }
    }
}
