//! The one pass over a text. Each rule names its cues, the words without which it cannot match, and reads the text
//! only around those.
//!
//! Every command masks, and most take a few milliseconds in all. So the table of cues is built by the compiler,
//! where regexes or an Aho-Corasick automaton would be built at each start.

use std::ops::Range;

use super::{Secret, arguments, files, headers, keys, named, tokens, urls};

/// Cues of at least three bytes, which match in any case, and what reads the text at one of them. It returns the
/// offset before which it need not be called again, so that no text is read over and over.
pub struct Rule {
    pub cues: &'static [&'static str],
    pub read: fn(&mut Scan<'_>, Range<usize>) -> usize,
}

const RULES: &[Rule] = &[
    tokens::TOKEN,
    tokens::WEBHOOK,
    keys::HEADER,
    keys::FOOTER,
    keys::ENCODED,
    keys::PUTTY,
    urls::USER_INFO,
    urls::GO_DSN,
    urls::SIGNATURE,
    headers::AUTHORIZATION,
    headers::COOKIE,
    arguments::OPTION,
    arguments::PIPED,
    arguments::IDENTIFIED_BY,
    arguments::LOGIN_PAIR,
    arguments::ORACLE,
    files::KUBERNETES_SECRET,
    files::PGPASS,
    files::COOKIE_JAR,
    named::NAME,
];

pub struct Scan<'a> {
    pub text: &'a str,
    found: Vec<Secret>,
}

impl Scan<'_> {
    /// Notes a secret, and returns its end.
    pub fn add(&mut self, kind: &'static str, label: Range<usize>, bytes: Range<usize>) -> usize {
        let end = bytes.end;
        self.found.push(Secret { kind, label, bytes });
        end
    }
}

/// What each rule finds. One secret can be found by several.
pub fn scan(text: &str) -> Vec<Secret> {
    let mut scan = Scan { text, found: Vec::new() };
    let mut resume_at = [0; RULES.len()];
    let bytes = text.as_bytes();
    let mut from = 0;
    while let Some(at) = next_candidate(bytes, from) {
        for start in at.saturating_sub(1)..=at {
            let mut number = TABLE.first[slot(bytes[start], bytes[start + 1], bytes[start + 2])];
            while number != 0 {
                let Cue { word, rule, next } = TABLE.cues[usize::from(number)];
                let cue = start..start + word.len();
                let is_there = bytes.get(cue.clone()).is_some_and(|found| found.eq_ignore_ascii_case(word));
                if is_there && start >= resume_at[rule] {
                    resume_at[rule] = (RULES[rule].read)(&mut scan, cue);
                }
                number = next;
            }
        }
        from = at + 2;
    }
    scan.found
}

/// The next offset at which, or one byte before which, a cue may start. Most of the time is spent here, so it looks
/// at every second offset only.
fn next_candidate(bytes: &[u8], from: usize) -> Option<usize> {
    let mut rest = &bytes[from..];
    while let [a, b, ref after @ ..] = *rest {
        let [c, ..] = *after else { break };
        if TABLE.is_near_start[slot(a, b, c)] {
            return Some(bytes.len() - rest.len());
        }
        rest = after;
    }
    None
}

const SLOTS: usize = 1 << 15;

/// A hash of three bytes that is the same for capitals and small letters: the five low bits of each.
const fn slot(a: u8, b: u8, c: u8) -> usize {
    (a as usize & 31) | (b as usize & 31) << 5 | (c as usize & 31) << 10
}

#[derive(Clone, Copy)]
struct Cue {
    word: &'static [u8],
    rule: usize,
    /// The next cue with the same slot.
    next: u8,
}

/// A hash table with chains. Cues are numbered from 1, and 0 stands for none.
struct Table {
    /// Set for the three bytes from a cue's first on, and from its second on.
    is_near_start: [bool; SLOTS],
    first: [u8; SLOTS],
    cues: [Cue; 256],
}

static TABLE: Table = {
    let mut table =
        Table { is_near_start: [false; SLOTS], first: [0; SLOTS], cues: [Cue { word: &[], rule: 0, next: 0 }; 256] };
    let (mut rule, mut number) = (0, 0);
    while rule < RULES.len() {
        let mut index = 0;
        while index < RULES[rule].cues.len() {
            let word = RULES[rule].cues[index].as_bytes();
            // Any byte can follow a cue of three.
            let mut fourth = 0;
            while fourth < 32 {
                table.is_near_start[slot(word[1], word[2], if word.len() > 3 { word[3] } else { fourth })] = true;
                fourth += 1;
            }
            let slot = slot(word[0], word[1], word[2]);
            table.is_near_start[slot] = true;
            number += 1;
            table.cues[number as usize] = Cue { word, rule, next: table.first[slot] };
            table.first[slot] = number;
            index += 1;
        }
        rule += 1;
    }
    table
};

/// The cues of a table whose rows each start with one.
pub const fn cues_of<T, const N: usize>(rows: &[(&'static str, T)]) -> [&'static str; N] {
    let (mut cues, mut index) = ([""; N], 0);
    while index < N {
        cues[index] = rows[index].0;
        index += 1;
    }
    cues
}
