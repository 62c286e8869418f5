//! Splitting text into words and bigrams. Every byte that is indexed passes through here, so ASCII
//! takes a path of its own.

use std::ops::Range;

use super::{ascii, colour, fold};

/// A longer word is cut. This is the length of a SHA-256 in hex.
const MAX_WORD_LENGTH: usize = 64;
/// A longer run is data rather than a name, and has no bigrams.
const MAX_NAME_LENGTH: usize = 48;

/// Both streams of some text, each token followed by a space.
#[derive(Default)]
pub struct Analysis {
    pub words: Vec<u8>,
    pub bigrams: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Word,
    /// Words with the marks that join, lead or follow them.
    Bigram,
    /// A part of a word in camel case. It is indexed among the bigrams.
    Part,
    /// Two such parts in a row, as `github` is in `GitHubActions`.
    Pair,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub stream: Stream,
    pub text: String,
    /// In the text that was analysed.
    pub bytes: Range<usize>,
}

/// The tokens of a text, with where each stands.
pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    Analysis::default().scan(text, |stream, token, bytes| {
        tokens.push(Token { stream, text: String::from_utf8_lossy(token).into_owned(), bytes });
    });
    tokens
}

/// A word that has been added.
#[derive(Clone)]
struct Word {
    bytes: Range<usize>,
    folded: Range<usize>,
}

impl Analysis {
    /// Appends a text's tokens, and gives the number of its words.
    pub fn add(&mut self, text: &str) -> usize {
        self.scan(text, |_, _, _| {})
    }

    /// The same, showing `seen` each token with its stream and where it stands.
    pub fn scan(&mut self, text: &str, mut seen: impl FnMut(Stream, &[u8], Range<usize>)) -> usize {
        self.words.reserve(text.len() + 1);
        let (mut at, mut count) = (0, 0);
        let mut previous: Option<Word> = None;
        while let Some(start) = next_start(text, at) {
            let first = self.words.len();
            let (end, cased) = self.push_word(text, start);
            at = end;
            if self.words.len() == first {
                continue;
            }
            let word = Word { bytes: start..end, folded: first..self.words.len() };
            seen(Stream::Word, &self.words[word.folded.clone()], word.bytes.clone());
            self.words.push(b' ');
            count += 1;
            if end - start <= MAX_NAME_LENGTH {
                if cased {
                    self.push_parts(text, &word, &mut seen);
                }
                if start > 0 && text.as_bytes()[start - 1] != b' ' {
                    self.push_bigram(text, previous.as_ref(), &word, &mut seen);
                }
                if matches!(text.as_bytes().get(end), Some(b'+' | b'#')) {
                    self.push_suffixed(text, &word, &mut seen);
                }
            }
            previous = Some(word);
        }
        count
    }

    /// Appends the word at `start`. Gives its end, and whether it may have a capital after its start.
    #[inline(always)]
    fn push_word(&mut self, text: &str, start: usize) -> (usize, bool) {
        let bytes = text.as_bytes();
        let first = self.words.len();
        let (length, capitals) = ascii::push_run(&bytes[start..], &mut self.words);
        let end = start + length;
        if bytes.get(end).is_some_and(|byte| !byte.is_ascii()) && !text[end..].starts_with(is_drawing) {
            self.words.truncate(first);
            return self.push_unicode_word(text, start);
        }
        // In `2026-06-29T10:00` the day and the hour are two words.
        if let [b'0'..=b'9', b'0'..=b'9', b'T' | b't', b'0'..=b'9', b'0'..=b'9'] = bytes[start..end]
            && bytes[..start].ends_with(b"-")
        {
            self.words.truncate(first + 2);
            return (start + 2, false);
        }
        self.words.truncate(first + MAX_WORD_LENGTH);
        (end, capitals)
    }

    #[inline(never)]
    fn push_unicode_word(&mut self, text: &str, start: usize) -> (usize, bool) {
        let rest = &text[start..];
        let alone = rest.starts_with(fold::stands_alone);
        let goes_on =
            |c| if alone { fold::clings(c) } else { fold::is_letter(c) || (fold::clings(c) && !fold::stands_alone(c)) };
        let length = rest.char_indices().skip(1).find(|&(_, c)| !goes_on(c)).map_or(rest.len(), |(at, _)| at);
        let word = &rest[..rest.floor_char_boundary(length.min(MAX_WORD_LENGTH * 4))];
        let first = self.words.len();
        if alone {
            fold::push_syllable(word, &mut self.words)
        } else {
            fold::push_word(word, &mut self.words)
        }
        let folded = String::from_utf8_lossy(&self.words[first..]);
        self.words.truncate(first + folded.floor_char_boundary(MAX_WORD_LENGTH));
        (start + length, !alone)
    }

    /// `parseHTTPHeader` has the parts `parse`, `http` and `header`.
    fn push_parts(&mut self, text: &str, word: &Word, seen: &mut impl FnMut(Stream, &[u8], Range<usize>)) {
        let bytes = text.as_bytes();
        let Range { start, end } = word.bytes;
        let name = &bytes[start..end];
        // A random id has capitals all over, and no parts that anyone would type.
        if name[0].is_ascii_digit() || name.iter().filter(|byte| byte.is_ascii_digit()).count() > 4 {
            return;
        }
        let lower = |at: usize| at < end && bytes[at].is_ascii_lowercase();
        // `IDs` is one part, and so is `SHA256SUM`.
        let ends_acronym = |at: usize| lower(at + 1) && (bytes[at + 1] != b's' || lower(at + 2));
        let starts_part = |&at: &usize| bytes[at].is_ascii_uppercase() && (lower(at - 1) || ends_acronym(at));
        let mut bounds = [start; MAX_NAME_LENGTH + 1];
        let inner = (start + 1..end).filter(starts_part).chain([end]);
        let count = bounds[1..].iter_mut().zip(inner).map(|(bound, at)| *bound = at).count();
        for (stream, width) in [(Stream::Part, 1), (Stream::Pair, 2)] {
            let parts = bounds[..=count].windows(width + 1).map(|window| window[0]..window[width]);
            for part in parts.filter(|part| (2..name.len()).contains(&part.len())) {
                let first = self.bigrams.len();
                match &text[part.clone()] {
                    part if part.is_ascii() => self.bigrams.extend(part.bytes().map(|byte| byte.to_ascii_lowercase())),
                    part => fold::push_word(part, &mut self.bigrams),
                }
                self.close_bigram(stream, first, part, seen);
            }
        }
    }

    /// `multi-agent` when only marks lie between the two words, else `--force` or `@app`.
    fn push_bigram(
        &mut self,
        text: &str,
        previous: Option<&Word>,
        word: &Word,
        seen: &mut impl FnMut(Stream, &[u8], Range<usize>),
    ) {
        let gap_start = previous.map_or(0, |previous| previous.bytes.end);
        let (mut marks, mut count, mut from) = ([0; 3], 0, word.bytes.start);
        for (c, slot) in text[gap_start..from].chars().rev().zip(marks.iter_mut().rev()) {
            let Some(mark) = fold::joiner(c) else { break };
            (*slot, count, from) = (mark, count + 1, from - c.len_utf8());
        }
        let left = previous.filter(|_| from == gap_start);
        let marks = &marks[marks.len() - count..];
        let meaningful = match left {
            Some(left) => count > 0 && left.bytes.len() <= MAX_NAME_LENGTH && !is_hex(&self.words[left.folded.clone()]),
            None => matches!(marks, [.., b'-' | b'.' | b'/' | b'@' | b'#' | b'_']),
        };
        if !meaningful || is_hex(&self.words[word.folded.clone()]) {
            return;
        }
        let first = self.bigrams.len();
        self.bigrams.extend_from_slice(left.map_or(&[], |left| &self.words[left.folded.clone()]));
        // Quotes and colons before a lone word are punctuation.
        let kept = if left.is_some() {
            0
        } else {
            marks.iter().rposition(|mark| b"':=".contains(mark)).map_or(0, |at| at + 1)
        };
        self.bigrams.extend_from_slice(&marks[kept..]);
        self.bigrams.extend_from_slice(&self.words[word.folded.clone()]);
        self.close_bigram(Stream::Bigram, first, left.map_or(from, |left| left.bytes.start)..word.bytes.end, seen);
    }

    /// `c++`, `c++17`, `f#`; but not `a+b` or `page#top`.
    fn push_suffixed(&mut self, text: &str, word: &Word, seen: &mut impl FnMut(Stream, &[u8], Range<usize>)) {
        let suffix: &[u8] = match &text.as_bytes()[word.bytes.end..] {
            [b'+', b'+', ..] => b"++",
            [b'#', rest @ ..] if word.bytes.len() == 1 && !rest.first().is_some_and(u8::is_ascii_alphanumeric) => b"#",
            _ => return,
        };
        let first = self.bigrams.len();
        self.bigrams.extend_from_slice(&self.words[word.folded.clone()]);
        self.bigrams.extend_from_slice(suffix);
        self.close_bigram(Stream::Bigram, first, word.bytes.start..word.bytes.end + suffix.len(), seen);
    }

    fn close_bigram(
        &mut self,
        stream: Stream,
        first: usize,
        bytes: Range<usize>,
        seen: &mut impl FnMut(Stream, &[u8], Range<usize>),
    ) {
        seen(stream, &self.bigrams[first..], bytes);
        self.bigrams.push(b' ');
    }
}

/// Where the next word starts.
#[inline(always)]
fn next_start(text: &str, mut at: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    loop {
        match *bytes.get(at)? {
            // The `T` of a timestamp, which `push_word` stopped at.
            b'T' | b't' if at > 0 && bytes[at - 1].is_ascii_digit() => at += 1,
            byte if byte.is_ascii_alphanumeric() => return Some(at),
            // A terminal's colour code would run into the word after it: `[31merror`.
            0x1b => at += colour::sequence_length(&bytes[at..]).unwrap_or(1),
            0..0x80 => at += 1,
            _ => match text[at..].chars().next()? {
                c if is_drawing(c) => at += c.len_utf8(),
                c if fold::is_letter(c) || fold::stands_alone(c) => return Some(at),
                c => at += c.len_utf8(),
            },
        }
    }
}

/// Arrows and the parts of boxes. Tools print one on every line, and Unicode's tables are slow to say that it is
/// no letter.
fn is_drawing(c: char) -> bool {
    matches!(c, '\u{2190}'..='\u{21ff}' | '\u{2500}'..='\u{25ff}')
}

/// A piece of a hash or a UUID. It is rare enough by itself, and its bigrams would each be a new term.
fn is_hex(word: &[u8]) -> bool {
    word.len() >= 4
        && word.iter().all(u8::is_ascii_hexdigit)
        && word.iter().any(u8::is_ascii_digit)
        && !word.iter().all(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use unicode_normalization::UnicodeNormalization;

    use super::*;

    fn streams(text: &str) -> String {
        let mut analysis = Analysis::default();
        analysis.add(text);
        let [words, bigrams] = [analysis.words, analysis.bigrams].map(|stream| String::from_utf8(stream).unwrap());
        format!("{words}| {bigrams}").trim_end().to_owned()
    }

    #[test]
    fn text_becomes_words_and_bigrams() {
        for (text, expected) in [
            ("Plain words.", "plain words |"),
            ("src/types/skill.ts", "src types skill ts | src/types types/skill skill.ts"),
            (r"src\a.rs", "src a rs | src/a a.rs"),
            ("/multi-agent:refactor", "multi agent refactor | /multi multi-agent agent:refactor"),
            ("git push '--force'", "git push force | --force"),
            ("don’t 'quote'", "don t quote | don't"),
            ("C++17, F# and a+b", "c 17 f and a b | c++ f#"),
            ("parseHTTPHeader userIDs", "parsehttpheader userids | parse http header parsehttp httpheader user ids"),
            ("2026-06-29T10:00", "2026 06 29 10 00 | 2026-06 06-29 10:00"),
            ("7f2abd2d-7cfc 01AwnkWRXp", "7f2abd2d 7cfc 01awnkwrxp |"),
            ("\u{1b}[1;31merror\u{1b}[0m", "error |"),
            ("Résumé ŁÓDŹ Straße ｆｕｌｌ", "resume lodz strasse full |"),
            ("SQL锁定 버튼이", "sql 锁 定 버 튼 이 |"),
        ] {
            assert_eq!(streams(text), expected, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::property::config(256))]

        #[test]
        fn tokens_lie_within_the_text(text in r"(\PC|[-_/+#T0-9 \x1b\[]){0,40}") {
            for token in tokens(&text) {
                prop_assert!(text.get(token.bytes).is_some() && !token.text.contains([' ', '"']));
            }
        }

        #[test]
        fn normal_form_and_case_leave_the_words_alone(text in "[a-zà-öа-я가-힣が-ぢ .-]{0,30}") {
            let words = |text: &str| streams(text).split('|').next().map(str::to_owned);
            prop_assert_eq!(words(&text.nfd().collect::<String>()), words(&text));
            prop_assert_eq!(words(&text.to_uppercase()), words(&text));
        }
    }
}
