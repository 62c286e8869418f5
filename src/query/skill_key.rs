//! `skill_key(name)` in SQL, so that a report can compare a name that a person typed with `skill_key` columns.

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, Result};

use crate::formats::skill_key;

pub fn register(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
    connection.create_scalar_function("skill_key", 1, flags, |context| {
        let name = super::regexp::as_text(context.get_raw(0));
        Ok(name.and_then(|name| skill_key(&String::from_utf8_lossy(&name))))
    })
}
