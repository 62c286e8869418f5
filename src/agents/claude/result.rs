//! The result of a call, and why the call failed if it did.

use std::borrow::Cow;

use super::line::Line;
use super::prompt::INTERRUPTION;
use crate::agents::content::join;
use crate::agents::item::{Content, Fact, Failure, Passage, Reading};
use crate::agents::record::seconds;
use crate::agents::tool;
use crate::formats::jsonl::Json;

/// How the result of a call starts that the person refused.
const REJECTIONS: [&str; 2] =
    ["The user doesn't want to proceed with this tool use", "The user doesn't want to take this action right now"];

/// How the failed results start of calls that were stopped, or were never meant to run.
const CANCELLATIONS: [&str; 5] = [
    INTERRUPTION,
    "Cancelled: parallel tool call",
    "Interrupted by user",
    "No tools needed for suggestion",
    "Sibling tool call errored",
];

pub fn read<'a>(
    line: &Line<'a>,
    id: Option<Cow<'a, str>>,
    text: Cow<'a, str>,
    is_error: bool,
    reading: &mut Reading<'a>,
) {
    let [agent, hunks, duration, agent_duration, in_seconds] =
        line.result.pick(["agentId", "structuredPatch", "durationMs", "totalDurationMs", "durationSeconds"]);
    let (call_id, failure) = (id.as_deref().map(str::to_owned), failure(line, &text, is_error));
    let seconds = seconds(duration.or(agent_duration)).or(in_seconds.amount());
    line.add(Content::Passage(Passage { failure, seconds, ..tool::result(id, text, is_error) }), reading);
    if let Some(agent) = agent.id() {
        line.add(Content::Effect { fact: Fact::SubAgent, value: agent.into(), call_id }, reading);
    } else if hunks.items().next().is_some() {
        let lines = |hunk: Json<'a>| ["@@".into()].into_iter().chain(hunk.get("lines").items().filter_map(Json::text));
        let diff = join(hunks.items().flat_map(lines));
        reading.push(None, Content::Effect { fact: Fact::Diff, value: diff.into(), call_id });
    }
}

fn failure(line: &Line<'_>, text: &str, is_error: bool) -> Option<Failure> {
    if !is_error && line.denial.is_empty() {
        return None;
    }
    let text = text.trim().trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let [decision, source, reason] = line.permission.pick(["decision", "source", "reasonCode"]).map(Json::tag);
    // Without a terminal, a question of permission is refused with nobody asked, and still filed as `user-rejected`.
    let is_unasked = decision == "reject" && matches!(source, "config" | "hook");
    let is_by_hook = is_unasked && (source == "hook" || reason.starts_with("hook:"));
    Some(match line.denial {
        "interrupted" | "cancelled" => Failure::Cancellation,
        _ if is_by_hook || is_worded_as_a_hooks(text) => Failure::Hook,
        "user-rejected" if !is_unasked => Failure::Rejection,
        "" if starts_with_any(&REJECTIONS) => Failure::Rejection,
        "" if starts_with_any(&CANCELLATIONS) || text == "Warmup" => Failure::Cancellation,
        _ => Failure::Error,
    })
}

/// Older releases mark a hook's refusal only by its first words, which name the tool.
fn is_worded_as_a_hooks(text: &str) -> bool {
    let Some((first, rest)) = text.split_once(' ') else { return false };
    (first.starts_with("PreToolUse:") && rest.starts_with("hook "))
        || (first == "Hook" && rest.starts_with("PreToolUse:"))
        || rest.starts_with("operation blocked by hook")
}
