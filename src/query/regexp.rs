//! `text REGEXP pattern`, in the syntax of the `regex` crate, whose time is linear in the text.

use regex::bytes::Regex;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result};

pub fn register(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
    connection.create_scalar_function("regexp", 2, flags, matches)
}

fn matches(context: &mut Context) -> Result<Option<bool>> {
    if context.get_raw(0) == ValueRef::Null {
        return Ok(None);
    }
    // SQLite keeps the compiled pattern for as long as the argument stays the same.
    let regex = context
        .get_or_create_aux(0, |pattern| Regex::new(&String::from_utf8_lossy(&as_text(pattern).unwrap_or_default())))?;
    Ok(as_text(context.get_raw(1)).map(|text| regex.is_match(&text)))
}

/// As `LIKE` does, this takes a number for its digits.
pub(super) fn as_text(value: ValueRef<'_>) -> Option<std::borrow::Cow<'_, [u8]>> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string().into_bytes().into()),
        ValueRef::Real(number) => Some(format!("{number:?}").into_bytes().into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(bytes.into()),
    }
}
