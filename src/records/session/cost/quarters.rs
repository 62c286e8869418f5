//! A session's requests, added up by quarter of an hour, since midnight is the start of one in every time zone.

use serde::{Deserialize, Serialize};

use super::Request;

const QUARTER_SECONDS: i64 = 15 * 60;
const PARTS_OF_A_DOLLAR: f64 = 1e9;

/// The start of the quarter in seconds since 1970, the model, and the source of the cost.
pub type Key = (Option<i64>, Option<String>, Option<String>);

/// In the order of the keys.
#[derive(Default, Serialize, Deserialize)]
pub struct Quarters(Vec<(Key, Sums)>);

/// The requests and those with a price, their four kinds of tokens, and their cost in billionths of a dollar.
/// Whole numbers keep the order of the rows out of a sum. A sum of nothing but `None` stays `None`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Sums([Option<i64>; 7]);

impl Quarters {
    /// A request whose line gives no tokens is left out.
    pub fn add(&mut self, request: &Request) {
        let Request { time, model, tokens: [input, cached, cache_write, output @ Some(_)], cost, source, .. } = request
        else {
            return;
        };
        let parts = cost.map(|dollars| (dollars * PARTS_OF_A_DOLLAR).round() as i64);
        let sums = Sums([Some(1), Some(cost.is_some().into()), *input, *cached, *cache_write, *output, parts]);
        let start = time.map(|second| second - second.rem_euclid(QUARTER_SECONDS));
        match self.0.binary_search_by(|(key, _)| (&key.0, &key.1, &key.2).cmp(&(&start, model, source))) {
            Ok(index) => self.0[index].1 = self.0[index].1.plus(sums),
            Err(index) => self.0.insert(index, ((start, model.clone(), source.clone()), sums)),
        }
    }

    pub fn all(&self) -> &[(Key, Sums)] {
        &self.0
    }

    pub fn total(&self) -> Sums {
        self.0.iter().fold(Sums::default(), |total, (_, sums)| total.plus(*sums))
    }
}

impl Sums {
    pub fn requests(&self) -> Option<i64> {
        let [requests, ..] = self.0;
        requests
    }

    pub fn unpriced_requests(&self) -> Option<i64> {
        let [requests, priced, ..] = self.0;
        Some(requests? - priced?)
    }

    /// Input, cached input, cache writes and output.
    pub fn tokens(&self) -> [Option<i64>; 4] {
        let [_, _, tokens @ .., _] = self.0;
        tokens
    }

    pub fn cost(&self) -> Option<f64> {
        let [.., parts] = self.0;
        parts.map(|parts| parts as f64 / PARTS_OF_A_DOLLAR)
    }

    fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].into_iter().chain(other.0[index]).reduce(i64::saturating_add)))
    }
}
