//! Reading a model's [`Schedule`] out of the `genai-prices` crate. The crate prices a request but does not show
//! its rates, so they are found by having it price made-up requests.

use std::ops::Range;
use std::time::{Duration, UNIX_EPOCH};

use genai_prices::{PriceCalculation, PriceRequest, Usage, UsageKey};

use super::names;
use super::rates::{MILLION, Rates, rounded};
use super::schedule::{DAY, Schedule, Steps};

/// The days since 1970 within which a price can change: the years 2023 to 2029.
const DAYS: Range<i64> = 19_358..21_915;
/// A price that changes and comes back within so many days, or seconds of a day, could be missed.
const DAY_STRIDE: usize = 14;
const SECOND_STRIDE: usize = 60 * 60;
/// No model takes a longer context.
const MAX_CONTEXT: i64 = 1 << 24;

/// `None` if the list has no price for a model of this name.
pub fn schedule(name: &str) -> Option<Schedule> {
    let (model, id) = places(name).into_iter().find_map(|model| {
        let found = model.price(0, &Usage::new(), None)?;
        (!names::is_other_version(&model.name, &found.model_id)).then_some((model, found.model_id))
    })?;
    let at_any_length = |time| [1, MAX_CONTEXT].map(|context| model.sample(time, context));
    let by_context = |time| {
        let input_rate = |context| model.input_rate(time, &[(UsageKey::INPUT_TOKENS, context)]);
        steps(1..MAX_CONTEXT, MAX_CONTEXT as usize, input_rate, |context| model.rates(time, context))
    };
    let by_second = |day: i64| {
        steps(
            0..DAY,
            SECOND_STRIDE,
            |second| at_any_length(day * DAY + second),
            |second| by_context(day * DAY + second),
        )
    };
    let mut schedule = Schedule::new(id, steps(DAYS, DAY_STRIDE, |day| at_any_length(day * DAY), by_second)?);
    schedule.fast_factor = model.tier_factor("priority").unwrap_or(schedule.fast_factor);
    schedule.flex_factor = model.tier_factor("flex").unwrap_or(schedule.flex_factor);
    Some(schedule)
}

/// Where to look for a model: with the host that its name starts with, and then with its maker.
fn places(name: &str) -> Vec<Listed> {
    let candidates = names::candidates(name);
    let host = match name.split_once('/') {
        Some((host, model)) if !model.contains('/') => Some(host.to_lowercase()),
        _ => None,
    };
    // Left to itself, the list gives GLM's prices within China, which are about half of Z.ai's.
    let maker = if names::plain(name).starts_with("glm-") { Some("zai".to_owned()) } else { None };
    let mut places = Vec::new();
    for provider in host.into_iter().chain(maker).map(Some).chain([None]) {
        places.extend(candidates.iter().map(|name| Listed { name: name.clone(), provider: provider.clone() }));
    }
    places
}

/// Finds each number of a range at which `sample` changes, and gives `value` there. It looks at every `stride`-th
/// number, and bisects between two that differ.
fn steps<S: PartialEq, T>(
    range: Range<i64>,
    stride: usize,
    sample: impl Fn(i64) -> S,
    value: impl Fn(i64) -> Option<T>,
) -> Option<Steps<T>> {
    let mut starts = vec![range.start];
    let (mut low, mut current) = (range.start, sample(range.start));
    for stop in range.clone().step_by(stride).skip(1).chain([range.end - 1]) {
        let at_stop = sample(stop);
        while current != at_stop {
            let mut high = stop;
            while high - low > 1 {
                let middle = low.midpoint(high);
                if sample(middle) == current { low = middle } else { high = middle }
            }
            starts.push(high);
            (low, current) = (high, sample(high));
        }
        low = stop;
    }
    starts.into_iter().map(|start| Some((start, value(start)?))).collect()
}

/// A model by a name that the list knows. Times are seconds since 1970.
struct Listed {
    name: String,
    provider: Option<String>,
}

impl Listed {
    fn price(&self, time: i64, usage: &Usage, tier: Option<&str>) -> Option<PriceCalculation> {
        let mut request = PriceRequest::new(&self.name, usage);
        request.provider_id = self.provider.as_deref();
        request.timestamp = Some(UNIX_EPOCH + Duration::from_secs(time.unsigned_abs()));
        request.price_context.extend(tier.map(|tier| ("service_tier", tier)));
        genai_prices::calculate(&request).ok()
    }

    /// The price of a request that has some of everything, which changes when any rate does. The shares are
    /// arbitrary, and unlike each other so that two changes do not cancel out.
    fn sample(&self, time: i64, context: i64) -> Option<f64> {
        let tokens = context as f64;
        let usage = Usage::from([
            (UsageKey::INPUT_TOKENS, tokens),
            (UsageKey::CACHE_READ_TOKENS, tokens * 0.31),
            (UsageKey::CACHE_WRITE_TOKENS, tokens * 0.43),
            (UsageKey::CACHE_WRITE_1H_TOKENS, tokens * 0.17),
            (UsageKey::OUTPUT_TOKENS, tokens * 0.71),
            (UsageKey::WEB_SEARCHES, 1.0),
        ]);
        Some(self.price(time, &usage, None)?.total_price)
    }

    /// The rate of input that is all of one kind. The list counts each kind within the one before it.
    fn input_rate(&self, time: i64, kinds: &[(UsageKey, i64)]) -> Option<f64> {
        let (_, context) = kinds.first()?;
        Some(rounded(self.price(time, &usage(kinds), None)?.input_price / *context as f64 * MILLION))
    }

    fn rates(&self, time: i64, context: i64) -> Option<Rates> {
        let input = || (UsageKey::INPUT_TOKENS, context);
        let write = || (UsageKey::CACHE_WRITE_TOKENS, context);
        let total = |counts: &[(UsageKey, i64)]| Some(self.price(time, &usage(counts), None)?.total_price);
        let with_output = usage(&[input(), (UsageKey::OUTPUT_TOKENS, MILLION as i64)]);
        let request = total(&[])?;
        Some(Rates {
            input: self.input_rate(time, &[input()])?,
            cache_read: self.input_rate(time, &[input(), (UsageKey::CACHE_READ_TOKENS, context)])?,
            cache_write: self.input_rate(time, &[input(), write()])?,
            cache_write_1h: self.input_rate(time, &[input(), write(), (UsageKey::CACHE_WRITE_1H_TOKENS, context)])?,
            output: rounded(self.price(time, &with_output, None)?.output_price),
            web_search: rounded(total(&[(UsageKey::WEB_SEARCHES, 1)])? - request),
            request,
        })
    }

    /// The list has tiers only from the day on which it began to record them. Their proportion serves for all days.
    fn tier_factor(&self, tier: &str) -> Option<f64> {
        let usage = usage(&[(UsageKey::INPUT_TOKENS, 1000)]);
        let price = |tier| Some(self.price(DAYS.end * DAY, &usage, tier)?.input_price);
        let (in_tier, standard) = (price(Some(tier))?, price(None)?);
        if standard > 0.0 && in_tier != standard { Some(rounded(in_tier / standard)) } else { None }
    }
}

fn usage(counts: &[(UsageKey, i64)]) -> Usage {
    counts.iter().map(|(key, count)| (key.clone(), *count as f64)).collect()
}
