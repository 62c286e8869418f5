//! Secrets that only their name gives away: `DB_PASSWORD=…`, `"apiKey": "…"`, `--token …`, `**Password:** …`.
//!
//! Transcripts are mostly code, where such names are given types, variables and expressions far more often than
//! secrets. So the less a name says, and the more its setting looks like code, the more random a value has to be.

use std::ops::Range;

use super::names::{Meaning, Name, WORDS};
use super::scan::{Rule, Scan, cues_of};
use super::syntax::{
    MAX_VALUE_BYTES, after, after_blanks, after_line_break, after_line_number, after_quote, head, is_any_of, last_line,
    line, offset, run, tail, value_at,
};
use super::values::{decoded, has_digit, is_chosen, is_constant_name, is_generated, is_id, is_placeholder, is_random};
use super::{PASSWORD, TOKEN};

pub const NAME: Rule = Rule { cues: &cues_of::<_, { WORDS.len() }>(WORDS), read };

/// What code and prose put after a name in place of a value.
const NOT_VALUES: &[&str] = &[
    "any",
    "bool",
    "boolean",
    "bytes",
    "disabled",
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
    "yes",
];

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// Nothing but the value can stand there: `NAME=value`, `ENV NAME value`, netrc's `password value`.
    Setting,
    /// `name: value`, `name = value` or `--name value`, where code has types and variables.
    Assignment,
    /// The value only follows, as in a sentence, a call or a table.
    Loose,
}

struct Assignment<'a> {
    name: &'a Name<'a>,
    link: Link,
    value: &'a str,
    /// Its ends are marked, by quotes, tags or the ends of a line, so any character may be part of it.
    is_quoted: bool,
    before: &'a str,
    after: &'a str,
}

fn read(scan: &mut Scan<'_>, word: Range<usize>) -> usize {
    let text = scan.text;
    let Some(name) = Name::around(text, word) else { return 0 };
    let Some((link, bytes, is_quoted)) = value_of(text, &name) else { return 0 };
    let (before, value, after) = (&text[..name.bytes.start], &text[bytes.clone()], &text[bytes.end..]);
    if (Assignment { name: &name, link, value, is_quoted, before, after }).is_secret() {
        let kind = if name.meaning == Meaning::Password { PASSWORD } else { TOKEN };
        return scan.add(kind, name.bytes, bytes);
    }
    // Reading a long value again for each name inside it would take time with the square of its length.
    if value.len() > MAX_VALUE_BYTES { bytes.end } else { 0 }
}

/// How the name's value is tied to it, the value's bytes, and whether its ends are marked.
fn value_of(text: &str, name: &Name<'_>) -> Option<(Link, Range<usize>, bool)> {
    let (before, rest) = (&text[..name.bytes.start], &text[name.bytes.end..]);
    if let Some(value) = line_of_settings(before, name, rest).or_else(|| element(before, rest)) {
        let start = name.bytes.end + 1;
        return Some((Link::Setting, start..start + value.len(), true));
    }
    let (link, value) = link(before, name, rest)?;
    let (mut bytes, is_quoted) = value_at(text, offset(text, value));
    // Markdown's emphasis and a sentence's full stop are no part of a value.
    if !is_quoted && link != Link::Setting {
        let value = &text[bytes.clone()];
        if value.len() > 4 && value.starts_with("**") && value.ends_with("**") {
            bytes = bytes.start + 2..bytes.end - 2;
        } else if !value.ends_with("..") {
            bytes.end = bytes.start + value.trim_end_matches('.').len();
        }
    }
    Some((link, bytes, is_quoted))
}

/// The value in a whole line `NAME=value`, as of a `.env` file, or in a whole string `"NAME=value"`.
fn line_of_settings<'a>(before: &str, name: &Name<'_>, rest: &'a str) -> Option<&'a str> {
    let rest = rest.strip_prefix('=')?;
    let before = before.trim_end_matches("export ");
    let starts_line = before.is_empty() || before.ends_with(['\n', '\t', '→']) || before.ends_with("\\n");
    let quote = before.chars().next_back().filter(|last| ['"', '\''].contains(last));
    if !(starts_line || quote.is_some()) || !name.is_constant() {
        return None;
    }
    let mut value = line(rest);
    if let Some((inside, _)) = quote.and_then(|quote| value.split_once(quote)) {
        value = inside.trim_end_matches('\\');
    }
    let is_plain = !value.contains([' ', '"', '\'', '`', '\\']) && !value.ends_with([',', ';']);
    if is_plain && value.len() < MAX_VALUE_BYTES / 2 && !is_constant_name(value) { Some(value) } else { None }
}

/// The value in `<password>value</password>`.
fn element<'a>(before: &str, rest: &'a str) -> Option<&'a str> {
    let (value, rest) = line(rest.strip_prefix('>')?).split_once('<')?;
    if before.ends_with(['<', ':']) && rest.starts_with('/') { Some(value) } else { None }
}

/// Reads what stands between a name and its value, and gives the text from the value on.
fn link<'a>(before: &str, name: &Name<'_>, rest: &'a str) -> Option<(Link, &'a str)> {
    // A variable's default: `${DB_PASSWORD:-value}`.
    if let Some(value) = rest.strip_prefix(":-")
        && before.ends_with("${")
    {
        return Some((Link::Setting, value));
    }
    let closed = after_quote(rest);
    let is_quoted = closed.is_some() && !rest.starts_with('`');
    let next = after_blanks(closed.unwrap_or(rest).trim_start_matches([']', '*']));
    if let Some(value) = value_member(next) {
        return Some((if name.is_constant() { Link::Setting } else { Link::Assignment }, value));
    }
    if let Some(value) = after_operator(next) {
        let value = after_blanks(value.strip_prefix("** ").or(value.strip_prefix("* ")).unwrap_or(value));
        let value = after_string_prefix(block_scalar(value).unwrap_or(value));
        let is_variable = (name.is_constant() || (name.is_flag() && name.meaning == Meaning::Password))
            && rest.starts_with('=')
            && offset(rest, value) == 1;
        let is_connection_string = before.ends_with(';') && rest.starts_with('=');
        // What follows a quoted name without quotes is mostly a number or a variable.
        let link = if is_variable || is_connection_string {
            Link::Setting
        } else if is_quoted && after_quote(value).is_none() {
            Link::Loose
        } else {
            Link::Assignment
        };
        return Some((link, value));
    }
    // `define('DB_PASSWORD', '…')`, `setPassword("…")`, `env.API_KEY || "…"`.
    if let Some(value) = [",", "(", "||", "??"].iter().find_map(|mark| next.strip_prefix(mark)) {
        let value = after_blanks(value);
        let is_sql = name.text == "PASSWORD" && rest.starts_with('(');
        return after_quote(value).map(|_| (if is_sql { Link::Assignment } else { Link::Loose }, value));
    }
    if let Some(cell) = next.strip_prefix('|') {
        return Some((Link::Loose, after_blanks(cell)));
    }
    if after_blanks(closed.unwrap_or(rest)).len() == closed.unwrap_or(rest).len() {
        return None;
    }
    Some(spaced(before, name, next))
}

fn after_operator(text: &str) -> Option<&str> {
    if let Some(rest) = text.strip_prefix(':') {
        let typed = after_blanks(rest).trim_start_matches('&');
        let kind = run(typed, "");
        if is_any_of(kind, &["str", "string"])
            && let Some(value) = after_blanks(&typed[kind.len()..]).strip_prefix('=')
        {
            return Some(value);
        }
    }
    [":=", "=>", "?=", "=", ":", "："].iter().find_map(|operator| text.strip_prefix(operator))
}

/// The value where name and value are members of their own: `name: DB_PASSWORD⏎ value: …`, `key="ApiKey" value="…"`.
fn value_member(rest: &str) -> Option<&str> {
    let rest = after_blanks(rest.strip_prefix(',').unwrap_or(rest));
    let rest = after_blanks(after_line_break(rest).map_or(rest, after_line_number).trim_start_matches('+'));
    let rest = after(after_quote(rest).unwrap_or(rest), "value")?;
    Some(after_blanks(after_blanks(after_quote(rest).unwrap_or(rest)).strip_prefix([':', '='])?))
}

/// The next line, after YAML's `|` or `>-`.
fn block_scalar(value: &str) -> Option<&str> {
    let next_line = after_line_break(value.strip_prefix(['|', '>'])?.trim_start_matches('-'))?;
    Some(after_blanks(after_line_number(next_line)))
}

/// The text from the quote of `b"…"`, `r"…"`, `N'…'` or `E'…'` on.
fn after_string_prefix(value: &str) -> &str {
    match value.strip_prefix(['b', 'r', 'N', 'E']) {
        Some(string) if after_quote(string).is_some() => string,
        _ => value,
    }
}

/// The link where only blanks follow a name.
fn spaced<'a>(before: &str, name: &Name<'_>, value: &'a str) -> (Link, &'a str) {
    let mut words_before = last_line(before, 128).rsplit([' ', '\t', '"', '→']).filter(|word| !word.is_empty());
    let (previous, second_last) = (words_before.next().unwrap_or_default(), words_before.next().unwrap_or_default());
    let is_password = name.text.eq_ignore_ascii_case("password");
    let sets_variable = is_any_of(previous, &["env", "setenv", "setx", "-x", "-gx", "-ux"]) && name.is_constant();
    let is_netrc = is_password && {
        let entry = tail(before, 200);
        let is_in_order = matches!(second_last, "login" | "machine") || previous.is_empty();
        is_in_order && entry.contains("login ") && (entry.contains("machine ") || entry.contains("default"))
    };
    let is_redis = matches!(name.text, "requirepass" | "--requirepass" | "masterauth")
        && (previous.is_empty() || before.ends_with('"') || name.is_flag());
    let string = after_string_prefix(value);
    let is_sql = is_password
        && string.trim_start_matches('\\').starts_with('\'')
        && (name.is_constant()
            || is_any_of(previous, &["with", "login", "encrypted"])
            || is_any_of(second_last, &["user", "role"]));
    if sets_variable || is_netrc || is_redis {
        (Link::Setting, value)
    } else if is_sql || name.is_flag() {
        (Link::Assignment, string)
    } else {
        (Link::Loose, in_sentence(value).unwrap_or(value))
    }
}

/// The value in "the password is …" and "the password for the admin is …".
fn in_sentence(rest: &str) -> Option<&str> {
    if after(rest, "for ").is_some() {
        let clause = line(head(rest, 80));
        let ends = [" is ", ": ", " = "].into_iter().filter_map(|link| Some(clause.find(link)? + link.len()));
        return Some(&rest[ends.min()?..]);
    }
    ["is now ", "is: ", "is ", "was ", "to "].iter().find_map(|verb| rest.strip_prefix(verb))
}

impl Assignment<'_> {
    fn is_secret(&self) -> bool {
        let Self { name, value, link, .. } = *self;
        if value.len() < 3 || !self.fits_its_name() {
            return false;
        }
        let is_path = ["./", "../", "~/", "/"].iter().any(|start| value.starts_with(start)) && !is_random(value);
        let is_link = name.meaning != Meaning::Password && value.starts_with("http") && value.contains("://");
        let is_no_value = is_any_of(value.trim_end_matches(['.', '?']), NOT_VALUES);
        let is_unexpanded = link == Link::Loose && value.starts_with('$');
        !(is_path || is_link || is_no_value || is_unexpanded || is_placeholder(value) || self.is_code())
    }

    fn fits_its_name(&self) -> bool {
        let Self { name, value, link, .. } = *self;
        let is_number = value.bytes().all(|byte| byte.is_ascii_digit() || b"._".contains(&byte));
        let is_sure = link != Link::Loose && !name.is_doubtful;
        match name.meaning {
            Meaning::Login => {
                let is_pair = |text: &str| {
                    text.split_once(':').is_some_and(|(user, rest)| !user.contains(' ') && rest.len() >= 3)
                };
                (link != Link::Loose && is_generated(value))
                    || (value.len() >= 8 && decoded(value).is_some_and(|login| is_pair(&login)))
                    || ((name.text == "--auth" || link == Link::Setting) && is_pair(value))
            }
            // Neither the name nor its setting says much: "pass `v2beta1`", `("PasswordMgr", "urllib2")`.
            Meaning::Password if link == Link::Loose && name.is_doubtful => false,
            Meaning::Password if !is_sure => is_chosen(value) || is_generated(value),
            Meaning::Password if link == Link::Setting => true,
            Meaning::Password if self.is_quoted => has_digit(value) || !value.to_ascii_lowercase().contains("password"),
            Meaning::Password => (has_digit(value) && value.len() >= 4) || self.is_whole_setting(),
            _ if is_sure && link == Link::Setting => value.len() >= 6 && !(is_number && value.len() < 12),
            _ if is_number || value.contains(' ') => false,
            Meaning::Credential if is_sure && self.is_quoted => value.len() >= 8 && !is_constant_name(value),
            Meaning::Credential if is_sure => {
                (has_digit(value) && value.len() >= 12) || (value.len() >= 8 && is_random(value))
            }
            Meaning::Credential | Meaning::Token => is_generated(value),
            Meaning::Key => {
                let is_parameter = self.before.ends_with(['?', '&']);
                is_generated(value) && (name.is_constant() || is_parameter || !is_id(value))
            }
        }
    }

    /// Whether the value is an operator's other half, a call, a field or a constant.
    fn is_code(&self) -> bool {
        let value = self.value;
        if self.is_quoted {
            // What seemed to open a string closed one, as in `"password: " + password + "!"`.
            return value.starts_with([' ', ',', ')', ';']) || (value.starts_with('+') && !is_generated(value));
        }
        let is_field = value.contains('.') && value.chars().all(|c| c.is_ascii_alphabetic() || "_.?!".contains(c));
        value.starts_with(['=', ':', '-', '{', '[', '*'])
            || self.after.starts_with('(')
            || (self.after.starts_with('<') && !self.after.starts_with("</"))
            || value.contains('[')
            || value.contains("::")
            || is_field
            || is_constant_name(value)
    }

    /// Whether a word without quotes stands as in a file of settings or on a command line, and names no variable.
    fn is_whole_setting(&self) -> bool {
        let ends_line = matches!(self.after.as_bytes(), [] | [b'\n' | b'\r' | b'\\', ..] | [b'"', b'}', ..]);
        let is_in_command = self.name.is_flag() && (self.after.starts_with(" -") || self.after.starts_with('"'));
        let lower = self.value.to_ascii_lowercase();
        let is_variable = lower.contains("pass") || lower.contains("pw");
        !is_variable && (ends_line || is_in_command)
    }
}
