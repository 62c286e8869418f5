//! The description of the tables: wrapped for a terminal, as a manual page in Markdown, else as rows.

use std::io::{self, Write};

use super::table::{self, GAP};
use super::{Format, Ink, Style, Value, rows, text};
use crate::query::schema::TableSchema;

pub fn schema(out: &mut dyn Write, style: Style, tables: &[TableSchema]) -> io::Result<()> {
    if !matches!(style.format, Format::Table | Format::Markdown) {
        return rows(
            out,
            style,
            &["table", "column", "meaning", "table_meaning"],
            &tables.iter().flat_map(as_rows).collect::<Vec<_>>(),
        );
    }
    for (index, table) in tables.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        if style.format == Format::Table { for_terminal(out, style, table) } else { as_markdown(out, table) }?;
    }
    Ok(())
}

/// A line for each table: the first sentence of its meaning, and the names of its columns.
pub fn schema_overview(out: &mut dyn Write, tables: &[TableSchema]) -> io::Result<()> {
    tables.iter().try_for_each(|table| {
        let meaning = table.meaning.split_inclusive(". ").next().unwrap_or_default().trim_end();
        writeln!(out, "{}({}) {meaning}", table.name, table.column_names().collect::<Vec<_>>().join(" "))
    })
}

fn as_rows(table: &TableSchema) -> impl Iterator<Item = Vec<Value>> {
    table.columns.iter().map(|column| {
        [table.name, column.name, column.meaning, &table.meaning].map(|text| Value::Text(text.into())).to_vec()
    })
}

fn for_terminal(out: &mut dyn Write, style: Style, table: &TableSchema) -> io::Result<()> {
    let wrap = |meaning, gutter| text::wrap(meaning, style.width.unwrap_or(usize::MAX).saturating_sub(gutter + GAP));
    let gutter = table.column_names().map(|name| GAP + name.len()).fold(table.name.len(), usize::max);
    table::beside(
        out,
        &Ink::Bold.on(&table::padded(table.name, gutter), style),
        gutter,
        &wrap(&table.meaning, gutter),
    )?;
    table.columns.iter().try_for_each(|column| {
        table::beside(
            out,
            &table::padded(&format!("{:GAP$}{}", "", column.name), gutter),
            gutter,
            &wrap(column.meaning, gutter),
        )
    })
}

/// Meanings are ours, and written in Markdown already.
fn as_markdown(out: &mut dyn Write, table: &TableSchema) -> io::Result<()> {
    writeln!(out, "## `{}`\n\n{}\n\n| Column | Meaning |\n| --- | --- |", table.name, table.meaning)?;
    table
        .columns
        .iter()
        .try_for_each(|column| writeln!(out, "| `{}` | {} |", column.name, column.meaning.replace('|', "\\|")))
}
