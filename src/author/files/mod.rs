//! Writing a file so that a crash, or another writer, leaves either all of the change or none.

mod edit;
mod lock;
mod other_writers;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

pub use edit::{Unfinished, edit};
pub use lock::lock_folder;

/// Creates a file whole. `false` means that the name is taken, and nothing was written.
pub fn create(path: &Path, bytes: &[u8]) -> Result<bool> {
    let created = stage(path, bytes).and_then(|staged| Ok(staged.persist_noclobber(canonical_place(path)?)?));
    match created {
        Ok(_) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot write {}", path.display())),
    }
}

/// Creates or replaces a file whole, whatever it held.
pub fn overwrite(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = stage(path, bytes).and_then(|staged| rename(staged, path));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Gives a temporary file its name. On Windows, tempfile's `persist` cannot replace a file that is open, nor take a
/// path of more than 260 characters. The standard library's rename does both.
pub fn rename(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    let staged = staged.into_temp_path().keep()?;
    fs::rename(&staged, path).inspect_err(|_| _ = fs::remove_file(&staged))
}

/// The bytes on disk beside `path`.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut staged = empty_file_beside(path)?;
    staged.write_all(bytes)?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// Its name is one that no reader takes for a record.
fn empty_file_beside(path: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".obs-").suffix(".tmp");
    // As any new file: the umask decides. Temporary files are otherwise private.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(canonical_place(path)?.parent().unwrap_or(Path::new(".")))
}

/// The path of a file that may not exist yet, in its folder's canonical form. On Windows that starts with `\\?\`,
/// without which tempfile fails past 260 characters.
fn canonical_place(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => Ok(fs::canonicalize(folder)?.join(name)),
        _ => Ok(path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_of_more_than_260_characters_is_written() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("a".repeat(150)).join("b".repeat(150));
        fs::create_dir_all(&folder).unwrap();
        let path = folder.join("note.md");
        assert!(create(&path, b"first").unwrap());
        assert!(!create(&path, b"second").unwrap());
        assert_eq!(fs::read(&path).unwrap(), b"first");
        overwrite(&path, b"third").unwrap();
        assert!(edit(&path, |text| Ok([text, b" and last"].concat())).unwrap());
        assert_eq!(fs::read(&path).unwrap(), b"third and last");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn a_file_that_is_being_read_is_replaced() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("note.md");
        fs::write(&path, "old").unwrap();
        let reader = fs::File::open(&path).unwrap();
        overwrite(&path, b"new").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(io::read_to_string(reader).unwrap(), "old");
    }
}
