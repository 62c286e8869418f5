//! Finding and masking secrets in text that is about to be shared.
//!
//! A secret is known by its own shape ([`shapes`]) or by the name that it is given ([`named`]). Both read
//! through JSON's escapes, and a mask holds no quote, so masked JSON is still JSON. Masking twice changes nothing.
//!
//! The rules are our own. Those of gitleaks are made for scanning repositories: some two hundred expressions to
//! compile at each start, which all need a whole token, and none of which knows a short password or one in a URL.

mod named;
mod shapes;

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashSet;
use serde_json::Value;

/// What stands in place of a secret. It has no space, so that wrapping and snippets keep it whole.
pub const MASK: &str = "[masked-secret]";

/// The text with a [`MASK`] for each secret. Call this before cutting the text, since the rest of a secret
/// cannot be told without its start.
pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, |_| 0)
}

/// [`mask`], leaving every line at its number.
pub fn mask_keeping_lines(text: &str) -> Cow<'_, str> {
    replace(text, |secret| secret.matches('\n').count())
}

/// Masks every string in a JSON value.
pub fn mask_json(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::String(text) => mask_in_place(text),
        serde_json::Value::Array(values) => values.iter_mut().for_each(mask_json),
        serde_json::Value::Object(members) => members.values_mut().for_each(mask_json),
        _ => {}
    }
}

pub fn mask_in_place(text: &mut String) {
    if let Cow::Owned(masked) = mask(text) {
        *text = masked;
    }
}

/// Masks several texts, and counts each secret once however often they repeat it.
#[derive(Default)]
pub struct Masker {
    seen: HashSet<String>,
}

impl Masker {
    pub fn mask(&mut self, text: &mut String) {
        let note = |secret: &str| {
            self.seen.insert(secret.to_owned());
            0
        };
        if let Cow::Owned(masked) = replace(text, note) {
            *text = masked;
        }
    }

    /// For a text that may be JSON. Its strings are masked as they will be shown, without their escapes, and
    /// then the whole is, for the secrets that only a member's name gives away.
    pub fn mask_json(&mut self, text: &mut String) {
        if let Ok(original) = serde_json::from_str::<Value>(text) {
            let mut value = original.clone();
            self.mask_strings(&mut value);
            if value != original {
                *text = value.to_string();
            }
        }
        self.mask(text);
    }

    fn mask_strings(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => self.mask(text),
            Value::Array(values) => values.iter_mut().for_each(|value| self.mask_strings(value)),
            Value::Object(members) => members.values_mut().for_each(|value| self.mask_strings(value)),
            _ => {}
        }
    }

    pub fn count(&self) -> usize {
        self.seen.len()
    }
}

/// How many masks a text shows. Their brackets are not looked for, since some formats escape those.
pub fn count_masks(text: &str) -> usize {
    text.matches(MASK.trim_matches(['[', ']'])).count()
}

/// What to tell whoever reads a text with this many masks.
pub fn notice(masks: usize) -> String {
    let counted = match masks {
        0 => "No secrets were".into(),
        1 => "1 secret was".into(),
        _ => format!("{masks} secrets were"),
    };
    format!("{counted} masked. Masking can miss some.")
}

/// The bytes of each secret, in order and without overlaps.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = shapes::find(text);
    found.extend(named::find(text));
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

fn replace(text: &str, mut line_breaks: impl FnMut(&str) -> usize) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return text.into();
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

/// Whether a text changes between digits, capitals and small letters more often than words and names do.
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
