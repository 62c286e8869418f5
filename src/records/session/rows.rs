//! The rows of one record of a transcript.

use std::borrow::Cow;

use super::changes;
use super::folders::{Resolver, hinted_key};
use crate::agents::{
    Agent, Billing, Change, Content, Fact, Failure, Passage, PassageKind, Reading, Request, Thread, call_text,
    signature,
};
use crate::cache::batch::{Batch, Cell, Document, row};
use crate::cache::kind::Source;
use crate::checks::prompt::is_remark;
use crate::formats::jsonl::{Time, reference};
use crate::formats::shell::{self, Command, Script};
use crate::records::Class;
use crate::session::{self, ShellLine};
use crate::text::secrets;

const INSERT_PASSAGE: &str = include_str!("sql/insert_passage.sql");
const INSERT_TEXT: &str = "INSERT INTO _passage_texts (id, command, target, text) VALUES (?, ?, ?, ?)";
const INSERT_COMMAND: &str =
    "INSERT INTO _shell_commands (call, seq, program, subcommand, arguments, kind) VALUES (?, ?, ?, ?, ?, ?)";
const INSERT_REQUEST: &str = include_str!("sql/insert_request.sql");
const INSERT_FACT: &str = "INSERT INTO _facts (file, line, session_id, time, key, scope, kind, value, call_id)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
/// A file can come back to a session that it has had before.
const INSERT_THREAD: &str = "INSERT OR IGNORE INTO _threads (file, session_id, line, agent, agent_id, time,
    thread, parent, origin, scope) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
const INSERT_LOCATION: &str = "INSERT OR IGNORE INTO _locations (file, line, folder) VALUES (?, ?, ?)";

/// The first six columns of passages, requests and facts.
type Head<'a> = [Cell<'a>; 6];

pub struct Rows<'a> {
    source: &'a Source<'a>,
    /// `None` in a file without lines, where a message's position stands for its line.
    line: Option<u32>,
    /// How many of each the line has had.
    passages: u32,
    requests: u32,
}

impl<'a> Rows<'a> {
    pub fn of_line(source: &'a Source<'a>, line: u32) -> Self {
        Self { source, line: Some(line), passages: 0, requests: 0 }
    }

    pub fn without_lines(source: &'a Source<'a>) -> Self {
        Self { source, line: None, passages: 0, requests: 0 }
    }

    /// Stores the folders that a record names, which is done even for a file that is left out. It says whether
    /// the first of them is the workspace's.
    pub fn add_folders(&self, reading: &Reading<'_>, agent: &dyn Agent, batch: &mut Batch) -> Option<bool> {
        let mut is_inside = None;
        for item in &reading.items {
            if let Content::Fact(fact @ (Fact::Cwd | Fact::FolderKey | Fact::Moved), value) = &item.content {
                let key = stored_value(*fact, value, agent);
                let folder = Resolver::new(self.source.workspace.root()).resolve(&key);
                folder.store(&key, batch);
                row!(batch, INSERT_LOCATION, self.source.file, self.line.unwrap_or(1), &*key);
                is_inside.get_or_insert(folder.is_inside);
            }
        }
        is_inside
    }

    /// `position` counts the file's messages.
    pub fn add(&mut self, reading: &Reading<'_>, agent: &dyn Agent, position: &mut u32, batch: &mut Batch) {
        let time = reading.time.map(Time::text);
        for item in &reading.items {
            let is_message = item.passage().is_some_and(|passage| passage.kind.is_message());
            *position += u32::from(is_message);
            // These facts belong to the message after them, and all else to the message before it.
            let is_ahead =
                matches!(item.content, Content::Fact(Fact::Checkpoint | Fact::Branch | Fact::WorkingFolder, _));
            let line = self.line.unwrap_or((*position + u32::from(is_ahead)).max(1));
            let head: Head<'_> = [
                self.source.file.into(),
                line.into(),
                (&reading.session).into(),
                (&time).into(),
                item.identity.map(|identity| identity.key).into(),
                item.identity.map(|identity| identity.scope).into(),
            ];
            match &item.content {
                Content::Thread(thread) => self.thread(thread, reading, line, batch),
                Content::Passage(passage) => {
                    self.passages += 1;
                    // Without lines, only a title can share a message's number.
                    let nth = if self.line.is_some() { self.passages } else { 1 + u32::from(!is_message) };
                    let reference = reference(&self.source.entry.path, line, nth);
                    add_passage(head, passage, *position, reading.agent_id.as_deref(), &reference, batch);
                    if passage.kind == PassageKind::Call && writes_files(reading) {
                        let (file, call_id) = (self.source.file, passage.call_id.as_deref());
                        for edit in agent.edits(passage.call.tool.as_deref().unwrap_or_default(), &passage.text) {
                            changes::add(file, line, call_id, Some(&edit.file), &edit.changes, batch);
                        }
                    }
                }
                Content::Request(request) => self.request(head, request, reading.agent_id.as_deref(), batch),
                Content::Fact(fact, value) => {
                    let value = stored_value(*fact, value, agent);
                    insert(batch, INSERT_FACT, head, &[fact.name().into(), (&*value).into(), Cell::Null]);
                }
                Content::Effect { fact: Fact::Diff, value, call_id } => {
                    changes::add(
                        self.source.file,
                        line,
                        call_id.as_deref(),
                        None,
                        &Change::of_hunks(value.lines()),
                        batch,
                    );
                }
                Content::Effect { fact, value, call_id } => {
                    insert(batch, INSERT_FACT, head, &[fact.name().into(), value.into(), call_id.into()]);
                }
            }
        }
    }

    fn thread(&self, thread: &Thread, reading: &Reading<'_>, line: u32, batch: &mut Batch) {
        let Thread { agent, id, parent, origin, scope } = thread;
        let (file, time) = (self.source.file, reading.time.map(Time::milliseconds));
        let Reading { session, agent_id, .. } = reading;
        row!(batch, INSERT_THREAD, file, session, line, *agent, agent_id, time, id, parent, origin, *scope);
    }

    fn request(&mut self, head: Head<'_>, request: &Request, agent_id: Option<&str>, batch: &mut Batch) {
        let Request { model, tokens, billing, prompt, is_auxiliary } = request;
        let Billing {
            hour_cache_write,
            web_searches,
            tier,
            is_us_only,
            lacks_input,
            is_sum,
            recorded_cost,
            is_lower_bound,
        } = *billing;
        self.requests += 1;
        let with_input = tokens.filter(|_| !lacks_input);
        let cells = [
            model.into(),
            with_input.map(|tokens| tokens.input).into(),
            with_input.map(|tokens| tokens.cached).into(),
            with_input.map(|tokens| tokens.cache_write).into(),
            tokens.map(|tokens| tokens.output).into(),
            hour_cache_write.into(),
            web_searches.into(),
            tier.name().into(),
            is_us_only.into(),
            is_sum.into(),
            recorded_cost.into(),
            (*is_auxiliary).into(),
            (*prompt).into(),
            self.requests.into(),
            is_lower_bound.into(),
            agent_id.into(),
        ];
        insert(batch, INSERT_REQUEST, head, &cells);
    }
}

fn add_passage(
    head: Head<'_>,
    passage: &Passage<'_>,
    position: u32,
    agent_id: Option<&str>,
    reference: &str,
    batch: &mut Batch,
) {
    let Passage { kind, text, call_id, is_error, failure, revision, seconds, call } = passage;
    let script = call.command.as_deref().map(shell::split);
    let class = class(passage, script.as_ref(), agent_id.is_none());
    let tool = call.tool.as_deref().unwrap_or_default();
    let id = batch.document(class.into(), &indexed_text(*kind == PassageKind::Call, tool, text));
    let signature = (*failure == Some(Failure::Error)).then(|| signature(text));
    let shell = script.as_ref().and_then(|script| postcard::to_stdvec(&ShellLine::of(script)).ok());
    let cells = [
        id.into(),
        kind.name().into(),
        kind.role().into(),
        position.into(),
        agent_id.into(),
        call_id.as_deref().into(),
        (*is_error).into(),
        failure.map(Failure::name).into(),
        (*revision).into(),
        tool.into(),
        (&call.mcp_server).into(),
        (&call.cwd).into(),
        shell.as_deref().map_or(Cell::Null, Cell::Blob),
        (*seconds).into(),
        (&signature).into(),
        i64::from(session::Passage::signs_of(passage).0).into(),
        reference.into(),
        Some(&**text).filter(|text| *kind == PassageKind::Prompt && is_remark(text)).into(),
    ];
    insert(batch, INSERT_PASSAGE, head, &cells);
    row!(batch, INSERT_TEXT, id, &call.command, &call.file, &**text);
    if let Some((line, script)) = call.command.as_deref().zip(script) {
        add_commands(id, line, &script, batch);
    }
}

/// Only the whole line shows that an argument is a password, so the arguments are stored masked.
fn add_commands(call: Document, line: &str, script: &Script, batch: &mut Batch) {
    let hidden = secrets::values_in(line);
    let mask = |word: &str| hidden.iter().fold(word.to_owned(), |word, secret| word.replace(secret, secrets::MASK));
    for (seq, command) in (1_u32..).zip(&script.commands) {
        let arguments: Vec<String> = command.arguments.iter().map(|word| mask(&word.text)).collect();
        let (program, subcommand) = (mask(&command.program), command.subcommand().map(mask));
        let arguments = serde_json::json!(arguments).to_string();
        row!(batch, INSERT_COMMAND, call, seq, &program, &subcommand, &arguments, kind_of(command));
    }
}

fn kind_of(command: &Command) -> &'static str {
    match command {
        Command { is_builtin: true, .. } => "builtin",
        Command { is_piped: true, .. } => "filter",
        _ => "program",
    }
}

fn writes_files(reading: &Reading<'_>) -> bool {
    reading.items.iter().any(|item| matches!(item.content, Content::Effect { fact: Fact::Write, .. }))
}

/// `is_main` is false for a sub-agent's passage.
fn class(passage: &Passage<'_>, script: Option<&Script>, is_main: bool) -> Class {
    match passage.kind {
        PassageKind::Prompt if is_main => Class::Prompt,
        PassageKind::Prompt | PassageKind::Instruction => Class::Instruction,
        PassageKind::Reply if is_main => Class::Reply,
        PassageKind::Call if calls_recall(passage, script) => Class::RecallCall,
        PassageKind::Reply | PassageKind::Thinking | PassageKind::Call | PassageKind::Compaction => Class::Work,
        PassageKind::Result if passage.is_error => Class::ToolError,
        PassageKind::Result => Class::Tool,
        PassageKind::Name => Class::Name,
        PassageKind::Summary | PassageKind::Title => Class::Title,
    }
}

/// Whether a call runs `obs recall`, or the MCP tool, whose name agents put after the server's.
fn calls_recall(Passage { call, .. }: &Passage<'_>, script: Option<&Script>) -> bool {
    let is_recall =
        |command: &Command| command.program == "obs" && command.arguments.iter().any(|word| word.text == "recall");
    script.is_some_and(|script| script.commands.iter().any(is_recall))
        || call.tool.as_deref().is_some_and(|tool| tool.contains("obs") && tool.ends_with("recall"))
}

/// A passage's text as search indexes it.
pub fn indexed_text<'a>(is_call: bool, tool: &str, text: &'a str) -> Cow<'a, str> {
    if is_call { call_text(tool, text).into() } else { text.into() }
}

/// A folder is stored as its key in `_folders`.
fn stored_value<'a>(fact: Fact, value: &'a str, agent: &dyn Agent) -> Cow<'a, str> {
    if fact == Fact::FolderKey { hinted_key(agent.name(), value).into() } else { value.into() }
}

fn insert<'a>(batch: &mut Batch, sql: &'static str, head: Head<'a>, rest: &[Cell<'a>]) {
    batch.row(sql, &[&head, rest].concat());
}
