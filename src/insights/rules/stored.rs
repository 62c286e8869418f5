//! The replay: rules held against the sessions in the cache.

use anyhow::{Result, anyhow};
use foldhash::HashMap;
use rayon::prelude::*;
use rusqlite::{Connection, Row, params, params_from_iter};
use serde::Serialize;

use super::project::Disk;
use super::timeline::{Call, Line, Mark, Placed, Session, Texts, Turn};
use crate::agents::{self, Fact, Failure};
use crate::rules::{Rule, Verdict};
use crate::text::secrets::Masker;

const MAX_WAITING_SESSIONS: usize = 8;

/// The files that calls write, by the line and the id of each call.
type Writes = HashMap<(Line, Option<String>), Vec<String>>;

/// A session with calls or turns, and its chances.
pub struct Replayed {
    pub session_id: String,
    pub agent: &'static str,
    pub project: Option<String>,
    pub started_at: Option<String>,
    pub chances: Vec<(Placed, Place)>,
}

/// The columns that a chance takes from its passage.
pub struct Place {
    pub time: Option<String>,
    pub call_id: Option<String>,
    pub agent_id: Option<String>,
    pub reference: String,
    pub path: String,
    pub line: u32,
}

/// A broken rule, as a conversation shows it.
#[derive(Clone, Debug, Serialize)]
pub struct Breach {
    pub rule: String,
    pub says: String,
    pub detail: String,
}

/// The breaches of one session, by the ref of their call or reply.
pub fn breaches(
    connection: &Connection,
    rules: &[&Rule],
    masker: &Masker,
    session_id: &str,
) -> Result<HashMap<String, Vec<Breach>>> {
    let mut breaches: HashMap<String, Vec<Breach>> = HashMap::default();
    let chances = replay(connection, rules, masker, Some(session_id))?.into_iter().flat_map(|session| session.chances);
    for (Placed { chance, .. }, place) in chances.filter(|(placed, _)| placed.chance.verdict == Verdict::Broken) {
        let Rule { name, says, .. } = rules[chance.rule];
        let breach = Breach { rule: name.clone(), says: says.clone(), detail: chance.detail };
        breaches.entry(place.reference).or_default().push(breach);
    }
    Ok(breaches)
}

/// Every session, or only one, in the order of their ids.
pub fn replay(connection: &Connection, rules: &[&Rule], masker: &Masker, only: Option<&str>) -> Result<Vec<Replayed>> {
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let wanted = if only.is_some() { "session_id = ?1" } else { "?1 IS NULL" };
    let sql =
        format!("SELECT id, session_id, agent, project, started_at, cwd FROM _sessions WHERE {wanted} ORDER BY 2");
    let mut select = connection.prepare(&sql)?;
    let mut rows = select.query([only])?;
    let (mut replayed, (sender, receiver)) = (Vec::new(), crossbeam_channel::bounded(MAX_WAITING_SESSIONS));
    // This thread has the connection, and reads the next sessions while others judge.
    let judged: Vec<(usize, Vec<Placed>)> = std::thread::scope(|scope| -> Result<_> {
        let judge = move |disk: &mut Disk, (index, session, texts): (usize, Session, HashMap<i64, String>)| {
            (index, session.judge(rules, (disk, masker), &texts, &[]).0)
        };
        let judges = scope.spawn(move || receiver.into_iter().par_bridge().map_init(Disk::default, judge).collect());
        while let Some(row) = rows.next()? {
            let (id, session_id, agent, project, started_at, home): (i64, String, Option<String>, _, _, _) =
                row.try_into()?;
            let Some(agent) = agent.as_deref().and_then(agents::named) else { continue };
            let (marks, writes) = facts(connection, &session_id)?;
            let calls = calls(connection, id, writes, rules.iter().any(|rule| rule.reads_added_lines()))?;
            let session = Session { agent, home, marks, turns: turns(connection, id)?, calls };
            if session.calls.is_empty() && session.turns.is_empty() {
                continue;
            }
            let texts = texts(connection, session.passages_to_read(rules))?;
            if sender.send((replayed.len(), session, texts)).is_err() {
                break;
            }
            replayed.push(Replayed { session_id, agent: agent.name(), project, started_at, chances: Vec::new() });
        }
        drop(sender);
        judges.join().map_err(|_| anyhow!("the replay of the rules met a bug"))
    })?;
    for (index, found) in judged {
        let chances = found.into_iter().map(|it| place(connection, it.passage).map(|place| (it, place)));
        replayed[index].chances = chances.collect::<Result<_>>()?;
    }
    Ok(replayed)
}

impl Texts for HashMap<i64, String> {
    fn text(&self, passage: i64) -> &str {
        self.get(&passage).map_or("", String::as_str)
    }
}

fn texts(connection: &Connection, passages: Vec<i64>) -> Result<HashMap<i64, String>> {
    let mut select = connection.prepare_cached("SELECT coalesce(text, '') FROM _passage_texts WHERE id = ?")?;
    passages.into_iter().map(|id| Ok((id, select.query_row([id], |row| row.get(0))?))).collect()
}

fn all<T>(
    connection: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(connection.prepare_cached(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
}

fn facts(connection: &Connection, session_id: &str) -> Result<(Vec<Mark>, Writes)> {
    let (mut marks, mut writes) = (Vec::new(), Writes::default());
    let mut select = connection.prepare_cached(include_str!("sql/facts.sql"))?;
    let kinds = Mark::FACTS.into_iter().chain([Fact::Write]).map(Fact::name);
    let mut rows =
        select.query(params_from_iter([session_id].into_iter().chain(kinds.map(|kind| -> &str { kind }))))?;
    while let Some(row) = rows.next()? {
        let (at, value) = ((row.get(0)?, row.get(1)?), row.get(3)?);
        match Fact::from_name(row.get_ref(2)?.as_str()?) {
            Some(Fact::Write) => writes.entry((at, row.get(4)?)).or_default().push(value),
            fact => marks.extend(fact.map(|fact| Mark { at, fact, value })),
        }
    }
    Ok((marks, writes))
}

fn turns(connection: &Connection, session: i64) -> Result<Vec<Turn>> {
    let sql = "SELECT file, line, prompt, reply, ends_with_reply FROM _turns WHERE session = ? ORDER BY number";
    all(connection, sql, [session], |row| {
        let (file, line, prompt, reply, stops) = row.try_into()?;
        Ok(Turn { at: (file, line), prompt, reply, stops })
    })
}

fn calls(connection: &Connection, session: i64, mut writes: Writes, with_lines: bool) -> Result<Vec<Call>> {
    all(connection, include_str!("sql/calls.sql"), params![session, with_lines], |row| {
        let at = (row.get(1)?, row.get(2)?);
        let hashes = |bytes: &[u8]| bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        Ok(Call {
            id: row.get(0)?,
            at,
            turn: row.get(3)?,
            cwd: row.get(4)?,
            tool: row.get(5)?,
            command: row.get(6)?,
            writes: writes.remove(&(at, row.get(7)?)).unwrap_or_default(),
            result: row.get(8)?,
            failure: row.get_ref(9)?.as_str_or_null()?.and_then(Failure::from_name),
            is_copy: row.get(10)?,
            is_main: row.get(11)?,
            reported_lines: row.get_ref(12)?.as_blob_or_null()?.map(hashes),
        })
    })
}

fn place(connection: &Connection, passage: i64) -> Result<Place> {
    Ok(connection.prepare_cached(include_str!("sql/place.sql"))?.query_row([passage], |row| {
        let (time, call_id, agent_id, reference, path, line) = row.try_into()?;
        Ok(Place { time, call_id, agent_id, reference, path, line })
    })?)
}
