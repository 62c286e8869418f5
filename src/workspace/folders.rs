//! The user's own folders: for the cache, for configuration, and those of coding agents.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, choose_base_strategy, choose_native_strategy};

/// Where caches go: under `XDG_CACHE_HOME`, else where the system keeps such files.
pub fn cache_folder() -> Option<PathBuf> {
    let usual = || Some(choose_native_strategy().ok()?.cache_dir());
    Some(xdg_folder("XDG_CACHE_HOME").or_else(usual)?.join("obs"))
}

/// The user's own folder for `obs`: under `XDG_CONFIG_HOME`, else `~/.config`, or `%APPDATA%` on Windows.
pub fn config_folder() -> Option<PathBuf> {
    let usual = || Some(choose_base_strategy().ok()?.config_dir());
    Some(xdg_folder("XDG_CONFIG_HOME").or_else(usual)?.join("obs"))
}

/// These variables count on every system, while `etcetera` heeds them only where they are the convention.
/// The XDG specification has a relative path ignored.
fn xdg_folder(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// A path with a leading `~` replaced by the home folder.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// A coding agent whose transcripts lie in a known place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
}

impl Agent {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    /// The word that `obs source add` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    /// The folders of its transcripts. The first is the main one; the others may come into being later.
    pub fn folders(self) -> Vec<PathBuf> {
        let (variable, usual, folders): (_, _, &[&str]) = match self {
            Self::Claude => ("CLAUDE_CONFIG_DIR", "~/.claude", &["projects"]),
            Self::Codex => ("CODEX_HOME", "~/.codex", &["sessions", "archived_sessions"]),
        };
        let home =
            expand_home(env::var_os(variable).filter(|value| !value.is_empty()).unwrap_or(usual.into()).as_ref());
        let home = std::path::absolute(&home).unwrap_or(home);
        folders.iter().map(|folder| super::settle(&home.join(folder))).collect()
    }
}
