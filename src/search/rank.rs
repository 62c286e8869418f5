//! Scoring: BM25 for the body, more for the title, and tiers for holding the very thing that was typed.
//!
//! Nothing here depends on the order in which files were indexed, so a synced cache ranks as a rebuilt
//! one does.

use anyhow::Result;
use rusqlite::Connection;

use super::filter::Compiled;
use super::hit::{Candidate, Place};
use super::postings::{self, DocumentId, Posting};
use super::query::{Query, Term};
use crate::records::Class;
use crate::records::Kind;

/// BM25's saturation of repeats, and how much length counts against a record. The latter is below the
/// usual 0.75 because a long note is as likely to be the one wanted as a short one.
const K1: f32 = 1.2;
const B: f32 = 0.4;
/// Length counts up to this factor, at which one mention in a note still outweighs any in a pattern.
const MAX_LENGTH: f32 = 2.5;
/// One mention in the title outweighs any number in the body, which come to at most `K1 + 1`.
const TITLE: f32 = 2.6;
/// What a mention counts for when it is another form of the word, or part of a longer name.
const INDIRECT: f32 = 0.6;
/// For two words that stand together. Three or more are taken for a pasted line, and make a tier.
const ADJACENT: f32 = 1.4;

/// The weight of a class, and its usual length in words. Patterns are logged by the thousand and say
/// little, and what a tool printed says less than what a person asked.
fn prior(class: Class) -> (f32, f32) {
    match class {
        Class::Observation => (1.0, 200.0),
        Class::Skill => (0.9, 600.0),
        Class::Trace => (0.9, 300.0),
        Class::Pattern => (0.2, 12.0),
        Class::User => (0.5, 60.0),
        Class::Assistant | Class::ToolError => (0.4, 100.0),
        Class::Tool => (0.3, 200.0),
    }
}

/// How well a record matches a term, a clause or the query.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub id: DocumentId,
    pub relevance: f32,
    /// How many terms it holds whole rather than by their pieces. Each outweighs all relevance.
    pub tier: u16,
}

/// The public score: the tier, plus the relevance squeezed below 1. It is rounded so that what looks
/// like a tie is one.
pub fn score(tier: u16, relevance: f32) -> f64 {
    let squeezed = f64::from(relevance / (relevance + 4.0));
    f64::from(tier) + (squeezed * 1e6).round().max(1.0) / 1e6
}

/// The records that match each part of a query, each list in order of id.
#[derive(Clone)]
pub struct Matches {
    pub clauses: Vec<Vec<Match>>,
    pub excluded: Vec<Match>,
    /// Those that hold all the words in the order typed, and how many words that is.
    pub whole: (Vec<DocumentId>, usize),
}

impl Matches {
    pub fn find(connection: &Connection, query: &Query, documents: i64) -> Result<Self> {
        let any = |terms: &[Term]| {
            terms.iter().try_fold(Vec::new(), |all, term| anyhow::Ok(unite(all, matches(connection, term, documents)?)))
        };
        let clauses: Vec<Vec<Match>> = query.clauses.iter().map(|terms| any(terms)).collect::<Result<_>>()?;
        let whole = match query.whole.as_ref().filter(|_| clauses.iter().all(|clause| !clause.is_empty())) {
            Some(whole) => (ids(postings::find(connection, &whole.words, false)?), whole.words.len()),
            None => Default::default(),
        };
        Ok(Self { clauses, excluded: any(&query.excluded)?, whole })
    }

    /// Adds what a record gains by holding the words in the order typed.
    pub fn reward_order(&self, found: &mut Match) {
        match self.whole.0.binary_search(&found.id) {
            Ok(_) if self.whole.1 > 2 => found.tier += 1,
            Ok(_) => found.relevance *= ADJACENT,
            Err(_) => {}
        }
    }
}

fn matches(connection: &Connection, term: &Term, documents: i64) -> Result<Vec<Match>> {
    let weigh = |postings: Vec<Posting>, weight: f32, whole| {
        let mention = |Posting { id, counts }| {
            let [body, body_joints, title, title_joints] = counts.map(f32::from);
            Mentions {
                id,
                body: weight * (body + INDIRECT * body_joints),
                title: weight * (title + INDIRECT * title_joints),
                whole,
            }
        };
        postings.into_iter().map(mention).collect::<Vec<_>>()
    };
    let mut mentions = weigh(postings::find(connection, &term.words, term.prefix)?, 1.0, term.has_pieces());
    for joint in &term.joints {
        let holders = ids(postings::find(connection, std::slice::from_ref(joint), false)?);
        mentions.iter_mut().for_each(|found| found.whole &= holders.binary_search(&found.id).is_ok());
    }
    let mut others = Vec::new();
    for form in &term.forms {
        others = unite(others, weigh(postings::find(connection, std::slice::from_ref(form), false)?, INDIRECT, false));
    }
    if !term.parts.is_empty() {
        others = unite(others, weigh(postings::find(connection, &term.parts, false)?, INDIRECT, false));
    }
    let mentions = unite(mentions, others);
    let holders = mentions.len() as f32;
    // BM25's own, plus one so that a word which most records hold still orders them.
    let rarity = 1.0 + ((documents as f32).max(holders) / (holders + 0.5) + 0.5).ln();
    Ok(mentions
        .iter()
        .map(|found| Match { id: found.id, relevance: rarity * found.strength(), tier: found.whole.into() })
        .collect())
}

fn ids(postings: Vec<Posting>) -> Vec<DocumentId> {
    postings.iter().map(|posting| posting.id).collect()
}

/// A term's weighted occurrences in one record.
struct Mentions {
    id: DocumentId,
    body: f32,
    title: f32,
    whole: bool,
}

impl Mentions {
    fn strength(&self) -> f32 {
        let (weight, usual_length) = prior(self.id.class());
        let length = MAX_LENGTH.min(1.0 - B + B * self.id.shape().words() / usual_length);
        let body = self.body * (K1 + 1.0) / (self.body + K1 * length);
        let title = self.title * 1.2 / (self.title + 0.2);
        weight * (body + TITLE * title)
    }
}

/// An entry of a list in order of id, which can take in another for the same record.
pub trait Listed {
    fn id(&self) -> DocumentId;
    fn absorb(&mut self, other: Self);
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

impl Listed for Match {
    fn id(&self) -> DocumentId {
        self.id
    }

    fn absorb(&mut self, other: Self) {
        self.relevance += other.relevance;
        self.tier += other.tier;
    }
}

/// The entries of both lists, with each record once.
pub fn unite<T: Listed>(one: Vec<T>, other: Vec<T>) -> Vec<T> {
    if one.is_empty() || other.is_empty() {
        return if one.is_empty() { other } else { one };
    }
    let mut united = Vec::with_capacity(one.len() + other.len());
    let mut others = other.into_iter().peekable();
    for mut entry in one {
        united.extend(std::iter::from_fn(|| others.next_if(|other| other.id() < entry.id())));
        if let Some(other) = others.next_if(|other| other.id() == entry.id()) {
            entry.absorb(other);
        }
        united.push(entry);
    }
    united.extend(others);
    united
}

/// The best records other than sessions, and any that tie with the last of them.
pub fn best_records(
    connection: &Connection,
    matches: &Matches,
    filter: &Compiled,
    limit: usize,
) -> Result<Vec<Candidate>> {
    let Some(shortest) = matches.clauses.iter().min_by_key(|clause| clause.len()) else { return Ok(Vec::new()) };
    let lookup = |list: &[Match], id| list.binary_search_by_key(&id, |found| found.id).ok().map(|at| list[at]);
    let in_all = |found: &Match| {
        let mut sum = Match { id: found.id, relevance: 0.0, tier: 0 };
        for clause in &matches.clauses {
            sum.absorb(if std::ptr::eq(clause, shortest) { *found } else { lookup(clause, found.id)? });
        }
        matches.reward_order(&mut sum);
        lookup(&matches.excluded, found.id).is_none().then(|| (score(sum.tier, sum.relevance), found.id))
    };
    let wanted = |found: &&Match| found.id.class().kind() != Kind::Transcript && filter.wants(found.id.class().kind());
    top(shortest.iter().filter(wanted).filter_map(in_all).collect(), limit, |score, id| {
        let place = Place::of(connection, id)?;
        Ok(filter.admits(&place).then_some(Candidate { id, score, place, hits: None }))
    })
}

/// Looks entries up from the best down, until `limit` are admitted and those left score less.
pub fn top<T>(
    mut scored: Vec<(f64, T)>,
    limit: usize,
    mut admit: impl FnMut(f64, T) -> Result<Option<Candidate>>,
) -> Result<Vec<Candidate>> {
    let mut best: Vec<Candidate> = Vec::new();
    let mut share = limit.max(64);
    while !scored.is_empty() {
        // Sorting a hundred thousand entries to see twenty would take longer than finding them did.
        let cut = scored.len().saturating_sub(share);
        scored.select_nth_unstable_by(cut, |a, b| a.0.total_cmp(&b.0));
        let mut leaders = scored.split_off(cut);
        leaders.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (score, entry) in leaders {
            if best.len() >= limit && best.last().is_none_or(|last| score < last.score) {
                return Ok(best);
            }
            best.extend(admit(score, entry)?);
        }
        share = share.saturating_mul(8);
    }
    Ok(best)
}
