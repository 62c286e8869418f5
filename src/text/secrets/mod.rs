//! Finding and masking secrets in text.
//!
//! A secret is known by its own shape ([`tokens`], [`keys`]), by its place ([`urls`], [`headers`], [`arguments`],
//! [`files`]) or by the name that it is given ([`named`]). All of them read through JSON's escapes, and a mask holds
//! no quote, so masked JSON is still JSON. Masking twice changes nothing.
//!
//! The rules are our own, since no crate has a set that fits. Those of gitleaks and Kingfisher are hundreds of
//! regexes to compile at each start, made for whole tokens in plain files, whereas transcripts hold short passwords,
//! JSON's escapes and cut text. `leakguard` has no rule for a value that only its name gives away. `redact-secret` is
//! a beta that pins a version of `unicode-normalization` older than ours.

mod arguments;
mod files;
mod headers;
mod hint;
mod keys;
mod masker;
mod named;
mod names;
mod scan;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;
mod urls;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

pub use hint::{Described, describe};
pub use masker::Masker;
use values::is_id;

/// What stands in place of a secret. It has no space, so that wrapping and snippets keep it whole.
pub const MASK: &str = "[masked-secret]";

/// The kinds of secret that are no particular provider's.
const PASSWORD: &str = "password";
const TOKEN: &str = "token";

/// What a rule found.
struct Secret {
    kind: &'static str,
    /// The bytes that say what it is for: its name, or a host or program. They may be empty.
    label: Range<usize>,
    bytes: Range<usize>,
}

/// The text with a [`MASK`] for each secret. Call this before cutting the text, since the rest of a secret
/// cannot be told without its start.
pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, find, |_| 0)
}

/// The secrets in a text. Parts that are taken out of it, such as a command's arguments, lose what gives them away.
pub fn values_in(text: &str) -> Vec<&str> {
    find(text).into_iter().map(|secret| &text[secret]).collect()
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
    find(text).into_iter().find(|secret| secret.contains(&end)).map_or(end, |secret| secret.start)
}

/// The bytes of each secret, in order and without overlaps.
fn find(text: &str) -> Vec<Range<usize>> {
    merged(scan::scan(text).into_iter().map(|secret| secret.bytes).collect())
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
    let original = text;
    // `grep --color` puts colours between a name and its value, or inside a token. They are dropped when shown.
    let text = super::colour::strip(text);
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
