//! The places and small files around a transcript that say something about it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::formats::decode::decode;
pub use crate::workspace::names_upward;

/// Such a file is held in memory whole, and a compressed one may unpack to any size.
const MAX_BYTES: u64 = 256 << 20;

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

pub fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// How long ago a file was last written.
pub fn age_in_days(path: &Path) -> Option<f64> {
    let age = fs::metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default();
    Some(age.as_secs_f64() / 86_400.0)
}

/// What a folder holds, in order of name. One that cannot be read holds nothing.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}

/// The text of a file, or else of its compressed copy.
pub fn read(path: &Path) -> io::Result<String> {
    let path = if path.exists() { path.to_owned() } else { with_suffix(path, ".zst") };
    // Opening a named pipe would wait for ever.
    if !fs::metadata(&path)?.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, format!("{} is not a file", path.display())));
    }
    let file = File::open(&path)?;
    let input: Box<dyn Read> = if is_compressed(&path) { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) };
    let mut bytes = Vec::new();
    if input.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("{} is larger than {} MiB", path.display(), MAX_BYTES >> 20)));
    }
    Ok(decode(&bytes).text.into_owned())
}

/// A path and the folders above it, as text, since it may be from another system.
pub fn ancestors_of(path: &str) -> impl Iterator<Item = &str> {
    // The limit keeps a made-up path of a million folders from costing a million comparisons.
    path.match_indices(['/', '\\']).take(64).map(|(at, _)| &path[..at]).chain([path])
}
