//! Claude Code's lines. A fork copies lines with their `uuid`, and one reply spans several lines that
//! each repeat its usage, so everything that is counted gets an identity.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Claude;
use crate::agents::agent::{Agent, Parser, Unit};
use crate::agents::content::{text_of, texts_of};
use crate::agents::context::Context;
use crate::agents::item::{Content, Fact, Identity, Passage, PassageKind, Reading, Request, Thread, Tokens};
use crate::agents::prompt::Typed;
use crate::agents::tool;
use crate::formats::jsonl::{Json, Time, replace_surrogates};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// The last reply's key and tokens: its next line need not say the same again.
    reply: Option<(i64, Option<Tokens>)>,
    active_skill: Option<String>,
    /// Calls and results without ids, which edited transcripts have, are paired in order.
    unnamed_calls: u32,
    unnamed_results: u32,
}

/// The members of a record that matter. `toolUseResult`, which repeats the result, is not among them.
struct Line<'a> {
    kind: &'a str,
    session: Option<Cow<'a, str>>,
    /// The hash of the line's `uuid`.
    key: Option<i64>,
    time: Option<Time>,
    agent_id: Option<Cow<'a, str>>,
    cwd: Json<'a>,
    branch: Json<'a>,
    message: Json<'a>,
    attachment: Json<'a>,
    request: Json<'a>,
    active_skill: Json<'a>,
    injected: bool,
}

impl<'a> Line<'a> {
    fn new(record: Json<'a>) -> Self {
        let [kind, session, uuid, time, cwd, branch, message, attachment, request, active_skill, flags @ ..] = record
            .pick([
                "type",
                "sessionId",
                "uuid",
                "timestamp",
                "cwd",
                "gitBranch",
                "message",
                "attachment",
                "requestId",
                "attributionSkill",
                "agentId",
                "isSidechain",
                "isMeta",
                "isCompactSummary",
            ]);
        let [agent_id, sidechain, meta, compaction] = flags;
        Self {
            kind: kind.tag(),
            // Redacting a transcript leaves placeholders such as `[some text]`, which start no session.
            session: session.id().filter(|id| !id.contains(' ')),
            key: uuid.name().map(|uuid| Identity::hash(0, &[&uuid])),
            time: Time::read(time),
            // The first layout kept sub-agents in their parent's file, without ids.
            agent_id: agent_id.id().or(sidechain.is_true().then(|| "sidechain".into())),
            cwd,
            branch,
            message,
            attachment,
            request,
            active_skill,
            injected: meta.is_true() || compaction.is_true(),
        }
    }

    /// Adds an item that is a copy of any other with this line's `uuid`, the same place and the same text.
    fn add(&self, content: Content<'a>, reading: &mut Reading<'a>) {
        let (kind, text) = match &content {
            Content::Passage(passage) => (passage.kind.role().unwrap_or_default(), &*passage.text),
            Content::Fact(fact, value) => (fact.name(), &**value),
            Content::Thread(_) | Content::Request(_) => ("", ""),
        };
        let Some(key) = self.key else { return reading.push(None, content) };
        // Chaining the blocks of a line tells apart two that say the same.
        let previous = reading.items.last().and_then(|item| item.identity).map_or(0, |identity| identity.scope);
        reading.push(Some(Identity { key, scope: Identity::hash(previous, &[kind, text]) }), content);
    }

    fn say(&self, kind: PassageKind, text: Option<Cow<'a, str>>, reading: &mut Reading<'a>) {
        if let Some(text) = text {
            self.add(Content::Passage(Passage::new(kind, text)), reading);
        }
    }
}

impl Parser for State {
    fn read<'a>(&mut self, record: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        let mut line = Line::new(record);
        let parent = parent_by_folder(unit.path, &line);
        if parent.is_some() && line.agent_id.is_none() {
            line.agent_id = Some(unit.stem().trim_start_matches("agent-").to_owned().into());
        }
        let session =
            parent.or(line.session.as_deref()).or(context.session.as_deref()).unwrap_or(unit.stem()).to_owned();
        if let Some((kind, key)) = title_kind(line.kind) {
            return read_title(record, kind, key, session, reading);
        }
        if context.session.as_ref() != Some(&session) {
            // Bookkeeping may name sessions that never said anything.
            if line.key.is_none() && !line.message.is_object() {
                return;
            }
            let thread = Thread { agent: Claude.name(), id: None, parent: None, origin: None, scope: None };
            context.start(&session, thread, reading);
            self.active_skill = None;
        }
        reading.time = line.time;
        reading.agent_id = line.agent_id.as_deref().map(str::to_owned);
        context.set(Fact::Cwd, line.cwd.name(), reading);
        context.set(Fact::Branch, line.branch.name(), reading);
        match line.kind {
            "user" => self.read_user(&line, reading),
            "assistant" => self.read_assistant(&line, context, reading),
            "attachment" => read_attachment(&line, reading),
            _ => {}
        }
        context.finish(line.key.map(|key| Identity { key, scope: 0 }), reading);
    }
}

impl State {
    fn read_user<'a>(&mut self, line: &Line<'a>, reading: &mut Reading<'a>) {
        let (mut texts, mut has_result) = (Vec::new(), false);
        for block in line.message.get("content").one_or_many() {
            let [kind, text, id, content, failed] = block.pick(["type", "text", "tool_use_id", "content", "is_error"]);
            if kind.tag() == "tool_result" {
                has_result = true;
                let id = id.name().or_else(|| self.unnamed_result());
                line.add(Content::Passage(tool::result(id, text_of(content.or(text)), failed.is_true())), reading);
            } else if !line.injected {
                texts.extend(text.or(block).name());
            }
        }
        read_typed(line, texts.into_iter(), has_result, reading);
    }

    fn read_assistant<'a>(&mut self, line: &Line<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        let [id, model, content, usage] = line.message.pick(["id", "model", "content", "usage"]);
        self.unnamed_results = self.unnamed_calls;
        for block in content.one_or_many() {
            let [kind, text, thinking, id, name, input] =
                block.pick(["type", "text", "thinking", "id", "name", "input"]);
            match kind.tag() {
                "thinking" => line.say(PassageKind::Thinking, thinking.name(), reading),
                "tool_use" | "server_tool_use" => {
                    let id = id.name().unwrap_or_else(|| self.unnamed_call());
                    for content in tool::call(&Claude, name.name(), Some(id), replace_surrogates(input.raw())) {
                        line.add(content, reading);
                    }
                }
                _ => line.say(PassageKind::Reply, text.or(block).name(), reading),
            }
        }
        if let Some(skill) = line.active_skill.name().filter(|skill| self.active_skill.as_deref() != Some(skill)) {
            self.active_skill = Some(skill.to_string());
            line.add(Content::Fact(Fact::ActiveSkill, skill), reading);
        }
        // Claude Code words some errors as replies of a model by this name, though none was asked.
        if model.tag() == "<synthetic>" {
            return;
        }
        if line.agent_id.is_none() || context.model.is_none() {
            context.set(Fact::Model, model.name(), reading);
        }
        // A copy may have lost its request id, so that only stands in for a missing message id.
        let named = id.or(line.request).id().map(|id| Identity::hash(0, &[&id]));
        let (key, tokens) = (named.or(line.key), tokens(usage));
        let said = key.map(|key| (key, tokens));
        if said.is_none() || std::mem::replace(&mut self.reply, said) != said {
            let reply = Request { model: model.name().map(Cow::into_owned), tokens, prompt: None };
            reading.push(key.map(|key| Identity { key, scope: 0 }), Content::Request(reply));
        }
    }

    fn unnamed_call(&mut self) -> Cow<'static, str> {
        self.unnamed_calls += 1;
        format!("unnamed-{}", self.unnamed_calls).into()
    }

    fn unnamed_result(&mut self) -> Option<Cow<'static, str>> {
        (self.unnamed_results < self.unnamed_calls).then(|| {
            self.unnamed_results += 1;
            format!("unnamed-{}", self.unnamed_results).into()
        })
    }
}

/// A file under `<session>/subagents/` belongs to that session, even if its lines have an id of their own.
fn parent_by_folder<'p>(path: &'p str, line: &Line<'_>) -> Option<&'p str> {
    let (above, below) = path.rsplit_once("/subagents/")?;
    let folder = above.rsplit('/').next()?;
    let Some(id) = line.session.as_deref() else { return Some(folder) };
    let is_uuid = |id: &str| id.len() == 36 && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_own = id == folder || id.starts_with("agent-") || Some(id) == line.agent_id.as_deref();
    // A real session's id outweighs a folder that someone has merely copied the file to.
    let is_laid_out = (below.starts_with("agent-") || below.starts_with("workflows/")) && !is_uuid(id);
    (is_uuid(folder) || is_own || is_laid_out).then_some(folder)
}

fn title_kind(line_type: &str) -> Option<(PassageKind, &'static str)> {
    match line_type {
        "custom-title" => Some((PassageKind::Name, "customTitle")),
        "ai-title" => Some((PassageKind::Title, "aiTitle")),
        "summary" => Some((PassageKind::Summary, "summary")),
        _ => None,
    }
}

fn read_title<'a>(record: Json<'a>, kind: PassageKind, key: &str, session: String, reading: &mut Reading<'a>) {
    let [text, leaf] = record.pick([key, "leafUuid"]).map(Json::name);
    let Some(text) = text else { return };
    // A summary often lies in the file of a later session than the one that it describes.
    let (key, session) = match kind {
        PassageKind::Summary => (Identity::hash(0, &[&leaf.unwrap_or_default()]), None),
        _ => (Identity::hash(0, &[&session]), Some(session)),
    };
    reading.session = session;
    let identity = Identity { key, scope: Identity::hash(0, &[kind.name(), &text]) };
    reading.push(Some(identity), Content::Passage(Passage::new(kind, text)));
}

fn read_attachment<'a>(line: &Line<'a>, reading: &mut Reading<'a>) {
    let [kind, prompt, mode, skills] = line.attachment.pick(["type", "prompt", "commandMode", "skills"]);
    match kind.tag() {
        "queued_command" if matches!(mode.tag(), "" | "prompt") => read_typed(line, texts_of(prompt), false, reading),
        "invoked_skills" => {
            for skill in skills.items().filter_map(|skill| skill.get("name").name()) {
                line.add(Content::Fact(Fact::ActiveSkill, skill), reading);
            }
        }
        _ => {}
    }
}

fn read_typed<'a>(line: &Line<'a>, texts: impl Iterator<Item = Cow<'a, str>>, aside: bool, reading: &mut Reading<'a>) {
    let Some(Typed { text, skill }) = Typed::read(texts) else { return };
    let by_person = !aside && line.agent_id.is_none() && text != "Warmup";
    line.say(if by_person { PassageKind::Prompt } else { PassageKind::Instruction }, Some(text.into()), reading);
    if let Some(skill) = skill {
        line.add(Content::Fact(Fact::Skill, skill.into()), reading);
    }
}

fn tokens(usage: Json<'_>) -> Option<Tokens> {
    let [input, cached, cache_write, output] = usage
        .pick(["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"])
        .map(|count| count.count().unwrap_or_default());
    usage.is_object().then_some(Tokens { input, cached, cache_write, output })
}
