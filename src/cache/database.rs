//! A connection to the cache, and the one row that says what the cache holds.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, params};
use xxhash_rust::xxh3::xxh3_64;

use super::failure::code;
use super::location::Location;
use super::schema;
use crate::workspace::{Listing, Workspace};

/// The lock file keeps writers apart, so SQLite is busy only while a reader that closes last
/// checkpoints, or one that opens first recovers after a crash.
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(120);

pub fn connect(path: &Path) -> Result<Connection> {
    open(path, OpenFlags::SQLITE_OPEN_READ_WRITE)
}

/// A connection that neither makes nor grows any file. The caller has to keep writers away.
pub fn connect_without_writing(location: &Location) -> Result<Connection> {
    // `immutable` ignores the write-ahead log. If that holds anything, SQLite has to index it in memory.
    let has_log = location.beside("-wal").metadata().is_ok_and(|log| log.len() > 0);
    let parameter = if has_log { "readonly_shm" } else { "immutable" };
    let path: String = location.path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    open(format!("file:{path}?{parameter}=1").as_ref(), OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)
}

fn open(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(128);
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
    Ok(connection)
}

/// The version of the cache, or `None` if the database is not one of ours.
pub fn version(connection: &Connection) -> Result<Option<u32>> {
    let number = |pragma| connection.pragma_query_value(None, pragma, |row| row.get::<_, i32>(0).map(|n| n as u32));
    Ok((number("application_id")? == schema::APPLICATION_ID).then_some(number("user_version")?))
}

/// Written last in a build, so a cache that has it is whole.
#[derive(Debug, Default)]
pub struct State {
    pub fingerprint: Option<i64>,
    pub next_document: i64,
    pub documents: i64,
    /// See [`Listing::erasures`].
    pub erasures: i64,
    pub scanned: Scanned,
}

/// The scan behind the last update, so that those who waited for that need not make another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scanned {
    /// In nanoseconds since 1970.
    pub began: i64,
    /// A hash of where it looked. Processes with different environments can share a cache.
    pub places: i64,
}

impl Scanned {
    pub fn of(listing: &Listing) -> Self {
        let hashes = listing.linked.iter().map(|path| xxh3_64(path.as_os_str().as_encoded_bytes()));
        Self { began: listing.began, places: hashes.fold(0, u64::wrapping_add) as i64 }
    }
}

impl State {
    /// `None` if the cache is not built, or is another version's or another workspace's.
    pub fn read(connection: &Connection, workspace: &Workspace) -> Result<Option<Self>> {
        if version(connection)? != Some(schema::VERSION) {
            return Ok(None);
        }
        let select = "SELECT fingerprint, next_document, documents, erasures, scan_began, scan_places FROM _state
            WHERE workspace = ? AND build = ?";
        let state = connection.query_row(select, [root(workspace), schema::build()], |row| {
            let (fingerprint, next_document, documents, erasures, began, places) = row.try_into()?;
            Ok(Self { fingerprint, next_document, documents, erasures, scanned: Scanned { began, places } })
        });
        match state.optional() {
            // A build that was cut short may not have made the table.
            Err(error) if code(&error) == Some(ErrorCode::Unknown) => Ok(None),
            state => Ok(state?),
        }
    }

    pub fn insert(&self, connection: &Connection, workspace: &Workspace) -> Result<()> {
        let Self { fingerprint, next_document, documents, erasures, .. } = self;
        let values = params![root(workspace), schema::build(), fingerprint, next_document, documents, erasures];
        let insert = "INSERT INTO _state (workspace, build, fingerprint, next_document, documents, erasures)
            VALUES (?, ?, ?, ?, ?, ?)";
        connection.execute(insert, values)?;
        Ok(())
    }

    pub fn update(&self, connection: &Connection) -> Result<()> {
        let Self { fingerprint, next_document, documents, scanned, .. } = self;
        let update =
            "UPDATE _state SET fingerprint = ?, next_document = ?, documents = ?, scan_began = ?, scan_places = ?";
        connection.execute(update, params![fingerprint, next_document, documents, scanned.began, scanned.places])?;
        Ok(())
    }
}

fn root(workspace: &Workspace) -> String {
    workspace.root().to_string_lossy().into_owned()
}
