//! Google Antigravity. A session is `brain/ID/.system_generated/logs/transcript_full.jsonl` in the folder of one of
//! its products, and each sub-agent has such a folder of its own. `transcript.jsonl` is the same with long texts cut.

mod parser;
mod result;
mod steps;
mod workspace;

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::disk::{names_upward, with_suffix};
use super::edit::{Change, Edit};
use super::formats::{Documents, Formats, Unit};
use super::home::{self, Variable};
use super::item::Reading;
use super::launch::Launch;
use super::plugin::{Invocation, Plugin};
use super::project::ProjectFiles;
use super::tool::{Action, command_line};
use crate::formats::jsonl::Json;

const HOME: &str = "~/.gemini";
const FOLDERS: [&str; 3] = ["antigravity-cli/brain", "antigravity/brain", "antigravity-ide/brain"];
const GENERATED: &str = ".system_generated";
const FULL: &str = "transcript_full.jsonl";
const CUT: &str = "transcript.jsonl";

pub struct Antigravity;

impl Agent for Antigravity {
    fn name(&self) -> &'static str {
        "antigravity"
    }

    /// Its JSONL is read whole, because the lines are out of order.
    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: None, documents: Some(self), database: None }
    }

    fn known_kinds(&self) -> &'static str {
        include_str!("kinds.txt")
    }
}

impl Installation for Antigravity {
    fn folders(&self) -> Vec<PathBuf> {
        home::folders_in(&home::absolute(HOME.as_ref()), &FOLDERS)
    }

    fn skill_folders(&self) -> Vec<PathBuf> {
        home::folders_in(&home::absolute(HOME.as_ref()), &["antigravity-cli/skills", "antigravity/skills"])
    }

    fn project_files(&self) -> ProjectFiles {
        ProjectFiles {
            folders: &[".agent"],
            skills: &[".agent/skills/*"],
            instructions: &["GEMINI.md"],
            worktrees: None,
        }
    }

    fn variables(&self) -> &'static [Variable] {
        &[]
    }

    fn deleted_within<'a>(&self, _: i64, _: &[&'a Path]) -> Vec<&'a Path> {
        Vec::new()
    }

    /// The command line knows only its own conversations.
    fn resume(&self, session: &str, transcript: &Path) -> Option<Launch> {
        match names_upward(transcript) {
            [_, _, _, _, "brain", "antigravity" | "antigravity-ide"] => None,
            _ => Some(Launch::new(&["agy", "--conversation", session])),
        }
    }

    fn plugin(&self, _: &Invocation) -> Option<Plugin> {
        None
    }
}

impl Layout for Antigravity {
    fn storage(&self, folder: &Path, name: &str) -> Option<Storage> {
        let has_full = || [folder.join(FULL), with_suffix(&folder.join(FULL), ".zst")].iter().any(|it| it.exists());
        match names_upward(folder) {
            ["logs", GENERATED, _] if name == FULL || (name == CUT && !has_full()) => Some(Storage::Document),
            ["logs", GENERATED, _] => Some(Storage::Unrelated),
            names if is_conversation(names) => Some(Storage::Unrelated),
            _ => None,
        }
    }

    /// A conversation's folder also holds whatever the model made there, and `logs/chunks/` repeats the transcript.
    fn skips_folder(&self, folder: &Path, name: &str) -> bool {
        match names_upward(folder) {
            [GENERATED, _, _] => name != "logs",
            ["logs", GENERATED, _] => true,
            names => is_conversation(names) && name != GENERATED,
        }
    }

    fn side_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn needed_files(&self, transcript: &Path) -> Vec<PathBuf> {
        workspace::lists(transcript)
    }

    fn sub_agent_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn locate(&self, key: &str, _: &Path) -> Option<PathBuf> {
        workspace::locate(key)
    }
}

impl Documents for Antigravity {
    fn recognises_document(&self, text: &str, _: Json<'_>) -> bool {
        // The first line may be damaged.
        text.trim_start().lines().take(2).any(|line| Json::parse(line).is_ok_and(steps::is_step))
    }

    fn read_document(&self, text: &str, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
        let (steps, damage) = steps::read(text);
        parser::read(&steps, unit, each);
        damage
    }

    fn companions(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn export(&self, _: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

impl Conduct for Antigravity {
    fn action(&self, tool: &str, input: &str) -> Action {
        let keys = ["CommandLine", "Cwd", "TargetFile", "AbsolutePath", "Path", "ServerName"];
        let [command, cwd, target, absolute, path, server] = Json::parse(input).unwrap_or_default().pick(keys);
        let mut action = Action { file: target.or(absolute).or(path).name().map(Cow::into_owned), ..Action::default() };
        match tool {
            "run_command" => (action.command, action.cwd) = (command_line(command), cwd.name().map(Cow::into_owned)),
            "view_file" | "read_file" => action.reads.extend(action.file.take()),
            // Its plans and lists of tasks are no part of the project.
            _ if action.file.as_deref().is_some_and(workspace::is_its_own) => {}
            "write_to_file"
            | "replace_file_content"
            | "multi_replace_file_content"
            | "edit_file"
            | "write_file"
            | "create_file" => action.writes.extend(action.file.take()),
            "call_mcp_tool" => action.mcp_server = server.name().map(Cow::into_owned),
            _ => {}
        }
        action
    }

    fn edits(&self, tool: &str, input: &str) -> Vec<Edit> {
        let arguments = Json::parse(input).unwrap_or_default();
        let change = |chunk: Json<'_>| {
            let [old, new, code, content] =
                chunk.pick(["TargetContent", "ReplacementContent", "CodeContent", "Content"]);
            Some(Change { old: old.text().unwrap_or_default().into(), new: new.or(code).or(content).text()?.into() })
        };
        let changes = arguments.get("ReplacementChunks").or(arguments).one_or_many().filter_map(change);
        Edit::of_file(self.action(tool, input).writes.pop(), changes.collect()).into_iter().collect()
    }

    fn keeps_results(&self) -> bool {
        true
    }

    fn output_framing(&self) -> &'static [&'static str] {
        &result::EXIT_CODES
    }

    fn refusal_reason<'a>(&self, _: &'a str) -> Option<&'a str> {
        None
    }

    fn replies_once_a_request(&self) -> bool {
        true
    }
}

fn is_conversation(names_upward: [&str; 3]) -> bool {
    matches!(names_upward, [_, "brain", product] if product.starts_with("antigravity"))
}
