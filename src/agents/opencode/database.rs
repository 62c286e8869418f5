//! The sessions in OpenCode's database. One that was upgraded has the tables of both 1.x and 2.x, with the same
//! ids. 2.x never changes the old ones, not even to delete a session, but 1.x may still add sessions there.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Row};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::export::{array, document, object};
use crate::formats::jsonl::{Json, Time};

/// The tables of one layout.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Layout {
    sessions: &'static str,
    messages: &'static str,
    parts: &'static str,
}

const V1: Layout = Layout { sessions: "session", messages: "message", parts: "part" };
const V2: Layout = Layout { sessions: "session_v2", messages: "session_message", parts: "session_part" };

/// Each session's id, with a number that changes whenever the session does.
pub fn sessions(connection: &Connection) -> rusqlite::Result<Vec<(String, u64)>> {
    let tables = Tables::of(connection)?;
    // With other tables and neither of these, the query fails and says what is missing.
    let is_unknown = !tables.0.is_empty() && !tables.has(V2.sessions);
    let mut ids = BTreeSet::new();
    for layout in [V1, V2].into_iter().filter(|it| tables.has(it.sessions) || (*it == V1 && is_unknown)) {
        let mut select = connection.prepare(&format!("SELECT id FROM {}", layout.sessions))?;
        for id in select.query_map([], |row| row.get::<_, String>(0))? {
            ids.insert(id?);
        }
    }
    let (has_preview, upgraded_at, mut sessions) = (has_preview(connection), upgraded_at(connection), Vec::new());
    for id in ids {
        let (layout, info) = tables.find(connection, &id)?;
        // The upgrade copied every session that there was, so 2.x has deleted one that is now missing there.
        let was_copied = info["time"]["updated"].as_i64().zip(upgraded_at).is_some_and(|(own, upgrade)| own <= upgrade);
        if layout == V1 && was_copied {
            continue;
        }
        let mut state = format!("{} {info}", layout.sessions);
        let previewed = (layout == V1 && has_preview).then_some(V2.messages);
        for table in [layout.messages, layout.parts].into_iter().chain(previewed).filter(|table| tables.has(table)) {
            let mut select = connection.prepare_cached(&include_str!("stamp.sql").replace("{table}", table))?;
            let figures: (i64, f64, f64) = select.query_row([&id], |row| row.try_into())?;
            state += &format!("{figures:?}");
        }
        sessions.push((id, xxh3_64(state.as_bytes())));
    }
    Ok(sessions)
}

/// One session as a document.
pub fn export(connection: &Connection, id: &str) -> rusqlite::Result<String> {
    let tables = Tables::of(connection)?;
    let (layout, info) = tables.find(connection, id)?;
    let mut messages = if layout == V1 { v1_messages(connection, id)? } else { v2_messages(connection, &tables, id)? };
    if layout == V1 && has_preview(connection) {
        // Some releases write a turn in both ways, so only the turns after the last old message are taken.
        let last = messages.last().and_then(|message| created(Json::checked(message).get("info")));
        let is_new_prompt = |message: Json<'_>| message.get("type").tag() == "user" && created(message) > last;
        let previewed = v2_messages(connection, &tables, id)?.into_iter();
        messages.extend(previewed.skip_while(|message| !is_new_prompt(Json::checked(message))));
    }
    Ok(document(&info.to_string(), &messages))
}

/// When 2.x finished copying the sessions of 1.x, which it does only once. Databases of 1.x lack the table.
fn upgraded_at(connection: &Connection) -> Option<i64> {
    let sql = "SELECT time_updated FROM kv WHERE key = 'migration.v1-v2' AND value ->> 'phase' = 'completed'";
    connection.query_row(sql, [], |row| row.get(0)).ok()
}

/// Late releases of 1.x preview the API of 2.x, which writes new messages for a session in the old table. Earlier
/// ones have such a table without `seq`, and no conversation in it.
fn has_preview(connection: &Connection) -> bool {
    connection.prepare("SELECT id, session_id, type, seq, time_updated, data FROM session_message").is_ok()
}

fn created(message: Json<'_>) -> Option<Time> {
    Time::read(message.get("time").get("created"))
}

struct Tables(Vec<String>);

impl Tables {
    fn of(connection: &Connection) -> rusqlite::Result<Self> {
        let mut select = connection.prepare("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")?;
        let names = select.query_map([], |row| row.get(0))?;
        Ok(Self(names.collect::<Result<_, _>>()?))
    }

    fn has(&self, table: &str) -> bool {
        self.0.iter().any(|name| name == table)
    }

    /// The layout that holds a session, and what its row there says.
    fn find(&self, connection: &Connection, id: &str) -> rusqlite::Result<(Layout, Value)> {
        for layout in [V2, V1].into_iter().filter(|layout| self.has(layout.sessions)) {
            let mut select = connection.prepare_cached(&format!("SELECT * FROM {} WHERE id = ?", layout.sessions))?;
            if let Some(info) = select.query_row([id], |row| Ok(info(row))).optional()? {
                return Ok((layout, info));
            }
        }
        Err(rusqlite::Error::QueryReturnedNoRows)
    }
}

/// A session's row under the names that OpenCode's own export has. Releases differ in their columns.
fn info(row: &Row<'_>) -> Value {
    let text = |column: &str| row.get::<_, String>(column).ok();
    let time = |column: &str| row.get::<_, i64>(column).ok();
    let mut info = json!({
        "id": text("id"),
        "slug": text("slug"),
        "projectID": text("project_id"),
        "directory": text("directory"),
        "parentID": text("parent_id"),
        "fork": text("fork_session_id").map(|origin| json!({"sessionID": origin})),
        "title": text("title"),
        "version": text("version"),
        "revert": text("revert").and_then(|revert| serde_json::from_str::<Value>(&revert).ok()),
        "time": {"created": time("time_created"), "updated": time("time_updated")},
    });
    if let Some(members) = info.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    info
}

fn v1_messages(connection: &Connection, session: &str) -> rusqlite::Result<Vec<String>> {
    let mut messages =
        connection.prepare("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id")?;
    let mut parts = connection.prepare("SELECT id, data FROM part WHERE message_id = ? ORDER BY id")?;
    let exported = messages.query_map([session], |message| {
        let id: String = message.get(0)?;
        let own = parts.query_map([&id], |part| {
            let ids = [("id", &*text(part, 0)?), ("sessionID", session), ("messageID", &id)];
            Ok(object(&ids, &text(part, 1)?))
        })?;
        let own: Vec<String> = own.collect::<Result<_, _>>()?;
        Ok(super::export::message(&object(&[("id", &id), ("sessionID", session)], &text(message, 1)?), &own))
    })?;
    exported.collect()
}

/// A message of 2.x holds its own parts, except while it is being written.
fn v2_messages(connection: &Connection, tables: &Tables, session: &str) -> rusqlite::Result<Vec<String>> {
    let mut open_parts: BTreeMap<String, Vec<String>> = BTreeMap::new();
    if tables.has(V2.parts) {
        let mut select = connection
            .prepare("SELECT message_id, type, data FROM session_part WHERE session_id = ? ORDER BY ordinal")?;
        let mut rows = select.query([session])?;
        while let Some(row) = rows.next()? {
            open_parts.entry(row.get(0)?).or_default().push(object(&[("type", &text(row, 1)?)], &text(row, 2)?));
        }
    }
    let mut select =
        connection.prepare("SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq")?;
    let exported = select.query_map([session], |row| {
        let id = text(row, 0)?;
        let message = object(&[("id", &id), ("type", &text(row, 1)?)], &text(row, 2)?);
        Ok(open_parts.get(&id).map_or_else(|| message.clone(), |parts| with_content(&message, parts)))
    })?;
    exported.collect()
}

fn with_content(message: &str, parts: &[String]) -> String {
    let others = Json::checked(message).members().filter(|(key, _)| key != "content");
    let members: String = others.map(|(key, value)| format!("{}:{},", json!(key), value.raw())).collect();
    format!("{{{members}\"content\":{}}}", array(parts))
}

fn text(row: &Row<'_>, column: usize) -> rusqlite::Result<String> {
    Ok(match row.get_ref(column)? {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        _ => String::new(),
    })
}
