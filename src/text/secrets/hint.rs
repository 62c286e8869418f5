//! Saying which secret a text holds, without giving it away.

use std::cmp::Reverse;

use serde_json::Value;

use super::keys::{PRIVATE_KEY, base64_runs};
use super::syntax::{head, is_cut};
use super::values::{is_chosen, is_generated, is_id};
use super::{PASSWORD, Secret, find, for_each_string, mask, scan, tokens};
use crate::text::colour;

/// A secret, for a list of those to rotate.
pub struct Described {
    /// The secret itself, written the same way wherever it was found.
    pub value: String,
    /// Such as `GitHub token` or `password`.
    pub kind: &'static str,
    /// Its name, host or program, where the text gives one.
    pub label: Option<String>,
    /// It may be only the start of a secret, where the text was cut.
    pub is_cut: bool,
}

/// The secrets of a text, which may be JSON. One that is repeated comes again.
pub fn describe(text: &str) -> Vec<Described> {
    let mut found = Vec::new();
    if text.starts_with(['{', '['])
        && let Ok(mut json) = serde_json::from_str::<Value>(text)
    {
        // The strings are read without their escapes. What is left then is what only a member's name gives away.
        for_each_string(&mut json, &mut |string| {
            if describe_plain(string, &mut found) {
                *string = mask(string).into_owned();
            }
        });
        let in_strings = found.len();
        describe_plain(&json.to_string(), &mut found);
        for secret in &mut found[in_strings..] {
            if let Ok(unescaped) = serde_json::from_str(&format!("\"{}\"", secret.value)) {
                secret.value = unescaped;
            }
        }
    } else {
        describe_plain(text, &mut found);
    }
    found
}

/// Returns whether the text has any.
fn describe_plain(text: &str, found: &mut Vec<Described>) -> bool {
    let text = colour::strip(text);
    let mut secrets = scan::scan(&text);
    // Of the rules that found one secret, that which saw most of it decides, and then one that gives it a label.
    secrets.sort_by_key(|secret| (secret.bytes.start, Reverse(secret.bytes.end), secret.label.is_empty()));
    secrets.dedup_by(|next, kept| next.bytes.start < kept.bytes.end);
    for Secret { kind, label, bytes } in &secrets {
        let (value, label, after) = (&text[bytes.clone()], &text[label.clone()], &text[bytes.end..]);
        let provider = tokens::prefix_of(value).filter(|_| !find(value).is_empty()).map(|(_, provider, _)| provider);
        found.push(Described {
            value: if *kind == PRIVATE_KEY { base64_runs(value).collect() } else { value.to_owned() },
            kind: provider.unwrap_or(kind),
            label: if label.is_empty() || !find(label).is_empty() { None } else { Some(head(label, 64).to_owned()) },
            is_cut: (is_cut(after) && (provider.is_some() || !after.is_empty()))
                || (*kind == PRIVATE_KEY && !value.ends_with('-')),
        });
    }
    !secrets.is_empty()
}

impl Described {
    /// Such as `GITHUB_TOKEN (ghp_…9fQ2)`. A provider's prefix is public, and its own list of keys shows their last
    /// four characters. Of a password or a short token nothing is shown but the length.
    pub fn hint(&self) -> String {
        const SHOWN: usize = 4;
        const MIN_HIDDEN: usize = 16;
        let prefix = match tokens::prefix_of(&self.value) {
            Some((prefix, kind, _)) if kind == self.kind => prefix,
            _ => "",
        };
        let rest: Vec<char> = self.value[prefix.len()..].trim_end_matches('=').chars().collect();
        let is_long = rest.len() + prefix.len() >= SHOWN + MIN_HIDDEN && rest.len() >= MIN_HIDDEN;
        let glimpse = if self.kind != PASSWORD && is_long {
            format!("{prefix}…{}", String::from_iter(&rest[rest.len() - SHOWN..]))
        } else if prefix.is_empty() {
            format!("{} characters", self.value.chars().count())
        } else {
            format!("{prefix}…")
        };
        match &self.label {
            Some(label) => format!("{label} ({glimpse})"),
            None => glimpse,
        }
    }

    /// Whether the value can only be this secret, also in a text that does not name it.
    pub fn is_unmistakable(&self) -> bool {
        is_generated(&self.value) || (self.value.len() >= 8 && is_chosen(&self.value) && !is_id(&self.value))
    }
}
