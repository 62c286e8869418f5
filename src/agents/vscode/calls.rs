//! The calls of a turn, which a file has twice. The model's rounds have their arguments and results, and the panel's
//! parts have their places among the texts and how they ended. The two lists often share no ids, and either can lack
//! some of the other's.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashMap;
use serde_json::json;

use crate::agents::content::{join, text_of};
use crate::agents::editor::path_of_uri;
use crate::agents::item::{Fact, Failure};
use crate::agents::writer::Writer;
use crate::formats::jsonl::Json;

pub const EXIT_CODE: &str = "Command exited with code ";

/// An edit of which only the panel's part is known.
const EDIT: &str = "edit";
pub const EDITING_TOOLS: [&str; 7] = [
    EDIT,
    "apply_patch",
    "create_file",
    "edit_notebook_file",
    "insert_edit_into_file",
    "multi_replace_string_in_file",
    "replace_string_in_file",
];

/// The panel's name for a tool, and the model's. Most others have one name.
const TOOL_NAMES: [(&str, &str); 13] = [
    ("copilot_applyPatch", "apply_patch"),
    ("copilot_createFile", "create_file"),
    ("copilot_editNotebook", "edit_notebook_file"),
    ("copilot_fetchWebPage", "fetch_webpage"),
    ("copilot_findFiles", "file_search"),
    ("copilot_findTextInFiles", "grep_search"),
    ("copilot_getErrors", "get_errors"),
    ("copilot_insertEdit", "insert_edit_into_file"),
    ("copilot_listDirectory", "list_dir"),
    ("copilot_multiReplaceString", "multi_replace_string_in_file"),
    ("copilot_readFile", "read_file"),
    ("copilot_replaceString", "replace_string_in_file"),
    ("copilot_searchCodebase", "semantic_search"),
];

/// The values of `isConfirmed.type` for a call that did not run.
const DENIED: i64 = 0;
const SKIPPED: i64 = 5;

/// Far deeper than the tree of a result nests.
const MAX_DEPTH: usize = 100;

#[derive(Default)]
struct Call<'a> {
    tool: Cow<'a, str>,
    input: Cow<'a, str>,
    /// Each is missing where its list lacks the call.
    result: Json<'a>,
    part: Json<'a>,
}

pub struct Calls<'a> {
    /// The turn's id, of which those of its calls are made.
    turn: &'a str,
    is_cancelled: bool,
    /// The calls of the rounds that are yet to be written, after the `written` that were.
    listed: VecDeque<Call<'a>>,
    written: usize,
    /// For a part's place: the place of its call in the rounds, or the call that only this part tells of.
    matched: HashMap<usize, usize>,
    unlisted: HashMap<usize, Call<'a>>,
}

impl<'a> Calls<'a> {
    pub fn new(turn: &'a str, metadata: Json<'a>, parts: &[Json<'a>], is_cancelled: bool) -> Self {
        let [rounds, results] = metadata.pick(["toolCallRounds", "toolCallResults"]);
        let results: HashMap<Cow<'a, str>, Json<'a>> = results.members().collect();
        let (mut listed, mut by_id) = (VecDeque::new(), HashMap::default());
        for call in rounds.items().flat_map(|round| round.get("toolCalls").items()) {
            let [id, tool, arguments] = call.pick(["id", "name", "arguments"]);
            by_id.insert(bare_id(id), listed.len());
            let result = results.get(id.tag()).copied().unwrap_or_default();
            listed.push_back(Call {
                tool: tool.name().unwrap_or_default(),
                input: arguments.text_or_raw(),
                result,
                ..Call::default()
            });
        }
        let (matched, unlisted) = Default::default();
        let mut calls = Self { turn, is_cancelled, listed, written: 0, matched, unlisted };
        calls.match_parts(parts, &by_id);
        calls.add_unlisted(parts);
        calls
    }

    /// Pairs parts with calls by their ids, and the rest by their tools and their order.
    fn match_parts(&mut self, parts: &[Json<'a>], by_id: &HashMap<&str, usize>) {
        let invocations =
            || parts.iter().enumerate().filter(|(_, part)| is_invocation(**part) && sub_agent(**part).is_none());
        for (at, part) in invocations() {
            if let Some(&place) = by_id.get(bare_id(part.get("toolCallId"))) {
                self.pair(at, *part, place);
            }
        }
        let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::default();
        for (place, call) in self.listed.iter().enumerate().filter(|(_, call)| !call.part.exists()) {
            waiting.entry(call.tool.to_string()).or_default().push_back(place);
        }
        for (at, part) in invocations() {
            if !self.matched.contains_key(&at)
                && let Some(place) = waiting.get_mut(tool_of(*part)).and_then(VecDeque::pop_front)
            {
                self.pair(at, *part, place);
            }
        }
    }

    fn pair(&mut self, at: usize, part: Json<'a>, place: usize) {
        self.listed[place].part = part;
        self.matched.insert(at, place);
    }

    /// A turn that was stopped may have no rounds, and a sub-agent's calls are never in them.
    fn add_unlisted(&mut self, parts: &[Json<'a>]) {
        let is_edit = |part: &Json<'_>| part.get("kind").tag() == "textEditGroup";
        let (has_rounds, shows_edits) = (!self.listed.is_empty(), parts.iter().any(is_edit));
        for (at, &part) in parts.iter().enumerate().filter(|(at, _)| !self.matched.contains_key(at)) {
            let tool = tool_of(part);
            let was_refused = refusal(part).is_some();
            // The part of an editing tool seldom names its file, so the edit that follows it stands for it.
            let is_repeated =
                tool.ends_with("_internal") || (shows_edits && EDITING_TOOLS.contains(&tool) && !was_refused);
            let is_missing = !has_rounds || was_refused || tool == "run_in_terminal" || sub_agent(part).is_some();
            if is_edit(&part) && !has_rounds {
                let [native, path] = part.get("uri").pick(["fsPath", "path"]);
                let input = json!({"filePath": native.or(path).name()}).to_string().into();
                self.unlisted.insert(at, Call { tool: EDIT.into(), input, part, ..Call::default() });
            } else if is_invocation(part) && is_missing && !is_repeated {
                self.unlisted.insert(at, Call { tool: tool.into(), input: input_of(part), part, ..Call::default() });
            }
        }
    }

    pub fn has_any(&self) -> bool {
        !self.listed.is_empty() || !self.unlisted.is_empty()
    }

    pub fn has_one_at(&self, at: usize) -> bool {
        self.matched.contains_key(&at) || self.unlisted.contains_key(&at)
    }

    /// Writes the call of the part at this place, after the earlier calls that have no part.
    pub fn write_up_to(&mut self, at: usize, writer: &mut Writer<'_>) {
        if let Some(call) = self.unlisted.remove(&at) {
            call.write(&format!("{}.p{at}", self.turn), self.is_cancelled, writer);
        }
        self.write_listed(self.matched.get(&at).map_or(0, |place| place + 1), writer);
    }

    pub fn write_rest(&mut self, writer: &mut Writer<'_>) {
        self.write_listed(usize::MAX, writer);
    }

    fn write_listed(&mut self, count: usize, writer: &mut Writer<'_>) {
        while self.written < count
            && let Some(call) = self.listed.pop_front()
        {
            self.written += 1;
            call.write(&format!("{}.{}", self.turn, self.written), self.is_cancelled, writer);
        }
    }
}

impl Call<'_> {
    fn write(&self, id: &str, is_cancelled: bool, writer: &mut Writer<'_>) {
        let [source, data, details, own_id] =
            self.part.pick(["source", "toolSpecificData", "resultDetails", "toolCallId"]);
        let [kind, server, label] = source.pick(["type", "serverLabel", "label"]);
        let server = if kind.tag() == "mcp" { label.or(server).name().map(Cow::into_owned) } else { None };
        writer.agent_id = sub_agent(self.part).map(Cow::into_owned);
        writer.call(id, &self.tool, &self.input, server);
        if let Some(agent_id) = own_id.id().filter(|_| self.tool == "runSubagent") {
            writer.effect(id, Fact::SubAgent, &agent_id);
        }
        let [state, output] = data.pick(["terminalCommandState", "terminalCommandOutput"]);
        let text = match self.result.get("content") {
            content if content.exists() => join(content.items().map(|item| text_of_value(item.get("value")))),
            _ if output.exists() => text_of(output),
            _ => join(details.get("output").items().filter_map(|item| item.get("value").name())),
        };
        let failure = self.failure(&text, state.get("exitCode"), is_cancelled);
        if self.result.exists() || self.part.get("isComplete").or(self.part.get("done")).is_true() || failure.is_some()
        {
            writer.result(id, &text, failure, state.get("duration").amount().map(|milliseconds| milliseconds / 1000.0));
        }
        writer.agent_id = None;
    }

    fn failure(&self, text: &str, exit_code: Json<'_>, is_cancelled: bool) -> Option<Failure> {
        let stated_code = || text.trim_end().lines().next_back()?.strip_prefix(EXIT_CODE)?.parse().ok();
        let exit_code = if self.tool == "run_in_terminal" { exit_code.number().or_else(stated_code) } else { None };
        let is_error =
            text.starts_with("ERROR while calling tool") || self.part.get("resultDetails").get("isError").is_true();
        match refusal(self.part) {
            _ if text.starts_with("Tool execution denied") => Some(Failure::Hook),
            // Stopping a turn denies the call that waits.
            Some(DENIED) if is_cancelled => Some(Failure::Cancellation),
            Some(_) => Some(Failure::Rejection),
            None if text.starts_with("The user chose to skip") => Some(Failure::Rejection),
            None if text.starts_with("The user cancelled the tool call") => Some(Failure::Cancellation),
            None if is_error || exit_code.is_some_and(|code| code != 0.0) => Some(Failure::Error),
            None => None,
        }
    }
}

fn is_invocation(part: Json<'_>) -> bool {
    part.get("kind").tag() == "toolInvocationSerialized"
}

fn sub_agent(part: Json<'_>) -> Option<Cow<'_, str>> {
    part.get("subAgentInvocationId").id()
}

fn tool_of(part: Json<'_>) -> &str {
    let name = part.get("toolId").tag();
    TOOL_NAMES.iter().find(|(own, _)| *own == name).map_or(name, |(_, models)| models)
}

/// [`DENIED`] or [`SKIPPED`], if the call was. Early files have `false` for the first.
fn refusal(part: Json<'_>) -> Option<i64> {
    let answer = part.get("isConfirmed");
    let kind = if answer.bool() == Some(false) { DENIED } else { answer.get("type").count()? };
    Some(kind).filter(|kind| [DENIED, SKIPPED].contains(kind))
}

/// The rounds add `__vscode-` and a number to the model's id.
fn bare_id(id: Json<'_>) -> &str {
    id.tag().split_once("__vscode-").map_or(id.tag(), |(bare, _)| bare)
}

/// What a part tells of its call's arguments.
fn input_of(part: Json<'_>) -> Cow<'_, str> {
    let [data, details, message] = part.pick(["toolSpecificData", "resultDetails", "invocationMessage"]);
    let [line, old_line, raw] = data.pick(["commandLine", "command", "rawInput"]);
    if let Some(command) = line.get("original").or(old_line).name() {
        return json!({"command": command}).to_string().into();
    }
    match message.get("uris").members().find_map(|(uri, _)| path_of_uri(&uri)) {
        Some(file) => json!({"filePath": file}).to_string().into(),
        None => raw.or(details.get("input")).text_or_raw(),
    }
}

/// A result is a string, or the tree of elements from which the model's text was rendered.
fn text_of_value(value: Json<'_>) -> Cow<'_, str> {
    fn add_leaves(node: Json<'_>, depth: usize, out: &mut String) {
        let [text, children, starts_a_line] = node.pick(["text", "children", "lineBreakBefore"]);
        if starts_a_line.is_true() && !out.is_empty() && !out.ends_with('\n') {
            out.push('\n');
        }
        out.push_str(&text.text().unwrap_or_default());
        if depth < MAX_DEPTH {
            children.items().for_each(|child| add_leaves(child, depth + 1, out));
        }
    }
    value.text().unwrap_or_else(|| {
        let mut text = String::new();
        add_leaves(value.get("node"), 0, &mut text);
        text.into()
    })
}
