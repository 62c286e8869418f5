//! Bringing a built cache up to date, in one transaction.

use anyhow::Result;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::database::State;
use super::plan::Plan;
use super::writer::{Outcome, Writer};
use super::{Observer, kinds};
use crate::workspace::Listing;

pub fn run(
    connection: &Connection,
    plan: Plan<'_>,
    state: State,
    listing: &Listing,
    observer: &dyn Observer,
) -> Result<Outcome> {
    let fingerprint = Some(listing.fingerprint());
    if state.fingerprint == fingerprint {
        return Ok(Outcome::default());
    }
    // In WAL mode NORMAL can lose the last syncs to a power cut but never the file's integrity, and
    // what is lost is read again.
    connection
        .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 0")?;
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let mut writer = Writer::new(connection, State { fingerprint, ..state }, |edit| Ok(edit.apply(connection)?));
    writer.derived = kinds::derived().into();
    plan.gone.iter().try_for_each(|known| writer.remove(known))?;
    writer.read(&plan.tasks, observer)?;
    writer.reconsider(listing)?;
    writer.derived.iter_mut().try_for_each(|derived| derived.refresh(connection))?;
    writer.state.update(connection)?;
    transaction.commit()?;
    Ok(writer.outcome)
}
