//! Rewriting a file that other programs may be writing too.
//!
//! The new text is put beside the file and renamed over it. Agents append with `>>` and take no lock,
//! so what they add before the rename is copied to the new file, and so is what lands in the old file
//! after it. The result is as if they had come just after the edit.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

use super::{empty_file_beside, other_writers, rename};

/// How often an edit starts again because another program has saved the file meanwhile.
const MAX_ATTEMPTS: usize = 20;

/// Marks the errors of [`edit`] that come after the file has changed.
#[derive(Debug, thiserror::Error)]
#[error("{} was changed, but the change could not be finished", .0.display())]
pub struct Unfinished(PathBuf);

/// Replaces a file with what `change` makes of its bytes, keeping its owner, group and mode, and says
/// whether that was a change. If an editor saves the file meanwhile, `change` runs again. Holding off
/// other `obs` processes is left to the caller.
pub fn edit(path: &Path, mut change: impl FnMut(&[u8]) -> Result<Vec<u8>>) -> Result<bool> {
    let cannot = |verb: &str| format!("cannot {verb} {}", path.display());
    // Renaming over a link would replace the link, not the file.
    let path = &fs::canonicalize(path).with_context(|| cannot("read"))?;
    for _ in 0..MAX_ATTEMPTS {
        let metadata = fs::metadata(path).with_context(|| cannot("read"))?;
        ensure!(metadata.is_file(), "{} is not a regular file", path.display());
        let old = File::open(path).with_context(|| cannot("read"))?;
        let before = read_all(&old).with_context(|| cannot("read"))?;
        let after = change(&before)?;
        if after == before {
            return Ok(false);
        }
        if (Rewrite { path, old, metadata }).replace(&before, &after).with_context(|| cannot("write"))? {
            return Ok(true);
        }
    }
    bail!("{} keeps changing; nothing was written", path.display())
}

struct Rewrite<'a> {
    path: &'a Path,
    /// Still reaches the old file once its name has gone to the new one.
    old: File,
    metadata: Metadata,
}

impl Rewrite<'_> {
    /// `false` means that someone has done more than append to `before`, and nothing was written.
    fn replace(self, before: &[u8], after: &[u8]) -> Result<bool> {
        let mut staged = empty_file_beside(self.path)?;
        let has_same_owner = copy_owner(&self.metadata, staged.as_file())?;
        staged.as_file().set_permissions(self.metadata.permissions())?;
        staged.write_all(after)?;
        staged.as_file().sync_all()?;

        ensure!(
            other_writers::wait_until_closed(&self.old),
            "another program has it open for writing, and its text would be lost; try again when it has finished"
        );
        let now = read_all(&self.old)?;
        let Some(appended) = now.strip_prefix(before) else { return Ok(false) };
        if !is_same_file(&self.old.metadata()?, &fs::metadata(self.path)?) {
            return Ok(false);
        }
        staged.write_all(appended)?;
        if !has_same_owner {
            self.write_in_place(staged, &[after, appended].concat(), now.len())?;
            return Ok(true);
        }
        match rename(staged, self.path) {
            Ok(()) => self.carry_over(&now).context(Unfinished(self.path.into()))?,
            Err(error) if cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied => {
                return self.replace_when_closed(&now, &[after, appended].concat());
            }
            Err(error) => return Err(error.into()),
        }
        Ok(true)
    }

    /// Windows can replace an open file only on some file systems, such as NTFS. On others this closes the old file and
    /// waits for everyone else to. `false` means that it no longer holds `seen`, and nothing was written.
    fn replace_when_closed(self, seen: &[u8], bytes: &[u8]) -> Result<bool> {
        let Self { path, old, .. } = self;
        drop(old);
        let (mut staged, start) = (super::stage(path, bytes)?.into_temp_path(), Instant::now());
        while fs::read(path)? == seen {
            match staged.persist(path) {
                Ok(()) => return Ok(true),
                Err(refusal) if start.elapsed() > other_writers::MAX_WAIT => return Err(refusal.error.into()),
                Err(refusal) => staged = refusal.path,
            }
            sleep(other_writers::POLL_INTERVAL);
        }
        Ok(false)
    }

    /// Copies what reached the old file after it was last seen to hold `seen`.
    fn carry_over(&self, seen: &[u8]) -> Result<()> {
        other_writers::wait_for_stragglers(&self.old);
        let last = read_all(&self.old)?;
        let Some(late) = last.strip_prefix(seen) else {
            let (_, kept) = super::stage(self.path, &last)?.keep()?;
            bail!("another program saved it at the same moment; that version is in {}", kept.display());
        };
        if !late.is_empty() {
            // This keeps the late text out of the middle of the next writer's entry.
            other_writers::wait_until_closed(&File::open(self.path)?);
            let appended = File::options().append(true).open(self.path).and_then(|mut file| file.write_all(late));
            appended.with_context(|| format!("this was appended meanwhile:\n{}", String::from_utf8_lossy(late)))?;
        }
        Ok(())
    }

    /// Only root can give a file away, so another user's file keeps its owner only by being written in
    /// place. The staged copy stays until that is done, since a crash could leave it half written.
    fn write_in_place(&self, staged: NamedTempFile, bytes: &[u8], old_length: usize) -> Result<()> {
        let mut file = File::options().write(true).open(self.path).context("it belongs to another user")?;
        let mut write = || {
            file.write_all(bytes)?;
            if bytes.len() < old_length {
                file.set_len(bytes.len() as u64)?;
            }
            file.sync_all()
        };
        let Err(error) = write() else { return Ok(()) };
        let (_, kept) = staged.keep()?;
        Err(error).context(format!("its whole text is in {}", kept.display())).context(Unfinished(self.path.into()))
    }
}

fn read_all(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(0))?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Gives `file` the owner and group of `original`, and says whether that was allowed.
#[cfg(unix)]
fn copy_owner(original: &Metadata, file: &File) -> io::Result<bool> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let (own, owner, group) = (file.metadata()?, original.uid(), original.gid());
    Ok((own.uid(), own.gid()) == (owner, group) || fchown(file, Some(owner), Some(group)).is_ok())
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) -> io::Result<bool> {
    Ok(true)
}

#[cfg(unix)]
fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

/// The standard library gives no file ids here, but a file that an editor has put in place is newer.
#[cfg(not(unix))]
fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    one.modified().ok() == other.modified().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file_with(text: &str) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.md");
        fs::write(&path, text).unwrap();
        (folder, path)
    }

    fn appender(path: &Path) -> File {
        File::options().append(true).open(path).unwrap()
    }

    fn rewrite_of(path: &Path) -> Rewrite<'_> {
        Rewrite { path, old: File::open(path).unwrap(), metadata: fs::metadata(path).unwrap() }
    }

    #[cfg(unix)]
    #[test]
    fn a_file_keeps_its_mode_and_owner_and_leaves_its_hard_links() {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
        let (folder, path) = file_with("one");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o440)).unwrap();
        if rustix::process::geteuid().is_root() {
            chown(&path, Some(1234), Some(5678)).unwrap();
        }
        fs::hard_link(&path, folder.path().join("backup")).unwrap();
        let attributes = || fs::metadata(&path).map(|file| (file.mode(), file.uid(), file.gid())).unwrap();
        let before = attributes();
        assert!(edit(&path, |_| Ok(b"two".into())).unwrap());
        assert_eq!(attributes(), before);
        assert_eq!(fs::read_to_string(folder.path().join("backup")).unwrap(), "one");
    }

    #[test]
    fn a_file_that_is_written_in_place_can_shrink_and_grow() {
        for text in ["1", "one and more"] {
            let (folder, path) = file_with("one");
            rewrite_of(&path).write_in_place(empty_file_beside(&path).unwrap(), text.as_bytes(), 3).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }

    #[test]
    fn a_file_that_had_to_be_closed_is_replaced_only_if_it_is_unchanged() {
        for (seen, is_replaced, expected) in [("one", true, "two"), ("on", false, "one")] {
            let (folder, path) = file_with("one");
            assert_eq!(rewrite_of(&path).replace_when_closed(seen.as_bytes(), b"two").unwrap(), is_replaced);
            assert_eq!(fs::read_to_string(&path).unwrap(), expected);
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }

    #[test]
    fn an_edit_made_meanwhile_is_kept() {
        let savers: [fn(&Path); 2] =
            [|path| fs::write(path, "theirs\n").unwrap(), |path| super::super::overwrite(path, b"theirs\n").unwrap()];
        for save in savers {
            let (folder, path) = file_with("one\n");
            edit(&path, |before| {
                if before == b"one\n" {
                    save(&path);
                }
                Ok([before, b"ours\n"].concat())
            })
            .unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), "theirs\nours\n");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }

    #[test]
    fn a_writer_that_never_stops_appending_does_not_hold_up_an_edit() {
        let (_folder, path) = file_with("one\n");
        edit(&path, |before| {
            appender(&path).write_all(b"theirs\n")?;
            Ok(before.to_ascii_uppercase())
        })
        .unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "ONE\ntheirs\n");
    }

    #[test]
    fn what_reaches_the_old_file_after_the_rename_is_carried_over() {
        let (_folder, path) = file_with("one\n");
        let (rewrite, mut theirs) = (rewrite_of(&path), appender(&path));
        rename(super::super::stage(&path, b"ONE\n").unwrap(), &path).unwrap();
        theirs.write_all(b"theirs\n").unwrap();
        drop(theirs);
        rewrite.carry_over(b"one\n").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "ONE\ntheirs\n");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_file_that_stays_open_for_writing_is_not_replaced() {
        let (_folder, path) = file_with("one\n");
        let mut theirs = appender(&path);
        let error = edit(&path, |_| Ok(b"two\n".into())).unwrap_err();
        assert!(format!("{error:#}").contains("open for writing"), "{error:#}");
        theirs.write_all(b"theirs\n").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "one\ntheirs\n");
    }
}
