//! Scanning the files, and writing what has changed into the cache: steps 1 and 3 of a read.

use anyhow::{Context, Result};
use rusqlite::Connection;

use super::database::{self, Scanned, State};
use super::lock::Lock;
use super::plan::Plan;
use super::units::Units;
use super::writer::Outcome;
use super::{Cache, Changes, Freshness, Observer, Snapshot, build, erase, failure, update};
use crate::workspace::{Listing, SavedNames, stat};

/// A file that vanishes between the scan and its reading may have been renamed, so the sync makes another
/// pass. The limit keeps a busy workspace from holding an answer up for ever.
const MAX_PASSES: usize = 3;

/// The files as one walk found them.
pub struct Scan {
    pub listing: Listing,
    /// The folders' names as the last sync saved them, which spared the walk reading unchanged folders.
    saved_names: SavedNames,
}

impl Scan {
    /// For a rebuild, every folder is read from the disk.
    pub fn of(cache: &Cache, freshness: Freshness) -> Result<Self> {
        let saved = if freshness == Freshness::Rebuilt { Vec::new() } else { cache.location.names() };
        let saved_names = SavedNames::unpack(saved);
        Ok(Self { listing: Listing::of(&cache.workspace, Some(&saved_names))?, saved_names })
    }

    /// Whether a snapshot holds all that was written before this scan began: it mirrors the same files, or
    /// comes from a later scan of the same places. Clocks can be set, so they are believed only about a sync
    /// that was waited for.
    pub fn is_served_by(&self, snapshot: &Snapshot, lock: &Lock) -> bool {
        let is_later = |own: Scanned, other: Scanned| {
            own.places == other.places && own.began < other.began && other.began <= stat::now()
        };
        snapshot.fingerprint == Some(self.listing.fingerprint())
            || (lock.has_waited() && is_later(Scanned::of(&self.listing), snapshot.scanned))
    }

    fn save_names(self, cache: &Cache) {
        let folders = self.listing.folders.iter().map(|folder| (folder.location.as_path(), &folder.names));
        if let Some(names) = self.saved_names.pack(folders) {
            cache.location.save_names(&names);
        }
        self.listing.discard();
    }
}

/// Makes the cache mirror the scanned files, and begins a snapshot of it. The caller holds the exclusive lock.
pub fn run(
    cache: &Cache,
    connection: Option<Connection>,
    mut scan: Scan,
    freshness: Freshness,
    observer: &dyn Observer,
) -> Result<Snapshot> {
    let cannot_write = || format!("cannot write the cache {}", cache.path().display());
    cache.location.create().with_context(cannot_write)?;
    let mut connection = connection.map_or_else(|| database::connect(cache.path()), Ok).with_context(cannot_write)?;
    let mut changes = Changes::default();
    for pass in 1..=MAX_PASSES {
        let written = if pass == 1 && freshness == Freshness::Rebuilt {
            rebuild(cache, &mut connection, &scan.listing, observer)
        } else {
            write_changes(cache, &mut connection, &scan.listing, observer)
        };
        let outcome = match written {
            Ok(outcome) => outcome,
            // A typed error, such as that of a bad list of prices, is no failure to write.
            Err(error) if error.is::<crate::error::Error>() => return Err(error),
            Err(error) => return Err(failure::name_cause(error, &connection, cache.path()).context(cannot_write())),
        };
        changes += outcome.changes;
        if !outcome.vanished || pass == MAX_PASSES {
            break;
        }
        scan.listing = cache.list()?;
    }
    scan.save_names(cache);
    let snapshot = cache.begin(connection)?.context("the cache changed while it was locked")?;
    Ok(Snapshot { changes, ..snapshot })
}

/// Compares the listing with the cache, and applies the difference in whichever way is quicker.
fn write_changes(
    cache: &Cache,
    connection: &mut Connection,
    listing: &Listing,
    observer: &dyn Observer,
) -> Result<Outcome> {
    let state = match State::read(connection, &cache.workspace)? {
        Some(state) if state.erasures == listing.erasures => state,
        _ => return rebuild(cache, connection, listing, observer),
    };
    let units = Units::of(listing, cache, Some(connection))?;
    let plan = Plan::between(connection, &units)?;
    if plan.is_most_of(listing) {
        // A build counts every file as added, while the plan knows which ones changed.
        return Ok(Outcome { changes: plan.changes(), ..rebuild(cache, connection, listing, observer)? });
    }
    update::run(cache, connection, plan, state, &units, observer)
}

fn rebuild(cache: &Cache, connection: &mut Connection, listing: &Listing, observer: &dyn Observer) -> Result<Outcome> {
    cache.location.claim(connection)?;
    if cache.location.is_named() {
        erase::register(&cache.location);
    }
    let outcome = build::run(cache, connection, &Units::of(listing, cache, None)?, observer)?;
    // On the old connection, FTS5 remembers the index as it was before its tables were filled.
    *connection = database::connect(cache.path())?;
    // The first read makes SQLite's side files, for which there may be no room.
    State::read(connection, &cache.workspace)?;
    Ok(outcome)
}
