//! Growing a folder of real sessions by copying it under new ids. Real transcripts have what generated ones lack:
//! long lines, a large vocabulary, forks and sub-agents.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use regex::bytes::{Captures, Regex};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::measure;

/// A UUID's last group, and the random end of the id of a message, a request or a call.
const ID: &str = r"(?-u)((?:-[0-9a-f]{4}){3}-|\b(?:msg|req|toolu|call)_[0-9A-Za-z]{4})([0-9A-Za-z]{12})";

/// Copies every JSONL file, decompressed, until the copies reach a size. Gives how many times that took.
pub fn sessions(from: &Path, to: &Path, min_bytes: u64) -> Result<u64> {
    let id = Regex::new(ID)?;
    let mut files = Vec::new();
    for file in measure::files(from)? {
        let name = file.path().strip_prefix(from)?.to_string_lossy().into_owned();
        if let Some(plain) = name.strip_suffix(".zst").filter(|plain| plain.ends_with(".jsonl")) {
            files.push((plain.to_owned(), zstd::decode_all(fs::File::open(file.path())?)?));
        } else if name.ends_with(".jsonl") {
            files.push((name, fs::read(file.path())?));
        }
    }
    let bytes: u64 = files.iter().map(|(_, text)| text.len() as u64).sum();
    ensure!(bytes > 0, "{} has no .jsonl or .jsonl.zst files", from.display());
    let copies = min_bytes.div_ceil(bytes);
    for copy in 0..copies {
        let renamed = |found: &Captures| {
            [&found[1], format!("{:012x}", xxh3_64_with_seed(&found[2], copy) >> 16).as_bytes()].concat()
        };
        files.par_iter().try_for_each(|(name, text)| {
            let name = String::from_utf8_lossy(&id.replace_all(name.as_bytes(), renamed)).into_owned();
            let location = to.join(format!("{copy}-{}", name.strip_prefix("projects/").unwrap_or(&name)));
            fs::create_dir_all(location.parent().unwrap_or(to))?;
            fs::write(location, id.replace_all(text, renamed))
        })?;
    }
    Ok(copies)
}
