//! Pi. A session is `sessions/PROJECT/TIME_ID.jsonl` in its folder. Its lines form a tree, and a fork is a new
//! file that starts with copies of them.

mod parser;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::edit::{self, Edit};
use super::formats::{self, Formats, Jsonl, Parser};
use super::home::{self, Settings, Variable};
use super::launch::Launch;
use super::plugin::{Invocation, Plugin};
use super::project::ProjectFiles;
use super::tool::{Action, command_line};
use crate::formats::jsonl::Json;

const HOME: Variable = Variable::new("PI_CODING_AGENT_DIR", "~/.pi/agent");
const SESSIONS: Variable = Variable::overriding("PI_CODING_AGENT_SESSION_DIR");

pub struct Pi;

impl Agent for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: Some(self), documents: None, database: None }
    }

    fn known_kinds(&self) -> &'static str {
        include_str!("kinds.txt")
    }
}

impl Installation for Pi {
    fn folders(&self) -> Vec<PathBuf> {
        let set = Settings::read(&HOME.folder()).folder(&["sessionDir"]);
        home::distinct(SESSIONS.moved().into_iter().chain(set).chain([HOME.folder().join("sessions")]))
    }

    fn skill_folders(&self) -> Vec<PathBuf> {
        home::folders_in(&HOME.folder(), &["skills"])
    }

    fn project_files(&self) -> ProjectFiles {
        ProjectFiles {
            folders: &[".pi"],
            skills: &[".pi/skills/**", ".pi/agent/skills/**"],
            instructions: &[],
            worktrees: None,
        }
    }

    fn variables(&self) -> &'static [Variable] {
        &[HOME, SESSIONS]
    }

    fn deleted_within<'a>(&self, _: i64, _: &[&'a Path]) -> Vec<&'a Path> {
        Vec::new()
    }

    fn resume(&self, session: &str, transcript: &Path) -> Option<Launch> {
        // It looks for an id only in the folder that it now writes to, but opens a path anywhere.
        if transcript.starts_with(&self.folders()[0]) {
            return Some(Launch::new(&["pi", "--session", session]));
        }
        Some(Launch::new(&["pi", "--session", &transcript.to_string_lossy()]))
    }

    fn plugin(&self, _: &Invocation) -> Option<Plugin> {
        None
    }
}

impl Layout for Pi {
    fn storage(&self, _: &Path, _: &str) -> Option<Storage> {
        None
    }

    fn skips_folder(&self, _: &Path, _: &str) -> bool {
        false
    }

    fn side_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn needed_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn sub_agent_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn locate(&self, _: &str, _: &Path) -> Option<PathBuf> {
        None
    }
}

impl Jsonl for Pi {
    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, id, cwd] = record.pick(["type", "id", "cwd"]);
        kind.tag() == "session" && id.id().is_some() && cwd.is_string()
    }

    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser> {
        formats::restore::<parser::State>(saved)
    }

    fn kind_of<'a>(&self, record: Json<'a>) -> Cow<'a, str> {
        match record.pick(["type", "message"]) {
            [kind, message] if kind.tag() == "message" => format!("message/{}", message.get("role").tag()).into(),
            [kind, _] => kind.tag().into(),
        }
    }

    fn start_of_a_record(&self) -> Option<&'static str> {
        None
    }

    fn mark_of_a_move(&self) -> Option<&'static str> {
        None
    }
}

impl Conduct for Pi {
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

    fn edits(&self, tool: &str, input: &str) -> Vec<Edit> {
        edit::read(self.action(tool, input).writes, input)
    }

    fn keeps_results(&self) -> bool {
        true
    }

    fn output_framing(&self) -> &'static [&'static str] {
        &["Command exited with code"]
    }

    fn refusal_reason<'a>(&self, _: &'a str) -> Option<&'a str> {
        None
    }

    fn replies_once_a_request(&self) -> bool {
        true
    }
}
