//! Tool calls and their results, whichever agent made them: the command, the files, the skill.

use std::borrow::Cow;

use super::item::{Call, Content, Fact, Passage, PassageKind};
use crate::formats::jsonl::Json;
use crate::formats::pattern::search_text;

/// Bytes of a result that are kept: half from its head, half from its tail, where errors stand.
const LONGEST_OUTPUT: usize = 64 * 1024;

const PATCH_HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// A call's passage, then the facts that follow from it. `input` is JSON or free text.
pub fn call<'a>(tool: Option<Cow<'a, str>>, id: Option<Cow<'a, str>>, input: Cow<'a, str>) -> Vec<Content<'a>> {
    let arguments = Json::parse(&input).unwrap_or_default();
    let [command, cmd, file_path, notebook, skill, patch, changes] =
        arguments.pick(["command", "cmd", "file_path", "notebook_path", "skill", "input", "changes"]);
    let mut call = Call { file: file_path.or(notebook).name().map(Cow::into_owned), ..Call::default() };
    let facts = |fact, values: Vec<String>| values.into_iter().map(|value| (fact, value)).collect();
    let facts: Vec<(Fact, String)> = match tool.as_deref().unwrap_or_default().to_ascii_lowercase().as_str() {
        "read" => facts(Fact::Read, call.file.iter().cloned().collect()),
        "write" | "edit" | "multiedit" | "notebookedit" => facts(Fact::Write, call.file.iter().cloned().collect()),
        "skill" => facts(Fact::Skill, skill.name().iter().map(|name| name.trim_start_matches('/').into()).collect()),
        "apply_patch" if changes.is_object() => {
            facts(Fact::Write, changes.members().map(|(file, _)| file.into()).collect())
        }
        "apply_patch" => facts(Fact::Write, patched_files(patch.text().as_deref().unwrap_or(&input))),
        "bash" | "powershell" | "shell" | "shell_command" | "exec_command" | "local_shell" | "container.exec" => {
            call.command = command_line(command.or(cmd));
            facts(Fact::Write, call.command.as_deref().map(patched_files).unwrap_or_default())
        }
        _ => Vec::new(),
    };
    call.tool = tool;
    call.file = call.file.or_else(|| facts.iter().find(|(fact, _)| *fact == Fact::Write).map(|(_, file)| file.clone()));
    let input = if input == "null" { "".into() } else { input };
    let passage = Passage { call_id: id, call, ..Passage::new(PassageKind::Call, input) };
    let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
    [Content::Passage(passage)]
        .into_iter()
        .chain(facts.map(|(fact, value)| Content::Fact(fact, value.into())))
        .collect()
}

pub fn result<'a>(id: Option<Cow<'a, str>>, output: Cow<'a, str>, is_error: bool) -> Passage<'a> {
    Passage { call_id: id, is_error, ..Passage::new(PassageKind::Result, cut(output)) }
}

/// A call as search indexes it: the tool's name and the values of its input.
pub fn call_text(tool: &str, input: &str) -> String {
    match Json::parse(input) {
        Ok(json) if json.is_object() => format!("{tool}\n{}", search_text(input)),
        _ => format!("{tool}\n{input}"),
    }
}

/// The first word of a command line, after any comments and variables that it sets.
pub fn program(command: &str) -> Option<&str> {
    let lines = command.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = lines.flat_map(str::split_whitespace).map(|word| word.trim_matches(['(', ')', ';', '"', '\'']));
    words.into_iter().find(|word| !word.is_empty() && !word.contains('='))
}

/// A string, or a list of words. Of `bash -lc SCRIPT` it is the script.
fn command_line(command: Json<'_>) -> Option<String> {
    let words: Vec<_> = command.one_or_many().filter_map(Json::name).collect();
    let is_shell = |word: &str| word.ends_with("sh") || word.ends_with("powershell.exe");
    match words.as_slice() {
        [] => None,
        [shell, flag, script] if is_shell(shell) && matches!(&**flag, "-c" | "-lc" | "-Command") => {
            Some(script.to_string())
        }
        _ => Some(words.join(" ")),
    }
}

fn patched_files(patch: &str) -> Vec<String> {
    let file = |line: &str| PATCH_HEADERS.iter().find_map(|header| Some(line.strip_prefix(header)?.trim().to_owned()));
    patch.lines().filter_map(file).collect()
}

fn cut(output: Cow<'_, str>) -> Cow<'_, str> {
    if output.len() <= LONGEST_OUTPUT {
        return output;
    }
    let head = output.floor_char_boundary(LONGEST_OUTPUT / 2);
    let tail = output.ceil_char_boundary(output.len() - LONGEST_OUTPUT / 2);
    format!("{}\n[… {} bytes left out …]\n{}", &output[..head], tail - head, &output[tail..]).into()
}
