//! `config.toml` in the user's config folder: what a person types once for all workspaces. `obs` never writes it.
//! Beside it may lie `prices.json`, a downloaded table of prices.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::stat::{self, Stat, TICK};
use super::{config, config_folder};

/// No model costs this much for a million tokens, and below it no sum can overflow.
const MAX_RATE: f64 = 1e6;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preferences {
    /// By the name of the model.
    #[serde(default)]
    pub prices: BTreeMap<String, Price>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `input` and `output`")]
pub struct Price {
    pub input: Rate,
    pub output: Rate,
    pub cache_read: Option<Rate>,
    pub cache_write: Option<Rate>,
    pub cache_write_1h: Option<Rate>,
}

/// Dollars for a million tokens.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Rate(pub f64);

impl TryFrom<f64> for Rate {
    type Error = String;

    fn try_from(rate: f64) -> Result<Self, String> {
        let is_sane = (0.0..=MAX_RATE).contains(&rate);
        is_sane.then_some(Self(rate)).ok_or_else(|| format!("a price is from 0 to {MAX_RATE} dollars, not {rate}"))
    }
}

impl Preferences {
    pub fn location() -> Option<PathBuf> {
        Some(config_folder()?.join("config.toml"))
    }

    pub fn prices_location() -> Option<PathBuf> {
        Some(config_folder()?.join("prices.json"))
    }

    pub fn read() -> Result<Self> {
        let Some(location) = Self::location() else { return Ok(Self::default()) };
        let name = location.to_string_lossy();
        let Some(text) = config::read(&location, &name)? else { return Ok(Self::default()) };
        // TOML takes the dot of a bare `gpt-5.5` for the start of another table, so the form shows the quotes.
        let form =
            "a price is `[prices.\"MODEL\"]`, with the quotes, and then lines such as `input = 2.5` and `output = 10`";
        config::parse(&text, &name).map_err(|error| anyhow!("{error}\n{form}"))
    }

    /// A number that changes when a setting or `prices.json` does. That file has several MB, so it is read only
    /// while it is so new that it could change again and keep its times.
    pub fn stamp(&self) -> i64 {
        let settings = xxh3_64(&serde_json::to_vec(self).unwrap_or_default());
        let Some(location) = Self::prices_location() else { return settings.cast_signed() };
        let Ok(file) = Stat::of(&location) else { return settings.cast_signed() };
        let now = stat::now();
        let is_new = file.changed.abs_diff(now) < TICK as u64 || file.is_within_a_coarse_tick(now);
        let content = if is_new && file.is_file { xxh3_64(&std::fs::read(location).unwrap_or_default()) } else { 0 };
        file.stamp(settings ^ content).cast_signed()
    }
}
