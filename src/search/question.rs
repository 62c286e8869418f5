//! Matching a question or a memory, for `recall`. Nothing in it is syntax, no word is required, and each counts
//! by plain BM25 with all its forms as one. A time that it names is cut from it, and weighs on the ranking.

use anyhow::Result;
use rusqlite::Connection;

use super::bm25::{self, Statistics};
use super::matches::{self, Match, Matches, Mode, unite};
use super::postings::{Index, Posting};
use super::query::{self, MIN_PASTED_WORDS, Query, Term, other_forms};
use super::{period, sessions, when};
use crate::cache::document::TITLE_WEIGHT;
use crate::records::{Class, Kind};
use crate::text::{self, Stream, Token};

/// What "Sunday" still counts for as a word once it is read as a time. A record that has only that word is still found.
const TIME_WORD_WEIGHT: f32 = 0.1;

const QUESTION_WORDS: [&str; 12] =
    ["what", "when", "where", "which", "who", "why", "how", "did", "does", "has", "have", "was"];

/// Whether a text reads as a question rather than as words to find.
pub fn is_question(text: &str) -> bool {
    let words: Vec<String> = words(text).into_iter().map(|word| word.text).collect();
    let starts_as_one = words.len() > 3 && QUESTION_WORDS.contains(&words[0].as_str());
    starts_as_one || (words.len() > 2 && text.trim_end().ends_with(['?', '？']))
}

/// The matches of a text, and the query that highlights them.
pub fn find(connection: &Connection, text: &str) -> Result<(Query, Matches)> {
    query::ensure_short(text)?;
    let reading = when::read(text, period::today);
    let subject = when::without_framing(reading.as_ref().map_or(text, |reading| &reading.rest));
    let time_words = words(&reading.as_ref().map(|reading| reading.names.join(" ")).unwrap_or_default());
    let (subject_words, words) = (words(&subject), words(text));
    query::ensure_few(words.len())?;
    let mut terms = Vec::new();
    add_terms(connection, keywords(if subject_words.is_empty() { &words } else { &subject_words }), &mut terms)?;
    let typed_terms = terms.len();
    add_terms(connection, parts(&subject), &mut terms)?;
    let subject_terms = terms.len();
    add_terms(connection, keywords(&time_words), &mut terms)?;

    let (mut index, statistics) = (Index::new(connection), Statistics::load(connection)?);
    let mut clauses = clauses(&mut index, &statistics, &terms)?;
    for found in clauses[subject_terms..].iter_mut().flatten() {
        found.relevance *= TIME_WORD_WEIGHT;
        found.frequency *= TIME_WORD_WEIGHT;
    }
    let is_one_name = words.len() > 1 && !text.trim().contains(char::is_whitespace);
    let is_pasted = words.len() >= MIN_PASTED_WORDS || is_one_name;
    let whole = is_pasted.then(|| Term { words: words.into_iter().map(|word| word.text).collect(), ..Term::default() });
    // The phrase has stop words, whose postings are the longest of all, so it is sought only if it can be there.
    let verbatim = match &whole {
        Some(whole) if share_a_record(&clauses[..typed_terms]) => index.holders(&whole.words)?,
        _ => Vec::new(),
    };
    let query = Query { clauses: terms.into_iter().map(|term| vec![term]).collect(), excluded: Vec::new(), whole };
    let when = reading.as_ref().map(|reading| reading.when);
    Ok((query, Matches { mode: Mode::Recall, clauses, excluded: Vec::new(), verbatim, is_pasted, when }))
}

fn words(text: &str) -> Vec<Token> {
    text::tokens(text).into_iter().filter(|token| token.stream == Stream::Word).collect()
}

/// The words other than stop words, unless there are no others. A script without spaces has a token for each
/// character, and a run of those is taken as overlapping pairs.
fn keywords(words: &[Token]) -> Vec<Vec<String>> {
    let is_character = |word: &Token| word.text.starts_with(text::stands_alone);
    let runs = words.chunk_by(|a, b| is_character(a) && is_character(b) && a.bytes.end == b.bytes.start);
    let all = runs.flat_map(|run| run.windows(run.len().min(2)));
    let (stop_words, others): (Vec<Vec<String>>, _) = all
        .map(|tokens| tokens.iter().map(|token| token.text.clone()).collect::<Vec<_>>())
        .partition(|keyword| text::is_stop_word(&keyword[0]));
    if others.is_empty() { stop_words } else { others }
}

/// The parts of names in camel case, and names such as `C++` that their letters alone do not tell.
fn parts(text: &str) -> Vec<Vec<String>> {
    let is_wanted = |token: &Token| match token.stream {
        Stream::Part => !text::is_stop_word(&token.text),
        Stream::Bigram => token.text.ends_with(['+', '#']),
        Stream::Word | Stream::Pair => false,
    };
    text::tokens(text).into_iter().filter(is_wanted).map(|token| vec![token.text]).collect()
}

/// Adds a term for each keyword that is not there yet in any form.
fn add_terms(connection: &Connection, keywords: Vec<Vec<String>>, terms: &mut Vec<Term>) -> Result<()> {
    let stems = |words: &[String]| words.iter().map(|word| text::stem(word).into_owned()).collect::<Vec<_>>();
    let mut known: Vec<Vec<String>> = terms.iter().map(|term| stems(&term.words)).collect();
    for words in keywords {
        let stemmed = stems(&words);
        if known.contains(&stemmed) {
            continue;
        }
        let forms = if let [word] = words.as_slice() { other_forms(connection, word)? } else { Vec::new() };
        terms.push(Term { words, forms, ..Term::default() });
        known.push(stemmed);
    }
    Ok(())
}

/// The matches of each term. One is scored on another thread while the postings of the next are read.
fn clauses(index: &mut Index<'_>, statistics: &Statistics, terms: &[Term]) -> Result<Vec<Vec<Match>>> {
    let mut clauses = vec![Vec::new(); terms.len()];
    rayon::in_place_scope(|threads| {
        for (term, clause) in terms.iter().zip(&mut clauses) {
            let forms = term.forms.iter().map(std::slice::from_ref).chain([term.words.as_slice()]);
            let postings = forms.map(|words| index.postings(words, false)).collect::<Result<_, _>>()?;
            threads.spawn(|_| *clause = matches(postings, statistics));
        }
        anyhow::Ok(())
    })?;
    Ok(clauses)
}

/// Takes the postings of each form of one word.
fn matches(postings: Vec<Vec<Posting>>, statistics: &Statistics) -> Vec<Match> {
    let mut forms: Vec<Vec<Match>> = postings.into_iter().map(|form| form.into_iter().map(count).collect()).collect();
    // The longest list is then copied only once.
    forms.sort_by_key(Vec::len);
    let mut united = forms.into_iter().fold(Vec::new(), unite);
    united.retain(|found| found.id.class() != Class::RecallCall);
    let idf = bm25::idf(statistics.documents, united.len());
    for found in &mut united {
        let strength = bm25::saturate(found.frequency, statistics.relative_length(found.id));
        (found.relevance, found.clauses) = (weight(found.id.class()) * idf * strength, 1);
    }
    united
}

fn count(Posting { id, counts }: Posting) -> Match {
    let [body, body_parts, title, title_parts] = counts.map(f32::from);
    let frequency = body + body_parts + TITLE_WEIGHT as f32 * (title + title_parts);
    Match { id, relevance: 0.0, frequency, tier: 0, clauses: 0 }
}

/// A note is scored as a session would be that had it for its one prompt: as best passage, and again as whole text.
fn weight(class: Class) -> f32 {
    match class.kind() {
        Kind::Observation | Kind::Skill | Kind::Trace => 1.0 + sessions::WHOLE_TEXT,
        // A pattern is a line that a program logged, and so counts as tool output does.
        Kind::Pattern => sessions::weight(Class::Tool) * (1.0 + sessions::WHOLE_TEXT),
        Kind::Transcript => sessions::weight(class),
    }
}

fn share_a_record(clauses: &[Vec<Match>]) -> bool {
    let rarest = clauses.iter().min_by_key(|clause| clause.len());
    rarest.into_iter().flatten().any(|found| clauses.iter().all(|clause| matches::contains(clause, found.id)))
}
