//! CSV as RFC 4180 has it, and TSV with backslash escapes, so that a row is always one line.

use std::borrow::Cow;
use std::io::{self, Write};

use csv::{QuoteStyle, WriterBuilder};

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
            if !is_csv {
                out.write_all(escaped(&cell).as_bytes())?;
            } else if !cell.is_empty() || row.len() == 1 {
                // An empty cell is quoted only when it is alone, since readers skip a blank line.
                out.write_all(&csv_field(&cell)?)?;
            }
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

/// Spreadsheets also split at tabs and, where the comma is the decimal sign, at `;`. A `csv` writer
/// has one style of quoting for all its fields, so each cell is written as a record of its own.
fn csv_field(cell: &str) -> io::Result<Vec<u8>> {
    let style = if cell.contains([';', '\t']) { QuoteStyle::Always } else { QuoteStyle::Necessary };
    let mut writer = WriterBuilder::new().quote_style(style).buffer_capacity(256).from_writer(Vec::new());
    writer.write_record([cell])?;
    let mut field = writer.into_inner().map_err(csv::IntoInnerError::into_error)?;
    field.pop_if(|byte| *byte == b'\n');
    Ok(field)
}

fn escaped(cell: &str) -> Cow<'_, str> {
    if cell.contains(['\\', '\t', '\n', '\r']) {
        cell.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r").into()
    } else {
        cell.into()
    }
}
