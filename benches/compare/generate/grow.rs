//! Growing a folder of real sessions by copying it under new ids. Real transcripts have what generated ones lack:
//! long lines, a large vocabulary, forks and sub-agents.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use regex::bytes::{Captures, Regex};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::measure;

/// The start of a UUID, and that of the id of a message, a request or a call. The group is what is replaced.
const ID: &str = r"(?-u)([0-9a-f]{8})-[0-9a-f]{4}-[0-9a-f]{4}-|\b(?:msg|req|toolu|call)_[0-9A-Za-z]{4}([0-9A-Za-z]{8})";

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
            let (whole, mut id) = (found.get_match(), found[0].to_vec());
            let start = found.get(2).map_or(0, |random| random.start() - whole.start());
            let new = format!("{:08x}", xxh3_64_with_seed(whole.as_bytes(), copy) >> 32);
            id[start..start + new.len()].copy_from_slice(new.as_bytes());
            id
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
