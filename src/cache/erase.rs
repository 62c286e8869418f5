//! Deleting all of a user's caches, when some text has to leave them for good. Deleted rows stay in free pages, in
//! the write-ahead log and in the search index, so only whole files will do. The next read builds its cache again.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::Observer;
use super::location::{Location, create_folder, temporary_path};
use super::lock::Lock;
use crate::workspace::cache_folder;

/// In the cache folder, this has a file with the path of each cache that the user named.
const NAMED: &str = "named";

/// Records where a named cache is, so that [`erase_all`] finds it. A cache is often named because the usual folder
/// cannot be written, so this may fail.
pub fn register(location: &Location) {
    let (Some(folder), Some(path)) = (cache_folder(), location.path.to_str()) else { return };
    let pointer = folder.join(NAMED).join(format!("{:016x}", xxh3_64(path.as_bytes())));
    let _ = create_folder(&folder.join(NAMED)).and_then(|()| fs::write(pointer, path));
}

/// The named caches that still exist. The records of the others are removed.
pub fn registered() -> Vec<PathBuf> {
    let pointers = cache_folder().and_then(|folder| fs::read_dir(folder.join(NAMED)).ok());
    let mut paths = Vec::new();
    for pointer in pointers.into_iter().flatten().flatten() {
        match fs::read_to_string(pointer.path()).map(PathBuf::from) {
            Ok(path) if path.exists() => paths.push(path),
            _ => drop(fs::remove_file(pointer.path())),
        }
    }
    paths
}

/// Deletes the caches of every scope and version. One that fails does not spare the others.
pub fn erase_all(own: &Location, observer: &dyn Observer) -> Result<()> {
    let usual = cache_folder().into_iter().chain([temporary_path()]).flat_map(|folder| Location::all_in(&folder));
    // A file that is no cache any more is not ours to delete.
    let named = registered().into_iter().filter_map(|path| Location::named(&path).ok());
    let caches = usual.chain(named).chain([own.clone()]).filter(Location::is_a_cache);
    let outcomes: Vec<Result<()>> = caches.map(|location| erase(&location, observer)).collect();
    outcomes.into_iter().collect()
}

fn erase(location: &Location, observer: &dyn Observer) -> Result<()> {
    let mut lock = Lock::open(location)?;
    lock.take(observer)?;
    location.remove_content().with_context(|| format!("cannot remove the cache {}", location.path.display()))
}
