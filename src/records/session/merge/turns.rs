//! A session's turns: each prompt of a person with all that followed it.

use super::activity;
use super::transcript::{Event, Message};
use crate::agents::{Fact, Failure, PassageKind};

#[derive(Debug, Default)]
pub struct Turn {
    /// The passages of its prompt, and of the main conversation's last reply.
    pub prompt: i64,
    pub reply: Option<i64>,
    pub tool_calls: i64,
    pub errors: i64,
    /// The conversation later went back to a point before it.
    pub is_undone: bool,
    started: Option<i64>,
    times: Vec<i64>,
}

impl Turn {
    pub fn active_minutes(&self) -> Option<f64> {
        activity::minutes(&activity::spans(self.times.clone()))
    }

    fn add(&mut self, message: &Message) {
        self.times.extend(message.time);
        self.tool_calls += i64::from(message.kind == PassageKind::Call);
        self.errors += i64::from(message.failure == Some(Failure::Error));
        if message.is_main && message.kind == PassageKind::Reply {
            self.reply = Some(message.id);
        }
    }
}

/// Gathers turns from a session's files, which come with the sub-agents' last.
#[derive(Default)]
pub struct Turns {
    pub all: Vec<Turn>,
    /// The points that the conversation can go back to, each with how many turns there were before it.
    checkpoints: Vec<(String, usize)>,
}

impl Turns {
    pub fn add_main_file(&mut self, messages: &[Message], events: &[Event]) {
        // A second copy of the conversation names the same points again, without going back to them.
        self.checkpoints.clear();
        let mut checkpoints = events.iter().filter(|event| event.fact == Fact::Checkpoint).peekable();
        for message in messages {
            while let Some(checkpoint) = checkpoints.next_if(|checkpoint| checkpoint.line <= message.line) {
                self.reach(&checkpoint.value);
            }
            if message.kind == PassageKind::Prompt {
                self.all.push(Turn { prompt: message.id, started: message.time, ..Turn::default() });
            }
            self.all.last_mut().into_iter().for_each(|turn| turn.add(message));
        }
        checkpoints.for_each(|checkpoint| self.reach(&checkpoint.value));
    }

    /// A sub-agent's messages belong to the turn in which they were written.
    pub fn add_sub_agent_file(&mut self, messages: &[Message]) {
        for message in messages.iter().filter(|message| message.time.is_some()) {
            let begun = self.all.partition_point(|turn| turn.started <= message.time);
            self.all[..begun].last_mut().into_iter().for_each(|turn| turn.add(message));
        }
    }

    fn reach(&mut self, point: &str) {
        match self.checkpoints.iter().rposition(|(known, _)| known == point) {
            Some(index) => {
                self.all[self.checkpoints[index].1..].iter_mut().for_each(|turn| turn.is_undone = true);
                self.checkpoints.truncate(index + 1);
            }
            None => self.checkpoints.push((point.to_owned(), self.all.len())),
        }
    }
}
