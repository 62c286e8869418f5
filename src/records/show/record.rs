//! A record of any kind: its columns and its lists of links, as JSON and as text.

use std::collections::HashSet;
use std::fmt;

use anyhow::Result;
use rusqlite::{Connection, Params};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use super::links::Links;
use super::row::{MAX_NESTED_BYTES, Row, cut, holds_json, rows, shown_in, text};

/// How one kind of record is shown.
pub struct Layout {
    pub kind: &'static str,
    /// The columns that name it.
    pub heading: &'static [&'static str],
    /// The short columns that are worth reading. JSON has them all.
    pub facts: &'static [&'static str],
    /// The column with its text.
    pub text: &'static str,
    pub links: fn(&Connection, &Record) -> Result<Vec<Links>>,
    /// Its text comes after its links.
    pub is_text_last: bool,
    /// It is one line of its file.
    pub is_one_line: bool,
    /// The column in which copies of one record agree, if it can have copies.
    pub copy_key: Option<&'static str>,
}

pub struct Record {
    layout: &'static Layout,
    columns: Row,
    /// `None` when it is only one of very many matches.
    links: Option<Vec<Links>>,
    /// An earlier match is a copy of the same record. This one reads as a line, though JSON has all of it.
    is_further_copy: bool,
}

impl Record {
    pub fn select(
        connection: &Connection,
        layout: &'static Layout,
        sql: &str,
        parameters: impl Params,
    ) -> Result<Vec<Self>> {
        Ok(rows(connection, sql, parameters)?
            .into_iter()
            .map(|columns| Self { layout, columns, links: None, is_further_copy: false })
            .collect())
    }

    /// A record that is no row of a table, with what is linked to it.
    pub fn with_links(layout: &'static Layout, columns: Row, links: Vec<Links>) -> Self {
        Self { layout, columns, links: Some(links), is_further_copy: false }
    }

    pub fn follow_links(&mut self, connection: &Connection) -> Result<()> {
        let mut links = (self.layout.links)(connection, self)?;
        links.push(Links::new("problems", self.problems(connection)?));
        self.links = Some(links);
        Ok(())
    }

    /// Marks each record that an earlier one is a copy of.
    pub fn mark_further_copies(records: &mut [Self]) {
        let mut keys = HashSet::new();
        for record in records {
            let key = record.layout.copy_key.map_or("", |column| record.text(column)).to_owned();
            record.is_further_copy = !key.is_empty() && !keys.insert(key);
        }
    }

    /// Its columns and its links.
    pub fn parts_mut(&mut self) -> (&mut Row, &mut [Links]) {
        (&mut self.columns, self.links.as_deref_mut().unwrap_or_default())
    }

    pub fn is_further_copy(&self) -> bool {
        self.is_further_copy
    }

    pub fn layout(&self) -> &'static Layout {
        self.layout
    }

    pub fn columns(&self) -> &Row {
        &self.columns
    }

    /// A column's text; nothing for NULL.
    pub fn text(&self, column: &str) -> &str {
        text(&self.columns, column)
    }

    /// The problems of its own lines: in a file of many records, those up to the next one.
    fn problems(&self, connection: &Connection) -> Result<Vec<Row>> {
        let sql = include_str!("sql/problems.sql");
        let line = self.columns.get("line").and_then(Value::as_i64).filter(|_| self.text("ref") != self.text("path"));
        let last = line.filter(|_| self.layout.is_one_line);
        rows(connection, sql, (self.text("path"), line.unwrap_or(0), last))
    }

    fn values(&self, columns: &'static [&'static str]) -> impl Iterator<Item = (&'static str, String)> {
        columns.iter().filter_map(|&name| Some((name, shown_in(name, self.columns.get(name)?)?)))
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", self.layout.kind)?;
        self.columns.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        if let Some(links) = &self.links {
            let lists: Row = links.iter().map(|links| (links.name.into(), links.rows.clone().into())).collect();
            map.serialize_entry("links", &lists)?;
        }
        map.end()
    }
}

/// The alternate form, `{:#}`, names no flag of the command line.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading: Vec<String> = self.values(self.layout.heading).map(|(_, value)| value).collect();
        let Some(links) = self.links.as_ref().filter(|_| !self.is_further_copy) else {
            return writeln!(f, "{}  {}", self.text("ref"), heading.join("  "));
        };
        writeln!(f, "{} {}\n{}\n", spaced(self.layout.kind), heading.join("  "), self.text("ref"))?;
        let width = self.values(self.layout.facts).map(|(name, _)| name.len()).max().unwrap_or(0);
        for (name, value) in self.values(self.layout.facts) {
            writeln!(f, "  {:width$}  {}", spaced(name), value.replace('\n', " "))?;
        }
        if self.layout.is_text_last {
            write_links(f, links)?;
            write!(f, "\nText")?;
            self.write_text(f)
        } else {
            self.write_text(f)?;
            write_links(f, links)
        }
    }
}

impl Record {
    fn write_text(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.columns.get(self.layout.text) {
            None | Some(Value::Null) => {}
            Some(Value::String(text)) if holds_json(self.layout.text) && text.len() > MAX_NESTED_BYTES => {
                let advice = if f.alternate() { "" } else { "; --format json has them all" };
                writeln!(f, "\n  {}\n  ({} bytes{advice})", cut(text), text.len())?;
            }
            Some(Value::String(text)) => writeln!(f, "\n{}", indented(text))?,
            Some(json) => writeln!(f, "\n{}", indented(&format!("{json:#}")))?,
        }
        Ok(())
    }
}

fn write_links(f: &mut fmt::Formatter<'_>, links: &[Links]) -> fmt::Result {
    for Links { name, lines, .. } in links.iter().filter(|links| !links.lines.is_empty()) {
        writeln!(f, "\n{}\n{}", spaced(name), indented(&lines.join("\n")))?;
    }
    Ok(())
}

/// `parked_until` as `Parked until`.
fn spaced(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..].replace('_', " ")
}

fn indented(text: &str) -> String {
    let lines = text.trim_matches(['\r', '\n']).lines().map(|line| format!("  {line}").trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}
