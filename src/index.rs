//! A workspace with its cache: where every reader starts.

use std::path::Path;

use anyhow::Result;

use crate::cache::{self, Cache, Freshness, Observer, Snapshot};
use crate::workspace::Workspace;

/// A workspace and its cache. Each call brings the cache up to date first.
#[derive(Clone, Debug)]
pub struct Index {
    pub(crate) cache: Cache,
}

impl Index {
    pub(crate) fn locate(workspace: Workspace, cache: Option<&Path>, observer: &dyn Observer) -> Result<Self> {
        Ok(Self { cache: Cache::locate(workspace, cache, observer)? })
    }

    /// Runs `answer` on one snapshot. If that shows the cache to be damaged, the cache is rebuilt, and
    /// `answer` runs once more.
    pub(crate) fn read<T>(
        &self,
        freshness: Freshness,
        observer: &dyn Observer,
        mut answer: impl FnMut(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        let mut run = |snapshot| answer(&equip(snapshot)?);
        match run(self.cache.snapshot(freshness, observer)?) {
            Err(error) if cache::is_damage(&error) => run(self.cache.heal(observer)?),
            result => result,
        }
    }

    /// The cache as it is, if there is one and no sync is writing it.
    pub(crate) fn peek(&self) -> Option<Snapshot> {
        equip(self.cache.peek()?).ok()
    }
}

fn equip(snapshot: Snapshot) -> Result<Snapshot> {
    crate::search::register(&snapshot)?;
    Ok(snapshot)
}

/// An error with its causes, leaving out SQLite's bare code, which repeats the message before it.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    let causes = error.chain().filter(|cause| !cause.is::<rusqlite::ffi::Error>());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
