//! Qwen Code. A session is `projects/PROJECT/chats/ID.jsonl` in its folder, with its sub-agents in
//! `subagents/ID/` beside `chats/`. Its lines have Claude Code's envelope around Gemini's parts.

mod parser;

use std::path::PathBuf;

use super::agent::{self, Agent, Parser};
use super::genai;
use super::tool::Action;
use crate::formats::jsonl::Json;

pub struct Qwen;

impl Agent for Qwen {
    fn name(&self) -> &'static str {
        "qwen"
    }

    fn folders(&self) -> Vec<PathBuf> {
        let home = agent::variable("QWEN_RUNTIME_DIR").unwrap_or_else(|| agent::home("QWEN_HOME", "~/.qwen"));
        agent::folders_in(&home, &["projects"])
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [session, message, payload, provenance] =
            record.pick(["sessionId", "message", "systemPayload", "provenance"]);
        let has_own_mark = payload.exists() || matches!(provenance.tag(), "real_user" | "assistant_output" | "system");
        session.exists() && (has_own_mark || message.get("parts").is_array())
    }

    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser> {
        agent::restore::<parser::State>(saved)
    }

    fn action(&self, tool: &str, input: &str) -> Action {
        genai::action(tool, input)
    }

    fn resume(&self, session: &str) -> Vec<String> {
        ["qwen", "--resume", session].map(String::from).into()
    }
}
