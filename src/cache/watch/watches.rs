//! The system's watches on folders, and the paths at which they report a change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use foldhash::HashSet;
use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use crate::workspace::coverage::at_or_below;

/// A burst of events, such as a checkout's, has ended after this much quiet; one that goes on is
/// looked at anyway after the longer time.
const QUIET: Duration = Duration::from_millis(25);
const MAX_BURST: Duration = Duration::from_millis(150);

/// macOS and Windows watch a whole tree for the price of one folder, and on Windows a watched folder keeps those above
/// it from being renamed. Elsewhere each folder costs a watch, so that only those get one that the walk enters.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

/// macOS and Windows may say nothing of writes to a file until it is closed, and agents keep theirs open.
const MAX_SILENCE: Duration = if WATCHES_TREES { Duration::from_secs(3) } else { Duration::MAX };

pub struct Watches {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    /// Watched without their subfolders.
    folders: BTreeSet<PathBuf>,
    /// Watched with all that is below them.
    trees: BTreeSet<PathBuf>,
    /// When the files were last listed.
    last_set: Instant,
}

pub enum Burst {
    Paths(BTreeSet<PathBuf>),
    /// It is time to list the files, whatever the events say.
    Overdue,
    /// Some events were lost, so the watches may be on the wrong folders too.
    Incomplete,
}

impl Watches {
    pub fn new() -> notify::Result<Self> {
        let (send, events) = crossbeam_channel::unbounded();
        // Without opens and closes in the mask, a sync's own reading wakes nobody.
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |event| drop(send.send(event)), config)?;
        Ok(Self { watcher, events, folders: BTreeSet::new(), trees: BTreeSet::new(), last_set: Instant::now() })
    }

    /// Watches just these folders, and says whether any watch is new.
    pub fn set<'a>(
        &mut self,
        entered: impl Iterator<Item = &'a Path>,
        surrounding: impl Iterator<Item = &'a Path>,
    ) -> notify::Result<bool> {
        let (trees, mut folders) =
            if WATCHES_TREES { (tops(entered), HashSet::default()) } else { (HashSet::default(), entered.collect()) };
        folders.extend(surrounding);
        self.last_set = Instant::now();
        // The old watches go first, since there may be no room for both.
        let mut changes: Vec<_> =
            self.folders.extract_if(.., |it| !folders.contains(&**it)).map(PathOp::unwatch).collect();
        changes.extend(self.trees.extract_if(.., |it| !trees.contains(&**it)).map(PathOp::unwatch));
        let removed = changes.len();
        changes.extend(add_missing(&mut self.folders, folders).map(PathOp::watch_non_recursive));
        changes.extend(add_missing(&mut self.trees, trees).map(PathOp::watch_recursive));
        let is_any_new = changes.len() > removed;
        self.apply(changes).map(|()| is_any_new)
    }

    /// Watches more folders below one that the walk entered, and says whether any watch is new.
    pub fn add_subfolders<'a>(&mut self, folders: impl Iterator<Item = &'a Path>) -> notify::Result<bool> {
        let missing = add_missing(&mut self.folders, folders.filter(|_| !WATCHES_TREES));
        let changes: Vec<_> = missing.map(PathOp::watch_non_recursive).collect();
        let is_any_new = !changes.is_empty();
        self.apply(changes).map(|()| is_any_new)
    }

    /// Ends the watches at a path and below it.
    pub fn remove(&mut self, top: &Path) -> notify::Result<()> {
        let mut changes = Vec::new();
        for watched in [&mut self.folders, &mut self.trees] {
            let ended: Vec<PathBuf> = at_or_below(watched, top).cloned().collect();
            changes.extend(ended.iter().filter_map(|folder| watched.take(folder)).map(PathOp::unwatch));
        }
        self.apply(changes)
    }

    /// Waits for a burst of events at paths that are not noise.
    pub fn next_burst(&self, is_noise: impl Fn(&Path) -> bool) -> Burst {
        if self.last_set.elapsed() >= MAX_SILENCE {
            return Burst::Overdue;
        }
        let (mut changed, mut start) = (BTreeSet::new(), Instant::now());
        while changed.is_empty() || start.elapsed() < MAX_BURST {
            let patience = if changed.is_empty() { MAX_SILENCE.saturating_sub(self.last_set.elapsed()) } else { QUIET };
            let first = match self.events.recv_timeout(patience) {
                Err(RecvTimeoutError::Disconnected) => return Burst::Incomplete,
                Ok(event) => event,
                Err(RecvTimeoutError::Timeout) => break,
            };
            if changed.is_empty() {
                start = Instant::now();
            }
            for event in [first].into_iter().chain(self.events.try_iter().take(self.events.len())) {
                let Some(paths) = changed_paths(event) else { return Burst::Incomplete };
                changed.extend(paths.into_iter().filter(|path| !is_noise(path)));
            }
        }
        if changed.is_empty() { Burst::Overdue } else { Burst::Paths(changed) }
    }

    fn apply(&mut self, mut changes: Vec<PathOp>) -> notify::Result<()> {
        while !changes.is_empty()
            && let Err(error) = self.watcher.update_paths(changes)
        {
            if error.origin.is_none() || matches!(error.source.kind, ErrorKind::MaxFilesWatch) {
                return Err(error.source);
            }
            // A folder that has gone or cannot be read shows in the one above when that changes.
            changes = error.remaining;
        }
        Ok(())
    }
}

/// Adds the folders that the set lacks, and gives them.
fn add_missing<'a>(
    watched: &mut BTreeSet<PathBuf>,
    wanted: impl IntoIterator<Item = &'a Path>,
) -> impl Iterator<Item = &'a Path> {
    wanted.into_iter().filter(|folder| !watched.contains(*folder) && watched.insert(folder.to_path_buf()))
}

/// Those of the folders that are not directly inside another.
fn tops<'a>(folders: impl Iterator<Item = &'a Path>) -> HashSet<&'a Path> {
    let folders: HashSet<&Path> = folders.collect();
    folders.iter().copied().filter(|folder| folder.parent().is_none_or(|parent| !folders.contains(parent))).collect()
}

/// `None` if the event says that others were lost.
fn changed_paths(event: notify::Result<Event>) -> Option<Vec<PathBuf>> {
    let Event { kind, mut paths, .. } = event.ok().filter(|event| !event.need_rescan())?;
    match kind {
        EventKind::Access(_) => paths.clear(),
        EventKind::Modify(ModifyKind::Name(_)) => {}
        // Windows reports a folder as modified along with each change inside it.
        EventKind::Modify(_) if cfg!(windows) => paths.retain(|path| !path.is_dir()),
        _ => {}
    }
    Some(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_is_watched_at_its_top() {
        let folders = ["/work", "/work/a", "/work/a/b", "/work/ignored/source", "/logs", "/logs/a"].map(Path::new);
        let expected = ["/work", "/work/ignored/source", "/logs"].map(Path::new);
        assert_eq!(tops(folders.into_iter()), HashSet::from_iter(expected));
    }
}
