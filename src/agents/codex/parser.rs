//! Codex's lines. Most things are stored two or three times, by different channels, and the first is
//! taken. Lines have no ids and a fork gives its copies new times, so identities are made of content.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Codex, output, usage};
use crate::agents::agent::{Agent, Parser, Unit};
use crate::agents::content::{text_of, texts_of};
use crate::agents::context::Context;
use crate::agents::item::{Content, Fact, Identity, Passage, PassageKind, Reading, Request, Thread, Tokens};
use crate::agents::prompt::{Typed, element};
use crate::agents::tool;
use crate::formats::jsonl::{Json, Time, replace_surrogates};

/// How many items back a twin from another channel is looked for.
const REMEMBERED: usize = 64;

/// The members of a bare rollout's first line, other than its instructions.
const HEADER: [&str; 4] = ["id", "timestamp", "git", "cwd"];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// The format of 2025, with bare items and no events.
    bare: bool,
    agent_id: Option<String>,
    /// The family of forks, as far as this file can tell.
    scope: i64,
    /// The thread's own id, for as long as no line has named one that it copies.
    unlinked: Option<String>,
    last_prompt: Option<i64>,
    /// A hash of all prompts so far, and one of those and the replies since. They tell a second
    /// "go on" from a copy of the first.
    prompts: i64,
    replies: i64,
    total: Tokens,
    /// The latest items, each with the channels that have brought it.
    recent: Vec<(i64, u8)>,
}

#[derive(Clone, Copy)]
enum Channel {
    Response = 1,
    Event = 2,
    Item = 4,
}

/// Whether a record is a line of a rollout, wrapped or bare.
pub fn recognises(record: Json<'_>) -> bool {
    let [kind, payload] = record.pick(["type", "payload"]);
    let wrapped = matches!(kind.tag(), "session_meta" | "turn_context" | "response_item" | "event_msg");
    (wrapped && payload.is_object()) || starts_bare_rollout(record)
}

fn starts_bare_rollout(record: Json<'_>) -> bool {
    let [kind, id, time, instructions, marker] =
        record.pick(["type", "id", "timestamp", "instructions", "record_type"]);
    // Many logs have an id and a time, but then they have more.
    let is_plain = || id.is_string() && record.members().all(|(key, _)| HEADER.contains(&&*key));
    let header = !kind.exists() && id.exists() && time.exists() && (!instructions.raw().is_empty() || is_plain());
    header || marker.exists()
}

impl Parser for State {
    fn read<'a>(&mut self, record: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        let [kind, payload, time] = record.pick(["type", "payload", "timestamp"]);
        let (kind, payload) = match kind.tag() {
            kind if payload.exists() => (kind, payload),
            "" if context.session.is_none() => ("session_meta", record),
            _ => ("response_item", record),
        };
        if context.session.is_none() {
            self.bare = starts_bare_rollout(record);
            self.start(if kind == "session_meta" { payload } else { Json::default() }, unit, context, reading);
        }
        reading.time = Time::read(time);
        reading.agent_id.clone_from(&self.agent_id);
        match kind {
            "session_meta" => self.link(payload, reading),
            "turn_context" => {
                let [model, cwd] = payload.pick(["model", "cwd"]);
                context.set(Fact::Model, model.id(), reading);
                context.set(Fact::Cwd, cwd.name(), reading);
            }
            "response_item" => self.read_response(payload, context, reading),
            "event_msg" => self.read_event(payload, context, reading),
            _ => {}
        }
        context.finish(None, reading);
    }
}

impl State {
    fn start<'a>(&mut self, meta: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        let [id, root, parent, forked_from, source, cwd, git] =
            meta.pick(["id", "session_id", "parent_thread_id", "forked_from_id", "source", "cwd", "git"]);
        let id = id.id().map_or_else(|| thread_in_name(unit.stem()).to_owned(), Cow::into_owned);
        let other = |json: Json<'_>| json.id().map(Cow::into_owned).filter(|other| *other != id);
        let subagent = source.get("subagent");
        let parent = other(parent.or(subagent.get("thread_spawn").get("parent_thread_id")));
        let root = other(root).filter(|_| subagent.exists() || parent.is_some());
        let origin = other(forked_from).or(parent.clone()).or(root.clone());
        let parent = root.or(parent).or(origin.clone().filter(|_| subagent.exists()));
        self.agent_id = parent.is_some().then(|| id.clone());
        self.scope = Identity::hash(0, &[origin.as_ref().unwrap_or(&id)]);
        self.unlinked = origin.is_none().then(|| id.clone());
        let session = parent.clone().unwrap_or(id.clone());
        let thread = Thread { agent: Codex.name(), id: Some(id), parent, origin, scope: Some(self.scope) };
        context.start(&session, thread, reading);
        context.set(Fact::Cwd, cwd.name(), reading);
        context.set(Fact::Branch, git.get("branch").name(), reading);
    }

    /// A `session_meta` with another id is the original's, copied.
    fn link<'a>(&mut self, meta: Json<'a>, reading: &mut Reading<'a>) {
        // Redacting a rollout leaves placeholders such as `[some text]`.
        let Some(origin) = meta.get("id").id().filter(|id| !id.contains(' ')) else { return };
        if self.unlinked.take_if(|own| *own != origin).is_some() {
            self.scope = Identity::hash(0, &[&origin]);
            reading.push(None, Content::Fact(Fact::Origin, origin));
        }
    }

    fn read_response<'a>(&mut self, item: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        let [kind, role, content, summary, name, call_id, id, arguments, input, action, output] = item.pick([
            "type",
            "role",
            "content",
            "summary",
            "name",
            "call_id",
            "id",
            "arguments",
            "input",
            "action",
            "output",
        ]);
        let (channel, id) = (Channel::Response, call_id.or(id));
        match (kind.tag(), role.tag()) {
            ("message", "assistant") => self.say(channel, PassageKind::Reply, text_of(content), reading),
            ("message", "user") => self.read_user_item(content, context, reading),
            ("reasoning", _) => {
                texts_of(summary).for_each(|text| self.say(channel, PassageKind::Thinking, text, reading))
            }
            ("function_call" | "custom_tool_call", _) => {
                self.call(channel, name.name(), id, arguments.or(input), reading)
            }
            (kind @ ("local_shell_call" | "web_search_call" | "tool_search_call"), _) => {
                self.call(channel, kind.strip_suffix("_call").map(Cow::from), id, action.or(arguments), reading);
            }
            ("function_call_output" | "custom_tool_call_output" | "local_shell_call_output", _) => {
                self.result(channel, id, output::of_response(output), reading);
            }
            _ => {}
        }
    }

    /// Items in the user's role are mixed with injected context, so prompts come from events if there are any.
    fn read_user_item<'a>(&mut self, content: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        for text in texts_of(content) {
            let inside = |outer, inner| text.trim_start().strip_prefix(outer).and_then(|rest| element(rest, inner));
            if let Some(skill) = inside("<skill>", "name").filter(|skill| !skill.is_empty()) {
                let identity = self.identity(self.prompts, &["skill", skill]);
                reading.push(identity, Content::Fact(Fact::Skill, skill.to_owned().into()));
            }
            let cwd = inside("<environment_context>", "cwd").filter(|cwd| !cwd.is_empty());
            context.set(Fact::Cwd, cwd.map(|cwd| cwd.to_owned().into()), reading);
        }
        if self.bare {
            self.prompt(Channel::Response, content, reading);
        }
    }

    fn read_event<'a>(&mut self, event: Json<'a>, context: &Context, reading: &mut Reading<'a>) {
        let [kind, message, text, info, name, item] =
            event.pick(["type", "message", "text", "info", "thread_name", "item"]);
        match kind.tag() {
            "user_message" => self.prompt(Channel::Event, message, reading),
            "agent_message" => self.say(Channel::Event, PassageKind::Reply, text_of(message), reading),
            "agent_reasoning" => self.say(Channel::Event, PassageKind::Thinking, text_of(text), reading),
            "token_count" => self.count_tokens(info, context, reading),
            "exec_command_end" => self.end_command(event),
            "patch_apply_end" => self.end_patch(event, reading),
            "item_completed" => self.read_item(item, reading),
            "thread_name_updated" if self.agent_id.is_none() => {
                let Some(name) = name.name() else { return };
                let identity = self.identity(0, &[context.session.as_deref().unwrap_or_default(), &name]);
                reading.push(identity, Content::Passage(Passage::new(PassageKind::Name, name)));
            }
            _ => {}
        }
    }

    /// The output that follows may be plain text, which does not say that the command failed.
    fn end_command(&mut self, event: Json<'_>) {
        let [id, exit_code] = event.pick(["call_id", "exit_code"]);
        if id.exists() && output::is_failure(exit_code) {
            self.is_twin(Channel::Event, &["failure", id.raw()]);
        }
    }

    /// The files of a patch, unless its call has named them.
    fn end_patch(&mut self, event: Json<'_>, reading: &mut Reading<'_>) {
        let [id, success, changes] = event.pick(["call_id", "success", "changes"]);
        let applied = id.exists() && changes.is_object() && success.bool() != Some(false);
        if applied && !self.is_twin(Channel::Event, &["writes", id.raw()]) {
            for (file, _) in changes.members() {
                let identity = self.identity(0, &["write", id.raw(), &file]);
                reading.push(identity, Content::Fact(Fact::Write, String::from(file).into()));
            }
        }
    }

    /// Paginated rollouts have these in place of most other events.
    fn read_item<'a>(&mut self, item: Json<'a>, reading: &mut Reading<'a>) {
        let [kind, id, content, text, summary] = item.pick(["type", "id", "content", "text", "summary_text"]);
        let channel = Channel::Item;
        match kind.tag() {
            "UserMessage" => self.prompt(channel, content, reading),
            "AgentMessage" | "Plan" => self.say(channel, PassageKind::Reply, text_of(content.or(text)), reading),
            "Reasoning" => texts_of(summary).for_each(|text| self.say(channel, PassageKind::Thinking, text, reading)),
            kind => {
                let Some((tool, input)) = output::call_of_item(kind, item) else { return };
                self.add_call(channel, Some(tool.into()), id, input.into(), reading);
                self.result(channel, id, output::of_item(item), reading);
            }
        }
    }

    fn prompt<'a>(&mut self, channel: Channel, content: Json<'a>, reading: &mut Reading<'a>) {
        let kind = if self.agent_id.is_some() { PassageKind::Instruction } else { PassageKind::Prompt };
        if let Some(typed) = Typed::read(texts_of(content)) {
            self.say(channel, kind, typed.text.into(), reading);
        }
    }

    fn say<'a>(&mut self, channel: Channel, kind: PassageKind, text: Cow<'a, str>, reading: &mut Reading<'a>) {
        // A sub-agent's copy of a prompt is an instruction, and has to match the prompt all the same.
        let kind_name = if kind == PassageKind::Instruction { PassageKind::Prompt } else { kind }.name();
        let parts = [kind_name, text.trim()];
        if text.is_empty() || self.is_twin(channel, &parts) {
            return;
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
        reading.push(identity, Content::Passage(Passage::new(kind, text)));
    }

    /// `input` is free text or JSON inside a string, and sometimes an object.
    fn call<'a>(&mut self, channel: Channel, tool: Name<'a>, id: Json<'a>, input: Json<'a>, reading: &mut Reading<'a>) {
        self.add_call(channel, tool, id, input.text().unwrap_or_else(|| replace_surrogates(input.raw())), reading);
    }

    fn add_call<'a>(
        &mut self,
        channel: Channel,
        tool: Name<'a>,
        id: Json<'a>,
        input: Cow<'a, str>,
        reading: &mut Reading<'a>,
    ) {
        if id.exists() && self.is_twin(channel, &["call", id.raw()]) {
            return;
        }
        let seed = Identity::hash(if id.exists() { 0 } else { self.replies }, &["call", id.raw(), &input]);
        let mut contents = tool::call(&Codex, tool, id.name(), input);
        let is_write = |content: &Content<'_>| matches!(content, Content::Fact(Fact::Write, _));
        if id.exists() && contents.iter().any(is_write) && self.is_twin(channel, &["writes", id.raw()]) {
            contents.retain(|content| !is_write(content));
        }
        for (index, content) in contents.into_iter().enumerate() {
            reading.push(self.identity(seed.wrapping_add(index as i64), &[]), content);
        }
    }

    fn result<'a>(&mut self, channel: Channel, id: Json<'a>, outcome: output::Outcome<'a>, reading: &mut Reading<'a>) {
        if !id.exists() || !self.is_twin(channel, &["result", id.raw()]) {
            let failure = Identity::hash(0, &["failure", id.raw()]);
            let failed = outcome.failed || self.recent.iter().any(|(mark, _)| *mark == failure);
            let passage = tool::result(id.name(), outcome.text, failed);
            reading.push(self.identity(0, &["result", id.raw(), &passage.text]), Content::Passage(passage));
        }
    }

    /// The event is repeated until the next request, which only a change in the running total shows.
    fn count_tokens(&mut self, info: Json<'_>, context: &Context, reading: &mut Reading<'_>) {
        let [total, last] = info.pick(["total_token_usage", "last_token_usage"]).map(usage::tokens);
        let before = self.total;
        self.total = total.unwrap_or(before);
        if total == Some(before) {
            return;
        }
        let Some(tokens) = last.or(total.map(|total| usage::growth(before, total))) else { return };
        let identity = total.and_then(|total| self.identity(0, &[&format!("{total:?}{tokens:?}")]));
        let reply = Request { model: context.model.clone(), tokens: Some(tokens), prompt: self.last_prompt };
        reading.push(identity, Content::Request(reply));
    }

    /// Whether another channel has just brought the same. If not, this is remembered.
    fn is_twin(&mut self, channel: Channel, parts: &[&str]) -> bool {
        let (mark, bit) = (Identity::hash(0, parts), channel as u8);
        if let Some((_, channels)) =
            self.recent.iter_mut().rfind(|(known, channels)| *known == mark && channels & bit == 0)
        {
            *channels |= bit;
            return true;
        }
        self.recent.drain(..(self.recent.len() + 1).saturating_sub(REMEMBERED));
        self.recent.push((mark, bit));
        false
    }

    fn identity(&self, seed: i64, parts: &[&str]) -> Option<Identity> {
        Some(Identity { key: Identity::hash(seed, parts), scope: self.scope })
    }
}

type Name<'a> = Option<Cow<'a, str>>;

/// The id in `rollout-2026-03-02T09-30-00-ID.jsonl`, for a file that has lost its first line.
fn thread_in_name(stem: &str) -> &str {
    let id = stem.strip_prefix("rollout-").and_then(|rest| rest.get("2026-03-02T09-30-00-".len()..));
    id.and_then(|id| id.split('_').next()).filter(|id| !id.is_empty()).unwrap_or(stem)
}
