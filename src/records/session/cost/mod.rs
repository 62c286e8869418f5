//! What each request cost: at the user's own price, else at the list price of its date, else as the agent
//! reckoned it. Costs are stored as plain numbers, so that any SQLite can add them up.

mod list;
mod names;
mod rates;
mod schedule;

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::workspace::preferences::{Preferences, Price};
use rates::{Rates, Usage};
use schedule::Schedule;

/// Prices the requests that have no cost yet. One is made for each sync.
pub struct Pricer {
    preferences: Preferences,
    models: HashMap<String, Model>,
}

/// What is known of the price of one model.
struct Model {
    own: Option<Price>,
    listed: Option<Schedule>,
    /// Its name says that it is the fast mode of another.
    is_fast: bool,
}

struct Request {
    id: i64,
    model: Option<String>,
    /// Seconds since 1970.
    time: i64,
    /// `None` if the agent recorded only the output.
    usage: Option<Usage>,
    is_sum: bool,
    is_fast: bool,
    is_us_only: bool,
    recorded_cost: Option<f64>,
}

impl Pricer {
    pub fn new() -> Result<Self> {
        Ok(Self { preferences: Preferences::read()?, models: HashMap::new() })
    }

    /// If the user's prices are not those of the last sync, forgets every cost and gives the sessions that had one.
    pub fn forget_outdated(&self, connection: &Connection) -> Result<Vec<String>> {
        let stamp = self.preferences.stamp();
        let stored = connection.query_row("SELECT stamp FROM _own_prices", [], |row| row.get(0)).optional()?;
        if stored == Some(stamp) {
            return Ok(Vec::new());
        }
        connection.execute("REPLACE INTO _own_prices (id, stamp) VALUES (1, ?)", [stamp])?;
        if stored.is_none() {
            return Ok(Vec::new());
        }
        connection.execute("UPDATE _requests SET cost_source = NULL WHERE cost_source IS NOT NULL", [])?;
        let mut select = connection.prepare("SELECT DISTINCT session_id FROM _session_usage")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Prices a session's new requests, and writes its rows of `session_usage`.
    pub fn price_session(&mut self, connection: &Connection, session: &str) -> Result<()> {
        let mut select = connection.prepare_cached(include_str!("sql/unpriced_requests.sql"))?;
        let requests: Vec<Request> = select.query_map([session], Request::read)?.collect::<Result<_, _>>()?;
        let mut update = connection.prepare_cached("UPDATE _requests SET cost = ?, cost_source = ? WHERE id = ?")?;
        for request in requests {
            let (cost, source) = self.cost(connection, &request)?.unzip();
            update.execute(params![cost.map(rates::rounded), source.unwrap_or("none"), request.id])?;
        }
        connection.prepare_cached(include_str!("sql/insert_usage.sql"))?.execute([session])?;
        Ok(())
    }

    /// The dollars, and where the figure comes from.
    fn cost(&mut self, connection: &Connection, request: &Request) -> Result<Option<(f64, &'static str)>> {
        // An agent writes 0 where it knows no price.
        let recorded = request.recorded_cost.filter(|cost| *cost > 0.0).map(|cost| (cost, "agent"));
        let Some(usage) = request.usage else { return Ok(recorded) };
        if usage == Usage::default() {
            // No tokens cost nothing at any price.
            return Ok(recorded.or(Some((0.0, "list"))));
        }
        let Some(name) = &request.model else { return Ok(recorded) };
        if !self.models.contains_key(name) {
            let model = Model {
                own: names::own_price(name, &self.preferences.prices),
                listed: Schedule::of(connection, name)?,
                is_fast: names::is_fast_mode(name),
            };
            self.models.insert(name.clone(), model);
        }
        Ok(self.models[name].cost(request, usage).or(recorded))
    }
}

impl Model {
    fn cost(&self, request: &Request, usage: Usage) -> Option<(f64, &'static str)> {
        // A sum of requests says nothing of the length of any one's context.
        let context = if request.is_sum { 0 } else { usage.context() };
        let listed = self.listed.as_ref().map(|schedule| schedule.rates(request.time, context));
        let (rates, source) = match self.own {
            Some(own) => (Rates::from_own(own, listed), "config"),
            None => (listed?, "list"),
        };
        let is_fast = request.is_fast || self.is_fast;
        let factor = self.listed.as_ref().map_or(1.0, |schedule| schedule.factor(is_fast, request.is_us_only));
        Some((rates.cost(usage, factor), source))
    }
}

impl Request {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let usage = |input| -> rusqlite::Result<Usage> {
            Ok(Usage {
                input,
                cache_read: row.get("cached")?,
                cache_write: row.get("cache_write")?,
                cache_write_1h: row.get("hour_cache_write")?,
                output: row.get("output")?,
                web_searches: row.get("web_searches")?,
            })
        };
        Ok(Self {
            id: row.get("id")?,
            model: row.get("model")?,
            time: row.get("second")?,
            usage: row.get::<_, Option<i64>>("input")?.map(usage).transpose()?,
            is_sum: row.get("is_sum")?,
            is_fast: row.get("fast")?,
            is_us_only: row.get("us_only")?,
            recorded_cost: row.get("recorded_cost")?,
        })
    }
}
