//! Claude Code. A session is `projects/PROJECT/SESSION.jsonl` in its folder, with its sub-agents inside
//! that file, beside it, or below `SESSION/subagents/`.

mod line;
mod model_calls;
mod parser;
mod prompt;
mod result;
mod retention;
mod usage;

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use super::agent::{Agent, Conduct, Installation, Layout, Storage};
use super::edit::{self, Edit};
use super::formats::{self, Formats, Jsonl, Parser};
use super::home::{self, Settings, Variable};
use super::launch::Launch;
use super::plugin::{ID, Invocation, Plugin, Step};
use super::project::ProjectFiles;
use super::tool::{Action, command_line};
use super::{disk, patch};
use crate::formats::jsonl::Json;

const HOME: Variable = Variable::new("CLAUDE_CONFIG_DIR", "~/.claude");
/// The folder, below one that is named as the session, of the outputs that are too long for its transcript.
const TOOL_RESULTS: &str = "tool-results";

pub struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn formats(&self) -> Formats<'_> {
        Formats { jsonl: Some(self), documents: None, database: None }
    }

    fn known_kinds(&self) -> &'static str {
        include_str!("kinds.txt")
    }
}

impl Installation for Claude {
    /// Some releases had their folder among the user's configuration.
    fn folders(&self) -> Vec<PathBuf> {
        let homes = match HOME.moved() {
            Some(moved) => vec![moved],
            None => vec![HOME.usual(), home::XDG_CONFIG_HOME.folder().join("claude")],
        };
        home::distinct(homes.iter().map(|home| home.join("projects")))
    }

    fn skill_folders(&self) -> Vec<PathBuf> {
        home::folders_in(&HOME.folder(), &["skills"])
    }

    fn project_files(&self) -> ProjectFiles {
        ProjectFiles {
            folders: &[".claude"],
            skills: &[".claude/skills/*", ".claude/plugins/cache/**"],
            instructions: &["CLAUDE.md"],
            worktrees: Some(".claude/worktrees"),
        }
    }

    fn variables(&self) -> &'static [Variable] {
        &[HOME, home::XDG_CONFIG_HOME]
    }

    fn deleted_within<'a>(&self, days: i64, transcripts: &[&'a Path]) -> Vec<&'a Path> {
        let (own, settings) = (home::folders_in(&HOME.folder(), &["projects"]), Settings::read(&HOME.folder()));
        let transcripts: Vec<&Path> = transcripts.iter().copied().filter(|file| file.starts_with(&own[0])).collect();
        retention::deleted_within(days, &transcripts, &settings)
    }

    fn resume(&self, session: &str, transcript: &Path) -> Option<Launch> {
        Some(Launch::new(&["claude", "--resume", session]).in_profile(HOME, "projects", transcript))
    }

    fn plugin(&self, obs: &Invocation) -> Option<Plugin> {
        let (home, settings) = (HOME.folder(), Settings::read(&HOME.folder()));
        let is_added = settings.get(&["extraKnownMarketplaces", "obs"]).exists();
        let enabled = settings.get(&["enabledPlugins", ID]);
        let mut plugin = Plugin::in_marketplace("claude", &home, obs, obs.server(), is_added);
        plugin.steps.push(Step::new(&["plugin", "install", ID], &["plugin", "uninstall", ID], enabled.exists()));
        Some(Plugin { is_disabled: enabled.exists() && !enabled.is_true(), ..plugin })
    }
}

impl Layout for Claude {
    fn storage(&self, folder: &Path, name: &str) -> Option<Storage> {
        if name == model_calls::FILE {
            return Some(Storage::Lines);
        }
        // A workflow notes there when each of its sub-agents starts and ends.
        let is_journal = name == "journal.jsonl" && matches!(disk::names_upward(folder), [_, "workflows"]);
        // The first lists the prompts of all sessions again.
        (matches!(name, "history.jsonl" | ".credentials.json") || is_journal).then_some(Storage::Unrelated)
    }

    fn skips_folder(&self, _: &Path, name: &str) -> bool {
        name == TOOL_RESULTS
    }

    fn side_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn needed_files(&self, transcript: &Path) -> Vec<PathBuf> {
        let plain = |file: &Path| if disk::is_compressed(file) { file.with_extension("") } else { file.to_owned() };
        let outputs =
            fs::read_dir(plain(transcript).with_extension("").join(TOOL_RESULTS)).into_iter().flatten().flatten();
        outputs.filter(|it| it.file_type().is_ok_and(|kind| kind.is_file())).map(|it| plain(&it.path())).collect()
    }

    fn sub_agent_files(&self, transcript: &Path) -> Vec<PathBuf> {
        let beside = (transcript.with_file_name("."), 1);
        // Workflows nest their sub-agents in folders.
        let below = (transcript.with_extension("").join("subagents"), 8);
        let walk =
            |(folder, depth)| ignore::WalkBuilder::new(folder).standard_filters(false).max_depth(Some(depth)).build();
        let is_agent = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            (name.starts_with("agent-") && name.ends_with(".jsonl") || name == model_calls::FILE) && path.is_file()
        };
        [beside, below].into_iter().flat_map(walk).flatten().map(ignore::DirEntry::into_path).filter(is_agent).collect()
    }

    fn locate(&self, _: &str, _: &Path) -> Option<PathBuf> {
        None
    }
}

impl Jsonl for Claude {
    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, session, message, leaf] = record.pick(["type", "sessionId", "message", "leafUuid"]);
        match kind.tag() {
            "" => false,
            "file-history-snapshot" => true,
            "user" | "assistant" => message.is_object() || session.exists(),
            _ => session.exists() || leaf.exists(),
        }
    }

    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser> {
        formats::restore::<parser::State>(saved)
    }

    fn kind_of<'a>(&self, record: Json<'a>) -> Cow<'a, str> {
        record.get("type").tag().into()
    }

    fn start_of_a_record(&self) -> Option<&'static str> {
        None
    }

    fn mark_of_a_move(&self) -> Option<&'static str> {
        Some("\"relocatedCwd\"")
    }
}

impl Conduct for Claude {
    fn action(&self, tool: &str, input: &str) -> Action {
        let arguments = Json::parse(input).unwrap_or_default();
        let [command, path, notebook, skill] = arguments.pick(["command", "file_path", "notebook_path", "skill"]);
        let mut action = Action { file: path.or(notebook).name().map(Cow::into_owned), ..Action::default() };
        match tool.to_ascii_lowercase().as_str() {
            "read" => action.reads.extend(action.file.take()),
            "write" | "edit" | "multiedit" | "notebookedit" => action.writes.extend(action.file.take()),
            "skill" => action.skill = skill.name().map(|name| name.trim_start_matches('/').into()),
            "bash" | "powershell" => {
                action.command = command_line(command);
                action.writes = action.command.as_deref().map(patch::files).unwrap_or_default();
            }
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
        &["Exit code"]
    }

    fn refusal_reason<'a>(&self, result: &'a str) -> Option<&'a str> {
        let (_, reason) =
            ["the user said:", "reason for the rejection:"].iter().find_map(|it| result.split_once(it))?;
        // The program adds notes for the model, and words the reason itself when its questions are put off.
        let reason = ["<system-reminder>", "</tool_use_error>", "\n\nNote: The user's next message"]
            .iter()
            .fold(reason, |reason, note| reason.split_once(note).map_or(reason, |(before, _)| before));
        (!reason.trim_start().starts_with("The user wants to clarify these questions")).then_some(reason)
    }

    fn replies_once_a_request(&self) -> bool {
        true
    }
}
