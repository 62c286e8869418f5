//! One self-contained page: no script, no font and no request, so it works offline and in mail.

mod chart;

use std::io::{self, Write};

use anyhow::Result;
use minijinja::{Environment, context};
use serde::Serialize;

use super::details::Detail;
use super::page::{Block, Page, and_more};
use super::table::Cell;
use super::{RowWriter, Value, plain};
use crate::query::{Layout, Section};

pub fn page(out: &mut dyn Write, page: &Page) -> Result<()> {
    let mut environment = Environment::new();
    // A template whose name ends in `.html` escapes every value that it prints.
    environment.add_template("page.html", include_str!("page.html"))?;
    environment.add_template("chart.html", include_str!("chart.html"))?;
    environment.add_template("style.css", include_str!("style.css"))?;
    let sections: Vec<View> =
        page.blocks.iter().map(View::new).filter(|view| view.shown > 0 || view.chart.is_some()).collect();
    let html = environment.get_template("page.html")?.render(context! {
        title => plain(page.title),
        description => page.description.map(plain),
        sections => minijinja::value::Serde(sections),
        nothing => page.if_empty(),
        notes => page.notes.iter().map(|note| plain(note).into_owned()).collect::<Vec<_>>(),
        is_unfolded => page.is_unfolded,
    })?;
    Ok(writeln!(out, "{html}")?)
}

/// A section as the template sees it.
#[derive(Serialize)]
struct View {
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
    cells: Vec<Cell>,
    details: Vec<Detail>,
}

impl View {
    fn new(block: &Block) -> Self {
        let rows: Vec<Row> =
            block.cells().zip(block.details()).map(|(cells, details)| Row { cells, details }).collect();
        let is_numeric = |index: usize| rows.iter().any(|row| row.cells[index].is_number);
        Self {
            title: plain(&block.section.title).into_owned(),
            layout: match block.section.layout {
                Layout::Table => "table",
                Layout::List(_) => "list",
                Layout::Inline(_) => "inline",
            },
            header: block
                .header()
                .iter()
                .enumerate()
                .map(|(index, name)| Cell::from_text(name, is_numeric(index)))
                .collect(),
            shown: block.shown,
            more: and_more(rows.len() - block.shown),
            left_out: and_more(block.left_out),
            chart: chart::draw(block),
            rows,
        }
    }
}

/// Bare rows, as a page with one table.
pub struct HtmlTable {
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
}

impl HtmlTable {
    pub fn new(columns: Vec<String>) -> Self {
        Self { columns, rows: Vec::new() }
    }
}

impl RowWriter for HtmlTable {
    fn row(&mut self, _: &mut dyn Write, row: &[Value]) -> io::Result<()> {
        self.rows.push(row.to_vec());
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let section = Section::default();
        let block = Block::new(&section, self.columns.clone(), std::mem::take(&mut self.rows));
        let written = page(out, &Page { title: "obs", blocks: vec![block], ..Page::default() });
        written.map_err(|error| error.downcast().unwrap_or_else(io::Error::other))
    }
}
