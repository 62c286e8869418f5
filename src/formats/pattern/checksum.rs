//! `_checksum`: the SHA-256 of a payload as JavaScript's `JSON.stringify` writes it.

use std::collections::HashMap;
use std::fmt::Write;

use sha2::{Digest, Sha256};

use crate::formats::jsonl::{Json, MAX_DEPTH, Tokens};

/// The bytes as they stand nearly always match. A line that another tool has respaced or escaped
/// anew is valid too, because the format's own reader parses before it hashes.
pub fn verify(data: Json<'_>, declared: &str) -> bool {
    checksum(data.raw()) == declared || stringify(data).is_some_and(|text| checksum(&text) == declared)
}

/// SHA-256 in lower-case hex.
pub fn checksum(text: &str) -> String {
    let digest = Sha256::digest(text);
    let nibbles = digest.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let mut hex = String::with_capacity(64);
    hex.extend(nibbles.map(|nibble| char::from(b"0123456789abcdef"[usize::from(nibble)])));
    hex
}

/// What `JSON.stringify(JSON.parse(json))` gives. `None` when it is nested too deeply.
pub fn stringify(json: Json<'_>) -> Option<String> {
    let (mut tokens, mut out) = (json.tokens(), String::new());
    let first = tokens.next().filter(|_| !json.deeper_than(MAX_DEPTH))?;
    write_value(first, &mut tokens, &mut out);
    Some(out)
}

fn write_value(first: Json<'_>, tokens: &mut Tokens<'_>, out: &mut String) {
    match first.raw() {
        "{" => write_object(tokens, out),
        "[" => write_array(tokens, out),
        word @ ("true" | "false") => out.push_str(word),
        _ if first.is_string() => write_string(first.tag(), out),
        _ => match first.number() {
            Some(number) => out.push_str(ryu_js::Buffer::new().format(number)),
            None => out.push_str("null"),
        },
    }
}

fn write_array(tokens: &mut Tokens<'_>, out: &mut String) {
    out.push('[');
    let mut separator = "";
    while let Some(item) = tokens.next().filter(|token| token.raw() != "]") {
        out.push_str(std::mem::replace(&mut separator, ","));
        write_value(item, tokens, out);
    }
    out.push(']');
}

/// A repeated key keeps its first place and its last value. Keys that are array indexes go first.
fn write_object(tokens: &mut Tokens<'_>, out: &mut String) {
    let mut members: HashMap<String, (usize, String)> = HashMap::new();
    while let Some(key) = tokens.next().filter(|token| token.is_string()) {
        let (mut name, mut value) = (String::new(), String::new());
        write_string(key.tag(), &mut name);
        write_value(tokens.next().unwrap_or_default(), tokens, &mut value);
        let place = members.len();
        members.entry(name).or_insert((place, String::new())).1 = value;
    }
    let mut members: Vec<_> = members.into_iter().collect();
    members.sort_by_cached_key(|(name, (place, _))| (array_index(Json::checked(name).tag()), *place));
    out.push('{');
    for (index, (name, (_, value))) in members.iter().enumerate() {
        out.extend([if index == 0 { "" } else { "," }, name, ":", value]);
    }
    out.push('}');
}

/// `u32::MAX`, which JavaScript does not take for an index either, for any other key.
fn array_index(key: &str) -> u32 {
    key.parse().ok().filter(|index: &u32| index.to_string() == key).unwrap_or(u32::MAX)
}

/// Goes through UTF-16, where an unpaired surrogate is still a value. `written` has its escapes.
fn write_string(written: &str, out: &mut String) {
    out.push('"');
    for decoded in char::decode_utf16(code_units(written)) {
        match decoded {
            Ok('"') => out.push_str("\\\""),
            Ok('\\') => out.push_str("\\\\"),
            Ok('\u{8}') => out.push_str("\\b"),
            Ok('\u{c}') => out.push_str("\\f"),
            Ok('\n') => out.push_str("\\n"),
            Ok('\r') => out.push_str("\\r"),
            Ok('\t') => out.push_str("\\t"),
            Ok(control @ ..' ') => _ = write!(out, "\\u{:04x}", u32::from(control)),
            Ok(other) => out.push(other),
            Err(error) => _ = write!(out, "\\u{:04x}", error.unpaired_surrogate()),
        }
    }
    out.push('"');
}

fn code_units(written: &str) -> impl Iterator<Item = u16> {
    let mut units = written.encode_utf16();
    std::iter::from_fn(move || {
        let unit = units.next()?;
        if unit != u16::from(b'\\') {
            return Some(unit);
        }
        Some(match units.next()? as u8 {
            b'b' => 8,
            b'f' => 12,
            b'n' => 10,
            b'r' => 13,
            b't' => 9,
            b'u' => {
                let digits = units.by_ref().take(4).filter_map(|digit| char::from(digit as u8).to_digit(16));
                digits.fold(0, |unit, digit| unit << 4 | digit as u16)
            }
            other => other.into(),
        })
    })
}
