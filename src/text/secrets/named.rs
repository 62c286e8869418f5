//! Secrets that only their name gives away: `DB_PASSWORD=…`, `"apiKey": "…"`, `--token …`.
//!
//! Transcripts are mostly code, where such names are given types, variables and expressions far more often than
//! secrets. So the less a name says, and the more its setting looks like code, the more random a value has to be.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{is_id, is_placeholder, is_random};

/// The telling end of a name, and what stands between it and its value.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let word = "(?i-u:(key|secret|token|pass(?:word|wd|phrase)?|pwd|credentials?)(?:_(?:base|prod|dev|live|[0-9]))?)";
    let operator = r#"(?:\\*["']\]?)?([ \t]*(?::=|=>|: *&?(?:str|[Ss]tring) *=|[=:])[ \t]*| )"#;
    Regex::new(&format!("{word}{operator}")).expect("the rule is valid")
});

const MAX_NAME_BYTES: usize = 64;
const MAX_QUOTED_BYTES: usize = 4096;

/// What code and prose put after a name in place of a value.
const NOT_VALUES: [&str; 24] = [
    "any",
    "bool",
    "boolean",
    "bytes",
    "empty",
    "false",
    "hidden",
    "int",
    "missing",
    "never",
    "nil",
    "none",
    "null",
    "number",
    "optional",
    "required",
    "set",
    "str",
    "string",
    "text",
    "true",
    "undefined",
    "unknown",
    "unset",
];

/// Words that make a key or a token a credential.
const QUALIFIERS: [&str; 12] = [
    "access",
    "account",
    "api",
    "auth",
    "bearer",
    "bot",
    "encryption",
    "license",
    "master",
    "private",
    "secret",
    "sign",
];

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    /// People choose these, so any word may be one.
    Password,
    Credential,
    /// A `key` or a `token`, which is usually a map's or a parser's.
    Ambiguous,
}

struct Assignment<'a> {
    name: &'a str,
    meaning: Meaning,
    operator: &'a str,
    value: &'a str,
    is_quoted: bool,
    /// The text after the value.
    after: &'a str,
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(groups) = ASSIGNMENT.captures_at(text, from) {
        let (Some(word), Some(operator)) = (groups.get(1), groups.get(2)) else { break };
        from = operator.end();
        let name = name_ending_at(text, word.end());
        let is_flag = name.starts_with("--");
        let Some(meaning) = meaning(name, word.as_str()).filter(|_| operator.as_str() != " " || is_flag) else {
            continue;
        };
        let line = line_of_settings(text, word.end() - name.len()..word.end());
        let (bytes, is_quoted) = line.map_or_else(|| value_at(text, from), |value| (value, true));
        // What follows a quoted name without quotes is a number or a variable.
        if !is_quoted && text[..operator.start()].ends_with(['"', '\'', ']']) {
            continue;
        }
        let (value, after) = (&text[bytes.clone()], &text[bytes.end..]);
        if (Assignment { name, meaning, operator: operator.as_str(), value, is_quoted, after }).is_secret() {
            found.push(bytes.clone());
            from = bytes.end;
        } else if !is_quoted && value.len() > MAX_QUOTED_BYTES {
            // Reading it again for each name inside it would take time with the square of its length.
            from = bytes.end;
        }
    }
    found
}

fn name_ending_at(text: &str, end: usize) -> &str {
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let start = end - text.as_bytes()[..end].iter().rev().take(MAX_NAME_BYTES).take_while(is_part).count();
    let name = &text[start..end];
    // In JSON, the `n` of a line break stands right before the first name of a line.
    name.strip_prefix(['n', 't']).filter(|_| text[..start].ends_with('\\')).unwrap_or(name)
}

/// `word` is how the name ends.
fn meaning(name: &str, word: &str) -> Option<Meaning> {
    let start = name.strip_suffix(word)?;
    let is_own_word = start.ends_with(['_', '-']) || (start.ends_with(char::is_lowercase) && word.starts_with('P'));
    let start = start.to_ascii_lowercase();
    match word.to_ascii_lowercase().as_str() {
        // `PWD` is a folder, `bypass` is no password, and `first_pass` is seldom one.
        "pass" | "pwd" if is_own_word && is_constant(name) => Some(Meaning::Password),
        "pass" | "pwd" => is_own_word.then_some(Meaning::Ambiguous),
        "password" | "passwd" | "passphrase" => Some(Meaning::Password),
        "key" if ["public", "publishable"].iter().any(|word| start.contains(word)) => None,
        "key" | "token" if !QUALIFIERS.iter().any(|word| start.contains(word)) => Some(Meaning::Ambiguous),
        _ => Some(Meaning::Credential),
    }
}

/// The value in a whole line `NAME=value`, as of a `.env` file. It is as good as quoted: any mark may be part of it.
fn line_of_settings(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let before = text[..name.start].trim_end_matches("export ");
    let starts_line = before.is_empty() || before.ends_with(['\n', '\t', '→']);
    let rest = text[name.end..].strip_prefix('=').filter(|_| starts_line && is_constant(&text[name.clone()]))?;
    let value = rest[..rest.floor_char_boundary(MAX_QUOTED_BYTES)].lines().next()?;
    let is_plain = !value.contains([' ', '"', '\'', '`', '\\']) && !value.ends_with([',', ';']);
    (is_plain && value.len() < MAX_QUOTED_BYTES / 2 && !is_constant_name(value))
        .then_some(name.end + 1..name.end + 1 + value.len())
}

/// The bytes of the value that starts here, and whether it is in quotes.
fn value_at(text: &str, start: usize) -> (Range<usize>, bool) {
    let rest = &text[start..];
    let escapes = rest.len() - rest.trim_start_matches('\\').len();
    if !rest[escapes..].starts_with(['"', '\'', '`']) {
        let ends = |c: char| c.is_whitespace() || c.is_control() || "\"'`\\,;&<>()|…".contains(c);
        let value = &rest[..rest.find(ends).unwrap_or(rest.len())];
        let value = if value.contains(['{', '[']) { value } else { value.trim_end_matches(['}', ']']) };
        return (start..start + value.len(), false);
    }
    let (quote, inside) = rest.split_at(escapes + 1);
    let inside = &inside[..inside.floor_char_boundary(MAX_QUOTED_BYTES)];
    let line = inside.split(['\n', '\r']).next().unwrap_or_default();
    let closing = line.match_indices(quote).find(|&(at, _)| !line[..at].ends_with('\\'));
    let unclosed = || line.find([' ', '"', '\\', '…']).unwrap_or(line.len());
    let start = start + quote.len();
    (start..start + closing.map_or_else(unclosed, |(at, _)| at), true)
}

impl Assignment<'_> {
    fn is_secret(&self) -> bool {
        let Self { value, meaning, .. } = *self;
        let is_number = value.bytes().all(|byte| byte.is_ascii_digit() || b"._".contains(&byte));
        let is_path = ["./", "../", "~/", "/"].iter().any(|start| value.starts_with(start)) && !is_random(value);
        if value.len() < 3 || is_placeholder(value) || is_path || self.is_code() {
            return false;
        }
        if NOT_VALUES.iter().any(|word| value.trim_end_matches(['.', '?']).eq_ignore_ascii_case(word)) {
            return false;
        }
        // An environment variable, as `env`, a `.env` file and a shell write it.
        if is_constant(self.name) && self.operator == "=" {
            return meaning == Meaning::Password || (value.len() >= 6 && !(is_number && value.len() < 12));
        }
        let has_digit = value.contains(|c: char| c.is_ascii_digit());
        let is_one_word = !value.contains(' ');
        match meaning {
            Meaning::Password if self.is_quoted => has_digit || !value.to_ascii_lowercase().contains("password"),
            Meaning::Password => (has_digit && value.len() >= 4) || self.is_setting(),
            _ if is_number || !is_one_word => false,
            Meaning::Credential if self.is_quoted => value.len() >= 8 && !is_constant_name(value),
            Meaning::Credential => (has_digit && value.len() >= 12) || (value.len() >= 8 && is_random(value)),
            Meaning::Ambiguous => {
                let is_token = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-+/=.".contains(&byte));
                value.len() >= 16
                    && is_token
                    && has_digit
                    && is_random(value)
                    && (is_constant(self.name) || !is_id(value))
            }
        }
    }

    /// Whether the value is an operator's other half, a call, a field or a constant.
    fn is_code(&self) -> bool {
        let value = self.value;
        if self.is_quoted {
            // What seemed to open a string closed one, as in `"password: " + password + "!"`.
            return value.starts_with([' ', ',', ')', ';', '+']);
        }
        let is_field = value.contains('.') && value.chars().all(|c| c.is_ascii_alphabetic() || "_.?!".contains(c));
        value.starts_with(['=', ':', '-', '{', '[', '*'])
            || self.after.starts_with(['(', '<'])
            || value.contains('[')
            || value.contains("::")
            || is_field
            || is_constant_name(value)
    }

    /// Whether a word without quotes stands as in a file of settings or on a command line, and names no variable.
    fn is_setting(&self) -> bool {
        let ends_line = self.after.is_empty() || self.after.starts_with(['\n', '\r', '\\']);
        let lower = self.value.to_ascii_lowercase();
        let is_variable = lower.contains("pass") || lower.contains("pw");
        !is_variable && (ends_line || (self.name.starts_with("--") && self.operator == "="))
    }
}

fn is_constant(name: &str) -> bool {
    !name.contains(char::is_lowercase)
}

/// Such as `OPENAI_API_KEY`, which says where a secret is.
fn is_constant_name(value: &str) -> bool {
    value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}
