//! Bringing a built cache up to date, in one transaction.

use anyhow::Result;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::database::{Scanned, State};
use super::plan::Plan;
use super::units::Units;
use super::writer::{Outcome, Writer};
use super::{Cache, Observer};

pub fn run(
    cache: &Cache,
    connection: &Connection,
    plan: Plan<'_>,
    state: State,
    units: &Units<'_>,
    observer: &dyn Observer,
) -> Result<Outcome> {
    let fingerprint = Some(units.listing.fingerprint());
    if state.fingerprint == fingerprint && cache.kinds.are_current(connection, &cache.workspace) {
        return Ok(Outcome::default());
    }
    // In WAL mode NORMAL can lose the last syncs to a power cut but never the file's integrity, and
    // what is lost is read again.
    connection
        .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 0")?;
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let state = State { fingerprint, scanned: Scanned::of(units.listing), ..state };
    let mut writer = Writer::new(cache, units, connection, state, |edit| Ok(edit.apply(connection)?));
    plan.gone.iter().try_for_each(|known| writer.remove(known))?;
    writer.read(&plan.tasks, observer)?;
    writer.correct_guesses()?;
    writer.derived.iter_mut().try_for_each(|derived| derived.refresh(connection))?;
    writer.state.update(connection)?;
    transaction.commit()?;
    Ok(writer.outcome)
}
