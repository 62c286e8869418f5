//! Ranking transcripts. A session is one hit, and its words may lie in different passages. It scores by its best
//! passage, and by the BM25 of all its passages as one text. Adding up the passages' scores would favour long
//! sessions, which hold every word somewhere.

use anyhow::{Context, Result};
use rusqlite::Connection;

use super::bm25;
use super::filter::Compiled;
use super::hit::{self, Candidate, Place};
use super::matches::{Match, Matches, Mode, each_united};
use super::postings::DocumentId;
use super::rank;
use super::session_map::SessionMap;
use crate::records::Class;

/// What the whole session counts for beside its best passage.
pub const WHOLE_TEXT: f32 = 0.5;
/// What its title adds.
const TITLE: f32 = 0.3;
/// In a search, a note that holds every word is more likely to be meant than a session that does.
const BESIDE_NOTES: f32 = 0.5;

/// People remember what they asked and what they were told, more than what happened in between.
pub fn weight(passage: Class) -> f32 {
    if matches!(passage, Class::Prompt | Class::Reply) { 1.0 } else { 0.5 }
}

/// The best sessions, or with `--session` the best passages of that one.
pub fn best(connection: &Connection, matches: &Matches, filter: &Compiled, limit: usize) -> Result<Vec<Candidate>> {
    let map = SessionMap::load(connection, filter)?;
    let lists_passages = filter.session.is_some();
    let mut scorer = Scorer { tallies: vec![Tally::default(); map.sessions.len()], map, lists_passages };
    if lists_passages {
        let mut scored = Vec::new();
        scorer.each_passage(matches, |_, found| scored.push((matches.bound(found), *found)))?;
        return rank::top(scored, limit, |_, found| {
            let place = passage(connection, found.id)?.0;
            let score = matches.score_at(&found, place.time.as_deref());
            Ok(Some(Candidate { id: found.id, score, place, hits: Some(1) }))
        });
    }
    scorer.each_passage(matches, Tally::add_passage)?;
    let found = scorer.map.sessions.iter().zip(&scorer.tallies).filter(|(_, tally)| tally.hits > 0);
    let boosts = matches.when.map(|when| when.session_boosts(connection)).transpose()?.unwrap_or_default();
    let scored = found.map(|(session, tally)| {
        (tally.score(matches.mode, boosts.get(&session.id).copied().unwrap_or(1.0)), (session, tally))
    });
    rank::top(scored.collect(), limit, |score, (session, tally)| {
        let (id, place) = first_passage(connection, &tally.best_passages)?;
        let place = Place { reference: format!("session:{}", session.id), ..place };
        Ok(Some(Candidate { id, score, place, hits: Some(tally.hits) }))
    })
}

struct Scorer<'a> {
    map: SessionMap<'a>,
    /// One for each session of the map.
    tallies: Vec<Tally>,
    lists_passages: bool,
}

/// What a session has of the query.
#[derive(Clone, Default)]
struct Tally {
    clauses: u16,
    is_excluded: bool,
    /// The identifiers that it holds whole, in whichever passages.
    tier: u16,
    whole_text: f32,
    title: f32,
    hits: u32,
    /// The tier and relevance of its best passage, and all that are as good.
    best: (u16, f32),
    best_passages: Vec<DocumentId>,
}

/// What a session has of one clause.
#[derive(Clone, Copy, Default)]
struct Share {
    /// It has the clause in a passage of its own, whatever the filter says. A word is as rare under any filter.
    is_holder: bool,
    /// A sum of single-precision numbers is exact in double precision, and so the same in any order of ids.
    frequency: f64,
    tier: u16,
    /// Lines that a fork has from its original are the original's hits, but may give the fork a word that it lacks.
    is_in_copy: bool,
}

impl Scorer<'_> {
    /// Hands over each matching passage of the sessions that match, with its session's tally.
    fn each_passage(&mut self, matches: &Matches, mut take: impl FnMut(&mut Tally, &Match)) -> Result<()> {
        let clauses: Vec<_> = matches.clauses.iter().map(|clause| self.add_clause(clause)).collect::<Result<_>>()?;
        for found in &matches.excluded {
            if let Some(location) = self.map.locate(found.id) {
                self.tallies[location.session].is_excluded |= self.map.admits(found.id, location)?;
            }
        }
        for mut found in each_united(&clauses) {
            let Some(location) = self.map.locate(found.id) else { continue };
            let tally = &mut self.tallies[location.session];
            matches.reward_order(&mut found);
            if matches.mode == Mode::Search {
                // Every session here has all the words, and those that have them together come first.
                found.relevance *= f32::from(found.clauses) / matches.clauses.len() as f32;
            }
            if matches.is_enough(tally.clauses) && !tally.is_excluded {
                take(tally, &found);
            }
        }
        Ok(())
    }

    /// Adds a clause to the tallies, and gives its passages that count.
    fn add_clause(&mut self, clause: &[Match]) -> Result<Vec<Match>> {
        let mut shares = vec![Share::default(); self.tallies.len()];
        let (mut own, mut copies) = (Vec::with_capacity(clause.len()), Vec::new());
        for found in clause {
            let Some(location) = self.map.locate(found.id) else { continue };
            let share = &mut shares[location.session];
            share.is_holder |= !location.run.is_copy;
            if !self.map.admits(found.id, location)? {
                continue;
            }
            if location.run.is_copy {
                share.is_in_copy = true;
                copies.push(*found);
            } else {
                share.frequency += f64::from(found.frequency);
                share.tier = share.tier.max(found.tier);
                own.push(*found);
            }
        }
        let idf = bm25::idf(shares.len(), shares.iter().filter(|share| share.is_holder).count());
        let average_length = self.map.average_length();
        for ((tally, share), session) in self.tallies.iter_mut().zip(shares).zip(&self.map.sessions) {
            tally.clauses += u16::from(share.frequency > 0.0 || share.is_in_copy);
            tally.tier += share.tier;
            tally.whole_text += idf * bm25::saturate(share.frequency as f32, session.words as f32 / average_length);
        }
        Ok(if own.is_empty() && self.lists_passages { copies } else { own })
    }
}

impl Tally {
    fn add_passage(&mut self, found: &Match) {
        self.hits += 1;
        if matches!(found.id.class(), Class::Name | Class::Title) {
            self.title = self.title.max(found.relevance);
        }
        let strength = (found.tier, found.relevance);
        if strength > self.best {
            self.best = strength;
            self.best_passages.clear();
        }
        if strength == self.best {
            self.best_passages.push(found.id);
        }
    }

    fn score(&self, mode: Mode, boost: f32) -> f64 {
        let (tier, best_passage) = self.best;
        let relevance = boost * (best_passage + WHOLE_TEXT * self.whole_text + TITLE * self.title);
        rank::score(tier.max(self.tier), if mode == Mode::Search { BESIDE_NOTES * relevance } else { relevance })
    }
}

/// Of equally good passages, the first by path and line: ids depend on the order of syncs.
fn first_passage(connection: &Connection, passages: &[DocumentId]) -> Result<(DocumentId, Place)> {
    let tied: Vec<_> = passages.iter().map(|&id| Ok((id, passage(connection, id)?))).collect::<Result<_>>()?;
    let first = tied.into_iter().min_by(|(_, (a, a_line)), (_, (b, b_line))| (&a.path, a_line).cmp(&(&b.path, b_line)));
    first.map(|(id, (place, _))| (id, place)).context("a session matched with no passage")
}

/// A passage's place and line.
fn passage(connection: &Connection, id: DocumentId) -> Result<(Place, u32)> {
    hit::row(connection, include_str!("sql/passage_place.sql"), id, |row| {
        let (reference, path, project, time, line) = row.try_into()?;
        Ok((Place { reference, path, project, time, status: None }, line))
    })
}
