//! Transcripts, from files to tables, reports and `obs show`. A line's minute serves as its id.

pub mod agents;
mod blame;
mod brief;
mod citing;
mod claude;
mod claude_requests;
mod codex;
mod codex_calls;
mod conversation;
pub mod cost;
mod edits;
mod events;
mod folders;
mod forget;
pub mod friction;
mod global;
mod hook;
mod keep;
mod live;
mod outcomes;
mod prompts;
mod property;
mod reading;
mod recall;
mod resume;
mod rules;
mod secrets;
mod sharing;
mod slips;
mod themes;
mod time;
mod week;
mod weekly;

use serde_json::{Value, json};

use crate::fixture::Fixture;

/// A workspace whose `logs/` holds transcripts.
pub fn with_logs() -> Fixture {
    let fixture = Fixture::new();
    fixture.write(".obs/config.toml", "[[source]]\nkind = \"transcript\"\npath = \"logs\"\n");
    std::fs::create_dir_all(fixture.root.join("logs")).unwrap();
    fixture
}

pub fn text(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// Minutes after 2026-03-03 12:00 UTC.
fn time(minute: u32) -> String {
    jiff::Timestamp::from_second(1_772_539_200 + i64::from(minute) * 60).unwrap().to_string()
}

/// The line with some members added or replaced.
fn with(mut line: Value, members: Value) -> Value {
    line.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    line
}

fn claude_line(kind: &str, session: &str, minute: u32, message: Value) -> Value {
    json!({
        "type": kind, "sessionId": session, "uuid": format!("u{minute}"), "timestamp": time(minute),
        "cwd": "/srv/shop", "gitBranch": "main", "message": message,
    })
}

pub fn prompt(session: &str, minute: u32, text: &str) -> Value {
    claude_line("user", session, minute, json!({"content": text}))
}

fn reply(session: &str, minute: u32, id: &str, output: u32) -> Value {
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 100, "output_tokens": output});
    let content = json!([{"type": "text", "text": format!("reply{minute}")}]);
    claude_line("assistant", session, minute, json!({"id": id, "model": "opus", "content": content, "usage": usage}))
}

pub fn says(session: &str, minute: u32, text: &str) -> Value {
    claude_line(
        "assistant",
        session,
        minute,
        json!({"id": format!("m{minute}"), "content": [{"type": "text", "text": text}]}),
    )
}

pub fn call(session: &str, minute: u32, tool: &str, input: Value) -> Value {
    let block = json!({"type": "tool_use", "id": format!("c{minute}"), "name": tool, "input": input});
    claude_line("assistant", session, minute, json!({"id": format!("m{minute}"), "content": [block]}))
}

/// The result of the call of the minute before.
pub fn result(session: &str, minute: u32, output: &str, failed: bool) -> Value {
    let id = format!("c{}", minute.saturating_sub(1));
    let block = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed});
    claude_line("user", session, minute, json!({"content": [block]}))
}

fn codex_line(kind: &str, minute: u32, payload: Value) -> Value {
    json!({"timestamp": time(minute), "type": kind, "payload": payload})
}

/// A prompt, a reply, and the thread's `nth` request, which costs one token of output.
fn codex_turn(minute: u32, nth: u32, text: &str) -> Vec<Value> {
    let info = json!({
        "total_token_usage": {"input_tokens": nth * 1000 + text.len() as u32, "output_tokens": nth},
        "last_token_usage": {"input_tokens": 1000, "output_tokens": 1},
    });
    let events = [
        json!({"type": "user_message", "message": text}),
        json!({"type": "agent_message", "message": "done"}),
        json!({"type": "token_count", "info": info}),
    ];
    events.map(|event| codex_line("event_msg", minute, event)).into()
}
