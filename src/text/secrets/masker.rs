//! Masking the texts of one answer. A secret counts once however often it is repeated, and once it has been met
//! under its name, it is masked without it too.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde_json::Value;

use super::{MASK, find, for_each_string, is_id, merged, replace};

/// A shorter value may well mean something else where it comes again.
const MIN_DISTINCTIVE: usize = 8;
/// How many values are remembered to be masked without their names. This bounds the memory of an endless query.
const MAX_REMEMBERED: usize = 20_000;

/// Its clones share what it has met. One that is off leaves every text as it is.
#[derive(Clone)]
pub struct Masker(Option<Arc<Mutex<Memory>>>);

#[derive(Default)]
struct Memory {
    masked: HashSet<String>,
    repeats: Repeats,
    /// Texts that were cut out of others, each with the places of its secrets.
    excerpts: HashMap<String, Vec<Range<usize>>>,
}

impl Default for Masker {
    fn default() -> Self {
        Self::new(true)
    }
}

impl Masker {
    pub fn new(is_on: bool) -> Self {
        Self(is_on.then(Arc::default))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Call this before cutting or reshaping a text, since the rest of a secret cannot be told without its start.
    pub fn mask(&self, text: &mut String) {
        if let Some(mut memory) = self.memory() {
            memory.mask(text, find, |_| 0);
        }
    }

    /// [`Self::mask`], leaving every line at its number.
    pub fn mask_keeping_lines(&self, text: &mut String) {
        if let Some(mut memory) = self.memory() {
            memory.mask(text, find, |secret| secret.matches('\n').count());
        }
    }

    /// [`Self::mask`] for very many texts, which are searched in parallel.
    pub fn mask_all(&self, texts: Vec<&mut String>) {
        if self.is_on() {
            let (with_secrets, others): (Vec<_>, Vec<_>) =
                texts.into_par_iter().partition(|text| Self::finds_any(text));
            with_secrets.into_iter().for_each(|text| self.mask(text));
            others.into_iter().for_each(|text| self.mask_known(text));
        }
    }

    /// Whether a text has a secret that can be told from that text alone. This is the costly part of masking.
    pub fn finds_any(text: &str) -> bool {
        matches!(replace(text, find, |_| 0), Cow::Owned(_))
    }

    /// [`Self::mask`] for a text in which [`Self::finds_any`] found nothing.
    pub fn mask_known(&self, text: &mut String) {
        if let Some(mut memory) = self.memory()
            && !(memory.repeats.values.is_empty() && memory.excerpts.is_empty())
        {
            memory.mask(text, |_| Vec::new(), |_| 0);
        }
    }

    /// For a text that may be JSON. Its strings are masked as they will be shown, without their escapes, and
    /// then the whole is, for the secrets that only a member's name gives away.
    pub fn mask_json(&self, text: &mut String) {
        if !self.is_on() {
            return;
        }
        if let Ok(original) = serde_json::from_str::<Value>(text) {
            let mut value = original.clone();
            for_each_string(&mut value, &mut |text| self.mask(text));
            if value != original {
                *text = value.to_string();
            }
        }
        self.mask(text);
    }

    /// The value of a column. A list or an object that masking leaves no valid JSON becomes a text.
    pub fn mask_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.mask(text),
            Value::Array(_) | Value::Object(_) if self.is_on() => {
                let original = value.to_string();
                let mut text = original.clone();
                self.mask_json(&mut text);
                if text != original {
                    *value = serde_json::from_str(&text).unwrap_or(Value::String(text));
                }
            }
            _ => {}
        }
    }

    /// Remembers what an excerpt of a text holds of its secrets, so that they are masked if the excerpt is shown.
    pub fn learn_excerpt(&self, text: &str, excerpt: &str) {
        let Some(mut memory) = self.memory() else { return };
        let secrets = memory.with_known(text, find(text));
        let parts_at = |start: usize| -> Vec<Range<usize>> {
            let end = start + excerpt.len();
            let overlapping = secrets.iter().filter(|secret| secret.start < end && secret.end > start);
            overlapping.map(|secret| secret.start.max(start) - start..secret.end.min(end) - start).collect()
        };
        let mut places = text.match_indices(excerpt).map(|(start, _)| parts_at(start));
        let parts = places.next().unwrap_or_default();
        // An excerpt that also stands clear of every secret gives none away.
        if parts.is_empty() || places.any(|parts| parts.is_empty()) || memory.excerpts.len() >= MAX_REMEMBERED {
            return;
        }
        for part in parts.iter().filter(|part| part.len() >= MIN_DISTINCTIVE) {
            memory.repeats.add(&excerpt[part.clone()]);
        }
        memory.excerpts.insert(excerpt.to_owned(), parts);
    }

    /// Whether it has met a secret that the texts before may hold without its name.
    pub fn has_learned(&self) -> bool {
        self.memory().is_some_and(|memory| !memory.repeats.values.is_empty())
    }

    /// How many different secrets it has masked. `None` if it is off.
    pub fn count(&self) -> Option<usize> {
        self.memory().map(|memory| memory.masked.len())
    }

    fn memory(&self) -> Option<MutexGuard<'_, Memory>> {
        self.0.as_ref().map(|memory| memory.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Memory {
    fn mask(&mut self, text: &mut String, detect: fn(&str) -> Vec<Range<usize>>, line_breaks: fn(&str) -> usize) {
        let mut secrets = Vec::new();
        let note = |secret: &str| {
            secrets.push(secret.to_owned());
            line_breaks(secret)
        };
        if let Cow::Owned(masked) = replace(text, |text| self.with_known(text, detect(text)), note) {
            *text = masked;
        }
        let known = self.repeats.values.len();
        for secret in secrets {
            if is_distinctive(&secret) {
                self.repeats.add(&secret);
            }
            self.masked.insert(secret);
        }
        if self.repeats.values.len() > known {
            self.mask(text, |_| Vec::new(), line_breaks);
        }
    }

    /// The secrets that were found in a text, with those that are known from other texts.
    fn with_known(&self, text: &str, mut found: Vec<Range<usize>>) -> Vec<Range<usize>> {
        self.repeats.find(text, &mut found);
        found.extend(self.excerpts.get(text).into_iter().flatten().cloned());
        merged(found)
    }
}

/// Finds any of a growing set of values in one pass. An automaton would have to be built again for each new value.
///
/// A value is filed under each [`GRAM`] bytes of its last [`MIN_DISTINCTIVE`], since tokens of one kind start alike.
/// Wherever it stands in a text, one of those starts at a multiple of [`STRIDE`].
#[derive(Default)]
struct Repeats {
    values: HashSet<Arc<str>>,
    /// Each value with the place of the gram in it.
    by_gram: HashMap<u32, Vec<(Arc<str>, usize)>>,
}

const GRAM: usize = size_of::<u32>();
const STRIDE: usize = MIN_DISTINCTIVE - GRAM + 1;

impl Repeats {
    /// The value has at least [`MIN_DISTINCTIVE`] bytes.
    fn add(&mut self, value: &str) {
        if self.values.len() >= MAX_REMEMBERED || self.values.contains(value) {
            return;
        }
        let value: Arc<str> = value.into();
        for at in value.len() - MIN_DISTINCTIVE..=value.len() - GRAM {
            self.by_gram.entry(gram(value.as_bytes(), at)).or_default().push((value.clone(), at));
        }
        self.values.insert(value);
    }

    fn find(&self, text: &str, found: &mut Vec<Range<usize>>) {
        if self.values.is_empty() || text.len() < MIN_DISTINCTIVE {
            return;
        }
        let (bytes, mut at) = (text.as_bytes(), 0);
        while at + GRAM <= bytes.len() {
            if let Some(values) = self.by_gram.get(&gram(bytes, at)) {
                for (value, offset) in values {
                    if at >= *offset && bytes[at - offset..].starts_with(value.as_bytes()) {
                        found.push(at - offset..at - offset + value.len());
                    }
                }
            }
            at += STRIDE;
        }
    }
}

fn gram(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

/// Whether a value is unlikely to mean anything else where it comes again.
fn is_distinctive(secret: &str) -> bool {
    let is_mixed = secret.contains(|c: char| c.is_ascii_digit()) && secret.contains(char::is_alphabetic);
    secret.len() >= MIN_DISTINCTIVE && is_mixed && !is_id(secret) && !secret.contains(MASK)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(masker: &Masker, text: &str) -> String {
        let mut text = text.to_owned();
        masker.mask(&mut text);
        text
    }

    #[test]
    fn a_named_secret_is_found_again_at_any_place_and_counts_once() {
        let masker = Masker::new(true);
        masked(&masker, "DB_PASSWORD=tr0ub4dor");
        for before in (0..12).map(|length| "é.".repeat(length)) {
            assert_eq!(masked(&masker, &format!("{before}tr0ub4dor")), format!("{before}{MASK}"));
        }
        assert_eq!((masked(&masker, "r0ub4dor").as_str(), masker.count()), ("r0ub4dor", Some(1)));
    }

    #[test]
    fn a_member_is_masked_for_its_name() {
        let mut value = serde_json::json!({"login": {"password": "swordfish", "tries": 2}});
        Masker::new(true).mask_value(&mut value);
        assert_eq!(value, serde_json::json!({"login": {"password": MASK, "tries": 2}}));
    }
}
