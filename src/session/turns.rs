//! A session's turns: each prompt of a person with all that followed it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::activity::Spans;
use super::input::Passage;
use super::numbered::Numbered;
use super::timeline::{Row, Step};
use super::usage::Sums;
use crate::agents::{Fact, Failure, MAY_BE_A_PROMPT, PassageKind};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub opening: Opening,
    /// The passage of the main conversation's last reply.
    pub reply: Option<i64>,
    pub tool_calls: i64,
    pub errors: i64,
    pub spans: Spans,
    pub usage: Sums,
    /// The branch that the main conversation was last on.
    pub branch: Option<String>,
    pub is_interrupted: bool,
    /// That reply is the last thing that the main conversation did, and the person did not cut it short.
    pub ends_with_reply: bool,
}

/// The line at which a turn starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub file: usize,
    pub line: u32,
    pub time: Option<i64>,
    /// The passage of its prompt. `None` if the line is damaged.
    pub prompt: Option<i64>,
}

/// The turn and the branch of a file's messages and requests, from one of them up to the file's next stretch.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub file: usize,
    pub line: u32,
    /// The position of its first message. A request follows all the messages of its line.
    pub position: i64,
    pub turn: Option<u32>,
    pub branch: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Turns {
    pub ended: Numbered<Turn>,
    pub stretches: Numbered<Stretch>,
    /// The first and the last turn that each rewind took back.
    pub rewinds: BTreeSet<(usize, usize)>,
    current: Option<Turn>,
    /// The turn and the branch of each file's last stretch.
    last_stretches: BTreeMap<usize, (Option<u32>, Option<String>)>,
    /// A damaged line that seems to have held a prompt. It opens a turn if the agent goes on to answer it.
    lost_prompt: Option<Opening>,
    /// The main conversation's last message is a prompt, so a damaged line is that prompt's other record.
    is_after_prompt: bool,
    /// A hash of each point that the conversation can go back to, with how many turns there were before it.
    return_points: Vec<(u64, usize)>,
    /// The file that has those points.
    file_of_points: usize,
}

impl Turns {
    /// Returns the step's turn. A sub-agent's steps belong to the turn in which they were written.
    pub(super) fn take(&mut self, step: &Step<'_>, branch: Option<&str>) -> Option<u32> {
        let (file, line) = (step.file, step.line);
        match step.row {
            Row::Event(event, _) => match event.fact {
                Fact::Checkpoint => self.reach(file, &event.value),
                Fact::Damage if event.value == MAY_BE_A_PROMPT && !self.is_after_prompt => {
                    self.lost_prompt.get_or_insert(Opening { file, line, time: None, prompt: None });
                }
                Fact::Interrupt if !event.is_copy => {
                    self.current.iter_mut().for_each(|turn| turn.ends_with_reply = false)
                }
                _ => {}
            },
            Row::Passage(message, _) if message.kind.is_message() => {
                if message.is_main && !step.is_sub_agent() {
                    self.open_if_due(step, message);
                }
                if !message.is_copy {
                    self.add_stretch(step, message.position, branch);
                    if let Some(turn) = self.turn_of(step) {
                        turn.add(message, branch);
                    }
                }
            }
            Row::Passage(..) => {}
            Row::Request(request) => {
                self.add_stretch(step, i64::MAX, branch);
                if let Some(turn) = self.turn_of(step) {
                    turn.usage.add(request);
                }
            }
        }
        self.number_of(step)
    }

    pub(super) fn interrupt(&mut self) {
        if let Some(turn) = &mut self.current {
            turn.is_interrupted = true;
        }
    }

    pub(super) fn finish(&mut self) {
        self.ended.extend(self.current.take());
    }

    fn count(&self) -> usize {
        self.ended.count() + usize::from(self.current.is_some())
    }

    fn number_of(&self, step: &Step<'_>) -> Option<u32> {
        if step.is_placed() { Some(self.count() as u32) } else { None }
    }

    fn turn_of(&mut self, step: &Step<'_>) -> Option<&mut Turn> {
        if step.is_placed() { self.current.as_mut() } else { None }
    }

    /// Opens a turn at a prompt, or at the answer to one that is lost.
    fn open_if_due(&mut self, step: &Step<'_>, message: &Passage) {
        let lost = self.lost_prompt.take();
        self.is_after_prompt = message.kind == PassageKind::Prompt;
        let opening = match message.kind {
            _ if message.is_copy => None,
            PassageKind::Prompt => {
                Some(Opening { file: step.file, line: step.line, time: message.time, prompt: Some(message.id) })
            }
            PassageKind::Reply | PassageKind::Thinking | PassageKind::Call => {
                lost.map(|lost| Opening { time: message.time, ..lost })
            }
            _ => None,
        };
        if let Some(opening) = opening {
            self.ended.extend(self.current.replace(Turn { opening, ..Turn::default() }));
        }
    }

    fn add_stretch(&mut self, step: &Step<'_>, position: i64, branch: Option<&str>) {
        let turn = self.number_of(step);
        let last = self.last_stretches.get(&step.file);
        if last.is_none_or(|(last_turn, last_branch)| (*last_turn, last_branch.as_deref()) != (turn, branch)) {
            let branch = branch.map(str::to_owned);
            self.last_stretches.insert(step.file, (turn, branch.clone()));
            self.stretches.push(Stretch { file: step.file, line: step.line, position, turn, branch });
        }
    }

    /// When the conversation reaches a point for the second time, the turns since the first were undone.
    fn reach(&mut self, file: usize, point: &str) {
        // A second copy of the conversation names the same points again, without going back to them.
        if std::mem::replace(&mut self.file_of_points, file) != file {
            self.return_points.clear();
        }
        let (point, turns) = (xxh3_64(point.as_bytes()), self.count());
        let Some(index) = self.return_points.iter().rposition(|(known, _)| *known == point) else {
            return self.return_points.push((point, turns));
        };
        let first_undone = self.return_points[index].1 + 1;
        if first_undone <= turns {
            self.rewinds.insert((first_undone, turns));
        }
        self.return_points.truncate(index + 1);
    }
}

impl Turn {
    fn add(&mut self, message: &Passage, branch: Option<&str>) {
        if let Some(time) = message.time {
            self.spans.add(time);
        }
        self.tool_calls += i64::from(message.kind == PassageKind::Call);
        self.errors += i64::from(message.failure == Some(Failure::Error));
        if !message.is_main {
            return;
        }
        if self.branch.as_deref() != branch {
            self.branch = branch.map(str::to_owned);
        }
        match message.kind {
            PassageKind::Reply => (self.reply, self.ends_with_reply) = (Some(message.id), true),
            PassageKind::Call | PassageKind::Result => self.ends_with_reply = false,
            _ => {}
        }
    }
}
