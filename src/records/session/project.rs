//! The name of the repository that a session ran in.

use std::path::Path;

/// `workspace` counts as a repository. A folder that is gone, or was on another machine, can only
/// stand for itself.
pub fn name<'a>(cwd: &'a str, workspace: &Path) -> Option<&'a str> {
    // Claude Code keeps a repository's worktrees inside it.
    let folder = Path::new(cwd.split("/.claude/worktrees/").next()?);
    let is_root = |folder: &&Path| folder.is_absolute() && (*folder == workspace || folder.join(".git").exists());
    let root = folder.ancestors().take(256).find(is_root).unwrap_or(folder);
    root.to_str()?.rsplit(['/', '\\']).find(|name| !name.is_empty())
}
