//! A report's sections as the macros of `sections.html` see them, for a file and for the web page alike.

use serde::Serialize;

use super::chart;
use crate::query::{Layout, Results};
use crate::render::details::Detail;
use crate::render::page::{Block, Page, SEPARATOR, and_more, joined, visible};
use crate::render::readable::Readable;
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
}

impl Linker for () {}

/// A row with all its columns, the hidden ones too.
#[derive(Clone, Copy)]
pub struct NamedRow<'a> {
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
    title: String,
    layout: &'static str,
    header: Vec<Cell>,
    rows: Vec<Row>,
    shown: usize,
    /// The rows that wait behind a click, and those that the page does not hold.
    more: Option<String>,
    left_out: Option<String>,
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
        Self::of_page(&Page::new(&mut results), linker)
    }

    pub(super) fn of_page(page: &Page, linker: &dyn Linker) -> Self {
        let sections = page.blocks.iter().map(|block| SectionView::new(block, linker));
        Self {
            title: plain(page.title).into_owned(),
            description: page.description.map(|text| plain(text).into_owned()),
            sections: sections.filter(|view| view.shown > 0 || view.chart.is_some()).collect(),
            nothing: page.if_empty(),
            notes: page.notes.iter().map(|note| plain(note).into_owned()).collect(),
            is_unfolded: page.is_unfolded,
        }
    }
}

impl SectionView {
    fn new(block: &Block, linker: &dyn Linker) -> Self {
        let origins = origins(block);
        let row = |((cells, details), values): ((Vec<Cell>, _), &Vec<Value>)| {
            let row = NamedRow { columns: &block.columns, values };
            let link = |(cell, column): (Cell, &&str)| LinkedCell {
                spans: linker.spans(row, column, &cell.text),
                width: cell.width,
                is_number: cell.is_number,
            };
            Row {
                group: None,
                cells: cells.into_iter().zip(&origins).map(link).collect(),
                details,
                action: linker.action(row),
            }
        };
        let mut rows: Vec<Row> = block.cells().zip(block.details()).zip(&block.rows).map(row).collect();
        for (row, group) in rows.iter_mut().zip(block.group_lines()) {
            row.group = group.map(|cells| joined(&cells, SEPARATOR));
        }
        let heading =
            |(index, name): (usize, &String)| Cell::from_text(name, rows.iter().any(|row| row.cells[index].is_number));
        Self {
            name: block.section.name.clone(),
            title: plain(&block.section.title).into_owned(),
            layout: match block.section.layout {
                Layout::Table => "table",
                Layout::List(_) => "list",
                Layout::Inline(_) => "inline",
            },
            header: block.header().iter().enumerate().map(heading).collect(),
            shown: block.shown,
            more: and_more(rows.len() - block.shown),
            left_out: and_more(block.left_out),
            chart: chart::draw(block, linker),
            rows,
        }
    }
}

/// The column behind each cell of a row. For a template, that is the first that it names.
fn origins<'a>(block: &'a Block) -> Vec<&'a str> {
    let first_slot = |template: &'a String| Layout::pieces(template).find_map(|(_, slot)| slot);
    match &block.section.layout {
        Layout::Table => visible(block.section, &block.columns).into_iter().map(|at| &*block.columns[at]).collect(),
        layout => {
            layout.templates().iter().map(|template| first_slot(template).map_or("", |slot| slot.column)).collect()
        }
    }
}
