//! The walk along a session's steps that finds its friction.

use std::mem;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{FailedCall, Friction, FrictionEvent, FrictionKind, SkillUse, Suspect};
use crate::agents::{Agent, Fact, Failure, PassageKind};
use crate::checks::correction::{Sign, Signs};
use crate::checks::prompt::is_resent;
use crate::formats::skill_key;
use crate::session::input::{Event, Passage, Source};
use crate::session::timeline::{Row, Step};

/// This many equal failures of one call in a turn are a loop.
const LOOP_FAILURES: usize = 3;

pub struct Finder<'a> {
    pub source: &'a dyn Source,
    pub agent: &'a dyn Agent,
    /// The turn of the step.
    pub turn: Option<u32>,
    pub found: &'a mut Friction,
}

impl Finder<'_> {
    /// Returns whether the step is an interruption that counts as friction.
    pub fn take(&mut self, step: &Step<'_>) -> Result<bool> {
        match step.row {
            Row::Passage(message, partner) => self.message(step.file, message, partner)?,
            Row::Event(event, _) => match event.fact {
                Fact::Interrupt => return Ok(self.interrupt(event)),
                Fact::Skill | Fact::ActiveSkill => self.skill(event),
                Fact::Write => self.found.before.has_edited = true,
                _ => {}
            },
            Row::Request(_) => {}
        }
        Ok(false)
    }

    fn message(&mut self, file: usize, message: &Passage, partner: Option<&Passage>) -> Result<()> {
        let found = &mut *self.found;
        match (message.kind, message.failure) {
            (PassageKind::Prompt, _) => self.prompt(message)?,
            (PassageKind::Reply | PassageKind::Thinking | PassageKind::Call, _) => {
                (found.has_worked, found.before.has_asked) = (true, message.signs.has(Sign::Question));
                if let Some(suspect) = &mut found.suspect
                    && message.kind == PassageKind::Reply
                    && message.is_main
                {
                    suspect.reply.get_or_insert(message.signs);
                }
                (found.is_stopped, found.cancelled_call) = (false, None);
            }
            (PassageKind::Result, Some(failure)) => {
                let call = partner.filter(|call| !call.is_superseded);
                match failure {
                    _ if message.is_copy => found.is_stopped |= failure == Failure::Rejection,
                    Failure::Rejection => self.rejection(message, call)?,
                    Failure::Cancellation => found.cancelled_call = call.map(|call| call.id),
                    Failure::Error => self.error(file, message, call)?,
                    Failure::Hook => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn prompt(&mut self, &Passage { id, signs, is_copy, .. }: &Passage) -> Result<()> {
        let found = &mut *self.found;
        // A prompt that is interrupted and sent again counts once, as the words of the interrupt.
        if let Some(suspect) = &found.suspect
            && !found.waiting.is_empty()
            && is_resent(&self.source.texts(suspect.prompt)?.text, &self.source.texts(id)?.text)
        {
            found.suspect = None;
        }
        found.judge_suspect();
        let before = mem::take(&mut found.before);
        found.prompts_since_load += 1;
        (found.is_stopped, found.cancelled_call) = (false, None);
        found.uncompared.clear();
        found.attempts.clear();
        if is_copy {
            return Ok(());
        }
        if found.has_worked && found.waiting.is_empty() && signs != Signs::default() {
            found.suspect = Some(Suspect { prompt: id, turn: self.turn, signs, before, reply: None });
        }
        for mut event in mem::take(&mut self.found.waiting) {
            if event.needs_words() {
                event.prompt = Some(id);
            }
            self.found.events.push(event);
        }
        Ok(())
    }

    fn interrupt(&mut self, event: &Event) -> bool {
        let was_stopped = mem::replace(&mut self.found.is_stopped, true);
        if was_stopped || event.is_copy {
            return false;
        }
        self.add(FrictionKind::Interrupt, event.id, self.found.cancelled_call, None);
        true
    }

    fn rejection(&mut self, result: &Passage, call: Option<&Passage>) -> Result<()> {
        self.found.is_stopped = true;
        let text = self.source.texts(result.id)?.text;
        let reason = self.agent.refusal_reason(&text).map(str::trim).filter(|reason| !reason.is_empty());
        self.add(FrictionKind::Rejection, result.id, call.map(|call| call.id), reason.map(str::to_owned));
        Ok(())
    }

    fn error(&mut self, file: usize, result: &Passage, call: Option<&Passage>) -> Result<()> {
        if let Some(skill) = self.found.skill_in_use() {
            skill.errors += 1;
        }
        let Some(call) = call else { return Ok(()) };
        let seed = xxh3_64_with_seed(call.tool.as_deref().unwrap_or_default().as_bytes(), file as u64);
        self.found.uncompared.push(FailedCall { seed, call: call.id, result: result.id });
        // Most turns have too few errors for a loop, and their texts need not be read.
        if self.found.attempts.is_empty() && self.found.uncompared.len() < LOOP_FAILURES {
            return Ok(());
        }
        for FailedCall { seed, call, result } in mem::take(&mut self.found.uncompared) {
            // A shell call's input also holds a description, which the model words anew each time.
            let asked = self.source.texts(call)?;
            let parts = [asked.command.unwrap_or(asked.text), self.source.signature(result)?];
            let attempt = parts.iter().fold(seed, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed));
            let failures = self.found.attempts.entry(attempt).or_default();
            *failures += 1;
            if *failures == LOOP_FAILURES {
                self.add(FrictionKind::Loop, result, Some(call), None);
            }
        }
        Ok(())
    }

    fn skill(&mut self, event: &Event) {
        let (Some(key), found) = (skill_key(&event.value), &mut *self.found) else { return };
        if event.fact == Fact::Skill || found.last_use.as_ref().is_none_or(|last| last.key != key) {
            found.end_use();
            let &Event { id, is_copy, .. } = event;
            found.last_use =
                Some(SkillUse { event: id, turn: self.turn, key, is_copy, friction: 0, corrections: 0, errors: 0 });
            found.prompts_since_load = 0;
        }
    }

    fn add(&mut self, kind: FrictionKind, id: i64, call: Option<i64>, reason: Option<String>) {
        let mut event = FrictionEvent { kind, id, turn: self.turn, call, prompt: None, reason, skill_key: None };
        if let Some(skill) = self.found.skill_in_use() {
            skill.friction += 1;
            event.skill_key = Some(skill.key.clone());
        }
        if event.needs_words() || !self.found.waiting.is_empty() {
            self.found.waiting.push(event);
        } else {
            self.found.events.push(event);
        }
    }
}
