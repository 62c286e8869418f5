//! Codex's calls and their results, each counted once.
//!
//! A script is a call until an item shows what it really called: the first such item replaces it. A slow
//! command first answers that it is running, and its end replaces that result.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Codex;
use super::history::{Channel, History};
use super::output::{self, Outcome};
use super::script::{self, Status};
use crate::agents::item::{Content, Fact, Failure, Identity, Passage, Reading};
use crate::agents::record::push_bounded;
use crate::agents::{editor, tool};
use crate::formats::jsonl::Json;

/// How many scripts and slow commands are remembered.
const MAX_PENDING: usize = 16;

/// The revisions of a result that replaces an earlier one. A poll has only the last of a command's output, its end
/// has all of it, and an item outranks whatever its script printed.
const POLLED: u32 = 1;
const ENDED: u32 = 2;
const FROM_ITEM: u32 = u32::MAX;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Calls {
    /// The rollout has an item for each call that a script makes.
    pub is_paginated: bool,
    scripts: Vec<Script>,
    processes: Vec<Process>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Script {
    call_id: String,
    /// The keys of its call's identity and of its result's.
    call: i64,
    result: Option<i64>,
    /// How many outputs it has had. Each replaces the one before.
    results: u32,
    /// Hashes of the commands that it spells out.
    commands: Vec<i64>,
    names_files: bool,
    is_finished: bool,
    /// What a `wait` call names it by, and the id of the latest such call.
    cell: Option<String>,
    waiter: Option<String>,
    is_replaced: bool,
    has_failed_inside: bool,
}

/// A command that outlasted its call.
#[derive(Debug, Serialize, Deserialize)]
struct Process {
    call_id: String,
    /// What a `write_stdin` call names it by, and the id of the latest such call.
    session: String,
    poller: Option<String>,
    /// The key of its result's identity.
    result: i64,
    has_ended: bool,
}

/// A call as one channel gives it.
pub struct Call<'a> {
    pub channel: Channel,
    pub id: Option<Cow<'a, str>>,
    pub tool: Option<Cow<'a, str>>,
    /// Free text, or JSON.
    pub input: Cow<'a, str>,
    /// The folder that it ran in, where its record has that apart from the input.
    pub cwd: Option<String>,
}

impl Calls {
    /// A call that the model made.
    pub fn read_call<'a>(&mut self, mut call: Call<'a>, history: &mut History, reading: &mut Reading<'a>) {
        let id = call.id.as_deref().unwrap_or_default().to_owned();
        let argument = |name| Json::parse(&call.input).unwrap_or_default().get(name).raw().trim_matches('"');
        match call.tool.as_deref() {
            Some(script::RUN) if !id.is_empty() => {
                let commands = script::commands(&call.input).map(|command| Identity::hash(0, &[&command]));
                let commands = commands.take(MAX_PENDING).collect();
                let names_files = script::patches(&call.input).next().is_some();
                call.tool = script::only_tool(&call.input).map(|tool| tool.to_owned().into()).or(call.tool);
                if let Some(key) = add_call(call, None, history, reading) {
                    self.scripts.iter_mut().for_each(|earlier| earlier.is_finished |= earlier.cell.is_none());
                    let script = Script { call_id: id, call: key, commands, names_files, ..Script::default() };
                    push_bounded(&mut self.scripts, script, MAX_PENDING);
                }
                return;
            }
            Some(script::WAIT) => {
                let cell = argument("cell_id");
                if let Some(script) = self.scripts.iter_mut().rfind(|script| script.cell.as_deref() == Some(cell)) {
                    script.waiter = Some(id);
                    return;
                }
            }
            Some("write_stdin") => {
                let session = argument("session_id");
                if let Some(process) = self.processes.iter_mut().rfind(|process| process.session == session) {
                    process.poller = Some(id);
                }
            }
            _ => {}
        }
        add_call(call, None, history, reading);
    }

    /// What the model was told of a call.
    pub fn read_output<'a>(
        &mut self,
        id: Json<'a>,
        output: Json<'a>,
        history: &mut History,
        reading: &mut Reading<'a>,
    ) {
        let (id, mut outcome) = (id.name(), output::of_response(output));
        let is_ours = |known: Option<&str>| known.is_some() && known == id.as_deref();
        let mut scripts = self.scripts.iter_mut();
        if let Some(script) =
            scripts.rfind(|script| is_ours(Some(&script.call_id)) || is_ours(script.waiter.as_deref()))
        {
            return script.read_output(outcome, self.is_paginated, history, reading);
        }
        // The exit code that a poll reports is the command's, and not the poll's own.
        let polled = self.processes.iter_mut().rfind(|process| is_ours(process.poller.as_deref()));
        if let Some(process) = polled.filter(|_| output::exit_code(&outcome.text).is_some()) {
            if !process.has_ended {
                // The poll's time is only the last part of the command's.
                process.replace_result(Outcome { seconds: None, ..outcome.clone() }, POLLED, history, reading);
            }
            outcome = outcome.marked(false);
        }
        if let Some(agent) = output::spawned_agent(&outcome.text) {
            add_effect(Fact::SubAgent, agent, id.as_deref().unwrap_or_default(), history, reading);
        }
        let session = output::running_session(&outcome.text).map(str::to_owned);
        let key = add_result(Channel::Response, id.clone(), outcome, history, reading);
        if let (Some(call_id), Some(session), Some(result)) = (id, session, key) {
            let process = Process { call_id: call_id.into(), session, poller: None, result, has_ended: false };
            push_bounded(&mut self.processes, process, MAX_PENDING);
        }
    }

    /// An `item_completed` that is a call together with its result.
    pub fn read_item<'a>(&mut self, kind: &str, item: Json<'a>, history: &mut History, reading: &mut Reading<'a>) {
        let Some((tool, input)) = output::call_of_item(kind, item) else { return };
        let (id, outcome) = (item.get("id").name(), output::of_item(item));
        let call_id = id.as_deref().unwrap_or_default();
        add_reads(item, call_id, history, reading);
        if self.end_process(call_id, &outcome, history, reading) {
            return;
        }
        let is_direct = history.has(&["call", call_id]);
        // A command that could not start has the cause only in the output that follows.
        let has_not_run = outcome.text.is_empty() && !item.get("exit_code").exists();
        if is_direct && has_not_run && outcome.failure == Some(Failure::Error) {
            return self.note_failure(call_id, history);
        }
        let script = if is_direct { None } else { self.script_of(tool::command_line(item.get("command"))) };
        let (mut replaced_call, mut replaced_result) = (None, None);
        if let Some(script) = script {
            script.has_failed_inside |= outcome.is_error;
            if !std::mem::replace(&mut script.is_replaced, true) {
                (replaced_call, replaced_result) = (Some(script.call), script.result.take());
            }
        }
        let cwd = item.get("cwd").name().map(|cwd| editor::path_of_uri(&cwd).unwrap_or_else(|| cwd.into()));
        let call = Call { channel: Channel::Item, id: id.clone(), tool: Some(tool.into()), input: input.into(), cwd };
        add_call(call, replaced_call, history, reading);
        match replaced_result {
            Some(key) => reading.push(Some(history.identity(key, &[])), outcome.into_result(id, FROM_ITEM)),
            None => _ = add_result(Channel::Item, id, outcome, history, reading),
        }
    }

    /// An `exec_command_end` event.
    pub fn end_command<'a>(&mut self, event: Json<'a>, history: &mut History, reading: &mut Reading<'a>) {
        let Some(id) = event.get("call_id").name() else { return };
        let outcome = output::of_item(event);
        add_reads(event, &id, history, reading);
        if !self.end_process(&id, &outcome, history, reading) && outcome.is_error {
            self.note_failure(&id, history);
        }
    }

    /// An `mcp_tool_call_end` event.
    pub fn end_mcp_call(&mut self, event: Json<'_>, history: &mut History) {
        let [id, result] = event.pick(["call_id", "result"]);
        let [error, answer] = result.pick(["Err", "Ok"]);
        if let Some(id) = id.name().filter(|_| error.exists() || answer.get("isError").is_true()) {
            self.note_failure(&id, history);
        }
    }

    /// A `patch_apply_end` event gives the files of a patch, unless its call or its script has named them.
    pub fn end_patch(&mut self, event: Json<'_>, history: &mut History, reading: &mut Reading<'_>) {
        let [id, success, changes] = event.pick(["call_id", "success", "changes"]);
        let Some(id) = id.name() else { return };
        if success.bool() == Some(false) {
            return self.note_failure(&id, history);
        }
        let is_named = self.script_of(None).is_some_and(|script| script.names_files);
        if !is_named && changes.is_object() && !history.is_repeat(Channel::Event, &["writes", &id]) {
            changes.members().for_each(|(file, _)| add_effect(Fact::Write, file.into(), &id, history, reading));
        }
    }

    /// The output that follows may be plain text, which does not say that the call failed.
    fn note_failure(&mut self, id: &str, history: &mut History) {
        match self.script_of(None).filter(|_| !history.has(&["call", id])) {
            Some(script) => script.has_failed_inside = true,
            None => _ = history.is_repeat(Channel::Event, &["failure", id]),
        }
    }

    /// Gives a slow command its real result, and says whether `id` is such a command's.
    fn end_process<'a>(
        &mut self,
        id: &str,
        outcome: &Outcome<'a>,
        history: &History,
        reading: &mut Reading<'a>,
    ) -> bool {
        let Some(process) = self.processes.iter_mut().rfind(|process| process.call_id == id) else { return false };
        process.has_ended = true;
        process.replace_result(outcome.clone(), ENDED, history, reading);
        true
    }

    /// The script that made an inner call: one that spells out its command and has not been accounted for,
    /// since a slow command can end after its script, else the one that is running.
    fn script_of(&mut self, command: Option<String>) -> Option<&mut Script> {
        let hash = command.map(|command| Identity::hash(0, &[&command]));
        let spells_it =
            |script: &Script| !script.is_replaced && hash.is_some_and(|hash| script.commands.contains(&hash));
        let running = || self.scripts.iter().rposition(|script| !script.is_finished);
        let index = self.scripts.iter().rposition(spells_it).or_else(running)?;
        self.scripts.get_mut(index)
    }
}

impl Script {
    fn read_output<'a>(
        &mut self,
        mut outcome: Outcome<'a>,
        is_paginated: bool,
        history: &History,
        reading: &mut Reading<'a>,
    ) {
        let status = Status::of(&outcome.text);
        self.cell = if let Some(Status::Running { cell }) = status { Some(cell.to_owned()) } else { None };
        self.is_finished = self.cell.is_none();
        let has_thrown = status == Some(Status::Failed);
        // Its items have given every result, and the failure too if one of them caused it.
        if self.is_replaced && (!has_thrown || self.has_failed_inside) {
            return;
        }
        // A command that the sandbox stopped leaves no item. A script that only polls prints another call's exit code.
        let is_only_record = !is_paginated || !self.commands.is_empty();
        let has_failed =
            has_thrown || self.has_failed_inside || (is_only_record && script::prints_failure(&outcome.text));
        // Each output of a slow script times only its own wait.
        let is_whole = self.is_finished && self.results == 0;
        if !is_whole {
            outcome.seconds = None;
        }
        let outcome = match status {
            Some(Status::Terminated) => Outcome { failure: Some(Failure::Cancellation), ..outcome },
            Some(_) => outcome.marked(has_failed),
            None => outcome,
        };
        let key = *self.result.get_or_insert_with(|| Identity::hash(self.call, &["result"]));
        let result = outcome.into_result(Some(self.call_id.clone().into()), self.results);
        self.results = self.results.saturating_add(1);
        reading.push(Some(history.identity(key, &[])), result);
    }
}

impl Process {
    fn replace_result<'a>(&self, outcome: Outcome<'a>, revision: u32, history: &History, reading: &mut Reading<'a>) {
        let result = outcome.into_result(Some(self.call_id.clone().into()), revision);
        reading.push(Some(history.identity(self.result, &[])), result);
    }
}

/// Adds a call and its effects, unless another channel has, and gives the key of its identity. With
/// `replaced`, it takes the place of the call with that key.
fn add_call<'a>(
    call: Call<'a>,
    replaced: Option<i64>,
    history: &mut History,
    reading: &mut Reading<'a>,
) -> Option<i64> {
    let Call { channel, id, tool, input, cwd } = call;
    let (name, is_named) = (id.as_deref().unwrap_or_default().to_owned(), id.is_some());
    if is_named && history.is_repeat(channel, &["call", &name]) {
        return None;
    }
    let seed = Identity::hash(if is_named { 0 } else { history.replies }, &["call", &name, &input]);
    let mut contents = tool::call(&Codex, tool, id, input);
    if let (Some(Content::Passage(passage)), Some(cwd)) = (contents.first_mut(), cwd) {
        passage.call.cwd = Some(cwd);
    }
    let is_write = |content: &Content<'_>| matches!(content, Content::Effect { fact: Fact::Write, .. });
    if is_named && contents.iter().any(is_write) && history.is_repeat(channel, &["writes", &name]) {
        contents.retain(|content| !is_write(content));
    }
    for (index, content) in (0..).zip(contents) {
        let (key, content) = match (replaced, content) {
            (Some(key), Content::Passage(passage)) => (key, Content::Passage(Passage { revision: 1, ..passage })),
            (_, content) => (seed.wrapping_add(index), content),
        };
        reading.push(Some(history.identity(key, &[])), content);
    }
    Some(seed)
}

/// Adds a result, unless another channel has, and gives the key of its identity.
fn add_result<'a>(
    channel: Channel,
    id: Option<Cow<'a, str>>,
    outcome: Outcome<'a>,
    history: &mut History,
    reading: &mut Reading<'a>,
) -> Option<i64> {
    let name = id.as_deref().unwrap_or_default();
    if id.is_some() && history.is_repeat(channel, &["result", name]) {
        return None;
    }
    let is_known_to_fail = outcome.failure.is_none() && history.has(&["failure", name]);
    let outcome = if is_known_to_fail { outcome.marked(true) } else { outcome };
    let identity = history.identity(0, &["result", name, &outcome.text]);
    reading.push(Some(identity), outcome.into_result(id, 0));
    Some(identity.key)
}

/// Codex reads files through the shell, and lists what each command does in `parsed_cmd`.
fn add_reads(command: Json<'_>, call_id: &str, history: &History, reading: &mut Reading<'_>) {
    let reads = command.get("parsed_cmd").items().filter(|step| step.get("type").tag() == "read");
    for file in reads.filter_map(|step| step.get("path").name()) {
        if let Some(skill) = tool::skill_of_file(&file) {
            add_effect(Fact::Skill, skill.to_owned(), call_id, history, reading);
        }
        add_effect(Fact::Read, file.into(), call_id, history, reading);
    }
}

pub fn add_effect(fact: Fact, value: String, call_id: &str, history: &History, reading: &mut Reading<'_>) {
    let identity = history.identity(0, &[fact.name(), call_id, &value]);
    reading.push(Some(identity), Content::Effect { fact, value, call_id: Some(call_id.to_owned()) });
}
