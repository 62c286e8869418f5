//! The public tables and what their columns mean. SQLite gives the names, from the migrations run in memory,
//! and their comments give the meanings. So the description needs no cache and cannot drift from the DDL.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use rusqlite::Connection;
use serde::Serialize;

use super::mistake::did_you_mean;
use crate::cache::MIGRATIONS;
use crate::error::{Advice, Error, ErrorKind, message};

/// The table-valued functions, described as the migrations describe tables.
const FUNCTIONS: &str = include_str!("functions.sql");

#[derive(Clone, Debug, Serialize)]
pub struct TableSchema {
    pub name: &'static str,
    pub meaning: String,
    pub columns: Vec<Column>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Column {
    pub name: &'static str,
    pub meaning: &'static str,
}

impl TableSchema {
    pub fn column_names(&self) -> impl Iterator<Item = &'static str> {
        self.columns.iter().map(|column| column.name)
    }
}

/// Every public table, view and table-valued function.
pub fn tables() -> Vec<TableSchema> {
    static DEFINITIONS: LazyLock<Vec<Definition>> = LazyLock::new(|| definitions().expect("the built-in DDL is valid"));
    DEFINITIONS.iter().map(Definition::describe).collect()
}

pub fn table(name: &str) -> Result<TableSchema> {
    let tables = tables();
    let name = name.split('(').next().unwrap_or(name);
    let Some(table) = tables.iter().find(|table| table.name.eq_ignore_ascii_case(name)) else {
        let guess = did_you_mean(name, tables.iter().map(|table| table.name));
        let unknown = format!("there is no table `{name}`{guess} (");
        bail!(Error::new(ErrorKind::NotFound, message![unknown, Advice::Schema(None), " shows them all)"]));
    };
    Ok(table.clone())
}

/// A public table or view as SQLite knows it.
struct Definition {
    name: String,
    columns: Vec<String>,
    /// The statement that made it, with the comments inside.
    sql: String,
    /// The comment above that statement.
    meaning: String,
}

impl Definition {
    /// The comments at the ends of lines belong to the columns, in order.
    fn describe(&'static self) -> TableSchema {
        let meanings = self.commented_lines().map(|(_, comment)| comment.trim());
        let columns = self.columns.iter().zip(meanings).map(|(name, meaning)| Column { name, meaning }).collect();
        TableSchema { name: &self.name, meaning: self.meaning.clone(), columns }
    }

    /// The code and the comment of each line that has both.
    fn commented_lines(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sql.lines().filter_map(|line| line.trim_start().split_once(" -- "))
    }
}

fn definitions() -> Result<Vec<Definition>> {
    const PUBLIC: &str = "SELECT name, sql FROM sqlite_schema
        WHERE type IN ('table', 'view') AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*' ORDER BY rowid";
    let ddl = MIGRATIONS.concat() + FUNCTIONS;
    let connection = Connection::open_in_memory()?;
    connection.execute_batch(&ddl)?;
    let mut select_columns = connection.prepare("SELECT name FROM pragma_table_xinfo(?) ORDER BY cid")?;
    let mut definitions = Vec::new();
    for row in connection.prepare(PUBLIC)?.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))? {
        let (name, sql): (String, String) = row?;
        let columns = select_columns.query_map([&name], |row| row.get(0))?.collect::<Result<_, _>>()?;
        // SQLite keeps a statement as it was written, but not the comment above it.
        let start = ddl.find(&sql).with_context(|| format!("SQLite has respelled the definition of {name}"))?;
        definitions.push(Definition { name, columns, sql, meaning: final_comment(&ddl[..start]) });
    }
    Ok(definitions)
}

/// The comment lines with which some SQL ends, as one paragraph.
fn final_comment(sql: &str) -> String {
    let mut lines: Vec<&str> = sql.lines().rev().map_while(|line| line.strip_prefix("--")).map(str::trim).collect();
    lines.reverse();
    lines.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_column_has_a_comment_on_its_own_line() {
        for definition in definitions().unwrap() {
            let mut lines = definition.commented_lines();
            for column in &definition.columns {
                let is_described = lines.next().is_some_and(|(code, _)| code.contains(column.as_str()));
                assert!(is_described, "{}.{column} has no comment at the end of its line", definition.name);
            }
        }
    }
}
