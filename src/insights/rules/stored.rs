//! The replay: rules held against the sessions in the cache.

use anyhow::{Result, anyhow};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use rusqlite::{Connection, OptionalExtension, Row, params_from_iter};
use serde::Serialize;

use super::project::Disk;
use super::timeline::{Call, Line, Mark, Placed, Session, Texts, Turn};
use crate::agents::{self, Fact, Failure};
use crate::rules::{Rule, Verdict};
use crate::text::secrets::Masker;

const MAX_WAITING_SESSIONS: usize = 8;

/// The files that calls write, by the line and the id of each call.
type Writes = HashMap<(Line, Option<String>), Vec<String>>;

/// Which sessions to replay, and the times between which their chances are wanted. `None` leaves a choice open.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    pub since: Option<String>,
    pub until: Option<String>,
    pub project: Option<String>,
    pub agent: Option<String>,
    pub session: Option<String>,
}

impl Selection {
    /// What has no time is in no period.
    pub fn has_time(&self, time: Option<&str>) -> bool {
        self.since.as_deref().is_none_or(|since| time.is_some_and(|time| time >= since))
            && self.until.as_deref().is_none_or(|until| time.is_some_and(|time| time < until))
    }
}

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
    let selection = Selection { session: Some(session_id.to_owned()), ..Selection::default() };
    let chances = replay(connection, rules, masker, &selection)?.into_iter().flat_map(|session| session.chances);
    for (Placed { chance, .. }, place) in chances.filter(|(placed, _)| placed.chance.verdict == Verdict::Broken) {
        let Rule { name, says, .. } = rules[chance.rule];
        let breach = Breach { rule: name.clone(), says: says.clone(), detail: chance.detail };
        breaches.entry(place.reference).or_default().push(breach);
    }
    Ok(breaches)
}

/// The sessions in the order of their ids. Each is replayed from its start, whatever the period.
pub fn replay(
    connection: &Connection,
    rules: &[&Rule],
    masker: &Masker,
    selection: &Selection,
) -> Result<Vec<Replayed>> {
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let Selection { since, until, project, agent, session } = selection;
    let mut select = connection.prepare(include_str!("sql/sessions.sql"))?;
    let mut rows = select.query([since, until, project, agent, session])?;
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
        replayed[index].chances.retain(|(_, place)| selection.has_time(place.time.as_deref()));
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
    all(connection, include_str!("sql/calls.sql"), [session], |row| {
        let (at, result) = ((row.get(1)?, row.get(2)?), row.get(8)?);
        let writes = writes.remove(&(at, row.get(7)?)).unwrap_or_default();
        let reported_lines = if with_lines && !writes.is_empty() { reported_lines(connection, result)? } else { None };
        Ok(Call {
            id: row.get(0)?,
            at,
            turn: row.get(3)?,
            cwd: row.get(4)?,
            tool: row.get(5)?,
            command: row.get(6)?,
            writes,
            result,
            failure: row.get_ref(9)?.as_str_or_null()?.and_then(Failure::from_name),
            is_copy: row.get(10)?,
            is_main: row.get(11)?,
            reported_lines,
        })
    })
}

fn reported_lines(connection: &Connection, result: Option<i64>) -> rusqlite::Result<Option<HashSet<u64>>> {
    let hashes = |bytes: &[u8]| bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    let mut select = connection.prepare_cached(include_str!("sql/reported_lines.sql"))?;
    select.query_row([result], |row| Ok(hashes(row.get_ref(0)?.as_blob()?))).optional()
}

fn place(connection: &Connection, passage: i64) -> Result<Place> {
    Ok(connection.prepare_cached(include_str!("sql/place.sql"))?.query_row([passage], |row| {
        let (time, call_id, agent_id, reference, path, line) = row.try_into()?;
        Ok(Place { time, call_id, agent_id, reference, path, line })
    })?)
}
