//! The `sha256-base64url-c14n` digests, bit for bit as Tiinex's own JavaScript computes them. That
//! is why white space is spelled out here, and why code fences mean nothing.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use super::footer;
use crate::formats::decode::Decoded;

#[derive(Debug)]
pub struct Digests {
    /// Of everything above the footer.
    pub v1: String,
    /// Of the whole file apart from the seal's value. `None` when there is no one seal to leave out.
    pub v2: Option<String>,
    /// What v1 meant until June 2026: all but the last line.
    pub legacy: String,
}

impl Digests {
    /// `seal_line` is the line of the seal's `Value`.
    pub(super) fn of(decoded: &Decoded<'_>, seal_line: Option<u32>) -> Self {
        // A UTF-8 mark is hashed. Other encodings have no digest of their own: they get their text's.
        let text = canonical(&decoded.text, decoded.bom && decoded.encoding == encoding_rs::UTF_8);
        let above = above_footer(&text);
        let shared = Sha256::new_with_prefix(above);
        // All three digests nearly always start with the same text, which is hashed once.
        let hash = |start: &str| match start.get(above.len()..) {
            Some(further) => shared.clone().chain_update(further),
            None => Sha256::new_with_prefix(start),
        };
        let around_seal = seal_line.and_then(|line| without_value(&text, line));
        let v2 = around_seal.map(|(before, after)| encode(hash(before).chain_update(after)));
        let legacy = encode(hash(&text[..text.rfind('\n').unwrap_or(0)]));
        Self { v1: encode(shared), v2, legacy }
    }
}

/// Whether v1 stops at this line.
pub(super) fn is_footer_heading(line: &str) -> bool {
    line.trim_matches(is_wide_space) == footer::HEADING
}

/// The text with LF line endings, and with no white space at the end of a line or of the whole.
fn canonical(text: &str, bom: bool) -> String {
    let mut canonical = String::with_capacity(text.len() + 3);
    if bom {
        canonical.push('\u{feff}');
    }
    let mut start = 0;
    // 0xE2 opens U+2028 and U+2029, which JavaScript's `$` takes for the end of a line.
    for at in memchr::memchr3_iter(b'\n', b'\r', 0xe2, text.as_bytes()) {
        let ending = ["\n", "\r\n", "\r", "\u{2028}", "\u{2029}"].into_iter().find(|end| text[at..].starts_with(end));
        if let Some(ending) = ending.filter(|_| at >= start) {
            canonical.push_str(text[start..at].trim_end_matches([' ', '\t']));
            canonical.push_str(if ending.is_ascii() { "\n" } else { ending });
            start = at + ending.len();
        }
    }
    canonical.push_str(&text[start..]);
    canonical.truncate(canonical.trim_end_matches(is_wide_space).len());
    canonical
}

/// JavaScript's white space. Rust's has U+0085 and lacks U+FEFF.
fn is_wide_space(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}')
}

fn above_footer(canonical: &str) -> &str {
    let mut start: usize = 0;
    for line in canonical.split('\n') {
        if is_footer_heading(line) {
            return &canonical[..start.saturating_sub(1)];
        }
        start += line.len() + 1;
    }
    canonical
}

/// What comes before and after the value on a line. The blanks after `Value:` are hashed.
fn without_value(canonical: &str, number: u32) -> Option<(&str, &str)> {
    let start = memchr::memchr_iter(b'\n', canonical.as_bytes()).nth(number.checked_sub(2)? as usize)? + 1;
    let line = canonical[start..].split('\n').next()?;
    let value = line.split_once(':')?.1.trim_start_matches([' ', '\t']);
    let end = start + line.len();
    Some((&canonical[..end - value.len()], &canonical[end..]))
}

fn encode(hasher: Sha256) -> String {
    URL_SAFE_NO_PAD.encode(hasher.finalize())
}

#[cfg(test)]
mod tests {
    use super::canonical;
    use crate::formats::trace::parse;

    const BASE: &str = "# Continuity Context\n\n- Envelope Schema: tiinex.root.v1\n- Current\n  \
        - Current Schema: tiinex.topic.v1\n  - Created At: 2026-01-02 03:04:05\n\n---\n\n# T\n\nBody.\n\n---\n\n\
        # Continuity Integrity\n\n- sha256-base64url-c14n-v2\n  - Towards: self\n  - Value: X\n";
    const V1: &str = "xf37qRjH1eC2Wk4avDnS4JMwZl-7OHxDGR7zurfpIug";
    const V2: &str = "TIq5m2iWlmbAKzKlmxUCPII0BPXMRE287VVu183km08";

    #[track_caller]
    fn check(text: &str, v1: &str, v2: &str) {
        let digests = parse(text.as_bytes()).digests;
        assert_eq!((&*digests.v1, digests.v2.as_deref().unwrap_or("none")), (v1, v2), "{text:?}");
    }

    #[test]
    fn line_endings_and_trailing_space_change_nothing() {
        check(BASE, V1, V2);
        check(&BASE.replace('\n', "\r\n"), V1, V2);
        check(&BASE.replace('\n', "\r"), V1, V2);
        check(BASE.trim_end(), V1, V2);
        check(&BASE.replace("Body.", "Body. \t"), V1, V2);
        check(&format!("{BASE}\u{a0}\u{feff}"), V1, V2);
    }

    #[test]
    fn the_blanks_before_the_value_are_hashed() {
        check(&BASE.replace(": X", ":X"), V1, "9Hz_O3kvbBIxR764pc8YVuK3RuGCzVn05hRV-fy3_vg");
        check(&BASE.replace(": X", ": "), V1, "9Hz_O3kvbBIxR764pc8YVuK3RuGCzVn05hRV-fy3_vg");
        check(&BASE.replace(": X", ":  X"), V1, "ovCTFfQxCssBLih4ee_9g2rxcCTp7u204FTKYjtjBrc");
    }

    #[test]
    fn other_changes_show() {
        check(&format!("{BASE}\u{85}"), V1, "QGn9VYeqDr8BMKjBe8EsZqojiATr4au2q3Ic11L3qw4");
        check(
            &format!("\u{feff}{BASE}"),
            "qmTFu7lXPCjfdsLmxx_0WFopp5LRk1rHrN1nwq-bl7Y",
            "UTNfnkmr9_CEg2uU2WtuQdCcYPfdR86Pbds-OkdiblE",
        );
        check(
            &BASE.replace("Body.", "Body.\u{a0}"),
            "-N9yVwrQjxFftpvEs6iYs0la4kgyAA1slT8857O7_CE",
            "OPRMI4jsuGAcNgloqB6_BVNrTjV6FLZGoZcSsFcl6vc",
        );
        check(
            &BASE.replace("Body.", "    # Continuity Integrity\nBody."),
            "-Mb9qk1gBuz-5DnM-ik7LV8PibUJvWINIs64aNrFjF0",
            "rJg75ZCOjssgylpVpfKg7IX7nYbJtNduS_IAL5Ra38s",
        );
        let unsealed = &BASE[..BASE.find("# Continuity Integrity").unwrap()];
        check(unsealed, "QzIDN-gx8XHMLPoqOmXxlwrcxfO59JKwHK9pwMTGRDs", "none");
    }

    #[test]
    fn the_withdrawn_meaning_drops_the_last_line() {
        assert_eq!(parse(BASE.as_bytes()).digests.legacy, "kykS5Dp_ug58b6ifsbGK7rgFVGm66NQgqd7G5mJCfAQ");
    }

    #[test]
    fn unicode_separators_end_blanks_but_not_lines() {
        assert_eq!(canonical("a \u{2028}b\t\u{2029}— \r\n\rc", false), "a\u{2028}b\u{2029}—\n\nc");
    }
}
