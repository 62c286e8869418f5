//! Recording a workspace's outside sources in the user's own config folder.

use std::fs;

use anyhow::{Context, Result};

use super::files;
use crate::formats::decode::decode;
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

fn change<T>(workspace: &Workspace, edit: impl FnOnce(&mut Vec<Source>) -> T) -> Result<T> {
    let location = config::user_file(workspace).context("there is no home folder to record sources in")?;
    let folder = location.parent().unwrap_or(&location);
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let _lock = files::lock_folder(folder);
    let mut file = UserFile {
        workspace: workspace.root().to_string_lossy().into_owned(),
        source: config::user_sources(workspace)?,
    };
    if let Ok(bytes) = fs::read(&location) {
        decode(&bytes).ensure_valid(&location.to_string_lossy())?;
    }
    let edited = edit(&mut file.source);
    files::overwrite(&location, toml::to_string(&file).context("cannot record this source")?.as_bytes())?;
    Ok(edited)
}
