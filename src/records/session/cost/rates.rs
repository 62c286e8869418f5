//! The arithmetic of one request's cost.

use serde::{Deserialize, Serialize};

use crate::workspace::preferences::{Price, Rate};

pub const MILLION: f64 = 1e6;
/// What Anthropic and OpenAI charge for a search. It stands in where a model's price names none.
const USUAL_WEB_SEARCH: f64 = 0.01;

/// What a request used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Input that was neither read from the cache nor written to it.
    pub input: i64,
    pub cache_read: i64,
    pub cache_write: i64,
    /// The part of `cache_write` that is kept for an hour.
    pub cache_write_1h: i64,
    pub output: i64,
    pub web_searches: i64,
}

impl Usage {
    /// All of the input, which decides whether the rates for a long context apply.
    pub fn context(self) -> i64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }
}

/// Dollars for a million tokens of each kind, for one search, and for the request itself.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rates {
    pub input: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub cache_write_1h: f64,
    pub output: f64,
    pub web_search: f64,
    pub request: f64,
}

impl Rates {
    /// A cache rate that the user leaves out keeps the list's proportion to the input, or else is that of input.
    pub fn from_own(own: Price, listed: Option<Self>) -> Self {
        let Rate(input) = own.input;
        let listed = listed.filter(|listed| listed.input > 0.0);
        let rate = |given: Option<Rate>, of_list: fn(Self) -> f64| {
            given.map(|Rate(rate)| rate).or(listed.map(|listed| of_list(listed) / listed.input * input))
        };
        let cache_write = rate(own.cache_write, |listed| listed.cache_write).unwrap_or(input);
        Self {
            input,
            cache_read: rate(own.cache_read, |listed| listed.cache_read).unwrap_or(input),
            cache_write,
            cache_write_1h: rate(own.cache_write_1h, |listed| listed.cache_write_1h).unwrap_or(cache_write),
            output: own.output.0,
            web_search: listed.map_or(0.0, |listed| listed.web_search),
            request: 0.0,
        }
    }

    /// `factor` multiplies the price of the tokens alone.
    pub fn cost(self, usage: Usage, factor: f64) -> f64 {
        let tokens = [
            (usage.input, self.input),
            (usage.cache_read, self.cache_read),
            (usage.cache_write.saturating_sub(usage.cache_write_1h), self.cache_write),
            (usage.cache_write_1h, self.cache_write_1h),
            (usage.output, self.output),
        ];
        let for_tokens: f64 = tokens.iter().map(|&(count, rate)| count.max(0) as f64 * rate / MILLION).sum();
        let web_search = if self.web_search > 0.0 { self.web_search } else { USUAL_WEB_SEARCH };
        for_tokens * factor + usage.web_searches as f64 * web_search + self.request
    }
}

/// To a billionth of a dollar, which is finer than any price and drops the noise of floating point.
pub fn rounded(dollars: f64) -> f64 {
    (dollars * 1e9).round() / 1e9
}
