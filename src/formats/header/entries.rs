//! Cuts a header's lines into one entry for each top-level key, so that damage to one field leaves
//! the others whole and each field knows its place.

use super::Vocabulary;
use super::loose::{is_blank_or_comment, item_of};
use crate::formats::markdown::Line;

/// A key's line and the lines that continue it.
pub struct HeaderEntry<'a> {
    /// Empty for stray lines, which belong to no key.
    pub key: &'a str,
    /// What follows the colon on the first line.
    pub rest: &'a str,
    /// Without the blank lines and comments that follow.
    pub lines: &'a [Line<'a>],
    /// It is indented as if it belonged to the field above, which YAML would refuse.
    pub misplaced: bool,
}

pub fn split<'a>(lines: &'a [Line<'a>], vocabulary: &Vocabulary) -> Vec<HeaderEntry<'a>> {
    let mut entries: Vec<HeaderEntry<'a>> = Vec::new();
    let (mut margin, mut start) = (None, 0);
    for (index, line) in lines.iter().enumerate() {
        let indent = line.text.len() - line.text.trim_start().len();
        let last = entries.last_mut();
        let in_block_text = last.as_ref().is_some_and(|last| last.rest.trim_start().starts_with(['|', '>']));
        if is_blank_or_comment(line.text)
            && !(in_block_text && line.text.trim_start().starts_with('#') && Some(indent) > margin)
        {
            continue;
        }
        let pair = key_and_rest(line.text);
        let nested = pair.is_some() && indent > *margin.get_or_insert(indent);
        match (pair, last) {
            (None, Some(last)) if Some(indent) > margin || can_continue(last, line, vocabulary) => {
                last.lines = &lines[start..=index]
            }
            (Some((key, _)), Some(last)) if nested && !(is_field_name(key) && is_complete(last)) => {
                last.lines = &lines[start..=index];
            }
            _ => {
                let (key, rest) = pair.unwrap_or(("", line.text));
                start = index;
                entries.push(HeaderEntry {
                    key,
                    rest,
                    lines: &lines[index..=index],
                    misplaced: Some(indent) != margin,
                });
            }
        }
    }
    entries
}

/// The two sides of `key: rest`. The key may be quoted, and a one-word key needs no space after
/// its colon.
pub fn key_and_rest(line: &str) -> Option<(&str, &str)> {
    const MAX_KEY_LENGTH: usize = 100;
    let (key, rest) = line.split_once([':', '：'])?;
    let key = key.trim();
    let key = ['"', '\''].iter().find_map(|&quote| key.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(key);
    let is_name = key.len() <= MAX_KEY_LENGTH
        && key.starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '$')
        && key.chars().all(|c| c.is_alphanumeric() || "_-./$ ".contains(c));
    let spaced = rest.is_empty() || rest.starts_with(char::is_whitespace);
    let squeezed = !key.contains(' ') && !rest.starts_with(['/', '\\', ':']);
    (is_name && (spaced || squeezed)).then_some((key, rest))
}

/// Whether a line can belong to a header, as far as its start shows.
pub fn fits_header(line: &str) -> bool {
    line.starts_with([' ', '\t']) || key_and_rest(line).is_some() || item_of(line).is_some()
}

/// Whether a line that is no field, and is not indented, can be more of the entry above it. Prose is
/// often wrapped like that, but nothing follows a closing quote, a word or a date.
fn can_continue(entry: &HeaderEntry<'_>, line: &Line<'_>, vocabulary: &Vocabulary) -> bool {
    let value = entry.rest.trim();
    let is_prose = vocabulary.is_prose(vocabulary.name(entry.key)) && !value.starts_with('"');
    let is_list = !value.starts_with('"') && (value.ends_with(',') || item_of(line.text).is_some());
    is_prose || is_list || !is_complete(entry)
}

fn is_field_name(key: &str) -> bool {
    key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_' || byte == b'-')
}

/// Whether the entry's first line holds a whole value, below which no key can be nested.
fn is_complete(entry: &HeaderEntry<'_>) -> bool {
    let rest = entry.rest.trim();
    match rest.chars().next() {
        None | Some('|' | '>' | '{' | '&' | '!' | '#') => false,
        Some('[') => rest.ends_with(']'),
        Some(quote @ ('"' | '\'')) => rest.len() > 1 && rest.ends_with(quote),
        Some(_) => true,
    }
}
