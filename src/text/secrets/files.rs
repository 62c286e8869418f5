//! Files in which only its place shows that a value is a secret.

use std::ops::Range;

use super::scan::{Rule, Scan};
use super::syntax::{
    after_blanks, after_line_break, after_line_number, after_quote, head, last_line, line, offset, run, tail, value_at,
};
use super::values::is_placeholder;
use super::{PASSWORD, headers};

/// Every value under `data` or `stringData` of a manifest whose `kind` is `Secret`, in YAML or JSON.
pub const KUBERNETES_SECRET: Rule = Rule { cues: &[": Secret", "\"Secret"], read: kubernetes_secret };

/// `host:5432:database:user:SECRET`.
pub const PGPASS: Rule = Rule {
    cues: &[":5432:", ":5433:", ":6432:", ":*:"],
    read: |scan, cue| {
        let text = scan.text;
        let before = last_line(&text[..cue.start], 256);
        let host = before.rsplit([' ', '\t', '"', '\'', '→']).next().unwrap_or(before);
        let fields = line(&text[cue.end..]).split([' ', '"', '\'']).next().unwrap_or_default().trim_end_matches('\\');
        let is_name = |name: &str| name == "*" || (run(name, "_-.") == name && name.contains(char::is_alphabetic));
        if let [database, user, password] = fields.splitn(3, ':').collect::<Vec<_>>()[..]
            && (is_name(host) || host.parse::<std::net::Ipv4Addr>().is_ok())
            && is_name(database)
            && is_name(user)
            && !is_placeholder(password)
        {
            let end = cue.end + fields.len();
            return scan.add(PASSWORD, cue.start - host.len()..cue.start, end - password.len()..end);
        }
        cue.end + fields.len()
    },
};

/// A line of curl's or a browser's jar ends with `TRUE` or `FALSE`, a time, a name and a value, between tabs.
pub const COOKIE_JAR: Rule = Rule {
    cues: &["\tTRUE\t", "\tFALSE\t", "\\tTRUE\\t", "\\tFALSE\\t"],
    read: |scan, cue| {
        let text = scan.text;
        let time = run(&text[cue.end..], "");
        let name = after_blanks(&text[cue.end + time.len()..]);
        let name = offset(text, name)..offset(text, name) + run(name, "_-.").len();
        let value = offset(text, after_blanks(&text[name.end..]));
        let path = last_line(&text[..cue.start], 256).replace("\\t", "\t");
        if time.parse::<u64>().is_ok() && value > name.end && path.contains("E\t/") {
            headers::cookie(scan, name, value_at(text, value).0);
        }
        0
    },
};

/// How far from its `kind` a manifest's data is looked for. `kubectl` prints the data first, and people put it last.
const MAX_MANIFEST_BYTES: usize = 16 << 10;

fn kubernetes_secret(scan: &mut Scan<'_>, cue: Range<usize>) -> usize {
    let text = scan.text;
    let key = text[..cue.start].trim_end_matches([' ', ':', '"', '\\']);
    if !key.ends_with("kind") || !run(&text[cue.end..], "").is_empty() {
        return 0;
    }
    let before = tail(key, MAX_MANIFEST_BYTES);
    let after = head(&text[cue.end..], MAX_MANIFEST_BYTES);
    let start = key.len() - before.len() + before.rfind("apiVersion").unwrap_or(before.len());
    let end = cue.end + after.find("apiVersion").unwrap_or(after.len());
    for (at, _) in text[start..end].match_indices("ata") {
        let Some(key) = text[..start + at].strip_suffix("stringD").or(text[..start + at].strip_suffix('d')) else {
            continue;
        };
        let rest = &text[start + at + "ata".len()..];
        let Some(rest) = after_quote(rest).unwrap_or(rest).strip_prefix(':') else { continue };
        let indent = after_line_number(last_line(key, 256));
        match after_blanks(rest).strip_prefix('{') {
            Some(members) if key.ends_with('"') => json_members(scan, members),
            None if indent.trim_start_matches(['+', ' ']).is_empty() => yaml_members(scan, rest, indent.len()),
            _ => {}
        }
    }
    end
}

fn json_members<'a>(scan: &mut Scan<'a>, mut rest: &'a str) {
    let text = scan.text;
    loop {
        rest = rest.trim_start_matches([' ', ',', '\t']);
        if let Some(next_line) = after_line_break(rest) {
            rest = after_line_number(next_line);
            continue;
        }
        let (name, true) = value_at(text, offset(text, rest)) else { return };
        let Some(value) = after_quote(&text[name.end..]).and_then(|rest| rest.strip_prefix(':')) else { return };
        let (value, true) = value_at(text, offset(text, after_blanks(value))) else { return };
        let Some(after) = after_quote(&text[value.end..]) else { return };
        member(scan, name, value);
        rest = after;
    }
}

/// Reads the lines that are indented by more than `outer`. Those indented further than the first are a value's own.
fn yaml_members<'a>(scan: &mut Scan<'a>, mut rest: &'a str, outer: usize) {
    let text = scan.text;
    let mut first_indent = None;
    while let Some(next_line) = after_line_break(&rest[line(rest).len()..]) {
        let indented = after_line_number(next_line);
        rest = indented.trim_start_matches(['+', ' ']);
        let indent = offset(indented, rest);
        if indent <= outer {
            return;
        }
        let (start, name) = (offset(text, rest), run(rest, "_-."));
        if indent == *first_indent.get_or_insert(indent)
            && let Some(value) = rest[name.len()..].strip_prefix(": ")
        {
            member(scan, start..start + name.len(), value_at(text, offset(text, after_blanks(value))).0);
        }
    }
}

fn member(scan: &mut Scan<'_>, name: Range<usize>, value: Range<usize>) {
    if !is_placeholder(&scan.text[value.clone()]) {
        scan.add("Kubernetes secret", name, value);
    }
}
