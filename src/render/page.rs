//! A report as people read it, whether in a terminal, in Markdown or in a browser: without empty
//! sections or hidden columns, and with its templates filled in.

use std::borrow::Cow;

use super::table::Cell;
use super::{Value, readable, text};
use crate::query::{Layout, Results, Section, SectionRows};

const NOTHING: &str = "Nothing to report.";
const NO_EVIDENCE: &str = "No answer: the evidence for it is missing.";
/// The widths of templates are meant for a terminal's line. A browser cuts no text that is shorter than this.
const SPACIOUS_WIDTH: usize = 240;
/// Between the rows of an inline section.
pub const SEPARATOR: &str = " · ";

#[derive(Default)]
pub struct Page<'a> {
    pub title: &'a str,
    pub description: Option<&'a str>,
    pub blocks: Vec<Block<'a>>,
    /// What evidence is missing.
    pub notes: Vec<String>,
    /// No section had the evidence that it needs.
    pub lacks_evidence: bool,
    /// The user asked for the text that sections unfold.
    pub is_unfolded: bool,
    /// It is a saved report, and not SQL that was typed.
    pub is_saved: bool,
}

/// A section that has rows.
pub struct Block<'a> {
    pub section: &'a Section,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// How many of the rows are shown.
    pub shown: usize,
    /// How many more there are than `rows` holds.
    pub left_out: usize,
    /// It is for a browser, which wraps long text and has room for separators in numbers.
    pub is_spacious: bool,
}

impl<'a> Page<'a> {
    /// Takes the rows out of the results, and borrows the rest.
    pub fn new(results: &'a mut Results) -> Self {
        let lacks_evidence = results.sections.iter().all(|part| part.lacks_evidence);
        let block = |part: &'a mut SectionRows| {
            let rows = std::mem::take(&mut part.rows);
            Block { left_out: part.left_out, ..Block::new(&part.section, part.columns.clone(), rows) }
        };
        let mut blocks: Vec<Block> =
            results.sections.iter_mut().filter(|part| !part.rows.is_empty()).map(block).collect();
        blocks.iter_mut().for_each(Block::interleave_groups);
        share_spare_lines(&mut blocks, results.lines);
        blocks.iter_mut().for_each(Block::gather_groups);
        Self {
            title: results.title.as_deref().or(results.name.as_deref()).unwrap_or("Query"),
            description: results.description.as_deref(),
            blocks,
            notes: results.notes.clone(),
            lacks_evidence,
            is_unfolded: results.wants_details,
            is_saved: results.name.is_some(),
        }
    }

    /// What it says when it has no blocks.
    pub fn if_empty(&self) -> &'static str {
        if self.lacks_evidence { NO_EVIDENCE } else { NOTHING }
    }

    /// The blocks for a page that cannot draw, each with the heading that starts above it, if one does.
    pub fn text_blocks(&self) -> Vec<(Option<&str>, &Block<'a>)> {
        let (mut blocks, mut last) = (Vec::new(), "");
        for block in self.blocks.iter().filter(|block| block.shown > 0) {
            let heading = block.section.heading.as_str();
            blocks.push((if heading == last || heading.is_empty() { None } else { Some(heading) }, block));
            last = heading;
        }
        blocks
    }
}

/// Gives a row to each shortened list or table in turn, until the page is about `lines` long.
fn share_spare_lines(blocks: &mut [Block], lines: usize) {
    let mut spare = lines.saturating_sub(blocks.iter().map(Block::height).sum());
    while spare > 0 {
        let can_grow = |block: &&mut Block| !block.is_inline() && (1..block.rows.len()).contains(&block.shown);
        let given = blocks.iter_mut().filter(can_grow).take(spare).map(|block| block.show(block.shown + 1)).count();
        spare = if given == 0 { 0 } else { spare - given };
    }
}

impl<'a> Block<'a> {
    pub fn new(section: &'a Section, columns: Vec<String>, rows: Vec<Vec<Value>>) -> Self {
        let mut block = Self { section, columns, rows, shown: 0, left_out: 0, is_spacious: false };
        block.show(section.shown.unwrap_or(usize::MAX));
        block
    }

    /// "And 1 more" would take the very line that it saves.
    fn show(&mut self, rows: usize) {
        self.shown = if rows == 0 || rows.saturating_add(1) < self.rows.len() { rows } else { self.rows.len() };
    }

    /// About how many lines it takes in a terminal, with the blank one above it.
    fn height(&self) -> usize {
        let rows = self.shown + usize::from(self.shown < self.rows.len() + self.left_out);
        match self.section.layout {
            _ if self.shown == 0 => 0,
            Layout::Inline(_) => 1,
            Layout::List(_) => 1 + rows + self.group_lines().take(self.shown).flatten().count(),
            Layout::Table => 3 + rows,
        }
    }

    pub fn is_inline(&self) -> bool {
        matches!(self.section.layout, Layout::Inline(_))
    }

    /// Whether its limit holds for each run of rows that agree in the first column shown.
    pub fn is_grouped(&self) -> bool {
        let group = self.section.max_rows.as_ref().and_then(|max_rows| max_rows.group.as_ref());
        let first = visible(self.section, &self.columns).first().map(|&index| &self.columns[index]);
        group.is_some() && group == first
    }

    pub fn more(&self) -> Option<String> {
        and_more(self.rows.len() - self.shown + self.left_out)
    }

    /// The flags that give the rows which are not shown. No flag lifts a fixed `@max-rows`.
    pub fn flags_for_more(&self) -> Option<String> {
        let mut flags = Vec::new();
        let limit = if self.left_out > 0 { self.section.limit_parameter() } else { None };
        if !self.section.name.is_empty() && (self.shown < self.rows.len() || limit.is_some()) {
            flags.push(format!("--section {}", self.section.name));
        }
        flags.extend(limit.map(|name| format!("-p {name}=-1")));
        if flags.is_empty() { None } else { Some(text::one_line(&flags.join(" "), usize::MAX)) }
    }

    /// Only a table has one.
    pub fn header(&self) -> Vec<String> {
        match self.section.layout {
            Layout::Table => headings(self.section, &self.columns, &visible(self.section, &self.columns)),
            _ => Vec::new(),
        }
    }

    /// Every row as it is shown.
    pub fn cells(&self) -> impl Iterator<Item = Vec<Cell>> {
        let visible = visible(self.section, &self.columns);
        self.rows.iter().map(move |row| match &self.section.layout {
            Layout::Table => {
                visible.iter().map(|&at| Cell::from_text(&self.text(row, at), text::is_number(&row[at]))).collect()
            }
            layout => self.filled(layout.templates(), row),
        })
    }

    /// The value at one place of a row.
    pub(super) fn text<'v>(&self, row: &'v [Value], place: usize) -> Cow<'v, str> {
        let text = text::of(&row[place]);
        let is_amount = self.is_spacious && text::is_number(&row[place]) && !readable::is_label(&self.columns[place]);
        if is_amount { readable::with_separators(&text).into() } else { text }
    }

    pub(super) fn filled(&self, templates: &[String], row: &[Value]) -> Vec<Cell> {
        templates.iter().map(|template| self.fill(template, row).unwrap_or_default()).collect()
    }

    /// The shown rows of an inline section, each as one phrase.
    pub fn phrases(&self) -> Vec<String> {
        self.cells().take(self.shown).map(|cells| joined(&cells, " ")).collect()
    }

    /// `None` if a value is NULL: "{days} days" says nothing without its number.
    fn fill(&self, template: &str, row: &[Value]) -> Option<Cell> {
        let (mut filled, mut is_one, mut starts_with_number) = (String::new(), false, false);
        for (literal, slot) in Layout::pieces(template) {
            filled.push_str(&literal.replace("(s)", if is_one { "" } else { "s" }));
            let Some(slot) = slot else { continue };
            let place = self.columns.iter().position(|name| name == slot.column)?;
            let value = &row[place];
            if *value == Value::Null {
                return None;
            }
            starts_with_number |= filled.is_empty() && text::is_number(value);
            is_one = *value == Value::Integer(1);
            let width = if self.is_spacious { slot.width.max(SPACIOUS_WIDTH) } else { slot.width };
            filled.push_str(&text::one_line(&self.text(row, place), width));
        }
        Some(Cell::from_text(&filled, starts_with_number))
    }
}

pub fn and_more(rows: usize) -> Option<String> {
    (rows > 0).then(|| format!("and {rows} more"))
}

pub fn headings(section: &Section, columns: &[String], places: &[usize]) -> Vec<String> {
    places.iter().map(|&index| section.label(&columns[index])).collect()
}

/// The cells that are not empty, as one text.
pub fn joined(cells: &[Cell], separator: &str) -> String {
    cells.iter().map(|cell| cell.text.as_str()).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(separator)
}

/// The places of the columns that a section does not hide.
pub fn visible(section: &Section, columns: &[String]) -> Vec<usize> {
    let is_hidden = |name| section.hidden.contains(name) || section.unfolded.contains(name);
    (0..columns.len()).filter(|&index| !is_hidden(&columns[index])).collect()
}

pub fn pick<T: Clone>(row: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&index| row[index].clone()).collect()
}
