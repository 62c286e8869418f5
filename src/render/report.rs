//! A query's rows in the format asked for: as they come where that can be done, else as a page.

use std::io::Write;

use anyhow::{Result, bail};

use super::page::{self, Page};
use super::{Format, RowWriter, Style, html, json, markdown, row_writer, terminal};
use crate::query::{Layout, Part, Query};

/// Runs a query and writes it. With `rows_only`, a report's one chosen section is written whole and bare.
pub fn report(out: &mut dyn Write, style: Style, query: &mut Query, rows_only: bool) -> Result<()> {
    let has_sections = query.report.declares_sections() && !rows_only;
    let wants_details = query.wants_details();
    let unfolds = |part: &Part| wants_details && !part.section.unfolded.is_empty();
    let is_arranged =
        |part: &Part| part.section.layout != Layout::Table || part.section.shown.is_some() || unfolds(part);
    let is_page = has_sections || (!rows_only && query.parts.iter().any(is_arranged));
    match (style.format, query.parts.as_mut_slice()) {
        (Format::Html, _) => html::page(out, &Page::read(query, true)?),
        (Format::Table, _) if is_page => Ok(terminal::page(out, style, &Page::read(query, false)?)?),
        (Format::Markdown, _) if is_page => Ok(markdown::page(out, &Page::read(query, false)?)?),
        (Format::Json, _) if has_sections => json_sections(out, query),
        (Format::Table | Format::Markdown, [part]) => {
            let mut visible = page::visible(part.section, &part.columns);
            if wants_details {
                visible.extend(part.section.unfolded_places(&part.columns));
            }
            let mut writer = row_writer(style, page::pick(&part.columns, &visible));
            part.for_each(|row| Ok(writer.row(out, &page::pick(row, &visible))?))?;
            Ok(writer.finish(out)?)
        }
        (_, [part]) => {
            let mut writer = row_writer(style, part.columns.clone());
            part.for_each(|row| Ok(writer.row(out, row)?))?;
            Ok(writer.finish(out)?)
        }
        _ => bail!(
            "this format holds one table; choose it with --section (the sections are {})",
            query.report.section_names()
        ),
    }
}

fn json_sections(out: &mut dyn Write, query: &mut Query) -> Result<()> {
    // Punctuation waits here until there is a row to go with it.
    let mut pending = b"{\"report\":".to_vec();
    json::scalar(&mut pending, &query.report.name)?;
    pending.extend(b",\"params\":");
    json::object(&mut pending, query.parameters.iter().map(|(name, value)| (name, value)))?;
    pending.extend(b",\"sections\":[");
    for (index, part) in query.parts.iter_mut().enumerate() {
        write!(pending, "{}\n{{\"name\":", if index > 0 { "," } else { "" })?;
        json::scalar(&mut pending, &part.section.name)?;
        pending.extend(b",\"title\":");
        json::scalar(&mut pending, &part.section.title)?;
        pending.extend(b",\"rows\":");
        let mut array = json::Array::new(&part.columns);
        part.for_each(|row| {
            out.write_all(&std::mem::take(&mut pending))?;
            Ok(array.row(out, row)?)
        })?;
        array.close(&mut pending)?;
        pending.push(b'}');
    }
    out.write_all(&pending)?;
    Ok(out.write_all(b"\n]}\n")?)
}
