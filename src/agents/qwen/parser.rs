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
use crate::agents::prompt::element;
use crate::agents::record::{Record, counts, push_bounded, seconds};
use crate::formats::jsonl::{Json, Time};

const MAX_TIMED_CALLS: usize = 64;

/// How Qwen words its own denials. A hook's has the same marks, and nothing but the hook's reason for its text.
const OWN_DENIALS: [&str; 4] =
    ["Qwen Code requires permission", "Tool \"", "Tool blocked by plan mode", "Deferred tool"];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// The person has stopped this turn. Each of its open calls says so.
    is_interrupted: bool,
    /// What telemetry has said of the calls whose results are yet to come.
    timed_calls: Vec<TimedCall>,
}

#[derive(Debug, Serialize, Deserialize)]
struct TimedCall {
    id: String,
    seconds: Option<f64>,
    /// It got as far as a decision on its permission. Hooks run after that.
    is_decided: bool,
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
        context.work_in(cwd.name(), reading);
        context.set(Fact::Branch, branch.name(), reading);
        let mut record = Record::with_id(original.or(id).or(line).raw(), time);
        match kind.tag() {
            "user" => self.read_user(line, &mut record, reading),
            "assistant" => read_reply(line, &mut record, context, reading),
            "tool_result" => self.read_results(line, &mut record, reading),
            "system" => self.read_system(line, &mut record, context, reading),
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
        let [call, status, shown, error_type, progress] =
            details.pick(["callId", "status", "resultDisplay", "errorType", "executionStatus"]);
        let is_denied = error_type.tag() == "execution_denied" && matches!(progress.tag(), "" | "not_started");
        for result in message.get("parts").items().map(|part| part.get("functionResponse")).filter(|it| it.exists()) {
            let [id, tool, response] = result.pick(["id", "name", "response"]);
            let (id, mut outcome) = (id.or(call), genai::outcome(tool.tag(), status.tag(), response));
            let timed = self.timed_calls.extract_if(.., |timed| timed.id == id.tag()).last();
            let is_own_denial = timed.as_ref().is_some_and(|timed| !timed.is_decided)
                || OWN_DENIALS.iter().any(|start| outcome.text.starts_with(start));
            if is_denied && !is_own_denial && outcome.failure == Some(Failure::Error) {
                outcome.failure = Some(Failure::Hook);
            }
            let is_stopped = outcome.failure == Some(Failure::Cancellation) && reading.agent_id.is_none();
            record.result(id, outcome, reading);
            reading.set_seconds(timed.and_then(|timed| timed.seconds));
            let sub_agent = shown.get("subagentName").id().map(|name| format!("{name}-{}", id.tag()).into());
            record.sub_agent(id, sub_agent, reading);
            record.diff(id, shown.get("fileDiff"), reading);
            if is_stopped && !std::mem::replace(&mut self.is_interrupted, true) {
                record.fact(Fact::Interrupt, "", reading);
            }
        }
    }

    fn read_system<'a>(&mut self, line: Json<'a>, record: &mut Record, context: &Context, reading: &mut Reading<'a>) {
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
            "chat_compression" => {
                let [info, history] = payload.pick(["info", "compressedHistory"]);
                // The same line is written when only old results are cleared, and the history then has no summary.
                let summary = history.items().take(3).find_map(|turn| summary_in(turn.get("parts")));
                record.compaction(info.get("originalTokenCount").count(), summary.map(Cow::Owned), reading);
            }
            "ui_telemetry" if !copied.exists() => self.read_telemetry(payload.get("uiEvent"), record, context, reading),
            _ => {}
        }
    }

    /// Telemetry repeats the other lines. It alone times calls, names the model of a task's sub-agent, and has the
    /// requests that compact the conversation.
    fn read_telemetry(&mut self, event: Json<'_>, record: &mut Record, context: &Context, reading: &mut Reading<'_>) {
        let [name, agent_id, task, model, purpose] =
            event.pick(["event.name", "subagent_id", "subagent_task_name", "model", "prompt_id"]);
        if name.tag().ends_with(".tool_call") {
            let [id, duration, decision] = event.pick(["call_id", "duration_ms", "decision"]);
            let call = TimedCall { id: id.tag().to_owned(), seconds: seconds(duration), is_decided: decision.exists() };
            push_bounded(&mut self.timed_calls, call, MAX_TIMED_CALLS);
        } else if name.tag().ends_with(".api_response") {
            let keys = ["input_token_count", "cached_content_token_count", "output_token_count", "total_token_count"];
            let figures = counts(event, keys);
            // An automatic compaction has its turn's `prompt_id`, and is known by its answer.
            let is_compaction = purpose.tag().starts_with("compress-")
                || event.get("response_text").tag().contains("</state_snapshot>");
            if let Some(agent_id) = agent_id.id().filter(|_| task.exists()) {
                add_sub_agent_request(&agent_id, model, figures, context, reading);
            } else if is_compaction {
                record.request(Request { is_auxiliary: true, ..request(model, Some(figures)) }, reading);
            }
        }
    }
}

/// The summary among the parts of a compacted history's turn. Qwen puts its own words after it.
fn summary_in(parts: Json<'_>) -> Option<String> {
    genai::texts(parts, false).find_map(|text| element(&text, "state_snapshot").map(str::to_owned))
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
