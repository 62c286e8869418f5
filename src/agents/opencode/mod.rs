//! OpenCode. Its sessions are rows of `opencode.db` in its folder, in the tables of 1.x or of 2.x. Up to 1.1 they
//! were files below `storage/`. Each layout is first exported as one JSON document, and only that is read.

mod connection;
mod database;
mod document;
mod export;
mod files;
mod parts;

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::disk::names_upward;
use super::edit::{self, Edit};
use super::formats::{Database, Documents, Formats, Unit};
use super::home::{self, Variable};
use super::item::Reading;
use super::launch::Launch;
use super::patch;
use super::plugin::{Invocation, Plugin};
use super::project::ProjectFiles;
use super::tool::{Action, command_line};
use crate::formats::jsonl::Json;
use crate::workspace::resolve_partly;

/// The folders of `storage/` that hold no sessions, though most name their files for one.
const OTHER_STORES: [&str; 8] =
    ["message", "part", "project", "session_diff", "session_share", "share", "todo", "plugin"];

/// A relative path in it starts at OpenCode's folder.
const DATABASE: Variable = Variable::overriding("OPENCODE_DB");

pub struct OpenCode;

impl Agent for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: None, documents: Some(self), database: Some(self) }
    }

    fn known_kinds(&self) -> &'static str {
        include_str!("kinds.txt")
    }
}

impl Installation for OpenCode {
    fn folders(&self) -> Vec<PathBuf> {
        let home = resolve_partly(&home::XDG_DATA_HOME.folder().join("opencode"));
        let named = std::env::var_os(DATABASE.name).filter(|path| !path.is_empty() && path != ":memory:");
        let database = named.map(|path| resolve_partly(&home.join(path))).filter(|path| path.parent() != Some(&home));
        [home].into_iter().chain(database).collect()
    }

    fn skill_folders(&self) -> Vec<PathBuf> {
        home::folders_in(&home::XDG_CONFIG_HOME.folder().join("opencode"), &["skills", "skill"])
    }

    fn project_files(&self) -> ProjectFiles {
        ProjectFiles {
            folders: &[".opencode"],
            skills: &[
                ".opencode/skills/**",
                ".opencode/skill/**",
                ".config/opencode/skills/**",
                ".config/opencode/skill/**",
            ],
            instructions: &[],
            worktrees: None,
        }
    }

    fn variables(&self) -> &'static [Variable] {
        &[DATABASE, home::XDG_CONFIG_HOME, home::XDG_DATA_HOME]
    }

    fn deleted_within<'a>(&self, _: i64, _: &[&'a Path]) -> Vec<&'a Path> {
        Vec::new()
    }

    fn resume(&self, session: &str, transcript: &Path) -> Option<Launch> {
        let launch = Launch::new(&["opencode", "--session", session]);
        let is_seen = self.folders().iter().any(|folder| transcript.starts_with(folder));
        Some(if is_seen { launch } else { launch.in_profile(home::XDG_DATA_HOME, "opencode", transcript) })
    }

    fn plugin(&self, _: &Invocation) -> Option<Plugin> {
        None
    }
}

impl Layout for OpenCode {
    fn storage(&self, folder: &Path, name: &str) -> Option<Storage> {
        if matches!(name, "auth.json" | "mcp-auth.json" | "account.json") {
            Some(Storage::Unrelated)
        } else if name.starts_with("ses_") && name.ends_with(".json") {
            let is_other = matches!(names_upward(folder), [store, "storage"] if store != "session");
            Some(if is_other { Storage::Unrelated } else { Storage::Document })
        } else {
            let is_database = name == "opencode.db" || (name.starts_with("opencode-") && name.ends_with(".db"));
            is_database.then_some(Storage::Database)
        }
    }

    fn skips_folder(&self, folder: &Path, name: &str) -> bool {
        match names_upward(folder) {
            ["opencode"] => matches!(name, "bin" | "log" | "repos" | "snapshot" | "tool-output" | "worktree"),
            ["storage"] => OTHER_STORES.contains(&name),
            _ => false,
        }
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

impl Documents for OpenCode {
    fn recognises_document(&self, _: &str, json: Json<'_>) -> bool {
        let [info, messages] = json.pick(["info", "messages"]);
        info.get("id").id().is_some() && messages.is_array()
    }

    fn read_document(&self, text: &str, _: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
        document::read(Json::checked(text.trim_ascii()), each)
    }

    fn companions(&self, file: &Path) -> Vec<PathBuf> {
        files::companions(file)
    }

    fn export(&self, file: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(files::export(file)?.map(String::into_bytes))
    }
}

impl Database for OpenCode {
    fn sessions_in(&self, database: &Path) -> io::Result<Vec<(String, u64)>> {
        connection::read(database, database::sessions)
    }

    fn export_session(&self, database: &Path, session: &str) -> io::Result<Vec<u8>> {
        Ok(connection::read(database, |connection| database::export(connection, session))?.into_bytes())
    }
}

impl Conduct for OpenCode {
    fn action(&self, tool: &str, input: &str) -> Action {
        let keys = ["command", "workdir", "filePath", "path", "name", "id", "patchText"];
        let [command, cwd, file, path, name, id, text] = Json::parse(input).unwrap_or_default().pick(keys);
        let path = file.or(path).name().map(Cow::into_owned);
        let mut action = Action::default();
        match tool {
            "read" => action.reads.extend(path),
            "write" | "edit" | "multiedit" => action.writes.extend(path),
            "patch" | "apply_patch" => action.writes = patch::files(text.text().as_deref().unwrap_or(input)),
            "bash" | "shell" => (action.command, action.cwd) = (command_line(command), cwd.name().map(Cow::into_owned)),
            "skill" => action.skill = name.or(id).name().map(Cow::into_owned),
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
        &["Exited with code"]
    }

    fn refusal_reason<'a>(&self, result: &'a str) -> Option<&'a str> {
        Some(result.split_once("with the following feedback:")?.1)
    }

    fn replies_once_a_request(&self) -> bool {
        true
    }
}
