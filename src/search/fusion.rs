//! Merging the rankings of several wordings, by reciprocal rank fusion. Their scores do not compare; their ranks do.

use foldhash::HashMap;

use super::hit::Candidate;

/// How far down each ranking is read, at least.
pub const DEPTH: usize = 30;
/// The usual 60 would put a long session, which every wording finds somewhere, above the first hit of the one
/// wording that was right.
const RANK_OFFSET: f64 = 5.0;

/// Each record once, best first, as the ranking that placed it highest has it and with that ranking's index.
pub fn merge(rankings: Vec<Vec<Candidate>>) -> Vec<(usize, Candidate)> {
    let mut ranked = Vec::new();
    for (index, ranking) in rankings.into_iter().enumerate() {
        ranked.extend((1_u32..).zip(ranking).map(|(rank, candidate)| (rank, index, candidate)));
    }
    ranked.sort_by_key(|(rank, index, _)| (*rank, *index));
    let mut merged: HashMap<String, (usize, Candidate)> = HashMap::default();
    for (rank, index, candidate) in ranked {
        let entry = merged.entry(candidate.place.reference.clone());
        let (_, best) = entry.or_insert((index, Candidate { score: 0.0, ..candidate }));
        best.score += (1e6 / (RANK_OFFSET + f64::from(rank))).round();
    }
    let mut merged: Vec<_> = merged.into_values().collect();
    merged.iter_mut().for_each(|(_, candidate)| candidate.score /= 1e6);
    merged.sort_by(|(_, a), (_, b)| a.order(b));
    merged
}
