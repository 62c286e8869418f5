//! The workspace: its root, its configuration, and finding its files.

mod entry;

use std::path::{Path, PathBuf};

pub use entry::{Admission, Entry, Folder, Kind, Role};

#[derive(Clone, Debug)]
pub struct Workspace {
    root: PathBuf,
}

impl Workspace {
    /// The root, with every link resolved.
    pub fn root(&self) -> &Path {
        &self.root
    }
    /// Every file that may hold records, in no order. It touches no cache.
    pub fn list(&self) -> anyhow::Result<Vec<Entry>> {
        unimplemented!()
    }
    /// A path as tables show it: relative to the workspace, with `/`, or absolute outside it.
    pub fn display(&self, _location: &Path) -> String {
        unimplemented!()
    }
    /// What a path that the user typed means, as tables show it: from the current folder if
    /// something is there, else from the root.
    pub fn typed_path(&self, _typed: &str) -> String {
        unimplemented!()
    }
    /// Where a path of the tables is on disk, with links resolved. It need not exist yet. Fails if it
    /// leads out of the workspace and of the sources that the user added.
    pub fn confine(&self, _path: &str) -> anyhow::Result<PathBuf> {
        unimplemented!()
    }
}

/// The user's own folder for `obs`, under `XDG_CONFIG_HOME`.
pub fn config_folder() -> Option<PathBuf> {
    unimplemented!()
}
