//! Recording a workspace's outside sources, and the machine's settings, in the user's own config folder.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use super::files;
use crate::formats::decode::decode;
use crate::records::session::settings::MachineSettings;
use crate::workspace::Workspace;
use crate::workspace::config::{self, Source, UserFile};

/// Adds sources, in place of any with the same kind and path.
pub fn add(workspace: &Workspace, new: &[Source]) -> Result<()> {
    change(workspace, |sources| {
        sources.retain(|old| !new.iter().any(|new| (&new.kind, &new.path) == (&old.kind, &old.path)));
        sources.extend_from_slice(new);
    })
}

/// Removes the sources that match, and gives them.
pub fn remove(workspace: &Workspace, matches: impl Fn(&Source) -> bool) -> Result<Vec<Source>> {
    change(workspace, |sources| sources.extract_if(.., |source| matches(source)).collect())
}

pub fn change_machine<T>(edit: impl FnOnce(&mut MachineSettings) -> T) -> Result<T> {
    rewrite(MachineSettings::location(), MachineSettings::read, edit)
}

fn change<T>(workspace: &Workspace, edit: impl FnOnce(&mut Vec<Source>) -> T) -> Result<T> {
    let root = workspace.root().to_string_lossy().into_owned();
    let read = || Ok(UserFile { workspace: root, source: config::user_sources(workspace)? });
    rewrite(config::user_file(workspace), read, |file| edit(&mut file.source))
}

fn rewrite<F: Serialize, T>(
    location: Option<PathBuf>,
    read: impl FnOnce() -> Result<F>,
    edit: impl FnOnce(&mut F) -> T,
) -> Result<T> {
    let location = location.context("there is no home folder to record this in")?;
    let folder = location.parent().unwrap_or(&location);
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let _lock = files::lock_folder(folder);
    let mut file = read()?;
    if let Ok(bytes) = fs::read(&location) {
        decode(&bytes).ensure_valid(&location.to_string_lossy())?;
    }
    let edited = edit(&mut file);
    // Managers of dotfiles put links here, and renaming over one would replace the link, not the file.
    let location = fs::canonicalize(&location).unwrap_or(location);
    files::overwrite(&location, toml::to_string(&file).context("cannot record this path")?.as_bytes())?;
    Ok(edited)
}
