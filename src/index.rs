//! A workspace with its cache: where every reader starts.

use std::path::Path;

use anyhow::{Result, bail};

use crate::cache::{self, Cache, Freshness, Observer, Snapshot};
use crate::records::KINDS;
use crate::workspace::Workspace;

/// A workspace and its cache. Each call brings the cache up to date first.
#[derive(Clone, Debug)]
pub struct Index {
    pub(crate) cache: Cache,
}

impl Index {
    pub(crate) fn locate(workspace: Workspace, cache: Option<&Path>, observer: &dyn Observer) -> Result<Self> {
        Ok(Self { cache: Cache::locate(workspace, KINDS, cache, observer)? })
    }

    /// Runs `answer` on one snapshot. If it fails as on a damaged cache, and a check confirms the damage,
    /// the cache is rebuilt and `answer` runs once more.
    pub(crate) fn read<T>(
        &self,
        freshness: Freshness,
        observer: &dyn Observer,
        mut answer: impl FnMut(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        let mut run = |snapshot: &Snapshot| {
            crate::search::register(snapshot)?;
            answer(snapshot)
        };
        let snapshot = self.cache.snapshot(freshness, observer)?;
        let error = match run(&snapshot) {
            Err(error) if cache::suggests_damage(&error) => error,
            result => return result,
        };
        if !cache::is_damage_confirmed(&error, &snapshot.connection) {
            bail!("SQLite cannot run this query: it says \"{}\", but the cache is sound", describe(&error));
        }
        drop(snapshot);
        run(&self.cache.heal(observer)?)
    }

    /// The cache as it is, if there is one and no sync is writing it.
    pub(crate) fn peek(&self) -> Option<Snapshot> {
        self.cache.peek().filter(|snapshot| crate::search::register(snapshot).is_ok())
    }
}

/// An error with its causes, leaving out SQLite's bare code, which repeats the message before it.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    let causes = error.chain().filter(|cause| !cause.is::<rusqlite::ffi::Error>());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
