//! The replay: rules held against the sessions in the cache.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{Connection, Row, params};
use serde::Serialize;

use super::project::Disk;
use super::timeline::{Call, Mark, Placed, Session, Turn};
use crate::agents::{self, Fact, Failure};
use crate::rules::{Rule, Verdict};
use crate::text::secrets::Masker;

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
    let (disk, mut replayed) = (Disk::default(), Vec::new());
    if rules.is_empty() {
        return Ok(replayed);
    }
    let texts = |id: i64| {
        let mut select = connection.prepare_cached("SELECT coalesce(text, '') FROM _passage_texts WHERE id = ?")?;
        Ok(select.query_row([id], |row| row.get(0))?)
    };
    let wanted = if only.is_some() { "session_id = ?1" } else { "?1 IS NULL" };
    let mut select = connection.prepare(&format!(
        "SELECT id, session_id, agent, project, started_at, cwd FROM _sessions WHERE agent IS NOT NULL AND {wanted} ORDER BY 2"
    ))?;
    let mut rows = select.query([only])?;
    while let Some(row) = rows.next()? {
        let (id, session_id, agent, project, started_at, home): (i64, String, String, _, _, _) = row.try_into()?;
        let Some(agent) = agents::named(&agent) else { continue };
        let (marks, turns) = (marks(connection, &session_id)?, turns(connection, id)?);
        let session = Session { agent, home, marks, turns, calls: calls(connection, id)? };
        if session.calls.is_empty() && session.turns.is_empty() {
            continue;
        }
        let (found, _) = session.judge(rules, (&disk, masker), &texts, &[])?;
        let chances = found.into_iter().map(|it| place(connection, it.passage).map(|place| (it, place)));
        let chances = chances.collect::<Result<_>>()?;
        replayed.push(Replayed { session_id, agent: agent.name(), project, started_at, chances });
    }
    Ok(replayed)
}

fn all<T>(
    connection: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
    read: impl Fn(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(connection.prepare_cached(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
}

fn marks(connection: &Connection, session_id: &str) -> Result<Vec<Mark>> {
    // The main files come first, since a sub-agent's first folder is not its session's.
    let sql = "SELECT f.file, f.line, f.kind, coalesce(f.value, '') FROM _threads t
        CROSS JOIN _facts f ON f.session_id = t.session_id AND f.file = t.file
        WHERE t.session_id = ? AND f.kind IN (?, ?, ?, ?, ?)
        ORDER BY t.agent_id IS NOT NULL, t.time, (SELECT path FROM _files WHERE id = t.file), f.line, f.id";
    let [a, b, c, d, e] = Mark::FACTS.map(Fact::name);
    all(connection, sql, params![session_id, a, b, c, d, e], |row| {
        let fact = Fact::from_name(row.get_ref(2)?.as_str()?).ok_or(rusqlite::Error::InvalidQuery)?;
        Ok(Mark { at: (row.get(0)?, row.get(1)?), fact, value: row.get(3)? })
    })
}

fn turns(connection: &Connection, session: i64) -> Result<Vec<Turn>> {
    let sql = "SELECT file, line, prompt, reply, ends_with_reply FROM _turns WHERE session = ? ORDER BY number";
    all(connection, sql, [session], |row| {
        let (file, line, prompt, reply, stops) = row.try_into()?;
        Ok(Turn { at: (file, line), prompt, reply, stops })
    })
}

fn calls(connection: &Connection, session: i64) -> Result<Vec<Call>> {
    all(connection, include_str!("sql/calls.sql"), [session], |row| {
        let (id, file, line, turn, cwd, tool, command, has_file, result, failure, is_copy, is_main) = row.try_into()?;
        let failure = Option::<String>::as_deref(&failure).and_then(Failure::from_name);
        Ok(Call { id, at: (file, line), turn, cwd, tool, command, has_file, result, failure, is_copy, is_main })
    })
}

fn place(connection: &Connection, passage: i64) -> Result<Place> {
    Ok(connection.prepare_cached(include_str!("sql/place.sql"))?.query_row([passage], |row| {
        let (time, call_id, agent_id, reference, path, line) = row.try_into()?;
        Ok(Place { time, call_id, agent_id, reference, path, line })
    })?)
}
