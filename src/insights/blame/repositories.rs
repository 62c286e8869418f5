//! Telling an unrelated repository on this machine from another clone of the one that is blamed.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::edits::Edit;
use super::git::{self, Ancestry};
use crate::workspace::repository_of;

pub struct Repositories {
    /// The top folder of the clone that is blamed.
    top: Option<PathBuf>,
    /// What git has said of each repository so far.
    ancestries: HashMap<PathBuf, Option<Ancestry>>,
}

impl Repositories {
    pub fn around(location: &Path) -> Self {
        let top = location.ancestors().find(|folder| folder.join(".git").exists());
        Self { top: top.map(Path::to_owned), ancestries: HashMap::default() }
    }

    /// Whether an edit was made in a different repository, whose folder is here. One in a folder that is gone, or on
    /// another machine, may have been made in a clone.
    pub fn is_unrelated(&mut self, edit: &Edit) -> bool {
        let (Some(own_top), Some(cwd), Some(top)) = (&self.top, &edit.cwd, &edit.top) else { return false };
        // A session can edit any repository's file by its whole path.
        if Path::new(&edit.absolute).starts_with(own_top) || !Path::new(cwd).is_absolute() || !Path::new(cwd).is_dir() {
            return false;
        }
        let (Some(own), Some(other)) = (repository_of(own_top), repository_of(Path::new(top))) else { return false };
        if own == other {
            return false;
        }
        for repository in [&own, &other] {
            self.ancestries.entry(repository.clone()).or_insert_with(|| git::ancestry(repository));
        }
        match (&self.ancestries[&own], &self.ancestries[&other]) {
            (Some(own), Some(other)) => !own.is_shared_with(other),
            _ => false,
        }
    }
}
