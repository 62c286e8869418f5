//! Finding and masking secrets in text that is about to be shared.
//!
//! A secret is known by its own shape ([`shapes`]) or by the name that it is given ([`named`]). Both read
//! through JSON's escapes, and a mask holds no quote, so masked JSON is still JSON. Masking twice changes nothing.
//!
//! The rules are our own, since no crate has a set that fits. `leakguard` has no rule for a value that only its name
//! gives away. The rules of gitleaks, Kingfisher and ripsecrets come inside scanners of repositories. Such rules
//! are made for whole tokens in plain files, whereas transcripts hold short passwords, JSON's escapes and cut text.

mod masker;
mod named;
mod shapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

pub use masker::Masker;

/// What stands in place of a secret. It has no space, so that wrapping and snippets keep it whole.
pub const MASK: &str = "[masked-secret]";

/// The text with a [`MASK`] for each secret. Call this before cutting the text, since the rest of a secret
/// cannot be told without its start.
pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, find, |_| 0)
}

fn for_each_string(value: &mut Value, change: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(values) => values.iter_mut().for_each(|value| for_each_string(value, change)),
        Value::Object(members) => members.values_mut().for_each(|value| for_each_string(value, change)),
        _ => {}
    }
}

/// Where to cut a text so that at most `end` bytes are left, and no part of a secret. This is for a text that is cut
/// whether or not it will be masked, such as a title.
pub fn safe_end(text: &str, end: usize) -> usize {
    let (before, after) = text.split_at(end);
    let word = [before.rsplit(' ').next(), after.split(' ').next()].map(Option::unwrap_or_default).concat();
    // Compiling the rules takes longer than most syncs, and most cuts fall in an ordinary word.
    let is_ordinary = word.trim_end_matches(['.', ',']).bytes().all(|byte| byte.is_ascii_lowercase());
    let split = if is_ordinary { None } else { find(text).into_iter().find(|secret| secret.contains(&end)) };
    split.map_or(end, |secret| secret.start)
}

/// The bytes of each secret, in order and without overlaps.
fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = shapes::find(text);
    found.extend(named::find(text));
    merged(found)
}

fn merged(mut found: Vec<Range<usize>>) -> Vec<Range<usize>> {
    found.sort_unstable_by_key(|secret| secret.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found
}

/// `line_breaks` says how many to put after each secret's mask.
fn replace(
    text: &str,
    find: impl Fn(&str) -> Vec<Range<usize>>,
    mut line_breaks: impl FnMut(&str) -> usize,
) -> Cow<'_, str> {
    // `grep --color` puts colours between a name and its value, or inside a token. They are dropped when shown.
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;:]*[mK]").expect("the rule is valid"));
    let original = text;
    let text = if text.contains('\x1b') { COLOUR.replace_all(text, "") } else { text.into() };
    let secrets = find(&text);
    if secrets.is_empty() {
        return original.into();
    }
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        masked.extend([&text[done..secret.start], MASK]);
        done = secret.end;
        masked.extend(std::iter::repeat_n('\n', line_breaks(&text[secret])));
    }
    (masked + &text[done..]).into()
}

/// Whether a value only stands for a secret: a variable, a template's slot, an example, or a mask.
fn is_placeholder(value: &str) -> bool {
    const HINTS: [&str; 10] =
        ["${", "$(", "{{", "...", "xxxx", "****", "your", "placeholder", "redacted", "masked-secret"];
    let lower = value.to_ascii_lowercase();
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "_:".contains(c));
        is_name && (name.len() < 3 || !is_random(name))
    });
    let is_slot = [('<', '>'), ('{', '}'), ('[', ']'), ('%', '%')]
        .iter()
        .any(|&(open, close)| value.starts_with(open) && value.ends_with(close));
    is_variable
        || is_slot
        || matches!(value, "%s" | "%v" | "%q")
        || !value.contains(char::is_alphanumeric)
        || HINTS.iter().any(|hint| lower.contains(hint))
}

/// Whether a text changes between digits, capitals and small letters more often than words and names do: at
/// least once in four characters, and twice in all.
fn is_random(text: &str) -> bool {
    let changes = |pair: &&[u8]| {
        let (before, after) = (pair[0], pair[1]);
        let are_alphanumeric = before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric();
        are_alphanumeric
            && (before.is_ascii_digit() != after.is_ascii_digit()
                || (before.is_ascii_lowercase() && after.is_ascii_uppercase()))
    };
    text.as_bytes().windows(2).filter(changes).count() * 4 >= text.len().max(8)
}

/// A commit's hash, a digest or a UUID.
fn is_id(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}
