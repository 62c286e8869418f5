//! A page for a terminal. Short titles of lists stand in a gutter to their left, which saves a line
//! for each section and leaves one edge for the eye to run down.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::page::{self, Block, Page};
use super::table::{self, Cell, GAP, Grid, TextTable};
use super::{Ink, RowWriter, Style, one_line, text};
use crate::query::Layout;

const WIDEST_GUTTER: usize = 14;
/// Below this, a gutter leaves the lists too little room.
const NARROWEST_WITH_GUTTER: usize = 72;
/// The last cell of a list is a sentence if it is wider than this.
const MAX_REMARK_LENGTH: usize = 32;

pub fn page(out: &mut dyn Write, style: Style, page: &Page) -> io::Result<()> {
    let width = style.width.unwrap_or(usize::MAX);
    writeln!(out, "{}", Ink::Bold.on(&one_line(page.title, width), style))?;
    let blocks = page.text_blocks();
    if blocks.is_empty() {
        return writeln!(out, "{}", page.if_empty());
    }
    let title = |block: &Block| one_line(&block.section.title, width);
    let fits_gutter = |block: &Block| {
        block.section.layout != Layout::Table
            && !block.has_details()
            && !block.has_groups()
            && width >= NARROWEST_WITH_GUTTER
            && (1..=WIDEST_GUTTER).contains(&title(block).width())
    };
    let gutter =
        blocks.iter().filter(|(_, block)| fits_gutter(block)).map(|(_, block)| title(block).width()).max().unwrap_or(0);
    let mut follows_a_line = true;
    for (heading, block) in blocks {
        // One-line sections stand together, and so do those in the gutter under a heading.
        let is_a_line = fits_gutter(block) && (block.is_inline() || !block.section.heading.is_empty());
        if let Some(heading) = heading {
            writeln!(out, "\n{}", Ink::Bold.on(&one_line(heading, width), style))?;
        } else if !(is_a_line && follows_a_line) {
            writeln!(out)?;
        }
        follows_a_line = is_a_line;
        if fits_gutter(block) {
            let lines = lines(block, Style { width: style.width.map(|width| width - gutter - GAP), ..style });
            let ink = if block.section.heading.is_empty() { Ink::Bold } else { Ink::Faint };
            table::beside(out, &ink.on(&table::padded(&title(block), gutter), style), gutter, &lines)?;
        } else {
            below_title(out, style, block, &title(block))?;
        }
    }
    Ok(())
}

fn below_title(out: &mut dyn Write, style: Style, block: &Block, title: &str) -> io::Result<()> {
    if !title.is_empty() {
        writeln!(out, "{}", Ink::Bold.on(title, style))?;
    }
    if block.has_details() {
        return unfolded(out, style, block);
    }
    if block.has_groups() {
        return list_in_groups(out, style, block);
    }
    if block.section.layout != Layout::Table {
        return lines(block, style).iter().try_for_each(|line| writeln!(out, "{line}"));
    }
    if block.is_grouped() {
        return grouped(out, style, block);
    }
    let mut table = TextTable::new(style, block.header());
    block.cells().take(block.shown).try_for_each(|cells| table.push(out, cells))?;
    table.finish(out)?;
    write_more(out, style, block)
}

/// Rows under the line of their group. Only a row's first cell is cut, so that an address or a ref after it stays whole.
fn list_in_groups(out: &mut dyn Write, style: Style, block: &Block) -> io::Result<()> {
    let width = style.width.unwrap_or(usize::MAX);
    for (cells, group) in block.cells().zip(block.group_lines()).take(block.shown) {
        if let Some(group) = group {
            writeln!(out, "{}", text::cut(&page::joined(&group, page::SEPARATOR), width))?;
        }
        let Some((first, rest)) = cells.split_first() else { continue };
        let rest = page::joined(rest, "  ");
        let first = text::cut(&first.text, width.saturating_sub(rest.width() + 2 * GAP));
        let line = format!("{:GAP$}{first}{:GAP$}{rest}", "", "");
        writeln!(out, "{}", text::cut(line.trim_end(), width))?;
    }
    write_more(out, style, block)
}

/// A table whose first column stands above each run of its rows, which leaves the others its room.
fn grouped(out: &mut dyn Write, style: Style, block: &Block) -> io::Result<()> {
    let width = style.width.unwrap_or(usize::MAX);
    let header: Vec<Cell> = block.header().iter().skip(1).map(|name| Cell::from_text(name, false)).collect();
    let (groups, rows): (Vec<String>, Vec<Vec<Cell>>) =
        block.cells().take(block.shown).map(|mut cells| (cells.remove(0).text, cells)).unzip();
    let grid = Grid::fit(&header, &rows, style.width.map(|width| width.saturating_sub(GAP)));
    writeln!(out, "{:GAP$}{}", "", Ink::Faint.on(&grid.line(&header), style))?;
    for (index, (group, row)) in groups.iter().zip(&rows).enumerate() {
        if groups[..index].last() != Some(group) {
            writeln!(out, "{}", text::cut(group, width))?;
        }
        writeln!(out, "{:GAP$}{}", "", grid.line(row))?;
    }
    write_more(out, style, block)
}

/// Each row as a heading, with its details wrapped below it.
fn unfolded(out: &mut dyn Write, style: Style, block: &Block) -> io::Result<()> {
    let width = style.width.unwrap_or(usize::MAX);
    let gutter = GAP + block.section.unfolded.iter().map(|name| name.width()).max().unwrap_or(0).min(WIDEST_GUTTER);
    for (index, entry) in block.entries().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        flow(&entry.heading, width).iter().try_for_each(|line| writeln!(out, "{}", Ink::Bold.on(line, style)))?;
        for detail in entry.details {
            let label = table::padded(&format!("{:GAP$}{}", "", detail.label), gutter);
            let text = detail.text.replace('\t', "    ");
            let lines: Vec<&str> =
                text.lines().flat_map(|line| text::wrap(line, width.saturating_sub(gutter + GAP))).collect();
            table::beside(out, &Ink::Faint.on(&label, style), gutter, &lines)?;
        }
    }
    write_more(out, style, block)
}

fn write_more(out: &mut dyn Write, style: Style, block: &Block) -> io::Result<()> {
    more(block, style).map_or(Ok(()), |more| writeln!(out, "{}", Ink::Faint.on(&more, style)))
}

/// How many rows are not shown and, if there is room for them, the flags that lead to them.
fn more(block: &Block, style: Style) -> Option<String> {
    let more = block.more()?;
    match block.flags_for_more().map(|flags| format!("{more}; see {flags}")) {
        Some(advised) if advised.width() <= style.width.unwrap_or(usize::MAX) => Some(advised),
        _ => Some(more),
    }
}

/// A list or an inline section.
fn lines(block: &Block, style: Style) -> Vec<String> {
    let width = style.width.unwrap_or(usize::MAX);
    if block.is_inline() {
        return flow(&block.phrases().into_iter().chain(more(block, style)).collect::<Vec<_>>(), width);
    }
    let rows: Vec<_> = block.cells().take(block.shown).collect();
    let lines = list(rows, style.width).into_iter().map(|line| text::cut(&line, width).into_owned());
    lines.chain(more(block, style).map(|more| Ink::Faint.on(&more, style))).collect()
}

/// A line for each row. But where a title and a last cell are both sentences, and would both have to
/// be cut, the last goes under the title.
fn list(mut rows: Vec<Vec<Cell>>, room: Option<usize>) -> Vec<String> {
    let ends_in_sentence = |row: &Vec<Cell>| matches!(&row[..], [_, _, .., last] if last.width > MAX_REMARK_LENGTH);
    let is_crowded =
        room.is_some_and(|room| Grid::fit(&[], &rows, None).width() > room) && rows.iter().any(ends_in_sentence);
    let hanging: Vec<Option<Cell>> = rows.iter_mut().map(|row| row.pop_if(|_| is_crowded)).collect();
    let grid = Grid::fit(&[], &rows, room);
    let indent = grid.second_column();
    let width = room.map_or(usize::MAX, |room| room.saturating_sub(indent));
    let under = |cell: Cell| (cell.width > 0).then(|| " ".repeat(indent) + &text::cut_cell(&cell.text, width));
    rows.iter().zip(hanging).flat_map(|(row, last)| [Some(grid.line(row)), last.and_then(under)]).flatten().collect()
}

/// Phrases side by side, on as few lines as hold them.
fn flow(phrases: &[String], width: usize) -> Vec<String> {
    let (mut lines, mut used) = (Vec::<String>::new(), 0);
    for phrase in phrases {
        used += page::SEPARATOR.width() + phrase.width();
        match lines.last_mut() {
            Some(line) if used <= width => line.extend([page::SEPARATOR, phrase]),
            _ => {
                lines.extend(text::wrap(phrase, width).into_iter().map(str::to_owned));
                used = lines.last().map_or(0, |line| line.width());
            }
        }
    }
    lines
}
