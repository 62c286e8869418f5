//! GitHub Copilot Chat in VS Code. A session is `workspaceStorage/HASH/chatSessions/ID.jsonl` in the editor's `User`
//! folder: a log of changes to one JSON object. Before 2026 it was that object, `ID.json`.

mod calls;
mod log;
mod parser;
mod usage;

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::disk::{self, names_upward};
use super::edit::{self, Change, Edit};
use super::formats::{Documents, Formats, Unit};
use super::home::{self, Variable};
use super::item::Reading;
use super::launch::Launch;
use super::plugin::{Invocation, Plugin};
use super::project::ProjectFiles;
use super::tool::{Action, command_line};
use super::{editor, patch};
use crate::formats::jsonl::Json;

const WORKSPACES: &str = "workspaceStorage";
const SESSIONS: &str = "chatSessions";
const SESSIONS_WITHOUT_WORKSPACE: &str = "emptyWindowChatSessions";
/// It lies beside `chatSessions/`, and names the folder that the window had open.
const DESCRIPTION: &str = "workspace.json";

pub struct VsCode;

impl Agent for VsCode {
    fn name(&self) -> &'static str {
        "vscode"
    }

    /// Its JSONL is read whole, because any line can change what an earlier one said.
    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: None, documents: Some(self), database: None }
    }

    fn known_kinds(&self) -> &'static str {
        include_str!("kinds.txt")
    }
}

impl Installation for VsCode {
    fn folders(&self) -> Vec<PathBuf> {
        let folders =
            |user: PathBuf| [user.join(WORKSPACES), user.join("globalStorage").join(SESSIONS_WITHOUT_WORKSPACE)];
        home::distinct(editor::user_folders(&[]).into_iter().flat_map(folders))
    }

    /// It loads those of Copilot CLI.
    fn skill_folders(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn project_files(&self) -> ProjectFiles {
        super::copilot::Copilot.project_files()
    }

    fn variables(&self) -> &'static [Variable] {
        &[editor::PORTABLE, editor::APP_DATA, editor::SYSTEM_APP_DATA]
    }

    fn deleted_within<'a>(&self, _: i64, _: &[&'a Path]) -> Vec<&'a Path> {
        Vec::new()
    }

    fn resume(&self, _: &str, _: &Path) -> Option<Launch> {
        None
    }

    fn plugin(&self, _: &Invocation) -> Option<Plugin> {
        None
    }
}

impl Layout for VsCode {
    fn storage(&self, folder: &Path, name: &str) -> Option<Storage> {
        match names_upward(folder) {
            [SESSIONS | SESSIONS_WITHOUT_WORKSPACE, _] if name.ends_with(".jsonl") || name.ends_with(".json") => {
                Some(Storage::Document)
            }
            [_, WORKSPACES] => Some(Storage::Unrelated),
            _ => None,
        }
    }

    /// Every extension has a folder beside `chatSessions/`.
    fn skips_folder(&self, folder: &Path, name: &str) -> bool {
        matches!(names_upward(folder), [_, WORKSPACES]) && name != SESSIONS
    }

    fn side_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn needed_files(&self, transcript: &Path) -> Vec<PathBuf> {
        description_of(transcript).into_iter().collect()
    }

    fn sub_agent_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The key is the path of `workspace.json`. A window with several folders stands for the one with its
    /// `.code-workspace` file.
    fn locate(&self, key: &str, _: &Path) -> Option<PathBuf> {
        let description = disk::read(key.as_ref()).ok()?;
        let [folder, several] = Json::parse(&description).ok()?.pick(["folder", "workspace"]);
        let uri = match folder.name() {
            Some(uri) => uri,
            None => several.name()?.strip_suffix(".code-workspace")?.rsplit_once('/')?.0.to_owned().into(),
        };
        editor::path_of_uri(&uri).map(PathBuf::from)
    }
}

impl Documents for VsCode {
    fn recognises_document(&self, text: &str, json: Json<'_>) -> bool {
        let [requests, responder, session] =
            log::first_state(text).unwrap_or(json).pick(["requests", "responderUsername", "sessionId"]);
        requests.is_array() && responder.or(session).is_string()
    }

    fn read_document(&self, text: &str, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
        let (session, damage) = match log::first_state(text) {
            Some(_) => log::replay(text),
            None => (text.trim_ascii().into(), Ok(())),
        };
        parser::read(Json::checked(&session), unit, each).and(damage)
    }

    fn companions(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn export(&self, _: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

impl Conduct for VsCode {
    fn action(&self, tool: &str, input: &str) -> Action {
        let arguments = Json::parse(input).unwrap_or_default();
        let [command, text, replacements] = arguments.pick(["command", "input", "replacements"]);
        let mut action = Action { file: file_of(arguments), ..Action::default() };
        match tool {
            "run_in_terminal" => action.command = command_line(command),
            "read_file" => action.reads.extend(action.file.take()),
            "apply_patch" => action.writes = patch::files(text.text().as_deref().unwrap_or(input)),
            "multi_replace_string_in_file" => {
                action.writes = replacements.items().filter_map(file_of).collect();
                action.writes.sort();
                action.writes.dedup();
            }
            _ if calls::EDITING_TOOLS.contains(&tool) => action.writes.extend(action.file.take()),
            _ => {}
        }
        action
    }

    fn edits(&self, tool: &str, input: &str) -> Vec<Edit> {
        let arguments = Json::parse(input).unwrap_or_default();
        let [replacements, code] = arguments.pick(["replacements", "code"]);
        if replacements.is_array() {
            let edits = |it: Json<'_>| edit::read(file_of(it).into_iter().collect(), it.raw());
            return replacements.items().flat_map(edits).collect();
        }
        let mut writes = self.action(tool, input).writes;
        let Some(code) = code.text() else { return edit::read(writes, input) };
        // `insert_edit_into_file` gives the new lines, with a comment in place of each stretch that stays.
        let new = code.split_inclusive('\n').filter(|line| !line.contains("...existing code...")).collect();
        Edit::of_file(writes.pop(), vec![Change { old: String::new(), new }]).into_iter().collect()
    }

    fn keeps_results(&self) -> bool {
        true
    }

    fn output_framing(&self) -> &'static [&'static str] {
        &[calls::EXIT_CODE, "Please check your input and try again."]
    }

    fn refusal_reason<'a>(&self, _: &'a str) -> Option<&'a str> {
        None
    }

    /// It has one set of figures for a whole turn.
    fn replies_once_a_request(&self) -> bool {
        false
    }
}

fn description_of(transcript: &Path) -> Option<PathBuf> {
    let sessions = transcript.parent().filter(|folder| folder.ends_with(SESSIONS))?;
    Some(sessions.with_file_name(DESCRIPTION))
}

fn file_of(arguments: Json<'_>) -> Option<String> {
    arguments.get("filePath").name().map(Cow::into_owned)
}
