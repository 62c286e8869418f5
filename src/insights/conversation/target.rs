//! What a ref means: sessions, a line of one, or a sub-agent.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use crate::cache::Snapshot;
use crate::cache::batch::FileId;
use crate::records::session::short_ref;
use crate::records::show::column;

const MAX_LISTED_IDS: usize = 6;

pub struct Target {
    pub session: String,
    pub(super) within: Option<Within>,
}

pub(super) enum Within {
    Line(Place),
    SubAgent(String),
}

/// A line that was asked for, with the positions of the messages on it or on the next line that has any.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub file: FileId,
    pub line: u32,
    pub first: i64,
    pub last: i64,
}

/// What a session's id, the start of one, `session:ID`, a transcript's path, its `path:line` or a short ref means.
pub fn find(snapshot: &Snapshot, reference: &str) -> Result<Vec<Target>> {
    let connection = &snapshot.connection;
    let mut ids = matching_ids(connection, reference)?;
    if ids.is_empty() {
        let numbered = short_ref::split_line(reference);
        match (transcript(snapshot, numbered.map_or(reference, |(path, _)| path))?, numbered) {
            (Some(file), Some((_, line))) => return lines(connection, vec![(file, line)]),
            (None, Some(_)) => return lines(connection, short_ref::resolve(connection, reference)?),
            (None, None) => return sub_agents(connection, reference),
            (Some(file), None) => {
                ids = column(connection, "SELECT session_id FROM _threads WHERE file = ? ORDER BY line", [file])?;
            }
        }
    }
    Ok(ids.into_iter().map(|session| Target { session, within: None }).collect())
}

fn lines(connection: &Connection, lines: Vec<(FileId, u32)>) -> Result<Vec<Target>> {
    let mut select = connection.prepare_cached(include_str!("sql/place.sql"))?;
    let mut targets = Vec::new();
    for (file, line) in lines {
        if let Some((session, first, last)) = select.query_row(params![file, line], |row| row.try_into()).optional()? {
            targets.push(Target { session, within: Some(Within::Line(Place { file, line, first, last })) });
        }
    }
    Ok(targets)
}

/// What `ID/AGENT` means.
fn sub_agents(connection: &Connection, reference: &str) -> Result<Vec<Target>> {
    let Some((id, typed)) = reference.split_once('/').filter(|(_, agent)| !agent.is_empty()) else {
        return Ok(Vec::new());
    };
    let mut targets = Vec::new();
    for session in matching_ids(connection, id)? {
        let sql = "SELECT DISTINCT agent_id FROM _passages WHERE session_id = ? AND instr(agent_id, ?) = 1 ORDER BY 1";
        let mut agents: Vec<String> = column(connection, sql, [&session, typed])?;
        if agents.first().is_some_and(|first| first == typed) {
            agents.truncate(1);
        }
        let target = |agent| Target { session: session.clone(), within: Some(Within::SubAgent(agent)) };
        targets.extend(agents.into_iter().map(target));
    }
    Ok(targets)
}

/// The session with this id, else those whose ids start so.
pub fn matching_ids(connection: &Connection, reference: &str) -> Result<Vec<String>> {
    let id = reference.strip_prefix("session:").unwrap_or(reference);
    let exact = column(connection, "SELECT session_id FROM sessions WHERE session_id = ?", [id])?;
    // `12` and `0012` are observations, and would each be the start of some session's id.
    let too_short = id.len() < if id.bytes().all(|byte| byte.is_ascii_digit()) { 6 } else { 3 };
    if !exact.is_empty() || id.is_empty() || (too_short && id == reference) {
        return Ok(exact);
    }
    ids_starting_with(connection, id)
}

/// What to say when a text that has to mean one session means several.
pub fn ambiguous(typed: &str, ids: &[String]) -> String {
    let (listed, rest) = ids.split_at(ids.len().min(MAX_LISTED_IDS));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    format!("several sessions start with `{typed}`: {}{more}", listed.join(", "))
}

/// The ids of the sessions that start with a text, in order.
pub fn ids_starting_with(connection: &Connection, prefix: &str) -> Result<Vec<String>> {
    let sql = "SELECT session_id FROM sessions WHERE session_id >= ?1 AND session_id < ?1 || char(0x10ffff) ORDER BY 1";
    column(connection, sql, [prefix])
}

/// A ref that a query printed means the same in every folder, so it is tried first.
pub fn transcript(snapshot: &Snapshot, path: &str) -> Result<Option<FileId>> {
    let sql = "SELECT id FROM _files WHERE path IN (?1, ?2) AND kind = 'transcript' ORDER BY path <> ?1";
    let paths = [path, &snapshot.workspace.typed_path(path)];
    Ok(snapshot.connection.query_row(sql, paths, |row| row.get(0)).optional()?)
}
