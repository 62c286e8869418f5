//! The rows of a query as JSON objects, and their values as people read them.

use anyhow::Result;
use rusqlite::types::{FromSql, ValueRef};
use rusqlite::{Connection, Params};
use serde_json::Value;

use crate::formats::local_time;
use crate::text::secrets;

/// Larger JSON stays text: as a tree it would take dozens of times its size in memory.
pub(super) const MAX_NESTED_BYTES: usize = 1 << 20;

/// Columns by name, in the order of their query.
pub type Row = serde_json::Map<String, Value>;

pub fn rows(connection: &Connection, sql: &str, parameters: impl Params) -> Result<Vec<Row>> {
    let mut select = connection.prepare_cached(sql)?;
    let names: Vec<String> = select.column_names().map(String::from).collect();
    let rows = select.query_map(parameters, |row| {
        names.iter().enumerate().map(|(index, name)| Ok((name.clone(), json(name, row.get_ref(index)?)))).collect()
    })?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}

/// The row that a JSON object is.
pub fn object(value: Value) -> Row {
    if let Value::Object(row) = value { row } else { Row::new() }
}

/// The first column of a query.
pub fn column<T: FromSql>(connection: &Connection, sql: &str, parameters: impl Params) -> Result<Vec<T>> {
    Ok(connection.prepare_cached(sql)?.query_map(parameters, |row| row.get(0))?.collect::<Result<_, _>>()?)
}

pub fn text<'a>(row: &'a Row, column: &str) -> &'a str {
    row.get(column).and_then(Value::as_str).unwrap_or_default()
}

/// A value on one line, and no longer than a list can bear.
pub fn cut(value: &str) -> String {
    const MAX_LENGTH: usize = 200;
    let end = value.char_indices().nth(MAX_LENGTH).map(|(end, _)| secrets::safe_end(value, end));
    value[..end.unwrap_or(value.len())].replace(char::is_whitespace, " ") + end.map_or("", |_| "…")
}

fn json(column: &str, value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            let nested = (holds_json(column) && bytes.len() <= MAX_NESTED_BYTES)
                .then(|| serde_json::from_slice(bytes).ok())
                .flatten();
            nested.unwrap_or_else(|| String::from_utf8_lossy(bytes).into())
        }
    }
}

pub(super) fn holds_json(column: &str) -> bool {
    matches!(column, "fields" | "data" | "allowed_tools")
}

/// A column's value for reading, with a time in the user's zone.
pub(super) fn shown_in(column: &str, value: &Value) -> Option<String> {
    let is_time = column == "time" || column.ends_with("_at");
    shown(value).map(|text| if is_time { local_time::or_unchanged(&text) } else { text })
}

fn shown(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        Value::Array(items) => Some(items.iter().filter_map(shown).collect::<Vec<_>>().join(", ")),
        other => Some(other.to_string()),
    }
}
