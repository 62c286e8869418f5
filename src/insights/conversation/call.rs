//! A call's input as people read it: what it is about, its other arguments, and its diffs.

use similar::ChangeTag;

use super::{Call, Diff, DiffLine, Message};
use crate::agents::{Agent, Edit};
use crate::formats::jsonl::Json;

/// The arguments that say more of a call than its file does, and those that speak for a call without one.
const SOUGHT: [&str; 3] = ["pattern", "query", "url"];
const TITLES: [&str; 5] = ["description", "title", "subject", "skill", "name"];

pub fn describe(
    message: Message,
    result: Option<Message>,
    file: Option<String>,
    agent: Option<&dyn Agent>,
    cwd: Option<&str>,
) -> Call {
    let edits = agent.map(|agent| agent.edits(message.tool.as_deref().unwrap_or_default(), &message.text));
    let diffs = edits.iter().flatten().map(|edit| diff(edit, cwd));
    let diffs: Vec<Diff> = diffs.filter(|diff| !diff.lines.is_empty()).collect();
    let mut arguments = if diffs.is_empty() { arguments(&message.text) } else { Vec::new() };
    let named = |names: &[&str]| {
        names.iter().find_map(|name| arguments.iter().find(|(key, _)| key == name)).map(|(_, value)| value.clone())
    };
    let subject = if diffs.is_empty() {
        message.command.clone().or_else(|| named(&SOUGHT)).or(file).or_else(|| named(&TITLES)).unwrap_or_default()
    } else {
        diffs.iter().map(|diff| diff.file.as_str()).collect::<Vec<_>>().join(", ")
    };
    arguments.retain(|(name, value)| *value != subject && !(name == "command" && message.command.is_some()));
    let subject = if message.command.is_some() { subject } else { relative(&subject, cwd).to_owned() };
    Call { message, result, subject, arguments, diffs }
}

fn arguments(input: &str) -> Vec<(String, String)> {
    match Json::parse(input) {
        Ok(json) if json.is_object() => json.members().map(|(name, value)| (name.to_string(), text(value))).collect(),
        _ if input.is_empty() => Vec::new(),
        _ => vec![(String::new(), input.to_owned())],
    }
}

fn text(value: Json<'_>) -> String {
    value.text().map(String::from).or_else(|| checklist(value)).unwrap_or_else(|| value.raw().to_owned())
}

/// Most agents have a tool for their plan, which takes a list of steps with a status each.
fn checklist(steps: Json<'_>) -> Option<String> {
    let line = |step: Json<'_>| {
        let mark = step_mark(&step.get("status").text()?)?;
        Some(format!("[{mark}] {}", step.pick(["content", "step", "description"]).into_iter().find_map(Json::text)?))
    };
    let lines: Vec<String> = steps.items().map(line).collect::<Option<_>>()?;
    (!lines.is_empty()).then(|| lines.join("\n"))
}

pub fn step_mark(status: &str) -> Option<char> {
    match status {
        "completed" => Some('x'),
        "in_progress" => Some('>'),
        "pending" => Some(' '),
        _ => None,
    }
}

/// Whether an argument is what [`checklist`] makes.
pub fn is_checklist(argument: &str) -> bool {
    ["[x] ", "[>] ", "[ ] "].iter().any(|mark| argument.starts_with(mark))
}

fn diff(edit: &Edit, cwd: Option<&str>) -> Diff {
    let mut diff = Diff { file: relative(&edit.file, cwd).to_owned(), added: 0, removed: 0, lines: Vec::new() };
    for hunk in edit.changes.iter().flat_map(|change| change.hunks()) {
        if !diff.lines.is_empty() {
            diff.lines.push(DiffLine::Gap);
        }
        for (tag, line) in hunk {
            diff.added += usize::from(tag == ChangeTag::Insert);
            diff.removed += usize::from(tag == ChangeTag::Delete);
            diff.lines.push(match tag {
                ChangeTag::Equal => DiffLine::Kept(line.into()),
                ChangeTag::Insert => DiffLine::Added(line.into()),
                ChangeTag::Delete => DiffLine::Removed(line.into()),
            });
        }
    }
    diff
}

fn relative<'a>(path: &'a str, cwd: Option<&str>) -> &'a str {
    cwd.and_then(|cwd| path.strip_prefix(cwd)?.strip_prefix(['/', '\\'])).unwrap_or(path)
}
