//! Finding an agent's own folder, which a variable of the environment or a settings file may have moved.

use std::env;
use std::path::{Path, PathBuf};

use super::disk;
use crate::formats::jsonl::Json;
use crate::workspace::{expand_home, resolve_partly};

pub(super) const XDG_CONFIG_HOME: Variable = Variable::new("XDG_CONFIG_HOME", "~/.config");
pub(super) const XDG_DATA_HOME: Variable = Variable::new("XDG_DATA_HOME", "~/.local/share");

/// A variable of the environment that moves a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable {
    pub name: &'static str,
    /// The folder while it is unset. This may start with `~`, and is empty if other variables decide.
    usual: &'static str,
}

impl Variable {
    pub(super) const fn new(name: &'static str, usual: &'static str) -> Self {
        Self { name, usual }
    }

    /// A variable that overrides others, and so has no folder of its own to fall back on.
    pub(super) const fn overriding(name: &'static str) -> Self {
        Self { name, usual: "" }
    }

    /// The folder that it names, unless that is the usual one.
    pub(super) fn moved(self) -> Option<PathBuf> {
        let value = env::var_os(self.name).filter(|value| !value.is_empty())?;
        Some(absolute(value.as_ref())).filter(|folder| *folder != self.usual())
    }

    pub(super) fn usual(self) -> PathBuf {
        absolute(self.usual.as_ref())
    }

    pub(super) fn folder(self) -> PathBuf {
        self.moved().unwrap_or_else(|| self.usual())
    }
}

pub(super) fn absolute(path: &Path) -> PathBuf {
    let path = expand_home(path);
    std::path::absolute(&path).unwrap_or(path)
}

/// These folders of an agent's own folder, with links resolved.
pub(super) fn folders_in(home: &Path, names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(|name| resolve_partly(&home.join(name))).collect()
}

/// Some folders, each once. Links are resolved in those that exist: most do not, and every command asks.
pub(super) fn distinct(folders: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut distinct = Vec::new();
    for folder in folders.into_iter().map(|folder| if folder.exists() { resolve_partly(&folder) } else { folder }) {
        if !distinct.contains(&folder) {
            distinct.push(folder);
        }
    }
    distinct
}

/// The `settings.json` in an agent's folder, which people edit by hand, and so may have comments.
pub(super) struct Settings(String);

impl Settings {
    /// A file that is missing or damaged sets nothing.
    pub fn read(home: &Path) -> Self {
        let mut text = disk::read(&home.join("settings.json")).unwrap_or_default();
        let _ = json_strip_comments::strip(&mut text);
        Self(text)
    }

    /// The value below these keys.
    pub fn get(&self, keys: &[&str]) -> Json<'_> {
        keys.iter().fold(Json::parse(&self.0).unwrap_or_default(), |value, key| value.get(key))
    }

    /// The folder that a setting names. A relative one lies in whichever project the agent runs in, so it is left out.
    pub fn folder(&self, keys: &[&str]) -> Option<PathBuf> {
        Some(expand_home(Path::new(&*self.get(keys).name()?))).filter(|folder| folder.is_absolute())
    }
}
