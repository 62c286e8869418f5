//! A session's counts. The cache and `obs record session` both add up with this, and so agree.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::paths::{Base, is_absolute};
use crate::agents::{Agent, Fact, PassageKind};
use crate::formats::jsonl::Time;
use crate::formats::pattern::Counts;

/// How often each name occurred.
pub type Uses = BTreeMap<String, i64>;

/// The caller leaves out copies, and the effects of calls that failed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub span: Option<(Time, Time)>,
    pub errors: i64,
    pub tools: Uses,
    pub programs: Uses,
    /// By [their one name](Base::name).
    pub files: BTreeMap<String, FileUse>,
    /// Zero for a skill that was in effect but was not seen to be invoked.
    pub skills: Uses,
    /// The requests to the model that were replies.
    pub replies: i64,
    prompts: i64,
    texts: i64,
    calls: i64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FileUse {
    /// The path as the agent gave it. Of several spellings it is the shortest absolute one, else the shortest.
    pub spelling: String,
    pub reads: i64,
    pub writes: i64,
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

    pub fn fact(&mut self, fact: Fact, value: &str, base: Base<'_>) {
        match fact {
            Fact::Read => self.file(value, base).reads += 1,
            Fact::Write => self.file(value, base).writes += 1,
            Fact::Skill => add(&mut self.skills, value, 1),
            Fact::ActiveSkill => add(&mut self.skills, value, 0),
            _ => {}
        }
    }

    pub fn counts(&self, agent: &dyn Agent) -> Counts {
        let files =
            |count: fn(&FileUse) -> i64| Some(self.files.values().filter(|file| count(file) > 0).count() as i64);
        Counts {
            user_messages: Some(self.prompts),
            assistant_messages: Some(if agent.replies_once_a_request() { self.replies } else { self.texts }),
            tool_calls: Some(self.calls),
            files_read: files(|file| file.reads),
            files_written: files(|file| file.writes),
            commands_run: Some(self.programs.len() as i64),
        }
    }

    fn file(&mut self, spelling: &str, base: Base<'_>) -> &mut FileUse {
        let file = self.files.entry(base.name(spelling)).or_default();
        let rank = |spelling| (!is_absolute(spelling), spelling.len(), spelling);
        if file.spelling.is_empty() || rank(spelling) < rank(&file.spelling) {
            spelling.clone_into(&mut file.spelling);
        }
        file
    }
}

fn add(uses: &mut Uses, name: &str, count: i64) {
    match uses.get_mut(name) {
        Some(total) => *total += count,
        None => drop(uses.insert(name.to_owned(), count)),
    }
}
