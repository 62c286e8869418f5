//! Which call each result answers, and what came of each effect. Call ids mean something only within one file, and
//! some agents use an id again, so a row belongs to the latest call with its id.

use foldhash::{HashMap, HashSet};

use super::input::{Diff, Event, FileRows, Passage, on_lines};
use crate::agents::PassageKind;

/// The calls of one file, with all that names them.
pub struct Pairs<'a> {
    rows: &'a FileRows,
    exchanges: Vec<Exchange<'a>>,
    /// The exchanges of each call id, in order.
    by_id: HashMap<&'a str, Vec<usize>>,
    /// For each passage, its exchange.
    of_passage: Vec<Option<usize>>,
    /// The id and the line of each call that a later revision has replaced, together with its effects.
    superseded: HashSet<(&'a str, u32)>,
}

/// A call with its result. Either can be missing from the file.
struct Exchange<'a> {
    line: u32,
    call: Option<&'a Passage>,
    result: Option<&'a Passage>,
    reported_diff: Option<&'a Diff>,
}

/// An effect that holds.
#[derive(Clone, Copy)]
pub struct Effect {
    /// For a write, the diff that tells best what it changed.
    pub diff: Option<i64>,
    /// Its call has no result.
    pub is_unanswered: bool,
}

impl<'a> Pairs<'a> {
    pub fn of(rows: &'a FileRows) -> Self {
        let (exchanges, by_id, of_passage, superseded) = Default::default();
        let mut pairs = Self { rows, exchanges, by_id, of_passage, superseded };
        for passage in &rows.passages {
            let exchange = match (passage.kind, passage.call_id.as_deref()) {
                (PassageKind::Call, Some(id)) => Some(pairs.add_call(id, passage)),
                (PassageKind::Result, Some(id)) if !passage.is_superseded => Some(pairs.add_result(id, passage)),
                _ => None,
            };
            pairs.of_passage.push(exchange);
        }
        for diff in rows.diffs.iter().filter(|diff| diff.target.is_none()) {
            if let Some(exchange) = pairs.at(diff.call_id.as_deref(), diff.line) {
                pairs.exchanges[exchange].reported_diff.get_or_insert(diff);
            }
        }
        pairs
    }

    /// The result of the call at this index of the file's passages, or the call of that result.
    pub fn partner(&self, index: usize) -> Option<&'a Passage> {
        let exchange = &self.exchanges[self.of_passage[index]?];
        if self.rows.passages[index].kind == PassageKind::Call { exchange.result } else { exchange.call }
    }

    /// The file's events, without the effects of calls that failed or were replaced, and with each effect once.
    pub fn events_in_force(&self) -> impl Iterator<Item = (&'a Event, Effect)> {
        let mut told = HashSet::default();
        self.rows.events.iter().filter_map(move |event| {
            let id = event.call_id.as_deref();
            let index = self.at(id, event.line);
            let exchange = index.map(|index| &self.exchanges[index]);
            let result = exchange.and_then(|exchange| exchange.result);
            if let Some(id) = id {
                let has_failed = result.is_some_and(|result| result.failure.is_some());
                if has_failed || self.superseded.contains(&(id, event.line)) {
                    return None;
                }
                // Two records can tell of the same effect, as Codex's call and its closing event do.
                if !event.is_copy && !told.insert((id, index, event.fact, &event.value)) {
                    return None;
                }
            }
            // A reported diff is better than the call's own, since it knows what the file held before.
            let diff = exchange.and_then(|exchange| exchange.reported_diff).or_else(|| self.own_diff(event));
            Some((
                event,
                Effect { diff: diff.map(|diff| diff.id), is_unanswered: exchange.is_some() && result.is_none() },
            ))
        })
    }

    fn add_call(&mut self, id: &'a str, call: &'a Passage) -> usize {
        if call.is_superseded {
            self.superseded.insert((id, call.line));
        }
        // A file can give a call again: as a revision before its result, or at any time as a copy.
        if let Some(latest) = self.latest(id)
            && let Exchange { call: Some(earlier), result, .. } = &mut self.exchanges[latest]
            && if earlier.is_copy { result.is_none() } else { call.is_copy }
        {
            let rank = |call: &Passage| (call.is_superseded, call.is_copy);
            if rank(call) < rank(earlier) {
                *earlier = call;
            }
            return latest;
        }
        self.open(id, call.line, Some(call))
    }

    fn add_result(&mut self, id: &'a str, result: &'a Passage) -> usize {
        let index = self.latest(id).unwrap_or_else(|| self.open(id, 0, None));
        self.exchanges[index].result.get_or_insert(result);
        index
    }

    fn open(&mut self, id: &'a str, line: u32, call: Option<&'a Passage>) -> usize {
        self.by_id.entry(id).or_default().push(self.exchanges.len());
        self.exchanges.push(Exchange { line, call, result: None, reported_diff: None });
        self.exchanges.len() - 1
    }

    fn latest(&self, id: &str) -> Option<usize> {
        self.by_id.get(id)?.last().copied()
    }

    /// The exchange that a row on this line means by a call id: the latest so far, else the first to come.
    fn at(&self, id: Option<&str>, line: u32) -> Option<usize> {
        let exchanges = self.by_id.get(id?)?;
        let so_far = exchanges.partition_point(|&index| self.exchanges[index].line <= line);
        Some(exchanges[so_far.saturating_sub(1)])
    }

    fn own_diff(&self, write: &Event) -> Option<&'a Diff> {
        let on_its_line = on_lines(&self.rows.diffs, &(write.line..write.line + 1), |diff| diff.line);
        on_its_line.iter().find(|diff| diff.call_id == write.call_id && diff.target.as_ref() == Some(&write.value))
    }
}
