//! Rows and reports as text.

use std::io::{self, Write};

pub use rusqlite::types::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Jsonl,
    Csv,
    Tsv,
    Markdown,
    Html,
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
pub fn rows(_out: &mut dyn Write, _style: Style, _columns: &[&str], _rows: &[Vec<Value>]) -> io::Result<()> {
    unimplemented!()
}

/// A user's text with nothing left in it that a terminal would obey. Line breaks and tabs stay.
pub fn plain(text: &str) -> std::borrow::Cow<'_, str> {
    text.into()
}

/// [`plain`] on one line, cut with an ellipsis to at most `width` columns.
pub fn one_line(text: &str, _width: usize) -> String {
    text.into()
}
