//! The observations as a queue to work through.

use std::ops::Range;

use serde::Serialize;

use crate::cache::Snapshot;
use crate::formats::observation::Status;
use crate::formats::skill_key;
use crate::query::Period;
use crate::records::show::{Row, rows};
use crate::service::{Answer, Error, Result, Service};

const CHOSEN: &str = include_str!("queue.sql");
const STATUSES: &str = "SELECT tab AS status, count(*) AS count FROM listed GROUP BY tab";
const TARGETS: &str = "SELECT coalesce(skill_key, target) AS name, skill_key IS NOT NULL AS is_skill,
    count(DISTINCT ref) AS count FROM chosen CROSS JOIN observation_targets USING (ref) GROUP BY 1 ORDER BY 3 DESC, 1";
const AREAS: &str =
    "SELECT area AS name, count(*) AS count FROM chosen WHERE area NOTNULL GROUP BY 1 ORDER BY 2 DESC, 1";
const STORES: &str = "SELECT store, project, last_review FROM stores WHERE moved_to IS NULL ORDER BY store";

#[derive(Clone, Debug)]
pub struct QueueRequest {
    /// A status, `closed` for any that is resolved, or `all`.
    pub status: String,
    /// A skill or a path.
    pub target: Option<String>,
    /// A skill that the entries ask for.
    pub proposes: Option<String>,
    pub area: Option<String>,
    pub project: Option<String>,
    pub store: Option<String>,
    pub period: Period,
    /// The places of the rows to give, from 0.
    pub rows: Range<u32>,
}

#[derive(Debug, Serialize)]
pub struct Queue {
    /// Latest first.
    pub rows: Vec<Row>,
    /// How many pass the filters.
    pub total: u32,
    /// Each value of a filter, with how many entries it would leave in place of the present one.
    pub statuses: Vec<Row>,
    pub targets: Vec<Row>,
    pub areas: Vec<Row>,
    pub stores: Vec<Row>,
}

impl Service {
    pub fn queue(&self, request: &QueueRequest) -> Result<Answer<Queue>> {
        let known = [&Status::ALL.map(Status::name)[..], &["closed", "all"]].concat();
        if !known.contains(&request.status.as_str()) {
            return Err(Error::invalid(format!("there is no status `{}` (try {})", request.status, known.join(", "))));
        }
        self.answer(|snapshot| queue(snapshot, request))
    }
}

fn queue(snapshot: &Snapshot, request: &QueueRequest) -> anyhow::Result<Queue> {
    let page = format!(
        "SELECT ref, id, title, status, area, project, date FROM chosen
         ORDER BY coalesce(closed_on, date) DESC, number DESC, ref LIMIT {} OFFSET {}",
        request.rows.len(),
        request.rows.start,
    );
    let statuses = select(snapshot, STATUSES, request)?;
    let own = statuses.iter().find(|row| row["status"] == request.status);
    Ok(Queue {
        total: own.and_then(|row| row["count"].as_u64()).unwrap_or(0).try_into()?,
        rows: select(snapshot, &page, request)?,
        statuses,
        targets: select(snapshot, TARGETS, &QueueRequest { target: None, ..request.clone() })?,
        areas: select(snapshot, AREAS, &QueueRequest { area: None, ..request.clone() })?,
        stores: rows(&snapshot.connection, STORES, [])?,
    })
}

fn select(snapshot: &Snapshot, sql: &str, request: &QueueRequest) -> anyhow::Result<Vec<Row>> {
    let filters = rusqlite::named_params! {
        ":status": request.status,
        ":target": request.target,
        ":skill": request.target.as_deref().and_then(skill_key),
        ":proposes": request.proposes.as_ref().map(|name| skill_key(name).unwrap_or_else(|| name.clone())),
        ":area": request.area,
        ":project": request.project,
        ":store": request.store,
        ":since": request.period.since,
        ":until": request.period.until,
    };
    rows(&snapshot.connection, &format!("{CHOSEN} {sql}"), filters)
}
