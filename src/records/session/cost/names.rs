//! The names of models. Agents and gateways add prefixes, dates and marks to the one that a price is listed under.

use std::collections::BTreeMap;

use crate::workspace::preferences::Price;

/// Bedrock writes `us.anthropic.claude-…`.
const BEDROCK_VENDOR: &str = "anthropic.";

/// The names to look a price up under, the most exact first.
pub fn candidates(name: &str) -> Vec<String> {
    let exact = name.trim().to_lowercase();
    let dated = without_marks(&exact);
    let undated = without_date(&dated).to_owned();
    let mut names = vec![exact, dated, undated];
    names.dedup();
    names
}

/// The user's price for a model. One for `claude-opus-4.5` also serves `anthropic/claude-opus-4-5-20251101`.
pub fn own_price(name: &str, prices: &BTreeMap<String, Price>) -> Option<Price> {
    let named = |wanted: &String| prices.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(wanted));
    let spelled = |wanted: &String| prices.iter().find(|(key, _)| with_hyphens(&key.to_lowercase()) == *wanted);
    candidates(name).iter().find_map(|wanted| named(wanted).or_else(|| spelled(wanted))).map(|(_, price)| *price)
}

/// Gateways offer Claude's fast mode as a model of its own, such as `claude-opus-4.8-fast`.
pub fn is_fast_mode(name: &str) -> bool {
    name.contains("claude") && name.ends_with("-fast")
}

/// Whether a name only starts like a listed model's, as `claude-opus-4-10` and `claude-opus-4-1-5` start like
/// `claude-opus-4-1`. The list matches some names by their start.
pub fn is_other_version(name: &str, id: &str) -> bool {
    let (name, id) = (with_hyphens(name), with_hyphens(id));
    let Some(rest) = name.strip_prefix(&id).filter(|_| id.ends_with(|last: char| last.is_ascii_digit())) else {
        return false;
    };
    let next_part = rest.strip_prefix(['-', '.']).unwrap_or(rest).split('-').next().unwrap_or_default();
    // A longer number is a date or a build.
    (1..=2).contains(&next_part.len()) && is_number(next_part)
}

/// `(4, 6)` for `claude-opus-4-6`.
pub fn claude_version(id: &str) -> Option<(u32, u32)> {
    let mut numbers = id.strip_prefix("claude-")?.split('-').filter_map(|part| part.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}

/// Without a provider's prefix, and without `[1m]`, `-v1:0` and `-fast` at its end.
fn without_marks(name: &str) -> String {
    let name = name.rsplit_once('/').map_or(name, |(_, model)| model);
    let name = name.split_once(BEDROCK_VENDOR).map_or(name, |(_, model)| model);
    let name = name.split_once('[').map_or(name, |(model, _)| model);
    let name = name.strip_suffix("-fast").filter(|_| is_fast_mode(name)).unwrap_or(name);
    let is_revision = |mark: &str| mark.split(':').all(is_number) && (mark.contains(':') || name.starts_with("claude"));
    with_hyphens(name.rsplit_once("-v").filter(|(_, mark)| is_revision(mark)).map_or(name, |(model, _)| model))
}

/// Without `-20250929`, `@20250929` or `-2026-04-23` at its end.
fn without_date(name: &str) -> &str {
    let before = |shape: &str| {
        let (model, date) = name.split_at_checked(name.len().checked_sub(shape.len())?)?;
        let fits = |(byte, wanted): (u8, u8)| if wanted == b'9' { byte.is_ascii_digit() } else { byte == wanted };
        date.bytes().zip(shape.bytes()).all(fits).then_some(model)
    };
    ["-99999999", "@99999999", "-9999-99-99"].into_iter().find_map(before).unwrap_or(name)
}

/// Some write Claude's versions with a dot.
fn with_hyphens(name: &str) -> String {
    if name.starts_with("claude") { name.replace('.', "-") } else { name.to_owned() }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
