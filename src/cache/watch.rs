//! Waiting until the files may have changed. Events only say when to look; what changed is always
//! found by the walk, so a lost or misleading event can delay an answer but not falsify it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::{Cache, Observer};
use crate::workspace::{Finders, Listing, config};

const POLL: Duration = Duration::from_millis(250);
/// A burst of events, such as a checkout's, has ended after this much quiet; one that goes on is
/// looked at anyway after the longer time.
const QUIET: Duration = Duration::from_millis(25);
const MAX_BURST: Duration = Duration::from_millis(150);

pub struct Watcher<'a> {
    cache: &'a Cache,
    observer: &'a dyn Observer,
    polling: bool,
    watches: Option<Watches>,
    /// The last listing's fingerprint, or why there was none.
    seen: Result<i64, String>,
}

/// One watch for each folder that the walk enters, so that `target/` and `node_modules/` cost none.
struct Watches {
    _watcher: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    events: Receiver<notify::Result<Event>>,
    /// A watched folder was replaced, or events were lost.
    doubtful: bool,
}

impl<'a> Watcher<'a> {
    /// Any change from now on ends a [`wait`](Self::wait).
    pub fn start(cache: &'a Cache, polling: bool, observer: &'a dyn Observer) -> Self {
        let mut watcher = Self { cache, observer, polling, watches: None, seen: Ok(0) };
        watcher.look();
        watcher
    }

    /// Returns when a file has changed or the cache is gone.
    pub fn wait(&mut self) {
        loop {
            match &mut self.watches {
                Some(watches) => watches.wait(self.cache),
                None => std::thread::sleep(POLL),
            }
            if self.look() || !self.cache.path().exists() {
                return;
            }
        }
    }

    /// Lists the files, watches their folders, and says whether the listing is new.
    fn look(&mut self) -> bool {
        loop {
            let listing = self.cache.list();
            // What happened in a folder before it was watched shows only in another listing.
            if self.polling || !self.watch(listing.as_ref().ok()) {
                let seen = listing.map(|listing| listing.fingerprint()).map_err(|error| error.to_string());
                // The last answer had a listing of its own, which may have caught a file that came and went.
                let answered_otherwise = seen.as_ref().is_ok_and(|&seen| self.cache.differs_from(seen));
                return std::mem::replace(&mut self.seen, seen) != self.seen || answered_otherwise;
            }
        }
    }

    /// Says whether the watches had to be set anew.
    fn watch(&mut self, listing: Option<&Listing>) -> bool {
        let folders = self.folders(listing);
        if self.watches.as_ref().is_some_and(|watches| !watches.doubtful && folders.is_subset(&watches.folders)) {
            return false;
        }
        // The old watches go first, since there may be no room for both.
        self.watches = None;
        match Watches::new(folders) {
            Ok(watches) => self.watches = Some(watches),
            Err(error) => {
                self.observer.note(&format!("cannot watch the files ({error}); polling them instead"));
                self.polling = true;
            }
        }
        true
    }

    fn folders(&self, listing: Option<&Listing>) -> BTreeSet<PathBuf> {
        let workspace = self.cache.workspace();
        // Watching the folder above each of these shows it come and go.
        let mut files =
            vec![workspace.root().to_owned(), workspace.root().join(config::PATH), self.cache.path().to_owned()];
        files.extend(config::user_file(workspace));
        files.extend(listing.iter().flat_map(|listing| listing.linked.iter().cloned()));
        let repositories =
            listing.iter().flat_map(|listing| &listing.folders).filter(|folder| folder.location == folder.project_root);
        files.extend(repositories.map(|folder| folder.location.join(".git/info/exclude")).filter(|file| file.exists()));
        let above = files.iter().filter_map(|file| file.ancestors().skip(1).find(|folder| folder.is_dir()));
        let entered = listing.iter().flat_map(|listing| &listing.folders).map(|folder| folder.location.as_path());
        above.chain(entered).chain([workspace.root()]).map(Path::to_owned).collect()
    }
}

impl Watches {
    fn new(folders: BTreeSet<PathBuf>) -> notify::Result<Self> {
        let (send, events) = crossbeam_channel::unbounded();
        // Without opens and closes in the mask, a sync's own reading wakes nobody.
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(move |event| drop(send.send(event)), config)?;
        for folder in &folders {
            match watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => return Err(error),
                // A folder that has gone or cannot be read shows in the one above when that changes.
                _ => {}
            }
        }
        Ok(Self { _watcher: watcher, folders, events, doubtful: false })
    }

    /// Returns at the end of the next burst of events that matter.
    fn wait(&mut self, cache: &Cache) {
        loop {
            match self.events.recv() {
                Ok(event) if !self.matters(&event, cache) => {}
                Ok(_) => break,
                Err(_) => return self.doubtful = true,
            }
        }
        let start = Instant::now();
        while let Ok(event) = self.events.recv_timeout(QUIET) {
            self.matters(&event, cache);
            if start.elapsed() > MAX_BURST {
                break;
            }
        }
        for event in self.events.clone().try_iter().take(self.events.len()) {
            self.matters(&event, cache);
        }
    }

    /// Also notes whether the event puts the watches themselves in doubt.
    fn matters(&mut self, event: &notify::Result<Event>, cache: &Cache) -> bool {
        let (finders, cache) = (cache.workspace().finders, cache.path());
        let Some(event) = event.as_ref().ok().filter(|event| !event.need_rescan()) else {
            self.doubtful = true;
            return true;
        };
        let mut paths = event.paths.iter();
        match event.kind {
            EventKind::Access(_) => false,
            EventKind::Modify(ModifyKind::Data(_)) => paths.any(|path| could_be_read(path, finders)),
            _ if paths.any(|path| self.folders.contains(path)) => {
                self.doubtful = true;
                true
            }
            kind => event.paths.iter().any(|path| {
                let removed = matches!(kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
                !is_cache_file(path, cache) || (path == cache && removed)
            }),
        }
    }
}

/// A build log that is written all day should not cause a walk for each line.
fn could_be_read(path: &Path, finders: Finders) -> bool {
    path.file_name().is_none_or(|name| finders.could_matter(name))
        || path.extension().is_none_or(|extension| extension == "toml")
}

/// Any cache's, since those of other workspaces share the folder. Even a reader makes and removes some.
fn is_cache_file(path: &Path, cache: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    [".db", ".lock", "-wal", "-shm", "-journal", "-names"].iter().any(|suffix| name.ends_with(suffix.as_bytes()))
        && path.parent() == cache.parent()
        && !path.is_dir()
}
