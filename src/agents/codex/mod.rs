//! Codex. A thread is one rollout, `sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl` in its folder, and each
//! sub-agent and each fork has a rollout of its own.

mod output;
mod parser;
mod usage;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::agent::{self, Agent, Parser, Storage};
use super::patch;
use super::tool::{Action, command_line};
use crate::formats::jsonl::Json;

pub struct Codex;

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn folders(&self) -> Vec<PathBuf> {
        agent::folders_in(&agent::home("CODEX_HOME", "~/.codex"), &["sessions", "archived_sessions"])
    }

    fn storage(&self, _: &Path, name: &str) -> Option<Storage> {
        matches!(name, "history.jsonl" | "session_index.jsonl").then_some(Storage::Unrelated)
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        parser::recognises(record)
    }

    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser> {
        agent::restore::<parser::State>(saved)
    }

    fn action(&self, tool: &str, input: &str) -> Action {
        let arguments = Json::parse(input).unwrap_or_default();
        let [command, cmd, path, text, changes] = arguments.pick(["command", "cmd", "file_path", "input", "changes"]);
        let mut action = Action { file: path.name().map(Cow::into_owned), ..Action::default() };
        match tool {
            "apply_patch" if changes.is_object() => {
                action.writes.extend(changes.members().map(|(file, _)| file.into()))
            }
            "apply_patch" => action.writes = patch::files(text.text().as_deref().unwrap_or(input)),
            "shell" | "shell_command" | "exec_command" | "local_shell" | "container.exec" => {
                action.command = command_line(command.or(cmd));
                action.writes = action.command.as_deref().map(patch::files).unwrap_or_default();
            }
            _ => {}
        }
        action
    }

    fn output_framing(&self) -> &'static [&'static str] {
        &[
            "Exit code",
            "Wall time:",
            "Output:",
            "Chunk ID:",
            "Process exited",
            "Original token count:",
            "Total output lines:",
        ]
    }

    /// Codex does not say which request a message came from.
    fn replies_once_a_request(&self) -> bool {
        false
    }

    fn resume(&self, session: &str) -> Vec<String> {
        ["codex", "resume", session].map(String::from).into()
    }
}
