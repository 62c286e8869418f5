//! The public library. It is small on purpose: whatever is here has to keep working.

use std::fmt;
use std::path::Path;

use rusqlite::types::Value as Sql;

use crate::cache::{Changes, Freshness, Snapshot};
use crate::index::{Index, describe};
use crate::query::{self, Answer, Parameters, Query, reports};
use crate::records::FINDERS;
use crate::search::{self, Filter, Hit};
use crate::workspace::Workspace;

impl Index {
    /// The workspace whose root is this folder, with its cache in the user's cache folder.
    pub fn open(root: impl AsRef<Path>) -> Result<Self, Error> {
        Workspace::at(root.as_ref(), FINDERS).and_then(|workspace| Self::locate(workspace, None, &())).map_err(Error)
    }

    /// The same with its cache in a file of your choice, which has to be missing, empty, or a cache.
    pub fn open_with_cache(root: impl AsRef<Path>, cache: impl AsRef<Path>) -> Result<Self, Error> {
        let locate = |workspace| Self::locate(workspace, Some(cache.as_ref()), &());
        Workspace::at(root.as_ref(), FINDERS).and_then(locate).map_err(Error)
    }

    /// Brings the cache up to date, and says what changed. The other calls do this by themselves.
    pub fn sync(&self) -> Result<Changes, Error> {
        self.answer(|snapshot| Ok(snapshot.changes))
    }

    /// The best hits for a text, in the syntax of `obs search`.
    pub fn search(&self, text: &str, limit: usize) -> Result<Vec<Hit>, Error> {
        self.answer(|snapshot| search::search(snapshot, text, &Filter::default(), limit))
    }

    /// Runs one read-only SQL statement, with values for its `:name` parameters. All its rows are held in
    /// memory and there is no time limit, so do not pass on SQL that you do not trust.
    pub fn query(&self, sql: &str, parameters: &[(&str, Value)]) -> Result<Table, Error> {
        self.answer(|snapshot| {
            let mut rows = Vec::new();
            let columns = query::rows(snapshot, sql, &bind(parameters), |row| {
                rows.push(row.iter().cloned().map(Value::from_sql).collect());
                Ok(())
            })?;
            Ok(Table { section: None, columns, rows })
        })
    }

    /// Runs a saved report, and gives a table for each of its sections.
    pub fn report(&self, name: &str, parameters: &[(&str, Value)]) -> Result<Vec<Table>, Error> {
        let report = reports::find(self.cache.workspace(), name).map_err(Error)?;
        let table = |answer: Answer<'_>| Table {
            section: report.declares_sections().then(|| answer.section.name.clone()),
            columns: answer.columns,
            rows: answer.rows.into_iter().map(|row| row.into_iter().map(Value::from_sql).collect()).collect(),
        };
        let parameters = Parameters::new(bind(parameters).values, query::Period::default()).map_err(Error)?;
        self.answer(|snapshot| {
            let answers = Query::prepare(snapshot, &report, &parameters, None)?.answers()?;
            Ok(answers.into_iter().map(table).collect())
        })
    }

    fn answer<T>(&self, answer: impl FnMut(&Snapshot) -> anyhow::Result<T>) -> Result<T, Error> {
        self.read(Freshness::Synced, &(), answer).map_err(Error)
    }
}

fn bind(parameters: &[(&str, Value)]) -> Parameters {
    let bound = |(name, value): &(&str, Value)| (name.trim_start_matches(':').to_owned(), value.to_sql());
    Parameters { values: parameters.iter().map(bound).collect(), ..Parameters::default() }
}

/// The rows of a query, or of one section of a report.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// The section's name, in a report that declares sections.
    pub section: Option<String>,
    /// The names of the columns.
    pub columns: Vec<String>,
    /// One value for each column in each row.
    pub rows: Vec<Vec<Value>>,
}

/// A value of one of SQLite's five types.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// No value.
    Null,
    /// A whole number. Truth is 1 or 0.
    Integer(i64),
    /// A floating-point number.
    Real(f64),
    /// Text, which also holds dates, times and JSON.
    Text(String),
    /// Bytes.
    Blob(Vec<u8>),
}

impl Value {
    fn from_sql(value: Sql) -> Self {
        match value {
            Sql::Null => Self::Null,
            Sql::Integer(number) => Self::Integer(number),
            Sql::Real(number) => Self::Real(number),
            Sql::Text(text) => Self::Text(text),
            Sql::Blob(bytes) => Self::Blob(bytes),
        }
    }

    fn to_sql(&self) -> Sql {
        match self {
            Self::Null => Sql::Null,
            Self::Integer(number) => Sql::Integer(*number),
            Self::Real(number) => Sql::Real(*number),
            Self::Text(text) => Sql::Text(text.clone()),
            Self::Blob(bytes) => Sql::Blob(bytes.clone()),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

/// Why a call could not go on. A damaged file is no error: it is a row of `problems`.
#[derive(Debug)]
pub struct Error(anyhow::Error);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&describe(&self.0))
    }
}

impl std::error::Error for Error {}
