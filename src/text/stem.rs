//! English stems, by which a query finds the other forms of a word.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};

/// Shorter words have no ending to lose, and longer ones are names or data.
const STEMMED_LENGTHS: std::ops::RangeInclusive<usize> = 3..=24;

/// Whether a token could be an English word with an ending.
pub fn may_have_stem(token: &[u8]) -> bool {
    STEMMED_LENGTHS.contains(&token.len()) && token.iter().all(u8::is_ascii_lowercase)
}

/// The Snowball stem of a folded word. Any other token is its own stem.
pub fn stem(word: &str) -> Cow<'_, str> {
    if may_have_stem(word.as_bytes()) { Stemmer::create(Algorithm::English).stem(word) } else { word.into() }
}

#[cfg(test)]
mod tests {
    use super::stem;

    #[test]
    fn forms_share_a_stem_and_look_alikes_do_not() {
        for (one, other) in [("retry", "retries"), ("skip", "skipped"), ("cache", "caching"), ("api", "apis")] {
            assert_eq!(stem(one), stem(other));
        }
        for (one, other) in [("not", "noted"), ("news", "new"), ("string", "str")] {
            assert_ne!(stem(one), stem(other));
        }
    }
}
