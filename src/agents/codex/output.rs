//! The many shapes in which Codex stores what a tool gave back. No flag says that a call failed: an
//! exit code or the wording does.

use std::borrow::Cow;

use super::script::Status;
use crate::agents::content::{join, text_of};
use crate::agents::item::{Content, Failure, Passage};
use crate::agents::tool;
use crate::formats::jsonl::{Json, replace_surrogates};

/// How Codex words a call that it could not carry out.
const REFUSALS: [&str; 9] = [
    "apply_patch verification failed",
    "exec command rejected",
    "exec_command failed",
    "execution error",
    "failed to parse function arguments",
    "patch rejected",
    "unsupported call",
    "unsupported custom tool call: ",
    "write_stdin failed: ",
];

/// How it words one that a hook refused. The hook's reason follows.
const HOOK_REFUSALS: [&str; 2] = ["Command blocked by PreToolUse hook", "Tool call blocked by PreToolUse hook"];

#[derive(Clone)]
pub struct Outcome<'a> {
    pub text: Cow<'a, str>,
    pub is_error: bool,
    pub failure: Option<Failure>,
    pub seconds: Option<f64>,
}

impl<'a> Outcome<'a> {
    pub fn new(text: Cow<'a, str>, is_error: bool) -> Self {
        let is_aborted = header(&text).any(|line| line.starts_with("aborted by user"));
        // A script that was refused says so below its own header.
        let is_rejected = || text.lines().take(8).any(|line| line.contains("rejected by user"));
        let failure = match is_error {
            _ if is_aborted => Some(Failure::Cancellation),
            true if is_refused_by_hook(&text) => Some(Failure::Hook),
            true if exit_code(&text).is_none() && is_rejected() => Some(Failure::Rejection),
            _ => is_error.then_some(Failure::Error),
        };
        Self { text, is_error, failure, seconds: None }
    }

    /// The same output, once something else has told whether its call failed.
    pub fn marked(self, is_error: bool) -> Self {
        Self { seconds: self.seconds, ..Self::new(self.text, is_error) }
    }

    pub fn into_result(self, call_id: Option<Cow<'a, str>>, revision: u32) -> Content<'a> {
        let result = tool::result(call_id, self.text, self.is_error);
        Content::Passage(Passage { failure: self.failure, seconds: self.seconds, revision, ..result })
    }
}

/// A response item's `output`: text, JSON inside a string, a block, or a list of blocks.
pub fn of_response(output: Json<'_>) -> Outcome<'_> {
    if let Some(outcome) = of_wrapper(output) {
        return outcome;
    }
    let text = text_of(output);
    if let Some(Outcome { text, is_error, failure, seconds }) = Json::parse(&text).ok().and_then(of_wrapper) {
        return Outcome { text: text.into_owned().into(), is_error, failure, seconds };
    }
    let is_refused = REFUSALS.iter().chain(&HOOK_REFUSALS).any(|start| text.starts_with(start));
    let is_error = is_refused || exit_code(&text).is_some_and(|code| code != "0");
    let seconds = if running_session(&text).is_some() { None } else { wall_time(&text) };
    Outcome { seconds, ..Outcome::new(text, is_error) }
}

/// A refusal is all of a call's output, or the error that ends a script.
fn is_refused_by_hook(text: &str) -> bool {
    let message = match text.rsplit_once("Script error:\n") {
        Some((_, thrown)) if Status::of(text) == Some(Status::Failed) => thrown,
        _ => text,
    };
    HOOK_REFUSALS.iter().any(|start| message.starts_with(start))
}

/// The seconds in a header's `Wall time: 1.5 seconds`, which a script's has without the colon.
fn wall_time(text: &str) -> Option<f64> {
    let time = header(text).find_map(|line| line.strip_prefix("Wall time")?.strip_suffix(" seconds"))?;
    Json::parse(time.trim_start_matches([':', ' '])).ok()?.amount()
}

/// The tool and the input of an `item_completed` that is a call.
pub fn call_of_item(kind: &str, item: Json<'_>) -> Option<(String, String)> {
    let [server, tool, arguments, extension] = item.pick(["server", "tool", "arguments", "kind"]);
    let only = |key: &str| match item.get(key) {
        value if value.exists() => format!("{{\"{key}\":{}}}", replace_surrogates(value.raw())),
        _ => String::new(),
    };
    match kind {
        "CommandExecution" => Some(("exec_command".into(), only("command"))),
        "FileChange" => Some(("apply_patch".into(), only("changes"))),
        "McpToolCall" => {
            Some((format!("mcp__{}__{}", server.tag(), tool.tag()), replace_surrogates(arguments.raw()).into()))
        }
        "Extension" => Some((extension.name().unwrap_or("extension".into()).into(), only("query"))),
        _ => None,
    }
}

/// The result of an `item_completed` that is a call.
pub fn of_item(item: Json<'_>) -> Outcome<'_> {
    let [status, exit_code, all, stdout, stderr, result, error] =
        item.pick(["status", "exit_code", "aggregated_output", "stdout", "stderr", "result", "error"]);
    let [content, is_error] = result.pick(["content", "isError"]);
    let pieces = [stdout, stderr, content, error.get("message").or(error)].map(text_of);
    let text = all.name().unwrap_or_else(|| join(pieces.into_iter().filter(|piece| !piece.is_empty())));
    let has_failed = is_failure(exit_code) || is_error.is_true() || matches!(status.tag(), "failed" | "declined");
    let [whole, nanos] = item.get("duration").pick(["secs", "nanos"]).map(Json::amount);
    let seconds = whole.map(|whole| whole + nanos.unwrap_or_default() / 1e9);
    let outcome = Outcome { seconds, ..Outcome::new(text, has_failed) };
    if status.tag() == "declined" { Outcome { failure: Some(Failure::Rejection), ..outcome } } else { outcome }
}

/// `{"output": ..., "metadata": {"exit_code": ...}}` or `{"content": ..., "success": ...}`.
fn of_wrapper(json: Json<'_>) -> Option<Outcome<'_>> {
    let [output, metadata, content, success] = json.pick(["output", "metadata", "content", "success"]);
    let wraps = (output.is_string() && metadata.is_object()) || (content.exists() && success.bool().is_some());
    let failed = is_failure(metadata.get("exit_code")) || success.bool() == Some(false);
    let seconds = metadata.get("duration_seconds").amount();
    wraps.then(|| Outcome { seconds, ..Outcome::new(text_of(output.or(content)), failed) })
}

fn is_failure(exit_code: Json<'_>) -> bool {
    exit_code.number().is_some_and(|code| code != 0.0)
}

/// The exit code that the header of a command's output gives.
pub fn exit_code(text: &str) -> Option<&str> {
    let code = |line| str::strip_prefix(line, "Exit code: ").or(str::strip_prefix(line, "Process exited with code "));
    header(text).find_map(code).map(str::trim)
}

/// The number by which later calls poll a command that has not ended.
pub fn running_session(text: &str) -> Option<&str> {
    header(text).find_map(|line| line.strip_prefix("Process running with session ID ")).map(str::trim)
}

/// The thread that a `spawn_agent` call started.
pub fn spawned_agent(text: &str) -> Option<String> {
    let answer = text.starts_with("{\"agent_id\"").then(|| Json::parse(text).ok())??;
    answer.get("agent_id").id().map(Cow::into_owned)
}

/// The few lines that Codex puts above an output. The output itself may quote such lines.
fn header(text: &str) -> impl Iterator<Item = &str> {
    text.lines().take(5).take_while(|line| *line != "Output:")
}
