//! Noticing a change of format: a file that looks like a transcript and yields nothing, or a new kind of record.

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::agents::{self, Agent, Content, Reading, Transcript};
use crate::cache::batch::{Batch, FileId, INSERT_PROBLEM, row};
use crate::formats::Problem;
use crate::formats::jsonl::Json;

/// The rule of a problem that is judged anew whenever the file grows.
const RULE: &str = "whole-transcript";

pub const UNKNOWN_FORMAT: &str = "its format is unknown";

/// What a file's records looked like, and what came of them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    pub has_session: bool,
    has_records: bool,
    /// A record names the user as its speaker, or the model.
    mentions_user: bool,
    mentions_model: bool,
    /// Something that the model said was read.
    pub has_answer: bool,
    /// It is named as JSONL, and starts as one JSON document.
    pub is_document: bool,
    /// Its first record shows it to be JSONL that is read whole, which only its place or its name can tell in time.
    is_misplaced: bool,
}

impl Evidence {
    /// What the messages of a document look like, before any is read.
    pub fn of_document(document: Json<'_>) -> Self {
        let mut evidence = Self::default();
        for message in document.get("messages").or(document).items() {
            let message = message.get("info").or(message);
            let [time, error] = message.pick(["time", "error"]);
            // A reply that failed, or is still being written, may have said nothing.
            if !error.exists() && (!time.is_object() || time.get("completed").exists()) {
                evidence.note_record(message);
            }
        }
        evidence
    }

    pub fn has_unread_replies(&self) -> bool {
        self.mentions_model && !self.has_answer
    }

    pub fn note_reading(&mut self, reading: &Reading<'_>) {
        for item in &reading.items {
            self.has_session |= matches!(item.content, Content::Thread(_));
            self.has_answer |= item.passage().is_some_and(|passage| passage.kind.role() == Some("assistant"));
        }
    }

    pub fn note_record(&mut self, record: Json<'_>) {
        if self.has_answer {
            return;
        }
        if !self.has_records && !self.has_session {
            self.is_misplaced = agents::ALL.iter().any(|agent| agent.recognises_document(record.raw(), record));
        }
        self.has_records = true;
        self.is_document |= record.get("messages").is_array() && record.get("info").is_object();
        let [kind, role, message, payload, data] = record.pick(["type", "role", "message", "payload", "data"]);
        // A reply that was stopped before its first word has nothing to yield.
        let contents = [record, message, payload, data].map(|part| part.get("content").or(part.get("parts")));
        if contents.iter().any(|content| matches!(content.raw(), "[]" | "\"\"")) {
            return;
        }
        for speaker in [kind, role, message.get("role"), payload.get("role"), data.get("role")].map(Json::tag) {
            self.mentions_user |= matches!(speaker, "user" | "human" | "user.message");
            self.mentions_model |= matches!(speaker, "assistant" | "model" | "gemini" | "qwen" | "assistant.message");
        }
    }

    pub fn store_problem(&self, transcript: &Transcript, file: FileId, batch: &mut Batch) {
        let has_talk = self.mentions_user || self.mentions_model;
        let cause = match transcript.agent() {
            Some(agent) if self.has_unread_replies() => no_replies(agent),
            None if self.is_document => "it is one JSON document, so its name has to end in `.json`".into(),
            None if self.is_misplaced => "outside its agent's own folders, its name has to end in `.json`".into(),
            None if has_talk || (self.has_records && !transcript.seems_foreign()) => UNKNOWN_FORMAT.into(),
            _ => return,
        };
        let Problem { line, severity, code, message, hint } = problem(&cause);
        row!(batch, INSERT_PROBLEM, file, line, severity.name(), code, &message, &hint, RULE);
    }
}

/// A kind of record that is not read, since its agent was not known to write it.
#[derive(Debug, Serialize)]
pub struct UnknownRecords {
    pub agent: String,
    pub kind: String,
    pub records: i64,
    pub files: i64,
}

/// The unknown kinds that have become common, the most frequent first.
pub fn unknown_records(connection: &Connection) -> Result<Vec<UnknownRecords>> {
    let mut select = connection.prepare(include_str!("sql/unknown_records.sql"))?;
    let kinds = select.query_map([], |row| {
        let (agent, kind, records, files) = row.try_into()?;
        Ok(UnknownRecords { agent, kind, records, files })
    })?;
    Ok(kinds.collect::<Result<_, _>>()?)
}

pub fn no_replies(agent: &dyn Agent) -> String {
    format!("it is taken for {}'s, but none of its replies could be read", agent.name())
}

pub fn problem(cause: &str) -> Problem {
    let message = format!("this file looks like a transcript and is not understood: {cause}");
    Problem::warning(1, "unknown-transcript", message).hint("a newer obs may read it")
}
