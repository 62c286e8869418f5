//! `obs` as a plugin of an agent: the files that bring the hook, the MCP server and the skill, and the agent's own
//! commands that install them. `obs` edits no agent's settings itself.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::disk;
use crate::formats::jsonl::Json;

/// The plugin of this name, in the marketplace of this name.
pub(super) const ID: &str = "obs@obs";
const DESCRIPTION: &str = "Recall earlier sessions, and hold the agent to the project's rules";
const SKILL: &str = include_str!("../../skills/obs/SKILL.md");
/// Longer than the hook's own limit, so that it can say why it gave up.
pub(super) const HOOK_SECONDS: u32 = 15;
/// The events that the hook answers, where an agent has Claude Code's names for them.
pub(super) const USUAL_EVENTS: &[&str] = &["SessionStart", "PreToolUse", "Stop"];

/// How an agent is to start `obs`.
#[derive(Default)]
pub struct Invocation {
    pub program: String,
    /// A line for the shell.
    pub hook: String,
    pub server_arguments: Vec<String>,
    /// The variables that move folders and are set, with their values.
    pub environment: BTreeMap<&'static str, String>,
}

pub struct Plugin {
    /// The agent's program.
    pub program: &'static str,
    /// It lies in the agent's own folder, so that each profile has one.
    pub folder: PathBuf,
    /// Each path below the folder, with its text.
    pub files: Vec<(String, String)>,
    /// In the order of installing. The last one installs the plugin itself, and may copy its files.
    pub steps: Vec<Step>,
    /// Where the commands have to run, if not in the current folder.
    pub surroundings: Option<Surroundings>,
    /// It is installed, but the user has switched it off.
    pub is_disabled: bool,
    /// What only the user can do once it is installed.
    pub left_to_do: Option<&'static str>,
}

pub struct Surroundings {
    pub folder: PathBuf,
    pub variables: Vec<(&'static str, OsString)>,
}

/// The arguments of one of the agent's commands, and of the one that undoes it.
pub struct Step {
    pub install: Vec<String>,
    pub remove: Vec<String>,
    /// As the agent's own files tell.
    pub is_done: bool,
}

impl Plugin {
    pub fn is_connected(&self) -> bool {
        !self.is_disabled && self.steps.iter().all(|step| step.is_done)
    }

    /// Claude Code's layout, which Codex and Copilot CLI read too: a marketplace that lists one plugin. Only the step
    /// that adds the marketplace is filled in.
    pub(super) fn in_marketplace(
        program: &'static str,
        home: &Path,
        obs: &Invocation,
        server: Value,
        is_added: bool,
    ) -> Self {
        let folder = folder_in(home);
        let listed = json!({"name": "obs", "source": "./obs", "description": DESCRIPTION});
        let marketplace = json!({"name": "obs", "owner": {"name": "obs"}, "plugins": [listed]});
        let files = vec![
            json_file(".claude-plugin/marketplace.json", &marketplace),
            json_file("obs/.claude-plugin/plugin.json", &manifest()),
            json_file("obs/.mcp.json", &json!({"mcpServers": {"obs": server}})),
            json_file("obs/hooks/hooks.json", &obs.hooks(USUAL_EVENTS, HOOK_SECONDS)),
            ("obs/skills/obs/SKILL.md".into(), SKILL.into()),
        ];
        let add = ["plugin", "marketplace", "add", &folder.to_string_lossy()];
        let steps = vec![Step::new(&add, &["plugin", "marketplace", "remove", "obs"], is_added)];
        Self { program, folder, files, steps, surroundings: None, is_disabled: false, left_to_do: None }
    }

    /// Gemini CLI's layout, which Qwen Code has too. `verb` is the command that installs from a folder.
    pub(super) fn as_extension(
        program: &'static str,
        home: &Path,
        obs: &Invocation,
        hooks: &Value,
        verb: &str,
    ) -> Self {
        let folder = folder_in(home);
        let mut manifest = manifest();
        manifest["mcpServers"] = json!({"obs": obs.server()});
        let files = vec![
            json_file(&format!("{program}-extension.json"), &manifest),
            json_file("hooks/hooks.json", hooks),
            ("skills/obs/SKILL.md".into(), SKILL.into()),
        ];
        let install = ["extensions", verb, &folder.to_string_lossy(), "--consent"];
        let steps =
            vec![Step::new(&install, &["extensions", "uninstall", "obs"], home.join("extensions/obs").exists())];
        Self {
            program,
            folder,
            files,
            steps,
            surroundings: None,
            is_disabled: is_extension_disabled(home),
            left_to_do: None,
        }
    }
}

/// Whether the extension is off for the user, and not only in some project. Its overrides are folders, as in
/// `!/home/ann/*`, and the last one that fits decides.
fn is_extension_disabled(home: &Path) -> bool {
    let text = disk::read(&home.join("extensions/extension-enablement.json")).unwrap_or_default();
    let overrides = Json::parse(&text).unwrap_or_default().get("obs").get("overrides");
    let is_for_user = |rule: &Cow<'_, str>| {
        let folder = rule.trim_start_matches('!').trim_end_matches('*');
        // On Windows, a slash stands before the drive.
        let folder = if cfg!(windows) { folder.trim_start_matches('/') } else { folder };
        home.starts_with(folder) || std::env::home_dir().is_some_and(|user| user.starts_with(folder))
    };
    overrides.items().filter_map(Json::name).filter(is_for_user).last().is_some_and(|rule| rule.starts_with('!'))
}

impl Step {
    pub(super) fn new(install: &[&str], remove: &[&str], is_done: bool) -> Self {
        let owned = |words: &[&str]| words.iter().map(|word| word.to_string()).collect();
        Self { install: owned(install), remove: owned(remove), is_done }
    }
}

impl Invocation {
    pub(super) fn server(&self) -> Value {
        json!({"command": self.program, "args": self.server_arguments, "env": self.environment})
    }

    /// `timeout` is in the agent's own unit.
    pub(super) fn hooks(&self, events: &[&str], timeout: u32) -> Value {
        let entries = json!([{"hooks": [{"type": "command", "command": self.hook, "timeout": timeout}]}]);
        json!({"hooks": events.iter().map(|event| (event.to_string(), entries.clone())).collect::<Map<_, _>>()})
    }
}

fn folder_in(home: &Path) -> PathBuf {
    home.join("obs-plugin")
}

fn manifest() -> Value {
    json!({"name": "obs", "version": env!("CARGO_PKG_VERSION"), "description": DESCRIPTION})
}

fn json_file(path: &str, value: &Value) -> (String, String) {
    (path.into(), format!("{value:#}\n"))
}
