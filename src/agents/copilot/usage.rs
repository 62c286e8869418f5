//! Copilot's tokens, which come in three ways: a record for each request, totals when the program ends, and the
//! output of each reply. A run may have any of them, so each adds only what the ones before it have not told.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::agents::item::{Billing, Content, Identity, Reading, Request, Tokens};
use crate::agents::record::{Record, counts, push_bounded};
use crate::formats::jsonl::Json;

/// Input with the cache, cache reads, cache writes and output.
type Figures = [i64; 4];
const KEYS: [&str; 4] = ["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"];

const MAX_UNNAMED: usize = 256;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// This run has a record for each request.
    has_records: bool,
    /// The output that this run's replies have reported, by model.
    outputs: BTreeMap<String, i64>,
    /// The last of those requests, with its output.
    last_reply: Option<(Identity, i64)>,
    /// Those of them whose model is not known yet.
    unnamed: Vec<(Identity, i64)>,
    /// The figures of the last usage record.
    last_record: Option<Figures>,
    /// The totals at the end of the run before, by model.
    totals: BTreeMap<String, Figures>,
}

impl Usage {
    pub fn begin_run(&mut self) {
        *self = Self { totals: std::mem::take(&mut self.totals), ..Self::default() };
    }

    pub fn read_output(&mut self, model: Option<String>, output: i64, record: &mut Record, reading: &mut Reading<'_>) {
        if self.has_records {
            return;
        }
        let total = self.outputs.entry(model.clone().unwrap_or_default()).or_default();
        *total = total.saturating_add(output);
        let is_unnamed = model.is_none();
        record.request(output_only(model, output), reading);
        self.last_reply = reading.items.last().and_then(|item| item.identity).map(|identity| (identity, output));
        if let Some(reply) = self.last_reply.filter(|_| is_unnamed) {
            push_bounded(&mut self.unnamed, reply, MAX_UNNAMED);
        }
    }

    /// States the requests again that had no model. Of two with one identity, the one with a model counts.
    pub fn name_model(&mut self, model: &str, reading: &mut Reading<'_>) {
        for (identity, output) in self.unnamed.drain(..) {
            reading.push(Some(identity), Content::Request(output_only(Some(model.to_owned()), output)));
        }
    }

    /// A compaction's request is in no total. Older releases have shorter names for its figures.
    pub fn read_compaction(
        &self,
        spent: Json<'_>,
        model: Option<String>,
        record: &mut Record,
        reading: &mut Reading<'_>,
    ) {
        let [input, cached, output] = counts(spent, ["input", "cachedInput", "output"]);
        let figures = counts(spent, KEYS).max([input, cached, 0, output]);
        if figures != [0; 4] && self.last_record != Some(figures) {
            let model = spent.get("model").name().map(Cow::into_owned).or(model);
            record.request(Request { is_auxiliary: true, ..request(model, figures) }, reading);
        }
    }

    pub fn read_record(&mut self, usage: Json<'_>, record: &mut Record, reading: &mut Reading<'_>) {
        if !usage.is_object() {
            return;
        }
        self.has_records = true;
        let figures = counts(usage, KEYS);
        self.last_record = Some(figures);
        let request = request(usage.get("model").name().map(Cow::into_owned), figures);
        // A run's first record may follow its reply. With the same identity, the fuller figures count.
        match self.last_reply.take_if(|(_, output)| *output == figures[3]) {
            Some((identity, _)) => reading.push(Some(identity), Content::Request(request)),
            None => record.request(request, reading),
        }
    }

    pub fn read_totals(&mut self, metrics: Json<'_>, record: &mut Record, reading: &mut Reading<'_>) {
        let totals: BTreeMap<String, Figures> =
            metrics.members().map(|(model, metric)| (model.into_owned(), counts(metric.get("usage"), KEYS))).collect();
        if totals.is_empty() {
            return;
        }
        if let [only] = totals.keys().collect::<Vec<_>>()[..] {
            self.name_model(only, reading);
        }
        if !self.has_records {
            for (model, figures) in self.unreported(&totals).into_iter().filter(|(_, figures)| *figures != [0; 4]) {
                let billing = Billing { is_sum: true, ..Billing::default() };
                record.request(Request { billing, is_auxiliary: true, ..request(Some(model), figures) }, reading);
            }
        }
        *self = Self { totals, ..Self::default() };
    }

    /// What the totals add to those of earlier runs, and to the output of this run's replies.
    fn unreported(&self, totals: &BTreeMap<String, Figures>) -> BTreeMap<String, Figures> {
        let mut added = self.since_last_run(totals).unwrap_or_else(|| totals.clone());
        let mut unmatched = self.reported_output();
        for (model, [.., output]) in &mut added {
            let own = self.outputs.get(model).map_or(0, |&reported| reported.min(*output));
            (*output, unmatched) = (*output - own, unmatched - own);
        }
        // A reply need not name its model as the totals do.
        for [.., output] in added.values_mut() {
            let taken = unmatched.min(*output);
            (*output, unmatched) = (*output - taken, unmatched - taken);
        }
        added
    }

    /// `None` if the totals have started again at zero, as in older releases and after a compaction.
    fn since_last_run(&self, totals: &BTreeMap<String, Figures>) -> Option<BTreeMap<String, Figures>> {
        let mut added = totals.clone();
        for (model, before) in &self.totals {
            for (figure, before) in added.get_mut(model)?.iter_mut().zip(before) {
                *figure = Some(*figure - before).filter(|&difference| difference >= 0)?;
            }
        }
        let output = added.values().map(|figures| figures[3]).fold(0, i64::saturating_add);
        (output >= self.reported_output()).then_some(added)
    }

    fn reported_output(&self) -> i64 {
        self.outputs.values().copied().fold(0, i64::saturating_add)
    }
}

fn output_only(model: Option<String>, output: i64) -> Request {
    Request { billing: Billing { lacks_input: true, ..Billing::default() }, ..request(model, [0, 0, 0, output]) }
}

fn request(model: Option<String>, figures: Figures) -> Request {
    Request { model, tokens: Some(Tokens::from_gross_input(figures)), ..Request::default() }
}
