//! The lines of a rollout, and those of the file in which Codex lists the names of its threads.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Codex;
use super::calls::{self, Call, Calls};
use super::history::{Channel, History};
use super::usage::Meter;
use crate::agents::agent::Agent;
use crate::agents::content::{join, text_of, texts_of};
use crate::agents::context::Context;
use crate::agents::formats::{Parser, Unit};
use crate::agents::hook;
use crate::agents::item::{Content, Fact, Identity, PassageKind, Reading, Thread, Tier};
use crate::agents::prompt::{MachineText, element, loaded, without_preamble};
use crate::formats::jsonl::{Json, Time};

/// The members of a bare rollout's first line, other than its instructions.
const HEADER: [&str; 4] = ["id", "timestamp", "git", "cwd"];

const MACHINE_TEXT: MachineText = MachineText {
    wrappers: &[
        "environment_context",
        "hook_prompt",
        "skill",
        "subagent_notification",
        "turn_aborted",
        "user_instructions",
    ],
    notices: &["# AGENTS.md instructions"],
};

/// How the line starts that stands above a compaction's summary.
const SUMMARY_PREAMBLE: &str = "Another language model started to solve this problem";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// The format of 2025, with bare items and no events.
    is_bare: bool,
    is_name_list: bool,
    agent_id: Option<String>,
    /// The thread's own id, for as long as no line has named one that it copies.
    unlinked: Option<String>,
    /// An event has given a prompt, so the items in the user's role only repeat those.
    has_prompt_events: bool,
    /// Until then, the last such item that is not known to be injected.
    possible_prompt: Option<String>,
    history: History,
    calls: Calls,
    meter: Meter,
}

/// Whether a record is a line of a rollout, wrapped or bare, or of the list of names.
pub fn recognises(record: Json<'_>) -> bool {
    let [kind, payload] = record.pick(["type", "payload"]);
    let wrapped = matches!(kind.tag(), "session_meta" | "turn_context" | "response_item" | "event_msg");
    (wrapped && payload.is_object()) || starts_bare_rollout(record) || naming(record).is_some()
}

fn starts_bare_rollout(record: Json<'_>) -> bool {
    let [kind, id, time, instructions, marker] =
        record.pick(["type", "id", "timestamp", "instructions", "record_type"]);
    // Many logs have an id and a time, but then they have more.
    let is_plain = || id.is_string() && record.members().all(|(key, _)| HEADER.contains(&&*key));
    let header = !kind.exists() && id.exists() && time.exists() && (!instructions.raw().is_empty() || is_plain());
    header || marker.exists()
}

/// The thread and its new name, in a line of the list of names.
fn naming(record: Json<'_>) -> Option<(Cow<'_, str>, Cow<'_, str>)> {
    let [id, name] = record.pick(["id", "thread_name"]);
    id.id().zip(name.text())
}

impl Parser for State {
    fn read<'a>(&mut self, record: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        if let Some((thread, name)) = context.session.is_none().then(|| naming(record)).flatten() {
            self.is_name_list = true;
            return reading.push_title(thread.into(), PassageKind::Name, name);
        } else if self.is_name_list {
            return;
        }
        let [kind, payload, time, metadata] = record.pick(["type", "payload", "timestamp", "metadata"]);
        let (kind, payload) = match kind.tag() {
            kind if payload.exists() => (kind, payload),
            "" if context.session.is_none() => ("session_meta", record),
            _ => ("response_item", record),
        };
        if context.session.is_none() {
            self.is_bare = starts_bare_rollout(record);
            self.start(if kind == "session_meta" { payload } else { Json::default() }, unit, context, reading);
        }
        reading.time = Time::read(time);
        reading.agent_id.clone_from(&self.agent_id);
        // A prompt's event follows its item at once, so none is to come once the model has answered.
        if let Some(text) = self.possible_prompt.take_if(|_| is_from_the_model(payload)) {
            self.prompt(Channel::Response, text, reading);
        }
        match kind {
            "session_meta" => self.read_meta(payload, context, reading),
            "turn_context" => self.read_settings(payload, context, reading),
            // The summary is no reply, and the `compacted` line has it too.
            "response_item" if metadata.get("compaction_output").is_true() => {}
            "response_item" => self.read_response(payload, context, reading),
            "event_msg" => self.read_event(payload, context, reading),
            "token_usage_record" => self.meter.read_record(payload, &self.history, context, reading),
            "compacted" => self.read_compaction(payload, context, reading),
            _ => {}
        }
        context.finish(None, reading);
    }

    fn is_side_file(&self) -> bool {
        self.is_name_list
    }
}

impl State {
    fn start<'a>(&mut self, meta: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        let [id, root, parent, forked_from, source] =
            meta.pick(["id", "session_id", "parent_thread_id", "forked_from_id", "source"]);
        let [cwd, git, mode, base] = meta.pick(["cwd", "git", "history_mode", "history_base"]);
        let id = id.id().map_or_else(|| thread_in_name(unit.stem()).to_owned(), Cow::into_owned);
        let other = |json: Json<'_>| json.id().map(Cow::into_owned).filter(|other| *other != id);
        let subagent = source.get("subagent");
        let parent = other(parent.or(subagent.get("thread_spawn").get("parent_thread_id")));
        let root = other(root).filter(|_| subagent.exists() || parent.is_some());
        let origin = other(forked_from).or(parent.clone()).or(root.clone());
        let parent = root.or(parent).or(origin.clone().filter(|_| subagent.exists()));
        self.agent_id = parent.is_some().then(|| id.clone());
        self.unlinked = origin.is_none().then(|| id.clone());
        self.calls.is_paginated = mode.tag() == "paginated";
        self.history.scope = Identity::hash(0, &[origin.as_ref().unwrap_or(&id)]);
        // This file goes on where another leaves off and copies none of it, so its first prompt is no first.
        if base.is_object() {
            self.history.prompts = Identity::hash(0, &[unit.stem()]);
            self.history.replies = self.history.prompts;
        }
        let session = parent.clone().unwrap_or(id.clone());
        let thread = Thread { agent: Codex.name(), id: Some(id), parent, origin, scope: Some(self.history.scope) };
        context.start(&session, thread, reading);
        context.work_in(cwd.name(), reading);
        context.set(Fact::Branch, git.get("branch").name(), reading);
        context.set(Fact::Remote, git.get("repository_url").name(), reading);
        // The terminal is `cli`, and the editor's extension and the desktop app are `vscode`.
        if source.tag() == "exec" {
            reading.push(None, Content::Fact(Fact::Automated, "".into()));
        }
    }

    /// A later `session_meta` may give a new branch. One with another id is the original's, copied.
    fn read_meta<'a>(&mut self, meta: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        // Redacting a rollout leaves placeholders such as `[some text]`.
        let Some(origin) = meta.get("id").id().filter(|id| !id.contains(' ')) else { return };
        if self.agent_id.as_deref().or(context.session.as_deref()) == Some(&origin) {
            context.set(Fact::Branch, meta.get("git").get("branch").name(), reading);
        }
        if self.unlinked.take_if(|own| *own != origin).is_some() {
            self.history.scope = Identity::hash(0, &[&origin]);
            reading.push(None, Content::Fact(Fact::Origin, origin));
        }
    }

    fn read_settings<'a>(&mut self, settings: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        let [model, cwd, tier] = settings.pick(["model", "cwd", "service_tier"]);
        context.set(Fact::Model, model.id(), reading);
        context.work_in(cwd.name(), reading);
        if !tier.raw().is_empty() {
            self.meter.tier = Tier::of_service(tier.tag());
        }
    }

    /// A compaction on OpenAI's servers leaves no summary that can be read.
    fn read_compaction(&mut self, line: Json<'_>, context: &Context, reading: &mut Reading<'_>) {
        let message = text_of(line.get("message"));
        let summary = without_preamble(&message, SUMMARY_PREAMBLE);
        self.history.compact(self.meter.context_tokens.take(), summary, reading);
        self.meter.read_compaction(line, &self.history, context, reading);
    }

    fn read_response<'a>(&mut self, item: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        let [kind, role, content, summary, call_id, id, name, namespace, arguments, input, action, output] =
            item.pick([
                "type",
                "role",
                "content",
                "summary",
                "call_id",
                "id",
                "name",
                "namespace",
                "arguments",
                "input",
                "action",
                "output",
            ]);
        let (channel, id, history) = (Channel::Response, call_id.or(id), &mut self.history);
        // The input is free text or JSON inside a string, and sometimes an object.
        let call = |tool, input: Json<'a>| Call { channel, id: id.name(), tool, cwd: None, input: input.text_or_raw() };
        match (kind.tag(), role.tag()) {
            ("message", "assistant") => history.say(channel, PassageKind::Reply, text_of(content), reading),
            ("message", "user") => self.read_user_item(content, context, reading),
            ("reasoning", _) => {
                texts_of(summary).for_each(|text| history.say(channel, PassageKind::Thinking, text, reading))
            }
            ("function_call" | "custom_tool_call", _) => {
                self.calls.read_call(call(full_name(namespace, name), arguments.or(input)), history, reading);
            }
            (kind @ ("local_shell_call" | "web_search_call" | "tool_search_call"), _) => {
                let tool = kind.strip_suffix("_call").map(Cow::from);
                self.calls.read_call(call(tool, action.or(arguments)), history, reading);
            }
            ("function_call_output" | "custom_tool_call_output" | "local_shell_call_output", _) => {
                self.calls.read_output(id, output, history, reading);
            }
            _ => {}
        }
    }

    /// Items in the user's role are mixed with injected context, so prompts come from events if there are any.
    fn read_user_item<'a>(&mut self, content: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        for text in texts_of(content) {
            let inside = |outer, inner| text.trim_start().strip_prefix(outer).and_then(|rest| element(rest, inner));
            if let Some(skill) = inside("<skill>", "name").filter(|skill| !skill.is_empty()) {
                let identity = self.history.identity(self.history.prompts, &["skill", skill]);
                reading.push(Some(identity), Content::Fact(Fact::Skill, skill.to_owned().into()));
                if self.agent_id.is_none() {
                    reading.push(Some(self.history.identity(identity.key, &["loaded"])), loaded(&text));
                }
            }
            if text.trim_start().starts_with("<hook_prompt") {
                for rule in hook::rules_in(&text) {
                    let identity = self.history.identity(self.history.prompts, &["continued", &rule]);
                    reading.push(Some(identity), Content::Fact(Fact::Continued, rule.into()));
                }
            }
            if text.trim_start().starts_with("<turn_aborted>") {
                self.interrupt(reading);
            }
            let cwd = inside("<environment_context>", "cwd").filter(|cwd| !cwd.is_empty());
            context.work_in(cwd.map(|cwd| cwd.to_owned().into()), reading);
        }
        if self.is_bare {
            self.prompt(Channel::Response, typed(content), reading);
        } else if !self.has_prompt_events {
            let text = Some(typed(content)).filter(|text| !text.is_empty());
            self.possible_prompt = text.or(self.possible_prompt.take());
        }
    }

    fn read_event<'a>(&mut self, event: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        let [kind, message, text, info, item] = event.pick(["type", "message", "text", "info", "item"]);
        let (channel, history) = (Channel::Event, &mut self.history);
        match kind.tag() {
            "user_message" => self.read_prompt_event(channel, message, reading),
            "agent_message" => history.say(channel, PassageKind::Reply, text_of(message), reading),
            "agent_reasoning" => history.say(channel, PassageKind::Thinking, text_of(text), reading),
            "token_count" => self.meter.read_count(info, history, context, reading),
            "exec_command_end" => self.calls.end_command(event, history, reading),
            "mcp_tool_call_end" => self.calls.end_mcp_call(event, history),
            "patch_apply_end" => self.calls.end_patch(event, history, reading),
            "item_completed" => self.read_item(item, reading),
            "thread_settings_applied" => {
                // These settings are whole, and leave out the standard tier. A `turn_context` may never name one.
                self.meter.tier = Tier::Standard;
                self.read_settings(event.get("thread_settings"), context, reading);
            }
            "thread_rolled_back" => history.undo(event.get("num_turns").count().unwrap_or(0) as usize, reading),
            "turn_aborted" if matches!(event.get("reason").tag(), "" | "interrupted") => self.interrupt(reading),
            "collab_agent_spawn_end" => {
                if let [Some(call), Some(agent)] = event.pick(["call_id", "new_thread_id"]).map(Json::id) {
                    calls::add_effect(Fact::SubAgent, agent.into(), &call, history, reading);
                }
            }
            "thread_name_updated" if self.agent_id.is_none() => {
                if let Some((session, name)) = context.session.clone().zip(event.get("thread_name").name()) {
                    reading.push_title(session, PassageKind::Name, name);
                }
            }
            _ => {}
        }
    }

    /// Paginated rollouts have these in place of most other events.
    fn read_item<'a>(&mut self, item: Json<'a>, reading: &mut Reading<'a>) {
        let [kind, content, text, summary] = item.pick(["type", "content", "text", "summary_text"]);
        let (channel, history) = (Channel::Item, &mut self.history);
        match kind.tag() {
            "UserMessage" => self.read_prompt_event(channel, content, reading),
            "AgentMessage" | "Plan" => history.say(channel, PassageKind::Reply, text_of(content.or(text)), reading),
            "Reasoning" => {
                texts_of(summary).for_each(|text| history.say(channel, PassageKind::Thinking, text, reading))
            }
            kind => self.calls.read_item(kind, item, history, reading),
        }
    }

    fn read_prompt_event(&mut self, channel: Channel, content: Json<'_>, reading: &mut Reading<'_>) {
        (self.has_prompt_events, self.possible_prompt) = (true, None);
        self.prompt(channel, typed(content), reading);
    }

    fn prompt(&mut self, channel: Channel, text: String, reading: &mut Reading<'_>) {
        let kind = if self.agent_id.is_some() { PassageKind::Instruction } else { PassageKind::Prompt };
        self.history.say(channel, kind, text.into(), reading);
    }

    /// A turn is stopped once, so the event and the item that both say so share one identity.
    fn interrupt(&self, reading: &mut Reading<'_>) {
        let identity = self.history.identity(self.history.prompts, &["interrupt"]);
        reading.push(Some(identity), Content::Fact(Fact::Interrupt, "".into()));
    }
}

/// Whether an item or an event is a reply, thinking or a call.
fn is_from_the_model(payload: Json<'_>) -> bool {
    let [kind, role] = payload.pick(["type", "role"]).map(Json::tag);
    role == "assistant" || matches!(kind, "agent_message" | "agent_reasoning" | "reasoning") || kind.ends_with("_call")
}

/// What a person typed, of content in the user's role.
fn typed(content: Json<'_>) -> String {
    let blocks: Vec<_> = texts_of(content).collect();
    let own = blocks.iter().filter_map(|block| MACHINE_TEXT.strip(block)).map(without_editor_context);
    join(own.map(Cow::Borrowed)).into_owned()
}

/// The editor's extension puts the open files and the selection above what the person typed.
fn without_editor_context(prompt: &str) -> &str {
    let context = prompt.strip_prefix("# Context from my IDE setup:");
    context.and_then(|context| context.split_once("## My request for Codex:")).map_or(prompt, |(_, typed)| typed.trim())
}

/// A tool's name together with its namespace, as in `mcp__obs__search`.
fn full_name<'a>(namespace: Json<'a>, name: Json<'a>) -> Option<Cow<'a, str>> {
    let name = name.name()?;
    match namespace.name().filter(|namespace| !name.starts_with(&**namespace)) {
        Some(namespace) => Some(format!("{}__{name}", namespace.trim_end_matches('_')).into()),
        None => Some(name),
    }
}

/// The id in `rollout-2026-03-02T09-30-00-ID`, for a file that has lost its first line.
fn thread_in_name(stem: &str) -> &str {
    let id = stem.strip_prefix("rollout-").and_then(|rest| rest.get("2026-03-02T09-30-00-".len()..));
    id.and_then(|id| id.split('_').next()).filter(|id| !id.is_empty()).unwrap_or(stem)
}
