//! Which of two files keeps a row that both have. The rank of each file that shares a row is stored, so that a sync
//! can tell cheaply whether a file has passed another by growing.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::cache::batch::FileId;

const COLUMNS: &str = "depth, is_sub_agent, started, ended, last_line, path";

/// The lowest wins.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    depth: i64,
    is_sub_agent: bool,
    started: String,
    ended: String,
    last_line: u32,
    path: String,
}

/// Which of the rows that a changed file shares may now count elsewhere.
pub enum Reordered {
    None,
    /// It has fallen behind another file, which makes no difference to the rows that it had lost already.
    Counted,
    All,
}

impl Rank {
    pub fn of(connection: &Connection, file: FileId) -> Result<Self> {
        if let Some(stored) = Self::stored(connection, file)? {
            return Ok(stored);
        }
        let rank = Self::of_lines(connection, file, 0)?;
        rank.store(connection, file)?;
        Ok(rank)
    }

    /// Takes in a change to a file from this line on.
    pub fn update(connection: &Connection, file: FileId, from_line: u32) -> Result<Reordered> {
        let Some(old) = Self::stored(connection, file)? else { return Ok(Reordered::None) };
        if from_line <= old.last_line {
            connection.prepare_cached("DELETE FROM _ranks WHERE file = ?")?.execute([file])?;
            return Ok(Reordered::All);
        }
        let mut new = Self::of_lines(connection, file, from_line)?;
        new.started = new.started.min(old.started.clone());
        new.ended = new.ended.max(old.ended.clone());
        new.last_line = new.last_line.max(old.last_line);
        new.store(connection, file)?;
        Ok(if !old.has_one_between(&new, connection, file)? {
            Reordered::None
        } else if new > old {
            Reordered::Counted
        } else {
            Reordered::All
        })
    }

    /// Whether a file other than this one ranks between the two.
    fn has_one_between(&self, other: &Self, connection: &Connection, file: FileId) -> Result<bool> {
        let sql = format!(
            "SELECT 1 FROM _ranks WHERE ({COLUMNS}) BETWEEN (?, ?, ?, ?, ?, ?) AND (?, ?, ?, ?, ?, ?) AND file <> ?"
        );
        let values = [self.min(other).values(), self.max(other).values()].concat();
        Ok(connection.prepare_cached(&sql)?.exists(&*[&values, params![file]].concat())?)
    }

    fn stored(connection: &Connection, file: FileId) -> Result<Option<Self>> {
        let mut select = connection.prepare_cached(&format!("SELECT {COLUMNS} FROM _ranks WHERE file = ?"))?;
        Ok(select.query_row([file], Self::of_row).optional()?)
    }

    fn of_lines(connection: &Connection, file: FileId, from_line: u32) -> Result<Self> {
        let mut select = connection.prepare_cached(include_str!("sql/file_rank.sql"))?;
        Ok(select.query_row(params![file, from_line], Self::of_row)?)
    }

    fn store(&self, connection: &Connection, file: FileId) -> Result<()> {
        let sql = format!("REPLACE INTO _ranks ({COLUMNS}, file) VALUES (?, ?, ?, ?, ?, ?, ?)");
        connection.prepare_cached(&sql)?.execute(&*[&self.values(), params![file]].concat())?;
        Ok(())
    }

    fn values(&self) -> [&dyn rusqlite::ToSql; 6] {
        [&self.depth, &self.is_sub_agent, &self.started, &self.ended, &self.last_line, &self.path]
    }

    fn of_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (depth, is_sub_agent, started, ended, last_line, path) = row.try_into()?;
        Ok(Self { depth, is_sub_agent, started, ended, last_line, path })
    }
}
