//! Qwen Code. A session is `projects/PROJECT/chats/ID.jsonl` in its folder, with its sub-agents in
//! `subagents/ID/` beside `chats/`. Its lines have Claude Code's envelope around Gemini's parts.

mod parser;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::edit::{self, Edit};
use super::formats::{self, Formats, Jsonl, Parser};
use super::genai;
use super::home::{self, Settings, Variable};
use super::launch::Launch;
use super::plugin::{HOOK_SECONDS, Invocation, Plugin, USUAL_EVENTS};
use super::project::ProjectFiles;
use super::tool::Action;
use crate::formats::jsonl::Json;

const HOME: Variable = Variable::new("QWEN_HOME", "~/.qwen");
/// It moves the sessions, and leaves the settings and skills where they are.
const RUNTIME: Variable = Variable::overriding("QWEN_RUNTIME_DIR");

pub struct Qwen;

impl Agent for Qwen {
    fn name(&self) -> &'static str {
        "qwen"
    }

    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: Some(self), documents: None, database: None }
    }

    fn known_kinds(&self) -> &'static str {
        include_str!("kinds.txt")
    }
}

impl Installation for Qwen {
    fn folders(&self) -> Vec<PathBuf> {
        let set = Settings::read(&HOME.folder()).folder(&["advanced", "runtimeOutputDir"]);
        let homes = RUNTIME.moved().into_iter().chain(set).chain([HOME.folder()]);
        home::distinct(homes.map(|home| home.join("projects")))
    }

    fn skill_folders(&self) -> Vec<PathBuf> {
        home::folders_in(&HOME.folder(), &["skills"])
    }

    fn project_files(&self) -> ProjectFiles {
        ProjectFiles { folders: &[".qwen"], skills: &[".qwen/skills/*"], instructions: &["QWEN.md"], worktrees: None }
    }

    fn variables(&self) -> &'static [Variable] {
        &[HOME, RUNTIME]
    }

    fn deleted_within<'a>(&self, _: i64, _: &[&'a Path]) -> Vec<&'a Path> {
        Vec::new()
    }

    fn resume(&self, session: &str, transcript: &Path) -> Option<Launch> {
        let (launch, folders) = (Launch::new(&["qwen", "--resume", session]), self.folders());
        Some(if transcript.starts_with(&folders[0]) {
            launch
        } else if folders.len() == 1 {
            launch.in_profile(HOME, "projects", transcript)
        } else {
            launch.in_profile(RUNTIME, "projects", transcript)
        })
    }

    fn plugin(&self, obs: &Invocation) -> Option<Plugin> {
        let hooks = obs.hooks(&[USUAL_EVENTS, &["PostToolUse"]].concat(), HOOK_SECONDS);
        Some(Plugin::as_extension("qwen", &HOME.folder(), obs, &hooks, "install"))
    }
}

impl Layout for Qwen {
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

impl Jsonl for Qwen {
    fn recognises(&self, record: Json<'_>) -> bool {
        let [session, message, payload, provenance] =
            record.pick(["sessionId", "message", "systemPayload", "provenance"]);
        let has_own_mark = payload.exists() || matches!(provenance.tag(), "real_user" | "assistant_output" | "system");
        session.exists() && (has_own_mark || message.get("parts").is_array())
    }

    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser> {
        formats::restore::<parser::State>(saved)
    }

    fn kind_of<'a>(&self, record: Json<'a>) -> Cow<'a, str> {
        record.get("type").tag().into()
    }

    fn start_of_a_record(&self) -> Option<&'static str> {
        None
    }

    fn mark_of_a_move(&self) -> Option<&'static str> {
        None
    }
}

impl Conduct for Qwen {
    fn action(&self, tool: &str, input: &str) -> Action {
        genai::action(tool, input)
    }

    fn edits(&self, tool: &str, input: &str) -> Vec<Edit> {
        edit::read(self.action(tool, input).writes, input)
    }

    fn keeps_results(&self) -> bool {
        true
    }

    fn output_framing(&self) -> &'static [&'static str] {
        &[]
    }

    fn refusal_reason<'a>(&self, _: &'a str) -> Option<&'a str> {
        None
    }

    fn replies_once_a_request(&self) -> bool {
        true
    }
}
