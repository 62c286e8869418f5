//! What Cline's tools do, under their names in sessions and in tasks. Those of sessions take one value or many, in
//! any of several shapes.

use std::borrow::Cow;

use crate::agents::edit::{self, Change, Edit};
use crate::agents::patch;
use crate::agents::tool::Action;
use crate::formats::jsonl::Json;
use crate::formats::shell_word;

/// A call's input on one line, since Cline indents its files.
pub fn input(input: Json<'_>) -> Cow<'_, str> {
    match serde_json::from_str::<serde_json::Value>(input.raw()) {
        Ok(value) if !value.is_string() => value.to_string().into(),
        _ => input.text_or_raw(),
    }
}

pub fn action(tool: &str, input: &str) -> Action {
    let arguments = Json::parse(input).unwrap_or_default();
    let keys = ["commands", "files", "file_paths", "paths", "input", "skill", "skill_name", "server_name"];
    let [commands, files, file_paths, paths, text, skill, old_skill, server] = arguments.pick(keys);
    let mut action = Action::default();
    match tool {
        "run_commands" | "execute_command" => {
            let lines: Vec<String> = commands.or(arguments).one_or_many().filter_map(command).collect();
            action.command = if arguments.exists() { Some(lines.join("\n")) } else { Some(input.into()) }
                .filter(|it| !it.is_empty());
        }
        "read_files" | "read_file" => {
            action.reads.extend(files.or(file_paths).or(paths).or(arguments).one_or_many().filter_map(path))
        }
        "editor" | "write_to_file" | "replace_in_file" | "new_rule" => action.writes.extend(path(arguments)),
        "apply_patch" => action.writes = patch::files(text.text().as_deref().unwrap_or(input)),
        "skills" | "use_skill" => action.skill = skill.or(old_skill).name().map(Cow::into_owned),
        "use_mcp_tool" | "access_mcp_resource" => action.mcp_server = server.name().map(Cow::into_owned),
        _ => action.mcp_server = tool.trim_start_matches("mcp__").split_once("__").map(|(server, _)| server.to_owned()),
    }
    action
}

pub fn edits(tool: &str, input: &str) -> Vec<Edit> {
    let mut writes = action(tool, input).writes;
    let [old, new, diff] =
        Json::parse(input).unwrap_or_default().pick(["old_text", "new_text", "diff"]).map(Json::text);
    let changes = match (new, diff) {
        (Some(new), _) => vec![Change { old: old.unwrap_or_default().into(), new: new.into() }],
        (None, Some(diff)) => replacements(&diff),
        (None, None) => return edit::read(writes, input),
    };
    Edit::of_file(writes.pop(), changes).into_iter().collect()
}

/// A line for the shell, or a program with its arguments.
fn command(entry: Json<'_>) -> Option<String> {
    let [command, short, arguments] = entry.pick(["command", "cmd", "args"]);
    let line = command.or(short).or(entry).name()?.into_owned();
    Some(arguments.items().filter_map(Json::text).fold(line, |line, word| line + " " + &shell_word(&word)))
}

fn path(entry: Json<'_>) -> Option<String> {
    let [path, absolute] = entry.pick(["path", "absolutePath"]);
    path.or(absolute).or(entry).name().map(Cow::into_owned)
}

/// The blocks of `replace_in_file`: `------- SEARCH`, the old lines, `=======`, the new ones and `+++++++ REPLACE`.
/// Early releases drew the outer markers with `<` and `>`.
fn replacements(diff: &str) -> Vec<Change> {
    let (mut changes, mut is_new) = (Vec::<Change>::new(), None);
    for line in diff.lines() {
        let is_marker = |signs: &[char], word: &str| {
            let rest = line.trim_start_matches(signs);
            line.len() - rest.len() >= 3 && rest.trim().trim_end_matches('>') == word
        };
        match (is_new, changes.last_mut()) {
            _ if is_marker(&['-', '<'], "SEARCH") => {
                changes.push(Change::default());
                is_new = Some(false);
            }
            (Some(false), _) if is_marker(&['='], "") => is_new = Some(true),
            _ if is_marker(&['+', '>'], "REPLACE") => is_new = None,
            (Some(false), Some(change)) => change.old.extend([line, "\n"]),
            (Some(true), Some(change)) => change.new.extend([line, "\n"]),
            _ => {}
        }
    }
    changes
}
