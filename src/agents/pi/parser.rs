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
use crate::agents::record::{Outcome, Record, counts, recorded_cost};
use crate::formats::jsonl::{Json, Time};

/// How the failed results end of calls that were stopped, or were never run.
const CANCELLATIONS: [&str; 4] =
    ["Command aborted", "Operation aborted", "This operation was aborted", "Skipped due to queued user message."];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// See [`Thread::scope`].
    scope: i64,
    /// The id of the last line.
    leaf: Option<String>,
}

impl Parser for State {
    fn read<'a>(&mut self, line: Json<'a>, _: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        let [kind, id, parent, time, message, usage, model, name] =
            line.pick(["type", "id", "parentId", "timestamp", "message", "usage", "model", "name"]);
        reading.time = Time::read(time.or(message.get("timestamp")));
        if context.session.is_none() {
            self.read_header(line, context, reading);
            return context.finish(None, reading);
        }
        // Version 1 has no ids, and is given them when it is next opened. So a line is known by what it says.
        let key = Identity::hash(0, &[kind.tag(), time.raw(), message.raw(), usage.raw(), name.raw()]);
        let mut record = Record::new(key).within(self.scope);
        let (role, parent) = (message.get("role").tag(), parent.id());
        if id.exists() && kind.tag() != "session" {
            if role == "user" || parent.as_deref() != self.leaf.as_deref() {
                reading.push(None, Content::Fact(Fact::Checkpoint, parent.unwrap_or_default()));
            }
            self.leaf = id.id().map(Cow::into_owned);
        }
        match (kind.tag(), role) {
            ("message", "user") => read_prompt(&text_of(message.get("content")), &mut record, reading),
            ("message", "assistant") => read_reply(message, &mut record, context, reading),
            ("message", "toolResult") => read_result(message, &mut record, reading),
            ("session_info", _) => {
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
        context.finish(record.identity(), reading);
    }
}

impl State {
    fn read_header<'a>(&mut self, header: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        let [id, cwd, parent, old_parent] = header.pick(["id", "cwd", "parentSession", "branchedFrom"]);
        let id = id.id().unwrap_or_default();
        let origin = parent.or(old_parent).name().map(|path| id_in_path(&path).to_owned()).filter(|it| **it != *id);
        self.scope = Identity::hash(0, &[origin.as_deref().unwrap_or(&id)]);
        context.start(&id, Thread { agent: Pi.name(), origin, scope: Some(self.scope), ..Thread::default() }, reading);
        context.set(Fact::Cwd, cwd.name(), reading);
    }
}

fn id_in_path(path: &str) -> &str {
    let stem = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".jsonl");
    stem.split_once('_').map_or(stem, |(_, id)| id)
}

/// A prompt that invokes a skill starts with the whole of that skill.
fn read_prompt(text: &str, record: &mut Record, reading: &mut Reading<'_>) {
    let invocation = || {
        let (name, rest) = text.strip_prefix("<skill name=\"")?.split_once('"')?;
        Some((name, rest.split_once("\n</skill>").or_else(|| rest.split_once("</skill>"))?.1.trim()))
    };
    let Some((skill, words)) = invocation() else {
        return record.say(PassageKind::Prompt, Some(text.trim().to_owned().into()), reading);
    };
    let typed = if words.is_empty() { format!("/skill:{skill}") } else { words.to_owned() };
    record.say(PassageKind::Prompt, Some(typed.into()), reading);
    record.fact(Fact::Skill, skill.to_owned(), reading);
}

fn read_reply<'a>(message: Json<'a>, record: &mut Record, context: &mut Context, reading: &mut Reading<'a>) {
    let [content, model, usage, stop] = message.pick(["content", "model", "usage", "stopReason"]);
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
    if stop.tag() == "aborted" {
        record.fact(Fact::Interrupt, "", reading);
    }
}

fn read_result<'a>(message: Json<'a>, record: &mut Record, reading: &mut Reading<'a>) {
    let [id, content, is_error, usage] = message.pick(["toolCallId", "content", "isError", "usage"]);
    let text = text_of(content);
    let failure = is_error.is_true().then(|| match text.trim_end() {
        // Pi asks no permission itself. These are the words of the extension that it ships for that.
        "Blocked by user" => Failure::Rejection,
        text if CANCELLATIONS.iter().any(|end| text.ends_with(end)) => Failure::Cancellation,
        _ => Failure::Error,
    });
    record.result(id, Outcome { text, failure }, reading);
    if usage.is_object() {
        record.request(Request { is_auxiliary: true, ..request(None, usage) }, reading);
    }
}

fn request(model: Option<String>, usage: Json<'_>) -> Request {
    let [input, cached, cache_write, output, for_an_hour] =
        counts(usage, ["input", "cacheRead", "cacheWrite", "output", "cacheWrite1h"]);
    let billing = Billing {
        hour_cache_write: for_an_hour.min(cache_write),
        recorded_cost: recorded_cost(usage.get("cost").get("total")),
        ..Billing::default()
    };
    let tokens = usage.is_object().then_some(Tokens { input, cached, cache_write, output });
    Request { model, tokens, billing, ..Request::default() }
}
