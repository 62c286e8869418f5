//! Waiting until the files may have changed. Events only say where to look; what changed is always
//! found by the walk, so a lost or misleading event can delay an answer but not falsify it.

mod watches;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Cache, Observer};
use crate::workspace::coverage::{Coverage, Effect};
use crate::workspace::resolve_partly;
use watches::{Burst, Watches};

const POLL: Duration = Duration::from_millis(250);

pub struct Watcher<'a> {
    cache: &'a Cache,
    /// The cache's file, as events spell it.
    cache_file: PathBuf,
    observer: &'a dyn Observer,
    polling: bool,
    watches: Option<Watches>,
    /// There is none while the files are polled, as they also are for as long as they cannot be listed.
    coverage: Option<Coverage>,
    /// The last listing's fingerprint, or why there was none.
    seen: Result<i64, String>,
    /// Files that answers depend on, though the cache holds nothing of them.
    uncached: Vec<PathBuf>,
    /// The size and time of each of those at the last listing.
    uncached_stamps: Vec<Option<(u64, SystemTime)>>,
}

impl<'a> Watcher<'a> {
    /// Any change from now on ends a [`wait`](Self::wait).
    pub fn start(cache: &'a Cache, uncached: Vec<PathBuf>, polling: bool, observer: &'a dyn Observer) -> Self {
        let cache_file = resolve_partly(cache.path());
        let mut watcher = Self {
            cache,
            cache_file,
            observer,
            polling,
            watches: None,
            coverage: None,
            seen: Ok(0),
            uncached,
            uncached_stamps: Vec::new(),
        };
        watcher.list();
        watcher
    }

    /// Returns when a file has changed or the cache is gone.
    pub fn wait(&mut self) {
        let mut is_first = true;
        loop {
            // The last answer had a listing of its own, which may have caught a file that came and went.
            let may_differ = self.next_burst_matters() || (is_first && self.cache_differs());
            if may_differ && (self.list() || self.cache_differs() || !self.cache.path().exists()) {
                return;
            }
            is_first = false;
        }
    }

    fn cache_differs(&self) -> bool {
        self.seen.as_ref().is_ok_and(|&seen| self.cache.differs_from(seen))
    }

    /// Waits for some events, and says whether the files have to be listed again.
    fn next_burst_matters(&mut self) -> bool {
        let (Some(watches), Some(coverage)) = (&mut self.watches, &mut self.coverage) else {
            std::thread::sleep(POLL);
            return true;
        };
        let matters = match watches.next_burst(|path| is_cache_at_work(path, &self.cache_file)) {
            Burst::Paths(changed) => follow(&changed, watches, coverage).ok(),
            Burst::Overdue => Some(true),
            Burst::Incomplete => None,
        };
        matters.unwrap_or_else(|| {
            self.watches = None;
            true
        })
    }

    /// Lists the files, watches their folders, and says whether the listing is new.
    fn list(&mut self) -> bool {
        loop {
            let listing = self.cache.list();
            let watchable = listing.as_ref().ok().filter(|_| !self.polling);
            self.coverage = watchable.map(|listing| {
                Coverage::of(self.cache.workspace(), listing, &self.cache_file).with_files(&self.uncached)
            });
            let has_new_watches = self.watch().unwrap_or_else(|error| {
                self.observer.note(&format!("cannot watch the files ({error}); polling them instead"));
                self.polling = true;
                self.watches = None;
                true
            });
            // What happened in a folder before it was watched shows only in another listing.
            if !has_new_watches {
                let seen = listing.map(|listing| listing.fingerprint()).map_err(|error| error.to_string());
                let stamps: Vec<_> = self.uncached.iter().map(|file| stamp(file)).collect();
                let is_new = seen != self.seen || stamps != self.uncached_stamps;
                (self.seen, self.uncached_stamps) = (seen, stamps);
                return is_new;
            }
        }
    }

    /// Says whether any watch is new.
    fn watch(&mut self) -> notify::Result<bool> {
        let Some(coverage) = &self.coverage else {
            self.watches = None;
            return Ok(false);
        };
        let watches = self.watches.take().map_or_else(Watches::new, Ok)?;
        self.watches.insert(watches).set(coverage.entered(), coverage.surrounding())
    }
}

fn stamp(file: &Path) -> Option<(u64, SystemTime)> {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// Moves the watches along with the folders at the paths that changed. Says whether that was not all, and the files
/// have to be listed again.
fn follow(changed: &BTreeSet<PathBuf>, watches: &mut Watches, coverage: &mut Coverage) -> notify::Result<bool> {
    // A watch stays with its folder, and the one that is at such a path now may be another.
    changed.iter().try_for_each(|path| watches.remove(path))?;
    for path in changed {
        // What happened in a folder before it was watched shows only in another walk of it.
        loop {
            match coverage.update(path) {
                Effect::ListAgain => return Ok(true),
                Effect::Harmless { entered } if watches.add_subfolders(entered.iter().map(PathBuf::as_path))? => {}
                Effect::Harmless { .. } => break,
            }
        }
    }
    Ok(false)
}

/// Whether a change comes only from using the cache. Even a reader makes and removes some files beside it.
fn is_cache_at_work(path: &Path, cache: &Path) -> bool {
    if path == cache {
        return cache.exists();
    }
    let name = path.as_os_str().as_encoded_bytes();
    ["-wal", "-shm", "-journal", "-names"].iter().any(|suffix| {
        name.strip_suffix(suffix.as_bytes()).is_some_and(|rest| rest == cache.as_os_str().as_encoded_bytes())
    })
}
