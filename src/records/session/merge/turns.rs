//! A session's turns: each prompt of a person with all that followed it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::activity::Spans;
use super::numbered::Numbered;
use super::part::Passage;
use super::timeline::{Step, What};
use crate::agents::{Fact, Failure, PassageKind};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Turn {
    /// The passages of its prompt, and of the main conversation's last reply.
    pub prompt: i64,
    pub reply: Option<i64>,
    pub tool_calls: i64,
    pub errors: i64,
    pub spans: Spans,
}

impl Turn {
    fn add(&mut self, message: &Passage) {
        message.time.into_iter().for_each(|time| self.spans.add(time));
        self.tool_calls += i64::from(message.kind == PassageKind::Call);
        self.errors += i64::from(message.failure == Some(Failure::Error));
        if message.is_main && message.kind == PassageKind::Reply {
            self.reply = Some(message.id);
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Turns {
    pub ended: Numbered<Turn>,
    /// The first and the last turn that each rewind took back.
    pub rewinds: BTreeSet<(usize, usize)>,
    current: Option<Turn>,
    /// A hash of each point that the conversation can go back to, with how many turns there were before it.
    checkpoints: Vec<(u64, usize)>,
    /// The file that has those.
    file: usize,
}

impl Turns {
    /// A sub-agent's messages belong to the turn in which they were written.
    pub fn take(&mut self, step: &Step<'_>) {
        match step.what {
            What::Event(event) if event.fact == Fact::Checkpoint => self.reach(step.file, &event.value),
            What::Message(message) if !message.is_copy && (message.time.is_some() || !step.is_sub_agent) => {
                if message.kind == PassageKind::Prompt && !step.is_sub_agent {
                    self.ended.extend(self.current.replace(Turn { prompt: message.id, ..Turn::default() }));
                }
                self.current.iter_mut().for_each(|turn| turn.add(message));
            }
            _ => {}
        }
    }

    pub fn finish(&mut self) {
        self.ended.extend(self.current.take());
    }

    fn reach(&mut self, file: usize, point: &str) {
        // A second copy of the conversation names the same points again, without going back to them.
        if std::mem::replace(&mut self.file, file) != file {
            self.checkpoints.clear();
        }
        let (point, turns) = (xxh3_64(point.as_bytes()), self.ended.count() + usize::from(self.current.is_some()));
        match self.checkpoints.iter().rposition(|(known, _)| *known == point) {
            Some(index) => {
                self.rewinds.extend(Some((self.checkpoints[index].1 + 1, turns)).filter(|(first, last)| first <= last));
                self.checkpoints.truncate(index + 1);
            }
            None => self.checkpoints.push((point, turns)),
        }
    }
}
