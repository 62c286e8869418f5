//! Pi. A session is `sessions/PROJECT/TIME_ID.jsonl` in its folder. Its lines form a tree, and a fork is a new
//! file that starts with copies of them.

mod parser;

use std::borrow::Cow;
use std::path::PathBuf;

use super::agent::{self, Agent, Parser};
use super::tool::{Action, command_line};
use crate::formats::jsonl::Json;
use crate::workspace::resolve_partly;

pub struct Pi;

impl Agent for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn folders(&self) -> Vec<PathBuf> {
        let moved = agent::variable("PI_CODING_AGENT_SESSION_DIR").map(|folder| resolve_partly(&folder));
        let usual = agent::folders_in(&agent::home("PI_CODING_AGENT_DIR", "~/.pi/agent"), &["sessions"]);
        let mut folders: Vec<PathBuf> = moved.into_iter().chain(usual).collect();
        folders.dedup();
        folders
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, id, cwd] = record.pick(["type", "id", "cwd"]);
        kind.tag() == "session" && id.id().is_some() && cwd.is_string()
    }

    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser> {
        agent::restore::<parser::State>(saved)
    }

    fn action(&self, tool: &str, input: &str) -> Action {
        let [command, path, file] = Json::parse(input).unwrap_or_default().pick(["command", "path", "file_path"]);
        let path = path.or(file).name().map(Cow::into_owned);
        let mut action = Action::default();
        match tool {
            "read" => action.reads.extend(path),
            "write" | "edit" => action.writes.extend(path),
            "bash" | "powershell" => action.command = command_line(command),
            _ => {}
        }
        action
    }

    fn output_framing(&self) -> &'static [&'static str] {
        &["Command exited with code"]
    }

    fn resume(&self, session: &str) -> Vec<String> {
        ["pi", "--session", session].map(String::from).into()
    }
}
