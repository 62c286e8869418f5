//! A pattern, and the session that it names.

use anyhow::Result;
use rusqlite::Connection;

use crate::records::show::{Layout, Links, Record, Reference, rows};

static LAYOUT: Layout = Layout {
    kind: "pattern",
    heading: &["category", "time"],
    facts: &["session_id", "checksum", "project"],
    text: "data",
    links,
    is_text_last: false,
    is_one_line: true,
    copy_key: None,
};

pub fn find(connection: &Connection, reference: &Reference<'_>) -> Result<Vec<Record>> {
    // As a range of refs, a file's records are found by index: `;` is the character after `:`.
    let sql = match reference.line {
        Some(_) => "SELECT * FROM patterns WHERE ref = ?1",
        None => "SELECT * FROM patterns WHERE ref > ?1 || ':' AND ref < ?1 || ';' ORDER BY line, length(ref), ref",
    };
    Record::select(connection, &LAYOUT, sql, [&reference.whole])
}

fn links(connection: &Connection, record: &Record) -> Result<Vec<Links>> {
    let sql = "SELECT started_at, ref, title FROM sessions WHERE session_id = ?";
    Ok(vec![Links::new("sessions", rows(connection, sql, [record.text("session_id")])?)])
}
