//! The names of models. Agents and gateways add prefixes, dates and marks to the one that a price is listed under.

use std::collections::BTreeMap;

use crate::agents::Tier;
use crate::workspace::preferences::Price;

/// What can follow a model's name to say how hard it thinks. The price of a token stays the same.
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "thinking"];
const TIERS: [(&str, Tier); 3] = [("fast", Tier::Fast), ("priority", Tier::Fast), ("flex", Tier::Flex)];

/// Bedrock's profiles that keep a request within a region, as in `us.anthropic.claude-…`.
const REGIONS: [&str; 7] = ["us.", "us-gov.", "eu.", "apac.", "jp.", "au.", "ca."];

/// The programs that run a model on one's own machine, as they are written before its name.
const LOCAL_HOSTS: [&str; 8] =
    ["ollama", "ollama_chat", "lmstudio", "lm_studio", "lmstudio-community", "llama.cpp", "llamacpp", "mlx-community"];

/// The names to look a price up under, the most exact first.
pub fn candidates(name: &str) -> Vec<String> {
    let exact = name.trim().to_lowercase();
    let mut name = without_host(&exact);
    let mut names = vec![exact, name.clone()];
    while let Some(shorter) = without_last_mark(&name) {
        name = shorter.to_owned();
        names.push(name.clone());
    }
    names.dedup();
    names
}

/// The name without any prefix or mark.
pub fn plain(name: &str) -> String {
    candidates(name).pop().unwrap_or_default()
}

/// The user's price for a model, and its key. One for `claude-opus-4.5` also serves
/// `anthropic/claude-opus-4-5-20251101`.
pub fn own_price<'a>(name: &str, prices: &'a BTreeMap<String, Price>) -> Option<(&'a String, &'a Price)> {
    let named = |wanted: &String| prices.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(wanted));
    let spelled = |wanted: &String| prices.iter().find(|(key, _)| with_hyphens(&key.to_lowercase()) == *wanted);
    candidates(name).iter().find_map(|wanted| named(wanted).or_else(|| spelled(wanted)))
}

/// The tier that a name such as `claude-opus-4.8-fast` adds to the one that its price is listed under.
pub fn added_tier(name: &str, listed_as: &str) -> Option<Tier> {
    let has = |name: &str, word: &str| name.split(['-', ':', '[']).any(|part| part.eq_ignore_ascii_case(word));
    TIERS.iter().find(|(word, _)| has(name, word) && !has(listed_as, word)).map(|(_, tier)| *tier)
}

/// Whether a name adds a region to the one that its price is listed under.
pub fn adds_region(name: &str, listed_as: &str) -> bool {
    let has_region = |name: &str| name.split('/').any(|part| REGIONS.iter().any(|region| part.starts_with(region)));
    has_region(name) && !has_region(listed_as)
}

/// Whether a model runs on one's own machine, as `ollama/qwen3` and `deepseek-r1:14b` do, or is a gateway's `:free`.
pub fn is_free(name: &str) -> bool {
    let name = name.trim().to_lowercase();
    let is_size =
        |part: &str| part.strip_suffix(['b', 'm']).is_some_and(|number| number.ends_with(|c: char| c.is_ascii_digit()));
    let is_quantised =
        |part: &str| part.strip_prefix('q').is_some_and(|bits| bits.starts_with(|c: char| c.is_ascii_digit()));
    let has_tag = name.rsplit_once(':').is_some_and(|(_, tag)| {
        matches!(tag, "free" | "latest") || tag.split('-').any(|part| is_size(part) || is_quantised(part))
    });
    let has_host = name.split_once('/').is_some_and(|(host, _)| LOCAL_HOSTS.contains(&host));
    // Ollama also runs models in its cloud, as `gpt-oss:120b-cloud`.
    (has_tag || has_host || name.ends_with("gguf")) && !name.contains("cloud")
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
    let name = plain(id);
    let mut numbers = name.strip_prefix("claude-")?.split('-').filter_map(|part| part.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}

/// Without `openrouter/anthropic/` or Bedrock's `us.anthropic.` at its start, and with hyphens between its words.
fn without_host(name: &str) -> String {
    let mut name = name.rsplit_once('/').map_or(name, |(_, model)| model);
    while let Some((host, model)) = name.split_once('.')
        && host.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
    {
        name = model;
    }
    let words: Vec<_> = name.split([' ', '(', ')']).filter(|word| !word.is_empty()).collect();
    with_hyphens(&words.join("-"))
}

/// Without the last of `[1m]`, `-v1:0`, Vertex's `@default`, a date, an effort and a tier.
fn without_last_mark(name: &str) -> Option<&str> {
    if let Some((model, _)) = name.rsplit_once(['[', '@']) {
        return Some(model);
    }
    let is_claude = name.starts_with("claude");
    let is_revision = |mark: &str| mark.split(':').all(is_number) && (mark.contains(':') || is_claude);
    if let Some((model, mark)) = name.rsplit_once("-v")
        && is_revision(mark)
    {
        return Some(model);
    }
    // Other makers use these words for models with prices of their own: `mistral-medium`, `grok-4-fast`, `qwen3-max`.
    let has_tiers = is_claude || name.starts_with("gpt-");
    let has_efforts = has_tiers || ["gemini", "grok", "o3", "o4"].iter().any(|family| name.starts_with(family));
    let (model, mark) = name.rsplit_once(['-', ':'])?;
    let is_effort = (has_efforts && EFFORTS.contains(&mark)) || (is_claude && mark == "max");
    if is_effort || (has_tiers && TIERS.iter().any(|(word, _)| *word == mark)) {
        Some(model)
    } else {
        without_date(name)
    }
}

/// Without `-20250929` or `-2026-04-23` at its end.
fn without_date(name: &str) -> Option<&str> {
    let before = |shape: &str| {
        let (model, date) = name.split_at_checked(name.len().checked_sub(shape.len())?)?;
        let fits = |(byte, wanted): (u8, u8)| if wanted == b'9' { byte.is_ascii_digit() } else { byte == wanted };
        date.bytes().zip(shape.bytes()).all(fits).then_some(model)
    };
    ["-99999999", "-9999-99-99"].into_iter().find_map(before)
}

/// Some write Claude's versions with a dot.
fn with_hyphens(name: &str) -> String {
    if name.starts_with("claude") { name.replace('.', "-") } else { name.to_owned() }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
