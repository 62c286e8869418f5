//! Private keys: PEM blocks, whole or cut at either end, the same in base64, and PuTTY's files.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::scan::{Rule, Scan};
use super::syntax::{after_line_break, after_line_number, head, line, offset, run};
use super::values::decoded;

pub const PRIVATE_KEY: &str = "private key";

pub const HEADER: Rule = Rule { cues: &["BEGIN "], read: from_header };

/// The end of a key whose start was cut off, as by `tail`.
pub const FOOTER: Rule = Rule { cues: &["END "], read: up_to_footer };

/// `-----BEGIN` in base64, as kubeconfig files and Kubernetes' secrets hold keys.
pub const ENCODED: Rule = Rule {
    cues: &["LS0tLS1CRUdJTi"],
    read: |scan, cue| {
        let encoded = run(&scan.text[cue.start..], "+/=");
        if decoded(head(encoded, 48)).is_some_and(|header| header.contains("PRIVATE")) {
            scan.add(PRIVATE_KEY, cue.start..cue.start, cue.start..cue.start + encoded.len());
        }
        cue.start + encoded.len()
    },
};

pub const PUTTY: Rule = Rule {
    cues: &["Private-Lines: "],
    read: |scan, cue| {
        let rest = &scan.text[cue.end..];
        let Some(body) = after_line_break(&rest[line(rest).len()..]) else { return 0 };
        let start = offset(scan.text, body);
        match base64_lines(body) {
            0 => 0,
            length => scan.add(PRIVATE_KEY, start..start, start..start + length),
        }
    },
};

/// Code that handles keys has their header and footer too, but no such run of base64 between them.
const MIN_KEY_LINE: usize = 16;
/// An RSA key of 16,384 bits takes 13 KB.
const MAX_KEY_BYTES: usize = 32 << 10;

/// The bytes of the label after `-----BEGIN ` or `-----END `, if it is that of a private key.
fn label(text: &str, cue: &Range<usize>) -> Option<Range<usize>> {
    if !text[..cue.start].ends_with("-----") {
        return None;
    }
    let label = run(head(&text[cue.end..], 64), " ");
    let end = cue.end + label.len();
    if label.contains("PRIVATE KEY") && text[end..].starts_with("-----") { Some(cue.end..end) } else { None }
}

/// A key runs to its footer. Where that is missing, it runs as far as base64 and line breaks do.
fn from_header(scan: &mut Scan<'_>, cue: Range<usize>) -> usize {
    let Some(label) = label(scan.text, &cue) else { return 0 };
    let start = label.end + "-----".len();
    let rest = &scan.text[start..];
    let footer_end = head(rest, MAX_KEY_BYTES).find("-----END ").map(|at| {
        let name_end = at + "-----END ".len() + run(&rest[at + "-----END ".len()..], " ").len();
        name_end + if rest[name_end..].starts_with("-----") { "-----".len() } else { 0 }
    });
    let body = &rest[..footer_end.unwrap_or_else(|| base64_lines(rest))];
    if base64_runs(body).next().is_some() {
        scan.add(PRIVATE_KEY, label, cue.start - "-----".len()..start + body.len());
    }
    start + body.len()
}

fn up_to_footer(scan: &mut Scan<'_>, cue: Range<usize>) -> usize {
    // This is compiled only for a text that has a key's footer.
    static LAST_LINES: LazyLock<Regex> = LazyLock::new(|| {
        let line_break = r"(?:[ \t\r\n]|\\+[nr])+(?:[0-9]+(?:\t|→|\\t))?";
        Regex::new(&format!("(?:[A-Za-z0-9+/=]{{40,}}{line_break})+(?:[A-Za-z0-9+/=]+{line_break})?-----$"))
            .expect("the rule is valid")
    });
    let Some(label) = label(scan.text, &cue) else { return 0 };
    if let Some(body) = LAST_LINES.find(&scan.text[..cue.start]) {
        scan.add(PRIVATE_KEY, label.clone(), body.start()..label.end + "-----".len());
    }
    0
}

/// The length of the lines of base64 at the start of a text. They may be indented, numbered or part of a diff.
fn base64_lines(text: &str) -> usize {
    let mut end = 0;
    loop {
        let mut rest = text[end..].trim_start_matches([' ', '\t']);
        while let Some(next_line) = after_line_break(rest) {
            rest = after_line_number(next_line).trim_start_matches([' ', '\t']);
        }
        let rest = rest.strip_prefix('-').unwrap_or(rest);
        match run(rest, "+/=").len() {
            length @ MIN_KEY_LINE.. => end = offset(text, rest) + length,
            _ => return end,
        }
    }
}

/// The full lines of a key's body, which are the same however its lines are broken, numbered or escaped.
pub fn base64_runs(key: &str) -> impl Iterator<Item = &str> {
    let runs = key.split("\\n").flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c)));
    runs.filter(|run| run.len() >= MIN_KEY_LINE)
}
