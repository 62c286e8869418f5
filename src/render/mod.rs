//! Rows and reports as text. Whatever the format, a user's text stays text: nothing in it is obeyed
//! by a terminal, a Markdown viewer, a browser or a spreadsheet.

mod blame;
pub mod conversation;
mod delimited;
mod details;
mod groups;
pub mod html;
mod ink;
pub mod json;
mod listings;
mod markdown;
mod masks;
mod page;
mod readable;
mod report;
mod schema;
mod table;
mod terminal;
mod text;

use std::io::{self, Write};

pub use blame::{blame, blame_ranges};
pub use ink::Ink;
pub use listings::{hits, reports};
pub use masks::MaskCount;
pub use readable::{heading, is_yes_or_no, money, with_separators};
pub use report::ReportWriter;
pub use rusqlite::types::Value;
pub use schema::{schema, schema_overview};
pub use text::{counted, of as text_of, one_line, plain, wrap};

use crate::query::Purpose;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Jsonl,
    Csv,
    Tsv,
    #[value(alias = "md")]
    Markdown,
    Html,
}

impl Format {
    pub fn purpose(self) -> Purpose {
        match self {
            Self::Table | Self::Markdown => Purpose::TextPage,
            Self::Html => Purpose::PageWithCharts,
            Self::Json | Self::Jsonl | Self::Csv | Self::Tsv => Purpose::Data,
        }
    }
}

/// How results are to look.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub format: Format,
    /// The terminal's width, when there is one to fit.
    pub width: Option<usize>,
    pub colour: bool,
    /// Leave CSV and TSV cells that a spreadsheet would run as they are.
    pub raw_cells: bool,
}

/// Writes rows in any format.
pub fn rows(out: &mut dyn Write, style: Style, columns: &[&str], rows: &[Vec<Value>]) -> io::Result<()> {
    let mut writer = row_writer(style, columns.iter().map(|&column| column.to_owned()).collect());
    rows.iter().try_for_each(|row| writer.row(out, row))?;
    writer.finish(out)
}

/// Writes rows as they come. Nothing is written before the first row, so that a query that fails
/// early leaves no half of a result. Memory is bounded in every format but HTML.
trait RowWriter {
    fn row(&mut self, out: &mut dyn Write, row: &[Value]) -> io::Result<()>;
    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()>;
}

/// The writer for a style.
fn row_writer(style: Style, columns: Vec<String>) -> Box<dyn RowWriter> {
    match style.format {
        Format::Html => Box::new(html::HtmlTable::new(columns)),
        Format::Table => Box::new(table::TextTable::new(style, columns)),
        Format::Json => Box::new(json::Array::new(&columns)),
        Format::Jsonl => Box::new(json::Lines::new(&columns)),
        Format::Csv | Format::Tsv => Box::new(delimited::Delimited::new(style, columns)),
        Format::Markdown => Box::new(markdown::MarkdownTable::new(columns)),
    }
}
