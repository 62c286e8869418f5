//! An observation: its targets, others on them, what it cites, what supersedes it, what restates it.

use anyhow::Result;
use rusqlite::Connection;
use serde_json::Value;

use super::RESTATEMENT;
use super::citations::Citations;
use crate::formats::observation::note;
use crate::records::show::{Layout, Links, Record, Reference, Row, rows, text};

static LAYOUT: Layout = Layout {
    kind: "observation",
    heading: &["id", "title"],
    facts: &[
        "status",
        "date",
        "closed_on",
        "resolution",
        "parked_until",
        "area",
        "type",
        "project",
        "reference",
        "siblings_checked",
        "session_context",
    ],
    text: "body",
    links,
    is_text_last: false,
    is_one_line: false,
    copy_key: None,
};

pub fn find(connection: &Connection, reference: &Reference<'_>) -> Result<Vec<Record>> {
    if let Some((project, number)) = note::typed_id(reference.typed) {
        let sql = "SELECT * FROM observations WHERE number = ?1 AND ?2 IN ('', project) ORDER BY path, line";
        return Record::select(connection, &LAYOUT, sql, (number, project));
    }
    let sql = match reference.line {
        // A search gives the line that matched, which may be any line of the record.
        Some(_) => {
            "SELECT * FROM observations WHERE path = ?1 AND (line <= ?2 OR ref = path) ORDER BY line DESC LIMIT 1"
        }
        None => "SELECT * FROM observations WHERE path = ?1 AND ?2 IS NULL ORDER BY line",
    };
    Record::select(connection, &LAYOUT, sql, (&reference.path, reference.line))
}

fn links(connection: &Connection, record: &Record) -> Result<Vec<Links>> {
    let reference = record.text("ref");
    let list = |name, sql| Ok::<_, anyhow::Error>(Links::new(name, rows(connection, sql, [reference])?));
    let similar = include_str!("sql/similar.sql");
    let mut links = vec![
        list("targets", "SELECT target, kind FROM observation_targets WHERE ref = ? ORDER BY target")?,
        list("proposed_skills", "SELECT skill FROM observation_proposals WHERE ref = ? ORDER BY skill")?,
        Links::observations(
            connection,
            "same_targets",
            rows(connection, include_str!("sql/same_targets.sql"), [reference])?,
        )?,
    ];
    links.extend(cross_references(connection, record.columns())?);
    links.push(Links::observations(connection, "similar", rows(connection, similar, (reference, RESTATEMENT))?)?);
    Ok(links)
}

/// An id means something only within its store.
fn cross_references(connection: &Connection, this: &Row) -> Result<[Links; 4]> {
    let number = |row: &Row| row.get("number").and_then(Value::as_i64);
    let own = Citations::of(this);
    let cited = serde_json::to_string(&own.all)?;
    let parameters = (text(this, "store"), text(this, "ref"), number(this), cited);
    let [mut superseded_by, mut supersedes, mut cites, mut cited_by] = [const { Vec::new() }; 4];
    for mut other in rows(connection, include_str!("sql/cross_references.sql"), parameters)? {
        let theirs = Citations::of(&other);
        let names_other = |ids: &Vec<i64>| number(&other).is_some_and(|number| ids.contains(&number));
        let names_this = |ids: &Vec<i64>| number(this).is_some_and(|number| ids.contains(&number));
        let list = if names_other(&own.successors) || names_this(&theirs.predecessors) {
            &mut superseded_by
        } else if names_other(&own.predecessors) || names_this(&theirs.successors) {
            &mut supersedes
        } else if names_other(&own.all) {
            &mut cites
        } else if names_this(&theirs.all) {
            &mut cited_by
        } else {
            continue;
        };
        other.retain(|column, _| matches!(column.as_str(), "id" | "status" | "title" | "ref"));
        list.push(other);
    }
    Ok([
        Links::observations(connection, "superseded_by", superseded_by)?,
        Links::observations(connection, "supersedes", supersedes)?,
        Links::observations(connection, "cites", cites)?,
        Links::observations(connection, "cited_by", cited_by)?,
    ])
}
