//! Values as text that a terminal shows and does not obey, measured in terminal columns.

use std::borrow::Cow;

use textwrap::WordSeparator;
use textwrap::core::Word;
use textwrap::wrap_algorithms::wrap_first_fit;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::Value;
use crate::text::colour;

/// A user's text with nothing left in it that a terminal would obey. Line breaks and tabs stay.
/// Colours and the like, which tool output is full of, are dropped; any other escape is made visible.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.contains(['\r', '\x1b']) {
        without_controls(&colour::strip(text).replace("\r\n", "\n"), "\n\t").into_owned().into()
    } else {
        without_controls(text, "\n\t")
    }
}

/// [`plain`] on one line, cut with an ellipsis to at most `width` columns.
pub fn one_line(text: &str, width: usize) -> String {
    let mut line = String::new();
    let mut in_break = false;
    for character in text.chars() {
        let is_break = matches!(character, '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}');
        if !is_break {
            if in_break && !line.is_empty() {
                line.push(' ');
            }
            line.extend(harmless(character));
        }
        in_break = is_break;
    }
    cut(&line, width).into_owned()
}

/// The text with a visible stand-in for every control but those to `keep`.
pub(super) fn without_controls<'a>(text: &'a str, keep: &str) -> Cow<'a, str> {
    let has_to_go = |character| is_control(character) && !keep.contains(character);
    if !text.contains(has_to_go) {
        return text.into();
    }
    text.chars()
        .filter_map(|character| if has_to_go(character) { harmless(character) } else { Some(character) })
        .collect()
}

/// Whether a character moves the cursor, starts an escape sequence or reorders the text around it.
pub(super) fn is_control(character: char) -> bool {
    character.is_control()
        || is_direction_mark(character)
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_direction_mark(character: char) -> bool {
    matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}')
}

fn harmless(character: char) -> Option<char> {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(character)),
        // Ordinary Arabic and Hebrew text has these, and would be littered with stand-ins.
        _ if is_direction_mark(character) => None,
        _ if is_control(character) => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(character),
    }
}

/// A line without controls, cut with an ellipsis to at most `width` columns.
pub(super) fn cut(line: &str, width: usize) -> Cow<'_, str> {
    if line.len() <= width || fitting(line, width).len() == line.len() {
        line.into()
    } else if width == 0 {
        "".into()
    } else {
        format!("{}…", fitting(line, width - 1).trim_end()).into()
    }
}

/// The same, except that a path loses its start, since its end says most.
pub(super) fn cut_cell(cell: &str, width: usize) -> Cow<'_, str> {
    let is_path = cell.contains('/') && !cell.contains(' ') && !cell.contains("://");
    if !is_path || width == 0 || cell.width() <= width {
        return cut(cell, width);
    }
    let mut used = 0;
    let fitting = cell.grapheme_indices(true).rev().take_while(|(_, grapheme)| {
        used += grapheme.width();
        used < width
    });
    format!("…{}", &cell[fitting.last().map_or(cell.len(), |(at, _)| at)..]).into()
}

/// A line without controls, broken into pieces of at most `width` columns, at spaces where it can be.
pub fn wrap(line: &str, width: usize) -> Vec<&str> {
    let words = WordSeparator::AsciiSpace.find_words(line);
    let words: Vec<Word<'_>> = words.flat_map(|word| split_to_fit(word, width)).collect();
    let (mut pieces, mut rest) = (Vec::new(), line);
    for words in wrap_first_fit(&words, &[width as f64]).into_iter().filter(|words| !words.is_empty()) {
        let (piece, after) = rest.split_at(words.iter().map(|word| word.len() + word.whitespace.len()).sum());
        pieces.push(piece.trim_end());
        rest = after;
    }
    pieces
}

/// A word in parts of at most `width` columns. `textwrap` would measure and split it by characters,
/// which takes emoji apart.
fn split_to_fit(word: Word<'_>, width: usize) -> Vec<Word<'_>> {
    let (mut parts, mut rest) = (Vec::new(), word.word);
    loop {
        let first = rest.graphemes(true).next().unwrap_or_default();
        let (part, after) = rest.split_at(fitting(rest, width).len().max(first.len()));
        let whitespace = if after.is_empty() { word.whitespace } else { "" };
        let columns = part.graphemes(true).map(UnicodeWidthStr::width).sum();
        parts.push(Word { word: part, whitespace, penalty: "", width: columns });
        if after.is_empty() {
            return parts;
        }
        rest = after;
    }
}

/// The longest start of a line that takes at most `width` columns and splits no letter from its marks.
fn fitting(line: &str, width: usize) -> &str {
    let mut used = 0;
    let overflow = line.grapheme_indices(true).find(|(_, grapheme)| {
        used += grapheme.width();
        used > width
    });
    overflow.map_or(line, |(at, _)| &line[..at])
}

/// A value as it reads: nothing for NULL, hexadecimal digits for a blob.
pub fn of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::Integer(number) => number.to_string().into(),
        Value::Real(number) => format!("{number:?}").into(),
        Value::Text(text) => text.into(),
        Value::Blob(bytes) => bytes
            .iter()
            .flat_map(|byte| [byte >> 4, byte & 15])
            .filter_map(|digit| char::from_digit(digit.into(), 16))
            .collect(),
    }
}

/// A count with its noun, whose plural has to be regular.
pub fn counted(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn is_number(value: &Value) -> bool {
    match value {
        Value::Integer(_) | Value::Real(_) => true,
        Value::Text(text) => super::readable::dollars(text).is_some(),
        Value::Null | Value::Blob(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_visible() {
        for (text, expected) in [
            ("\x1b[1;31mred\x1b[m \x1b[2J\x07", "red ␇"),
            ("\x1b\x1b[0m[2J \x1b[31", "␛[2J ␛[31"),
            ("a\r\nb\tc\rd", "a\nb\tc␍d"),
            ("\u{9b}2J\x7f", "\u{fffd}2J\u{fffd}"),
            ("gpj.\u{202e}exe", "gpj.\u{fffd}exe"),
            ("שלום\u{200f}!", "שלום!"),
        ] {
            assert_eq!(plain(text), expected);
        }
    }

    #[test]
    fn lines_are_cut_by_columns() {
        for (text, width, expected) in [
            ("\none\r\n\ttwo\n", 20, "one two"),
            ("exactly", 7, "exactly"),
            ("one two three", 5, "one…"),
            ("数据库锁定", 10, "数据库锁定"),
            ("数据库锁定", 6, "数据…"),
            ("e\u{301}e\u{301}e\u{301}", 2, "e\u{301}…"),
            ("any", 0, ""),
        ] {
            assert_eq!(one_line(text, width), expected);
        }
    }

    #[test]
    fn wrapping_prefers_spaces_and_always_advances() {
        assert_eq!(wrap("one two three", 7), ["one two", "three"]);
        assert_eq!(wrap("abcdefgh ij", 5), ["abcde", "fgh", "ij"]);
        assert_eq!(wrap("👩‍💻👩‍💻 a", 3), ["👩‍💻", "👩‍💻", "a"]);
        assert!(wrap("", 3).is_empty());
        assert_eq!(wrap("数据", 1), ["数", "据"]);
    }
}
