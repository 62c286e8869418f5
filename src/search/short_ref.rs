//! The SQL function `short_ref(ref)`.

#![allow(unsafe_code)]

use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::Value;
use rusqlite::{Connection, Result};

use crate::records::session::short_ref;

const NAME: &str = "short_ref";

/// The function keeps its statements prepared, since preparing them is nine tenths of a call. They would keep the
/// connection from closing, so dropping this removes the function.
pub struct ShortRef<'a>(&'a Connection);

impl<'a> ShortRef<'a> {
    pub fn register(connection: &'a Connection) -> Result<Self> {
        // SAFETY: the connection owns the function, and so outlives this second handle, which does not close it.
        // SQLite calls the function only on the thread that has the connection.
        let borrowed = unsafe { Connection::from_handle(connection.handle()) }?;
        let shorten = move |context: &mut Context| match context.get(0)? {
            Value::Text(reference) => short_ref::shorten(&borrowed, &reference).map(Value::Text),
            other => Ok(other),
        };
        connection.create_scalar_function(NAME, 1, FunctionFlags::SQLITE_UTF8, shorten)?;
        Ok(Self(connection))
    }
}

impl Drop for ShortRef<'_> {
    fn drop(&mut self) {
        // This fails only while a statement is running, and none outlives the reader that holds this.
        let _ = self.0.remove_function(NAME, 1);
    }
}
