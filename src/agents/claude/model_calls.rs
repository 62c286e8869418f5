//! The requests that Claude Code makes outside the conversation, such as those that compact it. They are in
//! `SESSION/subagents/model-calls/`, where one line says what was sent and a later one what came.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::line::{Line, hash};
use super::usage;
use crate::agents::item::{Content, Identity, Reading, Request};
use crate::agents::record::push_bounded;

pub const FILE: &str = "calls.jsonl.record";
/// The `agentId` of all lines in that file.
pub const AGENT_ID: &str = "model-calls";

const MAX_UNANSWERED: usize = 16;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ModelCalls {
    /// The model of each call that awaits its answer, with the key of the call's latest line. Calls overlap.
    unanswered: Vec<(Option<i64>, String)>,
}

impl ModelCalls {
    pub fn read(&mut self, line: &Line<'_>, reading: &mut Reading<'_>) {
        let [sent, came] = line.attachment.pick(["sent", "came"]);
        let parent = hash(line.parent);
        let call = self.unanswered.iter().rposition(|(latest, _)| *latest == parent);
        if let Some(model) = sent.get("model").id().map(Cow::into_owned) {
            push_bounded(&mut self.unanswered, (line.key, model), MAX_UNANSWERED);
        } else if came.exists() {
            let call = call.or(self.unanswered.len().checked_sub(1));
            let model = call.map(|index| self.unanswered.remove(index).1);
            let request = Request { is_auxiliary: true, ..usage::request(model, came.get("usage")) };
            if request.tokens.is_some() {
                reading.push(line.key.map(|key| Identity { key, scope: 0 }), Content::Request(request));
            }
        } else if let Some(index) = call {
            self.unanswered[index].0 = line.key;
        }
    }
}
