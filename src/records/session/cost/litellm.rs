//! Tables of prices in the format of LiteLLM's `model_prices_and_context_window.json`: an object of models, each
//! with its dollars for one token.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, Visitor};

use super::names;
use super::rates::{MILLION, Rates, rounded};
use super::schedule::{Schedule, Steps};
use crate::formats::decode::decode;
use crate::formats::lookalike;
use crate::workspace::preferences::{Price, Rate};

/// The current models that `genai-prices` lacks, from LiteLLM 1.115.1 (MIT). LiteLLM lacks `claude-opus-5-6` too.
/// Claude Code's own totals for it fit the prices of `claude-opus-5-5`. A change here needs a new cache `VERSION`.
pub static RECENT: LazyLock<Table> =
    LazyLock::new(|| Table::parse(include_str!("recent.json")).expect("the built-in table is valid"));

/// The real table has 6 MB.
const MAX_BYTES: u64 = 256 << 20;

/// The table lists some makers' own models only below their names, as in `dashscope/qwen3.7-max`.
const MAKERS: [&str; 10] =
    ["anthropic", "openai", "gemini", "dashscope", "deepseek", "minimax", "mistral", "moonshot", "xai", "zai"];

const INPUT: &str = "input_cost_per_token";
const OUTPUT: &str = "output_cost_per_token";
const CACHE_READ: &str = "cache_read_input_token_cost";
const CACHE_WRITE: &str = "cache_creation_input_token_cost";
const CACHE_WRITE_1H: &str = "cache_creation_input_token_cost_above_1hr";

/// By the model's name in small letters.
#[derive(Default)]
pub struct Table(HashMap<String, Entry>);

#[derive(Default)]
struct Entry {
    /// Dollars for a million tokens, by the table's key, such as `input_cost_per_token_above_200k_tokens`.
    rates: HashMap<String, Rate>,
    /// Prices by the length of the context, for a model that has no others.
    tiers: Vec<Entry>,
    /// For one of those tiers, the length above which it holds.
    above: i64,
    factors: Factors,
    alias_of: Option<String>,
}

#[derive(Default, Deserialize)]
struct Factors {
    fast: Option<f64>,
    us: Option<f64>,
}

impl Table {
    /// An empty table if there is no such file.
    pub fn read(location: &Path) -> Result<Self> {
        let name = location.to_string_lossy();
        let Ok(metadata) = location.metadata() else { return Ok(Self::default()) };
        ensure!(metadata.is_file() && metadata.len() <= MAX_BYTES, "{name} is not a regular file of at most 256 MiB");
        let bytes = std::fs::read(location).with_context(|| format!("cannot read {name}"))?;
        let text = decode(&bytes).text;
        let advice = "it has to be a table of prices in LiteLLM's format; download it again, mend it or delete it";
        let table = Self::parse(&text).map_err(|error| {
            let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
            let hint = lookalike::hint(line, line.floor_char_boundary(error.column().saturating_sub(1)));
            let cause = error.to_string().replace(&format!(" at line {} column", error.line()), " at column");
            anyhow!("{name}:{}: {cause}\nhint: {}", error.line().max(1), hint.as_deref().unwrap_or(advice))
        })?;
        let has_prices = table.0.is_empty() || table.0.values().any(|entry| entry.steps(None).is_some());
        ensure!(has_prices, "{name}: no model has `{INPUT}` and `{OUTPUT}`\nhint: {advice}");
        Ok(table)
    }

    fn parse(text: &str) -> serde_json::Result<Self> {
        let entries: HashMap<String, Entry> = serde_json::from_str(text)?;
        // Of two spellings of one name, the one in small letters sorts last and wins.
        let mut entries = Vec::from_iter(entries);
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(Self(entries.into_iter().map(|(name, entry)| (name.to_lowercase(), entry)).collect()))
    }

    /// The prices of a model. What its entry leaves out is taken from `listed`, or else is what is usual.
    pub fn schedule(&self, name: &str, listed: Option<&Schedule>) -> Option<Schedule> {
        let candidates = names::candidates(name);
        let of_makers = |name| MAKERS.map(|maker| format!("{maker}/{name}"));
        // A local model is free, whatever its maker asks for it.
        let keys = candidates.iter().cloned().chain(candidates.iter().flat_map(of_makers));
        keys.take(if names::is_free(name) { 1 } else { usize::MAX }).find_map(|key| {
            let entry = self.0.get(&key)?;
            let entry = entry.alias_of.as_ref().and_then(|other| self.0.get(&other.to_lowercase())).unwrap_or(entry);
            let mut schedule = Schedule::new(key, vec![(0, vec![(0, entry.steps(listed)?)])]);
            let Factors { fast, us } = entry.factors;
            let fast = fast.or(entry.tier_factor("priority")).or(listed.map(|listed| listed.fast_factor));
            schedule.fast_factor = fast.unwrap_or(schedule.fast_factor);
            schedule.flex_factor = entry.tier_factor("flex").unwrap_or(schedule.flex_factor);
            schedule.region_factor = us.unwrap_or(schedule.region_factor);
            Some(schedule)
        })
    }
}

impl Entry {
    /// The rates by the tokens of the context. `None` for a model that is not priced by the token.
    fn steps(&self, listed: Option<&Schedule>) -> Option<Steps<Rates>> {
        let listed = listed.map(|listed| listed.rates(i64::MAX, 0));
        let mut steps = Vec::new();
        if !self.tiers.is_empty() {
            steps.extend(self.tiers.iter().filter_map(|tier| Some((tier.above + 1, tier.rates_above(0, listed)?))));
            steps.sort_by_key(|(start, _)| *start);
        }
        if steps.is_empty() {
            let thousands =
                |key: &String| key.strip_prefix(INPUT)?.strip_prefix("_above_")?.strip_suffix("k_tokens")?.parse().ok();
            let limits: BTreeSet<u32> = self.rates.keys().filter_map(thousands).collect();
            let short = self.rates_above(0, listed)?;
            steps.push((0, short));
            for limit in limits {
                steps.push((i64::from(limit) * 1000 + 1, self.rates_above(limit, Some(short))?));
            }
        }
        Some(steps)
    }

    /// The rates for a context of more than so many thousand tokens. Cache rates that are left out keep the
    /// proportion that they have in `base`.
    fn rates_above(&self, thousands: u32, base: Option<Rates>) -> Option<Rates> {
        let suffix = if thousands == 0 { String::new() } else { format!("_above_{thousands}k_tokens") };
        let rate = |key: &str| self.rates.get(&format!("{key}{suffix}")).copied();
        let price = Price {
            input: rate(INPUT)?,
            output: rate(OUTPUT).or(self.rates.get(OUTPUT).copied())?,
            cache_read: rate(CACHE_READ),
            cache_write: rate(CACHE_WRITE),
            cache_write_1h: rate(CACHE_WRITE_1H),
        };
        Some(Rates::from_own(price, base))
    }

    fn tier_factor(&self, tier: &str) -> Option<f64> {
        let (Rate(standard), Rate(rate)) = (self.rates.get(INPUT)?, self.rates.get(&format!("{INPUT}_{tier}"))?);
        if *standard > 0.0 { Some(rounded(rate / standard)) } else { None }
    }
}

/// An entry's keys are an open set, and most have nothing to do with tokens.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entry::default())
    }
}

impl<'de> Visitor<'de> for Entry {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "a model's prices, such as {{\"{INPUT}\": 3e-6, \"{OUTPUT}\": 1.5e-5}}")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            match key.as_str() {
                "tiered_pricing" => self.tiers = members.next_value::<Option<_>>()?.unwrap_or_default(),
                "range" => self.above = members.next_value::<(f64, IgnoredAny)>()?.0.min(1e15) as i64,
                "provider_specific_entry" => self.factors = members.next_value::<Option<_>>()?.unwrap_or_default(),
                "alias_of" => self.alias_of = members.next_value()?,
                _ if is_rate(&key) => {
                    if let Some(dollars) = members.next_value::<Option<f64>>()? {
                        // A price for a million tokens, given by mistake, is almost always above this.
                        if !(0.0..0.01).contains(&dollars) {
                            return Err(A::Error::custom(format!(
                                "`{key}` is in dollars for one token, so it cannot be {dollars}"
                            )));
                        }
                        self.rates.insert(key, Rate(rounded(dollars * MILLION)));
                    }
                }
                _ => drop(members.next_value::<IgnoredAny>()?),
            }
        }
        Ok(self)
    }
}

/// Whether a key is one of the rates that are used.
fn is_rate(key: &str) -> bool {
    [INPUT, OUTPUT, CACHE_READ, CACHE_WRITE, CACHE_WRITE_1H].iter().filter_map(|rate| key.strip_prefix(rate)).any(
        |rest| {
            matches!(rest, "" | "_priority" | "_flex") || (rest.starts_with("_above_") && rest.ends_with("k_tokens"))
        },
    )
}
