//! The rows of one line of a transcript.

use std::borrow::Cow;

use crate::agents::{Content, Fact, Passage, PassageKind, Reading, Request, Thread, call_text, program, signature};
use crate::cache::batch::{Batch, Cell, row};
use crate::cache::kind::Source;
use crate::formats::jsonl::{Time, reference};
use crate::records::Class;

const INSERT_PASSAGE: &str = "INSERT INTO _passages (file, line, session_id, time, key, scope,
    id, kind, role, position, agent_id, call_id, is_error, tool, program, signature, ref)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
const INSERT_REPLY: &str = "INSERT INTO _replies (file, line, session_id, time, key, scope,
    model, input, cached, cache_write, output, prompt, nth) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
const INSERT_FACT: &str =
    "INSERT INTO _facts (file, line, session_id, time, key, scope, kind, value) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
/// A file can come back to a session that it has had before.
const INSERT_THREAD: &str = "INSERT OR IGNORE INTO _threads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0)";

/// The first six columns of passages, replies and facts.
type Head<'a> = [Cell<'a>; 6];

pub struct Rows<'a> {
    source: &'a Source<'a>,
    line: u32,
    passages: u32,
    replies: u32,
}

impl<'a> Rows<'a> {
    pub fn new(source: &'a Source<'a>, line: u32) -> Self {
        Self { source, line, passages: 0, replies: 0 }
    }

    /// `position` counts the file's messages.
    pub fn add(&mut self, reading: &Reading<'_>, position: &mut u32, batch: &mut Batch) {
        let time = reading.time.map(Time::text);
        for item in &reading.items {
            let head: Head<'_> = [
                self.source.file.into(),
                self.line.into(),
                (&reading.session).into(),
                (&time).into(),
                item.identity.map(|identity| identity.key).into(),
                item.identity.map(|identity| identity.scope).into(),
            ];
            match &item.content {
                Content::Thread(thread) => self.thread(thread, reading, batch),
                Content::Passage(passage) => {
                    *position += u32::from(passage.kind.is_message());
                    self.passage(head, passage, *position, reading.agent_id.as_deref(), batch);
                }
                Content::Request(reply) => self.reply(head, reply, batch),
                Content::Fact(fact, value) => self.fact(head, *fact, value, batch),
            }
        }
    }

    fn fact(&self, head: Head<'_>, fact: Fact, value: &str, batch: &mut Batch) {
        insert(batch, INSERT_FACT, head, &[fact.name().into(), value.into()]);
        if fact == Fact::Cwd
            && let Some(project) = super::project::name(value, &self.source.entry.folder.project_root)
        {
            self.fact(head, Fact::Project, project, batch);
        }
    }

    fn thread(&self, thread: &Thread, reading: &Reading<'_>, batch: &mut Batch) {
        let Thread { agent, id, parent, origin, scope } = thread;
        let (file, time) = (self.source.file, reading.time.map(Time::milliseconds));
        let Reading { session, agent_id, .. } = reading;
        row!(batch, INSERT_THREAD, file, session, self.line, *agent, agent_id, time, id, parent, origin, *scope);
    }

    fn passage(
        &mut self,
        head: Head<'_>,
        passage: &Passage<'_>,
        position: u32,
        agent_id: Option<&str>,
        batch: &mut Batch,
    ) {
        let Passage { kind, text, call_id, is_error, call } = passage;
        let class = match kind {
            PassageKind::Prompt | PassageKind::Instruction | PassageKind::Name => Class::User,
            PassageKind::Result if *is_error => Class::ToolError,
            PassageKind::Result => Class::Tool,
            _ => Class::Assistant,
        };
        let tool = call.tool.as_deref().unwrap_or_default();
        let id = batch.document(class.into(), &indexed_text(*kind == PassageKind::Call, tool, text));
        self.passages += 1;
        let signature = is_error.then(|| signature(text));
        let reference = reference(&self.source.entry.path, self.line, self.passages);
        let cells = [
            id.into(),
            kind.name().into(),
            kind.role().into(),
            position.into(),
            agent_id.into(),
            call_id.as_deref().into(),
            (*is_error).into(),
            tool.into(),
            call.command.as_deref().and_then(program).into(),
            (&signature).into(),
            (&reference).into(),
        ];
        insert(batch, INSERT_PASSAGE, head, &cells);
        row!(batch, "INSERT INTO _passage_texts VALUES (?, ?, ?, ?)", id, &call.command, &call.file, &**text);
    }

    fn reply(&mut self, head: Head<'_>, Request { model, tokens, prompt }: &Request, batch: &mut Batch) {
        self.replies += 1;
        let counts = tokens.map(|tokens| [tokens.input, tokens.cached, tokens.cache_write, tokens.output]);
        let [input, cached, cache_write, output] = counts.map_or([Cell::Null; 4], |counts| counts.map(Cell::from));
        insert(
            batch,
            INSERT_REPLY,
            head,
            &[model.into(), input, cached, cache_write, output, (*prompt).into(), self.replies.into()],
        );
    }
}

/// A passage's text as search indexes it.
pub fn indexed_text<'a>(is_call: bool, tool: &str, text: &'a str) -> Cow<'a, str> {
    if is_call { call_text(tool, text).into() } else { text.into() }
}

fn insert<'a>(batch: &mut Batch, sql: &'static str, head: Head<'a>, rest: &[Cell<'a>]) {
    batch.row(sql, &[&head, rest].concat());
}
