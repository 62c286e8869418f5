//! What keeps users' SQL to reading. A read-only connection is not enough: it still allows `ATTACH`
//! and `VACUUM INTO`, which create files. So an authorizer lets through only what is listed here.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

use rusqlite::{Connection, ffi};

use crate::error::{Advice, Error, message};

pub const MAX_HEAP_BYTES: i64 = 256 << 20;

/// One loads a library; the other takes and gives raw pointers.
const FORBIDDEN_FUNCTIONS: &[&str] = &["load_extension", "fts3_tokenizer"];
/// Pragmas whose argument says what to describe.
const DESCRIBING_PRAGMAS: &[&str] = &[
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
    "index_xinfo",
    "foreign_key_list",
    "integrity_check",
    "quick_check",
];
/// Pragmas that only read when they have no argument. FTS5 itself asks for `data_version`.
const READABLE_PRAGMAS: &[&str] = &[
    "data_version",
    "user_version",
    "schema_version",
    "application_id",
    "encoding",
    "page_size",
    "page_count",
    "freelist_count",
    "collation_list",
    "compile_options",
    "database_list",
    "function_list",
    "module_list",
    "pragma_list",
];

/// The error for SQL that would do more than read.
pub fn refusal() -> Error {
    Error::invalid(message!["SQL can only read here; to change records, edit their files or use ", Advice::Write])
}

/// Caps SQLite's memory until it is dropped. The cap holds for the whole process, so it is for a
/// program to set, and not for a library.
pub struct HeapLimit(());

impl HeapLimit {
    pub fn set() -> Self {
        // SAFETY: the call takes no pointer, and does its own locking.
        unsafe { ffi::sqlite3_hard_heap_limit64(MAX_HEAP_BYTES) };
        Self(())
    }
}

impl Drop for HeapLimit {
    fn drop(&mut self) {
        // SAFETY: as above. Setting the hard limit set the soft one too; zero lifts each.
        unsafe {
            ffi::sqlite3_hard_heap_limit64(0);
            ffi::sqlite3_soft_heap_limit64(0);
        }
    }
}

/// Keeps a connection to reading until it is dropped. That has to cover running statements as well as
/// preparing them, because table-valued functions prepare their own as they run.
pub struct ReadOnly<'a>(&'a Connection);

impl<'a> ReadOnly<'a> {
    /// rusqlite's own `authorizer` needs `&mut Connection`, which a shared snapshot cannot give.
    pub fn new(connection: &'a Connection) -> Self {
        Self::set::<false>(connection)
    }

    /// Also allows `CREATE TEMP TABLE`, for a statement of our own around the user's `SELECT`.
    pub fn with_temporary_tables(connection: &'a Connection) -> Self {
        Self::set::<true>(connection)
    }

    fn set<const MAY_CREATE: bool>(connection: &'a Connection) -> Self {
        // SAFETY: the handle is valid while it is borrowed, and the callback has no state to outlive.
        unsafe { ffi::sqlite3_set_authorizer(connection.handle(), Some(authorize::<MAY_CREATE>), ptr::null_mut()) };
        Self(connection)
    }
}

impl Drop for ReadOnly<'_> {
    fn drop(&mut self) {
        // SAFETY: the connection is still borrowed.
        unsafe { ffi::sqlite3_set_authorizer(self.0.handle(), None, ptr::null_mut()) };
    }
}

unsafe extern "C" fn authorize<const MAY_CREATE: bool>(
    _state: *mut c_void,
    action: c_int,
    first: *const c_char,
    second: *const c_char,
    _database: *const c_char,
    _view: *const c_char,
) -> c_int {
    // SAFETY: SQLite passes null or a C string that lasts for this call.
    let [first, second] = [first, second].map(|text| (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }));
    let creates = action == ffi::SQLITE_CREATE_TEMP_TABLE || first == Some(c"sqlite_temp_master");
    if only_reads(action, first, second) || (MAY_CREATE && creates) { ffi::SQLITE_OK } else { ffi::SQLITE_DENY }
}

fn only_reads(action: c_int, first: Option<&CStr>, second: Option<&CStr>) -> bool {
    let is_among = |name: Option<&CStr>, names: &[&str]| {
        name.is_some_and(|name| names.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(name.to_bytes())))
    };
    match action {
        ffi::SQLITE_SELECT | ffi::SQLITE_READ | ffi::SQLITE_RECURSIVE => true,
        ffi::SQLITE_FUNCTION => !is_among(second, FORBIDDEN_FUNCTIONS),
        ffi::SQLITE_PRAGMA => {
            is_among(first, DESCRIBING_PRAGMAS) || (second.is_none() && is_among(first, READABLE_PRAGMAS))
        }
        _ => false,
    }
}
