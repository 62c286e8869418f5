//! Short refs, which stand for a transcript's long path: `ID` for a session, `ID:LINE` for a line of its main
//! file, and `ID/AGENT:LINE` for a line of a sub-agent's. Each id is cut to a start that no other has.

use rusqlite::{Connection, OptionalExtension, Result};

use crate::cache::batch::FileId;

/// Enough of a random id that a later session is unlikely to start the same.
const RANDOM_ID_LENGTH: usize = 8;
/// An id that starts with a time needs all of that, to the millisecond.
const TIME_LENGTH: usize = 12;
/// Fewer characters than this are more likely a file's name than the start of an id.
const MIN_TYPED_LENGTH: usize = 3;

/// The short form of `session:ID` or of a transcript's `path:line`. Any other ref comes back as it is, and so
/// does one that no short ref means alone, such as a line in a session's second main file.
pub fn shorten(connection: &Connection, reference: &str) -> Result<String> {
    let short = match reference.strip_prefix("session:") {
        Some(session) => shorten_session(connection, session)?,
        None => shorten_line(connection, reference)?,
    };
    Ok(short.unwrap_or_else(|| reference.to_owned()))
}

/// The files that `ID:LINE` or `ID/AGENT:LINE` can mean, each with that line. There are several if too little of
/// an id was typed.
pub fn resolve(connection: &Connection, typed: &str) -> Result<Vec<(FileId, u32)>> {
    let Some((name, line)) = split_line(typed.strip_prefix("session:").unwrap_or(typed)) else { return Ok(Vec::new()) };
    let (session, agent) = name.split_once('/').map_or((name, None), |(session, agent)| (session, Some(agent)));
    let mut select = connection.prepare_cached(include_str!("sql/sessions_by_prefix.sql"))?;
    let sessions = select.query_map([session], |row| row.try_into())?.collect::<Result<_>>()?;
    let mut files = Vec::new();
    for (id, main_file) in meant_by(session, sessions) {
        match agent {
            Some(agent) => files.extend(meant_by(agent, sub_agents(connection, &id)?).map(|(_, file)| file)),
            None => files.push(main_file),
        }
    }
    Ok(files.into_iter().map(|file| (file, line)).collect())
}

fn shorten_session(connection: &Connection, session: &str) -> Result<Option<String>> {
    let mut select = connection.prepare_cached("SELECT short_id FROM _sessions WHERE session_id = ?")?;
    select.query_row([session], |row| row.get(0)).optional()
}

fn shorten_line(connection: &Connection, reference: &str) -> Result<Option<String>> {
    let Some((path, line)) = split_line(reference) else { return Ok(None) };
    let mut select = connection.prepare_cached(include_str!("sql/thread_of_line.sql"))?;
    let thread = select.query_row((path, line), |row| <(FileId, String, Option<String>)>::try_from(row)).optional()?;
    let Some((file, session, agent)) = thread else { return Ok(None) };
    let Some(id) = shorten_session(connection, &session)? else { return Ok(None) };
    let short = match agent {
        Some(agent) => {
            let siblings = sub_agents(connection, &session)?;
            let others = siblings.iter().map(|(other, _)| other).filter(|other| **other != agent);
            format!("{id}/{}:{line}", unique_start(&agent, others))
        }
        None => format!("{id}:{line}"),
    };
    Ok((resolve(connection, &short)? == [(file, line)]).then_some(short))
}

/// Splits `NAME:LINE`, or `NAME:LINE.N` for a later message of that line.
pub fn split_line(reference: &str) -> Option<(&str, u32)> {
    let (name, place) = reference.rsplit_once(':')?;
    Some((name, place.split('.').next()?.parse().ok()?))
}

fn sub_agents(connection: &Connection, session: &str) -> Result<Vec<(String, FileId)>> {
    let sql = "SELECT agent_id, file FROM _threads WHERE session_id = ? AND agent_id IS NOT NULL ORDER BY agent_id";
    connection.prepare_cached(sql)?.query_map([session], |row| row.try_into())?.collect()
}

/// The entries with this very id, else those whose id starts so.
fn meant_by(typed: &str, entries: Vec<(String, FileId)>) -> impl Iterator<Item = (String, FileId)> {
    let is_whole = typed.len() < MIN_TYPED_LENGTH || entries.iter().any(|(id, _)| id == typed);
    entries.into_iter().filter(move |(id, _)| if is_whole { id == typed } else { id.starts_with(typed) })
}

/// The one rule for short ids: the usual length, or as much more as tells this id from the others.
pub fn unique_start<'a, 'b>(id: &'a str, others: impl Iterator<Item = &'b String>) -> &'a str {
    let shared = |other: &String| id.bytes().zip(other.bytes()).take_while(|(ours, theirs)| ours == theirs).count();
    let length = others.map(|other| shared(other) + 1).fold(usual_length(id), usize::max);
    &id[..id.ceil_char_boundary(length)]
}

/// A ref that was noted down should stay unambiguous when more sessions come.
fn usual_length(id: &str) -> usize {
    match id.as_bytes() {
        // A UUID of version 7, whose time has a hyphen in it.
        uuid if uuid.len() == 36 && uuid[13..].starts_with(b"-7") => TIME_LENGTH + 1,
        // A tag such as `ses_`, and then a time.
        [_, _, _, b'_', ..] => "ses_".len() + TIME_LENGTH,
        _ => RANDOM_ID_LENGTH,
    }
}
