//! HTTP's `Authorization` and cookies, in a log, a command or code.

use std::ops::Range;

use super::TOKEN;
use super::scan::{Rule, Scan};
use super::syntax::{MAX_VALUE_BYTES, after_blanks, after_quote, is_any_of, line, offset, run, tail};
use super::values::{has_digit, is_constant_name, is_generated, is_placeholder, is_random};

pub const AUTHORIZATION: Rule = Rule { cues: &["authorization", "bearer "], read: authorization };

pub const COOKIE: Rule = Rule {
    cues: &["cookie"],
    read: |scan, cue| {
        let rest = &scan.text[cue.end..];
        let is_flag = tail(&scan.text[..cue.start], 2) == "--" && rest.starts_with(' ');
        match if is_flag { Some(opened(rest)) } else { header_value(rest.strip_prefix('s').unwrap_or(rest)) } {
            Some(value) => cookies(scan, offset(scan.text, value)),
            None => 0,
        }
    },
};

/// The text from a header's value on, given the text after its name: `: x`, `": "x`, `"] = "x` or `", "x`.
fn header_value(rest: &str) -> Option<&str> {
    let rest = after_quote(rest).unwrap_or(rest);
    let rest = after_blanks(rest.trim_start_matches([']', '*'])).strip_prefix([':', '=', ','])?;
    Some(opened(after_blanks(rest.trim_start_matches(['>', '*'])).trim_start_matches('[')))
}

fn opened(text: &str) -> &str {
    let text = after_blanks(text);
    after_quote(text).unwrap_or(text)
}

fn authorization(scan: &mut Scan<'_>, cue: Range<usize>) -> usize {
    const SCHEMES: [&str; 8] = ["apikey", "basic", "bearer", "bot", "key", "negotiate", "ssws", "token"];
    const MARKS: &str = "._~+/=-:|";
    let text = scan.text;
    let is_header = !text[cue.clone()].ends_with(' ');
    let Some(mut rest) = (if is_header { header_value(&text[cue.end..]) } else { Some(&text[cue.end..]) }) else {
        return 0;
    };
    let scheme = run(rest, "");
    let has_scheme = is_header && is_any_of(scheme, &SCHEMES) && rest[scheme.len()..].starts_with(' ');
    if has_scheme {
        rest = &rest[scheme.len()..];
    }
    let rest = after_blanks(rest);
    let value = run(rest, MARKS).trim_end_matches(['.', ':']);
    let is_word = value.bytes().all(|byte| byte.is_ascii_lowercase()) || is_constant_name(value);
    let is_secret = match (has_scheme, is_header) {
        (true, _) => value.len() >= 8 && !is_word,
        (false, true) => is_generated(value),
        (false, false) => value.len() >= 16 && is_random(value),
    };
    let start = offset(text, rest);
    if is_secret && !is_placeholder(value) {
        scan.add(TOKEN, cue.start..cue.start + text[cue].trim_end().len(), start..start + value.len());
    }
    // A word that was taken for a value may be the next cue.
    if value.len() > MAX_VALUE_BYTES { start + value.len() } else { 0 }
}

/// Reads `name=value; name=value` from an offset on, and returns where that ends.
pub fn cookies(scan: &mut Scan<'_>, mut start: usize) -> usize {
    let text = scan.text;
    loop {
        let name = run(&text[start..], "_-.$%");
        let mut end = start + name.len();
        if let Some(rest) = text[end..].strip_prefix('=') {
            let rest = after_quote(rest).unwrap_or(rest);
            let (line, value_start) = (line(rest), offset(text, rest));
            // A date has spaces, and more cookies can follow it.
            let ends = |c: char| "\"'`\\;…".contains(c) || (c.is_whitespace() && !name.eq_ignore_ascii_case("expires"));
            end = value_start + line.find(ends).unwrap_or(line.len());
            cookie(scan, start..start + name.len(), value_start..end);
        }
        let rest = &text[end..];
        match after_quote(rest).unwrap_or(rest).strip_prefix(';') {
            Some(rest) => start = offset(text, after_blanks(rest)),
            None => return end,
        }
    }
}

/// Notes a cookie, unless it is an attribute or a setting such as `theme=dark`.
pub fn cookie(scan: &mut Scan<'_>, name: Range<usize>, value: Range<usize>) {
    const ATTRIBUTES: [&str; 6] = ["domain", "expires", "max-age", "path", "priority", "samesite"];
    let (lower, text) = (scan.text[name.clone()].to_ascii_lowercase(), &scan.text[value.clone()]);
    let is_telling = ["auth", "sess", "sid", "token"].iter().any(|word| lower.contains(word));
    let min_length = if is_telling { 6 } else { 12 };
    let is_opaque = has_digit(text) || is_random(text) || (is_telling && text.len() >= 16);
    if text.len() >= min_length && is_opaque && !is_placeholder(text) && !is_any_of(&lower, &ATTRIBUTES) {
        scan.add("cookie", name, value);
    }
}
