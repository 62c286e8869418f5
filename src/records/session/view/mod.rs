//! A session as a conversation, or one turn of it with its neighbours.

mod text;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Params, params};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::agents;
use crate::cache::Snapshot;
use crate::formats::shell_word;
use crate::records::show::rows;

/// How many messages are shown on each side of a turn.
const NEIGHBOURS: i64 = 3;

const MESSAGES: &str = include_str!("sql/messages.sql");
const OF_SESSION: &str = include_str!("sql/of_session.sql");
const AROUND_LINE: &str = include_str!("sql/around_line.sql");
const PLACE: &str = include_str!("sql/place.sql");

#[derive(Debug, Serialize)]
pub struct View {
    kind: &'static str,
    /// The row of `sessions`.
    #[serde(flatten)]
    session: Map<String, Value>,
    skills: Vec<String>,
    tools: Vec<String>,
    /// The shell command that takes the session up again.
    resume: Option<String>,
    /// The line that was asked for.
    line: Option<u32>,
    messages: Vec<Message>,
    /// It is one of several matches, and has no messages.
    #[serde(skip)]
    listed: bool,
}

#[derive(Debug, Serialize)]
struct Message {
    #[serde(rename = "ref")]
    reference: String,
    line: u32,
    time: Option<String>,
    role: String,
    kind: String,
    agent_id: Option<String>,
    call_id: Option<String>,
    tool: Option<String>,
    command: Option<String>,
    is_error: u8,
    text: Option<String>,
}

/// What a session's id, the start of one, `session:ID`, a transcript's path or its `path:line` means.
pub fn find(snapshot: &Snapshot, reference: &str) -> Result<Vec<View>> {
    let connection = &snapshot.connection;
    let mut ids = matching_ids(connection, reference)?;
    if ids.is_empty() {
        let numbered =
            reference.rsplit_once(':').and_then(|(path, at)| Some((path, at.split('.').next()?.parse().ok()?)));
        let Some(file) = transcript(snapshot, numbered.map_or(reference, |(path, _)| path))? else {
            return short_ref_turns(connection, reference);
        };
        if let Some((_, line)) = numbered {
            return Ok(turn(connection, file, line)?.into_iter().collect());
        }
        ids = strings(connection, "SELECT session_id FROM _threads WHERE file = ? ORDER BY line", [file])?;
    }
    let mut views = Vec::new();
    for id in &ids {
        let Some(mut view) = View::of(connection, id)? else { continue };
        view.listed = ids.len() > 1;
        if !view.listed {
            view.messages = messages(connection, OF_SESSION, [id])?;
        }
        views.push(view);
    }
    Ok(views)
}

/// What `ID:LINE` or `ID/AGENT:LINE` means.
fn short_ref_turns(connection: &Connection, reference: &str) -> Result<Vec<View>> {
    let places = super::short_ref::resolve(connection, reference)?;
    places.into_iter().filter_map(|(file, line)| turn(connection, file, line).transpose()).collect()
}

/// The session with this id, else those whose ids start so.
pub fn matching_ids(connection: &Connection, reference: &str) -> Result<Vec<String>> {
    let id = reference.strip_prefix("session:").unwrap_or(reference);
    let exact = strings(connection, "SELECT session_id FROM sessions WHERE session_id = ?", [id])?;
    // `12` and `0012` are observations, and would each be the start of some session's id.
    let too_short = id.len() < if id.bytes().all(|byte| byte.is_ascii_digit()) { 6 } else { 3 };
    if !exact.is_empty() || id.is_empty() || (too_short && id == reference) {
        return Ok(exact);
    }
    ids_starting_with(connection, id)
}

/// What to say when a text that has to mean one session means several.
pub fn ambiguous(typed: &str, ids: &[String]) -> String {
    format!("several sessions start with `{typed}`: {}", ids[..ids.len().min(6)].join(", "))
}

/// The ids of the sessions that start with a text, in order.
pub fn ids_starting_with(connection: &Connection, prefix: &str) -> Result<Vec<String>> {
    let sql = "SELECT session_id FROM sessions WHERE session_id >= ?1 AND session_id < ?1 || char(0x10ffff) ORDER BY 1";
    strings(connection, sql, [prefix])
}

/// A ref that a query printed means the same in every folder, so it is tried first.
pub fn transcript(snapshot: &Snapshot, path: &str) -> Result<Option<i64>> {
    let sql = "SELECT id FROM _files WHERE path IN (?1, ?2) AND kind = 'transcript' ORDER BY path <> ?1";
    let paths = [path, &snapshot.workspace.typed_path(path)];
    Ok(snapshot.connection.query_row(sql, paths, |row| row.get(0)).optional()?)
}

fn turn(connection: &Connection, file: i64, line: u32) -> Result<Option<View>> {
    let place = connection.query_row(PLACE, params![file, line], |row| <(String, i64, i64)>::try_from(row));
    let Some((session, first, last)) = place.optional()? else { return Ok(None) };
    let messages = messages(connection, AROUND_LINE, params![file, line, first, last, NEIGHBOURS])?;
    Ok(View::of(connection, &session)?.map(|view| View { line: Some(line), messages, ..view }))
}

impl View {
    fn of(connection: &Connection, id: &str) -> Result<Option<Self>> {
        let found = rows(connection, "SELECT * FROM sessions WHERE session_id = ?", [id])?.pop();
        let Some(session) = found else { return Ok(None) };
        Ok(Some(Self {
            kind: "session",
            skills: strings(connection, "SELECT skill FROM session_skills WHERE session_id = ? ORDER BY 1", [id])?,
            tools: strings(
                connection,
                "SELECT tool FROM session_tools WHERE session_id = ? ORDER BY uses DESC, 1",
                [id],
            )?,
            resume: resume_command(id, session["agent"].as_str(), session["cwd"].as_str()),
            session,
            line: None,
            messages: Vec::new(),
            listed: false,
        }))
    }
}

/// Agents look for a session among those of the current folder.
fn resume_command(id: &str, agent: Option<&str>, cwd: Option<&str>) -> Option<String> {
    let words: Vec<String> = agents::named(agent?)?.resume(id).iter().map(|word| shell_word(word)).collect();
    let change = cwd.map(|cwd| format!("cd {} && ", shell_word(cwd))).unwrap_or_default();
    // No quoting would stop the agent from taking such an id for an option.
    (!id.starts_with('-')).then(|| change + &words.join(" "))
}

fn messages(connection: &Connection, condition: &str, values: impl Params) -> Result<Vec<Message>> {
    let mut select = connection.prepare(&format!("{MESSAGES} {condition}"))?;
    let rows = select.query_map(values, |row| {
        let (reference, line, time, role, kind, agent_id, call_id, tool, command, is_error, text) = row.try_into()?;
        Ok(Message { reference, line, time, role, kind, agent_id, call_id, tool, command, is_error, text })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn strings(connection: &Connection, sql: &str, values: impl Params) -> Result<Vec<String>> {
    Ok(connection.prepare_cached(sql)?.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
}
