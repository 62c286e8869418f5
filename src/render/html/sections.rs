//! A report's sections as the macros of `sections.html` see them, for a file and for the web page alike.

use serde::Serialize;

use super::chart;
use crate::query::{Layout, Results, Section};
use crate::render::details::Detail;
use crate::render::page::{Block, Page, SEPARATOR, and_more, joined, visible};
use crate::render::readable::{self, Readable};
use crate::render::table::Cell;
use crate::render::{Value, plain, text};

/// Says where a report's cells lead. By default that is nowhere, as in a file.
pub trait Linker {
    /// The text of a cell that shows this column, in pieces.
    fn spans(&self, _: NamedRow<'_>, _column: &str, text: &str) -> Vec<Span> {
        vec![Span { text: text.into(), href: None }]
    }

    /// What can be done about a row.
    fn action(&self, _: NamedRow<'_>) -> Option<Span> {
        None
    }

    /// Where to find the rows that a section has left out.
    fn all_rows(&self, _: &Section) -> Option<String> {
        None
    }
}

impl Linker for () {}

/// A row with all its columns, the hidden ones too.
#[derive(Clone, Copy)]
pub struct NamedRow<'a> {
    pub section: &'a str,
    pub columns: &'a [String],
    pub values: &'a [Value],
}

#[derive(Serialize)]
pub struct Span {
    pub text: String,
    pub href: Option<String>,
}

#[derive(Serialize)]
pub struct Sections {
    title: String,
    description: Option<String>,
    sections: Vec<SectionView>,
    /// What to say if there are none.
    nothing: &'static str,
    notes: Vec<String>,
    is_unfolded: bool,
}

#[derive(Serialize)]
struct SectionView {
    name: String,
    /// It stands above this section and those after it.
    heading: Option<String>,
    title: String,
    layout: &'static str,
    header: Vec<Cell>,
    rows: Vec<Row>,
    shown: usize,
    /// The rows that wait behind a click, and those that the page does not hold.
    more: Option<String>,
    left_out: Option<Span>,
    chart: Option<chart::Drawing>,
}

#[derive(Serialize)]
struct Row {
    /// The line of the group that starts with it.
    group: Option<String>,
    cells: Vec<LinkedCell>,
    details: Vec<Detail>,
    action: Option<Span>,
}

#[derive(Serialize)]
struct LinkedCell {
    spans: Vec<Span>,
    width: usize,
    is_number: bool,
    /// What stands for NULL in a table, so that it does not look like an empty text.
    null: Option<&'static str>,
}

impl NamedRow<'_> {
    pub fn has(self, column: &str) -> bool {
        self.columns.iter().any(|name| name == column)
    }

    /// A column's text, unless it is missing or NULL.
    pub fn get(self, column: &str) -> Option<String> {
        let value = &self.values[self.columns.iter().position(|name| name == column)?];
        (*value != Value::Null).then(|| text::of(value).into_owned())
    }
}

impl Sections {
    /// From rows as the service gives them.
    pub fn new(mut results: Results, linker: &dyn Linker) -> Self {
        for part in &mut results.sections {
            let readable = Readable::new(part);
            part.rows.iter_mut().for_each(|row| readable.rewrite(row));
        }
        Self::of_page(Page::new(&mut results), linker)
    }

    pub(super) fn of_page(mut page: Page, linker: &dyn Linker) -> Self {
        page.blocks.iter_mut().for_each(|block| block.is_spacious = true);
        let views = page.blocks.iter().map(|block| SectionView::new(block, page.is_saved, linker));
        let mut sections: Vec<SectionView> = views.filter(|view| view.shown > 0 || view.chart.is_some()).collect();
        for run in sections.chunk_by_mut(|one, next| one.heading == next.heading) {
            run[1..].iter_mut().for_each(|view| view.heading = None);
        }
        Self {
            title: plain(page.title).into_owned(),
            description: page.description.map(|text| plain(text).into_owned()),
            sections,
            nothing: page.if_empty(),
            notes: page.notes.iter().map(|note| plain(note).into_owned()).collect(),
            is_unfolded: page.is_unfolded,
        }
    }
}

impl SectionView {
    /// Whoever types SQL wants its columns and values as they are. A saved report has them in words.
    fn new(block: &Block, is_saved: bool, linker: &dyn Linker) -> Self {
        let (origins, is_table) = (origins(block), block.section.layout == Layout::Table);
        let named = |values| NamedRow { section: &block.section.name, columns: &block.columns, values };
        let value = |values: &[Value], origin: Option<usize>| origin.filter(|_| is_table).map(|at| values[at].clone());
        let is_kept: Vec<bool> = origins
            .iter()
            .map(|&origin| !is_saved || block.rows.iter().any(|row| value(row, origin) != Some(Value::Null)))
            .collect();
        let mut rows = Vec::new();
        for ((cells, details), values) in block.cells().zip(block.details()).zip(&block.rows) {
            let link = |(cell, &origin): (Cell, &Option<usize>)| {
                let (column, value) = (origin.map_or("", |at| &block.columns[at]), value(values, origin));
                let cell = match value {
                    Some(Value::Integer(bit @ (0 | 1))) if is_saved && readable::is_yes_or_no(column) => {
                        Cell::from_text(if bit == 1 { "yes" } else { "no" }, false)
                    }
                    _ => cell,
                };
                let null = if is_saved { "–" } else { "NULL" };
                LinkedCell {
                    spans: linker.spans(named(values), column, &cell.text),
                    width: cell.width,
                    is_number: cell.is_number,
                    null: if value == Some(Value::Null) { Some(null) } else { None },
                }
            };
            let cells = kept(cells.into_iter().zip(&origins).map(link), &is_kept);
            rows.push(Row { group: None, cells, details, action: linker.action(named(values)) });
        }
        for (row, group) in rows.iter_mut().zip(block.group_lines()) {
            row.group = group.map(|cells| joined(&cells, SEPARATOR));
        }
        let heading = |(index, name): (usize, String)| {
            let name = if is_saved { readable::heading(&name) } else { name };
            Cell::from_text(&name, rows.iter().any(|row| row.cells[index].is_number))
        };
        let folded = rows.len() - block.shown;
        Self {
            name: block.section.name.clone(),
            heading: Some(plain(&block.section.heading).into_owned()).filter(|heading| !heading.is_empty()),
            title: plain(&block.section.title).into_owned(),
            layout: match block.section.layout {
                Layout::Table => "table",
                Layout::List(_) => "list",
                Layout::Inline(_) => "inline",
            },
            header: kept(block.header(), &is_kept).into_iter().enumerate().map(heading).collect(),
            shown: block.shown,
            more: if folded == 0 { None } else { block.more() },
            left_out: and_more(block.left_out).map(|text| Span { text, href: linker.all_rows(block.section) }),
            chart: chart::draw(block, linker),
            rows,
        }
    }
}

fn kept<T>(items: impl IntoIterator<Item = T>, is_kept: &[bool]) -> Vec<T> {
    items.into_iter().zip(is_kept).filter(|(_, is_kept)| **is_kept).map(|(item, _)| item).collect()
}

/// The place of the column behind each cell of a row. For a template, that is the first that it names.
fn origins(block: &Block) -> Vec<Option<usize>> {
    let first_slot = |template: &String| {
        let slot = Layout::pieces(template).find_map(|(_, slot)| slot)?;
        block.columns.iter().position(|column| column == slot.column)
    };
    match &block.section.layout {
        Layout::Table => visible(block.section, &block.columns).into_iter().map(Some).collect(),
        layout => layout.templates().iter().map(first_slot).collect(),
    }
}
