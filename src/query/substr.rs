//! `substr()` for SQL whose answer is masked. A secret that it cuts through, or parts from its name, could not be
//! told in the rows. So it tells the masker what it cuts out. Its value is SQLite's own, so conditions see no change.

use rusqlite::functions::FunctionFlags;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Result, params_from_iter};

use crate::text::secrets::Masker;

pub fn register(connection: &Connection, masker: &Masker) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
    for name in ["substr", "substring"] {
        for (arguments, sql) in [(2, "SELECT substr(?, ?)"), (3, "SELECT substr(?, ?, ?)")] {
            // A connection cannot call a built-in function that it has replaced.
            let (plain, masker) = (Connection::open_in_memory()?, masker.clone());
            connection.create_scalar_function(name, arguments, flags, move |context| {
                let values = (0..context.len()).map(|at| context.get_raw(at));
                let mut select = plain.prepare_cached(sql)?;
                let value = select.query_row(params_from_iter(values), |row| Ok(super::owned(row.get_ref(0)?)))?;
                if let (ValueRef::Text(text), Value::Text(excerpt)) = (context.get_raw(0), &value)
                    && excerpt.len() < text.len()
                {
                    masker.learn_excerpt(&String::from_utf8_lossy(text), excerpt);
                }
                Ok(value)
            })?;
        }
    }
    Ok(())
}
