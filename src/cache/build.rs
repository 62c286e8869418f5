//! Building the cache from nothing, in place: other programs may have the file open.

use std::time::Duration;

use anyhow::Result;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::database::{BUSY_TIMEOUT, State};
use super::full_text::Scratch;
use super::plan::Plan;
use super::schema::{self, APPLICATION_ID, VERSION};
use super::units::Units;
use super::writer::{Outcome, Writer};
use super::{Cache, Observer};

pub fn run(cache: &Cache, connection: &Connection, units: &Units<'_>, observer: &dyn Observer) -> Result<Outcome> {
    let shared = empty(connection)?;
    connection.execute_batch(&format!(
        "PRAGMA page_size = 8192; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};
         PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16384;"
    ))?;
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let (state, outcome) = fill(cache, connection, units, observer)?;
    transaction.commit()?;
    // The state comes last, so that a cache that has one is whole and in WAL mode.
    connection.execute_batch("PRAGMA journal_mode = WAL")?;
    state.insert(connection, &cache.workspace)?;
    if shared {
        overwrite_old_pages(connection, observer)?;
    }
    Ok(outcome)
}

/// Empties the database, and says whether another connection has it open. If none does, the build goes
/// without the write-ahead log, which would have every page written twice.
fn empty(connection: &Connection) -> Result<bool> {
    connection.busy_timeout(Duration::ZERO)?;
    let shared = connection.execute_batch("PRAGMA journal_mode = DELETE").is_err();
    connection.busy_timeout(BUSY_TIMEOUT)?;
    if connection.pragma_query_value(None, "page_count", |row| row.get::<_, i64>(0))? > 0 {
        connection.flush_prepared_statement_cache();
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
        connection.execute_batch("VACUUM")?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
    }
    Ok(shared)
}

fn fill(
    cache: &Cache,
    connection: &Connection,
    units: &Units<'_>,
    observer: &dyn Observer,
) -> Result<(State, Outcome)> {
    let mut indexes = schema::create(connection)?;
    std::thread::scope(|scope| {
        let scratch = Scratch::start(scope, connection)?;
        let edits = scratch.sender();
        let listing = units.listing;
        let state = State { fingerprint: Some(listing.fingerprint()), erasures: listing.erasures, ..State::default() };
        let mut writer = Writer::new(cache, units, connection, state, move |edit| Ok(_ = edits.send(edit)));
        writer.is_build = true;
        writer.read(&Plan::everything(units).tasks, observer)?;
        indexes.create_for_filled_tables(connection)?;
        writer.correct_guesses()?;
        let mut derived = std::mem::take(&mut writer.derived);
        let filled = (std::mem::take(&mut writer.state), writer.outcome);
        drop(writer);
        let copy_index = scratch.close();
        derived.iter_mut().try_for_each(|derived| derived.build(connection))?;
        indexes.create_rest(connection)?;
        copy_index(connection)?;
        Ok(filled)
    })
}

/// Until the log is copied back, the file still holds what the cache held before.
fn overwrite_old_pages(connection: &Connection, observer: &dyn Observer) -> Result<()> {
    connection.busy_timeout(Duration::from_secs(2))?;
    if connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
        observer.note("another program is still reading the old cache; its text stays on disk until that ends");
    }
    Ok(())
}
