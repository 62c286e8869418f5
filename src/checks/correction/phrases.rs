//! Finding many short phrases in a text, word by word.
//!
//! Regular expressions for the same phrases take milliseconds to compile, which every query after a new prompt would
//! pay. A phrase here is a row of slots, as in `^ that/this is/was still? * wrong $`:
//!
//! | Slot | Matches |
//! |---|---|
//! | `a/b` | Either word |
//! | `-ing` | Any word with that ending |
//! | `a/b?` | Either word, or none |
//! | `*` | Up to three words of one clause |
//! | `^` | The start of a sentence, after words such as "hmm" and "ok" |
//! | `$` | The end of a clause |

use foldhash::HashMap;

use crate::text::is_listed;

const MAX_SKIPPED_WORDS: usize = 3;
const FILLERS: &str =
    ", _ actually ah also and but erm hey hm hmm hmmm no now oh ok okay please so sorry ugh um wait well yeah yes";
/// These turn the phrase after them into a supposition, as in "check whether you missed one".
const CONDITIONS: &str = "anything case check ensure if once sure unless until verify when whenever whether";

/// A text in lower case and without apostrophes, with `.` for the end of a sentence, `,` for that of a clause, and
/// `_` for whatever it quotes or attaches, as `[Image #1]`. Spaces separate these and its words.
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = String::with_capacity(text.len() + 16);
        for line in text.split("```").step_by(2).flat_map(str::lines).filter(|line| !line.starts_with('>')) {
            let mut rest = line;
            while let Some(character) = rest.chars().next() {
                rest = &rest[character.len_utf8()..];
                let is_inside_word = rest.starts_with(char::is_alphanumeric);
                match character {
                    '\'' | '’' => {}
                    '"' | '`' | '“' | '[' => {
                        let closing = match character {
                            '“' => '”',
                            '[' => ']',
                            same => same,
                        };
                        if let Some((_, after)) = rest.split_once(closing) {
                            words.push_str(" _ ");
                            rest = after;
                        }
                    }
                    '.' | '!' | '?' if !is_inside_word => words.push_str(" . "),
                    ',' | ';' | ':' | '-' | '—' if !is_inside_word => words.push_str(" , "),
                    _ if character.is_alphanumeric() => words.extend(character.to_lowercase()),
                    _ => words.push(' '),
                }
            }
            words.push_str(" . ");
        }
        Self(words)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

enum Slot {
    OneOf(Vec<&'static str>),
    Optional(Vec<&'static str>),
    Gap,
    End,
}

struct Phrase<T> {
    opens_sentence: bool,
    /// Those after the first word.
    slots: Vec<Slot>,
    /// `None` for an exception.
    meaning: Option<T>,
}

/// Phrases, each with what it means.
pub struct Phrases<T> {
    phrases: Vec<Phrase<T>>,
    by_first_word: HashMap<&'static str, Vec<usize>>,
}

impl<T: Copy> Phrases<T> {
    /// The first slot of a phrase, after any `^`, has to be whole words that are not optional. In a clause that has
    /// one of the `exceptions`, no phrase counts.
    pub fn new(lists: &[(T, &[&'static str])], exceptions: &[&'static str]) -> Self {
        let (mut phrases, mut by_first_word) = (Vec::new(), HashMap::<_, Vec<_>>::default());
        for (meaning, list) in lists.iter().map(|&(meaning, list)| (Some(meaning), list)).chain([(None, exceptions)]) {
            for written in list {
                let mut slots = written.trim_start_matches('^').split_whitespace();
                for word in slots.next().unwrap_or_default().split('/') {
                    by_first_word.entry(word).or_default().push(phrases.len());
                }
                let slots = slots.map(Slot::of).collect();
                phrases.push(Phrase { opens_sentence: written.starts_with('^'), slots, meaning });
            }
        }
        Self { phrases, by_first_word }
    }

    /// The meaning of each phrase that the text has, other than as a supposition.
    pub fn find(&self, text: &Words) -> Vec<T> {
        let words: Vec<&str> = text.0.split_ascii_whitespace().collect();
        let (mut found, mut clause) = (Vec::new(), 0);
        for (at, word) in words.iter().enumerate() {
            clause += usize::from(is_mark(word) || matches!(*word, "and" | "but"));
            for &index in self.by_first_word.get(word).into_iter().flatten() {
                let (phrase, before) = (&self.phrases[index], &words[..at]);
                if matches(&phrase.slots, &words[at + 1..])
                    && (!phrase.opens_sentence || opens_sentence(before))
                    && !is_supposed(before)
                {
                    found.push((clause, phrase.meaning));
                }
            }
        }
        let is_excepted = |own: usize| found.iter().any(|(clause, meaning)| *clause == own && meaning.is_none());
        found.iter().filter(|(clause, _)| !is_excepted(*clause)).filter_map(|&(_, meaning)| meaning).collect()
    }
}

impl Slot {
    fn of(written: &'static str) -> Self {
        match (written, written.strip_suffix('?')) {
            ("*", _) => Self::Gap,
            ("$", _) => Self::End,
            (_, Some(words)) => Self::Optional(words.split('/').collect()),
            (words, None) => Self::OneOf(words.split('/').collect()),
        }
    }
}

fn matches(slots: &[Slot], words: &[&str]) -> bool {
    let Some((slot, later)) = slots.split_first() else { return true };
    let fits = |word: &str, choice: &str| choice.strip_prefix('-').map_or(word == choice, |end| word.ends_with(end));
    let takes = |choices: &[&str]| {
        words.first().is_some_and(|word| choices.iter().any(|choice| fits(word, choice))) && matches(later, &words[1..])
    };
    match slot {
        Slot::OneOf(choices) => takes(choices),
        Slot::Optional(choices) => takes(choices) || matches(later, words),
        Slot::End => words.first().is_none_or(|word| is_mark(word)),
        Slot::Gap => {
            let most = words.iter().take(MAX_SKIPPED_WORDS).take_while(|word| !is_mark(word)).count();
            (0..=most).any(|skipped| matches(later, &words[skipped..]))
        }
    }
}

fn is_mark(word: &str) -> bool {
    matches!(word, "." | ",")
}

fn opens_sentence(before: &[&str]) -> bool {
    before.iter().rev().take_while(|word| **word != ".").all(|word| is_listed(word, FILLERS))
}

fn is_supposed(before: &[&str]) -> bool {
    before.iter().rev().take_while(|word| !is_mark(word)).take(3).any(|word| is_listed(word, CONDITIONS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_in_the_persons_own_words() {
        let phrases =
            Phrases::new(&[(1, &["^ thats/its still? wrong $"]), (2, &["you * broke", "not -ing"])], &["no longer"]);
        for (text, expected) in [
            ("Hmm, that’s wrong. You really just broke it", &[1, 2][..]),
            ("Done. It's still wrong, sadly", &[1]),
            ("I fear that's wrong", &[]),
            ("that's wrong enough", &[]),
            ("thank you, Bo broke it", &[]),
            ("check if you broke it", &[]),
            ("[Image #1] that's wrong, it is not loading", &[1, 2]),
            ("you no longer broke it", &[]),
            ("it no longer hangs but you broke it", &[2]),
            ("print \"you broke it\"\n> you broke it\n```\nyou broke it", &[]),
        ] {
            assert_eq!(phrases.find(&Words::of(text)), expected, "{text}");
        }
    }
}
