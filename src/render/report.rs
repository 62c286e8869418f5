//! A query's rows in the format asked for: as they come where that can be done, else as a page.

use std::io::{self, Write};

use anyhow::{Result, bail};

use super::page::{self, Page};
use super::readable::Readable;
use super::{Format, Ink, RowWriter, Style, Value, html, json, markdown, one_line, row_writer, terminal};
use crate::error::{Advice, Error, Message, message};
use crate::query::{Collector, Layout, Results, SectionRows};
use crate::service::{Cut, Event};

/// Writes the events of one query. Its notes are left to the caller.
pub struct ReportWriter {
    style: Style,
    rows_only: bool,
    /// The command line that gives this report.
    command: Option<String>,
    /// `None` until the outline has come.
    form: Option<Form>,
    /// One for each section, in a format that people read.
    readable: Vec<Readable>,
    /// The cuts that no page has taken in.
    cuts: Vec<Cut>,
}

enum Form {
    /// Held until the last row has come.
    Page(Collector),
    JsonSections(JsonSections),
    /// One table, with the places of the columns to show if those are not all.
    Rows(Box<dyn RowWriter>, Option<Vec<usize>>),
}

impl ReportWriter {
    /// With `rows_only`, a report's one chosen section is written whole and bare.
    pub fn new(style: Style, rows_only: bool) -> Self {
        Self { style, rows_only, command: None, form: None, readable: Vec::new(), cuts: Vec::new() }
    }

    /// Markdown is read away from the terminal, so where it shortens a section it gives the whole command for the rest.
    pub fn run_by(self, command: Option<String>) -> Self {
        Self { command, ..self }
    }

    pub fn write(&mut self, out: &mut dyn Write, mut event: Event) -> Result<()> {
        if let Event::Row { section, values } = &mut event
            && let Some(readable) = self.readable.get(*section)
        {
            readable.rewrite(values);
        }
        match (event, &mut self.form) {
            (Event::Outline(outline), _) => {
                if matches!(self.style.format, Format::Table | Format::Markdown | Format::Html) {
                    self.readable = outline.sections.iter().map(Readable::new).collect();
                }
                self.cuts.clear();
                self.form = Some(self.form_for(*outline)?);
            }
            (Event::Cut(cut), Some(Form::Page(collector)))
                if !collector.results.sections[cut.section].rows.is_empty() =>
            {
                collector.results.sections[cut.section].left_out = cut.left_out;
            }
            (Event::Cut(cut), _) => self.cuts.push(cut),
            (Event::Row { section, values }, Some(form)) => match form {
                Form::Page(collector) => collector.push(section, values)?,
                Form::JsonSections(json) => json.row(out, section, &values)?,
                Form::Rows(writer, Some(visible)) => writer.row(out, &page::pick(&values, visible))?,
                Form::Rows(writer, None) => writer.row(out, &values)?,
            },
            _ => {}
        }
        Ok(())
    }

    /// Writes what is left once the query has succeeded. Gives a note for each cut that no page has taken in.
    pub fn finish(self, out: &mut dyn Write) -> Result<Vec<Message>> {
        match self.form {
            Some(Form::Page(mut collector)) => {
                let page = Page::new(&mut collector.results);
                match self.style.format {
                    Format::Html => html::page(out, page)?,
                    Format::Markdown => markdown::page(out, &page, self.command.as_deref())?,
                    _ => terminal::page(out, self.style, &page)?,
                }
            }
            Some(Form::JsonSections(json)) => json.finish(out)?,
            Some(Form::Rows(mut writer, _)) => {
                writer.finish(out)?;
                match (self.style.format, self.cuts.as_slice()) {
                    (Format::Table, [cut]) => {
                        let line = one_line(&format!("and {} more{}", cut.left_out, remedy(cut)), usize::MAX);
                        writeln!(out, "{}", Ink::Faint.on(&line, self.style))?;
                        return Ok(Vec::new());
                    }
                    (Format::Markdown, [cut]) => {
                        // The remedy is worded for the command line. Other readers get it as a note.
                        let remedy = if self.command.is_some() { remedy(cut) } else { String::new() };
                        writeln!(out, "\n…and {} more{}", cut.left_out, markdown::escaped(&remedy))?;
                    }
                    _ => {}
                }
            }
            None => {}
        }
        Ok(self.cuts.iter().map(Cut::note).collect())
    }

    fn form_for(&self, outline: Results) -> Result<Form> {
        let has_sections = outline.declares_sections && !self.rows_only;
        let wants_details = outline.wants_details;
        let is_arranged = |SectionRows { section, .. }: &SectionRows| {
            section.layout != Layout::Table
                || section.shown.is_some()
                || (wants_details && !section.unfolded.is_empty())
        };
        let is_page = has_sections || (!self.rows_only && outline.sections.iter().any(is_arranged));
        Ok(match (self.style.format, outline.sections.as_slice()) {
            // A browser can fold the details away, so its page always has them.
            (Format::Html, _) => Form::Page(Collector::new(outline, true)),
            (Format::Table | Format::Markdown, _) if is_page => Form::Page(Collector::new(outline, wants_details)),
            (Format::Json, _) if has_sections => Form::JsonSections(JsonSections::new(outline)?),
            (Format::Table | Format::Markdown, [part]) => {
                let mut visible = page::visible(&part.section, &part.columns);
                if wants_details {
                    visible.extend(part.section.unfolded_places(&part.columns));
                }
                Form::Rows(
                    row_writer(self.style, page::headings(&part.section, &part.columns, &visible)),
                    Some(visible),
                )
            }
            (_, [part]) => Form::Rows(row_writer(self.style, part.columns.clone()), None),
            (_, parts) => {
                let names: Vec<&str> = parts.iter().map(|part| part.section.name.as_str()).collect();
                let names = format!(" (the sections are {})", names.join(", "));
                bail!(Error::invalid(message!["this format holds one table; ", Advice::ChooseSection, names]))
            }
        })
    }
}

fn remedy(cut: &Cut) -> String {
    cut.remedy.as_ref().map(|remedy| format!("; {remedy}")).unwrap_or_default()
}

/// A report as one JSON object, with an array of rows for each section.
struct JsonSections {
    sections: Vec<SectionRows>,
    /// How many sections have been opened. `array` belongs to the last of them.
    opened: usize,
    array: json::Array,
    /// Punctuation waits here until there is a row to go with it.
    pending: Vec<u8>,
}

impl JsonSections {
    fn new(outline: Results) -> io::Result<Self> {
        let mut pending = b"{\"report\":".to_vec();
        json::scalar(&mut pending, &outline.name)?;
        pending.extend(b",\"params\":");
        json::object(&mut pending, outline.parameters.iter().map(|(name, value)| (name, value)))?;
        pending.extend(b",\"sections\":[");
        Ok(Self { sections: outline.sections, opened: 0, array: json::Array::new(&[]), pending })
    }

    fn row(&mut self, out: &mut dyn Write, section: usize, row: &[Value]) -> io::Result<()> {
        self.open_until(section + 1)?;
        out.write_all(&std::mem::take(&mut self.pending))?;
        self.array.row(out, row)
    }

    fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.open_until(self.sections.len())?;
        self.array.close(&mut self.pending)?;
        out.write_all(&self.pending)?;
        out.write_all(b"}\n]}\n")
    }

    /// Opens sections until `count` have been, closing the one before each.
    fn open_until(&mut self, count: usize) -> io::Result<()> {
        while self.opened < count {
            if self.opened > 0 {
                self.array.close(&mut self.pending)?;
                self.pending.extend(b"},");
            }
            let SectionRows { section, columns, .. } = &self.sections[self.opened];
            self.pending.extend(b"\n{\"name\":");
            json::scalar(&mut self.pending, &section.name)?;
            self.pending.extend(b",\"title\":");
            json::scalar(&mut self.pending, &section.title)?;
            self.pending.extend(b",\"rows\":");
            self.array = json::Array::new(columns);
            self.opened += 1;
        }
        Ok(())
    }
}
