//! The files that a session's calls really changed, as rows of `_edits`.

use anyhow::Result;
use rusqlite::{Connection, params};

use crate::agents::Agent;
use crate::cache::batch::{Batch, row};

/// A write that did not fail.
pub struct Write {
    /// Its row in `_facts`.
    pub fact: i64,
    /// The file's one name in the project.
    pub file: String,
}

pub fn add(
    connection: &Connection,
    session: i64,
    agent: &dyn Agent,
    writes: &[Write],
    batch: &mut Batch,
) -> Result<()> {
    for Write { fact, file } in writes {
        let mut select = connection.prepare_cached(include_str!("sql/change_of_write.sql"))?;
        let (change, is_unanswered): (Option<i64>, bool) = select.query_row(params![fact], |row| row.try_into())?;
        // A call that got no result may never have been allowed to run.
        if !(is_unanswered && agent.keeps_results()) {
            let insert = "INSERT INTO _edits (session, fact, change, file) VALUES (?, ?, ?, ?)";
            row!(batch, insert, session, *fact, change, file);
        }
    }
    Ok(())
}
