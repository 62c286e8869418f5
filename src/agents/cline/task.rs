//! A task of Cline's extension before 4.0: a list of messages in Anthropic's form, without ids or times.
//!
//! A session that resumes a task starts with a copy of its messages. So each is known by what it says, and the
//! version that has times beside it counts.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashMap;

use super::markup::{self, Piece};
use super::panel::{self, Panel, Spent};
use super::{Cline, TASK, read_companion, tools};
use crate::agents::content::{text_of, texts_of};
use crate::agents::disk::names_upward;
use crate::agents::formats::Unit;
use crate::agents::item::{Fact, Failure, Identity, PassageKind, Reading, Request};
use crate::agents::record::Revision;
use crate::agents::writer::Writer;
use crate::formats::jsonl::{Json, Time};

/// The program ends a reply with this when the person stops it.
const INTERRUPTION: &str = "[Response interrupted by user]";

struct Task<'a, 'w, 'e> {
    id: &'a str,
    writer: &'w mut Writer<'e>,
    panel: Panel<'a>,
    has_panel: bool,
    /// How often each content has come so far.
    seen: HashMap<i64, u32>,
    /// The id and the tool of each call of the last reply that has no result yet.
    open_calls: VecDeque<(String, String)>,
}

pub fn is_task(messages: Json<'_>) -> bool {
    let first = messages.items().next().unwrap_or_default();
    let is_opening = |text: Cow<'_, str>| text.contains("<task>") || text.starts_with("<environment_details>");
    first.get("role").tag() == "user" && texts_of(first.get("content")).any(is_opening)
}

pub fn read(messages: Json<'_>, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
    let messages: Vec<Json<'_>> = messages.items().collect();
    let [name, folder] = names_upward(unit.location);
    let id = if name.starts_with(TASK) { folder } else { unit.stem() };
    let (entries, damage) = read_companion(&unit.location.with_file_name(panel::FILE));
    let (metadata, _) = read_companion(&unit.location.with_file_name(panel::METADATA));
    let replies = messages.iter().filter(|message| is_reply(**message)).count();
    let panel = Panel::read(Json::checked(&entries), Json::checked(&metadata), replies);
    let mut writer = Writer::begin(&Cline, (id, None), panel.prompts.front().and_then(|(time, _)| *time), each);
    let mut texts = messages.iter().filter(|message| !is_reply(**message)).flat_map(|it| texts_of(it.get("content")));
    writer.set(Fact::Cwd, texts.find_map(|text| Some(markup::working_folder(&text)?.to_owned().into())));
    if writer.time.is_none() {
        writer.mark(Fact::Undated, "");
    }
    read_messages(id, &messages, panel, &mut writer);
    damage
}

pub fn read_messages<'a>(id: &'a str, messages: &[Json<'_>], panel: Panel<'a>, writer: &mut Writer<'_>) {
    let has_panel = !panel.prompts.is_empty();
    let mut task = Task { id, writer, panel, has_panel, seen: HashMap::default(), open_calls: VecDeque::new() };
    for &message in messages {
        if is_reply(message) { task.read_reply(message) } else { task.read_user(message.get("content")) }
    }
    task.add_prompts_until(None);
    let Panel { requests, other_requests, end, .. } = task.panel;
    for Spent { time, request, .. } in
        requests.into_iter().chain(other_requests).filter(|it| it.request.tokens.is_some())
    {
        writer.enter(&[id, &time.map_or(0, Time::milliseconds).to_string()], time);
        writer.request(Request { model: request.model.or_else(|| writer.model()), is_auxiliary: true, ..request });
    }
    writer.lasts_until(end);
}

fn is_reply(message: Json<'_>) -> bool {
    message.get("role").tag() == "assistant"
}

impl Task<'_, '_, '_> {
    /// Starts the record with this content, and returns its key.
    fn enter(&mut self, content: &[&str], time: Option<Time>) -> String {
        let hash = Identity::hash(0, content);
        let repeats = self.seen.entry(hash).and_modify(|repeats| *repeats += 1).or_default();
        let key = format!("{hash:x}-{repeats}");
        self.writer.enter_revision(&[self.id, &key], time, Revision::Number(self.has_panel.into()));
        key
    }

    fn add_prompt(&mut self, text: &str, time: Option<Time>) {
        self.enter(&["prompt", text.trim()], time);
        self.writer.say(PassageKind::Prompt, text);
    }

    /// Adds the panel's prompts up to a time, or all that are left.
    fn add_prompts_until(&mut self, limit: Option<Time>) {
        while let Some((time, text)) = self.panel.prompts.pop_front_if(|(time, _)| limit.is_none() || *time <= limit) {
            self.add_prompt(&text, time);
        }
    }

    /// A result is a block of its own, or a heading and the texts after it, even where the call was a block.
    fn read_user(&mut self, content: Json<'_>) {
        let (mut results, mut typed) = (Vec::<(Option<String>, String, bool)>::new(), Vec::new());
        let mut is_in_result = false;
        for block in content.one_or_many() {
            let [id, inner, is_error] = block.pick(["tool_use_id", "content", "is_error"]);
            let text = text_of(inner.or(block));
            typed.extend(markup::typed(&text).map(str::to_owned));
            if id.exists() || markup::result(&text).is_some() || markup::is_skipped(&text) {
                results.push((id.name().map(Cow::into_owned), text.into_owned(), is_error.is_true()));
                is_in_result = !id.exists();
            } else if markup::is_added(&text) {
                is_in_result = false;
            } else if let (true, Some((_, result, _))) = (is_in_result, results.last_mut()) {
                result.extend(["\n", &text]);
            }
        }
        for (id, text, is_error) in results {
            self.add_result(id.as_deref(), &text, is_error);
        }
        if !self.has_panel {
            typed.iter().for_each(|text| self.add_prompt(text, None));
        }
    }

    fn add_result(&mut self, id: Option<&str>, text: &str, is_error: bool) {
        let (tool, text) = markup::result(text).map_or((None, text), |(tool, output)| (Some(tool), output));
        let is_its_call = |(own_id, own_tool): &(String, String)| match (id, tool) {
            (Some(id), _) => own_id == id,
            (None, tool) => tool.is_none_or(|tool| own_tool == tool),
        };
        let Some((id, _)) = self.open_calls.iter().position(is_its_call).and_then(|at| self.open_calls.remove(at))
        else {
            return;
        };
        // A result is there by the time that anything else happens.
        let next = [self.panel.prompts.front().map(|it| it.0), self.panel.requests.front().map(|it| it.time)];
        self.enter(&["result", &id], next.into_iter().flatten().min().flatten().or(self.panel.end));
        let failure = markup::failure(text).or(if is_error { Some(Failure::Error) } else { None });
        self.writer.result(&id, markup::without_frame(text), failure, None);
    }

    fn read_reply(&mut self, message: Json<'_>) {
        let [content, model] = message.pick(["content", "modelInfo"]);
        let (time, request) = self.panel.requests.pop_front().map(|it| (it.time, it.request)).unwrap_or_default();
        self.add_prompts_until(time);
        let ids: Vec<&str> = content.items().map(|block| block.get("id").tag()).filter(|id| !id.is_empty()).collect();
        let key = self.enter(&["reply", &text_of(content), &ids.concat()], time);
        self.writer.set(Fact::Model, model.get("modelId").name().or(request.model.clone().map(Cow::Owned)));
        self.open_calls.clear();
        let mut is_interrupted = false;
        for block in content.one_or_many() {
            let [kind, text, thinking, id, tool, input] =
                block.pick(["type", "text", "thinking", "id", "name", "input"]);
            if kind.tag() == "tool_use" {
                self.add_call(id.name().unwrap_or_default().into(), tool.tag(), &tools::input(input));
            }
            self.writer.say(PassageKind::Thinking, &thinking.text().unwrap_or_default());
            let text = text.or(block).text().unwrap_or_default();
            is_interrupted |= text.ends_with(INTERRUPTION);
            for piece in markup::pieces(text.rsplit_once("[Response interrupted by ").map_or(&text, |(said, _)| said)) {
                match piece {
                    Piece::Text(text) => self.writer.say(PassageKind::Reply, text),
                    Piece::Thinking(text) => self.writer.say(PassageKind::Thinking, text),
                    Piece::Call(tool, input) => self.add_call(format!("{key}.{}", self.open_calls.len()), tool, &input),
                }
            }
        }
        self.writer.request(Request { model: self.writer.model(), ..request });
        if is_interrupted {
            self.writer.fact(Fact::Interrupt, "");
        }
    }

    /// Some tools only carry the model's words to the person, or its summary to itself.
    fn add_call(&mut self, id: String, tool: &str, input: &str) {
        let argument = |name| Json::checked(input).get(name).text().unwrap_or_default();
        match tool {
            "attempt_completion" => self.writer.say(PassageKind::Reply, &argument("result")),
            "ask_followup_question" => self.writer.say(PassageKind::Reply, &argument("question")),
            "plan_mode_respond" | "plan_mode_response" | "act_mode_respond" => {
                self.writer.say(PassageKind::Reply, &argument("response"));
            }
            "summarize_task" | "condense" => self.writer.compaction(None, &argument("context")),
            _ => {
                self.writer.call(&id, tool, input, None);
                self.open_calls.push_back((id, tool.to_owned()));
            }
        }
    }
}
