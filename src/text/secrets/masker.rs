//! Masking the texts of one conversation. A secret counts once however often it is repeated, and once it has been
//! met under its name, it is masked without it too.

use std::borrow::Cow;

use foldhash::HashSet;
use serde_json::Value;

use super::{MASK, find, for_each_string, is_id, merged, replace};

/// Each costs a pass over every later text.
const MAX_DISTINCTIVE: usize = 200;

#[derive(Default)]
pub struct Masker {
    seen: HashSet<String>,
    /// Those that are looked for in later texts even without their names.
    distinctive: Vec<String>,
}

impl Masker {
    pub fn mask(&mut self, text: &mut String) {
        let Self { seen, distinctive } = self;
        let find = |text: &str| {
            let repeats = distinctive.iter().flat_map(|secret| text.match_indices(secret.as_str()));
            merged(repeats.map(|(at, secret)| at..at + secret.len()).chain(find(text)).collect())
        };
        let mut new = Vec::new();
        let note = |secret: &str| {
            new.extend(seen.insert(secret.to_owned()).then(|| secret.to_owned()));
            0
        };
        if let Cow::Owned(masked) = replace(text, find, note) {
            *text = masked;
        }
        let known = distinctive.len();
        distinctive.extend(new.into_iter().filter(|secret| is_distinctive(secret)).take(MAX_DISTINCTIVE - known));
        if distinctive.len() > known {
            self.mask(text);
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

    pub fn mask_strings(&mut self, value: &mut Value) {
        for_each_string(value, &mut |text| self.mask(text));
    }

    /// Whether it has met a secret that the texts before may hold without its name.
    pub fn has_learned(&self) -> bool {
        !self.distinctive.is_empty()
    }

    pub fn count(&self) -> usize {
        self.seen.len()
    }
}

/// Whether a value is unlikely to mean anything else where it comes again.
fn is_distinctive(secret: &str) -> bool {
    let is_mixed = secret.contains(|c: char| c.is_ascii_digit()) && secret.contains(char::is_alphabetic);
    secret.len() >= 8 && is_mixed && !is_id(secret) && !secret.contains(MASK)
}
