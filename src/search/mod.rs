//! Ranked search over every kind of record, and finding observations that restate each other.
//!
//! FTS5 gives each term's postings, and the rest happens here: a session matches when its words lie in
//! different passages, and a whole identifier outranks its pieces, neither of which FTS5 can say.

mod advice;
mod filter;
mod functions;
mod hit;
pub mod period;
mod postings;
mod query;
mod rank;
mod sessions;
pub mod similar;
mod snippet;
mod vectors;

use anyhow::Result;
use rusqlite::Connection;

use crate::cache::Snapshot;
use crate::records::Kind;
pub use advice::advice;
pub use filter::{Filter, Speaker};
pub use functions::register;
use hit::Candidate;
pub use hit::{COLUMNS, Hit};
use query::Query;
use rank::Matches;
pub use snippet::repeats;

/// The best hits for a text, best first. Ties are in order of ref.
pub fn search(snapshot: &Snapshot, text: &str, filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
    let connection = &snapshot.connection;
    let (query, candidates) = find(connection, snapshot.documents, text, filter, limit)?;
    candidates.iter().map(|candidate| Hit::of(connection, candidate, Some(&query))).collect()
}

/// The best candidates, and the reading of the text that found them.
fn find(
    connection: &Connection,
    documents: i64,
    text: &str,
    filter: &Filter,
    limit: usize,
) -> Result<(Query, Vec<Candidate>)> {
    let run = |query: Query| {
        let candidates = best(connection, &Matches::find(connection, &query, documents)?, filter, limit)?;
        anyhow::Ok((query, candidates))
    };
    let query = Query::parse(text)?;
    let pasted = query.as_pasted(text).map(run).transpose()?;
    pasted.filter(|(_, candidates)| !candidates.is_empty()).map_or_else(|| run(query), Ok)
}

fn best(connection: &Connection, matches: &Matches, filter: &Filter, limit: usize) -> Result<Vec<Candidate>> {
    let filter = filter.compile(connection)?;
    let mut best = rank::best_records(connection, matches, &filter, limit)?;
    if filter.wants(Kind::Transcript) {
        best.extend(sessions::best(connection, matches, &filter, limit)?);
    }
    best.sort_by(Candidate::order);
    best.truncate(limit);
    Ok(best)
}

/// What a search would highlight in a text, for the fuzz targets.
#[cfg(any(test, fuzzing))]
pub fn highlights(search: &str, text: &str) -> Option<Vec<String>> {
    let passage = snippet::Passage { line: 1, text: text.to_owned(), spans_lines: true };
    let snippet = snippet::best(&Query::parse(search).ok()?, &[passage], None)?;
    Some(snippet.highlights.into_iter().map(|bytes| snippet.text[bytes].to_owned()).collect())
}
