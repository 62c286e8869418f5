//! `repository_of(folder)` in SQL, so that a report can tell work in another repository from a session's own.

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, Result};

use crate::records::session::folders::repository_name;

pub fn register(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_INNOCUOUS;
    connection.create_scalar_function("repository_of", 1, flags, |context| {
        let folder = super::regexp::as_text(context.get_raw(0));
        Ok(folder.and_then(|folder| repository_name(&String::from_utf8_lossy(&folder))))
    })
}
