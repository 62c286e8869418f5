//! Gemini CLI. A session is `tmp/PROJECT/chats/session-TIME-ID.jsonl` in its folder, with its sub-agents in
//! `chats/SESSION/`. Before 0.39 it was one JSON object, saved whole each time.

mod parser;
mod project;

use std::io;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::disk::{self, names_upward};
use super::edit::{self, Edit};
use super::formats::{self, Documents, Formats, Jsonl, Parser, Unit};
use super::genai;
use super::home;
use super::item::Reading;
use super::project::ProjectFiles;
use super::tool::Action;
use crate::formats::jsonl::Json;

const CHATS: &str = "chats";
/// What `sessionRetention.maxAge` is unless it is set.
const DEFAULT_RETENTION_DAYS: i64 = 30;

pub struct Gemini;

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: Some(self), documents: Some(self), database: None }
    }
}

impl Installation for Gemini {
    fn folders(&self) -> Vec<PathBuf> {
        home::folders_in(&home(), &["tmp"])
    }

    fn skill_folders(&self) -> Vec<PathBuf> {
        home::folders_in(&home(), &["skills"])
    }

    fn project_files(&self) -> ProjectFiles {
        ProjectFiles {
            folders: &[".gemini"],
            skills: &[".gemini/skills/*"],
            instructions: &["GEMINI.md"],
            worktrees: None,
        }
    }

    fn retention_days(&self) -> Option<i64> {
        let settings = disk::read(&home().join("settings.json"));
        let settings = Json::parse(settings.as_deref().unwrap_or_default()).unwrap_or_default();
        let [enabled, age] = settings.get("general").get("sessionRetention").pick(["enabled", "maxAge"]);
        let in_units =
            |(unit, hours): (char, i64)| age.tag().strip_suffix(unit)?.parse::<i64>().ok()?.checked_mul(hours);
        let hours = [('h', 1), ('d', 24), ('w', 7 * 24), ('m', 30 * 24)].into_iter().find_map(in_units);
        (enabled.bool() != Some(false)).then_some(hours.map_or(DEFAULT_RETENTION_DAYS, |hours| hours / 24))
    }

    fn resume(&self, session: &str) -> Vec<String> {
        ["gemini", "--resume", session].map(String::from).into()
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
        genai::action(tool, input)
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

/// The variable stands for the home folder, not for `.gemini` itself.
fn home() -> PathBuf {
    home::folder("GEMINI_CLI_HOME", "~").join(".gemini")
}
