//! Cursor's older transcripts, which are plain text: a line `user:` or `assistant:`, then what was said. In the
//! model's part, `[Thinking]`, `[Tool call] NAME` and `[Tool result]` each start a block.

use serde_json::{Map, Value};

use super::parser::State;
use super::prompt::{QUERY_END, QUERY_START};
use crate::agents::context::Context;
use crate::agents::formats::Unit;
use crate::agents::item::{PassageKind, Reading};

const THINKING: &str = "[Thinking]";
const CALL: &str = "[Tool call]";
const RESULT: &str = "[Tool result]";

/// A line that starts something, with the lines up to the next such.
struct Block<'a> {
    head: &'a str,
    body: Vec<&'a str>,
}

pub fn names_a_speaker(line: &str) -> bool {
    matches!(line.trim_end(), "user:" | "assistant:")
}

pub fn read(text: &str, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) {
    let (mut state, mut context, blocks) = (State::default(), Context::default(), blocks(text));
    for (index, Block { head, body }) in blocks.iter().enumerate() {
        let mut reading = Reading::default();
        state.begin(unit, &mut context, &mut reading);
        // A block's own lines are indented, and what follows them is the reply.
        let indented = body.iter().take_while(|line| line.is_empty() || line.starts_with([' ', '\t'])).count();
        let (mut own, mut reply) = body.split_at(indented);
        if let Some(first) = head.strip_prefix(THINKING) {
            state.add_text(PassageKind::Thinking, &format!("{first}\n{}", own.join("\n")), &mut reading);
        } else if let Some(tool) = head.strip_prefix(CALL) {
            // The further lines of a long value are not indented. They go on up to the next call or result.
            let next = blocks.get(index + 1).map_or("", |next| next.head);
            if !own.is_empty() && (next.starts_with(RESULT) || (next.starts_with(CALL) && has_long_value(own))) {
                (own, reply) = (body, &[]);
            }
            state.add_call(tool.trim().into(), input(own).into(), &mut context, &mut reading);
        } else if head.starts_with(RESULT) {
            let output = textwrap::dedent(&own.join("\n")).trim().to_owned();
            if !output.is_empty() {
                state.add_result(output, &mut reading);
            }
        } else if *head == "user:" {
            state.add_prompt(&body.join("\n"), &mut reading);
            reply = &[];
        } else {
            reply = body;
        }
        state.add_text(PassageKind::Reply, &reply.join("\n"), &mut reading);
        state.finish(&mut context, &mut reading);
        each(&reading);
    }
}

fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block<'_>> = Vec::new();
    // A prompt may quote a transcript.
    let mut is_in_query = false;
    for line in text.lines() {
        let is_user = blocks.last().is_some_and(|block| block.head == "user:");
        let is_marked = !is_user && [THINKING, CALL, RESULT].iter().any(|mark| line.starts_with(mark));
        if !is_in_query && (is_marked || names_a_speaker(line)) {
            blocks.push(Block { head: line.trim_end(), body: Vec::new() });
        } else if let Some(block) = blocks.last_mut() {
            is_in_query = is_user && (is_in_query || line.starts_with(QUERY_START)) && !line.contains(QUERY_END);
            block.body.push(line);
        }
    }
    blocks
}

fn has_long_value(lines: &[&str]) -> bool {
    let is_long = |name| matches!(name, "command" | "contents" | "old_string" | "new_string");
    lines.iter().filter_map(|line| argument(line)).any(|(name, _)| is_long(name))
}

/// A call's input as JSON if it is a list of arguments, and else as it is written.
fn input(lines: &[&str]) -> String {
    let mut arguments: Vec<(&str, String)> = Vec::new();
    for line in lines {
        let is_new = |(name, _): &(&str, &str)| arguments.iter().all(|(known, _)| known != name);
        if let Some((name, value)) = argument(line).filter(is_new) {
            arguments.push((name, value.to_owned()));
        } else if let Some((_, value)) = arguments.last_mut() {
            value.extend(["\n", *line]);
        } else {
            return textwrap::dedent(&lines.join("\n")).trim().to_owned();
        }
    }
    let members = arguments.into_iter().map(|(name, value)| (name.to_owned(), Value::from(value.trim_end())));
    Value::Object(members.collect::<Map<_, _>>()).to_string()
}

/// Reads `  name: value` or `  name=value`.
fn argument(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix("  ")?.split_once([':', '='])?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    is_name.then(|| (name, value.trim_start()))
}
