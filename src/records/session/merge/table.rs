//! The tables in which a session has a set of rows. An appended line changes few of them, and only those are written.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, params_from_iter};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::cache::batch::{Batch, Cell};

/// In each statement the first parameter is the session.
pub struct Table {
    pub insert: &'static str,
    pub select: &'static str,
    pub delete_row: &'static str,
    pub delete_all: &'static str,
}

/// `table!("_rewinds", "session", "first", "last")`.
macro_rules! table {
    ($name:literal, $session:literal, $first:literal $(, $column:literal)*) => {
        Table {
            insert: concat!(
                "INSERT INTO ", $name, " (", $session, ", ", $first, $(", ", $column,)* ") VALUES (?, ?",
                $(table!(@parameter $column),)* ")"
            ),
            select: concat!("SELECT ", $first, $(", ", $column,)* " FROM ", $name, " WHERE ", $session, " = ?"),
            delete_row: concat!(
                "DELETE FROM ", $name, " WHERE ", $session, " = ? AND ", $first, " IS ?" $(, " AND ", $column, " IS ?")*
            ),
            delete_all: concat!("DELETE FROM ", $name, " WHERE ", $session, " = ?"),
        }
    };
    (@parameter $column:literal) => {
        ", ?"
    };
}
pub(super) use table;

impl Table {
    pub fn add<'a, const N: usize>(
        &self,
        session: Cell<'a>,
        rows: impl Iterator<Item = [Cell<'a>; N]>,
        batch: &mut Batch,
    ) {
        let mut cells = vec![session];
        for row in rows {
            cells.splice(1.., row);
            batch.row(self.insert, &cells);
        }
    }

    /// Deletes the session's rows other than these, and adds to the batch those that are missing.
    pub fn replace<'a, const N: usize>(
        &self,
        connection: &Connection,
        session: Cell<'a>,
        rows: impl Iterator<Item = [Cell<'a>; N]>,
        batch: &mut Batch,
    ) -> Result<()> {
        let (mut rows, mut missing) = (rows.peekable(), HashMap::default());
        let mut select = connection.prepare_cached(self.select)?;
        select.raw_bind_parameter(1, value(session))?;
        let (mut stored, mut stale) = (select.raw_query(), Vec::new());
        while let Some(row) = stored.next()? {
            let values: [ValueRef<'_>; N] = std::array::from_fn(|column| row.get_ref(column).unwrap_or(ValueRef::Null));
            // Rows mostly come in the order in which they are stored, and need no hash until the first that differs.
            if rows.next_if(|wanted| wanted.map(value) == values).is_some() {
                continue;
            }
            missing.extend(rows.by_ref().map(|row| (hash(row.map(value)), row)));
            if missing.remove(&hash(values)).is_none() {
                let values = [value(session)].into_iter().chain(values).map(Value::try_from);
                stale.push(values.collect::<Result<Vec<_>, _>>()?);
            }
        }
        for values in stale {
            connection.prepare_cached(self.delete_row)?.execute(params_from_iter(values))?;
        }
        self.add(session, missing.into_values().chain(rows), batch);
        Ok(())
    }
}

/// A cell as it is stored.
fn value(cell: Cell<'_>) -> ValueRef<'_> {
    match cell {
        Cell::Null | Cell::Text("") | Cell::Document(_) => ValueRef::Null,
        Cell::Integer(number) => ValueRef::Integer(number),
        Cell::Real(number) => ValueRef::Real(number),
        Cell::Text(text) => ValueRef::Text(text.as_bytes()),
        Cell::Blob(bytes) => ValueRef::Blob(bytes),
    }
}

fn hash<const N: usize>(row: [ValueRef<'_>; N]) -> u64 {
    row.into_iter().fold(0, |seed, value| match value {
        ValueRef::Null => xxh3_64_with_seed(&[], seed),
        ValueRef::Integer(number) => xxh3_64_with_seed(&number.to_le_bytes(), seed),
        ValueRef::Real(number) => xxh3_64_with_seed(&number.to_le_bytes(), seed),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => xxh3_64_with_seed(bytes, seed),
    })
}
