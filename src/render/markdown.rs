//! GitHub's Markdown, to paste into a pull request.

use std::io::{self, Write};

use super::{RowWriter, Value, text};

pub struct Table {
    /// Until they have been written.
    columns: Option<Vec<String>>,
}

impl Table {
    pub fn new(columns: Vec<String>) -> Self {
        Self { columns: Some(columns) }
    }

    /// The first row decides which columns are aligned as numbers.
    fn write_header(&mut self, out: &mut dyn Write, first: &[Value]) -> io::Result<()> {
        let Some(columns) = self.columns.take() else { return Ok(()) };
        line(out, columns.iter().map(|column| escaped(column)))?;
        let rule = |index| if first.get(index).is_some_and(text::is_number) { "--:" } else { "---" };
        line(out, (0..columns.len()).map(rule))
    }
}

impl RowWriter for Table {
    fn row(&mut self, out: &mut dyn Write, row: &[Value]) -> io::Result<()> {
        self.write_header(out, row)?;
        line(out, row.iter().map(|value| escaped(&text::of(value))))
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.write_header(out, &[])
    }
}

fn line(out: &mut dyn Write, mut cells: impl Iterator<Item = impl std::fmt::Display>) -> io::Result<()> {
    cells.try_for_each(|cell| write!(out, "| {cell} "))?;
    writeln!(out, "|")
}

/// Text that reads as it was written, anywhere but at the start of a line.
fn escaped(source: &str) -> String {
    let source = text::plain(source);
    let mut escaped = String::with_capacity(source.len());
    for (at, character) in source.char_indices() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\n' => escaped.push_str("<br>"),
            // Inside a word it is no emphasis, and identifiers stay readable unrendered.
            '_' if source[..at].ends_with(char::is_alphanumeric)
                && source[at + 1..].starts_with(char::is_alphanumeric) =>
            {
                escaped.push('_')
            }
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}
