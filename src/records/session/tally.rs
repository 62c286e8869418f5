//! A session's counts. The cache and `obs record session` both add up with this, and so agree.

use std::collections::BTreeMap;

use crate::agents::{Agent, Fact, PassageKind, Tokens};
use crate::formats::jsonl::Time;
use crate::formats::pattern::Counts;

/// How often each name occurred.
pub type Uses = BTreeMap<String, i64>;

/// The caller leaves out copies.
#[derive(Debug, Default)]
pub struct Tally {
    pub span: Option<(Time, Time)>,
    pub errors: i64,
    pub tokens: Option<Tokens>,
    pub tools: Uses,
    pub programs: Uses,
    pub reads: Uses,
    pub writes: Uses,
    /// Zero for a skill that was in effect but was not seen to be invoked.
    pub skills: Uses,
    prompts: i64,
    texts: i64,
    requests: i64,
    calls: i64,
}

impl Tally {
    pub fn time(&mut self, time: Time) {
        self.span = Some(self.span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
    }

    pub fn passage(&mut self, kind: PassageKind, is_error: bool, tool: Option<&str>, program: Option<&str>) {
        self.prompts += i64::from(kind == PassageKind::Prompt);
        self.texts += i64::from(kind == PassageKind::Reply);
        self.calls += i64::from(kind == PassageKind::Call);
        self.errors += i64::from(is_error);
        tool.into_iter().for_each(|tool| add(&mut self.tools, tool, 1));
        program.into_iter().for_each(|program| add(&mut self.programs, program, 1));
    }

    pub fn reply(&mut self, tokens: Option<Tokens>) {
        self.requests += 1;
        if let Some(tokens) = tokens {
            let sum = self.tokens.get_or_insert_default();
            sum.input = sum.input.saturating_add(tokens.input);
            sum.cached = sum.cached.saturating_add(tokens.cached);
            sum.cache_write = sum.cache_write.saturating_add(tokens.cache_write);
            sum.output = sum.output.saturating_add(tokens.output);
        }
    }

    pub fn fact(&mut self, fact: Fact, value: &str) {
        match fact {
            Fact::Read => add(&mut self.reads, value, 1),
            Fact::Write => add(&mut self.writes, value, 1),
            Fact::Skill => add(&mut self.skills, value, 1),
            Fact::ActiveSkill => add(&mut self.skills, value, 0),
            Fact::Time | Fact::Cwd | Fact::Project | Fact::Branch | Fact::Model | Fact::Origin => {}
        }
    }

    pub fn counts(&self, agent: &dyn Agent) -> Counts {
        let distinct = |uses: &Uses| Some(uses.len() as i64);
        Counts {
            user_messages: Some(self.prompts),
            assistant_messages: Some(if agent.replies_once_a_request() { self.requests } else { self.texts }),
            tool_calls: Some(self.calls),
            files_read: distinct(&self.reads),
            files_written: distinct(&self.writes),
            commands_run: distinct(&self.programs),
        }
    }
}

fn add(uses: &mut Uses, name: &str, count: i64) {
    match uses.get_mut(name) {
        Some(total) => *total += count,
        None => drop(uses.insert(name.to_owned(), count)),
    }
}
