//! A skill: its use, its corrections and its open observations, joined by `skill_key`.

use anyhow::Result;
use rusqlite::Connection;

use crate::formats::skill_key;
use crate::records::show::{Layout, Links, Record, Reference, rows};

static LAYOUT: Layout = Layout {
    kind: "skill",
    heading: &["name"],
    facts: &[
        "description",
        "enabled",
        "installed",
        "allowed_tools",
        "model",
        "application_count",
        "feedback_score",
        "corrections",
        "last_refined",
        "project",
    ],
    text: "body",
    links,
    // A skill's text runs to hundreds of lines, and would bury its open observations.
    is_text_last: true,
    is_one_line: false,
    copy_key: Some("skill_key"),
};

/// Of the copies of a skill, the one that an agent loads comes first, and the workspace's before any other.
pub fn find(connection: &Connection, reference: &Reference<'_>) -> Result<Vec<Record>> {
    // `/name` is a command, but `docs/name` is a path that only happens to end in a skill's name.
    let is_name = !reference.typed.trim_start_matches('/').contains('/') && reference.line.is_none();
    let key = skill_key(reference.typed).filter(|_| is_name);
    let sql = include_str!("sql/find.sql");
    Record::select(connection, &LAYOUT, sql, (&reference.path, key, reference.typed))
}

fn links(connection: &Connection, record: &Record) -> Result<Vec<Links>> {
    let (path, key) = (record.text("path"), record.text("skill_key"));
    let triggers = "SELECT kind, value FROM skill_triggers WHERE path = ? ORDER BY kind, value";
    let sessions = include_str!("sql/sessions.sql");
    let corrections = include_str!("sql/corrections.sql");
    let observations = include_str!("sql/open_observations.sql");
    let copies = include_str!("sql/copies.sql");
    Ok(vec![
        Links::observations(connection, "open_observations", rows(connection, observations, [key])?)?,
        Links::new("triggers", rows(connection, triggers, [path])?),
        Links::new("sessions", rows(connection, sessions, [key])?),
        Links::new("corrections", rows(connection, corrections, [key])?),
        Links::new("copies", rows(connection, copies, [key, path, record.text("hash")])?),
    ])
}
