//! What a search asks for. Words are ANDed; `"a phrase"`, `prefix*`, `OR` and `NOT` are the only
//! syntax, and where one of them makes no sense it is text.

use anyhow::{Result, ensure};
use rusqlite::Connection;

use crate::cache::stems::words_with_stem;
use crate::text::{self, Stream};

/// Room for a pasted stack trace. Each word costs a pass over its postings.
const MAX_WORDS: usize = 500;

/// So many words that stand just as they were typed are taken for a pasted line.
pub const MIN_PASTED_WORDS: usize = 3;

#[derive(Debug, Default)]
pub struct Query {
    /// Every clause has to match, by any one of its terms.
    pub clauses: Vec<Vec<Term>>,
    pub excluded: Vec<Term>,
    /// All the words in the order typed, when they are several plain terms: perhaps a pasted line.
    pub whole: Option<Term>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Term {
    pub typed: String,
    /// The tokens that have to follow each other.
    pub words: Vec<String>,
    /// The last word is only the start of one.
    pub prefix: bool,
    /// What a record has if it holds this very identifier.
    pub bigrams: Vec<String>,
    /// It is a single word, neither quoted nor a prefix, so its other forms count too.
    pub takes_forms: bool,
    /// For a single word: its other forms, and the parts of its camel case.
    pub forms: Vec<String>,
    pub parts: Vec<String>,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self> {
        ensure_short(text)?;
        let pieces: Vec<Term> = split(text).into_iter().filter_map(Term::new).collect();
        let words: Vec<String> = pieces.iter().flat_map(|term| term.words.clone()).collect();
        ensure_few(words.len())?;
        let mut query = Self::default();
        let mut plain = pieces.len() > 1 && pieces.iter().all(|term| !term.prefix);
        let mut pieces = pieces.into_iter().peekable();
        while let Some(term) = pieces.next() {
            // An operator stands between two terms, so `NOT NULL constraint failed` is just a message.
            let operator = matches!(term.typed.as_str(), "OR" | "NOT") && pieces.peek().is_some();
            match query.clauses.last_mut().filter(|_| operator) {
                Some(_) if term.typed == "NOT" => query.excluded.extend(pieces.next()),
                Some(clause) => clause.extend(pieces.next_if(|next| next.typed != "NOT")),
                None => {
                    query.clauses.push(vec![term]);
                    continue;
                }
            }
            plain = false;
        }
        query.whole = plain.then(|| Term { words, ..Term::default() });
        Ok(query)
    }

    /// The text as one phrase, if it is long enough to be a pasted line in which `NOT` is just a word.
    pub fn as_pasted(&self, text: &str) -> Option<Self> {
        let phrase =
            Term::new(&format!("\"{text}\"")).filter(|phrase| phrase.words.len() >= 4 && !self.excluded.is_empty())?;
        Some(Self { clauses: vec![vec![phrase]], ..Self::default() })
    }

    /// Gives each single word the indexed words that have its stem.
    pub fn with_forms(mut self, connection: &Connection) -> Result<Self> {
        for term in self.clauses.iter_mut().flatten().chain(&mut self.excluded).filter(|term| term.takes_forms) {
            term.forms = other_forms(connection, &term.words[0])?;
        }
        Ok(self)
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.clauses.iter().flatten()
    }
}

/// The other indexed words with the same stem.
pub fn other_forms(connection: &Connection, word: &str) -> Result<Vec<String>> {
    let mut forms = words_with_stem(connection, &text::stem(word))?;
    forms.retain(|form| form != word && !text::is_stop_word(form));
    Ok(forms)
}

impl Term {
    /// `None` for mere punctuation.
    fn new(typed: &str) -> Option<Self> {
        let tokens = text::tokens(typed);
        let stream = |stream| tokens.iter().filter(move |token| token.stream == stream).map(|token| token.text.clone());
        let mut term = Self {
            typed: typed.to_owned(),
            words: stream(Stream::Word).collect(),
            prefix: typed.strip_suffix('*').is_some_and(|rest| rest.ends_with(|c: char| c != '*')),
            bigrams: stream(Stream::Bigram).collect(),
            ..Self::default()
        };
        match (term.words.as_slice(), term.bigrams.as_slice()) {
            ([], _) => return None,
            // Nobody who types `C++` wants every `c`.
            ([_], [bigram]) if bigram.ends_with(['+', '#']) => term.words = std::mem::take(&mut term.bigrams),
            ([_], _) if !term.prefix && !typed.starts_with(QUOTES) => {
                term.takes_forms = true;
                term.parts =
                    Some(stream(Stream::Part).collect::<Vec<_>>()).filter(|parts| parts.len() > 1).unwrap_or_default();
            }
            ([.., last], [.., bigram]) if term.prefix && bigram.ends_with(last.as_str()) => _ = term.bigrams.pop(),
            _ => {}
        }
        Some(term)
    }

    /// Whether a record can match it by its pieces alone.
    pub fn has_pieces(&self) -> bool {
        !self.bigrams.is_empty() || !self.parts.is_empty()
    }
}

/// Refuses a text that would be slow even to split into words.
pub fn ensure_short(text: &str) -> Result<()> {
    ensure!(text.len() <= MAX_WORDS * 100, "the search is longer than the limit of {} kB", MAX_WORDS / 10);
    Ok(())
}

pub fn ensure_few(words: usize) -> Result<()> {
    ensure!(words <= MAX_WORDS, "the search has {words} words, and the limit is {MAX_WORDS}");
    Ok(())
}

const QUOTES: [char; 3] = ['"', '“', '”'];

/// Splits at white space outside quotes. A quote opens a phrase only at the start of a word, and only if
/// another closes it.
fn split(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    loop {
        text = text.trim_start();
        let phrase = text.strip_prefix(QUOTES).and_then(|inside| inside.split_once(QUOTES));
        let end = match phrase {
            Some((_, after)) => text.len() - after.strip_prefix('*').unwrap_or(after).len(),
            None => text.find(char::is_whitespace).unwrap_or(text.len()),
        };
        if end == 0 {
            return pieces;
        }
        let (piece, rest) = text.split_at(end);
        pieces.push(piece);
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let query = Query::parse(text).unwrap();
        let term = |term: &Term| term.words.join(" ") + if term.prefix { "*" } else { "" };
        let clauses = query.clauses.iter().map(|clause| clause.iter().map(term).collect::<Vec<_>>().join(" | "));
        clauses
            .chain(query.excluded.iter().map(|excluded| format!("!{}", term(excluded))))
            .collect::<Vec<_>>()
            .join(" & ")
    }

    #[test]
    fn only_four_things_are_syntax() {
        for (text, expected) in [
            ("red fox", "red & fox"),
            ("\"red fox\" den*", "red fox & den*"),
            ("red fox OR wolf NOT grey", "red & fox | wolf & !grey"),
            ("fox or wolf", "fox & or & wolf"),
            ("NOT NULL failed OR", "not & null & failed & or"),
            ("fox \"OR\" wolf", "fox & or & wolf"),
            ("\"red fox", "red & fox"),
            ("-fox title:den (a*b) ^c", "fox & title den & a b & c"),
            ("**bold** C++", "bold & c++"),
            ("* ?? \"\"", ""),
        ] {
            assert_eq!(read(text), expected, "{text}");
        }
    }
}
