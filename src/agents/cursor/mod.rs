//! Cursor. A session is `projects/SLUG/agent-transcripts/ID/ID.jsonl` in its folder, with its sub-agents in
//! `ID/subagents/`. Older ones lie straight in `agent-transcripts/`, some as plain text. None has results, ids,
//! models or tokens.

mod parser;
mod prompt;
mod slug;
mod text;

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::disk::names_upward;
use super::edit::{self, Edit};
use super::formats::{self, Documents, Formats, Jsonl, Parser, Unit};
use super::home::{self, Variable};
use super::item::Reading;
use super::launch::Launch;
use super::patch;
use super::plugin::{Invocation, Plugin};
use super::project::ProjectFiles;
use super::tool::{Action, command_line};
use crate::formats::jsonl::Json;

const TRANSCRIPTS: &str = "agent-transcripts";

/// `CURSOR_CONFIG_DIR` moves only its settings.
const DATA: Variable = Variable::new("CURSOR_DATA_DIR", "~/.cursor");

pub struct Cursor;

impl Agent for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: Some(self), documents: Some(self), database: None }
    }

    fn known_kinds(&self) -> &'static str {
        include_str!("kinds.txt")
    }
}

impl Installation for Cursor {
    fn folders(&self) -> Vec<PathBuf> {
        home::folders_in(&DATA.folder(), &["projects"])
    }

    fn skill_folders(&self) -> Vec<PathBuf> {
        home::folders_in(&DATA.usual(), &["skills"])
    }

    fn project_files(&self) -> ProjectFiles {
        ProjectFiles { folders: &[".cursor"], skills: &[".cursor/skills/*"], instructions: &[], worktrees: None }
    }

    fn variables(&self) -> &'static [Variable] {
        &[DATA]
    }

    fn deleted_within<'a>(&self, _: i64, _: &[&'a Path]) -> Vec<&'a Path> {
        Vec::new()
    }

    fn resume(&self, session: &str, transcript: &Path) -> Option<Launch> {
        Some(Launch::new(&["cursor-agent", "--resume", session]).in_profile(DATA, "projects", transcript))
    }

    fn plugin(&self, _: &Invocation) -> Option<Plugin> {
        None
    }
}

impl Layout for Cursor {
    fn storage(&self, folder: &Path, name: &str) -> Option<Storage> {
        let id = name.strip_suffix(".txt").filter(|_| names_upward::<3>(folder).contains(&TRANSCRIPTS))?;
        // Where a session has both forms, the JSONL is the later.
        let has_jsonl = [format!("{id}.jsonl"), format!("{id}/{id}.jsonl")].iter().any(|it| folder.join(it).exists());
        Some(if has_jsonl { Storage::Unrelated } else { Storage::Document })
    }

    fn skips_folder(&self, folder: &Path, name: &str) -> bool {
        matches!(names_upward(folder), [_, "projects", ".cursor"]) && name != TRANSCRIPTS
    }

    fn side_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn needed_files(&self, transcript: &Path) -> Vec<PathBuf> {
        slug::folder_of(transcript).map(|folder| folder.join(slug::TRUST_FILE)).into_iter().collect()
    }

    fn sub_agent_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn locate(&self, key: &str, workspace: &Path) -> Option<PathBuf> {
        slug::locate(Path::new(key), workspace)
    }
}

impl Jsonl for Cursor {
    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, role, message] = record.pick(["type", "role", "message"]);
        let is_message = || matches!(role.tag(), "user" | "assistant") && message.get("content").exists();
        kind.tag() == "turn_ended" || (!kind.exists() && is_message())
    }

    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser> {
        formats::restore::<parser::State>(saved)
    }

    fn kind_of<'a>(&self, record: Json<'a>) -> Cow<'a, str> {
        record.get("type").or(record.get("role")).tag().into()
    }

    fn start_of_a_record(&self) -> Option<&'static str> {
        None
    }

    fn mark_of_a_move(&self) -> Option<&'static str> {
        None
    }
}

impl Documents for Cursor {
    fn recognises_document(&self, text: &str, _: Json<'_>) -> bool {
        text.trim_start().lines().next().is_some_and(text::names_a_speaker)
    }

    fn read_document(&self, text: &str, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
        text::read(text, unit, each);
        Ok(())
    }

    fn companions(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn export(&self, _: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

impl Conduct for Cursor {
    fn action(&self, tool: &str, input: &str) -> Action {
        let keys = ["command", "path", "file_path", "target_file", "target_notebook", "patch"];
        let arguments = Json::parse(input).unwrap_or_default();
        let [command, path, file, target, notebook, text] = arguments.pick(keys);
        let path = path.or(file).or(target).or(notebook).name().map(Cow::into_owned);
        let mut action = Action::default();
        match tool {
            "Read" | "ReadFile" | "read_file" => action.reads.extend(path),
            "Write" | "StrReplace" | "MultiStrReplace" | "Edit" | "EditNotebook" | "Delete" | "write" | "edit_file"
            | "search_replace" | "delete_file" => {
                action.writes.extend(path);
            }
            "ApplyPatch" | "apply_patch" => action.writes = patch::files(text.text().as_deref().unwrap_or(input)),
            "Shell" | "run_terminal_cmd" => {
                action.command = command_line(command);
                action.cwd = arguments.get("working_directory").name().map(Cow::into_owned);
            }
            "CallMcpTool" => action.mcp_server = arguments.get("server").id().map(Cow::into_owned),
            _ => {}
        }
        action
    }

    fn edits(&self, tool: &str, input: &str) -> Vec<Edit> {
        edit::read(self.action(tool, input).writes, input)
    }

    fn keeps_results(&self) -> bool {
        false
    }

    fn output_framing(&self) -> &'static [&'static str] {
        &[]
    }

    fn refusal_reason<'a>(&self, _: &'a str) -> Option<&'a str> {
        None
    }

    fn replies_once_a_request(&self) -> bool {
        false
    }
}
