//! The long text that a section unfolds under each row, such as an observation's issue.

use serde::Serialize;

use super::page::Block;
use super::{Value, readable, text};

/// One unfolded column of one row.
#[derive(Serialize)]
pub struct Detail {
    pub label: String,
    /// Harmless to a terminal, with its line breaks.
    pub text: String,
}

/// A row for a page that has no room for both columns and details.
pub struct UnfoldedRow {
    /// The row's cells. In a table, those after the second carry the name of their column.
    pub heading: Vec<String>,
    pub details: Vec<Detail>,
}

impl Block<'_> {
    /// The details of each row, without the empty ones.
    pub fn details(&self) -> impl Iterator<Item = Vec<Detail>> {
        let places = self.section.unfolded_places(&self.columns);
        self.rows.iter().map(move |row| places.iter().filter_map(|&at| detail(&self.columns[at], &row[at])).collect())
    }

    pub fn has_details(&self) -> bool {
        !self.is_inline() && self.details().any(|details| !details.is_empty())
    }

    /// The rows that are shown.
    pub fn entries(&self) -> impl Iterator<Item = UnfoldedRow> {
        let header = self.header();
        self.cells().zip(self.details()).take(self.shown).map(move |(cells, details)| {
            let filled = cells.into_iter().enumerate().filter(|(_, cell)| !cell.text.is_empty());
            let heading = filled.map(|(index, cell)| match header.get(index) {
                Some(column) if index >= 2 => format!("{}: {}", text::one_line(column, usize::MAX), cell.text),
                _ => cell.text,
            });
            UnfoldedRow { heading: heading.collect(), details }
        })
    }
}

fn detail(column: &str, value: &Value) -> Option<Detail> {
    let text = text::plain(&text::of(value)).trim().to_owned();
    let label = readable::heading(&text::one_line(column, usize::MAX));
    (!text.is_empty()).then_some(Detail { label, text })
}
