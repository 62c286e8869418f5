//! CSV as RFC 4180 has it, and TSV with backslash escapes, so that a row is always one line.

use std::borrow::Cow;
use std::io::{self, Write};

use super::{Format, RowWriter, Style, Value, text};

pub struct Delimited {
    style: Style,
    /// Until it has been written.
    header: Option<Vec<Value>>,
}

impl Delimited {
    pub fn new(style: Style, columns: Vec<String>) -> Self {
        Self { style, header: Some(columns.into_iter().map(Value::Text).collect()) }
    }

    fn write_header(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.header.take().map_or(Ok(()), |header| self.write(out, &header))
    }

    fn write(&self, out: &mut dyn Write, row: &[Value]) -> io::Result<()> {
        let is_csv = self.style.format == Format::Csv;
        for (index, value) in row.iter().enumerate() {
            if index > 0 {
                out.write_all(if is_csv { b"," } else { b"\t" })?;
            }
            let cell = match value {
                Value::Text(cell) if !self.style.raw_cells => defused(cell),
                _ => text::of(value),
            };
            out.write_all(if is_csv { quoted(&cell, row.len()) } else { escaped(&cell) }.as_bytes())?;
        }
        writeln!(out)
    }
}

impl RowWriter for Delimited {
    fn row(&mut self, out: &mut dyn Write, row: &[Value]) -> io::Result<()> {
        self.write_header(out)?;
        self.write(out, row)
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.write_header(out)
    }
}

/// A leading apostrophe makes a spreadsheet take the cell for text.
fn defused(cell: &str) -> Cow<'_, str> {
    let cell = text::without_controls(cell, "\n\r\t");
    // Importers strip spaces and quotes before they look, and some take the full-width signs too.
    let start = cell.trim_start_matches(|character: char| character.is_whitespace() || character == '"');
    let is_formula = cell.starts_with(['\t', '\r']) || start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula && !cell.parse().is_ok_and(f64::is_finite) { format!("'{cell}").into() } else { cell }
}

fn quoted(cell: &str, cells_in_row: usize) -> Cow<'_, str> {
    // Readers skip a blank line. Where the comma is the decimal sign, spreadsheets split at `;`.
    if cell.contains([',', ';', '"', '\n', '\r', '\t']) || (cell.is_empty() && cells_in_row == 1) {
        format!("\"{}\"", cell.replace('"', "\"\"")).into()
    } else {
        cell.into()
    }
}

fn escaped(cell: &str) -> Cow<'_, str> {
    if cell.contains(['\\', '\t', '\n', '\r']) {
        cell.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r").into()
    } else {
        cell.into()
    }
}
