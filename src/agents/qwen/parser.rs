//! The lines of a session of Qwen Code.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Qwen;
use crate::agents::agent::Agent;
use crate::agents::content::join;
use crate::agents::context::Context;
use crate::agents::formats::{Parser, Unit};
use crate::agents::genai;
use crate::agents::item::{Content, Fact, Failure, Identity, PassageKind, Reading, Request, Thread, Tokens};
use crate::agents::record::{Record, counts};
use crate::formats::jsonl::{Json, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// The person has stopped this turn. Each of its open calls says so.
    is_interrupted: bool,
}

impl Parser for State {
    fn read<'a>(&mut self, line: Json<'a>, _: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        let [kind, id, session, time, agent_id, cwd, branch, copied] =
            line.pick(["type", "uuid", "sessionId", "timestamp", "agentId", "cwd", "gitBranch", "forkedFrom"]);
        let [origin, original] = copied.pick(["sessionId", "messageUuid"]);
        if context.session.is_none() {
            let Some(session) = session.id() else { return };
            let origin = origin.id().filter(|origin| *origin != session).map(Cow::into_owned);
            context.start(&session, Thread { agent: Qwen.name(), origin, ..Thread::default() }, reading);
        }
        reading.time = Time::read(time);
        reading.agent_id = agent_id.id().map(Cow::into_owned);
        context.set(Fact::Cwd, cwd.name(), reading);
        context.set(Fact::Branch, branch.name(), reading);
        let mut record = Record::with_id(original.or(id).or(line).raw(), time);
        match kind.tag() {
            "user" => self.read_user(line, &mut record, reading),
            "assistant" => read_reply(line, &mut record, context, reading),
            "tool_result" => self.read_results(line, &mut record, reading),
            "system" => read_system(line, context, reading),
            _ => {}
        }
        context.finish(record.identity(), reading);
    }
}

impl State {
    fn read_user<'a>(&mut self, line: Json<'a>, record: &mut Record, reading: &mut Reading<'a>) {
        let [subtype, provenance, message, payload] = line.pick(["subtype", "provenance", "message", "systemPayload"]);
        let kind = match (subtype.tag(), provenance.tag()) {
            ("notification" | "goal_runtime", _) => return,
            ("" | "mid_turn_user_message" | "realtime_message", "" | "real_user") if reading.agent_id.is_none() => {
                PassageKind::Prompt
            }
            _ => PassageKind::Instruction,
        };
        let text = payload.get("displayText").name().or_else(|| genai::typed(message.get("parts")).map(Cow::Owned));
        if kind == PassageKind::Prompt && text.is_some() {
            self.is_interrupted = false;
            add_checkpoint(line, reading);
        }
        record.say(kind, text, reading);
    }

    fn read_results<'a>(&mut self, line: Json<'a>, record: &mut Record, reading: &mut Reading<'a>) {
        let [message, details] = line.pick(["message", "toolCallResult"]);
        let [call, status, shown] = details.pick(["callId", "status", "resultDisplay"]);
        for result in message.get("parts").items().map(|part| part.get("functionResponse")).filter(|it| it.exists()) {
            let [id, tool, response] = result.pick(["id", "name", "response"]);
            let (id, outcome) = (id.or(call), genai::outcome(tool.tag(), status.tag(), response));
            let is_stopped = outcome.failure == Some(Failure::Cancellation) && reading.agent_id.is_none();
            record.result(id, outcome, reading);
            let sub_agent = shown.get("subagentName").id().map(|name| format!("{name}-{}", id.tag()).into());
            record.sub_agent(id, sub_agent, reading);
            record.diff(id, shown.get("fileDiff"), reading);
            if is_stopped && !std::mem::replace(&mut self.is_interrupted, true) {
                record.fact(Fact::Interrupt, "", reading);
            }
        }
    }
}

fn read_reply<'a>(line: Json<'a>, record: &mut Record, context: &mut Context, reading: &mut Reading<'a>) {
    let [message, model, usage] = line.pick(["message", "model", "usageMetadata"]);
    let parts = message.get("parts");
    context.set(Fact::Model, model.name(), reading);
    record.say(PassageKind::Thinking, Some(join(genai::texts(parts, true))), reading);
    record.say(PassageKind::Reply, Some(join(genai::texts(parts, false))), reading);
    for call in parts.items().map(|part| part.get("functionCall")).filter(|call| call.exists()) {
        record.call(&Qwen, call.pick(["id", "name", "args"]), reading);
    }
    let figures =
        counts(usage, ["promptTokenCount", "cachedContentTokenCount", "candidatesTokenCount", "totalTokenCount"]);
    match reading.agent_id.clone() {
        // A sub-agent's calls are lines of their own, which are no further requests.
        Some(_) if !usage.is_object() => {}
        Some(agent_id) => add_sub_agent_request(&agent_id, model, figures, context, reading),
        None => record.request(request(model, usage.is_object().then_some(figures)), reading),
    }
}

fn read_system<'a>(line: Json<'a>, context: &Context, reading: &mut Reading<'a>) {
    let [subtype, payload, copied] = line.pick(["subtype", "systemPayload", "forkedFrom"]);
    match subtype.tag() {
        "custom_title" => {
            let [title, source] = payload.pick(["customTitle", "titleSource"]);
            let kind = if source.tag() == "auto" { PassageKind::Title } else { PassageKind::Name };
            if let Some((session, title)) = context.session.clone().zip(title.text()) {
                reading.push_title(session, kind, title);
            }
        }
        "rewind" => add_checkpoint(line, reading),
        // Telemetry repeats the other lines. It is read only because it alone names the model of a task's sub-agent.
        "ui_telemetry" if !copied.exists() => {
            let event = payload.get("uiEvent");
            let [name, agent_id, task, model] =
                event.pick(["event.name", "subagent_id", "subagent_task_name", "model"]);
            let keys = ["input_token_count", "cached_content_token_count", "output_token_count", "total_token_count"];
            if let Some(agent_id) = agent_id.id().filter(|_| task.exists() && name.tag().ends_with(".api_response")) {
                add_sub_agent_request(&agent_id, model, counts(event, keys), context, reading);
            }
        }
        _ => {}
    }
}

/// Lines form a tree, so one that follows the same line as an earlier prompt replaces that prompt.
fn add_checkpoint<'a>(line: Json<'a>, reading: &mut Reading<'a>) {
    reading.push(None, Content::Fact(Fact::Checkpoint, line.get("parentUuid").id().unwrap_or_default()));
}

/// Such a request is in the sub-agent's file and in its parent's telemetry, where only its figures identify it.
fn add_sub_agent_request(id: &str, model: Json<'_>, figures: [i64; 4], context: &Context, reading: &mut Reading<'_>) {
    let [prompt, _, candidates, _] = figures;
    let session = context.session.as_deref().unwrap_or_default();
    let key = Identity::hash(0, &[session, id, &format!("{prompt} {candidates}")]);
    Record::new(key).request(request(model, Some(figures)), reading);
}

/// Providers disagree on whether the candidates include the thoughts, but the total always does.
fn request(model: Json<'_>, figures: Option<[i64; 4]>) -> Request {
    let tokens = figures.map(|[prompt, cached, candidates, total]| {
        // Without the prompt's figure, the rest of the total is not known to be output.
        let output = if prompt == 0 { candidates } else { (total - prompt).max(candidates) };
        Tokens::from_gross_input([prompt, cached, 0, output])
    });
    Request { model: model.name().map(Cow::into_owned), tokens, ..Request::default() }
}
