//! The records that match each part of a query, as lists in order of id.

use super::postings::DocumentId;
use super::rank;
use super::when::{MAX_BOOST, When};

/// What two words gain by standing together.
const ADJACENT: f32 = 1.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Every clause has to match.
    Search,
    /// Any clause may.
    Recall,
}

/// How well a record matches a term, a clause or the query.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub id: DocumentId,
    pub relevance: f32,
    /// How often the term occurs, which a session adds up over its passages.
    pub frequency: f32,
    /// How many things it holds just as they were typed. Each outweighs all relevance.
    pub tier: u16,
    /// How many clauses it matches.
    pub clauses: u16,
}

#[derive(Clone)]
pub struct Matches {
    pub mode: Mode,
    pub clauses: Vec<Vec<Match>>,
    pub excluded: Vec<Match>,
    /// Those that hold all the words in the order typed.
    pub verbatim: Vec<DocumentId>,
    /// Whether the text may be a pasted line, so that holding it makes a tier.
    pub is_pasted: bool,
    /// The time that a memory names.
    pub when: Option<When>,
}

impl Matches {
    /// The score of a match at a date or a UTC time.
    pub fn score_at(&self, found: &Match, time: Option<&str>) -> f64 {
        rank::score(found.tier, found.relevance * self.when.map_or(1.0, |when| when.boost(time)))
    }

    /// The most that a match can score, before its time is looked up.
    pub fn bound(&self, found: &Match) -> f64 {
        rank::score(found.tier, found.relevance * if self.when.is_some() { MAX_BOOST } else { 1.0 })
    }

    /// Whether it is enough to match so many of the clauses.
    pub fn is_enough(&self, clauses: u16) -> bool {
        self.mode == Mode::Recall || usize::from(clauses) == self.clauses.len()
    }

    /// Adds what a record gains by holding the words in the order typed.
    pub fn reward_order(&self, found: &mut Match) {
        match self.verbatim.binary_search(&found.id) {
            Ok(_) if self.is_pasted => found.tier += 1,
            Ok(_) => found.relevance *= ADJACENT,
            Err(_) => {}
        }
    }
}

/// An entry of a list in order of id, which can take in another for the same record.
pub trait Listed: Copy {
    fn id(&self) -> DocumentId;
    fn absorb(&mut self, other: Self);
}

impl Listed for Match {
    fn id(&self) -> DocumentId {
        self.id
    }

    fn absorb(&mut self, other: Self) {
        self.relevance += other.relevance;
        self.frequency += other.frequency;
        self.tier += other.tier;
        self.clauses += other.clauses;
    }
}

/// The entries of both lists, with each record once.
pub fn unite<T: Listed>(one: Vec<T>, other: Vec<T>) -> Vec<T> {
    if one.is_empty() || other.is_empty() {
        return if one.is_empty() { other } else { one };
    }
    let mut united = Vec::with_capacity(one.len() + other.len());
    let (mut ours, mut theirs) = (one.as_slice(), other.as_slice());
    while let ([first, our_rest @ ..], [second, their_rest @ ..]) = (ours, theirs) {
        let order = first.id().row().cmp(&second.id().row());
        let mut entry = if order.is_le() { *first } else { *second };
        if order.is_eq() {
            entry.absorb(*second);
        }
        united.push(entry);
        ours = if order.is_le() { our_rest } else { ours };
        theirs = if order.is_ge() { their_rest } else { theirs };
    }
    united.extend_from_slice(ours);
    united.extend_from_slice(theirs);
    united
}

/// Gives each record of some lists once, in order. Unlike [`unite`], this makes no list.
pub fn each_united(lists: &[Vec<Match>]) -> impl Iterator<Item = Match> {
    let mut rests: Vec<&[Match]> = lists.iter().map(Vec::as_slice).collect();
    let head = |rest: &[Match]| rest.first().map_or(i64::MAX, |found| found.id.row());
    let mut heads: Vec<i64> = rests.iter().map(|rest| head(rest)).collect();
    std::iter::from_fn(move || {
        let (row, mut united) = (*heads.iter().min()?, None::<Match>);
        for (next, rest) in heads.iter_mut().zip(&mut rests).filter(|(next, _)| **next == row) {
            let found = *rest.split_off_first()?;
            *next = head(rest);
            match &mut united {
                Some(united) => united.absorb(found),
                None => united = Some(found),
            }
        }
        united
    })
}

pub fn contains(list: &[Match], id: DocumentId) -> bool {
    list.binary_search_by_key(&id, |found| found.id).is_ok()
}
