//! The name of the repository that a session ran in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

pub struct Projects {
    workspace: PathBuf,
    by_folder: HashMap<String, Option<String>>,
}

impl Projects {
    pub fn new(connection: &Connection) -> Result<Self> {
        let workspace = connection.query_row("SELECT workspace FROM _state", [], |row| row.get::<_, String>(0));
        Ok(Self { workspace: workspace.optional()?.unwrap_or_default().into(), by_folder: HashMap::new() })
    }

    /// With no folder to go by it is `known`, else the workspace's name.
    pub fn of<'a>(&'a mut self, cwd: Option<&str>, known: Option<&'a str>) -> Option<&'a str> {
        let Some(cwd) = cwd else { return known.or(self.workspace.file_name()?.to_str()) };
        self.by_folder.entry(cwd.to_owned()).or_insert_with(|| name(cwd, &self.workspace)).as_deref()
    }
}

/// A folder that is gone, or was on another machine, can only stand for itself.
fn name(cwd: &str, workspace: &Path) -> Option<String> {
    // Claude Code keeps a repository's worktrees inside it.
    let folder = Path::new(cwd.split("/.claude/worktrees/").next()?);
    let is_root = |folder: &&Path| folder.is_absolute() && (*folder == workspace || folder.join(".git").exists());
    let root = folder.ancestors().take(256).find(is_root).unwrap_or(folder);
    root.to_str()?.rsplit(['/', '\\']).find(|name| !name.is_empty()).map(str::to_owned)
}
