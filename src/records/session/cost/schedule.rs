//! All the prices that a table has for one model.

use serde::{Deserialize, Serialize};

use super::names;
use super::rates::Rates;
use crate::agents::Tier;

pub const DAY: i64 = 24 * 60 * 60;
/// OpenAI's flex tier costs half.
pub const FLEX_FACTOR: f64 = 0.5;

/// Values that each hold from their number up to the next one's. The first also holds below its number.
pub type Steps<T> = Vec<(i64, T)>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Schedule {
    /// The name that the table has the model under.
    pub id: String,
    /// By the day since 1970, then by the second of the day in UTC, then by the tokens of the context.
    pub rates: Steps<Steps<Steps<Rates>>>,
    /// What the price is multiplied by in each tier, and for a request that has to run in one region.
    pub fast_factor: f64,
    pub flex_factor: f64,
    pub region_factor: f64,
}

impl Schedule {
    /// With the factors that hold where a table gives none.
    pub fn new(id: String, rates: Steps<Steps<Steps<Rates>>>) -> Self {
        let fast_factor = match names::plain(&id).as_str() {
            "claude-opus-4-6" | "claude-opus-4-7" => 6.0,
            name if name.starts_with("claude-opus-") || name.starts_with("gpt-") => 2.0,
            _ => 1.0,
        };
        // Anthropic asks this surcharge from Claude 4.6 on.
        let region_factor = if names::claude_version(&id) >= Some((4, 6)) { 1.1 } else { 1.0 };
        Self { id, rates, fast_factor, flex_factor: FLEX_FACTOR, region_factor }
    }

    /// `time` is in seconds since 1970.
    pub fn rates(&self, time: i64, context: i64) -> Rates {
        let of_day = step_at(&self.rates, time.div_euclid(DAY));
        let of_hour = step_at(of_day, time.rem_euclid(DAY));
        *step_at(of_hour, context)
    }

    pub fn factor(&self, tier: Tier, is_regional: bool) -> f64 {
        let of_tier = match tier {
            Tier::Standard => 1.0,
            Tier::Fast => self.fast_factor,
            Tier::Flex => self.flex_factor,
        };
        if is_regional { of_tier * self.region_factor } else { of_tier }
    }
}

fn step_at<T>(steps: &[(i64, T)], number: i64) -> &T {
    &steps[steps.partition_point(|(start, _)| *start <= number).saturating_sub(1)].1
}
