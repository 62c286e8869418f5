//! The user's own folders: for the cache, for configuration and for data.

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

/// Where data goes that cannot be made again: under `XDG_DATA_HOME`, else `~/.local/share`, or `%APPDATA%` on
/// Windows.
pub fn data_folder() -> Option<PathBuf> {
    let usual = || Some(choose_base_strategy().ok()?.data_dir());
    Some(xdg_folder("XDG_DATA_HOME").or_else(usual)?.join("obs"))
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
