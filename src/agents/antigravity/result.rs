//! How a call ended. A command that fails still has the status `DONE`, so its text has to tell.

use foldhash::HashMap;

use super::steps::Step;
use crate::agents::item::Failure;
use crate::formats::jsonl::{Json, Time};

/// How the line with a command's exit code starts, in the releases of June, August and November 2026.
pub const EXIT_CODES: [&str; 3] =
    ["The command failed with exit code:", "The command exited with code", "Command exited with code"];
/// The lines that head a command's output.
const LABELS: [&str; 4] = ["Output:", "Stdout:", "Stderr:", "Command output:"];

pub struct Outcome {
    pub text: String,
    pub failure: Option<Failure>,
    pub seconds: Option<f64>,
}

/// `tasks` has the last message of each background task. That is the result of the command which started it.
pub fn read(step: &Step<'_>, is_command: bool, tasks: &HashMap<&str, &str>) -> Outcome {
    let [status, error, exit_code] = step.line.pick(["status", "error", "exit_code"]);
    let (text, seconds) = without_times(&step.content);
    let task = text.strip_prefix("Tool is running as a background task with task id:");
    let ending = task.and_then(|rest| tasks.get(rest.split_whitespace().next()?));
    let text = ending.map_or(text, |it| it.split_once("with result:").map_or(*it, |(_, result)| result));
    let has_failed =
        is_command && exit_code.number().or_else(|| stated_exit_code(text)).is_some_and(|code| code != 0.0);
    let mut text = if is_command { without_frame(text) } else { text.to_owned() };
    let error = error.name();
    if let Some(error) = error.as_deref().filter(|error| !text.contains(error)) {
        text = format!("{error}\n{text}");
    }
    let is_error = error.is_some() || step.kind == "ERROR_MESSAGE" || matches!(status.tag(), "ERROR" | "INVALID");
    let failure = if is_error && text.to_lowercase().contains("user denied permission") {
        Some(Failure::Rejection)
    } else if is_error && text.contains("denied by pre-tool hook") {
        Some(Failure::Hook)
    } else if is_cancelled(status) {
        Some(Failure::Cancellation)
    } else if is_error || has_failed {
        Some(Failure::Error)
    } else {
        None
    };
    Outcome { text: text.trim().to_owned(), failure, seconds }
}

pub fn is_cancelled(status: Json<'_>) -> bool {
    matches!(status.tag(), "CANCELED" | "CANCELLED" | "INTERRUPTED")
}

/// The ids of the conversations that `invoke_subagent` started.
pub fn sub_agents(result: &str) -> impl Iterator<Item = &str> {
    result.split("\"conversationId\"").skip(1).filter_map(|rest| rest.split('"').nth(1))
}

/// A result without the lines that date it, which may come twice, and the seconds between them.
fn without_times(mut text: &str) -> (&str, Option<f64>) {
    let (mut created, mut completed) = (None, None);
    loop {
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        match line.split_once(": ") {
            Some(("Created At", time)) => created = Time::parse(time.trim()),
            Some(("Completed At", time)) => completed = Time::parse(time.trim()),
            _ => return (text, completed.zip(created).map(|(end, start)| end.minutes_since(start).max(0.0) * 60.0)),
        }
        text = rest;
    }
}

/// The code is on the first line or the last, never in the midst of the command's own output.
fn stated_exit_code(text: &str) -> Option<f64> {
    let mut lines = text.trim().lines().map(str::trim);
    let code = |line: &str| {
        EXIT_CODES.iter().find_map(|start| line.strip_prefix(start))?.trim().trim_end_matches('.').parse().ok()
    };
    match lines.next()? {
        "The command completed successfully." => None,
        first => code(first).or_else(|| code(lines.next_back()?)),
    }
}

/// A command's result without its labels, and without the tabs that its template puts before the first line of each part.
fn without_frame(text: &str) -> String {
    let lines = text.lines().map(|line| if line.starts_with("\t\t\t") { line.trim_start_matches('\t') } else { line });
    lines.filter(|line| !LABELS.contains(line)).collect::<Vec<_>>().join("\n")
}
