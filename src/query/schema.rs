//! The public tables and what their columns mean, read from the comments of the migrations, so that
//! the description needs no cache and cannot drift from the definitions.

use anyhow::{Result, bail};

use super::mistake::did_you_mean;
use crate::cache::MIGRATIONS;

/// The table-valued functions, described as the migrations describe tables.
const FUNCTIONS: &str = include_str!("functions.sql");

#[derive(Clone, Debug)]
pub struct Table {
    pub name: &'static str,
    pub meaning: String,
    pub columns: Vec<Column>,
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub name: &'static str,
    pub meaning: &'static str,
}

impl Table {
    pub fn column_names(&self) -> impl Iterator<Item = &'static str> {
        self.columns.iter().map(|column| column.name)
    }
}

/// Every public table, view and table-valued function.
pub fn tables() -> Vec<Table> {
    MIGRATIONS.iter().copied().chain([FUNCTIONS]).flat_map(described).collect()
}

pub fn table(name: &str) -> Result<Table> {
    let tables = tables();
    let name = name.split('(').next().unwrap_or(name);
    let Some(table) = tables.iter().find(|table| table.name.eq_ignore_ascii_case(name)) else {
        let guess = did_you_mean(name, tables.iter().map(|table| table.name));
        bail!("there is no table `{name}`{guess} (`obs schema` shows them all)");
    };
    Ok(table.clone())
}

fn described(sql: &'static str) -> Vec<Table> {
    let (mut tables, mut comment) = (Vec::new(), Vec::new());
    let mut lines = sql.lines();
    while let Some(line) = lines.next() {
        if let Some(text) = line.strip_prefix("--") {
            comment.push(text.trim());
            continue;
        }
        let mut words = line.split([' ', '(']);
        if let (Some("CREATE"), Some(kind @ ("TABLE" | "VIEW")), Some(name)) =
            (words.next(), words.next(), words.next())
            && !name.starts_with('_')
        {
            // Columns are indented; the first line that is not ends them.
            let body = lines.clone().take_while(|line| line.starts_with(' '));
            let is_select = kind == "VIEW" && !line.ends_with('(');
            tables.push(Table {
                name,
                meaning: comment.join(" "),
                columns: body.filter_map(|line| column(line, is_select)).collect(),
            });
        }
        comment.clear();
    }
    tables
}

/// A definition names its column first, and a `SELECT` names it last.
fn column(line: &'static str, is_select: bool) -> Option<Column> {
    let (code, meaning) = line.split_once(" -- ")?;
    let mut words = code.split([' ', ',', '.', '"']).filter(|word| !word.is_empty());
    Some(Column { name: if is_select { words.next_back() } else { words.next() }?, meaning: meaning.trim() })
}
