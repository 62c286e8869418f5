//! Syncing for its own sake, with what that changed.

use anyhow::Result;
use serde::Serialize;

use super::{Answer, Error, Service, notes};
use crate::cache::{Changes, Freshness, Snapshot};

/// What a sync changed.
#[derive(Debug, Serialize)]
pub struct Indexed {
    pub changes: Changes,
    /// How many files hold records.
    pub files: i64,
}

impl Service {
    /// Brings the cache up to date.
    pub fn sync(&self) -> Result<Answer<Indexed>, Error> {
        self.read(Freshness::Synced, indexed)
    }

    /// Removes unused caches, and then syncs this one or builds it from nothing.
    pub fn index(&self, rebuild: bool) -> Result<Answer<Indexed>, Error> {
        // First, so that on a full disk the sync has the room that this frees.
        self.cache()?.remove_unused_caches();
        self.read(if rebuild { Freshness::Rebuilt } else { Freshness::Synced }, indexed)
    }
}

fn indexed(snapshot: &Snapshot) -> Result<Answer<Indexed>> {
    let files = snapshot.connection.query_row("SELECT count(*) FROM files", [], |row| row.get(0))?;
    Ok(Answer::new(Indexed { changes: snapshot.changes, files }, notes::caveats(snapshot)?, &snapshot.masker))
}
