//! A JSONL transcript of any agent, read one record at a time. Its first records tell whose it is. The
//! reading can be saved, and taken up again when the file has grown.

use serde::{Deserialize, Serialize};

use super::agent::Agent;
use super::context::Context;
use super::formats::{Parser, Unit};
use super::item::{Content, Fact, MAY_BE_A_PROMPT, Reading};
use crate::formats::jsonl::Json;

/// A file that starts with this many records without a `type` is no transcript.
const MAX_UNTYPED: u8 = 8;

#[derive(Default)]
pub struct Transcript {
    reader: Option<(&'static dyn Agent, Box<dyn Parser>)>,
    /// The records without a `type` that came before any agent recognised one.
    untyped: u8,
    context: Context,
}

/// A [`Transcript`] between two syncs.
#[derive(Serialize, Deserialize)]
struct Saved<C> {
    /// The agent's name, and its parser's state.
    reader: Option<(String, String)>,
    untyped: u8,
    context: C,
}

impl Transcript {
    /// What one record says.
    pub fn read<'a>(&mut self, record: Json<'a>, unit: &Unit<'_>) -> Reading<'a> {
        if self.reader.is_none() && !self.is_foreign() {
            self.recognise(record);
        }
        let mut reading = Reading::default();
        if let Some((agent, parser)) = &mut self.reader {
            parser.read(record, unit, &mut self.context, &mut reading);
            if let Some(jsonl) = agent.formats().jsonl.filter(|_| !reading.has_substance()) {
                reading.pass_over(*agent, &jsonl.kind_of(record));
            }
        }
        reading
    }

    /// What can be said of a line that holds no whole record. All agents mark a prompt with some form of "user".
    pub fn read_damaged(&self, line: &[u8]) -> Reading<'static> {
        const USER: [&str; 5] =
            [r#""user""#, r#""user_message""#, r#""UserMessage""#, r#""user.message""#, "USER_INPUT"];
        const RESULT: [&str; 4] = ["tool_result", "tool_use_id", "functionResponse", "toolResult"];
        let has_any = |marks: &[&str]| marks.iter().any(|mark| memchr::memmem::find(line, mark.as_bytes()).is_some());
        let value = if has_any(&USER) && !has_any(&RESULT) { MAY_BE_A_PROMPT } else { "" };
        let mut reading = Reading { session: self.context.session.clone(), ..Reading::default() };
        if reading.session.is_some() {
            reading.push(None, Content::Fact(Fact::Damage, value.into()));
        }
        reading
    }

    pub fn agent(&self) -> Option<&'static dyn Agent> {
        self.reader.as_ref().map(|(agent, _)| *agent)
    }

    /// The file has shown itself to be JSONL of some other kind.
    pub fn is_foreign(&self) -> bool {
        self.untyped >= MAX_UNTYPED
    }

    /// Nothing so far has been a transcript's, and something has not, though later lines may yet tell.
    pub fn seems_foreign(&self) -> bool {
        self.untyped > 0 && self.reader.is_none()
    }

    pub fn is_side_file(&self) -> bool {
        self.reader.as_ref().is_some_and(|(_, parser)| parser.is_side_file())
    }

    fn recognise(&mut self, record: Json<'_>) {
        match super::ALL.iter().find(|agent| agent.recognises(record)) {
            Some(agent) => self.reader = reader_of(*agent, None),
            // Any `type` may be one that is yet to be invented.
            None => self.untyped += u8::from(!record.get("type").is_string()),
        }
    }
}

fn reader_of(agent: &'static dyn Agent, saved: Option<&str>) -> Option<(&'static dyn Agent, Box<dyn Parser>)> {
    Some((agent, agent.formats().jsonl?.parser(saved)))
}

impl Serialize for Transcript {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let reader = self.reader.as_ref().map(|(agent, parser)| (agent.name().to_owned(), parser.as_ref().save()));
        Saved { reader, untyped: self.untyped, context: &self.context }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Transcript {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved { reader, untyped, context } = Saved::deserialize(deserializer)?;
        let reader = reader.and_then(|(name, state)| reader_of(super::named(&name)?, Some(&state)));
        Ok(Self { reader, untyped, context })
    }
}
