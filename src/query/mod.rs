//! Read-only SQL and saved reports. Plain SQL is a report with one nameless section, so both take the
//! same road: [`Report::parse`], then [`Query::prepare`], then the rows of each [`Part`].

mod covered_seconds;
mod evidence;
mod guard;
mod mistake;
mod parameters;
mod regexp;
mod report;
pub mod reports;
mod repository_of;
mod results;
mod row_limit;
pub mod schema;
mod skill_key;
mod stored;
mod substr;
mod tokens;

use anyhow::{Result, ensure};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Statement};

pub use guard::HeapLimit;
pub use parameters::Parameters;
pub use report::{ChartKind, Layout, MAX_SQL_BYTES, Purpose, Report, Section};
pub use results::{Collector, Results, SectionRows, data_size};
pub use tokens::is_complete;

use row_limit::RowLimit;

use crate::cache::Snapshot;
use crate::error::Message;
pub use crate::search::period::Period;

/// A report, checked and bound, ready to give its rows. While it lives, the connection only reads.
pub struct Query<'a> {
    report: &'a Report,
    /// The value of each parameter that the SQL uses.
    parameters: Vec<(String, Value)>,
    pub parts: Vec<Part<'a>>,
    /// What evidence is missing and how to get it, for whoever reads the rows.
    pub notes: Vec<Message>,
    _guard: guard::ReadOnly<'a>,
}

impl<'a> Query<'a> {
    /// Prepares the section that is named, or else all that serve the purpose, so that any mistake shows before the first row.
    pub fn prepare(
        snapshot: &'a Snapshot,
        report: &'a Report,
        parameters: &Parameters,
        section: Option<&str>,
        purpose: Purpose,
    ) -> Result<Self> {
        let sections = match section {
            Some(name) => vec![report.section(name)?],
            None => report.sections.iter().filter(|section| section.serves(purpose)).collect(),
        };
        if snapshot.masker.is_on() && report.mentions("substr") {
            substr::register(&snapshot.connection, &snapshot.masker)?;
        }
        // A mistake in the SQL is named before a parameter that is missing.
        let values = parameters.resolve(report);
        let mut query = Self::compile(&snapshot.connection, report, sections, values.as_deref().ok())?;
        query.parameters = values?;
        for part in &mut query.parts {
            parameters::bind(&mut part.statement, &query.parameters)?;
            let max_rows = if parameters.lifts_row_limits { None } else { part.section.max_rows.as_ref() };
            part.limit = RowLimit::new(max_rows, &part.columns, &query.parameters);
        }
        query.test_evidence(snapshot)?;
        Ok(query)
    }

    /// Finds the mistakes in a report without running it, and so without needing its parameters.
    pub fn check(snapshot: &'a Snapshot, report: &'a Report) -> Result<()> {
        let _query = Self::compile(&snapshot.connection, report, report.sections.iter().collect(), None)?;
        evidence::check(&snapshot.connection, report)
    }

    /// All that is known of the results before their rows are.
    pub fn outline(&self) -> Results {
        let section = |part: &Part| SectionRows {
            section: part.section.clone(),
            columns: part.columns.clone(),
            lacks_evidence: part.lacks_evidence,
            rows: Vec::new(),
            left_out: 0,
        };
        let asks_for_details = |(name, value): &(String, Value)| name == report::DETAILS && *value == Value::Integer(1);
        Results {
            name: self.report.name.clone(),
            title: self.report.title.clone(),
            description: self.report.description.clone(),
            lines: self.report.lines,
            declares_sections: self.report.declares_sections(),
            wants_details: self.parameters.iter().any(asks_for_details),
            parameters: self.parameters.clone(),
            sections: self.parts.iter().map(section).collect(),
            notes: self.notes.iter().map(Message::to_string).collect(),
        }
    }

    fn compile(
        connection: &'a Connection,
        report: &'a Report,
        sections: Vec<&'a Section>,
        parameters: Option<&[(String, Value)]>,
    ) -> Result<Self> {
        covered_seconds::register(connection)?;
        regexp::register(connection)?;
        repository_of::register(connection)?;
        skill_key::register(connection)?;
        // With SQLite's usual 2 MiB, joining 4,000 observations to their targets took three times as long.
        connection.execute_batch("PRAGMA cache_size = -32768")?;
        stored::create(connection, report, &sections, parameters)?;
        let guard = guard::ReadOnly::new(connection);
        let parts =
            sections.into_iter().map(|section| Part::compile(connection, report, section)).collect::<Result<_>>()?;
        Ok(Self { report, parameters: Vec::new(), parts, notes: Vec::new(), _guard: guard })
    }
}

/// One section of a [`Query`].
pub struct Part<'a> {
    pub section: &'a Section,
    columns: Vec<String>,
    /// It has no rows, whatever its statement would give.
    lacks_evidence: bool,
    report: &'a Report,
    statement: Statement<'a>,
    limit: RowLimit,
}

impl<'a> Part<'a> {
    fn compile(connection: &'a Connection, report: &'a Report, section: &'a Section) -> Result<Self> {
        let statement = connection.prepare(&section.sql).map_err(|error| mistake::explain(error, report, section))?;
        // The authorizer is not asked about VACUUM until it runs.
        ensure!(statement.readonly(), guard::refusal());
        let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
        ensure!(!columns.is_empty(), guard::refusal());
        section.check_columns(&columns)?;
        Ok(Self { section, columns, lacks_evidence: false, report, statement, limit: RowLimit::new(None, &[], &[]) })
    }

    /// Hands each row to `take` as SQLite finds it, and says how many more `@max-rows` left out.
    pub fn for_each(&mut self, mut take: impl FnMut(Vec<Value>) -> Result<()>) -> Result<usize> {
        if self.lacks_evidence {
            return Ok(0);
        }
        let mut rows = self.statement.raw_query();
        while let Some(row) = rows.next().map_err(|error| mistake::explain(error, self.report, self.section))? {
            let group = self.limit.group_column.map(|index| row.get_ref(index)).transpose()?;
            if !self.limit.admits(group.map_or(Value::Null, owned)) {
                continue;
            }
            let mut values = Vec::with_capacity(self.columns.len());
            for index in 0..self.columns.len() {
                values.push(owned(row.get_ref(index)?));
            }
            take(values)?;
        }
        Ok(self.limit.left_out)
    }
}

/// SQL can make text that is not UTF-8, as `CAST(x'ff' AS TEXT)` does.
fn owned(value: ValueRef) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Real(number),
        // The lossy conversion is several times slower, even where it has nothing to replace.
        ValueRef::Text(bytes) => Value::Text(
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned),
        ),
        ValueRef::Blob(bytes) => Value::Blob(bytes.to_vec()),
    }
}
