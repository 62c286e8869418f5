//! The many shapes in which Codex stores what a tool gave back. No flag says that a call failed: an
//! exit code or the wording does.

use std::borrow::Cow;

use crate::agents::content::{join, text_of};
use crate::formats::jsonl::{Json, replace_surrogates};

/// How Codex words a call that it could not carry out.
const REFUSALS: [&str; 7] = [
    "apply_patch verification failed",
    "failed to parse function arguments",
    "execution error",
    "exec command rejected",
    "exec_command failed",
    "patch rejected",
    "unsupported call",
];

pub struct Outcome<'a> {
    pub text: Cow<'a, str>,
    pub failed: bool,
}

/// A response item's `output`: text, JSON inside a string, a block, or a list of blocks.
pub fn of_response(output: Json<'_>) -> Outcome<'_> {
    if let Some(outcome) = of_wrapper(output) {
        return outcome;
    }
    let text = text_of(output);
    if let Some(Outcome { text, failed }) = Json::parse(&text).ok().and_then(of_wrapper) {
        return Outcome { text: text.into_owned().into(), failed };
    }
    Outcome { failed: sounds_failed(&text), text }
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
    Outcome {
        text: all.name().unwrap_or_else(|| join(pieces.into_iter().filter(|piece| !piece.is_empty()))),
        failed: is_failure(exit_code) || is_error.is_true() || matches!(status.tag(), "failed" | "declined"),
    }
}

/// `{"output": ..., "metadata": {"exit_code": ...}}` or `{"content": ..., "success": ...}`.
fn of_wrapper(json: Json<'_>) -> Option<Outcome<'_>> {
    let [output, metadata, content, success] = json.pick(["output", "metadata", "content", "success"]);
    let wraps = (output.is_string() && metadata.is_object()) || (content.exists() && success.bool().is_some());
    let failed = is_failure(metadata.get("exit_code")) || success.bool() == Some(false);
    wraps.then(|| Outcome { text: text_of(output.or(content)), failed })
}

pub fn is_failure(exit_code: Json<'_>) -> bool {
    exit_code.number().is_some_and(|code| code != 0.0)
}

fn sounds_failed(text: &str) -> bool {
    let mut header = text.lines().take(5).take_while(|line| *line != "Output:");
    let code =
        header.find_map(|line| line.strip_prefix("Exit code: ").or(line.strip_prefix("Process exited with code ")));
    code.is_some_and(|code| code.trim() != "0") || REFUSALS.iter().any(|refusal| text.starts_with(refusal))
}
