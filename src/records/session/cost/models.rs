//! Finding the price of a model: in `config.toml`, else in `prices.json`, else among those that are built in.
//! Decoding a whole table takes longer than a sync does, so what the tables say of a model is kept in the cache from
//! the first time that it is met.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::litellm::{RECENT, Table};
use super::rates::{Rates, Usage};
use super::schedule::{FLEX_FACTOR, Schedule};
use super::{Terms, list, names};
use crate::agents::Tier;
use crate::error::Error;
use crate::workspace::preferences::{Preferences, Price};

pub struct Models {
    preferences: Preferences,
    /// `prices.json`, once it has been needed.
    file: Option<Table>,
    met: HashMap<String, Model>,
}

/// What is known of the price of one model.
pub struct Model {
    own: Option<Price>,
    listed: Option<Listed>,
    /// What its name adds to the name that its price is given for.
    tier: Option<Tier>,
    is_regional: bool,
    is_free: bool,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    schedule: Schedule,
    is_from_file: bool,
}

impl Models {
    pub fn new(preferences: Preferences) -> Self {
        Self { preferences, file: None, met: HashMap::new() }
    }

    /// Forgets what the tables said, and reads `prices.json`, so that damage shows before any price is needed.
    pub fn reload(&mut self, connection: &Connection) -> Result<()> {
        connection.execute("DELETE FROM _list_prices", [])?;
        self.file().map(drop)
    }

    pub fn get(&mut self, connection: &Connection, name: &str) -> Result<&Model> {
        if !self.met.contains_key(name) {
            let listed = self.listed(connection, name)?;
            let own = names::own_price(name, &self.preferences.prices);
            let priced_as = own.map(|(key, _)| key).or(listed.as_ref().map(|listed| &listed.schedule.id));
            let model = Model {
                own: own.map(|(_, price)| *price),
                tier: priced_as.and_then(|id| names::added_tier(name, id)),
                is_regional: own.is_none() && priced_as.is_some_and(|id| names::adds_region(name, id)),
                is_free: names::is_free(name),
                listed,
            };
            self.met.insert(name.to_owned(), model);
        }
        Ok(&self.met[name])
    }

    /// `None` if no table has the model, which is remembered too.
    fn listed(&mut self, connection: &Connection, name: &str) -> Result<Option<Listed>> {
        let mut select = connection.prepare_cached("SELECT schedule FROM _list_prices WHERE model = ?")?;
        let stored: Option<String> = select.query_row([name], |row| row.get(0)).optional()?;
        if let Some(listed) = stored.and_then(|json| serde_json::from_str(&json).ok()) {
            return Ok(listed);
        }
        let built_in =
            if names::is_free(name) { None } else { RECENT.schedule(name, None).or_else(|| list::schedule(name)) };
        let listed = match self.file()?.schedule(name, built_in.as_ref()) {
            Some(schedule) => Some(Listed { schedule, is_from_file: true }),
            None => built_in.map(|schedule| Listed { schedule, is_from_file: false }),
        };
        let insert = "REPLACE INTO _list_prices (model, schedule) VALUES (?, ?)";
        connection.execute(insert, params![name, serde_json::to_string(&listed)?])?;
        Ok(listed)
    }

    fn file(&mut self) -> Result<&Table> {
        let table = match (self.file.take(), Preferences::prices_location()) {
            (Some(table), _) => table,
            (None, Some(location)) => Table::read(&location).map_err(|error| Error::invalid(format!("{error:#}")))?,
            (None, None) => Table::default(),
        };
        Ok(self.file.insert(table))
    }
}

impl Model {
    pub fn has_price(&self) -> bool {
        self.own.is_some() || self.listed.is_some() || self.is_free
    }

    /// The dollars, and where the figure comes from.
    pub(super) fn cost(&self, request: &Terms, usage: Usage) -> Option<(f64, &'static str)> {
        // A sum of requests says nothing of the length of any one's context.
        let context = if request.is_sum { 0 } else { usage.context() };
        let schedule = self.listed.as_ref().map(|listed| &listed.schedule);
        let listed = schedule.map(|schedule| schedule.rates(request.time, context));
        let (rates, source) = match (self.own, listed) {
            (Some(own), _) => (Rates::from_own(own, listed), "config"),
            (None, Some(rates)) if self.listed.as_ref().is_some_and(|listed| listed.is_from_file) => (rates, "file"),
            (None, Some(rates)) => (rates, "list"),
            // An agent that paid for a model knows better than its name does.
            (None, None) if self.is_free && request.recorded_cost.is_none() => return Some((0.0, "list")),
            (None, None) => return None,
        };
        let tier = self.tier.unwrap_or(request.tier);
        let factor = match schedule {
            Some(schedule) => {
                // A regional name's own price has the surcharge in it.
                let is_regional = self.is_regional || (request.is_us_only && !names::adds_region(&schedule.id, ""));
                schedule.factor(tier, is_regional)
            }
            None if tier == Tier::Flex => FLEX_FACTOR,
            None => 1.0,
        };
        Some((rates.cost(usage, factor), source))
    }
}
