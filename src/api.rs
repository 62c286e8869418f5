//! The public library. It is small on purpose: whatever is here has to keep working.

use std::fmt;
use std::path::Path;

use rusqlite::types::Value as Sql;

use crate::cache::Changes;
use crate::query::Purpose;
use crate::query::{Parameters, Period, SectionRows};
use crate::search::{Filter, Hit};
use crate::service::{self, Event, QueryRequest, Scope, SearchRequest, Service, Settings};

/// A workspace and its cache. Each call brings the cache up to date first, and masks the secrets in its answer.
#[derive(Clone, Debug)]
pub struct Index {
    service: Service,
}

impl Index {
    /// The workspace whose root is this folder, with its cache in the user's cache folder.
    pub fn open(root: impl AsRef<Path>) -> Result<Self, Error> {
        Self::at(root.as_ref(), None).map_err(Error)
    }

    /// The same with its cache in a file of your choice, which has to be missing, empty, or a cache.
    pub fn open_with_cache(root: impl AsRef<Path>, cache: impl AsRef<Path>) -> Result<Self, Error> {
        Self::at(root.as_ref(), Some(cache.as_ref())).map_err(Error)
    }

    /// The same index, leaving secrets in its answers as they are.
    #[must_use]
    pub fn unmasked(self) -> Self {
        Self { service: self.service.unmasked() }
    }

    /// Brings the cache up to date, and says what changed. The other calls do this by themselves.
    pub fn sync(&self) -> Result<Changes, Error> {
        Ok(self.service.sync().map_err(Error)?.value.changes)
    }

    /// The best hits for a text, in the syntax of `obs search`.
    pub fn search(&self, text: &str, limit: usize) -> Result<Vec<Hit>, Error> {
        Ok(self.service.search(&search_request(text, limit)).map_err(Error)?.value.hits)
    }

    /// The best hits for a question or a memory, as `obs recall` gives them. No word is required.
    pub fn recall(&self, text: &str, limit: usize) -> Result<Vec<Hit>, Error> {
        Ok(self.service.recall(&search_request(text, limit)).map_err(Error)?.value.hits)
    }

    /// Runs one read-only SQL statement, with values for its `:name` parameters. All its rows are held in
    /// memory and there is no time limit, so do not pass on SQL that you do not trust.
    pub fn query(&self, sql: &str, parameters: &[(&str, Value)]) -> Result<Table, Error> {
        let request = QueryRequest {
            sql: service::Sql::Text(sql.into()),
            parameters: bind(parameters),
            section: None,
            purpose: Purpose::Data,
        };
        let (mut columns, mut rows, mut left_out) = (Vec::new(), Vec::new(), 0);
        let mut collect = |event| {
            match event {
                Event::Outline(outline) => {
                    let [only] = outline.sections.as_slice() else {
                        anyhow::bail!("SQL with several sections has to be run as a report")
                    };
                    (columns, rows) = (only.columns.clone(), Vec::new());
                }
                Event::Row { values, .. } => rows.push(from_sql(values)),
                Event::Cut(cut) => left_out = cut.left_out,
                Event::Note(_) | Event::Start { .. } | Event::Masked(_) => {}
            }
            Ok(())
        };
        self.service.query(&request, &mut collect).map_err(Error)?;
        Ok(Table { section: None, columns, rows, left_out })
    }

    /// Runs a saved report, and gives a table for each of its sections.
    pub fn report(&self, name: &str, parameters: &[(&str, Value)]) -> Result<Vec<Table>, Error> {
        let parameters =
            Parameters::new(bind(parameters).values, Period::default()).map_err(|why| Error(why.into()))?;
        let request =
            QueryRequest { sql: service::Sql::Report(name.into()), parameters, section: None, purpose: Purpose::Data };
        let results = self.service.report(&request).map_err(Error)?.value;
        let table = |part: SectionRows| Table {
            section: results.declares_sections.then_some(part.section.name),
            columns: part.columns,
            rows: part.rows.into_iter().map(from_sql).collect(),
            left_out: part.left_out,
        };
        Ok(results.sections.into_iter().map(table).collect())
    }

    fn at(root: &Path, cache: Option<&Path>) -> service::Result<Self> {
        let settings = Settings {
            scope: Scope::Workspace(root.into()),
            cache: cache.map(Into::into),
            no_sync: false,
            masks_secrets: true,
            draft: None,
        };
        let service = Service::open(settings, &())?;
        service.locate_cache()?;
        Ok(Self { service })
    }
}

fn from_sql(row: Vec<Sql>) -> Vec<Value> {
    row.into_iter().map(Value::from_sql).collect()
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
    /// How many more rows there are than the report's limit lets through.
    pub left_out: usize,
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
pub struct Error(service::Error);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, formatter)
    }
}

impl std::error::Error for Error {}

fn search_request(text: &str, limit: usize) -> SearchRequest {
    SearchRequest { text: text.into(), wordings: Vec::new(), filter: Filter::default(), limit, wants_advice: false }
}
