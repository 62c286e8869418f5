//! The marks within the texts of a task. The model may write its calls as XML, and the program writes their results,
//! and the person's words, into plain text.

use serde_json::{Map, Value};

use crate::agents::item::Failure;
use crate::agents::prompt::element;

const FAILED: &str = "The tool execution failed";
pub const EXIT_CODE: &str = "Command failed with exit code";

/// The elements that Cline takes for calls, and the one for thoughts.
const ELEMENTS: [&str; 27] = [
    "access_mcp_resource",
    "act_mode_respond",
    "apply_patch",
    "ask_followup_question",
    "attempt_completion",
    "browser_action",
    "condense",
    "execute_command",
    "generate_explanation",
    "list_code_definition_names",
    "list_files",
    "load_mcp_documentation",
    "new_rule",
    "new_task",
    "plan_mode_respond",
    "plan_mode_response",
    "read_file",
    "replace_in_file",
    "search_files",
    "summarize_task",
    "thinking",
    "use_mcp_tool",
    "use_skill",
    "use_subagents",
    "web_fetch",
    "web_search",
    "write_to_file",
];
/// The elements around what the person typed.
const TYPED: [&str; 4] = ["task", "feedback", "user_message", "answer"];

pub enum Piece<'a> {
    Text(&'a str),
    Thinking(&'a str),
    /// A tool, and its arguments as JSON.
    Call(&'a str, String),
}

/// The texts, thoughts and calls of a reply, in order. A call that was cut short stays text.
pub fn pieces(mut reply: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let opening = |text: &str, at: usize| {
        let is_there = |name: &&str| text[at + 1..].strip_prefix(name).is_some_and(|rest| rest.starts_with('>'));
        Some((at, ELEMENTS.into_iter().find(is_there)?))
    };
    while let Some((at, name)) = reply.match_indices('<').find_map(|(at, _)| opening(reply, at))
        && let Some((inside, rest)) = reply[at + name.len() + 2..].split_once(&format!("</{name}>"))
    {
        pieces.push(Piece::Text(&reply[..at]));
        pieces.push(if name == "thinking" { Piece::Thinking(inside) } else { Piece::Call(name, arguments(inside)) });
        reply = rest;
    }
    pieces.push(Piece::Text(reply));
    pieces
}

/// Values are not escaped, so each runs to the last closing tag of its name.
fn arguments(mut inside: &str) -> String {
    let mut arguments = Map::new();
    while let Some((name, rest)) = inside.split_once('<').and_then(|(_, tag)| tag.split_once('>'))
        && let Some((value, rest)) = rest.rsplit_once(&format!("</{name}>"))
    {
        arguments.insert(name.into(), value.trim_matches(['\r', '\n']).into());
        inside = rest;
    }
    Value::Object(arguments).to_string()
}

/// The tool and the output in a text that starts `[read_file for 'a.rs'] Result:`.
pub fn result(text: &str) -> Option<(&str, &str)> {
    let (call, output) = text.strip_prefix('[')?.split_once("] Result:")?;
    let tool = call.split(' ').next()?;
    if tool.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
        Some((tool, output.trim_start()))
    } else {
        None
    }
}

/// Whether a text stands in for the result of a call that was never run.
pub fn is_skipped(text: &str) -> bool {
    let is_surplus = text.starts_with("Tool [") && text.contains("] was not executed");
    is_surplus || text.starts_with("Skipping tool ") || text.starts_with("Task was interrupted before this tool call")
}

/// Whether the program adds a text for the model's sake, so that it is no part of the result before it.
pub fn is_added(text: &str) -> bool {
    let starts =
        ["<environment_details>", "[TASK RESUMPTION]", "[ERROR]", "# TODO LIST", "# task_progress", "<hook_context"];
    starts.iter().any(|start| text.trim_start().starts_with(start))
}

pub fn failure(result: &str) -> Option<Failure> {
    if result.starts_with("The user denied this operation") {
        Some(Failure::Rejection)
    } else if is_skipped(result) {
        Some(Failure::Cancellation)
    } else if result.starts_with(FAILED) || result.starts_with(EXIT_CODE) {
        Some(Failure::Error)
    } else {
        None
    }
}

/// The result of a tool that failed, without the sentence and the element around its error.
pub fn without_frame(result: &str) -> &str {
    if result.starts_with(FAILED) { element(result, "error").unwrap_or(result) } else { result }
}

/// What the person typed, out of a text in the user's role. A file that a result shows may have such elements too.
pub fn typed(text: &str) -> Option<&str> {
    if result(text).is_some_and(|(tool, _)| matches!(tool, "read_file" | "search_files" | "web_fetch")) {
        return None;
    }
    TYPED.iter().find_map(|name| element(text, name))
}

/// The folder out of `# Current Working Directory (/srv/shop) Files`.
pub fn working_folder(text: &str) -> Option<&str> {
    let line = text.split_once("# Current Working Directory (")?.1.lines().next()?;
    Some(line.rsplit_once(')')?.0)
}
