//! The files that a session's calls really changed.

use anyhow::Result;
use rusqlite::Connection;

use crate::agents::Agent;

pub struct Edit {
    /// Its rows in `_facts` and in `_changes`.
    pub fact: i64,
    pub change: Option<i64>,
    /// The file's one name in the project.
    pub file: String,
}

impl Edit {
    /// What came of a write that did not fail.
    pub fn of_write(connection: &Connection, agent: &dyn Agent, fact: i64, file: String) -> Result<Option<Self>> {
        let mut select = connection.prepare_cached(include_str!("sql/change_of_write.sql"))?;
        let (change, is_unanswered): (Option<i64>, bool) = select.query_row([fact], |row| row.try_into())?;
        // A call that got no result may never have been allowed to run.
        Ok((!(is_unanswered && agent.keeps_results())).then_some(Self { fact, change, file }))
    }
}
