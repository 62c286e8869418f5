//! A markdown file's YAML header, as people and models really write it. Whatever is wrong with it,
//! every field that can be made out is returned, with its place in the text.

mod body;
mod entries;
mod fields;
mod locate;
mod loose;
#[cfg(test)]
mod tests;
mod value;
mod yaml;

use std::collections::HashMap;
use std::ops::Range;

use serde::Serializer;

pub use body::{Body, with_line_feeds};
pub use loose::{is_blank_or_comment, is_printable, item_of};
pub use value::{Value, same_key};

use super::markdown::Line;
use super::{Problem, Span, quote};

/// The keys that a format knows.
pub struct Vocabulary {
    /// Keys that hold prose, as unknown keys are taken to: ` #12` in it is text, not a comment.
    pub prose: &'static [&'static str],
    /// Keys that hold words, dates, lists or maps.
    pub data: &'static [&'static str],
}

impl Vocabulary {
    /// The proper spelling of a known key.
    pub fn name(&self, key: &str) -> Option<&'static str> {
        self.names().find(|name| *name == key).or_else(|| self.names().find(|name| same_key(name, key)))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.prose.iter().chain(self.data).copied()
    }

    fn is_prose(&self, name: Option<&str>) -> bool {
        name.is_none_or(|name| self.prose.contains(&name))
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    /// As written.
    pub key: String,
    /// The key's proper spelling, if the format knows it.
    pub name: Option<&'static str>,
    pub value: Value,
    /// The key and the value, without the last line's ending.
    pub span: Span,
    /// From just after the colon to the end of the value. A comment on the line lies outside.
    pub value_bytes: Range<usize>,
    kept_hash: bool,
}

impl Field {
    /// A field with no value yet, whose value's text starts at the byte `after_colon`.
    pub fn new(key: &str, name: Option<&'static str>, span: Span, after_colon: usize) -> Self {
        let value_bytes = after_colon..span.bytes.end;
        Self { key: key.into(), name, value: Value::Null, span, value_bytes, kept_hash: false }
    }

    fn proper_key(&self) -> &str {
        self.name.unwrap_or(&self.key)
    }
}

/// A record's fields in the order of the file, each key once.
#[derive(Clone, Debug, Default)]
pub struct Fields(pub Vec<Field>);

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Field> {
        self.0.iter().find(|field| field.name == Some(name))
    }

    pub fn value(&self, name: &str) -> Option<&Value> {
        self.get(name).map(|field| &field.value)
    }

    /// A field as text. Absent, blank, `null` and `""` are all `None`.
    pub fn text(&self, name: &str) -> Option<std::borrow::Cow<'_, str>> {
        self.value(name)?.text()
    }

    /// A JSON object, with known keys in their proper spelling.
    pub fn json(&self) -> String {
        let mut json = Vec::new();
        let pairs = self.0.iter().map(|field| (field.proper_key(), &field.value));
        serde_json::Serializer::new(&mut json).collect_map(pairs).expect("the keys are strings");
        String::from_utf8(json).expect("JSON is UTF-8")
    }

    /// These lines as search should see them: one line for each, without known keys' names, which
    /// would otherwise match every record.
    pub fn searchable(&self, lines: &[Line<'_>]) -> String {
        let mut text = String::new();
        let mut known = self.0.iter().filter(|field| field.name.is_some()).peekable();
        for line in lines {
            while known.next_if(|field| field.span.line < line.number).is_some() {}
            let label = known.peek().filter(|field| field.span.line == line.number);
            let start = label.map_or(0, |field| field.value_bytes.start - line.start);
            text.extend([line.text[start..].trim().trim_start_matches("---"), "\n"]);
        }
        text
    }
}

#[derive(Debug)]
pub struct Header {
    pub fields: Fields,
    /// How many of the file's lines belong to the header or stand above it.
    pub lines: usize,
}

/// Reads the header of a text with these lines, if it has one.
pub fn read(text: &str, lines: &[Line<'_>], vocabulary: &Vocabulary, problems: &mut Vec<Problem>) -> Option<Header> {
    let mut place = locate::locate(lines, vocabulary)?;
    problems.append(&mut place.problems);
    let mut all: Vec<Field> = Vec::new();
    for block in place.blocks {
        let mut fields = without_repeats(fields::read(text, &lines[block], vocabulary, problems), problems);
        fields.retain(|field| all.iter().all(|earlier| earlier.proper_key() != field.proper_key()));
        all.append(&mut fields);
    }
    Some(Header { fields: Fields(all), lines: place.end })
}

/// Keeps the last of each key, as the YAML readers that allow repeats do.
fn without_repeats(mut fields: Vec<Field>, problems: &mut Vec<Problem>) -> Vec<Field> {
    let last: HashMap<&str, usize> =
        fields.iter().enumerate().map(|(index, field)| (field.proper_key(), index)).collect();
    if last.len() == fields.len() {
        return fields;
    }
    let mut kept = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        let winner = last[field.proper_key()];
        kept.push(winner == index);
        if winner != index {
            let message =
                format!("{} is given again on line {}, which wins", quote(&field.key), fields[winner].span.line);
            problems.push(Problem::warning(field.span.line, "duplicate-key", message).hint("remove one of them"));
        }
    }
    let mut kept = kept.into_iter();
    fields.retain(|_| kept.next() == Some(true));
    fields
}
