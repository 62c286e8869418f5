//! A trace: its ancestors and descendants as a tree of titles, with the verdicts on their digests.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::Connection;
use serde_json::Value;

use crate::records::show::{Layout, Links, Record, Reference, Row, cut, rows, text};

static LAYOUT: Layout = Layout {
    kind: "trace",
    heading: &["title"],
    facts: &["schema", "created_at", "status", "authors", "summary", "project"],
    text: "body",
    links,
    is_text_last: false,
    is_one_line: false,
    copy_key: None,
};

/// What a terminal gets of a large tree. JSON gets all of it.
const MAX_ANCESTORS: usize = 15;
const MAX_DESCENDANTS: usize = 60;

pub fn find(connection: &Connection, reference: &Reference<'_>) -> Result<Vec<Record>> {
    Record::select(connection, &LAYOUT, "SELECT * FROM traces WHERE path = ?", [&reference.path])
}

/// Traces by their lineage label or file name, and schema files by their id.
pub fn find_by_name(connection: &Connection, name: &str) -> Result<Vec<Record>> {
    let sql = include_str!("sql/find_by_name.sql");
    Record::select(connection, &LAYOUT, sql, [name])
}

/// One list, from the oldest ancestor down. `depth` is 0 for the trace itself and negative above it.
fn links(connection: &Connection, record: &Record) -> Result<Vec<Links>> {
    let path = record.text("path");
    // Parents may form a cycle.
    let mut seen = HashSet::new();
    let mut lineage = Vec::new();
    let mut next = path.to_owned();
    while seen.insert(next.clone())
        && let Some(node) = nodes(connection, "path", &next, -(lineage.len() as i64))?.pop()
    {
        next = text(&node, "parent_path").into();
        lineage.push(node);
    }
    lineage.reverse();
    let own = lineage.len().saturating_sub(1);

    let mut waiting = nodes(connection, "parent_path", path, 1)?;
    while let Some(node) = waiting.pop() {
        if seen.insert(text(&node, "ref").into()) {
            waiting.extend(nodes(connection, "parent_path", text(&node, "ref"), depth(&node) + 1)?);
            lineage.push(node);
        }
    }
    let lines = tree(&lineage, own);
    Ok(vec![Links::with_lines("lineage", lineage, lines)])
}

/// The traces that have `path` in a column, last first, each with its digests.
fn nodes(connection: &Connection, column: &str, path: &str, depth: i64) -> Result<Vec<Row>> {
    let sql = format!(
        "SELECT ref, title, ?2 AS depth, parent_path, parent_raw FROM traces WHERE {column} = ?1
         ORDER BY length(lineage) DESC, path DESC"
    );
    let mut nodes = rows(connection, &sql, (path, depth))?;
    for node in &mut nodes {
        let sql = "SELECT method, towards, verdict FROM trace_digests WHERE path = ? ORDER BY line";
        let digests = rows(connection, sql, [text(node, "ref")])?;
        node.insert("digests".into(), digests.into());
    }
    Ok(nodes)
}

fn depth(node: &Row) -> i64 {
    node.get("depth").and_then(Value::as_i64).unwrap_or(0)
}

/// `own` is the place of the trace itself in `lineage`.
fn tree(lineage: &[Row], own: usize) -> Vec<String> {
    let (first, end) = (own.saturating_sub(MAX_ANCESTORS), lineage.len().min(own + 1 + MAX_DESCENDANTS));
    let shown = &lineage[first..end];
    let Some(top) = shown.first() else { return Vec::new() };
    let above = match (first, text(top, "parent_raw"), text(top, "parent_path")) {
        (0, "", _) => None,
        (0, written, "") => Some(format!("{} (not in this workspace)", cut(written))),
        (0, _, parent) => Some(format!("{parent} (a cycle)")),
        (more, ..) => Some(format!("… {more} more ancestors")),
    };
    let level = |node: &Row| (depth(node) - depth(top)) as usize + usize::from(above.is_some());
    let mut lines: Vec<String> = above.iter().cloned().collect();
    for (index, node) in shown.iter().enumerate() {
        let goes_on = |at: usize| shown[index + 1..].iter().map(level).find(|&later| later <= at) == Some(at);
        let branches = (1..=level(node)).map(|at| match (at == level(node), goes_on(at)) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        });
        let mark = if depth(node) == 0 { "▶ " } else { "" };
        lines.push(format!("{}{mark}{}", branches.collect::<String>(), describe(node)));
    }
    lines.extend((end < lineage.len()).then(|| format!("… and {} more descendants", lineage.len() - end)));
    lines
}

fn describe(node: &Row) -> String {
    let digests = node.get("digests").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_object);
    let verdict = |digest: &Row| {
        let towards = match text(digest, "towards") {
            "self" => "self",
            target if target.is_empty() || target == text(node, "parent_raw") => "parent",
            _ => "link",
        };
        format!("{towards} {}", text(digest, "verdict"))
    };
    let verdicts = digests.map(verdict).collect::<Vec<_>>().join(", ");
    let verdicts = if verdicts.is_empty() { "unsealed".into() } else { cut(&verdicts) };
    format!("{}  [{verdicts}]  {}", cut(text(node, "title")), text(node, "ref"))
}
