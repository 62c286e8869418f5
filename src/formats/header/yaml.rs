//! The YAML crate behind limits, made to give scalars as their source text.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_yaml::Value as Shape;

use super::Value;

pub const MAX_BYTES: usize = 64 * 1024;
const MAX_DEPTH: usize = 32;
/// Quoted closing brackets can hide depth from a count, and the scanner is quadratic in it.
const MAX_BRACKETS: usize = 2000;
/// Aliases of aliases multiply; this many cannot make a text more than some 300 times larger.
const MAX_ALIASES: usize = 16;

#[derive(Debug)]
pub enum Failure {
    /// What the text has too much of.
    Limit(String),
    Syntax(String),
}

/// The pairs of a YAML mapping.
pub fn pairs(text: &str) -> Result<Vec<(String, Value)>, Failure> {
    if let Some(excess) = excess(text) {
        return Err(Failure::Limit(excess));
    }
    // The crate guesses types unless it is asked for a string, and only a first pass can tell
    // where a string may be asked for.
    let shape: Shape = serde_yaml::from_str(text).map_err(syntax)?;
    match Guided(&shape).deserialize(serde_yaml::Deserializer::from_str(text)).map_err(syntax)? {
        Value::Map(pairs) => Ok(pairs),
        _ => Err(Failure::Syntax("a key needs a colon and a space after it".into())),
    }
}

/// The crate's message without its position, which counts from the start of a fragment.
fn syntax(error: serde_yaml::Error) -> Failure {
    let message = error.to_string();
    Failure::Syntax(message.split(" at line ").next().unwrap_or_default().chars().take(120).collect())
}

fn excess(text: &str) -> Option<String> {
    if text.len() > MAX_BYTES {
        return Some(format!("more than {} KiB", MAX_BYTES / 1024));
    }
    let (mut depth, mut brackets) = (0usize, 0);
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' => (depth, brackets) = (depth + 1, brackets + 1),
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => continue,
        }
        if depth > MAX_DEPTH || brackets > MAX_BRACKETS {
            return Some(format!("more than {MAX_DEPTH} levels of nesting or {MAX_BRACKETS} brackets"));
        }
    }
    let anchors: HashSet<&str> = names_after('&', text).collect();
    let aliases = names_after('*', text).filter(|name| anchors.contains(name)).count();
    (aliases > MAX_ALIASES).then(|| format!("more than {MAX_ALIASES} aliases"))
}

fn names_after(sign: char, text: &str) -> impl Iterator<Item = &str> {
    let ends_name = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-';
    text.split(sign).skip(1).filter_map(move |rest| rest.split(ends_name).next()).filter(|name| !name.is_empty())
}

/// Reads a node whose shape is already known.
struct Guided<'a>(&'a Shape);

impl<'de> DeserializeSeed<'de> for Guided<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        match self.0 {
            Shape::Null => deserializer.deserialize_ignored_any(IgnoredAny).map(|_| Value::Null),
            Shape::Bool(_) | Shape::Number(_) | Shape::String(_) => deserializer.deserialize_str(self),
            Shape::Sequence(_) => deserializer.deserialize_seq(self),
            Shape::Mapping(_) => deserializer.deserialize_map(self),
            // In these files it is prose that starts with `!`, and YAML would drop its first word.
            Shape::Tagged(_) => Err(de::Error::custom("a leading `!` starts a tag")),
        }
    }
}

impl<'de> Visitor<'de> for Guided<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(if self.0.is_string() { Value::Text(text.into()) } else { Value::Literal(text.into()) })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        for shape in self.0.as_sequence().into_iter().flatten() {
            items.extend(access.next_element_seed(Guided(shape))?);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut pairs = Vec::new();
        for (key, value) in self.0.as_mapping().into_iter().flatten() {
            if let Some((key, value)) = access.next_entry_seed(Guided(key), Guided(value))? {
                pairs.push((key.text().unwrap_or_default().into_owned(), value));
            }
        }
        Ok(Value::Map(pairs))
    }
}
