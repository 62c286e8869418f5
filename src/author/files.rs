//! Writing a file so that a crash, or another writer, leaves either all of the change or none.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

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

/// Replaces a file with what `change` makes of its bytes, keeping its mode, and says whether that
/// was a change. Other `obs` processes are held off by a lock. An editor takes no lock, so the file
/// is read again just before the rename, and `change` runs again if it differs.
pub fn edit(path: &Path, mut change: impl FnMut(&[u8]) -> Result<Vec<u8>>) -> Result<bool> {
    let cannot = |verb: &str| format!("cannot {verb} {}", path.display());
    // Renaming over a link would replace the link, not the file.
    let path = &fs::canonicalize(path).with_context(|| cannot("read"))?;
    let _lock = lock_folder(folder_of(path));
    for _ in 0..20 {
        let metadata = fs::metadata(path).with_context(|| cannot("read"))?;
        ensure!(metadata.is_file(), "{} is not a regular file", path.display());
        let before = fs::read(path).with_context(|| cannot("read"))?;
        let after = change(&before)?;
        if after == before {
            return Ok(false);
        }
        let staged = stage(path, &after).with_context(|| cannot("write"))?;
        staged.as_file().set_permissions(metadata.permissions()).with_context(|| cannot("write"))?;
        if fs::read(path).with_context(|| cannot("read"))? == before {
            staged.persist(path).with_context(|| cannot("write"))?;
            return Ok(true);
        }
    }
    bail!("{} keeps changing; nothing was written", path.display())
}

/// Holds off other `obs` writers of a folder until it is dropped. Locking the folder itself leaves
/// no file behind; where the system cannot do that, there is no lock. [`edit`] takes this lock.
pub fn lock_folder(folder: &Path) -> Option<File> {
    let handle = File::open(folder).ok()?;
    handle.lock().ok().map(|()| handle)
}

/// The bytes on disk beside `path`, under a name that no reader takes for a record.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".obs-").suffix(".tmp");
    // As any new file: the umask decides. Temporary files are otherwise private.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut staged = builder.tempfile_in(folder_of(path))?;
    staged.write_all(bytes)?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn a_read_only_file_is_edited_and_stays_read_only() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("note.md");
        fs::write(&path, "one").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o440)).unwrap();
        assert!(edit(&path, |_| Ok(b"two".into())).unwrap());
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o440);
    }

    #[test]
    fn an_edit_made_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("note.md");
        assert!(create(&path, b"one\n").unwrap());
        assert!(!create(&path, b"other\n").unwrap());
        edit(&path, |before| {
            if before == b"one\n" {
                fs::write(&path, "one\ntheirs\n")?;
            }
            Ok([before, b"ours\n"].concat())
        })
        .unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "one\ntheirs\nours\n");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
