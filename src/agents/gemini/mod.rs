//! Gemini CLI. A session is `tmp/PROJECT/chats/session-TIME-ID.jsonl` in its folder, with its sub-agents in
//! `chats/SESSION/`. Before 0.39 it was one JSON object, saved whole each time.

mod parser;
mod project;

use std::path::{Path, PathBuf};

use super::agent::{self, Agent, Parser, Storage, Unit};
use super::disk::{self, names_upward};
use super::genai;
use super::item::Reading;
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

    fn folders(&self) -> Vec<PathBuf> {
        agent::folders_in(&home(), &["tmp"])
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

    fn needed_files(&self, transcript: &Path) -> Vec<PathBuf> {
        let Some(folder) = project::folder_of(transcript) else { return Vec::new() };
        [Some(folder.join(project::ROOT_FILE)), project::list_of_projects(folder)].into_iter().flatten().collect()
    }

    fn companions(&self, file: &Path) -> Vec<PathBuf> {
        project::folder_of(file).map(|folder| folder.join(project::ROOT_FILE)).into_iter().collect()
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, session, project] = record.pick(["type", "sessionId", "projectHash"]);
        !kind.exists() && session.id().is_some() && project.exists()
    }

    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser> {
        agent::restore::<parser::State>(saved)
    }

    fn locate(&self, key: &str, workspace: &Path) -> Option<PathBuf> {
        project::locate(key, workspace)
    }

    fn recognises_document(&self, _: &str, json: Json<'_>) -> bool {
        self.recognises(json) && json.get("messages").is_array()
    }

    fn read_document(&self, text: &str, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
        parser::read_document(Json::checked(text.trim_ascii()), unit, each);
        Ok(())
    }

    fn action(&self, tool: &str, input: &str) -> Action {
        genai::action(tool, input)
    }

    fn output_framing(&self) -> &'static [&'static str] {
        &[genai::EXIT_CODE]
    }

    fn resume(&self, session: &str) -> Vec<String> {
        ["gemini", "--resume", session].map(String::from).into()
    }
}

/// The variable stands for the home folder, not for `.gemini` itself.
fn home() -> PathBuf {
    agent::home("GEMINI_CLI_HOME", "~").join(".gemini")
}
