//! Appending to a pattern log.

mod payload;
mod session;

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::formats::decode::{self, has_utf16_bom};
use crate::formats::jsonl::{Json, MAX_DEPTH, read_line};
use crate::formats::{pattern, quote};
use crate::workspace::Workspace;
pub use session::session;

const FOLDER: &str = ".planning/patterns";

/// The most bytes of JSON that are taken, well within the longest line that is read back.
pub const MAX_BYTES: usize = 16 << 20;

#[derive(Debug, serde::Serialize)]
pub struct Recorded {
    /// The log, as tables show it.
    pub path: String,
    /// The record in its envelope, also where the log got it flat.
    pub envelope: String,
    /// This record started the log.
    pub is_first: bool,
}

/// Checks `json` as a payload of `category`, and appends it in the form that the category's readers expect.
pub fn record(workspace: &Workspace, category: &str, json: &str) -> Result<Recorded> {
    let (path, location) = locate(workspace, category)?;
    let given = stringify(object(json, "the payload")?)?;
    let given = Json::checked(&given);
    let faults = pattern::faults(category, given);
    ensure!(faults.is_empty(), "the payload does not fit `{category}`:\n  {}", faults.join("\n  "));

    let now = jiff::Timestamp::now();
    let data = stringify(Json::checked(&payload::with_defaults(category, given, now)))?;
    let (time, checksum) = (now.as_millisecond(), pattern::checksum(&data));
    let envelope = format!(r#"{{"timestamp":{time},"category":"{category}","data":{data},"_checksum":"{checksum}"}}"#);
    let line = if payload::is_flat(category, given) { &data } else { &envelope };
    let is_first = append(&location, &path, line).with_context(|| format!("cannot append to {path}"))?;
    Ok(Recorded { path, envelope, is_first })
}

fn stringify(payload: Json<'_>) -> Result<String> {
    // The envelope is one more level.
    let text = pattern::stringify(payload).filter(|_| !payload.deeper_than(MAX_DEPTH - 1));
    text.with_context(|| format!("the payload is nested more than {} levels deep", MAX_DEPTH - 1))
}

fn object<'a>(json: &'a str, what: &str) -> Result<Json<'a>> {
    ensure!(!json.trim().is_empty(), "{what} is empty; give a JSON object as an argument or on standard input");
    ensure!(json.len() <= MAX_BYTES, "{what} is larger than {} MiB", MAX_BYTES >> 20);
    let value = Json::parse(json).with_context(|| format!("{what} is not valid JSON"))?;
    ensure!(value.is_object(), "{what} has to be a JSON object, not {}", quote(value.raw()));
    Ok(value)
}

/// A category's log, as tables show it and on disk.
fn locate(workspace: &Workspace, category: &str) -> Result<(String, PathBuf)> {
    let is_name = category.starts_with(|c: char| c.is_ascii_lowercase())
        && category.len() <= 64
        && category.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_'));
    if !is_name {
        let usual = pattern::CATEGORIES.join(", ");
        bail!(
            "{} is no category: use lower-case letters, digits, `-` and `_`. The usual ones are {usual}",
            quote(category)
        );
    }
    let path = format!("{FOLDER}/{category}.jsonl");
    let location = workspace.confine(&path)?;
    ensure!(location.parent() == Some(&workspace.confine(FOLDER)?), "{path} is a link that leads out of {FOLDER}");
    ensure!(!location.exists() || location.is_file(), "{path} is not a regular file");
    Ok((path, location))
}

/// One write in append mode keeps the line whole, also beside writers that take no lock. The lock
/// makes the look at the last byte and the write one step. Says whether the log was empty.
fn append(location: &Path, path: &str, line: &str) -> Result<bool> {
    location.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = OpenOptions::new().read(true).append(true).create(true).open(location)?;
    // Some network file systems have no locks, and there the single write has to do.
    let _ = file.lock();
    let length = file.metadata()?.len();
    ensure_utf8(&mut file, path)?;
    let is_torn = length > 0 && read_at(&mut file, length - 1)?.first() != Some(&b'\n');
    let text = format!("{}{line}\n", if is_torn { "\n" } else { "" });
    if let Err(error) = file.write_all(text.as_bytes()) {
        // A full disk must not leave half a line.
        let _ = file.set_len(length);
        return Err(error.into());
    }
    Ok(length == 0)
}

/// Refuses a log in another encoding, which a line of UTF-8 would leave in two at once.
fn ensure_utf8(file: &mut File, path: &str) -> Result<()> {
    ensure!(
        !has_utf16_bom(&read_at(file, 0)?),
        "it is in UTF-16, which its other readers cannot read; save it as UTF-8"
    );
    file.rewind()?;
    for (number, line) in (1..).zip(BufReader::new(file).split(b'\n')) {
        let line = line?;
        if str::from_utf8(&line).is_ok() {
            continue;
        }
        // A crash can tear a line inside a character, and that must not stop all later records.
        let problems = read_line(number, &line, true, |_| {});
        let is_torn = problems.iter().any(|problem| problem.code == "bad-line");
        if let Some(problem) = problems.iter().find(|problem| problem.code == decode::ENCODING && !is_torn) {
            return Err(decode::refusal(problem, path));
        }
    }
    Ok(())
}

/// Up to four bytes.
fn read_at(file: &mut File, offset: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(4).read_to_end(&mut bytes)?;
    Ok(bytes)
}
