//! Telling apart why SQLite failed: the cache is damaged, the machine lacks something, or the SQL is at fault.

#![allow(unsafe_code)]

use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Result, anyhow};
use rusqlite::{Connection, Error, ErrorCode, ffi};

/// Whether a query failed as it would if the cache's bytes were not what was written. Users' SQL can fail
/// in the same way on a sound cache, as `snippet()` does on an index that keeps no text.
pub fn suggests_damage(error: &anyhow::Error) -> bool {
    sqlite_errors(error).any(|error| is_bad_value(error) || is_bad_structure(error))
}

/// Whether the cache on which a query failed really is damaged. This can read the whole cache.
pub fn is_damage_confirmed(error: &anyhow::Error, connection: &Connection) -> bool {
    if sqlite_errors(error).any(is_bad_value) {
        return true;
    }
    passes_integrity_check(connection).map_or_else(|error| is_fault_of_the_cache(&error), |passes| !passes)
}

fn passes_integrity_check(connection: &Connection) -> Result<bool> {
    // This opens the search index, which fails if its settings are damaged.
    connection.prepare("SELECT rowid FROM _search('word')")?.exists([])?;
    Ok(connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))? == "ok")
}

/// Only valid text is stored, and only values of the type that is read back. These errors come from our own
/// statements alone, since the rows of users' SQL are taken with whatever types they have.
fn is_bad_value(error: &Error) -> bool {
    matches!(
        error,
        Error::Utf8Error(..)
            | Error::InvalidColumnType(..)
            | Error::IntegralValueOutOfRange(..)
            | Error::FromSqlConversionFailure(..)
    )
}

fn is_bad_structure(error: &Error) -> bool {
    let has_bad_format = match error {
        Error::SqliteFailure(_, Some(message)) | Error::SqlInputError { msg: message, .. } => {
            message.starts_with("unsupported file format") || message.starts_with("invalid fts5 file format")
        }
        _ => false,
    };
    has_bad_format || matches!(code(error), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// Whether our own SQL, having failed so, could succeed on a new cache. Whatever SQLite objects to in it is
/// the cache's fault, unless it is the machine's.
pub fn is_fault_of_the_cache(error: &anyhow::Error) -> bool {
    use ErrorCode::{DatabaseBusy, DiskFull, FileLockingProtocolFailed, OutOfMemory, SystemIoFailure};
    let of_the_machine =
        |code| matches!(code, DiskFull | SystemIoFailure | OutOfMemory | DatabaseBusy | FileLockingProtocolFailed);
    sqlite_errors(error).any(|error| !code(error).is_some_and(of_the_machine))
}

/// What SQLite said, on one line and without the statement that it may quote.
pub fn sqlite_message(error: &anyhow::Error) -> String {
    match sqlite_errors(error).next() {
        Some(Error::SqlInputError { msg, .. }) => msg.clone(),
        Some(other) => other.to_string(),
        None => error.to_string(),
    }
}

/// Whether SQLite failed to make or to grow a file.
pub fn may_be_lack_of_space(error: &anyhow::Error) -> bool {
    has_code(error, &[ErrorCode::DiskFull, ErrorCode::SystemIoFailure, ErrorCode::CannotOpen])
}

/// Puts the system's reason in place of SQLite's "disk I/O error" or "unable to open database file". The result
/// is then no error of SQLite's, so it is never taken for a fault of the cache.
pub fn name_cause(error: anyhow::Error, connection: &Connection, cache: &Path) -> anyhow::Error {
    const ADVICE: &str = "free some space, or keep the cache elsewhere with OBS_CACHE";
    let Some(cause) = system_error(&error, connection, cache) else { return error };
    match cause.kind() {
        ErrorKind::StorageFull => anyhow!("the disk is full; {ADVICE}"),
        ErrorKind::QuotaExceeded => anyhow!("your disk quota is used up; {ADVICE}"),
        ErrorKind::FileTooLarge => anyhow!("it would pass the limit on the size of a file (see `ulimit -f`)"),
        _ => cause.into(),
    }
}

/// What the system said when SQLite failed to make or to write a file.
fn system_error(error: &anyhow::Error, connection: &Connection, cache: &Path) -> Option<io::Error> {
    if has_code(error, &[ErrorCode::DiskFull]) {
        Some(ErrorKind::StorageFull.into())
    } else if has_code(error, &[ErrorCode::CannotOpen]) {
        // SQLite retries such a file read-only and remembers only that it was missing, so make one to see why.
        tempfile::tempfile_in(cache.parent()?).err()
    } else if has_code(error, &[ErrorCode::SystemIoFailure]) {
        // SAFETY: the handle is valid while the connection is borrowed, and the call only reads a field of it.
        let number = unsafe { ffi::sqlite3_system_errno(connection.handle()) };
        (number != 0).then(|| io::Error::from_raw_os_error(number))
    } else {
        None
    }
}

fn has_code(error: &anyhow::Error, codes: &[ErrorCode]) -> bool {
    sqlite_errors(error).filter_map(code).any(|code| codes.contains(&code))
}

fn sqlite_errors(error: &anyhow::Error) -> impl Iterator<Item = &Error> {
    error.chain().filter_map(|cause| cause.downcast_ref())
}

pub fn code(error: &Error) -> Option<ErrorCode> {
    match error {
        Error::SqlInputError { error, .. } => Some(error.code),
        other => other.sqlite_error_code(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_takes_no_new_file_is_no_fault_of_the_cache() {
        let (folder, connection) = (tempfile::tempdir().unwrap(), Connection::open_in_memory().unwrap());
        let is_blamed = |cache: &str| {
            let error = Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CANTOPEN), None);
            is_fault_of_the_cache(&name_cause(error.into(), &connection, &folder.path().join(cache)))
        };
        assert!(is_blamed("cache.db"));
        assert!(!is_blamed("missing/cache.db"));
    }
}
