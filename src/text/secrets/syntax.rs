//! Words, quotes and lines as they stand in plain text, and inside a JSON string, where `\"` is a quote and `\n`
//! a line break.

use std::ops::Range;

/// No value in quotes, line or command is read further than this.
pub const MAX_VALUE_BYTES: usize = 4096;

/// The offset of `rest`, which is the end of `text`.
pub fn offset(text: &str, rest: &str) -> usize {
    text.len() - rest.len()
}

/// At most so many bytes from the start of a text.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most so many bytes from the end of a text.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// The longest start of a text that has only ASCII letters, digits and these marks.
pub fn run<'a>(text: &'a str, marks: &str) -> &'a str {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || marks.as_bytes().contains(byte);
    &text[..text.bytes().take_while(is_part).count()]
}

/// The text after a prefix in any case.
pub fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    if start.eq_ignore_ascii_case(prefix) { Some(rest) } else { None }
}

pub fn is_any_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other))
}

pub fn after_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\t', '\u{a0}']);
        match text.strip_prefix("\\t") {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

/// The text after a quote, with whatever backslashes escape it.
pub fn after_quote(text: &str) -> Option<&str> {
    text.trim_start_matches('\\').strip_prefix(['"', '\'', '`'])
}

pub fn after_line_break(text: &str) -> Option<&str> {
    let after_one = |text, plain: char, escaped: char| match str::strip_prefix(text, '\\') {
        Some(rest) => rest.trim_start_matches('\\').strip_prefix(escaped),
        None => text.strip_prefix(plain),
    };
    match after_one(text, '\r', 'r') {
        Some(rest) => Some(after_one(rest, '\n', 'n').unwrap_or(rest)),
        None => after_one(text, '\n', 'n'),
    }
}

/// The text after the number that a tool puts before each line of a file, as in `  12→` or `  12\t`.
pub fn after_line_number(line: &str) -> &str {
    let number = line.trim_start_matches(' ');
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    match rest.strip_prefix(['→', '\t']).or_else(|| rest.strip_prefix("\\t")) {
        Some(text) if rest.len() < number.len() => text,
        _ => line,
    }
}

/// The text up to its first line break.
pub fn line(text: &str) -> &str {
    let text = head(text, MAX_VALUE_BYTES);
    let mut breaks = memchr::memchr3_iter(b'\n', b'\r', b'\\', text.as_bytes());
    &text[..breaks.find(|&at| after_line_break(head(&text[at..], 8)).is_some()).unwrap_or(text.len())]
}

/// The last line of a text, as far as it lies within so many bytes of the end.
pub fn last_line(text: &str, bytes: usize) -> &str {
    let line = tail(text, bytes).rsplit('\n').next().unwrap_or_default();
    line.rsplit("\\n").next().unwrap_or_default()
}

/// Whether a word can start after this text. An escape such as `\n`, `%3D` or a colour's is no part of one.
pub fn starts_word(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'[' | b';' | b'0'..=b'9', b'm'] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// Whether a text was cut right before `after`. Titles, tool output and SQL's `substr` are cut before they are masked.
pub fn is_cut(after: &str) -> bool {
    after.is_empty() || after.starts_with('…') || after.starts_with("\n[…")
}

/// The bytes of the value that starts here, and whether it is in quotes.
pub fn value_at(text: &str, start: usize) -> (Range<usize>, bool) {
    let rest = &text[start..];
    let Some(inside) = after_quote(rest) else {
        let ends = |c: char| c.is_whitespace() || c.is_control() || "\"'`\\,;&<>()|…，。".contains(c);
        let value = &rest[..rest.find(ends).unwrap_or(rest.len())];
        let value = if value.contains(['{', '[']) { value } else { value.trim_end_matches(['}', ']']) };
        return (start..start + value.len(), false);
    };
    let quote = &rest[..offset(rest, inside)];
    let inside = head(inside, MAX_VALUE_BYTES);
    let is_end = |&at: &usize| inside[at..].starts_with(['\n', '\r']) || closes(inside, at, quote);
    let length = match memchr::memchr3_iter(b'\n', b'\r', quote.as_bytes()[0], inside.as_bytes()).find(is_end) {
        Some(at) if inside[at..].starts_with(quote) => at,
        _ => inside.find([' ', '"', '\\', '…', '\n', '\r']).unwrap_or(inside.len()),
    };
    let start = start + quote.len();
    (start..start + length, true)
}

fn closes(text: &str, at: usize, quote: &str) -> bool {
    text[at..].starts_with(quote) && !text[..at].ends_with('\\')
}
