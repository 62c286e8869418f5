//! What is linked to a record in one way: its rows for JSON, and how they read in a terminal.

use anyhow::Result;
use rusqlite::Connection;
use unicode_width::UnicodeWidthStr;

use super::row::{Row, cut, shown_in, text};

/// A terminal gets the start of a long list. JSON gets all of it.
const MAX_LINES: usize = 20;
/// One long cell must not pad every other row.
const MAX_PADDED_WIDTH: usize = 72;

pub struct Links {
    pub name: &'static str,
    pub rows: Vec<Row>,
    /// How the rows read.
    pub lines: Vec<String>,
}

impl Links {
    /// Each row reads as its values side by side.
    pub fn new(name: &'static str, rows: Vec<Row>) -> Self {
        let lines = lines(&rows[..rows.len().min(MAX_LINES)], rows.len());
        Self { name, rows, lines }
    }

    /// Rows with an observation's `id` and `ref`, which read with the shortest name that means only it.
    pub fn observations(connection: &Connection, name: &'static str, rows: Vec<Row>) -> Result<Self> {
        let mut select = connection.prepare_cached(include_str!("sql/shortest_name.sql"))?;
        let mut first = rows[..rows.len().min(MAX_LINES)].to_vec();
        for row in &mut first {
            if let Some(label) = select.query_row([text(row, "ref")], |found| found.get::<_, Option<String>>(0))? {
                row.insert("id".into(), label.into());
                row.insert("ref".into(), serde_json::Value::Null);
            }
        }
        Ok(Self { name, lines: lines(&first, rows.len()), rows })
    }

    pub fn with_lines(name: &'static str, rows: Vec<Row>, lines: Vec<String>) -> Self {
        Self { name, rows, lines }
    }
}

/// The first rows of `total`, with their columns lined up.
fn lines(first: &[Row], total: usize) -> Vec<String> {
    let mut lines = vec![String::new(); first.len()];
    for column in first.first().into_iter().flat_map(Row::keys) {
        let arrow = if column == "corrected" { "→  " } else { "" };
        let cell = |row: &Row| Some(format!("{arrow}{}", cut(&shown_in(column, row.get(column)?)?)));
        let cells: Vec<String> = first.iter().map(|row| cell(row).unwrap_or_default()).collect();
        let Some(widest) = cells.iter().map(|cell| cell.width()).max().filter(|&widest| widest > 0) else { continue };
        for (line, cell) in lines.iter_mut().zip(cells) {
            let padding = widest.min(MAX_PADDED_WIDTH).saturating_sub(cell.width());
            line.extend([cell, " ".repeat(padding + 2)]);
        }
    }
    lines.extend((total > first.len()).then(|| format!("… and {} more", total - first.len())));
    lines
}
