//! All the list prices of one model. Decoding the whole list takes longer than a sync does, so a model's
//! schedule is kept in the cache from the first time that it is met.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::list;
use super::rates::Rates;

pub const DAY: i64 = 24 * 60 * 60;

/// Values that each hold from their number up to the next one's. The first also holds below its number.
pub type Steps<T> = Vec<(i64, T)>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Schedule {
    /// By the day since 1970, then by the second of the day in UTC, then by the tokens of the context.
    pub rates: Steps<Steps<Steps<Rates>>>,
    /// What the price is multiplied by in a fast tier, and for a request that has to run in the United States.
    pub fast_factor: f64,
    pub us_factor: f64,
}

impl Schedule {
    /// `None` if the list has no such model, which is remembered too.
    pub fn of(connection: &Connection, model: &str) -> Result<Option<Self>> {
        let mut select = connection.prepare_cached("SELECT schedule FROM _list_prices WHERE model = ?")?;
        let stored: Option<String> = select.query_row([model], |row| row.get(0)).optional()?;
        if let Some(schedule) = stored.and_then(|json| serde_json::from_str(&json).ok()) {
            return Ok(schedule);
        }
        let schedule = list::schedule(model);
        let insert = "REPLACE INTO _list_prices (model, schedule) VALUES (?, ?)";
        connection.execute(insert, params![model, serde_json::to_string(&schedule)?])?;
        Ok(schedule)
    }

    /// `time` is in seconds since 1970.
    pub fn rates(&self, time: i64, context: i64) -> Rates {
        let of_day = step_at(&self.rates, time.div_euclid(DAY));
        let of_hour = step_at(of_day, time.rem_euclid(DAY));
        *step_at(of_hour, context)
    }

    pub fn factor(&self, is_fast: bool, is_us_only: bool) -> f64 {
        let fast = if is_fast { self.fast_factor } else { 1.0 };
        if is_us_only { fast * self.us_factor } else { fast }
    }
}

fn step_at<T>(steps: &[(i64, T)], number: i64) -> &T {
    &steps[steps.partition_point(|(start, _)| *start <= number).saturating_sub(1)].1
}
