//! Cline. A session is `sessions/ID/ID.messages.json` in its folder, with its sub-agents beside it. Before 4.0 its
//! extension kept tasks instead, as `tasks/ID/api_conversation_history.json` in the editor's storage.

mod markup;
mod panel;
mod session;
mod task;
mod tools;

use std::io;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::disk::{self, names_upward};
use super::edit::Edit;
use super::editor;
use super::formats::{Documents, Formats, Unit};
use super::home::{self, Variable};
use super::item::Reading;
use super::launch::Launch;
use super::plugin::{Invocation, Plugin};
use super::project::ProjectFiles;
use super::prompt::element;
use super::tool::Action;
use crate::formats::jsonl::Json;

const HOME: Variable = Variable::new("CLINE_DIR", "~/.cline");
const DATA: Variable = Variable::overriding("CLINE_DATA_DIR");
const SESSIONS: Variable = Variable::overriding("CLINE_SESSION_DATA_DIR");
const TASKS_IN_AN_EDITOR: &str = "globalStorage/saoudrizwan.claude-dev/tasks";

const MESSAGES: &str = ".messages.json";
const TASK: &str = "api_conversation_history.json";

pub struct Cline;

impl Agent for Cline {
    fn name(&self) -> &'static str {
        "cline"
    }

    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: None, documents: Some(self), database: None }
    }

    fn known_kinds(&self) -> &'static str {
        include_str!("kinds.txt")
    }
}

impl Installation for Cline {
    fn folders(&self) -> Vec<PathBuf> {
        let data = DATA.moved().unwrap_or_else(|| HOME.folder().join("data"));
        let own = [SESSIONS.moved().unwrap_or_else(|| data.join("sessions")), data.join("tasks")];
        let editors = editor::user_folders(&["Cursor", "Windsurf"]);
        home::distinct(own.into_iter().chain(editors.iter().map(|user| user.join(TASKS_IN_AN_EDITOR))))
    }

    fn skill_folders(&self) -> Vec<PathBuf> {
        home::folders_in(&HOME.folder(), &["skills"])
    }

    fn project_files(&self) -> ProjectFiles {
        ProjectFiles {
            folders: &[".cline", ".clinerules"],
            skills: &[".cline/skills/*", ".clinerules/skills/*"],
            instructions: &[],
            worktrees: None,
        }
    }

    fn variables(&self) -> &'static [Variable] {
        &[HOME, DATA, SESSIONS, editor::PORTABLE, editor::APP_DATA, editor::SYSTEM_APP_DATA]
    }

    fn deleted_within<'a>(&self, _: i64, _: &[&'a Path]) -> Vec<&'a Path> {
        Vec::new()
    }

    /// Only the extension opens a task.
    fn resume(&self, session: &str, transcript: &Path) -> Option<Launch> {
        let launch = Launch::new(&["cline", "--id", session]);
        if transcript.ends_with(TASK) {
            None
        } else if transcript.starts_with(&self.folders()[0]) {
            Some(launch)
        } else {
            Some(launch.in_profile(DATA, "sessions", transcript))
        }
    }

    fn plugin(&self, _: &Invocation) -> Option<Plugin> {
        None
    }
}

impl Layout for Cline {
    fn storage(&self, folder: &Path, name: &str) -> Option<Storage> {
        if let Some(stem) = name.strip_suffix(MESSAGES) {
            let [id, above] = names_upward(folder);
            return if stem == id || stem.starts_with("agent_") || above == "sessions" {
                Some(Storage::Document)
            } else {
                None
            };
        }
        // Roo and Kilo name their files as Cline does, and write other things in them.
        let is_a_forks =
            || folder.iter().any(|name| name == "rooveterinaryinc.roo-cline" || name == "kilocode.kilo-code");
        match name {
            TASK if is_a_forks() => Some(Storage::Unrelated),
            TASK => Some(Storage::Document),
            panel::FILE | panel::METADATA => Some(Storage::Unrelated),
            _ => None,
        }
    }

    /// Early releases kept a copy of the whole project in each task's folder.
    fn skips_folder(&self, folder: &Path, name: &str) -> bool {
        name == "checkpoints" && matches!(names_upward(folder), [_, "tasks"])
    }

    fn side_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn needed_files(&self, transcript: &Path) -> Vec<PathBuf> {
        match names_upward(transcript) {
            [name] if name.starts_with(TASK) => {
                [panel::FILE, panel::METADATA].map(|it| transcript.with_file_name(it)).into()
            }
            _ => vec![session::manifest_of(transcript)],
        }
    }

    fn sub_agent_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn locate(&self, _: &str, _: &Path) -> Option<PathBuf> {
        None
    }
}

impl Documents for Cline {
    fn recognises_document(&self, _: &str, json: Json<'_>) -> bool {
        let [session, agent, messages] = json.pick(["sessionId", "agent", "messages"]);
        (session.id().is_some() && agent.is_string() && messages.is_array()) || task::is_task(json)
    }

    fn read_document(&self, text: &str, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
        let json = Json::checked(text.trim_ascii());
        if json.is_array() { task::read(json, unit, each) } else { session::read(json, unit, each) }
    }

    fn companions(&self, file: &Path) -> Vec<PathBuf> {
        let suffix = if disk::is_compressed(file) { ".zst" } else { "" };
        self.needed_files(file).iter().map(|companion| disk::with_suffix(companion, suffix)).collect()
    }

    fn export(&self, _: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

impl Conduct for Cline {
    fn action(&self, tool: &str, input: &str) -> Action {
        tools::action(tool, input)
    }

    fn edits(&self, tool: &str, input: &str) -> Vec<Edit> {
        tools::edits(tool, input)
    }

    fn keeps_results(&self) -> bool {
        true
    }

    fn output_framing(&self) -> &'static [&'static str] {
        &["[Command exited with code", "[stderr]", markup::EXIT_CODE]
    }

    fn refusal_reason<'a>(&self, result: &'a str) -> Option<&'a str> {
        element(result, "feedback")
    }

    fn replies_once_a_request(&self) -> bool {
        true
    }
}

/// The text of a file that belongs to a transcript. A missing one is empty, and a damaged one is an error.
fn read_companion(path: &Path) -> (String, Result<(), String>) {
    let text = disk::read(path).unwrap_or_default();
    match Json::parse(&text) {
        // A file that is being saved is empty for a moment.
        Err(error) if !text.trim().is_empty() => {
            let [name] = names_upward(path);
            (String::new(), Err(format!("{name} beside it is not valid JSON ({error}); the rest was read")))
        }
        _ => (text.trim_ascii().to_owned(), Ok(())),
    }
}
