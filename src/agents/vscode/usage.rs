//! The model and the tokens of a turn. A turn is many requests to the model, and most files have the figures of its
//! last one only, or none.

use std::borrow::Cow;

use crate::agents::editor::model_of_label;
use crate::agents::item::{Billing, Request, Tokens};
use crate::agents::record::counts;
use crate::formats::jsonl::Json;

pub fn model(turn: Json<'_>) -> Option<String> {
    let [chosen, result] = turn.pick(["modelId", "result"]);
    let chosen = chosen.name().map(|id| id.trim_start_matches("copilot/").to_owned());
    let resolved = || result.get("metadata").get("resolvedModel").name().map(Cow::into_owned);
    chosen.filter(|id| id != "auto").or_else(resolved).or_else(|| model_of_label(&result.get("details").name()?))
}

/// A turn in which the model did nothing counts only if it has figures.
pub fn requests(turn: Json<'_>, has_spoken: bool) -> Vec<Request> {
    let [totals, prompt, completion, result] = turn.pick(["modelTotals", "promptTokens", "completionTokens", "result"]);
    if totals.items().next().is_some() {
        return totals.items().map(of_total).collect();
    }
    let [usage, metadata] = result.pick(["usage", "metadata"]);
    let input = prompt.or(usage.get("promptTokens")).or(metadata.get("promptTokens")).count();
    let output = completion.or(usage.get("completionTokens")).or(metadata.get("outputTokens")).count();
    if output.is_none() && !has_spoken {
        return Vec::new();
    }
    let tokens = output.map(|output| Tokens { input: input.unwrap_or(0), output, ..Tokens::default() });
    let billing = Billing { is_lower_bound: tokens.is_some(), lacks_input: input.is_none(), ..Billing::default() };
    vec![Request { model: model(turn), tokens, billing, ..Request::default() }]
}

/// What a whole turn spent on one model.
fn of_total(total: Json<'_>) -> Request {
    let [input, cached, output] = counts(total, ["inputTokens", "cachedTokens", "outputTokens"]);
    Request {
        model: total.get("model").name().and_then(|label| model_of_label(&label)),
        tokens: Some(Tokens::from_gross_input([input, cached, 0, output])),
        billing: Billing { is_sum: true, ..Billing::default() },
        ..Request::default()
    }
}
