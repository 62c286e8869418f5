//! Lists to browse: filtered, ordered and a page at a time, with the values that their filters can take.

mod queue;
mod sessions;

use anyhow::Result;
use serde::Serialize;

pub use queue::{Queue, QueueRequest};
pub use sessions::{Sessions, SessionsRequest};

use super::{Answer, Error, Service};
use crate::cache::Snapshot;

/// What there is to filter by.
#[derive(Debug, Default, Serialize)]
pub struct Facets {
    pub projects: Vec<String>,
    pub agents: Vec<String>,
    pub stores: Vec<String>,
    /// When a session was last active, in UTC.
    pub last_active_at: Option<String>,
}

impl Service {
    pub fn facets(&self) -> Result<Answer<Facets>, Error> {
        self.answer(facets)
    }
}

fn facets(snapshot: &Snapshot) -> Result<Facets> {
    let connection = &snapshot.connection;
    let strings = |sql| connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>();
    Ok(Facets {
        projects: strings(super::filters::PROJECTS)?,
        agents: strings("SELECT DISTINCT agent FROM sessions WHERE agent IS NOT NULL ORDER BY 1")?,
        stores: strings("SELECT store FROM stores WHERE moved_to IS NULL ORDER BY 1")?,
        last_active_at: connection.query_row("SELECT max(ended_at) FROM sessions", [], |row| row.get(0))?,
    })
}
