//! Keeping one original.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use foldhash::HashMap;
use tempfile::NamedTempFile;

use super::compare::holds_all_of;
use crate::cache::{create_folder, tick};
use crate::records::session::kept::{self, Original, TAIL_BYTES, Trailer, Version};
use crate::workspace::stat::{self, Stat};

/// Higher levels save a tenth more, and take five times as long.
const COMPRESSION_LEVEL: i32 = 3;
/// In nanoseconds, as the times of files are.
const MINUTE: i64 = 60_000_000_000;
/// A transcript that has not changed for this long is no longer live.
const QUIET: i64 = 15 * MINUTE;
const MAX_AGE_OF_LIVE_COPY: i64 = 60 * MINUTE;

/// What became of an original. Trees are given by their number.
pub enum Step {
    Copied { tree: usize, bytes: u64 },
    Unchanged { tree: usize },
    PutOff,
    Gone,
}

impl Step {
    pub fn tree(&self) -> Option<usize> {
        match self {
            Self::Copied { tree, .. } | Self::Unchanged { tree } => Some(*tree),
            Self::PutOff | Self::Gone => None,
        }
    }
}

/// Writes one machine's copies in one folder, whose lock the caller holds.
pub struct Keeper {
    folder: PathBuf,
    machine: String,
    /// Copies are written here first. What a killed run left is removed by the next.
    staging: PathBuf,
    database_stamps: HashMap<(PathBuf, String), u64>,
    spares_live: bool,
}

impl Keeper {
    pub fn new(folder: &Path, machine: &str, originals: &[Original], spares_live: bool) -> Result<Self> {
        let staging = folder.join(format!(".staging-{machine}"));
        if staging.exists() {
            fs::remove_dir_all(&staging).with_context(|| format!("cannot remove {}", staging.display()))?;
        }
        let database_stamps = Original::database_stamps(originals);
        Ok(Self { folder: folder.into(), machine: machine.into(), staging, database_stamps, spares_live })
    }

    pub fn keep(&self, original: &Original) -> io::Result<Step> {
        let Some(version) = self.version(original)? else { return Ok(Step::Gone) };
        let mut copies = Vec::new();
        for tree in 1.. {
            let copy = self.copy_in(tree, original);
            let Some(stat) = if_found(Stat::of(&copy))? else { break };
            if original.is_copied(version, &copy, &stat) {
                return Ok(Step::Unchanged { tree });
            }
            copies.push((copy, stat));
        }
        let is_recent = |(_, copy): &(PathBuf, Stat)| stat::now() - copy.changed < MAX_AGE_OF_LIVE_COPY;
        let last_change = if original.is_jsonl() { version.stat.modified } else { version.stat.changed };
        if self.spares_live && stat::now() - last_change < QUIET && copies.iter().any(is_recent) {
            return Ok(Step::PutOff);
        }
        // The comparison is with what was staged, since the original may change again in the meantime.
        let Some(staged) = self.stage(original, version)? else { return Ok(Step::Gone) };
        let outdated = copies.iter().position(|(copy, _)| holds_all_of(staged.path(), copy, original));
        self.publish(staged, outdated.unwrap_or(copies.len()) + 1, original)
    }

    /// Makes the copy in this tree the same as the original, whatever it held.
    pub fn replace(&self, original: &Original, tree: usize) -> io::Result<Step> {
        let Some(version) = self.version(original)? else { return Ok(Step::Gone) };
        if Trailer::of(&self.copy_in(tree, original)).is_some_and(|trailer| trailer.stamp == version.stamp) {
            return Ok(Step::Unchanged { tree });
        }
        self.stage(original, version)?.map_or(Ok(Step::Gone), |staged| self.publish(staged, tree, original))
    }

    fn version(&self, original: &Original) -> io::Result<Option<Version>> {
        Ok(if_found(original.version(&self.database_stamps))?.filter(|version| version.stat.is_file))
    }

    fn copy_in(&self, tree: usize, original: &Original) -> PathBuf {
        kept::copy_in(&kept::tree(&self.folder, &self.machine, tree), &original.place)
    }

    /// `None` if the original has gone, or is empty because it is being saved.
    fn stage(&self, original: &Original, version: Version) -> io::Result<Option<NamedTempFile>> {
        tick::wait_out(version.stat.changed);
        let Some(text) = if_found(original.open())? else { return Ok(None) };
        create_folder(&self.staging)?;
        let mut staged = NamedTempFile::new_in(&self.staging)?;
        if compress(text, staged.as_file_mut(), version.stamp)? == 0 {
            return Ok(None);
        }
        // A session whose lines have no times is dated by its file.
        staged.as_file().set_modified(SystemTime::UNIX_EPOCH + Duration::from_nanos(version.stat.modified as u64))?;
        staged.as_file().sync_all()?;
        Ok(Some(staged))
    }

    fn publish(&self, staged: NamedTempFile, tree: usize, original: &Original) -> io::Result<Step> {
        let copy = self.copy_in(tree, original);
        create_folder(copy.parent().unwrap_or(&self.folder))?;
        Ok(Step::Copied { tree, bytes: staged.persist(&copy)?.metadata()?.len() })
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        // It is empty by now, if it was made at all.
        let _ = fs::remove_dir(&self.staging);
    }
}

/// Writes a whole copy, and gives the length of its text.
fn compress(mut text: impl Read, file: &mut File, stamp: u64) -> io::Result<u64> {
    let mut encoder = zstd::Encoder::new(file, COMPRESSION_LEVEL)?;
    encoder.include_checksum(true)?;
    let (mut size, mut buffer) = (0, Vec::new());
    loop {
        // The buffer starts with the tail of the text so far.
        let start = buffer.len();
        if text.by_ref().take(1 << 20).read_to_end(&mut buffer)? == 0 {
            break;
        }
        encoder.write_all(&buffer[start..])?;
        size += (buffer.len() - start) as u64;
        buffer.drain(..buffer.len().saturating_sub(TAIL_BYTES as usize));
    }
    encoder.finish()?.write_all(&Trailer::new(size, &buffer, stamp).bytes())?;
    Ok(size)
}

fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
