//! Tool calls and their results, whichever agent made them: the command, the files, the skill.

use std::borrow::Cow;

use super::Agent;
use super::item::{Call, Content, Fact, Failure, Passage, PassageKind};
use crate::formats::jsonl::Json;
use crate::formats::pattern::search_text;
use crate::text::secrets;

/// Bytes of a result that are kept: half from its head, half from its tail, where errors stand.
const MAX_OUTPUT_BYTES: usize = 64 * 1024;

/// Bytes on each side of a cut in which a secret that spans it is looked for.
const SECRET_REACH: usize = 4 * 1024;

const SKILL_FILE: &str = "SKILL.md";

/// What a call does, as far as the tables care.
#[derive(Debug, Default)]
pub struct Action {
    /// The shell command that it runs.
    pub command: Option<String>,
    /// The file that it is about, where that is none of those below.
    pub file: Option<String>,
    pub reads: Vec<String>,
    pub writes: Vec<String>,
    /// The skill that it loads.
    pub skill: Option<String>,
    /// The working folder that its input names, which may be relative.
    pub cwd: Option<String>,
    /// The MCP server that has the tool. A name such as `mcp__SERVER__TOOL` gives it without this.
    pub mcp_server: Option<String>,
}

/// A call's passage, then the facts that follow from it. `input` is JSON or free text.
pub fn call<'a>(
    agent: &dyn Agent,
    tool: Option<Cow<'a, str>>,
    id: Option<Cow<'a, str>>,
    input: Cow<'a, str>,
) -> Vec<Content<'a>> {
    let name = tool.as_deref().unwrap_or_default();
    let Action { command, file, reads, writes, skill, cwd, mcp_server } = agent.action(name, &input);
    let mcp_server = mcp_server.or_else(|| server_in_name(name).map(str::to_owned));
    let file = file.or_else(|| writes.first().or(reads.first()).cloned());
    // A model that chooses a skill by itself loads it by reading its file.
    let read_files =
        reads.iter().map(String::as_str).chain(command.iter().flat_map(|command| skill_files_shown(command)));
    let skills: Vec<String> =
        skill.into_iter().chain(read_files.filter_map(skill_of_file).map(str::to_owned)).collect();
    let call_id = id.as_deref().map(str::to_owned);
    let input = if input == "null" { "".into() } else { input };
    let passage = Passage {
        call_id: id,
        call: Call { tool, command, file, cwd, mcp_server },
        ..Passage::new(PassageKind::Call, input)
    };
    let mut contents = vec![Content::Passage(passage)];
    for (fact, values) in [(Fact::Read, reads), (Fact::Write, writes), (Fact::Skill, skills)] {
        let values = values.into_iter().filter(|value| !value.is_empty());
        contents.extend(values.map(|value| Content::Effect { fact, value, call_id: call_id.clone() }));
    }
    contents
}

/// The server in a tool's name of the form `mcp__SERVER__TOOL`.
fn server_in_name(tool: &str) -> Option<&str> {
    Some(tool.strip_prefix("mcp__")?.split_once("__")?.0)
}

/// The skill whose `SKILL.md` a path names.
pub fn skill_of_file(path: &str) -> Option<&str> {
    let folder = path.strip_suffix(SKILL_FILE)?.strip_suffix(['/', '\\'])?;
    let name = folder.rsplit(['/', '\\']).next()?;
    (!name.is_empty() && !name.starts_with('.') && !name.contains(['*', '?', '$', '{'])).then_some(name)
}

/// The skill files that a shell command prints, as opposed to those that it lists, searches or writes.
fn skill_files_shown(command: &str) -> impl Iterator<Item = &str> {
    const PRINTERS: [&str; 9] = ["cat", "sed", "head", "tail", "nl", "less", "bat", "type", "Get-Content"];
    let prints = |step: &&str| program(step).is_some_and(|name| PRINTERS.contains(&name)) && !step.contains(" -i");
    let command = if command.contains(SKILL_FILE) { command } else { "" };
    let steps = command.split([';', '&', '|', '\n']).filter(prints);
    let words = steps.flat_map(|step| step.split('>').next().unwrap_or(step).split_whitespace());
    words.map(|word| word.trim_matches(['"', '\'', ')'])).filter(|word| word.ends_with(SKILL_FILE))
}

/// A result, which failed if `is_error` is set.
pub fn result<'a>(id: Option<Cow<'a, str>>, output: Cow<'a, str>, is_error: bool) -> Passage<'a> {
    Passage {
        call_id: id,
        is_error,
        failure: is_error.then_some(Failure::Error),
        ..Passage::new(PassageKind::Result, cut(output))
    }
}

/// A call as search indexes it: the tool's name and the values of its input.
pub fn call_text(tool: &str, input: &str) -> String {
    match Json::parse(input) {
        Ok(json) if json.is_object() => format!("{tool}\n{}", search_text(input)),
        _ => format!("{tool}\n{input}"),
    }
}

/// The first word of a command line, after any comments and variables that it sets.
fn program(command: &str) -> Option<&str> {
    let lines = command.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut words = lines.flat_map(str::split_whitespace).map(|word| word.trim_matches(['(', ')', ';', '"', '\'']));
    words.find(|word| !word.is_empty() && !word.contains('='))
}

/// A string, or a list of words. Of `bash -lc SCRIPT` it is the script.
pub fn command_line(command: Json<'_>) -> Option<String> {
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

fn cut(output: Cow<'_, str>) -> Cow<'_, str> {
    if output.len() <= MAX_OUTPUT_BYTES {
        return output;
    }
    // Half of a secret would not be masked, so neither cut may split one.
    let around = |at: usize| {
        (output.floor_char_boundary(at.saturating_sub(SECRET_REACH)), output.ceil_char_boundary(at + SECRET_REACH))
    };
    let head = output.floor_char_boundary(MAX_OUTPUT_BYTES / 2);
    let (start, end) = around(head);
    let head = start + secrets::safe_end(&output[start..end], head - start);
    let tail = output.ceil_char_boundary(output.len() - MAX_OUTPUT_BYTES / 2);
    let near = &output[tail..around(tail).1];
    let tail = tail + near.find('\n').or_else(|| near.find(' ')).map_or(0, |at| at + 1);
    format!("{}\n[… {} bytes left out …]\n{}", &output[..head], tail - head, &output[tail..]).into()
}
