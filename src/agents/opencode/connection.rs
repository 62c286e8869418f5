//! Opening OpenCode's database, which it may be writing, without changing or making any file beside it, and
//! without access to the logins that it also holds.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::agents::disk::{is_compressed, with_suffix};
use crate::workspace::stat::Stat;

const READABLE_TABLES: [&str; 7] =
    ["sqlite_master", "session", "message", "part", "session_v2", "session_message", "session_part"];
const MAX_ATTEMPTS: usize = 3;
const MAX_WAIT: Duration = Duration::from_secs(2);
/// Real databases reach 13 GB.
const MAX_UNPACKED_BYTES: u64 = 16 << 30;

/// The compressed database that was read last, with its stamp. Each of its sessions is read by itself, and would
/// otherwise unpack all of it again.
static UNPACKED: Mutex<Option<(PathBuf, u64, Connection)>> = Mutex::new(None);

/// What lies beside a database decides how it can be read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    /// There is a log and an index to it, or a journal, so a writer may be at work. SQLite's locks apply.
    Shared,
    /// There is no log. An ordinary reader would make one, and leave it there.
    Closed,
    /// There is a log and no index, as in a copy. The index is built in memory.
    Unindexed,
}

/// Runs `query` on one consistent state of the database.
pub fn read<T>(path: &Path, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> io::Result<T> {
    if is_compressed(path) {
        return read_compressed(path, query);
    }
    // SQLite keeps the log beside the real file, not beside a link to it.
    let path = &dunce::canonicalize(path)?;
    for _ in 0..MAX_ATTEMPTS {
        let (before, access) = (Stat::of(path)?.stamp(0), Access::of(path));
        let answer = open(path, access).and_then(|connection| query(&connection));
        // Without locks, a writer that began meanwhile may have moved pages under the reader.
        let is_sound = match access {
            Access::Shared => answer.is_ok() || Access::of(path) == access,
            Access::Closed | Access::Unindexed => Stat::of(path)?.stamp(0) == before && Access::of(path) == access,
        };
        if is_sound {
            return answer.map_err(explain);
        }
    }
    Err(io::Error::new(ErrorKind::ResourceBusy, "the database keeps changing"))
}

impl Access {
    fn of(database: &Path) -> Self {
        let has = |suffix| with_suffix(database, suffix).exists();
        match (has("-wal"), has("-shm")) {
            (true, true) => Self::Shared,
            (true, false) => Self::Unindexed,
            (false, _) if has("-journal") => Self::Shared,
            (false, _) => Self::Closed,
        }
    }
}

fn open(path: &Path, access: Access) -> rusqlite::Result<Connection> {
    let options = match access {
        Access::Shared => "readonly_shm=1",
        Access::Closed => "immutable=1",
        Access::Unindexed if cfg!(windows) => "vfs=win32-none",
        Access::Unindexed => "vfs=unix-none",
    };
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(format!("file:{escaped}?{options}"), flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.busy_timeout(MAX_WAIT)?;
    if access == Access::Unindexed {
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    }
    connection.execute_batch("BEGIN")?;
    connection.authorizer(Some(authorize))?;
    Ok(connection)
}

fn authorize(context: AuthContext<'_>) -> Authorization {
    match context.action {
        AuthAction::Select | AuthAction::Function { .. } => Authorization::Allow,
        AuthAction::Read { table_name, .. } if READABLE_TABLES.contains(&table_name) => Authorization::Allow,
        // It notes the upgrade to 2.x. Its other rows are unknown, so no view may pass them off as a session's.
        AuthAction::Read { table_name: "kv", .. } if context.accessor.is_none() => Authorization::Allow,
        _ => Authorization::Deny,
    }
}

fn read_compressed<T>(path: &Path, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> io::Result<T> {
    let stamp = Stat::of(path)?.stamp(0);
    let mut last = UNPACKED.lock().unwrap_or_else(PoisonError::into_inner);
    let connection = match last.take() {
        Some((known, known_stamp, connection)) if known == path && known_stamp == stamp => connection,
        _ => unpack(path)?,
    };
    let answer = query(&connection).map_err(explain);
    *last = Some((path.to_owned(), stamp, connection));
    answer
}

/// The temporary file is its owner's alone, and loses its name as soon as SQLite has opened it.
fn unpack(path: &Path) -> io::Result<Connection> {
    let mut copy = tempfile::NamedTempFile::new()?;
    io::copy(&mut zstd::Decoder::new(File::open(path)?)?.take(MAX_UNPACKED_BYTES + 1), &mut copy)?;
    if fs::metadata(copy.path())?.len() > MAX_UNPACKED_BYTES {
        return Err(io::Error::other(format!("it unpacks to more than {} GiB", MAX_UNPACKED_BYTES >> 30)));
    }
    open(copy.path(), Access::Closed).map_err(explain)
}

fn explain(error: rusqlite::Error) -> io::Error {
    let kind = match error.sqlite_error_code() {
        // The session was deleted after it was listed.
        _ if matches!(error, rusqlite::Error::QueryReturnedNoRows) => ErrorKind::NotFound,
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked | ErrorCode::ReadOnly) => ErrorKind::ResourceBusy,
        // It is no database, or lacks a table or a column.
        None | Some(ErrorCode::NotADatabase | ErrorCode::Unknown) => ErrorKind::InvalidData,
        Some(_) => ErrorKind::Other,
    };
    // Some errors quote the whole statement, which would tell the reader nothing.
    io::Error::new(kind, error.to_string().split(" in --").next().unwrap_or_default())
}
