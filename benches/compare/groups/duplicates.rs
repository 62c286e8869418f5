//! The `duplicates` report at two sizes. Comparing all pairs would take a hundred times as long on
//! ten times the observations. The build is shown too, since work could be moved there.

use anyhow::Result;
use serde_json::Value;

use crate::generate::Shape;
use crate::measure::{SLOW, race};
use crate::{Bench, table};

pub fn run(bench: &Bench) -> Result<()> {
    let workspaces = [1_000, 10_000].map(|count| bench.workspace(&format!("notes-{count}"), Shape::one_store(count)));
    table::start("Duplicates", &["Observations", "Cold build", "Report", "Rows", "Planted restatements found"]);
    for workspace in workspaces {
        let (obs, notes) = workspace?;
        let [build] = race(SLOW, [obs.cold_build()])?;
        let [report] = race(SLOW, [obs.json(&["query", "duplicates"])])?;
        let answer: Value = serde_json::from_str(&report.output)?;
        let rows = rows_of(&answer);
        let is_found = |pair: &&[String; 2]| rows.iter().any(|row| pair.iter().all(|id| mentions(row, id)));
        let found = notes.restatements.iter().filter(is_found).count();
        table::row(&[
            &notes.count.to_string(),
            &table::time(build.time),
            &table::time(report.time),
            &rows.len().to_string(),
            &format!("{found} of {}", notes.restatements.len()),
        ]);
    }
    Ok(())
}

/// The rows of a report, whether or not it has sections.
fn rows_of(report: &Value) -> Vec<&Value> {
    match report["sections"].as_array() {
        Some(sections) => sections.iter().flat_map(|section| rows_of(&section["rows"])).collect(),
        None => report.as_array().into_iter().flatten().collect(),
    }
}

fn mentions(row: &Value, id: &str) -> bool {
    row.as_object().is_some_and(|cells| cells.values().any(|cell| cell == id))
}
