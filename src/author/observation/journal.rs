//! Writes that are undone unless all of a command's succeed.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::author::files;

/// Dropping it before [`Journal::commit`] takes back every step, the last first.
#[derive(Default)]
pub struct Journal {
    steps: Vec<Step>,
}

enum Step {
    Folder(PathBuf),
    File(PathBuf),
    Edit { path: PathBuf, before: Vec<u8>, after: Vec<u8> },
    Move { from: PathBuf, to: PathBuf },
}

impl Journal {
    pub fn commit(mut self) {
        self.steps.clear();
    }

    /// Creates a file and the folders above it. `false` means that the name is taken.
    pub fn create(&mut self, path: &Path, bytes: &[u8]) -> Result<bool> {
        self.make_folder_of(path)?;
        // Looking first spares a crowd of writers the staging of a file for each taken name.
        let created = path.symlink_metadata().is_err() && files::create(path, bytes)?;
        self.steps.extend(created.then(|| Step::File(path.into())));
        Ok(created)
    }

    /// As [`files::edit`], and returns what the file then holds.
    pub fn edit(&mut self, path: &Path, mut change: impl FnMut(&[u8]) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let changed = files::edit(path, |bytes| {
            (before, after) = (bytes.into(), change(bytes)?);
            Ok(after.clone())
        })?;
        self.steps.extend(changed.then(|| Step::Edit { path: path.into(), before, after: after.clone() }));
        Ok(after)
    }

    /// Edits a file, or creates it with what `change` makes of `start`.
    pub fn edit_or_create(
        &mut self,
        path: &Path,
        start: &[u8],
        mut change: impl FnMut(&[u8]) -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        if !path.exists() {
            let bytes = change(start)?;
            if self.create(path, &bytes)? {
                return Ok(bytes);
            }
        }
        self.edit(path, change)
    }

    /// Moves a file, never over another.
    pub fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.make_folder_of(to)?;
        // An edit that is under way would put the file back at its old place.
        let _lock = from.parent().and_then(files::lock_folder);
        ensure!(to.symlink_metadata().is_err(), "cannot move {}: {} exists", from.display(), to.display());
        fs::rename(from, to).with_context(|| format!("cannot move {} to {}", from.display(), to.display()))?;
        self.steps.push(Step::Move { from: from.into(), to: to.into() });
        Ok(())
    }

    fn make_folder_of(&mut self, path: &Path) -> Result<()> {
        let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) else { return Ok(()) };
        self.make_folder_of(folder)?;
        match fs::create_dir(folder) {
            Ok(()) => self.steps.push(Step::Folder(folder.into())),
            Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => {}
            Err(error) => return Err(error).with_context(|| format!("cannot make the folder {}", folder.display())),
        }
        Ok(())
    }
}

impl Drop for Journal {
    /// The error that caused this is the one to report, so these are dropped. What someone else has
    /// written meanwhile stays.
    fn drop(&mut self) {
        for step in self.steps.drain(..).rev() {
            match step {
                Step::Folder(path) => drop(fs::remove_dir(path)),
                Step::File(path) => drop(fs::remove_file(path)),
                Step::Move { from, to } => drop(fs::rename(to, from)),
                Step::Edit { path, before, after } => {
                    drop(files::edit(&path, |now| Ok(if now == after { before.clone() } else { now.into() })));
                }
            }
        }
    }
}
