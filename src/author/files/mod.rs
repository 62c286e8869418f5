//! Writing a file so that a crash, or another writer, leaves either all of the change or none.

mod edit;
mod lock;
mod other_writers;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

pub use edit::{Unfinished, edit};
pub use lock::lock_folder;

/// Creates a file whole. `false` means that the name is taken, and nothing was written.
pub fn create(path: &Path, bytes: &[u8]) -> Result<bool> {
    let created = stage(path, bytes).and_then(|staged| Ok(staged.persist_noclobber(path)?));
    match created {
        Ok(_) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot write {}", path.display())),
    }
}

/// Creates or replaces a file whole, whatever it held.
pub fn overwrite(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = stage(path, bytes).and_then(|staged| Ok(staged.persist(path)?));
    written.map(drop).with_context(|| format!("cannot write {}", path.display()))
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
    builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))
}
