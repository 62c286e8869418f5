//! The SQLite mirror of a workspace: opening it, keeping it fresh, and healing it.
//!
//! Every snapshot begins under the lock file: shared to look, exclusive to write. So no reader meets
//! a half-built cache, and once its snapshot has begun, a slow reader holds nobody up.

pub mod batch;
mod build;
mod database;
pub mod document;
mod full_text;
pub mod kinds;
mod lines;
mod location;
mod lock;
mod pipeline;
mod plan;
mod read;
#[cfg(any(test, fuzzing))]
pub mod rehearsal;
mod schema;
mod update;
pub mod watch;
mod writer;

use std::path::Path;

use anyhow::{Context, Result};
use rusqlite::Connection;

use crate::workspace::{Listing, Recall, Workspace};
use database::State;
pub use database::is_damage;
use location::Location;
use lock::Lock;
pub use plan::Changes;
use plan::Plan;
pub use schema::MIGRATIONS;

/// How fresh a snapshot has to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// As the cache is. One that does not exist yet is still built.
    Stale,
    Synced,
    Rebuilt,
}

/// Hears what a user may want to know while a sync runs.
pub trait Observer {
    fn note(&self, _message: &str) {}

    /// The bytes read so far, of how many. The last call has them equal.
    fn progress(&self, _done: u64, _total: u64) {}
}

/// An observer that tells nobody.
impl Observer for () {}

/// The cache at one moment: a connection inside a read transaction.
pub struct Snapshot {
    pub connection: Connection,
    pub workspace: Workspace,
    /// What the sync that led to this snapshot changed.
    pub changes: Changes,
    /// How many records and passages the search index holds.
    pub documents: i64,
}

/// A workspace and the place of its cache. It holds nothing open between snapshots.
#[derive(Clone, Debug)]
pub struct Cache {
    workspace: Workspace,
    location: Location,
}

impl Cache {
    /// The cache in the file that the user named, else in its usual place.
    pub fn locate(workspace: Workspace, named: Option<&Path>, observer: &dyn Observer) -> Result<Self> {
        let location = match named {
            Some(path) => Location::named(path)?,
            None => Location::usual(&workspace, observer)?,
        };
        Ok(Self { workspace, location })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn path(&self) -> &Path {
        &self.location.path
    }

    pub fn snapshot(&self, freshness: Freshness, observer: &dyn Observer) -> Result<Snapshot> {
        let lock = Lock::open(&self.location)?;
        let look = || {
            let waited = freshness != Freshness::Rebuilt && lock.share(observer)?;
            // Whatever is wrong with the cache shows again below, where it can be put right.
            let begun = if freshness == Freshness::Rebuilt { None } else { self.begin().ok().flatten() };
            lock.release();
            anyhow::Ok((begun, waited))
        };
        // The cache opens while the walk runs. Equal fingerprints mean the same, whichever came first.
        let mut listing = None;
        let (begun, mut waited) = match freshness {
            Freshness::Stale => look(),
            _ => rayon::in_place_scope(|threads| {
                threads.spawn(|_| listing = Some(self.list_with(self.recall(freshness))));
                look()
            }),
        }?;
        let listing = listing.transpose()?;
        let wanted = listing.as_ref().map(|(listing, _)| listing.fingerprint());
        if let Some((snapshot, state)) = begun
            && (wanted.is_none() || wanted == state.fingerprint)
        {
            listing.into_iter().for_each(|(listing, _)| listing.discard());
            return Ok(snapshot);
        }
        waited |= lock.take(observer)?;
        // Whoever held the lock may have seen newer files than this listing has.
        let listed = listing.filter(|_| !waited).map_or_else(|| self.list_with(self.recall(freshness)), Ok)?;
        match self.sync(listed, freshness == Freshness::Rebuilt, observer) {
            Err(error) if database::is_fault_of_the_cache(&error) => self.start_over(observer),
            result => result,
        }
    }

    /// Replaces a cache in which a query found damage.
    pub fn heal(&self, observer: &dyn Observer) -> Result<Snapshot> {
        let lock = Lock::open(&self.location)?;
        lock.take(observer)?;
        self.start_over(observer)
    }

    /// The cache as it is, if it is built and nobody is writing it.
    pub fn peek(&self) -> Option<Snapshot> {
        let _lock = Lock::share_at_once(&self.location)?;
        Some(self.begin().ok()??.0)
    }

    /// Whether the cache is known to hold something other than a listing with this fingerprint.
    fn differs_from(&self, fingerprint: i64) -> bool {
        let Some(_lock) = Lock::share_at_once(&self.location) else { return false };
        self.begin().ok().flatten().is_some_and(|(_, state)| state.fingerprint != Some(fingerprint))
    }

    fn list(&self) -> Result<Listing> {
        Ok(self.list_with(self.recall(Freshness::Synced))?.0)
    }

    fn list_with(&self, recall: Recall) -> Result<(Listing, Recall)> {
        Ok((Listing::of(&self.workspace, Some(&recall))?, recall))
    }

    /// A rebuild takes nothing on trust.
    fn recall(&self, freshness: Freshness) -> Recall {
        Recall::unpack(if freshness == Freshness::Rebuilt { Vec::new() } else { self.location.names() })
    }

    /// Begins a snapshot of a cache that is built, for this workspace and by this version.
    fn begin(&self) -> Result<Option<(Snapshot, State)>> {
        if !self.location.path.exists() {
            return Ok(None);
        }
        self.begin_on(database::connect(&self.location.path)?, Changes::default())
    }

    fn begin_on(&self, connection: Connection, changes: Changes) -> Result<Option<(Snapshot, State)>> {
        connection.execute_batch("BEGIN")?;
        let Some(state) = State::read(&connection, &self.workspace)? else { return Ok(None) };
        let snapshot = Snapshot { connection, workspace: self.workspace.clone(), changes, documents: state.documents };
        Ok(Some((snapshot, state)))
    }

    /// Needs the exclusive lock.
    fn start_over(&self, observer: &dyn Observer) -> Result<Snapshot> {
        self.location.discard()?;
        observer.note("the cache was damaged; rebuilding it");
        self.sync(self.list_with(self.recall(Freshness::Rebuilt))?, true, observer)
    }

    /// Needs the exclusive lock.
    fn sync(
        &self,
        (mut listing, recall): (Listing, Recall),
        mut rebuild: bool,
        observer: &dyn Observer,
    ) -> Result<Snapshot> {
        let cannot = || format!("cannot write the cache {}", self.location.path.display());
        self.location.create().with_context(cannot)?;
        let mut connection = database::connect(&self.location.path).with_context(cannot)?;
        let mut changes = Changes::default();
        // A file that vanished between the walk and its reading may have been renamed: look again.
        for tries_left in (0..3).rev() {
            let state = State::read(&connection, &self.workspace).with_context(cannot)?.filter(|_| !rebuild);
            let plan = state.as_ref().map(|_| Plan::between(&connection, &listing)).transpose().with_context(cannot)?;
            let outcome = match state.zip(plan) {
                Some((state, plan)) if !plan.is_most_of(&listing) => {
                    update::run(&connection, plan, state, &listing, observer)
                }
                planned => {
                    self.location.claim(&connection)?;
                    let outcome = build::run(&connection, &self.workspace, &listing, observer).with_context(cannot)?;
                    // FTS5 has cached the index as it was before its tables were filled.
                    connection = database::connect(&self.location.path).with_context(cannot)?;
                    Ok(planned.map_or(outcome, |(_, plan)| writer::Outcome { changes: plan.changes(), ..outcome }))
                }
            };
            let outcome = outcome.with_context(cannot)?;
            changes += outcome.changes;
            if !outcome.vanished || tries_left == 0 {
                break;
            }
            (listing, rebuild) = (self.list()?, false);
        }
        if let Some(names) =
            recall.pack(listing.folders.iter().map(|folder| (folder.location.as_path(), &folder.names)))
        {
            self.location.save_names(&names);
        }
        listing.discard();
        Ok(self.begin_on(connection, changes)?.context("the cache changed while it was locked")?.0)
    }
}
