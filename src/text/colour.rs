//! A terminal's control sequences, such as the colour `ESC [1;31m`. Tools' output is full of them.

use std::borrow::Cow;

const ESCAPE: u8 = 0x1b;
/// No real sequence has more parameters than this, and a stray `ESC [` must not swallow a long number.
const MAX_PARAMETER_BYTES: usize = 64;

/// The length of the sequence that these bytes start with.
pub fn sequence_length(bytes: &[u8]) -> Option<usize> {
    let rest = bytes.strip_prefix(&[ESCAPE, b'['])?;
    let parameters = rest.iter().take(MAX_PARAMETER_BYTES).take_while(|byte| matches!(byte, b'0'..=b'?')).count();
    match rest.get(parameters) {
        Some(b'@'..=b'~') => Some(2 + parameters + 1),
        _ => None,
    }
}

/// The text without its sequences. Every line keeps its number.
pub fn strip(text: &str) -> Cow<'_, str> {
    let (mut kept, mut done) = (String::new(), 0);
    for at in memchr::memchr_iter(ESCAPE, text.as_bytes()) {
        if let Some(length) = sequence_length(&text.as_bytes()[at..]) {
            kept.push_str(&text[done..at]);
            done = at + length;
        }
    }
    if done == 0 { text.into() } else { (kept + &text[done..]).into() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_sequences_are_dropped() {
        for (text, expected) in [
            ("\x1b[1;31mred\x1b[m", "red"),
            ("\x1b[?25l\x1b[2Kone\ntwo\x1b[K", "one\ntwo"),
            ("\x1b[31\nm \x1b]0;title\x07 \x1b[", "\x1b[31\nm \x1b]0;title\x07 \x1b["),
        ] {
            assert_eq!(super::strip(text), expected);
        }
    }
}
