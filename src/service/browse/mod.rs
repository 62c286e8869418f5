//! Lists to browse: filtered, ordered and a page at a time, with the values that their filters can take.

mod queue;
mod sessions;

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

pub use queue::{Queue, QueueRequest};
pub use sessions::{Sessions, SessionsRequest};

use super::{Answer, Error, Service};
use crate::cache::Snapshot;
use crate::formats::local_time;

/// The first and the last activity of each day in UTC, which between them fall on all its days in any zone.
const ACTIVE_TIMES: &str = "WITH days AS MATERIALIZED (
      SELECT min(started_at) AS first, max(last_active_at) AS last FROM active_spans GROUP BY substr(started_at, 1, 10)
    )
    SELECT first FROM days UNION SELECT last FROM days
    UNION SELECT DISTINCT date FROM observations WHERE date IS NOT NULL
    UNION SELECT DISTINCT closed_on FROM observations WHERE closed_on IS NOT NULL";

/// What there is to filter by.
#[derive(Debug, Default, Serialize)]
pub struct Facets {
    pub projects: Vec<String>,
    pub agents: Vec<String>,
    pub stores: Vec<String>,
    /// When a session was last active, in UTC.
    pub last_active_at: Option<String>,
    /// The user's days on which a session was active, or an observation was written or closed.
    pub active_days: BTreeSet<String>,
}

impl Service {
    pub fn facets(&self) -> Result<Answer<Facets>, Error> {
        self.answer(facets)
    }
}

fn facets(snapshot: &Snapshot) -> Result<Facets> {
    let connection = &snapshot.connection;
    let strings = |sql| connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>, _>>();
    Ok(Facets {
        projects: strings(super::filters::PROJECTS)?,
        agents: strings("SELECT DISTINCT agent FROM sessions WHERE agent IS NOT NULL ORDER BY 1")?,
        stores: strings("SELECT store FROM stores WHERE moved_to IS NULL ORDER BY 1")?,
        last_active_at: connection.query_row("SELECT max(ended_at) FROM sessions", [], |row| row.get(0))?,
        active_days: strings(ACTIVE_TIMES)?.iter().map(|time| local_time::day(time)).collect(),
    })
}
