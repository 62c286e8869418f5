//! A session's requests, added up by quarter of an hour, since midnight is the start of one in every time zone.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::input::Request;
use super::timeline::{Row, Step};
use crate::agents::Fact;

const QUARTER_SECONDS: i64 = 15 * 60;
const PARTS_OF_A_DOLLAR: f64 = 1e9;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    groups: BTreeMap<Group, Sums>,
    /// The group of the latest request.
    latest: Option<Group>,
    /// The sub-agents that were started, each with the group of the request before that.
    started: BTreeMap<String, Group>,
    /// The sub-agents whose requests are known.
    seen: BTreeSet<String>,
    /// The requests whose input only a closing total can give, by their file and their group.
    without_input: BTreeSet<(usize, Group)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Group {
    /// The start of the quarter, in seconds since 1970.
    pub time: Option<i64>,
    pub model: Option<String>,
    pub cost_source: Option<String>,
    pub branch: Option<String>,
}

/// A sum of nothing but unknown figures stays unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sums {
    pub requests: Option<i64>,
    pub unpriced_requests: Option<i64>,
    /// Input, cached input, cache writes and output.
    pub tokens: [Option<i64>; 4],
    /// In billionths of a dollar. Whole numbers keep the order of the rows out of a sum.
    cost: Option<i64>,
    /// The tokens are known to be too few: a request's figures are, or a sub-agent's requests are missing.
    pub lacks_tokens: bool,
}

impl Usage {
    pub(super) fn take(&mut self, step: &Step<'_>, branch: Option<&str>) {
        match step.row {
            Row::Request(request @ Request { tokens: [.., Some(_)], .. }) => {
                let group = Group {
                    time: request.time.map(|second| second - second.rem_euclid(QUARTER_SECONDS)),
                    model: request.model.clone(),
                    cost_source: request.source.clone(),
                    branch: branch.map(str::to_owned),
                };
                self.groups.entry(group.clone()).or_default().add(request);
                if request.is_sum {
                    self.without_input.retain(|(file, _)| *file != step.file);
                } else if let [None, ..] = request.tokens {
                    self.without_input.insert((step.file, group.clone()));
                }
                self.latest = Some(group);
                self.seen.extend(request.agent_id.clone());
            }
            Row::Event(event, _) if event.fact == Fact::SubAgent => {
                self.started.extend(self.latest.clone().map(|group| (event.value.clone(), group)));
            }
            _ => {}
        }
    }

    pub(super) fn finish(&mut self) {
        let unseen = self.started.iter().filter(|(agent, _)| !self.seen.contains(*agent)).map(|(_, group)| group);
        for group in unseen.chain(self.without_input.iter().map(|(_, group)| group)) {
            self.groups.entry(group.clone()).or_default().lacks_tokens = true;
        }
    }

    pub fn groups(&self) -> impl Iterator<Item = (&Group, &Sums)> {
        self.groups.iter()
    }

    pub fn total(&self) -> Sums {
        self.groups.values().fold(Sums::default(), |total, sums| total.plus(*sums))
    }
}

impl Sums {
    /// A request whose line gives no tokens is left out.
    pub(super) fn add(&mut self, request: &Request) {
        let [.., Some(_)] = request.tokens else { return };
        *self = self.plus(Self {
            requests: Some(1),
            unpriced_requests: Some(request.cost.is_none().into()),
            tokens: request.tokens,
            cost: request.cost.map(|dollars| (dollars * PARTS_OF_A_DOLLAR).round() as i64),
            lacks_tokens: request.is_lower_bound,
        });
    }

    pub fn cost(&self) -> Option<f64> {
        self.cost.map(|parts| parts as f64 / PARTS_OF_A_DOLLAR)
    }

    fn plus(self, other: Self) -> Self {
        let sum = |a: Option<i64>, b: Option<i64>| a.into_iter().chain(b).reduce(i64::saturating_add);
        Self {
            requests: sum(self.requests, other.requests),
            unpriced_requests: sum(self.unpriced_requests, other.unpriced_requests),
            tokens: std::array::from_fn(|index| sum(self.tokens[index], other.tokens[index])),
            cost: sum(self.cost, other.cost),
            lacks_tokens: self.lacks_tokens || other.lacks_tokens,
        }
    }
}
