//! Claude Code's clean-up of old sessions.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::agents::disk;
use crate::agents::home::Settings;
use crate::formats::jsonl::Json;

/// What `cleanupPeriodDays` is unless it is set.
const DEFAULT_DAYS: i64 = 30;
/// Nearly every line names its entry point, so this much of a file's end has one.
const TAIL_BYTES: u64 = 256 << 10;

/// The sessions of Claude Desktop have a limit of their own, which is none unless it is set.
pub fn deleted_within<'a>(days: i64, transcripts: &[&'a Path], settings: &Settings) -> Vec<&'a Path> {
    let limit = settings.get(&["cleanupPeriodDays"]).count().unwrap_or(DEFAULT_DAYS);
    let desktop_limit = settings.get(&["desktopSessionCleanupPeriodDays"]).count().filter(|&limit| limit > 0);
    let is_due = |transcript: &&Path| {
        let age = disk::age_in_days(transcript).unwrap_or_default() + days as f64;
        let is_exempt = || last_ran_in_desktop(&main_file(transcript)).unwrap_or(false);
        age > limit as f64 && (desktop_limit.is_some_and(|limit| age > limit as f64) || !is_exempt())
    };
    transcripts.iter().copied().filter(is_due).collect()
}

/// A sub-agent's file is deleted with its parent's.
fn main_file(transcript: &Path) -> PathBuf {
    let session = transcript.ancestors().find(|folder| folder.ends_with("subagents")).and_then(Path::parent);
    session.map_or(transcript.to_owned(), |session| disk::with_suffix(session, ".jsonl"))
}

fn last_ran_in_desktop(transcript: &Path) -> io::Result<bool> {
    let (mut file, mut tail) = (File::open(transcript)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    file.read_to_end(&mut tail)?;
    let tail = String::from_utf8_lossy(&tail);
    let entry_point = tail.lines().rev().find_map(|line| Json::parse(line).ok()?.get("entrypoint").name());
    Ok(entry_point.is_some_and(|name| name.starts_with("claude-desktop") || name == "local-agent"))
}
