//! Searching transcripts. A session is one hit, and its words may lie in different passages.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::Connection;

use super::filter::Compiled;
use super::hit::{self, Candidate, Place};
use super::postings::DocumentId;
use super::rank::{self, Match, Matches};

/// What a session gains from words that its best passage lacks, and from each doubling of its hits.
const ELSEWHERE: f32 = 0.5;
const REPEATED: f32 = 0.05;

/// The matches of one session.
struct Session {
    /// For each clause, in order of id.
    clauses: Vec<Vec<Match>>,
    /// Those in lines that it has from the session that it was forked from. They are that session's hits,
    /// but a fork may have some of the words there.
    copies: Vec<Vec<Match>>,
}

/// The best sessions, or with `--session` the best passages of that one.
pub fn best(connection: &Connection, matches: &Matches, filter: &Compiled, limit: usize) -> Result<Vec<Candidate>> {
    let mut places = Places { connection, filter, names: Vec::new(), numbers: HashMap::default() };
    let sessions = gather(matches, &mut places)?;
    if filter.session.is_some() {
        let passages = sessions.values().flat_map(|session| session.passages(matches));
        return rank::top(
            passages.map(|found| (rank::score(found.tier, found.relevance), found.id)).collect(),
            limit,
            |score, id| {
                let (place, _) = passage(connection, id)?;
                Ok(filter.admits_project(place.project.as_deref()).then_some(Candidate {
                    id,
                    score,
                    place,
                    hits: Some(1),
                }))
            },
        );
    }
    let scored = sessions.iter().map(|(&number, session)| (session.score(matches), (number, session)));
    rank::top(scored.collect(), limit, |score, (number, session)| {
        let passages = session.passages(matches);
        let (id, place) = best_passage(connection, &passages)?;
        let place = Place { reference: format!("session:{}", places.names[number]), ..place };
        Ok(filter.admits_project(place.project.as_deref()).then_some(Candidate {
            id,
            score,
            place,
            hits: Some(passages.len() as u32),
        }))
    })
}

/// The sessions in which every clause matches and nothing excluded does, by their numbers.
fn gather(matches: &Matches, places: &mut Places<'_>) -> Result<HashMap<usize, Session>> {
    let mut sessions: HashMap<usize, Session> = HashMap::default();
    let filter = places.filter;
    let mut order: Vec<usize> = (0..matches.clauses.len()).collect();
    order.sort_by_key(|&clause| matches.clauses[clause].len());
    for (round, clause) in order.into_iter().enumerate() {
        for found in matches.clauses[clause].iter().filter(|found| filter.wants_passage(found.id.class())) {
            let Some((number, copy)) = places.session_of(found.id)? else { continue };
            if round == 0 {
                let empty = || vec![Vec::new(); matches.clauses.len()];
                sessions.entry(number).or_insert_with(|| Session { clauses: empty(), copies: empty() });
            }
            if let Some(Session { clauses, copies }) = sessions.get_mut(&number) {
                (if copy { copies } else { clauses })[clause].push(*found);
            }
        }
        sessions.retain(|_, session| !(session.clauses[clause].is_empty() && session.copies[clause].is_empty()));
        if sessions.is_empty() {
            return Ok(sessions);
        }
    }
    for found in matches.excluded.iter().filter(|found| filter.wants_passage(found.id.class())) {
        places.session_of(found.id)?.map(|(number, _)| sessions.remove(&number));
    }
    for Session { clauses, copies } in sessions.values_mut().filter(|_| filter.session.is_some()) {
        clauses.iter_mut().zip(copies).filter(|(own, _)| own.is_empty()).for_each(|(own, copies)| own.append(copies));
    }
    sessions.retain(|_, session| session.clauses.iter().any(|own| !own.is_empty()));
    Ok(sessions)
}

impl Session {
    /// Each passage that matches any clause.
    fn passages(&self, matches: &Matches) -> Vec<Match> {
        let mut passages = self.clauses.iter().cloned().fold(Vec::new(), rank::unite);
        passages.iter_mut().for_each(|found| matches.reward_order(found));
        passages
    }

    fn score(&self, matches: &Matches) -> f64 {
        let passages = self.passages(matches);
        let (tier, relevance) = strongest(&passages);
        let anywhere = self.clauses.iter().map(|clause| strongest(clause));
        let (tiers, sum) = anywhere.fold((0, 0.0), |(tiers, sum), (tier, relevance)| (tiers + tier, sum + relevance));
        let relevance = relevance + ELSEWHERE * (sum - relevance).max(0.0);
        rank::score(tier.max(tiers), relevance * (1.0 + REPEATED * (passages.len() as f32).log2()))
    }
}

fn strongest(matches: &[Match]) -> (u16, f32) {
    matches
        .iter()
        .map(|found| (found.tier, found.relevance))
        .fold((0, 0.0), |best, next| if next > best { next } else { best })
}

/// Of equally good passages, the first by path and line: ids depend on the order of syncs.
fn best_passage(connection: &Connection, passages: &[Match]) -> Result<(DocumentId, Place)> {
    let best = strongest(passages);
    let mut tied = Vec::new();
    for found in passages.iter().filter(|found| (found.tier, found.relevance) == best) {
        tied.push((found.id, passage(connection, found.id)?));
    }
    let first = tied.into_iter().min_by(|(_, (a, a_line)), (_, (b, b_line))| (&a.path, a_line).cmp(&(&b.path, b_line)));
    first.map(|(id, (place, _))| (id, place)).ok_or_else(|| anyhow::anyhow!("a session matched with no passage"))
}

fn passage(connection: &Connection, id: DocumentId) -> Result<(Place, u32)> {
    let sql = "SELECT ref, path, (SELECT project FROM sessions WHERE session_id = p.session_id), time, line
               FROM _passage_hits p WHERE id = ?";
    hit::row(connection, sql, id, |row| {
        Ok((
            Place { reference: row.get(0)?, path: row.get(1)?, project: row.get(2)?, time: row.get(3)?, status: None },
            row.get(4)?,
        ))
    })
}

/// Which session each passage is in. Sessions are numbered as they are met.
struct Places<'a> {
    connection: &'a Connection,
    filter: &'a Compiled<'a>,
    names: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Places<'_> {
    /// Also says whether the passage is a fork's copy. `None` if the filter leaves it out.
    fn session_of(&mut self, id: DocumentId) -> Result<Option<(usize, bool)>> {
        let mut select =
            self.connection.prepare_cached("SELECT session_id, time, file, copy FROM _passage_places WHERE id = ?")?;
        let mut rows = select.query([id.row()])?;
        let Some(row) = rows.next()? else { return Ok(None) };
        let session = row.get_ref(0)?.as_str()?;
        if self.filter.session.as_ref().is_some_and(|wanted| wanted != session) {
            return Ok(None);
        }
        if self.filter.narrows_passages() {
            let mut select = self.connection.prepare_cached("SELECT path FROM _files WHERE id = ?")?;
            let path: String = select.query_row([row.get::<_, i64>(2)?], |row| row.get(0))?;
            if !self.filter.admits_time(row.get_ref(1)?.as_str_or_null()?) || !self.filter.admits_path(&path) {
                return Ok(None);
            }
        }
        if !self.numbers.contains_key(session) {
            self.numbers.insert(session.to_owned(), self.names.len());
            self.names.push(session.to_owned());
        }
        Ok(Some((self.numbers[session], row.get(3)?)))
    }
}
