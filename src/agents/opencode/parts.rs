//! The parts of a reply, in the words of 1.x or of 2.x.

use super::OpenCode;
use crate::agents::content::text_of;
use crate::agents::item::{Failure, PassageKind, Reading};
use crate::agents::record::{Outcome, Record};
use crate::formats::jsonl::{Json, Time};

const REJECTIONS: [&str; 3] = ["The user rejected permission", "The user dismissed this question", "The user declined"];
const CANCELLATIONS: [&str; 3] = ["Tool execution aborted", "Tool execution interrupted", "The operation was aborted"];

/// The note that 1.x puts after the output of a command that the person stopped.
const STOPPED_COMMAND: &str = "_metadata>\nUser aborted the command";

/// What a part says, and then the result if it is a finished call. Each has a time of its own.
pub fn read<'a>(part: Json<'a>, message_time: Option<Time>, record: &mut Record) -> Vec<Reading<'a>> {
    let [kind, text, synthetic, state, time] = part.pick(["type", "text", "synthetic", "state", "time"]);
    let [start, created, end, completed] = state.get("time").or(time).pick(["start", "created", "end", "completed"]);
    let mut said = Reading { time: Time::read(start.or(created)).or(message_time), ..Reading::default() };
    let mut answered = Reading { time: Time::read(end.or(completed)).or(said.time), ..Reading::default() };
    match kind.tag() {
        "text" if !synthetic.is_true() => record.say(PassageKind::Reply, text.name(), &mut said),
        "reasoning" => record.say(PassageKind::Thinking, text.name(), &mut said),
        "tool" => {
            let [old_id, id, old_tool, tool] = part.pick(["callID", "id", "tool", "name"]);
            let (id, tool) = (old_id.or(id), old_tool.or(tool));
            record.call(&OpenCode, [id, tool, state.get("input")], &mut said);
            if let Some(outcome) = outcome(tool.tag(), state) {
                record.result(id, outcome, &mut answered);
                let [old_child, child] = state.get("metadata").pick(["sessionId", "sessionID"]);
                let child = old_child.or(child).id().filter(|_| matches!(tool.tag(), "task" | "subagent"));
                record.sub_agent(id, child, &mut answered);
            }
        }
        other => said.pass_over(&OpenCode, other),
    }
    [said, answered].into_iter().filter(|reading| !reading.items.is_empty()).collect()
}

fn outcome<'a>(tool: &str, state: Json<'a>) -> Option<Outcome<'a>> {
    let [status, output, content, error, metadata] = state.pick(["status", "output", "content", "error", "metadata"]);
    match status.tag() {
        "completed" => {
            // The preview of 2.x has these apart from the text.
            let [file, exit] = state.get("structured").pick(["content", "exit"]);
            let text = Some(text_of(output.or(content))).filter(|text| !text.is_empty()).or_else(|| file.text());
            let (text, exit_code) = (text.unwrap_or_default(), metadata.get("exit").or(exit).number());
            let failure = if matches!(tool, "bash" | "shell") && exit_code.is_none() && text.contains(STOPPED_COMMAND) {
                Some(Failure::Cancellation)
            } else {
                (tool == "invalid" || exit_code.is_some_and(|code| code != 0.0)).then_some(Failure::Error)
            };
            Some(Outcome { text, failure })
        }
        "error" => {
            let [message, kind] = error.pick(["message", "type"]);
            let text = message.or(error).text().unwrap_or_default();
            let starts_with_any =
                |starts: &[&str]| starts.iter().any(|start| text.trim_start_matches("Error: ").starts_with(start));
            let failure = if starts_with_any(&REJECTIONS) {
                Failure::Rejection
            } else if starts_with_any(&CANCELLATIONS) || matches!(kind.tag(), "aborted" | "tool.interrupted") {
                Failure::Cancellation
            } else {
                Failure::Error
            };
            Some(Outcome { text, failure: Some(failure) })
        }
        _ => None,
    }
}
