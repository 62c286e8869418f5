//! Writes that are undone unless all of a command's succeed. The command holds its folders' locks
//! throughout, so the only other writers are those that take none: agents and editors.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::files::{self, Unfinished};

pub struct Journal {
    steps: Vec<Step>,
}

enum Step {
    Folder(PathBuf),
    /// `start` is what has to stay of `bytes` if someone else adds to the file.
    File {
        path: PathBuf,
        start: Vec<u8>,
        bytes: Vec<u8>,
    },
    Edit {
        path: PathBuf,
        before: Vec<u8>,
        after: Vec<u8>,
    },
    Move {
        from: PathBuf,
        to: PathBuf,
    },
}

impl Journal {
    /// Runs `write`, and if that fails takes back its steps, the last first.
    ///
    /// It stops at a step that cannot be taken back, since that may rest on the earlier ones: entries
    /// that stay cut out of a log have to stay in its archive.
    pub fn run<T>(write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut journal = Self { steps: Vec::new() };
        write(&mut journal).map_err(|error| {
            if error.is::<Unfinished>() {
                return error;
            }
            match journal.steps.iter().rev().try_for_each(Step::undo) {
                Ok(()) => error,
                Err(cause) => error.context(format!("only a part was done, and cannot be taken back ({cause:#})")),
            }
        })
    }

    /// Creates a file and the folders above it. `false` means that the name is taken.
    pub fn create(&mut self, path: &Path, bytes: &[u8]) -> Result<bool> {
        self.create_from(path, bytes, bytes)
    }

    fn create_from(&mut self, path: &Path, start: &[u8], bytes: &[u8]) -> Result<bool> {
        self.make_folder_of(path)?;
        // Looking first spares a crowd of writers the staging of a file for each taken name.
        let created = path.symlink_metadata().is_err() && files::create(path, bytes)?;
        self.steps.extend(created.then(|| Step::File { path: path.into(), start: start.into(), bytes: bytes.into() }));
        Ok(created)
    }

    /// As [`files::edit`], and returns what `change` made.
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
            if self.create_from(path, start, &bytes)? {
                return Ok(bytes);
            }
        }
        self.edit(path, change)
    }

    /// Moves a file, never over another.
    pub fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.make_folder_of(to)?;
        move_file(from, to)?;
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

impl Step {
    /// What someone else has written meanwhile stays.
    fn undo(&self) -> Result<()> {
        match self {
            // A folder that has been filled meanwhile is not removed.
            Self::Folder(path) => _ = fs::remove_dir(path),
            Self::File { path, bytes, .. } if fs::read(path).is_ok_and(|now| now == *bytes) => fs::remove_file(path)?,
            Self::File { path, start, bytes } => restore(path, start, bytes)?,
            Self::Edit { path, before, after } => restore(path, before, after)?,
            Self::Move { from, to } => move_file(to, from)?,
        }
        Ok(())
    }
}

/// Puts `before` in place of `after`, and keeps what has been appended to that.
fn restore(path: &Path, before: &[u8], after: &[u8]) -> Result<()> {
    let restored = files::edit(path, |now| match now.strip_prefix(after) {
        Some(appended) => Ok([before, appended].concat()),
        None => bail!("{} has been edited since", path.display()),
    });
    restored.map(drop)
}

fn move_file(from: &Path, to: &Path) -> Result<()> {
    ensure!(to.symlink_metadata().is_err(), "cannot move {}: {} exists", from.display(), to.display());
    fs::rename(from, to).with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Moves an entry from a log to a new archive, lets `meddle` at the two, and fails. Gives the
    /// error and what the two then hold.
    fn failed_move(meddle: impl FnOnce(&Path, &Path)) -> (String, String, Option<String>) {
        let folder = tempfile::tempdir().unwrap();
        let (log, archive) = (folder.path().join("log.md"), folder.path().join("archive/log.md"));
        fs::write(&log, "title\nentry\n").unwrap();
        let result: Result<()> = Journal::run(|journal| {
            journal.edit_or_create(&archive, b"title\n", |start| Ok([start, b"entry\n"].concat()))?;
            journal.edit(&log, |_| Ok(b"title\n".into()))?;
            meddle(&log, &archive);
            bail!("failed")
        });
        (format!("{:#}", result.unwrap_err()), fs::read_to_string(log).unwrap(), fs::read_to_string(archive).ok())
    }

    #[test]
    fn a_failure_takes_back_every_step() {
        assert_eq!(failed_move(|_, _| {}), ("failed".into(), "title\nentry\n".into(), None));
    }

    #[test]
    fn what_others_have_added_survives_a_rollback() {
        let (_, log, archive) = failed_move(|log, archive| {
            fs::write(log, "title\ntheirs\n").unwrap();
            fs::write(archive, "title\nentry\nothers\n").unwrap();
        });
        assert_eq!((&*log, archive.as_deref()), ("title\nentry\ntheirs\n", Some("title\nothers\n")));
    }

    #[test]
    fn an_entry_that_cannot_be_put_back_stays_in_the_archive() {
        let (error, log, archive) = failed_move(|log, _| fs::write(log, "new title\n").unwrap());
        assert_eq!((&*log, archive.as_deref()), ("new title\n", Some("title\nentry\n")));
        assert!(error.contains("only a part was done") && error.ends_with("failed"), "{error}");
    }
}
