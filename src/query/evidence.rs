//! Testing the evidence that a report declares, and saying what is missing.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::Connection;
use rusqlite::types::Value;

use super::report::Need;
use super::{Part, Query, Report, mistake, parameters};
use crate::cache::Snapshot;
use crate::error::Message;

impl Query<'_> {
    /// Withholds the rows of each section that lacks required evidence, and writes the notes.
    pub(super) fn test_evidence(&mut self, snapshot: &Snapshot) -> Result<()> {
        let connection = &snapshot.connection;
        // Each message, with the sections that it concerns.
        let mut missing: Vec<(&str, Vec<&str>)> = Vec::new();
        // A need above the sections belongs to each of them, and is tested once.
        let mut tested = HashMap::default();
        for part in &mut self.parts {
            for need in &part.section.needs {
                let is_met = match tested.get(&need.test) {
                    Some(is_met) => *is_met,
                    None => is_met(connection, self.report, need, &self.parameters)?,
                };
                tested.insert(&need.test, is_met);
                if is_met {
                    continue;
                }
                match missing.iter_mut().find(|(message, _)| *message == need.message) {
                    Some((_, sections)) => sections.push(&part.section.name),
                    None => missing.push((&need.message, vec![&part.section.name])),
                }
                // Later needs narrow the earlier ones, so their messages would only repeat this one.
                if need.is_required {
                    part.lacks_evidence = true;
                    break;
                }
            }
        }
        let name = self.report.name.as_deref().unwrap_or("query");
        let note = |(message, sections): (&str, Vec<&str>)| {
            let is_for_all = sections.len() == self.report.sections.len();
            let message = Need::worded(message, &snapshot.workspace, is_for_all)?;
            let mut note =
                Message::from(if is_for_all { name.to_owned() } else { format!("{name} ({})", sections.join(", ")) });
            note.append(": ", message);
            Some(note)
        };
        self.notes = missing.into_iter().filter_map(note).collect();
        Ok(())
    }
}

fn is_met(connection: &Connection, report: &Report, need: &Need, values: &[(String, Value)]) -> Result<bool> {
    let section = need.as_section(report);
    let mut test = Part::compile(connection, report, &section)?.statement;
    parameters::bind(&mut test, values)?;
    let has_row = test.raw_query().next().map(|row| row.is_some());
    has_row.map_err(|error| mistake::explain(error, report, &section))
}

/// Finds the mistakes in the queries of a report's needs, without running them.
pub(super) fn check(connection: &Connection, report: &Report) -> Result<()> {
    let mut needs = report.sections.iter().flat_map(|section| &section.needs);
    needs.try_for_each(|need| Part::compile(connection, report, &need.as_section(report)).map(drop))
}
