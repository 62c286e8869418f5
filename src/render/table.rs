//! Columns lined up for a terminal. Long text is cut to fit; numbers never are. When there are too
//! many columns for that, each row becomes a block of `name  value` lines.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{Ink, RowWriter, Style, Value, text};

pub const GAP: usize = 2;
/// Text cut shorter than this says nothing. It is the length of a date.
const NARROWEST: usize = 10;
/// With no terminal to fit nothing is cut, but one long cell must not pad every other row. A session's title fits.
const WIDEST_PADDING: usize = 120;
/// Rows are measured and written in batches of about this many bytes, which bounds memory.
const BATCH_BYTES: usize = 8 << 20;

pub struct TextTable {
    style: Style,
    header: Vec<Cell>,
    /// The rows not yet written, and their size.
    batch: Vec<Vec<Cell>>,
    bytes: usize,
    started: bool,
}

impl TextTable {
    pub fn new(style: Style, columns: Vec<String>) -> Self {
        let header = columns.into_iter().map(|column| Cell::new(&Value::Text(column))).collect();
        Self { style, header, batch: Vec::new(), bytes: 0, started: false }
    }

    pub fn push(&mut self, out: &mut dyn Write, cells: Vec<Cell>) -> io::Result<()> {
        self.bytes +=
            size_of::<Vec<Cell>>() + cells.iter().map(|cell| size_of::<Cell>() + cell.text.len()).sum::<usize>();
        self.batch.push(cells);
        if self.bytes > BATCH_BYTES { self.write_batch(out) } else { Ok(()) }
    }

    fn write_batch(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let rows = std::mem::take(&mut self.batch);
        let grid = Grid::fit(&self.header, &rows, self.style.width);
        match self.style.width {
            Some(width) if grid.width() > width => self.write_blocks(out, &rows, width)?,
            _ => {
                if !self.started {
                    writeln!(out, "{}", Ink::Faint.on(&grid.line(&self.header), self.style))?;
                }
                rows.iter().try_for_each(|row| writeln!(out, "{}", grid.line(row)))?;
            }
        }
        (self.bytes, self.started) = (0, true);
        Ok(())
    }

    fn write_blocks(&self, out: &mut dyn Write, rows: &[Vec<Cell>], width: usize) -> io::Result<()> {
        let gutter = self.header.iter().map(|name| name.width).max().unwrap_or(0).min(width / 3);
        for (index, row) in rows.iter().enumerate() {
            if self.started || index > 0 {
                writeln!(out)?;
            }
            for (name, cell) in self.header.iter().zip(row) {
                let lines = text::wrap(&cell.text, width.saturating_sub(gutter + GAP));
                beside(out, &Ink::Faint.on(&padded(&name.text, gutter), self.style), gutter, &lines)?;
            }
        }
        Ok(())
    }
}

impl RowWriter for TextTable {
    fn row(&mut self, out: &mut dyn Write, row: &[Value]) -> io::Result<()> {
        self.push(out, row.iter().map(Cell::new).collect())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.write_batch(out)
    }
}

/// Writes lines to the right of a label that is `gutter` columns wide.
pub fn beside(out: &mut dyn Write, label: &str, gutter: usize, lines: &[impl AsRef<str>]) -> io::Result<()> {
    let Some((first, rest)) = lines.split_first() else { return writeln!(out, "{}", label.trim_end()) };
    writeln!(out, "{label}{:GAP$}{}", "", first.as_ref())?;
    rest.iter().try_for_each(|line| writeln!(out, "{:gutter$}{:GAP$}{}", "", "", line.as_ref()))
}

/// A line without controls, made exactly `width` columns wide.
pub fn padded(line: &str, width: usize) -> String {
    let line = text::cut(line, width);
    format!("{line}{}", " ".repeat(width.saturating_sub(line.width())))
}

/// A value on one harmless line.
#[derive(Default, serde::Serialize)]
pub struct Cell {
    pub text: String,
    pub width: usize,
    pub is_number: bool,
}

impl Cell {
    pub fn new(value: &Value) -> Self {
        Self::from_text(&text::of(value), text::is_number(value))
    }

    pub fn from_text(text: &str, is_number: bool) -> Self {
        let text = text::one_line(text, usize::MAX);
        Self { width: text.width(), text, is_number }
    }
}

/// How wide each column is, and to which side it is aligned.
pub struct Grid {
    columns: Vec<Column>,
    cuts: bool,
}

struct Column {
    width: usize,
    is_numeric: bool,
}

impl Grid {
    /// Narrows the widest text columns until all fit in `room`, or until none can give more.
    pub fn fit(header: &[Cell], rows: &[Vec<Cell>], room: Option<usize>) -> Self {
        let measure = |index| {
            let cells = || rows.iter().filter_map(|row| row.get(index)).filter(|cell: &&Cell| cell.width > 0);
            let width = cells().chain(header.get(index)).map(|cell| cell.width).max().unwrap_or(0);
            let is_numeric = cells().next().is_some() && cells().all(|cell| cell.is_number);
            Column { width: width.min(room.unwrap_or(WIDEST_PADDING)), is_numeric }
        };
        let count = rows.first().map_or(header.len(), Vec::len);
        let mut grid = Self { columns: (0..count).map(measure).collect(), cuts: room.is_some() };
        let excess = room.map_or(0, |room| grid.width().saturating_sub(room));
        for _ in 0..excess {
            let can_give = grid.columns.iter_mut().filter(|column| !column.is_numeric && column.width > NARROWEST);
            let Some(widest) = can_give.max_by_key(|column| column.width) else { break };
            widest.width -= 1;
        }
        grid
    }

    /// Where the second column starts.
    pub fn second_column(&self) -> usize {
        self.columns.first().map_or(0, |first| first.width + GAP)
    }

    pub fn width(&self) -> usize {
        self.columns.iter().map(|column| column.width + GAP).sum::<usize>().saturating_sub(GAP)
    }

    pub fn line(&self, row: &[Cell]) -> String {
        let mut line = String::new();
        for (column, cell) in self.columns.iter().zip(row).filter(|(column, _)| column.width > 0) {
            let shown = if self.cuts { text::cut_cell(&cell.text, column.width) } else { cell.text.as_str().into() };
            let padding = " ".repeat(column.width.saturating_sub(shown.width()));
            line.extend(if column.is_numeric { [&*padding, &*shown] } else { [&*shown, &*padding] });
            line.extend([' '; GAP]);
        }
        line.truncate(line.trim_end().len());
        line
    }
}
