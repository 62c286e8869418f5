//! Running the subqueries of `@once` into temporary tables, from which the sections then read them.
//!
//! SQLite compiles a subquery anew wherever it is named, with all that it names in turn, and runs it anew for each
//! statement. For the weekly review's branches that was most of the report's time.

use anyhow::Result;
use rusqlite::Connection;
use rusqlite::types::Value;

use super::{Report, Section, guard, mistake, parameters};

/// Makes the tables that some sections read. Without parameters they stay empty, which is enough to find mistakes.
pub fn create(
    connection: &Connection,
    report: &Report,
    sections: &[&Section],
    parameters: Option<&[(String, Value)]>,
) -> Result<()> {
    let mut needed: Vec<usize> = sections.iter().flat_map(|section| section.reads_stored.clone()).collect();
    // Each reads only those before it.
    for (place, stored) in report.stored.iter().enumerate().rev() {
        if needed.contains(&place) {
            needed.extend(&stored.reads_stored);
        }
    }
    let _guard = guard::ReadOnly::with_temporary_tables(connection);
    for (_, stored) in report.stored.iter().enumerate().filter(|(place, _)| needed.contains(place)) {
        let opening = format!("CREATE TEMP TABLE {} AS ", stored.name);
        let sql = [opening.as_str(), &stored.sql, if parameters.is_some() { "" } else { " LIMIT 0" }].concat();
        let create = Section { sql, included_bytes: opening.len() + stored.included_bytes, ..Section::default() };
        let explain = |error| mistake::explain(error, report, &create);
        let mut statement = connection.prepare(&create.sql).map_err(explain)?;
        if let Some(values) = parameters {
            parameters::bind(&mut statement, values)?;
        }
        statement.raw_execute().map_err(explain)?;
    }
    Ok(())
}
