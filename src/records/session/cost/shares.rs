//! The agent's own figure for a model that has no price. Claude Code writes only a running total for each model,
//! so that is shared out among the requests before it, by their tokens.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use rusqlite::{Connection, params};

use super::models::Models;
use super::names;
use super::rates::{Rates, Usage, rounded};
use crate::cache::batch::FileId;

/// Only the proportions matter. They are those of nearly all of Anthropic's models.
const WEIGHTS: Rates = Rates {
    input: 1.0,
    cache_read: 0.1,
    cache_write: 1.25,
    cache_write_1h: 2.0,
    output: 5.0,
    web_search: 0.0,
    request: 0.0,
};

/// What a session had spent on one model by a line of a file.
pub struct Total {
    /// One of the names that the agent gives the model.
    pub name: String,
    /// The name without its marks, since the total of `claude-x[1m]` is for requests that name `claude-x`.
    model: String,
    dollars: f64,
    file: FileId,
    line: u32,
}

/// The last total of each model. Where several of the session's files have one, it is the highest.
pub fn totals(connection: &Connection, session: &str) -> Result<Vec<Total>> {
    // By model and path, and then by the name with its marks.
    let mut latest = BTreeMap::<(String, String), (FileId, u32, BTreeMap<String, f64>)>::new();
    let mut select = connection.prepare_cached(include_str!("sql/totals.sql"))?;
    let mut rows = select.query([session])?;
    while let Some(row) = rows.next()? {
        let (path, file, line, name, dollars): (String, FileId, u32, String, f64) = row.try_into()?;
        let (_, last_line, figures) =
            latest.entry((names::plain(&name), path)).or_insert((file, line, BTreeMap::new()));
        *last_line = line.max(*last_line);
        figures.insert(name, dollars);
    }
    let mut totals: Vec<Total> = Vec::new();
    for ((model, _), (file, line, figures)) in latest {
        let total = Total {
            name: figures.keys().next().unwrap_or(&model).clone(),
            model,
            dollars: figures.values().sum(),
            file,
            line,
        };
        match totals.last_mut() {
            Some(other) if other.model == total.model && other.dollars >= total.dollars => {}
            Some(other) if other.model == total.model => *other = total,
            _ => totals.push(total),
        }
    }
    Ok(totals)
}

impl Total {
    /// The dollars of each request by its id. They add up to the total, less the part of what a fork copied.
    pub fn shares(&self, connection: &Connection, session: &str, models: &mut Models) -> Result<Vec<(i64, f64)>> {
        let mut select = connection.prepare_cached(include_str!("sql/covered.sql"))?;
        let mut rows = select.query(params![session, self.file, self.line])?;
        let mut requests = Vec::new();
        while let Some(row) = rows.next()? {
            let (id, is_copy, model, input, cache_read, cache_write, cache_write_1h, output): (
                i64,
                bool,
                String,
                _,
                _,
                _,
                _,
                _,
            ) = row.try_into()?;
            let weight =
                WEIGHTS.cost(Usage { input, cache_read, cache_write, cache_write_1h, output, web_searches: 0 }, 1.0);
            if weight > 0.0 && names::plain(&model) == self.model {
                requests.push((id, !is_copy && !models.get(connection, &model)?.has_price(), weight));
            }
        }
        let whole: f64 = requests.iter().map(|(.., weight)| weight).sum();
        let (mut shares, mut weighed, mut given) = (Vec::new(), 0.0, 0.0);
        for (id, takes_share, weight) in requests {
            // Rounding the running sum keeps the errors from adding up.
            weighed += weight;
            let due = rounded(self.dollars * (weighed / whole));
            if takes_share {
                shares.push((id, rounded(due - given)));
            }
            given = due;
        }
        Ok(shares)
    }
}

/// Makes these the session's shares, and takes back any others. Returns whether that changed a request.
pub fn store(connection: &Connection, session: &str, shares: Vec<(i64, f64)>) -> Result<bool> {
    let mut select = connection.prepare_cached(
        "SELECT id, cost FROM _requests INDEXED BY _requests_unsettled
        WHERE session_id = ? AND cost_source = 'agent' AND coalesce(recorded_cost, 0) <= 0",
    )?;
    let mut stored: HashMap<i64, f64> = select.query_map([session], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let mut changes = Vec::new();
    for (id, dollars) in shares {
        if stored.remove(&id) != Some(dollars) {
            changes.push((id, Some(dollars), Some("agent")));
        }
    }
    changes.extend(stored.into_keys().map(|id| (id, None, None)));
    for (id, dollars, source) in &changes {
        connection.prepare_cached(super::SET_COST)?.execute(params![dollars, source, id])?;
    }
    Ok(!changes.is_empty())
}
