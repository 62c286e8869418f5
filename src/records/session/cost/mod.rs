//! What each request cost: at the user's own price, else at a table's, else as the agent reckoned it.
//! Costs are stored as plain numbers, so that any SQLite can add them up.

mod list;
mod litellm;
mod models;
mod names;
mod rates;
mod schedule;
mod shares;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::agents::Tier;
use crate::cache::batch::FileId;
use crate::session::Request;
use crate::workspace::preferences::Preferences;
use models::Models;
use rates::Usage;

/// The source of a cost that was looked for and not found.
const NO_PRICE: &str = "none";
const SET_COST: &str = "UPDATE _requests SET cost = ?, cost_source = ? WHERE id = ?";

/// Prices the requests that have no cost yet. One is made for each sync.
pub struct Pricer {
    /// That of the user's prices.
    stamp: i64,
    models: Models,
}

/// What else the cost of a request depends on.
struct Terms {
    id: i64,
    /// Seconds since 1970.
    time: i64,
    /// `None` if the agent recorded only the output, and no later sum brings the input.
    usage: Option<Usage>,
    is_sum: bool,
    tier: Tier,
    is_us_only: bool,
    recorded_cost: Option<f64>,
}

impl Pricer {
    pub fn new() -> Result<Self> {
        let preferences = Preferences::read()?;
        Ok(Self { stamp: preferences.stamp(), models: Models::new(preferences) })
    }

    /// If the user's prices are not those of the last sync, forgets every cost and gives the sessions that had one.
    pub fn forget_outdated(&mut self, connection: &Connection) -> Result<Vec<String>> {
        let stamp = self.stamp;
        let stored = connection.query_row("SELECT stamp FROM _own_prices", [], |row| row.get(0)).optional()?;
        if stored == Some(stamp) {
            return Ok(Vec::new());
        }
        self.models.reload(connection)?;
        connection.execute("REPLACE INTO _own_prices (id, stamp) VALUES (1, ?)", [stamp])?;
        if stored.is_none() {
            return Ok(Vec::new());
        }
        connection.execute("UPDATE _requests SET cost_source = NULL WHERE cost_source IS NOT NULL", [])?;
        let mut select = connection.prepare("SELECT DISTINCT session_id FROM _session_usage")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Brings up to date the costs that depend on later lines of a session: a closing sum, or the agent's running
    /// total. Call it before [`Self::requests`]. Returns whether a request that may have been read before has changed.
    pub fn settle(&mut self, connection: &Connection, session: &str) -> Result<bool> {
        let reopened = connection.prepare_cached(include_str!("sql/reopen_outputs.sql"))?.execute([session])?;
        let mut shares = Vec::new();
        for total in shares::totals(connection, session)? {
            if !self.models.get(connection, &total.name)?.has_price() {
                shares.extend(total.shares(connection, session, &mut self.models)?);
            }
        }
        Ok(shares::store(connection, session, shares)? || reopened > 0)
    }

    /// A session's requests in one file from a line on. Those that are new are priced.
    pub fn requests(
        &mut self,
        connection: &Connection,
        session: &str,
        file: FileId,
        line: u32,
    ) -> Result<Vec<Request>> {
        let mut select = connection.prepare_cached(include_str!("sql/requests.sql"))?;
        let stored: Vec<_> = select.query_map(params![session, file, line], read)?.collect::<Result<_, _>>()?;
        let mut requests = Vec::with_capacity(stored.len());
        for (mut request, unpriced) in stored {
            if let Some(terms) = unpriced {
                let (cost, source) = self.cost(connection, request.model.as_ref(), &terms)?.unzip();
                (request.cost, request.source) = (cost.map(rates::rounded), source.map(str::to_owned));
                let mut update = connection.prepare_cached(SET_COST)?;
                update.execute(params![request.cost, source.unwrap_or(NO_PRICE), terms.id])?;
            }
            requests.push(request);
        }
        Ok(requests)
    }

    /// The dollars, and where the figure comes from.
    fn cost(
        &mut self,
        connection: &Connection,
        model: Option<&String>,
        request: &Terms,
    ) -> Result<Option<(f64, &'static str)>> {
        let recorded = request.recorded_cost.map(|cost| (cost, "agent"));
        let Some(usage) = request.usage else { return Ok(recorded) };
        if usage == Usage::default() {
            // No tokens cost nothing at any price.
            return Ok(recorded.or(Some((0.0, "list"))));
        }
        let Some(name) = model else { return Ok(recorded) };
        Ok(self.models.get(connection, name)?.cost(request, usage).or(recorded))
    }
}

/// A request, and its terms if it has yet to be priced.
fn read(row: &Row<'_>) -> rusqlite::Result<(Request, Option<Terms>)> {
    let (line, time, model, is_auxiliary, input, cached, cache_write, output, cost, source) = row.try_into()?;
    let (tokens, is_lower_bound, agent_id) = ([input, cached, cache_write, output], row.get(18)?, row.get(19)?);
    let mut request = Request {
        line,
        time,
        model,
        tokens,
        cost,
        source,
        is_auxiliary,
        is_lower_bound,
        is_sum: row.get(14)?,
        agent_id,
    };
    let Some(output) = output.filter(|_| request.source.is_none()) else {
        request.source.take_if(|source| source == NO_PRICE);
        return Ok((request, None));
    };
    let (cache_read, cache_write) = (cached.unwrap_or_default(), cache_write.unwrap_or_default());
    let (cache_write_1h, web_searches) = (row.get(12)?, row.get(13)?);
    let input = input.or(if row.get(20)? { Some(0) } else { None });
    let terms = Terms {
        id: row.get(10)?,
        time: row.get(11)?,
        usage: input.map(|input| Usage { input, cache_read, cache_write, cache_write_1h, output, web_searches }),
        is_sum: row.get(14)?,
        tier: Tier::from_name(row.get_ref(15)?.as_str()?).unwrap_or_default(),
        is_us_only: row.get(16)?,
        recorded_cost: row.get(17)?,
    };
    Ok((request, Some(terms)))
}
