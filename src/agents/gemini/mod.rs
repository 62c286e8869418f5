//! Gemini CLI. A session is `tmp/PROJECT/chats/session-TIME-ID.jsonl` in its folder, with its sub-agents in
//! `chats/SESSION/`. Before 0.39 it was one JSON object, saved whole each time.

mod continuation;
mod parser;
mod project;
mod retention;

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::disk::names_upward;
use super::edit::{self, Edit};
use super::formats::{self, Documents, Formats, Jsonl, Parser, Unit};
use super::genai;
use super::home::{self, Settings, Variable};
use super::item::Reading;
use super::launch::Launch;
use super::plugin::{HOOK_SECONDS, Invocation, Plugin, Surroundings};
use super::project::ProjectFiles;
use super::tool::Action;
use crate::formats::jsonl::Json;

const CHATS: &str = "chats";

/// It stands for the user's home folder, not for `.gemini` itself.
const HOME: Variable = Variable::new("GEMINI_CLI_HOME", "~");
const SESSIONS: &str = ".gemini/tmp";
/// The sandbox of macOS lets it write only here.
const SANDBOXED_SESSIONS: &str = ".cache/.gemini/tmp";

pub struct Gemini;

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: Some(self), documents: Some(self), database: None }
    }

    fn known_kinds(&self) -> &'static str {
        include_str!("kinds.txt")
    }
}

impl Installation for Gemini {
    fn folders(&self) -> Vec<PathBuf> {
        home::folders_in(&HOME.folder(), &[SESSIONS, SANDBOXED_SESSIONS])
    }

    fn skill_folders(&self) -> Vec<PathBuf> {
        home::folders_in(&HOME.folder(), &[".gemini/skills"])
    }

    fn project_files(&self) -> ProjectFiles {
        ProjectFiles {
            folders: &[".gemini"],
            skills: &[".gemini/skills/*"],
            instructions: &["GEMINI.md"],
            worktrees: None,
        }
    }

    fn variables(&self) -> &'static [Variable] {
        &[HOME]
    }

    fn deleted_within<'a>(&self, days: i64, transcripts: &[&'a Path]) -> Vec<&'a Path> {
        retention::deleted_within(days, transcripts, &Settings::read(&HOME.folder().join(".gemini")))
    }

    fn resume(&self, session: &str, transcript: &Path) -> Option<Launch> {
        Some(if transcript.ancestors().any(|folder| folder.ends_with(SANDBOXED_SESSIONS)) {
            Launch::new(&["gemini", "--sandbox", "--resume", session]).in_profile(HOME, SANDBOXED_SESSIONS, transcript)
        } else {
            Launch::new(&["gemini", "--resume", session]).in_profile(HOME, SESSIONS, transcript)
        })
    }

    fn plugin(&self, obs: &Invocation) -> Option<Plugin> {
        // Its limit is in milliseconds.
        let hooks = obs.hooks(&["SessionStart", "BeforeTool", "AfterTool", "AfterAgent"], HOOK_SECONDS * 1000);
        let home = HOME.folder().join(".gemini");
        let plugin = Plugin::as_extension("gemini", &home, obs, &hooks, "link");
        // `--consent` would mark the current folder as trusted for good. So the commands run in Gemini's own folder,
        // which is trusted only for as long as they take.
        let mut variables = vec![("GEMINI_CLI_TRUST_WORKSPACE", "true".into())];
        variables.extend(HOME.moved().map(|folder| (HOME.name, folder.into())));
        Some(Plugin { surroundings: Some(Surroundings { folder: home, variables }), ..plugin })
    }
}

impl Layout for Gemini {
    fn storage(&self, folder: &Path, name: &str) -> Option<Storage> {
        let is_session = || name.starts_with("session-2") || names_upward::<2>(folder)[1] == CHATS;
        // The first lists the prompts of all sessions again.
        if matches!(name, "logs.json" | "oauth_creds.json" | "mcp-oauth-tokens.json") {
            Some(Storage::Unrelated)
        } else if name.contains(".unreadable-") || name.contains(".tmp-") {
            is_session().then_some(Storage::Unrelated)
        } else {
            (name.ends_with(".json") && is_session()).then_some(Storage::Document)
        }
    }

    fn skips_folder(&self, folder: &Path, name: &str) -> bool {
        matches!(names_upward(folder), [_, "tmp", ".gemini"]) && name != CHATS
    }

    fn side_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn needed_files(&self, transcript: &Path) -> Vec<PathBuf> {
        let Some(folder) = project::folder_of(transcript) else { return Vec::new() };
        [Some(folder.join(project::ROOT_FILE)), project::list_of_projects(folder)].into_iter().flatten().collect()
    }

    fn sub_agent_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn locate(&self, key: &str, workspace: &Path) -> Option<PathBuf> {
        project::locate(key, workspace)
    }
}

impl Jsonl for Gemini {
    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, session, project] = record.pick(["type", "sessionId", "projectHash"]);
        !kind.exists() && session.id().is_some() && project.exists()
    }

    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser> {
        formats::restore::<parser::State>(saved)
    }

    fn kind_of<'a>(&self, record: Json<'a>) -> Cow<'a, str> {
        // A change to earlier records has no type, but an operator such as `$set`.
        let operator = || record.members().map(|(key, _)| key).find(|key| key.starts_with('$'));
        record.get("type").name().or_else(operator).unwrap_or_default()
    }

    fn start_of_a_record(&self) -> Option<&'static str> {
        None
    }

    fn mark_of_a_move(&self) -> Option<&'static str> {
        None
    }
}

impl Documents for Gemini {
    fn recognises_document(&self, _: &str, json: Json<'_>) -> bool {
        self.recognises(json) && json.get("messages").is_array()
    }

    fn read_document(&self, text: &str, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
        parser::read_document(Json::checked(text.trim_ascii()), unit, each);
        Ok(())
    }

    fn companions(&self, file: &Path) -> Vec<PathBuf> {
        project::folder_of(file).map(|folder| folder.join(project::ROOT_FILE)).into_iter().collect()
    }

    fn export(&self, _: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

impl Conduct for Gemini {
    fn action(&self, tool: &str, input: &str) -> Action {
        // An MCP tool is `mcp_SERVER_TOOL`, which Gemini itself splits at the first `_`, or else `SERVER__TOOL`.
        let named = tool.strip_prefix("mcp_").map_or(tool.split_once("__"), |rest| rest.split_once('_'));
        Action { mcp_server: named.map(|(server, _)| server.to_owned()), ..genai::action(tool, input) }
    }

    fn edits(&self, tool: &str, input: &str) -> Vec<Edit> {
        edit::read(self.action(tool, input).writes, input)
    }

    fn keeps_results(&self) -> bool {
        true
    }

    fn output_framing(&self) -> &'static [&'static str] {
        &[genai::EXIT_CODE]
    }

    fn refusal_reason<'a>(&self, _: &'a str) -> Option<&'a str> {
        None
    }

    fn replies_once_a_request(&self) -> bool {
        true
    }
}
