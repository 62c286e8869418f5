//! What the `.git` in a folder says about it.

use std::fs;
use std::path::{Path, PathBuf};

use super::resolve_partly;

/// The top folder of the repository of which `folder` is a clone or a linked worktree. For a bare repository,
/// that is the repository itself. `None` if the folder has no `.git`.
pub fn repository_of(folder: &Path) -> Option<PathBuf> {
    let pointer = folder.join(".git");
    let metadata = fs::metadata(&pointer).ok()?;
    let is_small_file = metadata.is_file() && metadata.len() < 4096;
    let linked = is_small_file.then(|| main_folder(folder, &fs::read_to_string(pointer).ok()?)).flatten();
    Some(linked.unwrap_or_else(|| folder.to_owned()))
}

/// A linked worktree's `.git` is a file that says `gitdir: REPOSITORY/.git/worktrees/NAME`. A submodule's is a
/// file too, but it points into `modules/`.
fn main_folder(worktree: &Path, pointer: &str) -> Option<PathBuf> {
    let own = worktree.join(pointer.trim().strip_prefix("gitdir:")?.trim_start());
    let own = if own.iter().any(|name| name == "..") { resolve_partly(&own) } else { own };
    let git = own.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?;
    let is_hidden = git.file_name()?.as_encoded_bytes().starts_with(b".");
    Some(if is_hidden { git.parent()? } else { git }.to_owned())
}
