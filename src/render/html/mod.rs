//! One self-contained page: no script, no font and no request, so it works offline and in mail.

mod chart;
mod sections;

use std::io::{self, Write};

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};

pub use sections::{Linker, NamedRow, Sections, Span};

use super::conversation::prose;
use super::page::{Block, Page};
use super::{RowWriter, Value};
use crate::query::Section;

/// The macros and the styles that every page can use.
pub fn environment() -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    // A template whose name ends in `.html` escapes every value that it prints.
    environment.add_template("sections.html", include_str!("sections.html"))?;
    environment.add_template("chart.html", include_str!("chart.html"))?;
    environment.add_template("theme.css", include_str!("theme.css"))?;
    environment.add_template("sections.css", include_str!("sections.css"))?;
    environment.add_filter("markdown", |text: &str| minijinja::Value::from_safe_string(prose::file_to_html(text)));
    Ok(environment)
}

pub(super) fn page(out: &mut dyn Write, page: Page) -> Result<()> {
    let report = Serde(Sections::of_page(page, &()));
    let html = environment()?.render_named_str("page.html", include_str!("page.html"), context! { report })?;
    Ok(writeln!(out, "{html}")?)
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
        let written = page(out, Page { title: "obs", blocks: vec![block], ..Page::default() });
        written.map_err(|error| error.downcast().unwrap_or_else(io::Error::other))
    }
}
