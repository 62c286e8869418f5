//! Copilot's events.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Copilot;
use super::usage::Usage;
use crate::agents::agent::{Agent, Conduct};
use crate::agents::context::Context;
use crate::agents::disk::names_upward;
use crate::agents::formats::{Parser, Unit};
use crate::agents::hook;
use crate::agents::item::{Content, Fact, Failure, PassageKind, Reading, Thread};
use crate::agents::prompt::MachineText;
use crate::agents::record::{Outcome, Record, push_bounded};
use crate::formats::jsonl::{Json, Time};

/// Calls that never end must not pile up.
const MAX_OPEN_CALLS: usize = 256;

/// How the `source` starts of a message that nobody typed.
const MACHINE_SOURCES: [&str; 5] = ["skill-", "agent-", "schedule-", "system", "autopilot"];

/// How the error starts of a call that a hook refused, also by a question that nobody was there to answer.
const HOOK_REFUSAL: &str = "Denied by preToolUse hook";

/// Only the first line of the system prompt tells that the program was run with `--prompt`.
const UNATTENDED: &str = "You are running in non-interactive mode";

const MACHINE_TEXT: MachineText = MachineText {
    wrappers: &["current_datetime", "reminder", "skill-context", "system_notification", "system_reminder"],
    notices: &[],
};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// The calls without a result so far, each with its tool. Two events tell of each.
    open_calls: Vec<(String, String)>,
    /// The skills that were called in this turn, whose own events are yet to come.
    called_skills: Vec<String>,
    /// The reason with which a hook has refused to end the turn. It comes again as a message of the user's.
    hook_reason: Option<String>,
    has_reply: bool,
    usage: Usage,
}

impl Parser for State {
    fn read<'a>(&mut self, event: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        let [kind, data, id, time, agent_id] = event.pick(["type", "data", "id", "timestamp", "agentId"]);
        reading.time = Time::read(time);
        if context.session.is_none() {
            begin(data, unit, context, reading);
        } else {
            reading.agent_id = agent_id.or(data.get("parentToolCallId")).id().map(Cow::into_owned);
        }
        let is_main = reading.agent_id.is_none();
        let mut record = Record::with_id(id.or(event).raw(), time);
        match kind.tag() {
            "session.start" | "session.resume" => {
                self.usage.begin_run();
                read_place(data.get("context"), context, reading);
                context.set(Fact::Model, data.get("selectedModel").name(), reading);
            }
            "session.context_changed" if is_main => read_place(data, context, reading),
            // Early releases name the folder nowhere else.
            "session.info" if data.get("infoType").tag() == "folder_trust" => {
                context.set(Fact::Cwd, trusted_folder(data.get("message")).map(Cow::Owned), reading);
            }
            "session.model_change" if is_main => context.set(Fact::Model, data.get("newModel").name(), reading),
            "session.title_changed" => record.say(PassageKind::Title, data.get("title").name(), reading),
            "session.usage_record" => self.usage.read_record(data.get("usage"), &mut record, reading),
            "session.shutdown" => self.usage.read_totals(data.get("modelMetrics"), &mut record, reading),
            "session.compaction_complete" => self.read_compaction(data, &mut record, context, reading),
            "system.message" if is_main && !self.has_reply && is_unattended(data) => {
                reading.push(None, Content::Fact(Fact::Automated, "".into()));
            }
            "hook.end" => {
                let [decision, reason] = data.get("output").pick(["decision", "reason"]);
                if decision.tag() == "block" {
                    self.hook_reason = reason.name().map(|reason| reason.trim().to_owned());
                }
            }
            "user.message" => self.read_user(data, &mut record, reading),
            "assistant.message" => self.read_reply(data, &mut record, context, reading),
            // The person's own commands are left out, as they are for other agents.
            "tool.execution_start" if !data.get("isUserRequested").is_true() => {
                self.read_call(data, &mut record, reading);
            }
            "tool.execution_complete" => {
                // Some releases name the model nowhere else.
                if let Some(model) = data.get("model").id().filter(|_| is_main) {
                    self.usage.name_model(&model, reading);
                    context.set(Fact::Model, Some(model), reading);
                }
                self.read_result(data, &mut record, reading);
            }
            "skill.invoked" | "skill.invoked_ref" => self.read_skill(data.get("name"), &mut record, reading),
            "subagent.started" => {
                let call = data.get("toolCallId");
                record.sub_agent(call, agent_id.or(call).id(), reading);
            }
            "abort" if is_main && !data.get("reason").tag().starts_with("autopilot") => {
                record.fact(Fact::Interrupt, "", reading);
            }
            _ => {}
        }
        context.finish(record.identity(), reading);
    }
}

fn begin<'a>(data: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
    let [session, place] = data.pick(["sessionId", "context"]);
    let has_own_folder = unit.stem() == "events";
    let by_path = if has_own_folder { names_upward::<2>(unit.location)[1] } else { unit.stem() };
    let thread = Thread { agent: Copilot.name(), ..Thread::default() };
    context.start(session.id().as_deref().unwrap_or(by_path), thread, reading);
    context.set(Fact::Cwd, place.get("cwd").name(), reading);
    let folder = unit.location.parent().filter(|_| has_own_folder);
    context.set(Fact::FolderKey, folder.map(|folder| folder.to_string_lossy().into_owned().into()), reading);
}

fn read_place<'a>(place: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
    let [cwd, branch, repository] = place.pick(["cwd", "branch", "repository"]);
    context.set(Fact::Moved, cwd.name(), reading);
    context.set(Fact::WorkingFolder, cwd.name(), reading);
    context.set(Fact::Branch, branch.name(), reading);
    context.set(Fact::Remote, repository.name(), reading);
}

fn trusted_folder(message: Json<'_>) -> Option<String> {
    Some(message.text()?.strip_prefix("Folder ")?.strip_suffix(" has been added to trusted folders.")?.to_owned())
}

impl State {
    fn read_user<'a>(&mut self, data: Json<'a>, record: &mut Record, reading: &mut Reading<'a>) {
        let [content, source, is_automatic] = data.pick(["content", "source", "isAutopilotContinuation"]);
        if let Some(reason) = self.hook_reason.take_if(|reason| content.text().is_some_and(|it| it.trim() == reason)) {
            return hook::rules_in(&reason).for_each(|rule| record.fact(Fact::Continued, rule, reading));
        }
        let is_typed = !is_automatic.is_true() && !MACHINE_SOURCES.iter().any(|it| source.tag().starts_with(it));
        let kind = if is_typed && reading.agent_id.is_none() {
            self.called_skills.clear();
            PassageKind::Prompt
        } else if is_typed || source.tag().starts_with("agent-") {
            PassageKind::Instruction
        } else {
            return;
        };
        let text = content.text().and_then(|text| MACHINE_TEXT.strip(&text).map(str::to_owned));
        record.say(kind, text.map(Cow::Owned), reading);
    }

    fn read_reply<'a>(
        &mut self,
        data: Json<'a>,
        record: &mut Record,
        context: &mut Context,
        reading: &mut Reading<'a>,
    ) {
        let [content, thinking, model, calls, output] =
            data.pick(["content", "reasoningText", "model", "toolRequests", "outputTokens"]);
        self.has_reply = true;
        if reading.agent_id.is_none() {
            context.set(Fact::Model, model.name(), reading);
        }
        record.say(PassageKind::Thinking, thinking.name(), reading);
        record.say(PassageKind::Reply, content.name(), reading);
        for call in calls.items() {
            self.read_call(call, record, reading);
        }
        if let Some(output) = output.count() {
            let model = model.name().map(Cow::into_owned).or_else(|| context.model.clone());
            self.usage.read_output(model, output, record, reading);
        }
    }

    fn read_call<'a>(&mut self, call: Json<'a>, record: &mut Record, reading: &mut Reading<'a>) {
        let [id, name, tool_name, input, server] =
            call.pick(["toolCallId", "name", "toolName", "arguments", "mcpServerName"]);
        let tool = tool_name.or(name);
        if self.open_calls.iter().any(|(open, _)| open == id.tag()) {
            return;
        }
        push_bounded(&mut self.open_calls, (id.tag().to_owned(), tool.tag().to_owned()), MAX_OPEN_CALLS);
        if tool.tag() == "skill" {
            self.called_skills.extend(Copilot.action("skill", &input.text().unwrap_or(input.raw().into())).skill);
        }
        record.call(&Copilot, [id, tool, input], reading);
        if let (Some(passage), Some(server)) = (reading.last_passage(), server.id()) {
            passage.call.mcp_server = Some(server.into_owned());
        }
    }

    fn read_compaction<'a>(
        &mut self,
        data: Json<'a>,
        record: &mut Record,
        context: &Context,
        reading: &mut Reading<'a>,
    ) {
        let [success, before, summary, spent] =
            data.pick(["success", "preCompactionTokens", "summaryContent", "compactionTokensUsed"]);
        if success.bool() != Some(false) {
            record.compaction(before.count(), summary.name(), reading);
        }
        self.usage.read_compaction(spent, context.model.clone(), record, reading);
    }

    fn read_result<'a>(&mut self, data: Json<'a>, record: &mut Record, reading: &mut Reading<'a>) {
        let [id, success, result, error, shell, is_own] =
            data.pick(["toolCallId", "success", "result", "error", "shellExecution", "isUserRequested"]);
        let open = self.open_calls.iter().position(|(open, _)| open == id.tag());
        let tool = open.map(|index| self.open_calls.remove(index).1);
        if is_own.is_true() && tool.is_none() {
            return;
        }
        let [message, code] = error.pick(["message", "code"]);
        let text = message.or(result.get("content")).or(error).or(result).text().unwrap_or_default();
        let is_shell = tool.is_none_or(|tool| tool.ends_with("bash") || tool.ends_with("powershell"));
        let exit_code = shell.get("exitCode").number().or_else(|| exit_code_in(&text).filter(|_| is_shell));
        let failure = match code.tag() {
            _ if success.bool() != Some(false) => exit_code.filter(|&code| code != 0.0).map(|_| Failure::Error),
            _ if text.starts_with(HOOK_REFUSAL) => Some(Failure::Hook),
            "rejected" => Some(Failure::Rejection),
            _ if text.starts_with("The user rejected") => Some(Failure::Rejection),
            "aborted" | "cancelled" | "interrupted" => Some(Failure::Cancellation),
            _ => Some(Failure::Error),
        };
        record.result(id, Outcome { text, failure }, reading);
    }

    /// A skill that the model called has been counted. One that the person invoked has only this event.
    fn read_skill<'a>(&mut self, name: Json<'a>, record: &mut Record, reading: &mut Reading<'a>) {
        let Some(name) = name.name() else { return };
        match self.called_skills.iter().position(|called| *called == name) {
            Some(index) => drop(self.called_skills.remove(index)),
            None => record.fact(Fact::Skill, name, reading),
        }
    }
}

/// Older files have the code only in a last line such as `<exited with exit code 1>`.
fn exit_code_in(output: &str) -> Option<f64> {
    let note = output.trim_end().lines().next_back()?.strip_suffix('>')?.rsplit_once('<')?.1;
    note.rsplit_once("exit code ")?.1.parse().ok()
}

/// Whether a system message says in its first line that no person is there to ask.
fn is_unattended(message: Json<'_>) -> bool {
    message.get("content").tag().split("\\n").next().is_some_and(|line| line.contains(UNATTENDED))
}
