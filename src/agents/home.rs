//! Finding an agent's own folder, which a variable of the environment may have moved.

use std::env;
use std::path::{Path, PathBuf};

use crate::workspace::{expand_home, resolve_partly};

/// An agent's own folder: the one that this variable names, else `usual`, which may start with `~`.
pub(super) fn folder(name: &str, usual: &str) -> PathBuf {
    variable(name).unwrap_or_else(|| absolute(usual.as_ref()))
}

/// The path that a variable of the environment holds.
pub(super) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(|value| absolute(value.as_ref()))
}

pub(super) fn absolute(path: &Path) -> PathBuf {
    let path = expand_home(path);
    std::path::absolute(&path).unwrap_or(path)
}

/// These folders of an agent's own folder, with links resolved.
pub(super) fn folders_in(home: &Path, names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(|name| resolve_partly(&home.join(name))).collect()
}
