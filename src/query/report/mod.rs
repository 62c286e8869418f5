//! A report: SQL whose comments say how to run it and how to show it.
//! `docs/reference/formats/reports.md` has the format.

mod directive;
mod local_times;
mod need;
mod parse;
mod statement;
mod subqueries;

use anyhow::{Result, bail, ensure};
use rusqlite::types::Value;
use serde::{Deserialize, Serialize};

pub use need::Need;
use statement::Shared;

use super::mistake::did_you_mean;
use crate::error::{Error, ErrorKind};

/// The most SQL in one query or report.
pub const MAX_SQL_BYTES: usize = 1 << 20;
/// The parameters that `--since`, `--until` and `--week` bind.
const PERIOD: [&str; 4] = ["since", "until", "since_time", "until_time"];
/// The switch that a report with `@unfold` takes.
pub const DETAILS: &str = "details";

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// `None` for SQL that was not saved.
    pub name: Option<String>,
    pub title: Option<String>,
    /// The comment that it opens with, up to the first blank line.
    pub description: Option<String>,
    /// A page shorter than this shows more rows than its sections ask for.
    pub lines: usize,
    /// Those that it declares or uses, in order of appearance.
    pub parameters: Vec<Parameter>,
    /// One at least. A report that declares none has one, with an empty name.
    pub sections: Vec<Section>,
    /// The subqueries that its `@include` lines stand for.
    pub(super) included: Shared,
    /// The statement of each subquery that `@once` names. Its `name` is that of the table for its rows.
    pub(super) stored: Vec<Section>,
    /// The text as written, which messages quote.
    pub(super) source: String,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub default: Option<Value>,
    /// What its `@param` line says after ` -- `.
    pub remark: Option<String>,
}

/// One statement, and how pages show its rows. Of all this, only `max_rows` concerns JSON, CSV and TSV.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Section {
    pub name: String,
    pub title: String,
    /// What stands above it and its neighbours on a page of text, or nothing.
    pub heading: String,
    pub layout: Layout,
    /// The templates of a line that stands above all the rows of a list for which it reads the same.
    pub group: Vec<String>,
    /// Its rows are lines of code in this language, to be copied as they are.
    pub code_language: Option<String>,
    /// How many rows a page shows before "and N more".
    pub shown: Option<usize>,
    /// Columns that pages leave out.
    pub hidden: Vec<String>,
    /// Columns of long text, which pages show under their row and only on request.
    pub unfolded: Vec<String>,
    pub chart: Option<Chart>,
    pub max_rows: Option<MaxRows>,
    /// Each a column of dollars, and then those that count what is missing from its sum.
    pub money: Vec<Vec<String>>,
    /// Columns, each with its heading on a page.
    pub labels: Vec<(String, String)>,
    /// Pages show its times in the user's zone.
    pub shows_local_times: bool,
    /// The columns, in lower case, whose times are in that zone already.
    pub local_columns: Vec<String>,
    /// The evidence that its rows rest on.
    #[serde(skip)]
    pub(super) needs: Vec<Need>,
    /// The included subqueries that it needs, and then the report's source with all else blanked out. So SQLite's offsets hold for the
    /// source, once `included_bytes` is taken off.
    #[serde(skip)]
    pub(super) sql: String,
    #[serde(skip)]
    pub(super) included_bytes: usize,
    /// The places, among the report's stored subqueries, of those that its SQL names.
    #[serde(skip)]
    pub(super) reads_stored: Vec<usize>,
}

/// What a report's rows are wanted for. The sections that a page leaves out are not run for it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Purpose {
    Data,
    TextPage,
    PageWithCharts,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    #[default]
    Table,
    /// A line for each row, with no header. Each cell has a template such as `{days} day(s)`.
    List(Vec<String>),
    /// All rows on one line, each the cells of these templates.
    Inline(Vec<String>),
}

/// How many rows a section gives in any format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MaxRows {
    pub count: Count,
    /// The count holds for each run of rows that agree in this column.
    pub group: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Count {
    Fixed(usize),
    Parameter(String),
}

/// `{column}` in a template, or `{column:30}` to show at most so many characters of it.
#[derive(Clone, Copy, Debug)]
pub struct Slot<'a> {
    pub column: &'a str,
    pub width: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chart {
    pub kind: ChartKind,
    /// The column of labels, then those of values. If none are named: the first, then all numeric ones.
    pub columns: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChartKind {
    Bar,
    Line,
}

impl Report {
    /// Reads a saved report, or plain SQL.
    pub fn parse(name: Option<&str>, source: &str) -> Result<Self> {
        ensure!(source.len() <= MAX_SQL_BYTES, "the SQL is longer than the limit of {} MiB", MAX_SQL_BYTES >> 20);
        // SQLite would stop there, and run only a part.
        ensure!(!source.contains('\0'), "the SQL holds a NUL byte");
        parse::report(name, source.trim_start_matches('\u{feff}'))
    }

    pub fn declares_sections(&self) -> bool {
        self.sections.iter().any(|section| !section.name.is_empty())
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn uses(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == name)
    }

    /// Whether its SQL holds this lower-case text, in any case.
    pub fn mentions(&self, text: &str) -> bool {
        self.source.to_ascii_lowercase().contains(text)
    }

    pub fn uses_period(&self) -> bool {
        PERIOD.iter().any(|name| self.uses(name))
    }

    /// The names of its parameters, other than the dates that every query has.
    pub fn own_parameters(&self) -> Vec<&str> {
        let is_own = |name: &&str| !PERIOD.contains(name) && *name != "today";
        self.parameters.iter().map(|parameter| parameter.name.as_str()).filter(is_own).collect()
    }

    /// The names of the sections, for a message.
    fn section_names(&self) -> String {
        self.sections.iter().map(|section| section.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn section(&self, name: &str) -> Result<&Section> {
        ensure!(self.declares_sections(), "there is no section `{name}`: this query has no sections");
        let Some(section) = self.sections.iter().find(|section| section.name == name) else {
            let guess = did_you_mean(name, self.sections.iter().map(|section| section.name.as_str()));
            let unknown = format!("there is no section `{name}`{guess} (the sections are {})", self.section_names());
            bail!(Error::new(ErrorKind::NotFound, unknown));
        };
        Ok(section)
    }
}

impl Section {
    pub(super) fn serves(&self, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Data => true,
            Purpose::TextPage => self.shown != Some(0),
            Purpose::PageWithCharts => self.shown != Some(0) || self.chart.is_some(),
        }
    }

    /// A column's heading on a page.
    pub fn label(&self, column: &str) -> String {
        let labelled = self.labels.iter().rfind(|(name, label)| name == column && !label.is_empty());
        labelled.map_or(column, |(_, label)| label.as_str()).to_owned()
    }

    /// Whether a page has to move this column's times from UTC to the user's zone.
    pub fn shifts_times_of(&self, column: &str) -> bool {
        self.shows_local_times && self.keeps_utc_in(column)
    }

    /// Whether the times that its SQL gives in this column, if it gives any, are in UTC.
    pub fn keeps_utc_in(&self, column: &str) -> bool {
        // A column without a name of its own is named by its SQL.
        let column = column.to_ascii_lowercase();
        !self.local_columns.contains(&column) && !column.contains("'localtime'")
    }

    /// The parameter that says how many rows it gives.
    pub fn limit_parameter(&self) -> Option<&str> {
        match &self.max_rows.as_ref()?.count {
            Count::Parameter(name) => Some(name),
            Count::Fixed(_) => None,
        }
    }

    /// The places of the columns that it unfolds.
    pub fn unfolded_places(&self, columns: &[String]) -> Vec<usize> {
        self.unfolded.iter().filter_map(|name| columns.iter().position(|column| column == name)).collect()
    }

    /// Fails if the chart, a template or the limit names a column that the statement does not give.
    pub(super) fn check_columns(&self, columns: &[String]) -> Result<()> {
        let in_chart = self.chart.iter().flat_map(|chart| &chart.columns).map(String::as_str);
        let in_templates = self
            .layout
            .templates()
            .iter()
            .chain(&self.group)
            .flat_map(|template| Layout::pieces(template))
            .filter_map(|(_, slot)| Some(slot?.column));
        let in_limit = self.max_rows.iter().filter_map(|max_rows| max_rows.group.as_deref());
        if let Some(name) =
            in_chart.chain(in_templates).chain(in_limit).find(|name| !columns.iter().any(|column| column == name))
        {
            let guess = did_you_mean(name, columns.iter().map(String::as_str));
            bail!("the report shows a column `{name}` that its SQL does not give{guess}");
        }
        Ok(())
    }
}

impl Layout {
    pub fn templates(&self) -> &[String] {
        match self {
            Self::Table => &[],
            Self::List(templates) | Self::Inline(templates) => templates,
        }
    }

    /// A template as runs of literal text, each with the slot that follows it, if one does.
    pub fn pieces(template: &str) -> impl Iterator<Item = (&str, Option<Slot<'_>>)> {
        template.split_inclusive('}').map(|piece| {
            let Some((literal, slot)) = piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{')) else {
                return (piece, None);
            };
            let narrowed = slot.rsplit_once(':').and_then(|(column, width)| Some((column, width.parse().ok()?)));
            let (column, width) = narrowed.unwrap_or((slot, usize::MAX));
            (literal, Some(Slot { column, width }))
        })
    }
}
