//! GitHub Copilot CLI. A session is `session-state/ID/events.jsonl` in its folder, sub-agents included, with its
//! title in `workspace.yaml` beside that. Older ones are `session-state/ID.jsonl`.

mod parser;
mod usage;

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::disk::{self, names_upward};
use super::edit::{self, Edit};
use super::formats::{self, Documents, Formats, Jsonl, Parser, Unit};
use super::home::{self, Settings, Variable};
use super::item::{PassageKind, Reading};
use super::launch::Launch;
use super::patch;
use super::plugin::{ID, Invocation, Plugin, Step};
use super::project::ProjectFiles;
use super::tool::{Action, command_line};
use crate::formats::jsonl::Json;

const SESSIONS: &str = "session-state";
const DESCRIPTION: &str = "workspace.yaml";

const HOME: Variable = Variable::new("COPILOT_HOME", "~/.copilot");

pub struct Copilot;

/// What `workspace.yaml` says.
#[derive(Deserialize)]
struct Description {
    id: Option<String>,
    cwd: Option<PathBuf>,
    name: Option<String>,
    summary: Option<String>,
    user_named: Option<bool>,
}

impl Agent for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: Some(self), documents: Some(self), database: None }
    }

    fn known_kinds(&self) -> &'static str {
        include_str!("kinds.txt")
    }
}

impl Installation for Copilot {
    fn folders(&self) -> Vec<PathBuf> {
        home::folders_in(&HOME.folder(), &[SESSIONS])
    }

    fn skill_folders(&self) -> Vec<PathBuf> {
        home::folders_in(&HOME.folder(), &["skills"])
    }

    fn project_files(&self) -> ProjectFiles {
        ProjectFiles {
            folders: &[".github", ".copilot"],
            skills: &[".github/skills/*", ".copilot/skills/*"],
            instructions: &[".github/copilot-instructions.md"],
            worktrees: None,
        }
    }

    fn variables(&self) -> &'static [Variable] {
        &[HOME]
    }

    fn deleted_within<'a>(&self, _: i64, _: &[&'a Path]) -> Vec<&'a Path> {
        Vec::new()
    }

    fn resume(&self, session: &str, transcript: &Path) -> Option<Launch> {
        Some(Launch::new(&["copilot", &format!("--resume={session}")]).in_profile(HOME, SESSIONS, transcript))
    }

    fn plugin(&self, obs: &Invocation) -> Option<Plugin> {
        let (home, settings) = (HOME.folder(), Settings::read(&HOME.folder()));
        let is_added = settings.get(&["extraKnownMarketplaces", "obs"]).exists();
        // Uninstalling only switches it off.
        let is_installed = settings.get(&["enabledPlugins", ID]).is_true();
        let mut plugin = Plugin::in_marketplace("copilot", &home, obs, obs.server(), is_added);
        plugin.steps.push(Step::new(&["plugin", "install", ID], &["plugin", "uninstall", ID], is_installed));
        Some(plugin)
    }
}

impl Layout for Copilot {
    fn storage(&self, folder: &Path, name: &str) -> Option<Storage> {
        (name == DESCRIPTION && matches!(names_upward(folder), [_, SESSIONS])).then_some(Storage::SideFile)
    }

    /// A session's folder also holds its checkpoints, and whatever files the model made there.
    fn skips_folder(&self, folder: &Path, _: &str) -> bool {
        matches!(names_upward(folder), [_, SESSIONS])
    }

    fn side_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn needed_files(&self, transcript: &Path) -> Vec<PathBuf> {
        let has_own_folder = matches!(names_upward(transcript), [_, _, SESSIONS]);
        has_own_folder.then(|| transcript.with_file_name(DESCRIPTION)).into_iter().collect()
    }

    fn sub_agent_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The key is the session's own folder.
    fn locate(&self, key: &str, _: &Path) -> Option<PathBuf> {
        serde_yaml::from_str::<Description>(&disk::read(&Path::new(key).join(DESCRIPTION)).ok()?).ok()?.cwd
    }
}

impl Jsonl for Copilot {
    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, data] = record.pick(["type", "data"]);
        // The first line may be damaged.
        matches!(kind.tag(), "session.start" | "session.resume" | "user.message") && data.is_object()
    }

    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser> {
        formats::restore::<parser::State>(saved)
    }

    fn kind_of<'a>(&self, record: Json<'a>) -> Cow<'a, str> {
        record.get("type").tag().into()
    }

    fn start_of_a_record(&self) -> Option<&'static str> {
        Some("{\"type\":")
    }

    fn mark_of_a_move(&self) -> Option<&'static str> {
        Some("\"cwd\"")
    }
}

impl Documents for Copilot {
    fn recognises_document(&self, _: &str, _: Json<'_>) -> bool {
        false
    }

    fn read_document(&self, text: &str, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
        let Description { id, name, summary, user_named, .. } =
            serde_yaml::from_str(text).map_err(|error| format!("it is not valid YAML ({error})"))?;
        if let Some(title) = name.or(summary) {
            let [_, folder] = names_upward(unit.location);
            let kind = if user_named == Some(true) { PassageKind::Name } else { PassageKind::Title };
            let mut reading = Reading::default();
            reading.push_title(id.unwrap_or_else(|| folder.to_owned()), kind, title.into());
            each(&reading);
        }
        Ok(())
    }

    fn companions(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn export(&self, _: &Path) -> io::Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

impl Conduct for Copilot {
    fn action(&self, tool: &str, input: &str) -> Action {
        let [command, path, skill, text] =
            Json::parse(input).unwrap_or_default().pick(["command", "path", "skill", "input"]);
        let path = path.name().map(Cow::into_owned);
        let mut action = Action::default();
        match (tool, command.tag()) {
            ("view", _) | ("str_replace_editor", "view") => action.reads.extend(path),
            ("create" | "edit" | "str_replace" | "str_replace_editor", _) => action.writes.extend(path),
            ("apply_patch", _) => action.writes = patch::files(text.text().as_deref().unwrap_or(input)),
            ("bash" | "powershell", _) => action.command = command_line(command),
            ("skill", _) => action.skill = skill.name().map(Cow::into_owned),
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
        &["<shellId:", "<exited with exit code", "<command with id:"]
    }

    fn refusal_reason<'a>(&self, result: &'a str) -> Option<&'a str> {
        Some(result.split_once("User feedback:")?.1)
    }

    /// Its figures for a request are apart from the reply, where it has any.
    fn replies_once_a_request(&self) -> bool {
        false
    }
}
