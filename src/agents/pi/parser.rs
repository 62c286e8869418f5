//! The lines of a session of Pi.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Pi;
use crate::agents::agent::Agent;
use crate::agents::content::text_of;
use crate::agents::context::Context;
use crate::agents::formats::{Parser, Unit};
use crate::agents::item::{
    Billing, Content, Fact, Failure, Identity, Passage, PassageKind, Reading, Request, Thread, Tokens,
};
use crate::agents::prompt::loaded;
use crate::agents::record::{Record, counts, recorded_cost, seconds};
use crate::agents::tool;
use crate::formats::jsonl::{Json, Time, replace_surrogates};

/// How the failed results end of calls that were stopped, or were never run.
const CANCELLATIONS: [&str; 4] =
    ["Command aborted", "Operation aborted", "This operation was aborted", "Skipped due to queued user message."];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// See [`Thread::scope`].
    scope: i64,
    /// The id of the last line.
    leaf: Option<String>,
    agent_id: Option<String>,
    /// What a sub-agent has spent so far.
    spent: Tokens,
}

impl Parser for State {
    fn read<'a>(&mut self, line: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        let [kind, id, parent, time, message, usage, model, name] =
            line.pick(["type", "id", "parentId", "timestamp", "message", "usage", "model", "name"]);
        reading.time = Time::read(time.or(message.get("timestamp")));
        if context.session.is_none() {
            self.read_header(line, unit, context, reading);
            return context.finish(None, reading);
        }
        reading.agent_id.clone_from(&self.agent_id);
        // Version 1 has no ids, and is given them when it is next opened. So a line is known by what it says.
        let key = Identity::hash(0, &[kind.tag(), time.raw(), message.raw(), usage.raw(), name.raw()]);
        let mut record = Record::new(key).within(self.scope);
        let (role, parent) = (message.get("role").tag(), parent.id());
        if id.exists() && kind.tag() != "session" && self.agent_id.is_none() {
            if role == "user" || parent.as_deref() != self.leaf.as_deref() {
                reading.push(None, Content::Fact(Fact::Checkpoint, parent.unwrap_or_default()));
            }
            self.leaf = id.id().map(Cow::into_owned);
        }
        if kind.tag() == "compaction" {
            let [before, summary] = line.pick(["tokensBefore", "summary"]);
            record.compaction(before.count(), summary.name(), reading);
        }
        match (kind.tag(), role) {
            ("message", "user") => read_prompt(&text_of(message.get("content")), &mut record, reading),
            ("message", "assistant") => read_reply(message, &mut record, context, reading),
            ("message", "toolResult") => {
                read_result(message, &mut record, reading);
                self.read_tool_usage(message, key, reading);
            }
            ("session_info", _) if self.agent_id.is_none() => {
                let name = Passage::new(PassageKind::Name, name.text().unwrap_or_default());
                record.add(Content::Passage(name), reading);
            }
            // Compactions and summaries of branches are paid for too.
            _ if usage.is_object() => {
                let model = model.name().map(Cow::into_owned).or_else(|| context.model.clone());
                record.request(Request { is_auxiliary: true, ..request(model, usage) }, reading);
            }
            _ => {}
        }
        if self.agent_id.is_some() {
            self.claim_spending(reading);
        }
        context.finish(record.identity(), reading);
    }
}

impl State {
    fn read_header<'a>(&mut self, header: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        let [id, cwd, parent, old_parent] = header.pick(["id", "cwd", "parentSession", "branchedFrom"]);
        let id = id.id().unwrap_or_default();
        let origin = parent.or(old_parent).name().map(|path| id_in_path(&path).to_owned()).filter(|it| **it != *id);
        self.scope = Identity::hash(0, &[origin.as_deref().unwrap_or(&id)]);
        let parent = parent_by_folder(unit.path).filter(|parent| *parent != id).map(str::to_owned);
        let session = parent.clone().unwrap_or_else(|| id.to_string());
        self.agent_id = parent.is_some().then(|| id.to_string());
        reading.agent_id.clone_from(&self.agent_id);
        let thread = Thread { agent: Pi.name(), id: Some(id.into()), parent, origin, scope: Some(self.scope) };
        context.start(&session, thread, reading);
        context.set(Fact::Cwd, cwd.name(), reading);
    }

    /// The parent's result may repeat the sum of a sub-agent's requests, which only its figures identify. So each
    /// running total of a sub-agent makes a copy of any result with those figures.
    fn claim_spending(&mut self, reading: &mut Reading<'_>) {
        let Some(tokens) = reading.items.iter().find_map(|item| match &item.content {
            Content::Request(request) => request.tokens,
            _ => None,
        }) else {
            return;
        };
        self.spent = self.spent.plus(tokens);
        reading.push(Some(self.identity_of(self.spent)), Content::Fact(Fact::Alias, "".into()));
    }

    fn identity_of(&self, tokens: Tokens) -> Identity {
        Identity { key: Identity::hash(0, &[&format!("{tokens:?}")]), scope: self.scope }
    }

    /// The requests that a tool made. One that ran several sub-agents lists what each of them spent.
    fn read_tool_usage(&self, message: Json<'_>, line_key: i64, reading: &mut Reading<'_>) {
        let [usage, details] = message.pick(["usage", "details"]);
        let whole = request(None, usage);
        let of_run = |run: Json<'_>| request(run.get("model").name().map(Cow::into_owned), run.get("usage"));
        let runs: Vec<Request> = details.get("results").items().map(of_run).collect();
        let sum = runs.iter().filter_map(|run| run.tokens).reduce(Tokens::plus);
        for (place, request) in (0..).zip(if sum == whole.tokens { runs } else { vec![whole] }) {
            let Some(tokens) = request.tokens else { continue };
            let request = Request { is_auxiliary: true, prompt: Some(line_key.wrapping_add(place)), ..request };
            reading.push(Some(self.identity_of(tokens)), Content::Request(request));
        }
    }
}

/// Extensions keep a sub-agent's file somewhere below a folder that is named as its parent's file, `TIME_ID`.
fn parent_by_folder(path: &str) -> Option<&str> {
    const TIME: &str = "0000-00-00T00-00-00-000Z";
    let is_time = |text: &str| {
        let fits = |(byte, shape): (u8, u8)| if shape == b'0' { byte.is_ascii_digit() } else { byte == shape };
        text.len() == TIME.len() && text.bytes().zip(TIME.bytes()).all(fits)
    };
    let folders = path.rsplit('/').skip(1);
    folders.filter_map(|folder| folder.split_once('_')).find(|(time, _)| is_time(time)).map(|(_, id)| id)
}

fn id_in_path(path: &str) -> &str {
    let stem = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".jsonl");
    stem.split_once('_').map_or(stem, |(_, id)| id)
}

/// A prompt that invokes a skill starts with the whole of that skill.
fn read_prompt(text: &str, record: &mut Record, reading: &mut Reading<'_>) {
    let invocation = || {
        let (name, rest) = text.strip_prefix("<skill name=\"")?.split_once('"')?;
        let (body, words) = rest.split_once("\n</skill>").or_else(|| rest.split_once("</skill>"))?;
        Some((name, body.split_once('>').map_or(body, |(_, body)| body), words.trim()))
    };
    let kind = if reading.agent_id.is_some() { PassageKind::Instruction } else { PassageKind::Prompt };
    let Some((skill, body, words)) = invocation() else {
        return record.say(kind, Some(text.trim().to_owned().into()), reading);
    };
    let typed = if words.is_empty() { format!("/skill:{skill}") } else { words.to_owned() };
    record.say(kind, Some(typed.into()), reading);
    record.fact(Fact::Skill, skill.to_owned(), reading);
    if kind == PassageKind::Prompt {
        record.add(loaded(body), reading);
    }
}

fn read_reply<'a>(message: Json<'a>, record: &mut Record, context: &mut Context, reading: &mut Reading<'a>) {
    let [content, asked, answering, usage, stop] =
        message.pick(["content", "model", "responseModel", "usage", "stopReason"]);
    // A router, such as `auto`, is asked, and another model answers.
    let model = answering.or(asked);
    context.set(Fact::Model, model.name(), reading);
    for block in content.one_or_many() {
        let [kind, text, thinking] = block.pick(["type", "text", "thinking"]);
        match kind.tag() {
            "thinking" => record.say(PassageKind::Thinking, thinking.name(), reading),
            "toolCall" => record.call(&Pi, block.pick(["id", "name", "arguments"]), reading),
            _ => record.say(PassageKind::Reply, text.or(block).name(), reading),
        }
    }
    let request = request(model.name().map(Cow::into_owned), usage);
    // A request that ended before its first token is no reply.
    if reading.has_message() || request.tokens.is_some_and(|tokens| tokens != Tokens::default()) {
        record.request(request, reading);
    }
    if stop.tag() == "aborted" && reading.agent_id.is_none() {
        record.fact(Fact::Interrupt, "", reading);
    }
}

fn read_result<'a>(message: Json<'a>, record: &mut Record, reading: &mut Reading<'a>) {
    let [id, content, is_error, nested] = message.pick(["toolCallId", "content", "isError", "nestedCalls"]);
    let text = text_of(content);
    let mut is_explained = false;
    // A tool such as `codemode` lists the calls that it made, without their output.
    for (place, call) in (1..).zip(nested.get("calls").items()) {
        let [own_id, name, arguments, status, error, duration] =
            call.pick(["id", "name", "arguments", "status", "error", "durationMs"]);
        let own_id = own_id.id().unwrap_or_else(|| format!("{}/{place}", id.tag()).into());
        for content in tool::call(&Pi, name.name(), Some(own_id.clone()), replace_surrogates(arguments.raw())) {
            record.add(content, reading);
        }
        let error = error.text().unwrap_or_default();
        let failure = match status.tag() {
            "error" => Some(failure(&error)),
            "unfinished" => Some(Failure::Cancellation),
            _ => None,
        };
        is_explained |= !error.is_empty() && text.contains(&*error);
        let result = tool::result(Some(own_id), error, failure.is_some());
        record.add(Content::Passage(Passage { failure, seconds: seconds(duration), ..result }), reading);
    }
    // A script that ends with the error of one of its calls is no second failure.
    let failure = if is_error.is_true() && !is_explained { Some(failure(&text)) } else { None };
    record.add(Content::Passage(Passage { failure, ..tool::result(id.name(), text, is_error.is_true()) }), reading);
}

fn failure(error: &str) -> Failure {
    match error.trim_end() {
        // Pi asks no permission itself. These are the words of the extension that it ships for that.
        "Blocked by user" => Failure::Rejection,
        // An extension that gives a reason leaves only that, which looks like any error.
        "Tool execution was blocked" => Failure::Hook,
        text if CANCELLATIONS.iter().any(|end| text.ends_with(end)) => Failure::Cancellation,
        _ => Failure::Error,
    }
}

fn request(model: Option<String>, usage: Json<'_>) -> Request {
    let [input, cached, cache_write, output, for_an_hour] =
        counts(usage, ["input", "cacheRead", "cacheWrite", "output", "cacheWrite1h"]);
    let cost = usage.get("cost");
    let billing = Billing {
        hour_cache_write: for_an_hour.min(cache_write),
        recorded_cost: recorded_cost(cost.get("total").or(cost)),
        ..Billing::default()
    };
    let tokens = usage.is_object().then_some(Tokens { input, cached, cache_write, output });
    Request { model, tokens, billing, ..Request::default() }
}
