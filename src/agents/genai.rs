//! What Gemini CLI and its fork Qwen Code have in common: the `parts` of Google's API, and their tools.

use std::borrow::Cow;

use super::content::join;
use super::item::Failure;
use super::prompt::{MachineText, element};
use super::record::Outcome;
use super::tool::{Action, command_line};
use crate::formats::jsonl::Json;

const SHELL: &str = "run_shell_command";
pub const EXIT_CODE: &str = "Exit Code: ";

/// The lines that follow a command's output.
const TRAILERS: [&str; 5] = ["Error: (none)", EXIT_CODE, "Signal: ", "Background PIDs: ", "Process Group PGID: "];

/// How Gemini's error starts when a hook has refused a call, or its result. The hook's reason follows.
const HOOK_REFUSALS: [&str; 3] =
    ["Tool execution blocked: ", "Tool result blocked: ", "Agent execution stopped by hook: "];

/// The files that a prompt names with `@` follow it, after this line.
const ATTACHMENTS: &str = "--- Content from referenced files ---";

const MACHINE_TEXT: MachineText = MachineText {
    wrappers: &[
        "hook_context",
        "qwen:user-prompt-submit-context",
        "session_context",
        "state_snapshot",
        "system-reminder",
        "task-notification",
    ],
    notices: &[
        "<hook_context>",
        "<session_context>",
        "[Function Response: ",
        "I ran the following shell command:",
        "System: Please continue.",
        "System: Potential loop detected.",
        "This is the Gemini CLI. We are setting up the context",
        "This is the Qwen Code. We are setting up the context",
    ],
};

/// The texts of content that is a string or parts: those that are thoughts, or else the others.
pub fn texts(content: Json<'_>, thoughts: bool) -> impl Iterator<Item = Cow<'_, str>> {
    content.one_or_many().filter_map(move |part| {
        let [text, thought] = part.pick(["text", "thought"]);
        if thought.is_true() == thoughts { text.or(part).name() } else { None }
    })
}

/// What a person typed, of content in the user's role.
pub fn typed(content: Json<'_>) -> Option<String> {
    if content.one_or_many().any(|part| part.get("functionResponse").exists()) {
        return None;
    }
    let all = join(texts(content, false));
    MACHINE_TEXT.strip(all.split(ATTACHMENTS).next()?).map(str::to_owned)
}

pub fn action(tool: &str, input: &str) -> Action {
    let arguments = Json::parse(input).unwrap_or_default();
    let [command, path, old_path, name, skill] =
        arguments.pick(["command", "file_path", "absolute_path", "name", "skill"]);
    let mut action = Action { file: path.or(old_path).name().map(Cow::into_owned), ..Action::default() };
    match tool {
        "read_file" => action.reads.extend(action.file.take()),
        "write_file" | "replace" | "edit" => action.writes.extend(action.file.take()),
        "activate_skill" | "skill" => action.skill = skill.or(name).name().map(Cow::into_owned),
        SHELL => {
            let [folder, old_folder] = arguments.pick(["dir_path", "directory"]);
            (action.command, action.cwd) = (command_line(command), folder.or(old_folder).name().map(Cow::into_owned));
        }
        _ => {}
    }
    action
}

/// How a call ended, going by its status and by the `response` that the model was given.
pub fn outcome<'a>(tool: &str, status: &str, response: Json<'a>) -> Outcome<'a> {
    let [output, error] = response.pick(["output", "error"]);
    let said = error.or(output).or(response);
    let mut text = said.text().unwrap_or(said.raw().into());
    let mut has_failed = status == "error" || error.exists();
    let inside = unwrapped(&text);
    if inside.len() < text.len() {
        text = inside.to_owned().into();
    }
    if tool == SHELL {
        let (output, exit_code) = command_output(&text);
        has_failed |= exit_code.is_some();
        text = exit_code.map_or(output.to_owned(), |code| format!("{output}\n{EXIT_CODE}{code}")).into();
    }
    let is_stopped = ["[Operation Cancelled]", "Command was cancelled by user"].iter().any(|it| text.starts_with(it));
    let failure = if status == "cancelled" || is_stopped {
        let reason = text.lines().next().unwrap_or_default();
        let is_refusal = reason.contains("User denied") || reason.contains("User did not allow");
        Some(if is_refusal { Failure::Rejection } else { Failure::Cancellation })
    } else if has_failed && HOOK_REFUSALS.iter().any(|start| text.starts_with(start)) {
        Some(Failure::Hook)
    } else {
        has_failed.then_some(Failure::Error)
    };
    Outcome { text, failure }
}

/// A result without the element around it, and without what Gemini's hooks added after it.
fn unwrapped(mut text: &str) -> &str {
    while let Some((before, _)) = text.strip_suffix("</hook_context>").and_then(|it| it.rsplit_once("<hook_context>")) {
        text = before.trim_end();
    }
    let inside =
        text.strip_prefix("<untrusted_context>").and_then(|it| it.trim_end().strip_suffix("</untrusted_context>"));
    inside.map_or(text, |inside| inside.trim_matches('\n'))
}

/// A report that starts with its command always has the last trailer. Qwen's hooks add to it, without any mark.
fn up_to_last_trailer(report: &str) -> &str {
    let [.., last] = TRAILERS;
    let end = report.rfind(&format!("\n{last}")).and_then(|start| Some(start + 1 + report[start + 1..].find('\n')?));
    &report[..end.unwrap_or(report.len())]
}

/// The summary with which a compaction starts the conversation anew, if this content is one.
pub fn snapshot(content: Json<'_>) -> Option<String> {
    let text = texts(content, false).next()?;
    let is_snapshot =
        text.trim_start().starts_with("<state_snapshot>") || text.trim_end().ends_with("</state_snapshot>");
    if is_snapshot { Some(element(&text, "state_snapshot").unwrap_or(&text).to_owned()) } else { None }
}

/// What a command printed, without the report around it, and its exit code unless that is 0. Only the end of the
/// report is searched for the code, since the output may quote one.
fn command_output(report: &str) -> (&str, Option<i64>) {
    let after_command = || Some(report.strip_prefix("Command: ")?.split_once("\nDirectory: ")?.1.split_once('\n')?.1);
    let mut output = after_command().map_or(report, up_to_last_trailer).trim_end();
    let mut exit_code = None;
    for trailer in TRAILERS.iter().rev() {
        let (before, line) = output.rsplit_once('\n').unwrap_or(("", output));
        let Some(value) = line.strip_prefix(trailer) else { continue };
        if *trailer == EXIT_CODE {
            exit_code = value.trim().parse().ok().filter(|&code| code != 0);
        }
        output = before;
    }
    (output.strip_prefix("Output: ").unwrap_or(output), exit_code)
}
