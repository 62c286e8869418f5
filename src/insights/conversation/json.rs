//! A conversation as JSON: the row of `sessions`, and a flat list of messages in the order of their files.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::{Conversation, Entry, Extent, Message, TurnSummary};
use crate::insights::rules::Breach;

#[derive(Serialize)]
struct Session<'a> {
    kind: &'static str,
    #[serde(flatten)]
    row: &'a Map<String, Value>,
    skills: &'a [String],
    tools: &'a [String],
    resume: Option<String>,
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turns: Option<&'a [TurnSummary]>,
    messages: Vec<Flat<'a>>,
}

#[derive(Serialize)]
struct Flat<'a> {
    r#ref: &'a str,
    line: u32,
    time: Option<&'a str>,
    role: Option<&'static str>,
    kind: &'static str,
    agent_id: Option<&'a str>,
    call_id: Option<&'a str>,
    tool: Option<&'a str>,
    command: Option<&'a str>,
    is_error: u8,
    text: Option<&'a str>,
    turn: u32,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    breaches: &'a [Breach],
}

impl Serialize for Conversation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut messages = Vec::new();
        for turn in &self.turns {
            messages
                .extend(turn.entries.iter().flat_map(Entry::messages).map(|message| (message, turn.summary.number)));
        }
        messages.sort_by_key(|(message, _)| message.order);
        let session = Session {
            kind: "session",
            row: &self.head.row,
            skills: &self.head.skills,
            tools: &self.head.tools,
            resume: self.head.resume.as_ref().ok().map(ToString::to_string),
            line: self.line,
            turns: (self.extent == Extent::Outline).then_some(&self.outline),
            messages: messages.into_iter().map(flat).collect(),
        };
        session.serialize(serializer)
    }
}

fn flat((message, turn): (&Message, u32)) -> Flat<'_> {
    Flat {
        r#ref: &message.reference,
        line: message.line,
        time: message.time.as_deref(),
        role: message.kind.role(),
        kind: message.kind.name(),
        agent_id: message.agent_id.as_deref(),
        call_id: message.call_id.as_deref(),
        tool: message.tool.as_deref(),
        command: message.command.as_deref(),
        is_error: message.is_error.into(),
        text: Some(message.text.as_str()).filter(|text| !text.is_empty()),
        turn,
        breaches: &message.breaches,
    }
}
