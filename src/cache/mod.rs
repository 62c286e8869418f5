//! The SQLite mirror of a workspace: opening it, keeping it fresh, and rebuilding it when it is damaged.
//!
//! [`Cache::snapshot`] is the way in, and follows the four steps of a read in `ARCHITECTURE.md`. Every
//! snapshot begins under the lock file, which is shared for reading and exclusive for writing. So no reader
//! meets a half-built cache, and once its snapshot has begun, a slow reader holds nobody up.

pub mod article;
pub mod batch;
mod build;
mod cleanup;
mod database;
pub mod document;
mod erase;
mod failure;
mod full_text;
#[cfg(any(test, fuzzing))]
pub mod in_memory;
pub mod kind;
mod lines;
mod location;
mod lock;
mod pipeline;
mod plan;
mod prefix;
mod read;
mod schema;
pub mod shapes;
pub mod stems;
mod sync;
pub mod tick;
mod units;
mod update;
pub mod values;
#[cfg(feature = "cli")]
pub mod watch;
mod writer;

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;

use crate::text::secrets::Masker;
use crate::workspace::stat::Stat;
use crate::workspace::{Listing, Workspace};
use cleanup::Cleanup;
use database::{Scanned, State};
pub use failure::{is_damage_confirmed, suggests_damage};
pub use kind::Kinds;
use location::Location;
pub use location::{create_folder, private};
use lock::Lock;
pub use plan::Changes;
pub use schema::MIGRATIONS;
use sync::Scan;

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

    /// The sync is over, whether or not it succeeded.
    fn finished(&self) {}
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
    /// Whatever cuts a text for an answer gives it to this first.
    pub masker: Masker,
    /// The fingerprint of the files that it mirrors. There is none while a file has to be read again.
    pub fingerprint: Option<i64>,
    scanned: Scanned,
    /// The inode of the cache file.
    inode: u64,
    /// The shared lock, kept only by a connection that SQLite cannot protect from writers.
    lock: Option<File>,
}

/// A workspace and the place of its cache. It holds nothing open between snapshots.
#[derive(Clone, Debug)]
pub struct Cache {
    workspace: Workspace,
    kinds: Kinds,
    location: Location,
}

impl Cache {
    /// The cache in the file that the user named, else in its usual place.
    pub fn locate(workspace: Workspace, kinds: Kinds, named: Option<&Path>, observer: &dyn Observer) -> Result<Self> {
        let location = match named {
            Some(path) => Location::named_for(&workspace, path)?,
            None => Location::usual(&workspace, observer)?,
        };
        Ok(Self { workspace, kinds, location })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn path(&self) -> &Path {
        &self.location.path
    }

    /// Gives a snapshot of the cache, after bringing it up to date as far as `freshness` asks.
    pub fn snapshot(&self, freshness: Freshness, observer: &dyn Observer) -> Result<Snapshot> {
        let mut lock = Lock::open(&self.location)?;
        let _cleanup = Cleanup::start_if_due(&self.location, &self.workspace, &lock);

        // Steps 1 and 2: scan the files, and open the cache under the shared lock. If it mirrors them, that is
        // the snapshot and nothing is written.
        let (scan, outdated) = match freshness {
            Freshness::Synced => match self.scan_and_open(&mut lock, observer)? {
                (scan, Some(snapshot)) if scan.is_served_by(&snapshot, &lock) => {
                    scan.listing.discard();
                    return Ok(snapshot);
                }
                (scan, outdated) => (Some(scan), outdated),
            },
            Freshness::Stale => match self.open_shared(&mut lock, observer)? {
                Some(snapshot) => return Ok(snapshot),
                None => (None, None),
            },
            Freshness::Rebuilt => (None, None),
        };

        // Step 3: take the lock alone, and write what has changed. Whoever was in the way may have done that.
        let (scan, outdated) = if lock.take_at_once()? {
            (scan, outdated)
        } else {
            // An open connection would slow down a build by the holder of the lock.
            drop(outdated);
            lock.take(observer)?;
            match (scan, self.open().unwrap_or(None)) {
                (Some(scan), Some(snapshot)) if scan.is_served_by(&snapshot, &lock) && self.is_current(&snapshot) => {
                    scan.listing.discard();
                    return Ok(snapshot);
                }
                (_, outdated) => (None, outdated.filter(|_| freshness == Freshness::Synced)),
            }
        };
        // A scan that begins now also serves all who are waiting behind this one.
        let scan = match scan {
            Some(scan) if !lock.has_waited() => scan,
            _ => Scan::of(self, freshness)?,
        };
        let connection = outdated.and_then(|snapshot| self.reuse(snapshot));
        let snapshot = match sync::run(self, connection, scan, freshness, observer) {
            Err(error) if failure::is_fault_of_the_cache(&error) => self.replace(&error, observer)?,
            result => result?,
        };

        // Step 4: the snapshot has begun, so other processes may write while it is read.
        lock.release();
        Ok(snapshot)
    }

    /// Replaces a cache that [is known to be damaged](is_damage_confirmed).
    pub fn heal(&self, cause: &anyhow::Error, observer: &dyn Observer) -> Result<Snapshot> {
        let mut lock = Lock::open(&self.location)?;
        lock.take(observer)?;
        self.replace(cause, observer)
    }

    /// The cache as it is, if it is built and nobody is writing it.
    pub fn peek(&self) -> Option<Snapshot> {
        let _lock = Lock::share_at_once(&self.location)?;
        self.open().ok()?
    }

    /// Removes the caches beside this one that nothing uses, however long that takes.
    pub fn remove_unused_caches(&self) {
        cleanup::remove_unused_caches(&self.location);
    }

    /// Deletes this cache and every other of the user's.
    pub fn erase_all(&self, observer: &dyn Observer) -> Result<()> {
        erase::erase_all(&self.location, observer)
    }

    /// Whether the cache is known to hold something other than a listing with this fingerprint.
    fn differs_from(&self, fingerprint: i64) -> bool {
        self.peek().is_some_and(|snapshot| snapshot.fingerprint != Some(fingerprint))
    }

    fn list(&self) -> Result<Listing> {
        Ok(Scan::of(self, Freshness::Synced)?.listing)
    }

    /// Does both at once. Equal fingerprints mean the same whichever of the two finishes first.
    fn scan_and_open(&self, lock: &mut Lock, observer: &dyn Observer) -> Result<(Scan, Option<Snapshot>)> {
        let mut scan = None;
        let snapshot = rayon::in_place_scope(|threads| {
            threads.spawn(|_| scan = Some(Scan::of(self, Freshness::Synced)));
            let snapshot = self.open_shared(lock, observer)?;
            anyhow::Ok(snapshot.filter(|snapshot| self.is_current(snapshot)))
        })?;
        Ok((scan.expect("a scope waits for its threads")?, snapshot))
    }

    fn is_current(&self, snapshot: &Snapshot) -> bool {
        self.kinds.are_current(&snapshot.connection, &self.workspace)
    }

    /// Ends a snapshot and keeps its connection for writing, which spares parsing the schema again.
    fn reuse(&self, snapshot: Snapshot) -> Option<Connection> {
        let is_same_file = Stat::of(self.path()).is_ok_and(|file| file.inode == snapshot.inode);
        let Snapshot { connection, lock, .. } = snapshot;
        (is_same_file && lock.is_none() && connection.execute_batch("COMMIT").is_ok()).then_some(connection)
    }

    /// Opens the cache under the shared lock. One that fails to open counts as missing: the failure shows
    /// again in the sync that follows, which can deal with it.
    fn open_shared(&self, lock: &mut Lock, observer: &dyn Observer) -> Result<Option<Snapshot>> {
        lock.share(observer)?;
        let snapshot = self.open().unwrap_or(None);
        lock.release();
        Ok(snapshot)
    }

    /// Begins a snapshot, if the cache is built for this workspace and by this version. The caller holds
    /// the shared lock.
    fn open(&self) -> Result<Option<Snapshot>> {
        if !self.path().exists() {
            return Ok(None);
        }
        match self.begin(database::connect(self.path())?) {
            Err(error) if failure::may_be_lack_of_space(&error) => self.open_without_writing(),
            result => result,
        }
    }

    /// Even a reader makes SQLite write its shared-memory file, which fails on a full disk. A connection
    /// without that file is unknown to writers, so its snapshot keeps the shared lock.
    fn open_without_writing(&self) -> Result<Option<Snapshot>> {
        // A journal is left by a build that was killed, and the file is not whole until that is rolled back.
        let is_whole = !self.location.beside("-journal").exists();
        let Some(lock) = Lock::share_at_once(&self.location).filter(|_| is_whole) else { return Ok(None) };
        let snapshot = self.begin(database::connect_without_writing(&self.location)?)?;
        Ok(snapshot.map(|snapshot| Snapshot { lock: Some(lock), ..snapshot }))
    }

    /// Begins the read transaction that is a snapshot.
    fn begin(&self, connection: Connection) -> Result<Option<Snapshot>> {
        connection.execute_batch("BEGIN")?;
        Ok(State::read(&connection, &self.workspace)?.map(|state| Snapshot {
            masker: Masker::default(),
            connection,
            workspace: self.workspace.clone(),
            changes: Changes::default(),
            documents: state.documents,
            fingerprint: state.fingerprint,
            scanned: state.scanned,
            inode: Stat::of(self.path()).map_or(0, |file| file.inode),
            lock: None,
        }))
    }

    /// Deletes a cache on which our own SQL failed, and builds a new one. The caller holds the exclusive lock.
    /// A mistake in that SQL looks just like damage, so the note names the cause.
    fn replace(&self, cause: &anyhow::Error, observer: &dyn Observer) -> Result<Snapshot> {
        self.location.discard()?;
        observer.note(&format!("the cache seems damaged ({}); rebuilding it", failure::sqlite_message(cause)));
        sync::run(self, None, Scan::of(self, Freshness::Rebuilt)?, Freshness::Rebuilt, observer)
    }
}
