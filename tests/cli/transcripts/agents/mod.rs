//! The agents other than Claude Code and Codex, and what holds for all agents.

mod antigravity;
mod cline;
mod compactions;
mod copilot;
pub mod corpus;
mod cursor;
mod details;
mod gemini;
mod hooks;
mod moved;
pub mod opencode;
mod pi;
mod property;
mod qwen;
mod sources;
mod unknown;
mod vscode;

use serde_json::{Value, json};

use super::{text, time, with, with_logs};
use crate::fixture::Fixture;

const TOTALS: &str = "SELECT session_id, user_messages, tool_calls, output_tokens FROM sessions ORDER BY 1";
const MESSAGES: &str = "SELECT kind, text FROM messages WHERE kind <> 'call' ORDER BY session_id, seq";
const FAILURES: &str = "SELECT failure FROM tool_calls JOIN messages USING (ref) ORDER BY seq";
const TOKENS: &str = "SELECT input_tokens, cached_tokens, cache_write_tokens, output_tokens FROM sessions";
const TURNS: &str = "SELECT prompt, undone FROM turns ORDER BY number";
const PROBLEMS: &str = "SELECT code FROM problems ORDER BY path, line";

/// A workspace with one transcript.
fn read(path: &str, lines: &[Value]) -> Fixture {
    let fixture = with_logs();
    fixture.write(path, text(lines));
    fixture
}

fn compressed(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(bytes.as_ref(), 1).unwrap()
}

/// How often the person stopped the agent.
fn interrupts(fixture: &Fixture) -> i64 {
    let count = "SELECT count(*) FROM _facts WHERE kind = 'interrupt' AND NOT copy";
    rusqlite::Connection::open(fixture.cache()).unwrap().query_row(count, [], |row| row.get(0)).unwrap()
}
