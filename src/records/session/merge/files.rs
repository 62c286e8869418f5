//! The files of a session.

use anyhow::Result;
use rusqlite::Connection;

use crate::cache::batch::FileId;

/// A file in which the session has a thread.
pub struct File {
    pub id: FileId,
    pub path: String,
    pub project: Option<String>,
    pub agent: String,
    /// In milliseconds since 1970.
    pub started: Option<i64>,
    pub is_sub_agent: bool,
    pub modified: i64,
    /// It changes whenever the file gains a row.
    pub version: i64,
    pub seq_offset: i64,
}

impl File {
    /// In the order in which turns are numbered: the main file first, and the sub-agents' last.
    pub fn all(connection: &Connection, session: &str) -> Result<Vec<Self>> {
        let mut select = connection.prepare_cached(include_str!("sql/files.sql"))?;
        let files = select.query_map([session], |row| {
            let (id, path, project, agent, started, is_sub_agent, modified, size, hash, seq_offset) = row.try_into()?;
            let version = i64::wrapping_add(size, hash);
            Ok(Self { id, path, project, agent, started, is_sub_agent, modified, version, seq_offset })
        })?;
        Ok(files.collect::<Result<_, _>>()?)
    }
}
