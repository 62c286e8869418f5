//! Codex. A thread is one rollout, `sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl` in its folder, and each
//! sub-agent and each fork has a rollout of its own.

mod calls;
mod history;
mod output;
mod parser;
mod script;
mod usage;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::edit::{self, Change, Edit};
use super::formats::{self, Formats, Jsonl, Parser};
use super::home::{self, Variable};
use super::launch::Launch;
use super::plugin::{ID, Invocation, Plugin, Step};
use super::project::ProjectFiles;
use super::tool::{Action, command_line, skill_of_file};
use super::{disk, patch};
use crate::formats::jsonl::Json;

const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];

const HOME: Variable = Variable::new("CODEX_HOME", "~/.codex");

pub use script::is_script;

pub struct Codex;

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: Some(self), documents: None, database: None }
    }

    fn known_kinds(&self) -> &'static str {
        include_str!("kinds.txt")
    }
}

impl Installation for Codex {
    fn folders(&self) -> Vec<PathBuf> {
        home::folders_in(&HOME.folder(), &FOLDERS)
    }

    fn skill_folders(&self) -> Vec<PathBuf> {
        home::folders_in(&HOME.folder(), &["skills"])
    }

    fn project_files(&self) -> ProjectFiles {
        ProjectFiles { folders: &[".codex"], skills: &[".codex/skills/**"], instructions: &[], worktrees: None }
    }

    fn variables(&self) -> &'static [Variable] {
        &[HOME]
    }

    fn deleted_within<'a>(&self, _: i64, _: &[&'a Path]) -> Vec<&'a Path> {
        Vec::new()
    }

    fn resume(&self, session: &str, transcript: &Path) -> Option<Launch> {
        let [live, archive] = FOLDERS;
        let resume = Launch::new(&["codex", "resume", session]);
        if !transcript.parent().is_some_and(|folder| folder.iter().any(|name| name == archive)) {
            return Some(resume.in_profile(HOME, live, transcript));
        }
        let preparation = Some(Launch::new(&["codex", "unarchive", session]).words);
        Some(Launch { preparation, ..resume }.in_profile(HOME, archive, transcript))
    }

    fn plugin(&self, obs: &Invocation) -> Option<Plugin> {
        let home = HOME.folder();
        let config: toml::Table = disk::read(&home.join("config.toml")).unwrap_or_default().parse().unwrap_or_default();
        let entry = |table: &str, name: &str| config.get(table)?.get(name);
        // Codex gives a server only the variables that are listed.
        let mut server = obs.server();
        server["env_vars"] = super::variables_to_pass_on().into_iter().collect();
        let mut plugin = Plugin::in_marketplace("codex", &home, obs, server, entry("marketplaces", "obs").is_some());
        let installed = entry("plugins", ID);
        plugin.steps.push(Step::new(&["plugin", "add", ID], &["plugin", "remove", ID], installed.is_some()));
        Some(Plugin {
            is_disabled: installed.and_then(|entry| entry.get("enabled")?.as_bool()) == Some(false),
            left_to_do: Some("trust the hooks of obs with /hooks in Codex, which skips them until then"),
            ..plugin
        })
    }
}

impl Layout for Codex {
    fn storage(&self, _: &Path, name: &str) -> Option<Storage> {
        // This one lists the prompts of all threads again.
        (name == "history.jsonl").then_some(Storage::Unrelated)
    }

    fn skips_folder(&self, _: &Path, _: &str) -> bool {
        false
    }

    /// A thread's name is not in its rollout, but in a list beside the folders of rollouts.
    fn side_files(&self, folder: &Path) -> Vec<PathBuf> {
        let has_rollouts = FOLDERS.iter().any(|name| folder.ends_with(name));
        has_rollouts.then(|| folder.with_file_name("session_index.jsonl")).into_iter().collect()
    }

    fn needed_files(&self, transcript: &Path) -> Vec<PathBuf> {
        // A rollout lies as deep as `sessions/YYYY/MM/DD/`.
        transcript.ancestors().skip(1).take(4).flat_map(|folder| self.side_files(folder)).collect()
    }

    fn sub_agent_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn locate(&self, _: &str, _: &Path) -> Option<PathBuf> {
        None
    }
}

impl Jsonl for Codex {
    fn recognises(&self, record: Json<'_>) -> bool {
        parser::recognises(record)
    }

    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser> {
        formats::restore::<parser::State>(saved)
    }

    fn kind_of<'a>(&self, record: Json<'a>) -> Cow<'a, str> {
        let [kind, payload] = record.pick(["type", "payload"]);
        let [inner, item] = payload.pick(["type", "item"]);
        match (kind.tag(), inner.tag()) {
            ("event_msg", "item_completed") => format!("event_msg/item_completed/{}", item.get("type").tag()).into(),
            (kind @ ("event_msg" | "response_item"), inner) => format!("{kind}/{inner}").into(),
            (kind, _) => kind.into(),
        }
    }

    fn start_of_a_record(&self) -> Option<&'static str> {
        None
    }

    fn mark_of_a_move(&self) -> Option<&'static str> {
        None
    }
}

impl Conduct for Codex {
    fn action(&self, tool: &str, input: &str) -> Action {
        if script::is_script(input) {
            let commands: Vec<String> = script::commands(input).collect();
            let writes = script::patches(input).flat_map(|text| patch::files(&text)).collect();
            return Action {
                command: (!commands.is_empty()).then(|| commands.join("\n")),
                writes,
                cwd: script::working_folder(input),
                ..Action::default()
            };
        }
        let arguments = Json::parse(input).unwrap_or_default();
        let [command, cmd, path, text, changes] = arguments.pick(["command", "cmd", "file_path", "input", "changes"]);
        let [workdir, directory] = arguments.pick(["workdir", "working_directory"]);
        let [file, cwd] = [path, workdir.or(directory)].map(|path| path.name().map(Cow::into_owned));
        let mut action = Action { file, cwd, ..Action::default() };
        match tool {
            "apply_patch" if changes.is_object() => {
                action.writes.extend(changes.members().map(|(file, _)| file.into()))
            }
            "apply_patch" => action.writes = patch::files(text.text().as_deref().unwrap_or(input)),
            "shell" | "shell_command" | "exec_command" | "local_shell" | "container.exec" => {
                action.command = command_line(command.or(cmd));
                action.writes = action.command.as_deref().map(patch::files).unwrap_or_default();
            }
            "skills.read" | "skills__read" => {
                let mut values = arguments.members().filter_map(|(_, value)| value.name());
                let by_file = values.find_map(|value| skill_of_file(&value).map(str::to_owned));
                action.skill = by_file.or_else(|| arguments.get("name").name().map(Cow::into_owned));
            }
            _ => {}
        }
        action
    }

    fn edits(&self, tool: &str, input: &str) -> Vec<Edit> {
        if script::is_script(input) {
            return script::patches(input).flat_map(|text| patch::edits(&text)).collect();
        }
        let changes = Json::parse(input).unwrap_or_default().get("changes");
        if !changes.is_object() {
            return edit::read(self.action(tool, input).writes, input);
        }
        changes
            .members()
            .filter_map(|(file, change)| Some(Edit { file: file.into(), changes: hunks(change)? }))
            .collect()
    }

    fn keeps_results(&self) -> bool {
        true
    }

    fn output_framing(&self) -> &'static [&'static str] {
        &[
            "Exit code",
            "Wall time",
            "Output:",
            "Chunk ID:",
            "Process exited",
            "Script completed",
            "Script error:",
            "Script failed",
            "Original token count:",
            "Total output lines:",
        ]
    }

    fn refusal_reason<'a>(&self, _: &'a str) -> Option<&'a str> {
        None
    }

    /// Codex does not say which request a message came from.
    fn replies_once_a_request(&self) -> bool {
        false
    }
}

/// What a `FileChange` item says of one file: its diff, or all of a file that is added or deleted.
fn hunks(change: Json<'_>) -> Option<Vec<Change>> {
    let [kind, diff, content] = change.pick(["type", "unified_diff", "content"]);
    if let Some(diff) = diff.text() {
        return Some(Change::of_hunks(
            diff.lines().skip_while(|line| line.starts_with("--- ") || line.starts_with("+++ ")),
        ));
    }
    let text = content.text()?.into_owned();
    let (old, new) = if kind.tag() == "delete" { (text, String::new()) } else { (String::new(), text) };
    Some(vec![Change { old, new }])
}
