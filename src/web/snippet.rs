//! A hit's snippet as a page shows it, and what the page that it opens needs in order to find it again.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::{is_stop_word, stands_alone};

/// Each group is Markdown's own punctuation. A snippet is cut from anywhere and put on one line, so no parser can
/// read it, and either half of a pair may be missing.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (```+[a-z]*|`+)
      | \*\*/ | /\*\* | \w\*\*\w | \ \*\*\  # globs and powers
      | (\*\*|~~)
      | (!?\[) [^\[\]]* (\]\([^)\s]*\)?)
      | (\]\([^)\s]*\)?)
      | \B(\*) \w[^*]*\w (\*)\B
      | (?:^|\B) (\#{1,6}\ |-\ \[[\ x]\]\ )
      | ^(>\ |[-*]\ )
      | (\|?(?:\ ?:?-{2,}:?\ ?\|)+)
      | \ (-{3,}\ )";
    Regex::new(pattern).expect("the pattern is valid")
});

/// What may stand between the words of a phrase, as in ``not a `git` repository``.
const BETWEEN_WORDS: [char; 3] = [' ', '`', '*'];

/// A line of Markdown, such as a title that was taken from a prompt, without its punctuation.
pub fn without_markup(text: &str) -> String {
    pieces(text, &[], true).concat()
}

/// The text in pieces, of which every second one matched.
pub fn pieces(text: &str, highlights: &[Range<usize>], is_markdown: bool) -> Vec<String> {
    let mut dropped: Vec<Range<usize>> = Vec::new();
    if is_markdown {
        for found in MARKUP.captures_iter(text) {
            dropped.extend(found.iter().skip(1).flatten().map(|group| group.range()));
        }
        // A match in a link's address is the reason for the hit.
        dropped.retain(|bytes| !highlights.iter().any(|it| bytes.start <= it.start && it.end <= bytes.end));
    }
    let mut pieces = vec![String::new()];
    for (at, character) in text.char_indices().filter(|(at, _)| !dropped.iter().any(|bytes| bytes.contains(at))) {
        if highlights.iter().any(|bytes| bytes.contains(&at)) != (pieces.len() % 2 == 0) {
            pieces.push(String::new());
        }
        pieces.last_mut().into_iter().for_each(|piece| piece.push(character));
    }
    pieces
}

/// The matches as whole words, with neighbours joined into a phrase. A word such as "a" counts only within a
/// phrase, unless nothing else matched.
pub fn whole_words(text: &str, highlights: &[Range<usize>]) -> Vec<Range<usize>> {
    let is_in_word = |character: char| character.is_alphanumeric() && !stands_alone(character);
    let mut runs: Vec<Range<usize>> = Vec::new();
    for bytes in highlights {
        let (before, matched, after) = (&text[..bytes.start], &text[bytes.clone()], &text[bytes.end..]);
        let before = if matched.starts_with(is_in_word) { before.trim_end_matches(is_in_word) } else { before };
        let after = if matched.ends_with(is_in_word) { after.trim_start_matches(is_in_word) } else { after };
        let (start, end) = (before.len(), text.len() - after.len());
        match runs.last_mut() {
            Some(last) if start <= last.end || text[last.end..start].trim_matches(BETWEEN_WORDS).is_empty() => {
                last.end = end
            }
            _ => runs.push(start..end),
        }
    }
    if runs.iter().any(|bytes| is_telling(&text[bytes.clone()])) {
        runs.retain(|bytes| is_telling(&text[bytes.clone()]));
    }
    runs
}

/// What to mark where the hit opens: its matches, and the words of the question that its snippet had no room for.
pub fn phrases(text: &str, matches: &[Range<usize>], question: &str) -> Vec<String> {
    let asked = question.split_whitespace().map(|word| word.trim_matches(|it: char| !it.is_alphanumeric()));
    let matched = matches.iter().map(|bytes| &text[bytes.clone()]);
    let mut phrases: Vec<String> =
        matched.chain(asked.filter(|word| is_telling(word))).map(|phrase| words_of(phrase).join(" ")).collect();
    phrases.sort_unstable();
    phrases.dedup();
    phrases
}

fn is_telling(phrase: &str) -> bool {
    !words_of(phrase).iter().all(|word| is_stop_word(word))
}

fn words_of(phrase: &str) -> Vec<String> {
    phrase.split(BETWEEN_WORDS).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_loses_its_punctuation_and_code_keeps_its_own() {
        for (text, expected) in [
            ("## Plan **Issue:** run `make` *now*", "Plan Issue: run make now"),
            ("…ee [the guide](https://a.example) and [th…", "…ee the guide and [th…"),
            ("| a | b | |---|--:| ```sh ls ```", "| a | b |   ls "),
            ("src/**/*.rs, 2 ** 8, __init__, C# and #12", "src/**/*.rs, 2 ** 8, __init__, C# and #12"),
        ] {
            assert_eq!(without_markup(text), expected);
        }
        assert_eq!(pieces("**a** [b](fox) fox", &[10..13, 15..18], true), ["a b](", "fox", ") ", "fox"]);
    }

    #[test]
    fn whole_words_are_marked_and_small_ones_only_in_a_phrase() {
        let text = "a fatal: not a git repository in parseFile";
        let matches = whole_words(text, &[0..1, 9..12, 13..14, 15..18, 19..29, 38..42]);
        assert_eq!(phrases(text, &matches, "a \"Hook\""), ["hook", "not a git repository", "parsefile"]);
        assert_eq!(whole_words(text, &[0..1, 9..12]), [0..1, 9..12]);
    }
}
