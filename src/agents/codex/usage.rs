//! The figures of a token event.

use crate::agents::Tokens;
use crate::formats::jsonl::Json;

/// Codex counts cached input as a part of input.
pub fn tokens(usage: Json<'_>) -> Option<Tokens> {
    let counts = usage.pick(["input_tokens", "cached_input_tokens", "output_tokens"]);
    let [input, cached, output] = counts.map(|count| count.count().unwrap_or_default());
    usage.is_object().then_some(Tokens { input: (input - cached).max(0), cached, cache_write: 0, output })
}

/// What was spent between two running totals.
pub fn growth(before: Tokens, total: Tokens) -> Tokens {
    let more = |count: fn(&Tokens) -> i64| (count(&total) - count(&before)).max(0);
    Tokens {
        input: more(|all| all.input),
        cached: more(|all| all.cached),
        cache_write: 0,
        output: more(|all| all.output),
    }
}
