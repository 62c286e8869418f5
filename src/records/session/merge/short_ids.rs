//! Keeps up `sessions.short_id`. It depends on the ids on each side of a session's, since no other shares more of it.

use anyhow::Result;
use rusqlite::Connection;

use crate::records::session::short_ref::unique_start;

/// An id with its stored short form.
type Entry = (String, String);

/// After a build, in which every session was stored as if it had no neighbour.
pub fn update_all(connection: &Connection) -> Result<()> {
    let mut select = connection.prepare("SELECT session_id, short_id FROM _sessions ORDER BY session_id")?;
    let entries: Vec<Entry> = select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    (0..entries.len()).try_for_each(|index| update(connection, &entries, index))
}

/// After a session was written or removed. That can change its own short id and those of its two neighbours.
pub fn update_around(connection: &Connection, id: &str) -> Result<()> {
    let before = "SELECT session_id, short_id FROM _sessions WHERE session_id < ? ORDER BY session_id DESC LIMIT 2";
    let after = "SELECT session_id, short_id FROM _sessions WHERE session_id >= ? ORDER BY session_id LIMIT 3";
    let [before, after] = [before, after].map(|sql| -> Result<Vec<Entry>> {
        Ok(connection.prepare_cached(sql)?.query_map([id], |row| row.try_into())?.collect::<Result<_, _>>()?)
    });
    let mut entries = before?;
    entries.reverse();
    let own = entries.len();
    entries.extend(after?);
    (own.saturating_sub(1)..entries.len().min(own + 2)).try_for_each(|index| update(connection, &entries, index))
}

fn update(connection: &Connection, entries: &[Entry], index: usize) -> Result<()> {
    let (id, stored) = &entries[index];
    let neighbours = [index.checked_sub(1), Some(index + 1)].into_iter().filter_map(|other| entries.get(other?));
    let short = unique_start(id, neighbours.map(|(other, _)| other));
    if short != stored {
        connection.prepare_cached("UPDATE _sessions SET short_id = ? WHERE session_id = ?")?.execute([short, id])?;
    }
    Ok(())
}
