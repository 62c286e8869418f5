//! From matches to the best records, in order.
//!
//! No score depends on the order in which files were indexed, so a synced cache ranks as a rebuilt one does.

use anyhow::Result;
use rusqlite::Connection;

use super::filter::Compiled;
use super::hit::{Candidate, Place};
use super::matches::{Match, Matches, contains, unite};
use crate::records::Kind;

/// The public score: the tier, plus the relevance squeezed below 1. It is rounded so that what looks
/// like a tie is one.
pub fn score(tier: u16, relevance: f32) -> f64 {
    let squeezed = f64::from(relevance / (relevance + 4.0));
    f64::from(tier) + (squeezed * 1e6).round().max(1.0) / 1e6
}

/// The best records other than sessions, and any that tie with the last of them.
pub fn best_records(
    connection: &Connection,
    matches: &Matches,
    filter: &Compiled,
    limit: usize,
) -> Result<Vec<Candidate>> {
    let is_wanted =
        |found: &&Match| found.id.class().kind() != Kind::Transcript && filter.wants(found.id.class().kind());
    let wanted = matches.clauses.iter().map(|clause| clause.iter().filter(is_wanted).copied().collect::<Vec<_>>());
    let mut records = wanted.fold(Vec::new(), unite);
    records.retain(|found| matches.is_enough(found.clauses) && !contains(&matches.excluded, found.id));
    records.iter_mut().for_each(|found| matches.reward_order(found));
    top(records.iter().map(|found| (matches.bound(found), found)).collect(), limit, |_, found| {
        let (id, place) = (found.id, Place::of(connection, found.id)?);
        let score = matches.score_at(found, place.time.as_deref());
        Ok(filter.admits(&place).then_some(Candidate { id, score, place, hits: None }))
    })
}

/// Looks entries up from the best down, until `limit` are admitted and those left score less. A candidate may
/// score less than its entry, and never more.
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
            if best.len() >= limit && best[..limit].last().is_none_or(|last| score < last.score) {
                return Ok(best);
            }
            if let Some(candidate) = admit(score, entry)? {
                best.insert(best.partition_point(|better| better.score >= candidate.score), candidate);
            }
        }
        share = share.saturating_mul(8);
    }
    Ok(best)
}
