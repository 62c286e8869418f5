//! Claude Code's lines. A fork copies lines, and one reply spans several lines that each repeat its usage,
//! so everything that is counted gets an identity.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::line::{Author, Line};
use super::model_calls::{self, ModelCalls};
use super::prompt::{INTERRUPTION, STOP_FEEDBACK, Typed, summary};
use super::usage::Meter;
use super::{Claude, result};
use crate::agents::agent::Agent;
use crate::agents::content::{text_of, texts_of};
use crate::agents::context::Context;
use crate::agents::formats::{Parser, Unit};
use crate::agents::hook;
use crate::agents::item::{BEFORE_ITS_LINE, Content, Fact, Identity, Passage, PassageKind, Reading, Thread};
use crate::agents::prompt::loaded;
use crate::agents::record::{compaction, push_bounded, recorded_cost};
use crate::agents::tool;
use crate::formats::jsonl::{Json, replace_surrogates};

/// The model of the replies that Claude Code words itself, such as errors.
const SYNTHETIC_MODEL: &str = "<synthetic>";
/// Such a reply stands in where a resumed conversation lacks one.
const PLACEHOLDER: &str = "No response requested.";

/// How the first prompt starts when the person approves a plan and has the context cleared.
const APPROVED_PLAN: &str = "Implement the following plan:";

/// How many sub-agents may report their progress at one time.
const MAX_SUB_AGENTS: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    meter: Meter,
    /// The sub-agents that have reported their progress, each under a hash of its id and of the call that runs it.
    sub_agents: Vec<(i64, Meter)>,
    model_calls: ModelCalls,
    has_prompt: bool,
    /// The last line in the user's role was a slash command of the person's. The next one has the command's text.
    awaits_command_text: bool,
    /// A compaction has been noted, and its summary is yet to come.
    awaits_summary: bool,
    active_skill: Option<String>,
    has_origin: bool,
    /// The session in which this file's plan was made. Some lines of the first turn still carry its id.
    planned_in: Option<String>,
    /// Calls and results without ids, which edited transcripts have, are paired in order.
    unnamed_calls: u32,
    unnamed_results: u32,
}

impl Parser for State {
    fn read<'a>(&mut self, record: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        let mut line = Line::new(record);
        let (stem, parent) = (unit.stem(), parent_by_folder(unit.path, &line));
        if parent.is_some() && line.agent_id.is_none() {
            line.agent_id = Some(stem.trim_start_matches("agent-").to_owned().into());
        }
        let is_foreign = line.session.as_deref().is_some_and(|id| id != stem) && is_uuid(stem);
        if is_foreign && context.session.is_none() && is_approved_plan(&line) {
            self.planned_in = line.session.as_deref().map(str::to_owned);
        }
        let named = line.session.as_deref().map(|id| if self.planned_in.as_deref() == Some(id) { stem } else { id });
        let session = parent.or(named).or(context.session.as_deref()).unwrap_or(stem).to_owned();
        if let Some((kind, key)) = title_kind(line.kind) {
            return read_title(record, kind, key, session, reading);
        }
        if context.session.as_ref() != Some(&session) {
            // Bookkeeping may name sessions that never said anything.
            let is_bookkeeping = line.key.is_none() || is_foreign && matches!(line.kind, "progress" | "system");
            if is_bookkeeping && !line.message.is_object() && line.kind != "relocated" {
                return;
            }
            context.start(&session, Thread { agent: Claude.name(), ..Thread::default() }, reading);
            (self.active_skill, self.has_origin, self.has_prompt) = (None, false, false);
        }
        reading.time = line.time;
        reading.agent_id = line.agent_id.as_deref().map(str::to_owned);
        context.work_in(line.cwd.name(), reading);
        context.set(Fact::Branch, line.branch.name(), reading);
        if let Some(origin) = line.origin.clone().filter(|origin| !self.has_origin && *origin != session) {
            self.has_origin = true;
            reading.push(None, Content::Fact(Fact::Origin, origin));
        }
        match line.kind {
            _ if line.agent_id.as_deref() == Some(model_calls::AGENT_ID) => self.model_calls.read(&line, reading),
            "user" if line.is_compact_summary => self.read_summary(&line, reading),
            "user" => self.read_user(&line, reading),
            "assistant" => self.read_assistant(&line, context, reading),
            "progress" => self.read_progress(record, context, reading),
            "system" => self.read_system(record, &line, reading),
            "pr-link" => read_pull_request(record, &session, reading),
            "cost-state" => read_costs(record, reading),
            "attachment" => read_attachment(&line, reading),
            "relocated" => context.set(Fact::Moved, record.get("relocatedCwd").name(), reading),
            _ => {}
        }
        context.finish(line.key.map(|key| Identity { key, scope: 0 }), reading);
        if let Some(key) = line.alias.filter(|_| !reading.items.is_empty()) {
            reading.push(Some(Identity { key, scope: 1 }), Content::Fact(Fact::Alias, "".into()));
        }
    }
}

impl State {
    fn read_user<'a>(&mut self, line: &Line<'a>, reading: &mut Reading<'a>) {
        let (mut texts, mut author, mut has_results) = (Vec::new(), line.author, false);
        for block in line.message.get("content").one_or_many() {
            let [kind, text, id, content, failed] = block.pick(["type", "text", "tool_use_id", "content", "is_error"]);
            if kind.tag() == "tool_result" {
                // Text beside a result is a remark of the program's, unless the line says otherwise.
                author = if author == Author::Unknown { Author::Other } else { author };
                let id = id.name().or_else(|| self.unnamed_result());
                result::read(line, id, text_of(content.or(text)), failed.is_true(), reading);
                has_results = true;
            } else {
                texts.extend(text.or(block).name());
            }
        }
        if texts.iter().any(|text| text.starts_with(INTERRUPTION)) {
            line.add(Content::Fact(Fact::Interrupt, BEFORE_ITS_LINE.into()), reading);
        }
        for rule in texts.iter().filter(|text| text.starts_with(STOP_FEEDBACK)).flat_map(|text| hook::rules_in(text)) {
            line.add(Content::Fact(Fact::Continued, rule.into()), reading);
        }
        read_typed(line, &texts, author, reading);
        if self.awaits_command_text && author == Author::Program && !texts.is_empty() {
            line.add(loaded(&texts.join("\n")), reading);
        }
        let is_command = reading.items.last().is_some_and(|item| matches!(item.content, Content::Fact(Fact::Skill, _)));
        self.awaits_command_text = is_command && line.agent_id.is_none();
        self.meter.note_input(line, has_results, reading);
        // The first prompt decides. An app that is built on the SDK can mark what a person typed into it.
        if !self.has_prompt && reading.last_passage().is_some_and(|passage| passage.kind == PassageKind::Prompt) {
            self.has_prompt = true;
            let is_program = line.entrypoint.starts_with("sdk") || line.entrypoint == "claude-code-github-action";
            if is_program && author != Author::Person {
                reading.push(None, Content::Fact(Fact::Automated, "".into()));
            }
        }
    }

    /// A `progress` line may hold a whole line of a sub-agent's, whose own file can be missing.
    fn read_progress<'a>(&mut self, record: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        let [data, call] = record.pick(["data", "parentToolUseID"]);
        let [kind, agent_id, nested] = data.pick(["type", "agentId", "message"]);
        if !matches!(kind.tag(), "agent_progress" | "skill_progress") {
            return;
        }
        let Some(agent_id) = agent_id.or(call).id() else { return };
        let line = Line { agent_id: Some(agent_id.clone()), is_progress: true, ..Line::new(nested) };
        reading.time = line.time.or(reading.time);
        reading.agent_id = Some(agent_id.to_string());
        let key = Identity::hash(0, &[&agent_id, call.raw()]);
        let known = self.sub_agents.iter().position(|(known, _)| *known == key);
        let meter = known.map(|index| self.sub_agents.remove(index).1).unwrap_or_default();
        let mut sub_agent = Self { meter, ..Self::default() };
        match line.kind {
            "user" => sub_agent.read_user(&line, reading),
            "assistant" => sub_agent.read_assistant(&line, context, reading),
            _ => {}
        }
        push_bounded(&mut self.sub_agents, (key, sub_agent.meter), MAX_SUB_AGENTS);
        if known.is_none() {
            let (value, call_id) = (agent_id.into_owned(), call.id().map(Cow::into_owned));
            reading.push(Some(Identity { key, scope: 0 }), Content::Effect { fact: Fact::SubAgent, value, call_id });
        }
    }

    fn read_system<'a>(&mut self, record: Json<'a>, line: &Line<'a>, reading: &mut Reading<'a>) {
        let [subtype, details] = record.pick(["subtype", "compactMetadata"]);
        if subtype.tag() == "compact_boundary" {
            line.add(compaction(details.get("preTokens").count()), reading);
            self.awaits_summary = true;
        }
    }

    fn read_summary<'a>(&mut self, line: &Line<'a>, reading: &mut Reading<'a>) {
        // Early releases wrote no boundary.
        if !std::mem::take(&mut self.awaits_summary) {
            line.add(compaction(None), reading);
        }
        let text = text_of(line.message.get("content"));
        line.say(PassageKind::Compaction, summary(&text).map(|text| text.to_owned().into()), reading);
        self.meter.note_input(line, false, reading);
    }

    fn read_assistant<'a>(&mut self, line: &Line<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        let [model, content] = line.message.pick(["model", "content"]);
        let is_synthetic = model.tag() == SYNTHETIC_MODEL;
        if is_synthetic && text_of(content) == PLACEHOLDER {
            return;
        }
        (self.unnamed_results, self.awaits_command_text) = (self.unnamed_calls, false);
        content.one_or_many().for_each(|block| self.read_block(line, block, reading));
        if let Some(skill) = line.active_skill.name().filter(|skill| self.active_skill.as_deref() != Some(skill)) {
            self.active_skill = Some(skill.to_string());
            line.add(Content::Fact(Fact::ActiveSkill, skill), reading);
        }
        if is_synthetic {
            return;
        }
        if line.agent_id.is_none() || context.model.is_none() {
            context.set(Fact::Model, model.name(), reading);
        }
        self.meter.read_reply(line, reading);
    }

    fn read_block<'a>(&mut self, line: &Line<'a>, block: Json<'a>, reading: &mut Reading<'a>) {
        let [kind, text, thinking, id, name, input] = block.pick(["type", "text", "thinking", "id", "name", "input"]);
        match kind.tag() {
            "thinking" => line.say(PassageKind::Thinking, thinking.name(), reading),
            "tool_use" | "server_tool_use" => {
                let id = id.name().unwrap_or_else(|| self.unnamed_call());
                for content in tool::call(&Claude, name.name(), Some(id), replace_surrogates(input.raw())) {
                    line.add(content, reading);
                }
            }
            // A tool that runs on the server, such as the advisor, answers inside the reply.
            kind if kind.ends_with("_tool_result") => {
                let [id, content] = block.pick(["tool_use_id", "content"]);
                let failed = content.get("type").tag().ends_with("_error");
                let text = content.get("error_code").name().unwrap_or_else(|| text_of(content));
                result::read(line, id.name(), text, failed, reading);
            }
            _ => line.say(PassageKind::Reply, text.or(block).name(), reading),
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
    let is_own = id == folder || id.starts_with("agent-") || Some(id) == line.agent_id.as_deref();
    // A real session's id outweighs a folder that someone has merely copied the file to.
    let is_laid_out = (below.starts_with("agent-") || below.starts_with("workflows/")) && !is_uuid(id);
    (is_uuid(folder) || is_own || is_laid_out).then_some(folder)
}

fn is_uuid(id: &str) -> bool {
    id.len() == 36 && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

fn is_approved_plan(line: &Line<'_>) -> bool {
    line.kind == "user" && line.origin.is_none() && text_of(line.message.get("content")).starts_with(APPROVED_PLAN)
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
    if kind != PassageKind::Summary {
        return reading.push_title(session, kind, text);
    }
    // A summary often lies in the file of a later session than the one that it describes.
    let key = Identity::hash(0, &[&leaf.unwrap_or_default()]);
    let identity = Identity { key, scope: Identity::hash(0, &[kind.name(), &text]) };
    reading.push(Some(identity), Content::Passage(Passage::new(kind, text)));
}

fn read_pull_request<'a>(record: Json<'a>, session: &str, reading: &mut Reading<'a>) {
    if let Some(url) = record.get("prUrl").id() {
        let identity = Identity { key: Identity::hash(0, &[session, &url]), scope: 0 };
        reading.push(Some(identity), Content::Fact(Fact::PullRequest, url));
    }
}

fn read_costs(record: Json<'_>, reading: &mut Reading<'_>) {
    let [models, has_unknown] = record.pick(["modelUsage", "hasUnknownModelCost"]);
    // Claude Code then had no price either, and its figure is a guess.
    if has_unknown.is_true() {
        return;
    }
    for (model, usage) in models.members() {
        if let Some(dollars) = recorded_cost(usage.get("costUSD")) {
            reading.push(None, Content::Fact(Fact::ModelCost, format!("{model}\t{dollars}").into()));
        }
    }
}

fn read_attachment<'a>(line: &Line<'a>, reading: &mut Reading<'a>) {
    let [kind, prompt, mode, skills, origin, is_meta] =
        line.attachment.pick(["type", "prompt", "commandMode", "skills", "origin", "isMeta"]);
    match kind.tag() {
        "queued_command" if matches!(mode.tag(), "" | "prompt") && !is_meta.is_true() => {
            read_typed(line, &texts_of(prompt).collect::<Vec<_>>(), Author::of_origin(origin), reading);
        }
        "invoked_skills" => {
            for skill in skills.items().filter_map(|skill| skill.get("name").name()) {
                line.add(Content::Fact(Fact::ActiveSkill, skill), reading);
            }
        }
        _ => {}
    }
}

fn read_typed<'a>(line: &Line<'a>, texts: &[Cow<'a, str>], author: Author, reading: &mut Reading<'a>) {
    let typed = (author != Author::Program).then(|| Typed::read(texts, author == Author::Person));
    let Some(Typed { text, skill }) = typed.flatten() else { return };
    let is_prompt =
        line.agent_id.is_none() && (author == Author::Person || author == Author::Unknown && text != "Warmup");
    // Lines form a tree, so a prompt that follows the same line as an earlier one replaces that one.
    if let Some(parent) = line.parent.id().filter(|_| is_prompt) {
        reading.push(None, Content::Fact(Fact::Checkpoint, parent));
    }
    line.say(if is_prompt { PassageKind::Prompt } else { PassageKind::Instruction }, Some(text.into()), reading);
    if let Some(skill) = skill {
        line.add(Content::Fact(Fact::Skill, skill.into()), reading);
    }
}
