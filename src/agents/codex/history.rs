//! What a rollout has said so far, as far as it takes to know repeats. Codex stores most things two or three
//! times, through different channels, and the first is taken. Lines have no ids and a fork gives its copies
//! new times, so identities are made of content.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::agents::item::{Content, Fact, Identity, Passage, PassageKind, Reading};
use crate::agents::record::{compaction, push_bounded};

/// How many items back a repeat from another channel is looked for.
const MAX_RECENT: usize = 64;

/// The type of line that brought something: `response_item`, `item_completed`, or any other event. Each is a bit.
#[derive(Clone, Copy)]
pub enum Channel {
    Response = 1,
    Event = 2,
    Item = 4,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct History {
    /// The family of forks, as far as this file can tell.
    pub scope: i64,
    pub last_prompt: Option<i64>,
    /// A hash of all prompts so far, and one of those and the replies since. They tell a second "go on"
    /// from a copy of the first.
    pub prompts: i64,
    pub replies: i64,
    /// The hash of `prompts` before each turn that has not been undone.
    turns: Vec<i64>,
    compactions: u32,
    /// The latest items, each with the channels that have brought it.
    recent: Vec<(i64, u8)>,
}

impl History {
    pub fn say<'a>(&mut self, channel: Channel, kind: PassageKind, text: Cow<'a, str>, reading: &mut Reading<'a>) {
        // A sub-agent's copy of a prompt is an instruction, and has to match the prompt all the same.
        let kind_name = if kind == PassageKind::Instruction { PassageKind::Prompt } else { kind }.name();
        let parts = [kind_name, text.trim()];
        if text.is_empty() || self.is_repeat(channel, &parts) {
            return;
        }
        if kind == PassageKind::Prompt {
            push_bounded(&mut self.turns, self.prompts, MAX_RECENT);
            reading.push(None, checkpoint(self.prompts));
        }
        let identity = match kind {
            PassageKind::Thinking => self.identity(self.prompts, &parts),
            PassageKind::Reply => {
                self.replies = Identity::hash(self.replies, &parts);
                self.identity(self.replies, &[])
            }
            _ => {
                self.prompts = Identity::hash(self.prompts, &parts);
                self.replies = self.prompts;
                self.last_prompt = Some(Identity::hash(0, &parts));
                self.identity(self.prompts, &[])
            }
        };
        reading.push(Some(identity), Content::Passage(Passage::new(kind, text)));
    }

    pub fn compact(&mut self, tokens_before: Option<i64>, summary: &str, reading: &mut Reading<'_>) {
        self.compactions = self.compactions.saturating_add(1);
        let seed = Identity::hash(self.replies, &[&self.compactions.to_string(), summary]);
        reading.push(Some(self.identity(seed, &["compaction"])), compaction(tokens_before));
        if !summary.is_empty() {
            let passage = Passage::new(PassageKind::Compaction, summary.to_owned().into());
            reading.push(Some(self.identity(seed, &["summary"])), Content::Passage(passage));
        }
    }

    /// Goes back to the point before the last `count` turns.
    pub fn undo(&mut self, count: usize, reading: &mut Reading<'_>) {
        if let Some(before) = self.turns.drain(self.turns.len().saturating_sub(count)..).next() {
            reading.push(None, checkpoint(before));
        }
    }

    /// Whether another channel has just brought the same. If not, this is remembered.
    pub fn is_repeat(&mut self, channel: Channel, parts: &[&str]) -> bool {
        let (mark, bit) = (Identity::hash(0, parts), channel as u8);
        match self.recent.iter_mut().rfind(|(known, channels)| *known == mark && channels & bit == 0) {
            Some((_, channels)) => {
                *channels |= bit;
                true
            }
            None => {
                push_bounded(&mut self.recent, (mark, bit), MAX_RECENT);
                false
            }
        }
    }

    /// Whether any channel has just brought this.
    pub fn has(&self, parts: &[&str]) -> bool {
        let mark = Identity::hash(0, parts);
        self.recent.iter().any(|(known, _)| *known == mark)
    }

    pub fn identity(&self, seed: i64, parts: &[&str]) -> Identity {
        Identity { key: Identity::hash(seed, parts), scope: self.scope }
    }
}

fn checkpoint(prompts: i64) -> Content<'static> {
    Content::Fact(Fact::Checkpoint, format!("{prompts:x}").into())
}
