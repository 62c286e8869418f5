//! Codex's requests to the model, from its token events and usage records.

use serde::{Deserialize, Serialize};

use super::history::History;
use crate::agents::context::Context;
use crate::agents::item::{Billing, Content, Reading, Request, Tier, Tokens};
use crate::agents::record::counts;
use crate::formats::jsonl::Json;

fn tokens(usage: Json<'_>) -> Option<Tokens> {
    let keys = ["input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"];
    usage.is_object().then(|| Tokens::from_gross_input(counts(usage, keys)))
}

/// What was spent between two running totals.
fn growth(before: Tokens, total: Tokens) -> Tokens {
    let more = |count: fn(&Tokens) -> i64| (count(&total) - count(&before)).max(0);
    Tokens {
        input: more(|all| all.input),
        cached: more(|all| all.cached),
        cache_write: more(|all| all.cache_write),
        output: more(|all| all.output),
    }
}

/// Finds the requests in a rollout's lines.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Meter {
    /// The running total of the last token event.
    total: Tokens,
    /// The latest usage record and its response's id, unless a token event has counted it.
    uncounted: Option<(String, Tokens)>,
    /// The last response whose usage record a token event has counted.
    counted: Option<String>,
    /// The response of a compaction whose usage record is yet to come.
    awaited: Option<String>,
    pub tier: Tier,
    /// The tokens of the last request and its reply, which is how full the context is.
    pub context_tokens: Option<i64>,
}

impl Meter {
    /// A token event is repeated until the next request, which only a change in the running total shows.
    pub fn read_count(&mut self, info: Json<'_>, history: &History, context: &Context, reading: &mut Reading<'_>) {
        let [total, last] = info.pick(["total_token_usage", "last_token_usage"]).map(tokens);
        let before = self.total;
        self.total = total.unwrap_or(before);
        if total == Some(before) {
            return;
        }
        let Some(spent) = last.or(total.map(|total| growth(before, total))) else { return };
        self.context_tokens = Some(spent.total());
        self.counted = self.uncounted.take_if(|(_, recorded)| *recorded == spent).map(|(response, _)| response);
        let identity = total.map(|total| history.identity(0, &[&format!("{total:?}{spent:?}")]));
        let request = Request { prompt: history.last_prompt, ..self.request(spent, context) };
        reading.push(identity, Content::Request(request));
    }

    /// Every request has a usage record, but only that of a compaction on the server is missing from the token events.
    pub fn read_record(&mut self, record: Json<'_>, history: &History, context: &Context, reading: &mut Reading<'_>) {
        self.uncounted = usage_record(record);
        if let Some(response) = self.awaited.take() {
            self.count_compaction(response, history, context, reading);
        }
    }

    pub fn read_compaction(&mut self, line: Json<'_>, history: &History, context: &Context, reading: &mut Reading<'_>) {
        let [response, latest] = line.pick(["compaction_response_id", "latest_token_usage_record"]);
        let Some(response) = response.id() else { return };
        // A compaction that Codex makes itself, not on the server, has a token event like any other request.
        if self.counted.as_deref() == Some(&response) {
            return;
        }
        if let Some(record) = usage_record(latest).filter(|(id, _)| *id == response) {
            self.uncounted = Some(record);
        }
        self.count_compaction(response.into(), history, context, reading);
    }

    fn count_compaction(&mut self, response: String, history: &History, context: &Context, reading: &mut Reading<'_>) {
        let Some((_, spent)) = self.uncounted.take_if(|(id, _)| *id == response) else {
            self.awaited = Some(response);
            return;
        };
        let request = Request { is_auxiliary: true, ..self.request(spent, context) };
        reading.push(Some(history.identity(0, &["compaction", &response])), Content::Request(request));
    }

    fn request(&self, spent: Tokens, context: &Context) -> Request {
        let billing = Billing { tier: self.tier, ..Billing::default() };
        Request { model: context.model.clone(), tokens: Some(spent), billing, ..Request::default() }
    }
}

fn usage_record(record: Json<'_>) -> Option<(String, Tokens)> {
    let [response, usage] = record.pick(["response_id", "usage"]);
    Some((response.id()?.into(), tokens(usage)?))
}
