//! A session's counts: messages, tools, programs, files and skills.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::input::Passage;
use super::paths::Base;
use crate::agents::{Agent, Fact, Failure, PassageKind};
use crate::formats::jsonl::Time;
use crate::formats::path_text::is_absolute;
use crate::formats::pattern::Counts;

/// How often each name occurred.
pub type Uses = BTreeMap<String, i64>;

/// Copies, and the effects of calls that failed, are not counted.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub span: Option<(Time, Time)>,
    pub errors: i64,
    pub tools: Uses,
    pub programs: Uses,
    /// By [their one name](Base::name).
    pub files: BTreeMap<String, FileCounts>,
    /// Zero for a skill that was in effect but was not seen to be invoked.
    pub skills: Uses,
    /// The requests to the model that were replies.
    pub replies: i64,
    prompts: i64,
    texts: i64,
    calls: i64,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileCounts {
    /// The path as the agent gave it. Of several spellings it is the shortest absolute one, else the shortest.
    pub spelling: String,
    pub reads: i64,
    pub writes: i64,
}

impl Tally {
    pub(super) fn time(&mut self, time: Time) {
        self.span = Some(self.span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
    }

    pub(super) fn message(&mut self, message: &Passage) {
        self.prompts += i64::from(message.kind == PassageKind::Prompt);
        self.texts += i64::from(message.kind == PassageKind::Reply);
        self.calls += i64::from(message.kind == PassageKind::Call);
        self.errors += i64::from(message.failure == Some(Failure::Error));
        if let Some(tool) = &message.tool {
            add(&mut self.tools, tool, 1);
        }
        for program in message.shell.iter().flat_map(|shell| &shell.programs) {
            add(&mut self.programs, program, 1);
        }
    }

    pub(super) fn fact(&mut self, fact: Fact, value: &str, base: Base<'_>) {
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
            |count: fn(&FileCounts) -> i64| Some(self.files.values().filter(|file| count(file) > 0).count() as i64);
        Counts {
            user_messages: Some(self.prompts),
            assistant_messages: Some(if agent.replies_once_a_request() { self.replies } else { self.texts }),
            tool_calls: Some(self.calls),
            files_read: files(|file| file.reads),
            files_written: files(|file| file.writes),
            commands_run: Some(self.programs.len() as i64),
        }
    }

    fn file(&mut self, spelling: &str, base: Base<'_>) -> &mut FileCounts {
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
