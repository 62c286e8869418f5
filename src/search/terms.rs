//! Matching the terms of a search: BM25 for the body, more for the title, and a tier for holding an identifier
//! whole.

use anyhow::Result;
use rusqlite::Connection;

use super::bm25::{self, K1, Statistics};
use super::matches::{Listed, Match, Matches, Mode, unite};
use super::postings::{DocumentId, Index, Posting};
use super::query::{MIN_PASTED_WORDS, Query, Term};
use super::sessions;
use crate::records::Class;

/// How much length counts against a note. It is below the usual 0.75 because, of the notes that hold every
/// word, a long one is as likely to be the one wanted as a short one.
const B: f32 = 0.4;
/// Length counts up to this factor, at which one mention in a note still outweighs any in a pattern.
const MAX_LENGTH_FACTOR: f32 = 2.5;
/// One mention in the title outweighs any number in the body, which come to at most `K1 + 1`.
const TITLE: f32 = 2.6;
/// What a mention counts for when it is another form of the word, or part of a longer name.
const INDIRECT: f32 = 0.6;

pub fn find(connection: &Connection, query: &Query) -> Result<Matches> {
    let (mut index, statistics) = (Index::new(connection), Statistics::load(connection)?);
    let mut any_of = |terms: &[Term]| {
        let mut united = Vec::new();
        for term in terms {
            united = unite(united, matches(&mut index, &statistics, term)?);
        }
        united.iter_mut().for_each(|found| found.clauses = 1);
        anyhow::Ok(united)
    };
    let clauses: Vec<Vec<Match>> = query.clauses.iter().map(|terms| any_of(terms)).collect::<Result<_>>()?;
    let excluded = any_of(&query.excluded)?;
    let (verbatim, is_pasted) = match query.whole.as_ref().filter(|_| clauses.iter().all(|clause| !clause.is_empty())) {
        Some(whole) => (index.holders(&whole.words)?, whole.words.len() >= MIN_PASTED_WORDS),
        None => (Vec::new(), false),
    };
    Ok(Matches { mode: Mode::Search, clauses, excluded, verbatim, is_pasted, when: None })
}

fn matches(index: &mut Index<'_>, statistics: &Statistics, term: &Term) -> Result<Vec<Match>> {
    let mut mentions = Mentions::of(index.postings(&term.words, term.prefix)?, 1.0, term.has_pieces());
    for bigram in &term.bigrams {
        let holders = index.holders(std::slice::from_ref(bigram))?;
        mentions.iter_mut().for_each(|found| found.whole &= holders.binary_search(&found.id).is_ok());
    }
    let mut others = Vec::new();
    let parts = Some(term.parts.as_slice()).filter(|parts| !parts.is_empty());
    for words in term.forms.iter().map(std::slice::from_ref).chain(parts) {
        others = unite(others, Mentions::of(index.postings(words, false)?, INDIRECT, false));
    }
    let mentions = unite(mentions, others);
    // One is added so that a word which most records hold still orders them.
    let rarity = 1.0 + bm25::idf(statistics.documents, mentions.len());
    let weigh = |found: &Mentions| Match {
        id: found.id,
        relevance: rarity * found.strength(statistics),
        frequency: found.body,
        tier: found.whole.into(),
        clauses: 1,
    };
    Ok(mentions.iter().map(weigh).collect())
}

/// A term's weighted occurrences in one record.
#[derive(Clone, Copy)]
struct Mentions {
    id: DocumentId,
    body: f32,
    title: f32,
    whole: bool,
}

impl Mentions {
    fn of(postings: Vec<Posting>, weight: f32, whole: bool) -> Vec<Self> {
        let weigh = |Posting { id, counts }| {
            let [body, body_bigrams, title, title_bigrams] = counts.map(f32::from);
            let (body, title) = (body + INDIRECT * body_bigrams, title + INDIRECT * title_bigrams);
            Self { id, body: weight * body, title: weight * title, whole }
        };
        postings.into_iter().map(weigh).collect()
    }

    fn strength(&self, statistics: &Statistics) -> f32 {
        // The weight of each class, and its usual length in words. Patterns are logged by the thousand and say
        // little.
        let (weight, usual_length) = match self.id.class() {
            Class::Observation => (1.0, 200.0),
            Class::Skill => (0.9, 600.0),
            Class::Trace => (0.9, 300.0),
            Class::Pattern => (0.2, 12.0),
            passage => {
                return sessions::weight(passage) * bm25::saturate(self.body, statistics.relative_length(self.id));
            }
        };
        let length = MAX_LENGTH_FACTOR.min(1.0 - B + B * self.id.words() / usual_length);
        let body = self.body * (K1 + 1.0) / (self.body + K1 * length);
        let title = self.title * 1.2 / (self.title + 0.2);
        weight * (body + TITLE * title)
    }
}

impl Listed for Mentions {
    fn id(&self) -> DocumentId {
        self.id
    }

    fn absorb(&mut self, other: Self) {
        self.body += other.body;
        self.title += other.title;
        self.whole |= other.whole;
    }
}
