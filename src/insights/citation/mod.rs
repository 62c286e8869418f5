//! What a ref to a session, or to a place in one, gives an observation to quote.

use anyhow::{Result, bail};
use rusqlite::{Connection, OptionalExtension, Params};

use super::conversation;
use super::themes::{self, Recurrence};
use crate::cache::Snapshot;
use crate::cache::batch::FileId;
use crate::formats::quote;
use crate::records::session::short_ref;
use crate::text::secrets;

const MENTION: &str = "`obs show ";
const FRICTION: &str = include_str!("friction.sql");

/// Every text in it has its secrets masked, since observations get committed.
pub struct Citation {
    pub title: Option<String>,
    pub agent: Option<String>,
    pub branch: Option<String>,
    pub time: Option<String>,
    /// This and each event's ref are short ones.
    pub reference: String,
    /// For a place, what happened there. For a whole session, all its friction.
    pub events: Vec<Event>,
    /// The theme that was named, or that the place belongs to.
    pub theme: Option<Recurrence>,
}

pub struct Event {
    /// A kind of friction, `error` for a call that failed, or a kind of message.
    pub kind: String,
    pub reference: String,
    pub skill: Option<String>,
    pub tool: Option<String>,
    /// The call's command, else its file.
    pub subject: Option<String>,
    /// The person's words, an error's signature, or a message.
    pub text: Option<String>,
    /// The prompt that the agent was working on.
    pub request: Option<String>,
}

/// What a theme's ref, a session's id, a short ref, or a transcript's `path:line` cites. `None` if it means none
/// of them. A theme is cited by the passage that states it.
pub fn find(snapshot: &Snapshot, typed: &str) -> Result<Option<Citation>> {
    let connection = &snapshot.connection;
    if let Some(theme) = themes::named(connection, typed)? {
        return passage(snapshot, &theme.passage.clone(), Some(theme));
    }
    match &conversation::matching_ids(connection, typed)?[..] {
        [] => {}
        [session] => {
            let events = events(connection, &format!("{FRICTION} ORDER BY f.time, f.path, f.line"), [session])?;
            return cite(connection, session, &format!("session:{session}"), events).map(Some);
        }
        sessions => bail!(conversation::ambiguous(typed, sessions)),
    }
    passage(snapshot, typed, None)
}

fn passage(snapshot: &Snapshot, typed: &str, theme: Option<Recurrence>) -> Result<Option<Citation>> {
    let connection = &snapshot.connection;
    let (file, line) = match places(snapshot, typed)?[..] {
        [] => return Ok(None),
        [place] => place,
        _ => bail!("{} means a line in several sessions; give more of the id", quote(typed)),
    };
    let place = connection.query_row(include_str!("place.sql"), (file, line), |row| row.try_into()).optional()?;
    let Some((session, path)): Option<(String, String)> = place else { return Ok(None) };
    let at_line = format!("{FRICTION} AND ?2 || ':' || ?3 IN (f.path || ':' || f.line, f.prompt_ref) ORDER BY f.ref");
    let mut found = events(connection, &at_line, (&session, &path, line))?;
    if found.is_empty() {
        found = events(connection, include_str!("message.sql"), (&session, &path, line))?;
    }
    if found.is_empty() {
        return Ok(None);
    }
    let theme = if theme.is_some() { theme } else { themes::of_passage(connection, (file, line))? };
    Ok(Some(Citation { theme, ..cite(connection, &session, &format!("{path}:{line}"), found)? }))
}

/// How an observation's text names a passage, a session or a theme.
pub fn mention(reference: &str) -> String {
    format!("{MENTION}{reference}`")
}

/// The refs that a text mentions.
pub fn cited_refs(text: &str) -> impl Iterator<Item = &str> {
    text.split(MENTION).skip(1).filter_map(|rest| Some(rest.split_once('`')?.0))
}

fn places(snapshot: &Snapshot, typed: &str) -> Result<Vec<(FileId, u32)>> {
    let Some((path, line)) = short_ref::split_line(typed) else { return Ok(Vec::new()) };
    Ok(match conversation::transcript(snapshot, path)? {
        Some(file) => vec![(file, line)],
        None => short_ref::resolve(&snapshot.connection, typed)?,
    })
}

fn cite(connection: &Connection, session: &str, reference: &str, events: Vec<Event>) -> Result<Citation> {
    let sql = "SELECT title, agent, branch, started_at FROM sessions WHERE session_id = ?";
    let (title, agent, branch, time) = connection.query_row(sql, [session], |row| row.try_into())?;
    let reference = short_ref::shorten(connection, reference)?;
    Ok(Citation { title: masked(title), agent, branch: masked(branch), time, reference, events, theme: None })
}

fn events(connection: &Connection, sql: &str, values: impl Params) -> Result<Vec<Event>> {
    let mut select = connection.prepare(sql)?;
    let events = select.query_map(values, |row| {
        let (kind, reference, skill, tool, subject, text, request) = row.try_into()?;
        Ok(Event {
            kind,
            reference,
            skill,
            tool,
            subject: masked(subject),
            text: masked(text),
            request: masked(request),
        })
    })?;
    Ok(events.collect::<Result<_, _>>()?)
}

fn masked(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty()).map(|text| secrets::mask(&text).into_owned())
}
