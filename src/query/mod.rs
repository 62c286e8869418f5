//! Read-only SQL and saved reports. Plain SQL is a report with one nameless section, so both take the
//! same road: [`Report::parse`], then [`Query::prepare`], then the rows of each [`Part`].

mod evidence;
mod guard;
mod mistake;
mod parameters;
mod regexp;
mod report;
pub mod reports;
pub mod schema;
mod skill_key;
mod tokens;

use anyhow::{Result, bail, ensure};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Statement};

pub use guard::HeapLimit;
pub use parameters::Parameters;
pub use report::{ChartKind, Layout, MAX_SQL_BYTES, Report, Section};
pub use tokens::is_complete;

use crate::cache::Snapshot;
pub use crate::search::period::Period;

/// How much of a result is held in memory, where it cannot be written as it comes.
const MAX_HELD_BYTES: usize = 16 << 20;

/// Runs one statement, hands `take` each row, and gives the names of the columns.
pub fn rows(
    snapshot: &Snapshot,
    sql: &str,
    parameters: &Parameters,
    take: impl FnMut(&[Value]) -> Result<()>,
) -> Result<Vec<String>> {
    let report = Report::parse(None, sql)?;
    let mut query = Query::prepare(snapshot, &report, parameters, None)?;
    let [part] = query.parts.as_mut_slice() else { bail!("SQL with several sections has to be run as a report") };
    part.for_each(take)?;
    Ok(part.columns.clone())
}

/// All the rows of one section.
pub struct Answer<'a> {
    pub section: &'a Section,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

/// A report, checked and bound, ready to give its rows. While it lives, the connection only reads.
pub struct Query<'a> {
    pub report: &'a Report,
    /// The value of each parameter that the SQL uses.
    pub parameters: Vec<(String, Value)>,
    pub parts: Vec<Part<'a>>,
    /// What evidence is missing and how to get it, for whoever reads the rows.
    pub notes: Vec<String>,
    _guard: guard::ReadOnly<'a>,
}

impl<'a> Query<'a> {
    /// Prepares every section, or the one named, so that any mistake shows before the first row.
    pub fn prepare(
        snapshot: &'a Snapshot,
        report: &'a Report,
        parameters: &Parameters,
        section: Option<&str>,
    ) -> Result<Self> {
        let sections = match section {
            Some(name) => std::slice::from_ref(report.section(name)?),
            None => &report.sections,
        };
        let mut query = Self::compile(&snapshot.connection, report, sections)?;
        query.parameters = parameters.resolve(report)?;
        for part in &mut query.parts {
            parameters::bind(&mut part.statement, &query.parameters)?;
        }
        query.test_evidence(&snapshot.connection)?;
        Ok(query)
    }

    /// Finds the mistakes in a report without running it, and so without needing its parameters.
    pub fn check(snapshot: &'a Snapshot, report: &'a Report) -> Result<()> {
        let _query = Self::compile(&snapshot.connection, report, &report.sections)?;
        evidence::check(&snapshot.connection, report)
    }

    /// Whether the user asked to see the columns that `@unfold` names.
    pub fn wants_details(&self) -> bool {
        self.parameters.iter().any(|(name, value)| name == report::DETAILS && *value == Value::Integer(1))
    }

    /// All the rows, provided that they are few enough to hold.
    pub fn answers(&mut self) -> Result<Vec<Answer<'a>>> {
        self.answers_with(true)
    }

    /// Without `details` the columns that `@unfold` names are NULL, so that unseen text takes no room.
    pub fn answers_with(&mut self, details: bool) -> Result<Vec<Answer<'a>>> {
        let mut bytes = 0;
        let answer = |part: &mut Part<'a>| {
            let mut rows = Vec::new();
            let unseen = if details { Vec::new() } else { part.section.unfolded_places(&part.columns) };
            part.for_each(|row| {
                let mut row = row.to_vec();
                unseen.iter().for_each(|&place| row[place] = Value::Null);
                bytes += row.iter().map(size).sum::<usize>();
                ensure!(
                    bytes <= MAX_HELD_BYTES,
                    "the result is over {} MiB, too much for a page; add a LIMIT, or use --format json, jsonl, csv or tsv",
                    MAX_HELD_BYTES >> 20
                );
                rows.push(row);
                Ok(())
            })?;
            Ok(Answer { section: part.section, columns: part.columns.clone(), rows })
        };
        self.parts.iter_mut().map(answer).collect()
    }

    fn compile(connection: &'a Connection, report: &'a Report, sections: &'a [Section]) -> Result<Self> {
        regexp::register(connection)?;
        skill_key::register(connection)?;
        // With SQLite's usual 2 MiB, joining 4,000 observations to their targets took three times as long.
        connection.execute_batch("PRAGMA cache_size = -32768")?;
        let guard = guard::ReadOnly::new(connection);
        let parts = sections.iter().map(|section| Part::compile(connection, report, section)).collect::<Result<_>>()?;
        Ok(Self { report, parameters: Vec::new(), parts, notes: Vec::new(), _guard: guard })
    }
}

/// One section of a [`Query`].
pub struct Part<'a> {
    pub section: &'a Section,
    pub columns: Vec<String>,
    /// It has no rows, whatever its statement would give.
    pub lacks_evidence: bool,
    report: &'a Report,
    statement: Statement<'a>,
}

impl<'a> Part<'a> {
    fn compile(connection: &'a Connection, report: &'a Report, section: &'a Section) -> Result<Self> {
        let statement = connection.prepare(&section.sql).map_err(|error| mistake::explain(error, report, section))?;
        // The authorizer is not asked about VACUUM until it runs.
        ensure!(statement.readonly(), guard::REFUSAL);
        let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
        ensure!(!columns.is_empty(), guard::REFUSAL);
        section.check_columns(&columns)?;
        Ok(Self { section, columns, lacks_evidence: false, report, statement })
    }

    /// Hands each row to `take` as SQLite finds it.
    pub fn for_each(&mut self, mut take: impl FnMut(&[Value]) -> Result<()>) -> Result<()> {
        if self.lacks_evidence {
            return Ok(());
        }
        let mut rows = self.statement.raw_query();
        let mut values = Vec::new();
        while let Some(row) = rows.next().map_err(|error| mistake::explain(error, self.report, self.section))? {
            values.clear();
            for index in 0..self.columns.len() {
                values.push(owned(row.get_ref(index)?));
            }
            take(&values)?;
        }
        Ok(())
    }
}

/// SQL can make text that is not UTF-8, as `CAST(x'ff' AS TEXT)` does.
fn owned(value: ValueRef) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(bytes) => Value::Text(String::from_utf8_lossy(bytes).into_owned()),
        ValueRef::Blob(bytes) => Value::Blob(bytes.to_vec()),
    }
}

fn size(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::Text(text) => text.len(),
            Value::Blob(bytes) => bytes.len(),
            _ => 0,
        }
}
