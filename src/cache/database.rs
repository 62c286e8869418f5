//! A connection to the cache, the one row that says what the cache holds, and telling damage from
//! other failures.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, Error, ErrorCode, OpenFlags, OptionalExtension, params};

use super::schema;
use crate::workspace::Workspace;

/// The lock file keeps writers apart, so SQLite is busy only while a reader that closes last
/// checkpoints, or one that opens first recovers after a crash.
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(120);

pub fn connect(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(128);
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
    Ok(connection)
}

/// Written last in a build, so a cache that has it is whole.
#[derive(Debug, Default)]
pub struct State {
    pub fingerprint: Option<i64>,
    pub next_document: i64,
    pub documents: i64,
}

impl State {
    /// `None` if the cache is not built, or is another version's or another workspace's.
    pub fn read(connection: &Connection, workspace: &Workspace) -> Result<Option<Self>> {
        let number = |pragma| connection.pragma_query_value(None, pragma, |row| row.get::<_, i32>(0).map(|n| n as u32));
        if number("application_id")? != schema::APPLICATION_ID || number("user_version")? != schema::VERSION {
            return Ok(None);
        }
        let select = "SELECT fingerprint, next_document, documents FROM _state WHERE workspace = ? AND build = ?";
        let state = connection.query_row(select, [root(workspace), schema::build()], |row| {
            Ok(Self { fingerprint: row.get(0)?, next_document: row.get(1)?, documents: row.get(2)? })
        });
        match state.optional() {
            // A build that was cut short may not have made the table.
            Err(error) if code(&error) == Some(ErrorCode::Unknown) => Ok(None),
            state => Ok(state?),
        }
    }

    pub fn insert(&self, connection: &Connection, workspace: &Workspace) -> Result<()> {
        let values = params![root(workspace), schema::build(), self.fingerprint, self.next_document, self.documents];
        connection.execute("INSERT INTO _state VALUES (?, ?, ?, ?, ?)", values)?;
        Ok(())
    }

    pub fn update(&self, connection: &Connection) -> Result<()> {
        let values = params![self.fingerprint, self.next_document, self.documents];
        connection.execute("UPDATE _state SET fingerprint = ?, next_document = ?, documents = ?", values)?;
        Ok(())
    }
}

fn root(workspace: &Workspace) -> String {
    workspace.root().to_string_lossy().into_owned()
}

/// Whether a failure of any query means that the cache's bytes are not what was written.
pub fn is_damage(error: &anyhow::Error) -> bool {
    sqlite_errors(error).any(|error| match error {
        // Only valid text is stored, and only values of the type that is read back.
        Error::Utf8Error(..)
        | Error::InvalidColumnType(..)
        | Error::IntegralValueOutOfRange(..)
        | Error::FromSqlConversionFailure(..) => true,
        Error::SqliteFailure(_, Some(message)) | Error::SqlInputError { msg: message, .. }
            if ["unsupported file format", "invalid fts5 file format"]
                .iter()
                .any(|start| message.starts_with(start)) =>
        {
            true
        }
        _ => matches!(code(error), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)),
    })
}

/// Whether a sync that failed so could succeed on a new cache. Its SQL is all our own, so whatever
/// SQLite objects to is the cache's fault, unless it is the machine's.
pub fn is_fault_of_the_cache(error: &anyhow::Error) -> bool {
    use ErrorCode::{DatabaseBusy, DiskFull, FileLockingProtocolFailed, OutOfMemory, SystemIoFailure};
    let of_the_machine =
        |code| matches!(code, DiskFull | SystemIoFailure | OutOfMemory | DatabaseBusy | FileLockingProtocolFailed);
    sqlite_errors(error).any(|error| !code(error).is_some_and(of_the_machine))
}

fn sqlite_errors(error: &anyhow::Error) -> impl Iterator<Item = &Error> {
    error.chain().filter_map(|cause| cause.downcast_ref())
}

fn code(error: &Error) -> Option<ErrorCode> {
    match error {
        Error::SqlInputError { error, .. } => Some(error.code),
        other => other.sqlite_error_code(),
    }
}
