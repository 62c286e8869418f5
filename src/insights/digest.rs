//! A period's friction with just enough around it to judge each event: for an agent to read, since wording alone
//! misses some push-back and sees some that is none.

use anyhow::Result;
use rusqlite::{Connection, params_from_iter};

use crate::records::show::{Row, rows};

pub struct Digest {
    /// The themes of the period and of the month before it that came up in the period.
    pub themes: Vec<Row>,
    /// Newest first.
    pub events: Vec<Row>,
}

/// `scope` has the period's first moment, its end, the project and the agent.
pub fn read(connection: &Connection, scope: [Option<&str>; 4]) -> Result<Digest> {
    Ok(Digest {
        themes: rows(connection, include_str!("sql/digest_themes.sql"), params_from_iter(scope))?,
        events: rows(connection, include_str!("sql/digest_events.sql"), params_from_iter(scope))?,
    })
}
