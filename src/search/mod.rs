//! Ranked search and recall over every kind of record, and finding observations that restate each other.
//!
//! FTS5 gives each term's postings, and the rest happens here: a session matches when its words lie in
//! different passages, and a whole identifier outranks its pieces, neither of which FTS5 can say. `terms` makes
//! the matches of a search and `question` those of a recall. From there on the two take the same way.

mod advice;
mod bm25;
mod filter;
mod functions;
mod fusion;
mod hit;
mod matches;
pub mod period;
mod postings;
mod query;
mod question;
mod rank;
mod session_map;
mod sessions;
mod short_ref;
mod snippet;
mod terms;
mod when;

use anyhow::{Result, ensure};
use rusqlite::Connection;

use crate::cache::Snapshot;
use crate::records::Kind;
use crate::records::session::short_ref::shorten;
pub use advice::advice;
pub use filter::{Filter, Speaker};
pub use functions::register;
use hit::Candidate;
pub use hit::{COLUMNS, Hit};
use matches::{Matches, Mode};
use query::Query;
pub use question::is_question;
pub use snippet::repeats;
use when::When;

const MAX_WORDINGS: usize = 10;

/// The records that hold every word of a text, best first. Ties are in order of ref. The ranks of several texts are
/// merged.
pub fn search(snapshot: &Snapshot, texts: &[&str], filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
    hits(snapshot, Mode::Search, texts, filter, limit)
}

/// The records that best match the wordings of a question or a memory, whichever of its words they hold.
pub fn recall(snapshot: &Snapshot, texts: &[&str], filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
    hits(snapshot, Mode::Recall, texts, filter, limit)
}

/// The time that recall finds in these wordings, if any. It prints as a sentence.
pub fn time_named(texts: &[&str]) -> Option<when::Reading> {
    texts.iter().find_map(|text| when::read(text, period::today))
}

fn hits(snapshot: &Snapshot, mode: Mode, texts: &[&str], filter: &Filter, limit: usize) -> Result<Vec<Hit>> {
    ensure!(texts.len() <= MAX_WORDINGS, "there are {} wordings, and the limit is {MAX_WORDINGS}", texts.len());
    let connection = &snapshot.connection;
    let are_several = texts.len() > 1;
    let depth = if are_several { limit.max(fusion::DEPTH) } else { limit };
    let when = if are_several { time_named(texts).map(|reading| reading.when) } else { None };
    let found = texts.iter().map(|text| find(connection, mode, text, when, filter, depth));
    let (queries, rankings): (Vec<Query>, Vec<Vec<Candidate>>) = found.collect::<Result<_>>()?;
    let candidates: Vec<(usize, Candidate)> = if are_several {
        fusion::merge(rankings)
    } else {
        rankings.into_iter().flatten().map(|candidate| (0, candidate)).collect()
    };
    let hit = |(wording, candidate): &(usize, Candidate)| {
        let mut hit = Hit::of(connection, candidate, Some(&queries[*wording]), &snapshot.masker)?;
        if hit.kind == Kind::Transcript {
            hit.short_ref = Some(shorten(connection, &format!("{}:{}", hit.path, hit.line))?);
        }
        Ok(hit)
    };
    candidates.iter().take(limit).map(hit).collect()
}

/// The best candidates, and the reading of the text that found them. `when` stands in if a memory names no time.
fn find(
    connection: &Connection,
    mode: Mode,
    text: &str,
    when: Option<When>,
    filter: &Filter,
    limit: usize,
) -> Result<(Query, Vec<Candidate>)> {
    if mode == Mode::Recall {
        let (query, mut matches) = question::find(connection, text)?;
        matches.when = matches.when.or(when);
        return Ok((query, best(connection, &matches, filter, limit)?));
    }
    let run = |query: Query| {
        let candidates = best(connection, &terms::find(connection, &query)?, filter, limit)?;
        anyhow::Ok((query, candidates))
    };
    let query = Query::parse(text)?.with_forms(connection)?;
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
