//! Keeping one original.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use tempfile::NamedTempFile;

use super::compare::{holds_all_of, makes_up_for};
use super::stock::STAGING_PREFIX;
use crate::author::files;
use crate::cache::{create_folder, tick};
use crate::records::session::kept::{self, ForgottenIds, Original, TAIL_BYTES, Trailer, Version};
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
pub struct Keeper<'a> {
    folder: PathBuf,
    machine: String,
    /// Copies are written here first. What a killed run left is removed by the next.
    staging: PathBuf,
    database_stamps: HashMap<(PathBuf, String), u64>,
    forgotten: &'a ForgottenIds,
    /// The copies that are known to be damaged.
    pub damaged: HashSet<PathBuf>,
    /// A transcript that is still being written is copied at most once an hour.
    pub spares_live: bool,
}

impl<'a> Keeper<'a> {
    pub fn new(folder: &Path, machine: &str, originals: &[Original], forgotten: &'a ForgottenIds) -> Result<Self> {
        let staging = folder.join(format!("{STAGING_PREFIX}{machine}"));
        if staging.exists() {
            fs::remove_dir_all(&staging).with_context(|| format!("cannot remove {}", staging.display()))?;
        }
        let database_stamps = Original::database_stamps(originals);
        let (folder, machine, damaged) = (folder.into(), machine.into(), HashSet::default());
        Ok(Self { folder, machine, staging, database_stamps, forgotten, damaged, spares_live: false })
    }

    pub fn keep(&self, original: &Original) -> io::Result<Step> {
        let Some(version) = self.version(original)? else { return Ok(Step::Gone) };
        let mut copies = Vec::new();
        for tree in 1.. {
            let copy = self.copy_in(tree, original);
            let Some(stat) = if_found(Stat::of(&copy))? else { break };
            if original.is_copied(version, &copy, &stat) {
                let is_sound = !self.damaged.contains(&copy);
                return if is_sound { Ok(Step::Unchanged { tree }) } else { self.replace(original, tree) };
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
        // Only the last copy can be replaced, so that a higher tree always has a later version.
        let replaces_last = copies.last().is_some_and(|(last, _)| {
            let replaces = if self.damaged.contains(last) { makes_up_for } else { holds_all_of };
            replaces(staged.path(), last, original)
        });
        self.publish(staged, copies.len() + usize::from(!replaces_last), original)
    }

    /// Makes the copy in this tree the same as the original, whatever it held.
    pub fn replace(&self, original: &Original, tree: usize) -> io::Result<Step> {
        let Some(version) = self.version(original)? else { return Ok(Step::Gone) };
        let copy = self.copy_in(tree, original);
        if !self.damaged.contains(&copy) && Trailer::of(&copy).is_some_and(|trailer| trailer.stamp == version.stamp) {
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
        let Some(mut text) = if_found(original.open())? else { return Ok(None) };
        if original.is_list() && !self.forgotten.is_empty() {
            let mut list = Vec::new();
            text.read_to_end(&mut list)?;
            text = Box::new(io::Cursor::new(without_forgotten_lines(&list, self.forgotten)));
        }
        create_folder(&self.staging)?;
        // If this run is killed, the name tells `forget` whose the file is.
        let session = original.sessions.first().map(|id| kept::file_name(id)).unwrap_or_default();
        let mut staged = NamedTempFile::with_prefix_in(format!("{session:.100}."), &self.staging)?;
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
        let bytes = staged.as_file().metadata()?.len();
        files::rename(staged, &copy)?;
        Ok(Step::Copied { tree, bytes })
    }
}

impl Drop for Keeper<'_> {
    fn drop(&mut self) {
        // It is empty by now, if it was made at all.
        let _ = fs::remove_dir(&self.staging);
    }
}

/// Gives a copy another text, and leaves it its time and its stamp.
pub fn rewrite(copy: &Path, text: &[u8]) -> io::Result<()> {
    let mut staged = NamedTempFile::new_in(copy.parent().unwrap_or(copy))?;
    compress(text, staged.as_file_mut(), Trailer::of(copy).map_or(0, |trailer| trailer.stamp))?;
    staged.as_file().set_modified(copy.metadata()?.modified()?)?;
    staged.as_file().sync_all()?;
    files::rename(staged, copy)
}

/// A list without the lines that have a forgotten session's id as a JSON string.
pub fn without_forgotten_lines(list: &[u8], forgotten: &ForgottenIds) -> Vec<u8> {
    let is_forgotten = |line: &[u8]| String::from_utf8_lossy(line).split('"').any(|text| forgotten.contains(text));
    list.split_inclusive(|&byte| byte == b'\n').filter(|line| !is_forgotten(line)).flatten().copied().collect()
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

pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
