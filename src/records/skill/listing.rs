//! The skill index: every skill with its copies, or those that a situation would trigger. It is
//! answered from the cache alone.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::types::Value;
use serde::Serialize;

use crate::cache::Snapshot;
use crate::formats::skill::{Trigger, TriggerKind};

/// What to match triggers against. Any one match selects an enabled skill.
#[derive(Debug, Default)]
pub struct Situation {
    pub intents: Vec<String>,
    pub files: Vec<String>,
    pub contexts: Vec<String>,
}

impl Situation {
    pub fn is_empty(&self) -> bool {
        self.intents.is_empty() && self.files.is_empty() && self.contexts.is_empty()
    }
}

/// Rows of `skills` without their long text, with `copies`, `drifted` and `matched` added.
#[derive(Debug, Serialize)]
pub struct Listing {
    pub columns: Vec<String>,
    #[serde(with = "crate::cache::values")]
    pub rows: Vec<Vec<Value>>,
}

/// Lists every skill if the situation is empty. The copies of a skill come together.
pub fn list(snapshot: &Snapshot, situation: &Situation) -> Result<Listing> {
    let matched = if situation.is_empty() { None } else { Some(matches(snapshot, situation)?) };
    let mut select = snapshot.connection.prepare(include_str!("sql/listing.sql"))?;
    let columns: Vec<String> = select.column_names().chain(["matched"]).map(String::from).collect();
    let (mut rows, mut found) = (Vec::new(), select.query([])?);
    while let Some(row) = found.next()? {
        let path: String = row.get("path")?;
        let trigger = match matched.as_ref().map(|matched| matched.get(&path)) {
            Some(None) => continue,
            Some(Some(trigger)) => Value::Text(trigger.clone()),
            None => Value::Null,
        };
        let cells = (0..columns.len() - 1).map(|column| row.get(column)).chain([Ok(trigger)]);
        rows.push(cells.collect::<Result<_, _>>()?);
    }
    Ok(Listing { columns, rows })
}

/// The first trigger that matches, for the path of each skill that has one.
fn matches(snapshot: &Snapshot, situation: &Situation) -> Result<HashMap<String, String>> {
    // Patterns are written from the repository's root, and paths are typed from anywhere.
    let files = situation.files.iter().flat_map(|file| [file.clone(), snapshot.workspace.typed_path(file)]).collect();
    let mut select = snapshot.connection.prepare(include_str!("sql/triggers.sql"))?;
    let mut matched = HashMap::new();
    let kinds = [
        (TriggerKind::Intent, &situation.intents),
        (TriggerKind::File, &files),
        (TriggerKind::Context, &situation.contexts),
    ];
    for (kind, texts) in kinds.into_iter().filter(|(_, texts)| !texts.is_empty()) {
        let triggers: Vec<(String, String)> =
            select.query_map([kind.name()], |row| row.try_into())?.collect::<Result<_, _>>()?;
        // Many skills share a pattern, and compiling it is the whole cost.
        for sharers in triggers.chunk_by(|one, next| one.1 == next.1) {
            let trigger = Trigger { kind, value: sharers[0].1.clone() };
            if texts.iter().any(|text| trigger.matches(text)) {
                for (path, value) in sharers {
                    matched.entry(path.clone()).or_insert_with(|| format!("{}: {value}", kind.name()));
                }
            }
        }
    }
    Ok(matched)
}
