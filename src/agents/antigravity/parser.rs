//! What the steps of a conversation say. Calls have no ids: a reply's results are the steps that follow it, in order.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::steps::{Step, USER_INPUT};
use super::{Antigravity, FULL, GENERATED, result, workspace};
use crate::agents::disk::names_upward;
use crate::agents::editor::model_of_label;
use crate::agents::formats::Unit;
use crate::agents::item::{Fact, Failure, PassageKind, Reading, Request, Tokens};
use crate::agents::prompt::element;
use crate::agents::record::counts;
use crate::agents::writer::Writer;
use crate::formats::jsonl::{Json, replace_surrogates};

const REPLY: &str = "PLANNER_RESPONSE";

struct Conversation<'s, 'e> {
    writer: Writer<'e>,
    /// The arguments of its calls may be encoded twice.
    is_cut: bool,
    /// The id and the tool of each call of the last reply that has no result yet.
    open_calls: VecDeque<(String, String)>,
    /// The last message of each background task, which has its output.
    tasks: HashMap<&'s str, &'s str>,
    has_checkpoint: bool,
}

pub fn read(steps: &[Step<'_>], unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) {
    let Some(first) = steps.first() else { return };
    let (id, is_cut) = match names_upward(unit.location) {
        [name, _, GENERATED, id] => (id, !name.starts_with(FULL)),
        _ => (unit.stem(), true),
    };
    let parent = parent(steps);
    let mut conversation = Conversation {
        writer: Writer::begin(&Antigravity, (id, parent), first.time, each),
        is_cut,
        open_calls: VecDeque::new(),
        tasks: steps.iter().filter_map(Step::message).collect(),
        has_checkpoint: false,
    };
    let key = workspace::key(unit.location, conversation.first_folder(steps));
    conversation.writer.set(Fact::FolderKey, Some(key.into()));
    for step in steps {
        conversation.writer.enter(&[id, &step.index.to_string(), step.line.get("created_at").raw()], step.time);
        match (step.kind, step.source, step.message()) {
            (.., Some((sender, text))) if Some(sender) == parent => conversation.writer.say(PassageKind::Prompt, text),
            (USER_INPUT, source, _) if !source.starts_with("SYSTEM") => conversation.read_prompt(step),
            (REPLY, ..) => conversation.read_reply(step),
            ("CHECKPOINT", ..) => conversation.read_checkpoint(step),
            ("ERROR_MESSAGE", ..) | (_, "MODEL", None) => conversation.read_result(step),
            (kind, ..) => conversation.writer.pass_over(kind),
        }
    }
    conversation.writer.lasts_until(steps.last().and_then(|step| step.time));
}

/// A sub-agent's conversation opens with a message from its parent, where any other has a prompt.
fn parent<'s>(steps: &'s [Step<'_>]) -> Option<&'s str> {
    let opening = steps.iter().take_while(|step| !matches!(step.kind, USER_INPUT | REPLY));
    let mut senders = opening.filter_map(Step::message).map(|(sender, _)| sender);
    senders.find(|sender| *sender != "system" && !sender.contains("task-"))
}

impl Conversation<'_, '_> {
    /// The first folder in which a command ran, unless that is one of Antigravity's own.
    fn first_folder(&self, steps: &[Step<'_>]) -> Option<String> {
        let calls = steps.iter().flat_map(|step| step.line.get("tool_calls").items());
        let mut folders = calls.filter_map(|call| Some(Json::checked(&self.input(call)).get("Cwd").id()?.into_owned()));
        folders.find(|folder| !folder.starts_with('.') && !workspace::is_its_own(folder))
    }

    fn read_prompt(&mut self, step: &Step<'_>) {
        const END: &str = "</USER_REQUEST>";
        let (request, added) = step.content.rsplit_once(END).unwrap_or((&step.content, ""));
        let request = request.split_once("<USER_REQUEST>").map_or(request, |(_, request)| request);
        self.open_calls.clear();
        self.writer.mark(Fact::Checkpoint, &step.index.to_string());
        self.writer.say(PassageKind::Prompt, request);
        self.writer.set(Fact::Model, chosen_model(added).map(Cow::Owned));
    }

    fn read_reply(&mut self, step: &Step<'_>) {
        let [thinking, calls, model, output, status] =
            step.line.pick(["thinking", "tool_calls", "model", "output_tokens", "status"]);
        self.writer.set(Fact::Model, model.name());
        self.writer.say(PassageKind::Thinking, &thinking.text().unwrap_or_default());
        self.writer.say(PassageKind::Reply, &step.content);
        self.open_calls.clear();
        for (call, number) in calls.items().zip(1..) {
            // An index comes again after a rewind, but not at the same time.
            let id = format!("{}.{number}-{}", step.index, step.time.map_or(0, |time| time.milliseconds() / 1000));
            let tool = call.get("name").name().unwrap_or_default();
            self.writer.call(&id, &tool, &self.input(call), None);
            self.open_calls.push_back((id, tool.into_owned()));
        }
        let [input, cached, output_tokens] = counts(step.line, ["input_tokens", "cache_read_tokens", "output_tokens"]);
        let tokens = output.count().map(|_| Tokens { input, cached, cache_write: 0, output: output_tokens });
        self.writer.request(Request { model: self.writer.model(), tokens, ..Request::default() });
        if result::is_cancelled(status) && self.writer.agent_id.is_none() {
            self.writer.fact(Fact::Interrupt, "");
        }
    }

    fn read_result(&mut self, step: &Step<'_>) {
        // Up to August 2026 a result's type names its tool, which helps where an earlier result is missing.
        let place = self.open_calls.iter().position(|(_, tool)| tool.eq_ignore_ascii_case(step.kind));
        let Some((id, tool)) = self.open_calls.drain(..self.open_calls.len().min(place.unwrap_or(0) + 1)).next_back()
        else {
            return self.writer.pass_over(step.kind);
        };
        let outcome = result::read(step, tool == "run_command", &self.tasks);
        self.writer.result(&id, &outcome.text, outcome.failure, outcome.seconds);
        if tool == "invoke_subagent" {
            result::sub_agents(&outcome.text).for_each(|agent_id| self.writer.effect(&id, Fact::SubAgent, agent_id));
        }
        if outcome.failure == Some(Failure::Cancellation)
            && self.open_calls.is_empty()
            && self.writer.agent_id.is_none()
        {
            self.writer.fact(Fact::Interrupt, "");
        }
    }

    /// The first checkpoint is written after the first reply, however short, and only serves as a title.
    fn read_checkpoint(&mut self, step: &Step<'_>) {
        let objective = step.content.split_once("# USER Objective:").map(|(_, rest)| rest.trim_start());
        if !self.has_checkpoint
            && let Some(title) = objective.and_then(|rest| rest.lines().next())
        {
            self.writer.title(title);
        }
        if self.has_checkpoint || objective.is_none() {
            let start = step.content.find("\n# ").unwrap_or(0);
            self.writer.compaction(None, &step.content[start..]);
        }
        self.has_checkpoint = true;
    }

    /// A call's arguments. In `transcript.jsonl` each value is a string that holds the real value as JSON.
    fn input<'a>(&self, call: Json<'a>) -> Cow<'a, str> {
        let arguments = call.get("args");
        if !self.is_cut || !arguments.members().any(|(_, value)| value.tag().starts_with("\\\"")) {
            return replace_surrogates(arguments.raw());
        }
        let decode = |value: Json<'_>| {
            let text = value.text().unwrap_or(value.raw().into());
            // A long string is cut, and can lose its closing quote.
            let parse = |json: &str| serde_json::from_str(&replace_surrogates(json)).ok();
            parse(&text)
                .or_else(|| parse(&format!("{}\"", text.replace('\n', "\\n"))))
                .unwrap_or(Value::String(text.into()))
        };
        let decoded: Map<String, Value> = arguments.members().map(|(key, value)| (key.into(), decode(value))).collect();
        Value::Object(decoded).to_string().into()
    }
}

/// The model out of "The user changed setting `Model Selection` from None to Gemini 3.1 Pro (Low). No need…".
fn chosen_model(added: &str) -> Option<String> {
    let change = element(added, "USER_SETTINGS_CHANGE")?.split_once("`Model Selection`")?.1;
    model_of_label(change.split_once(" to ")?.1.split(". ").next()?.trim_end_matches('.'))
}
