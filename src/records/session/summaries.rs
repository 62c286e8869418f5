//! A summary can lie in any file. It belongs to the session that has the line which it names, its leaf, and it
//! has the same key as that.

use std::collections::BTreeSet;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Params, params};

use super::touched::Touched;
use crate::cache::batch::FileId;

/// The passages of the summaries whose session may have changed.
#[derive(Default)]
pub struct Summaries(BTreeSet<i64>);

impl Summaries {
    pub fn all(connection: &Connection) -> Result<Self> {
        let mut all = Self::default();
        all.add(connection, "SELECT id FROM _passages WHERE kind = 'summary'", [])?;
        Ok(all)
    }

    pub fn note(&mut self, connection: &Connection, file: FileId, from_line: u32) -> Result<()> {
        self.add(connection, include_str!("sql/summaries_of_part.sql"), params![file, from_line])
    }

    /// Notes passages of which another copy may come to count.
    pub fn note_leaves(&mut self, connection: &Connection, mut keys: impl Iterator<Item = i64>) -> Result<()> {
        keys.try_for_each(|key| {
            self.add(connection, "SELECT id FROM _passages WHERE kind = 'summary' AND key = ?", [key])
        })
    }

    pub fn assign(self, connection: &Connection, touched: &mut Touched) -> Result<()> {
        for id in self.0 {
            let mut select = connection.prepare_cached(include_str!("sql/moved_summary.sql"))?;
            let moved: Option<(FileId, u32, Option<String>, Option<String>)> =
                select.query_row([id], |row| row.try_into()).optional()?;
            let Some((file, line, from, to)) = moved else { continue };
            connection.prepare_cached("UPDATE _passages SET session_id = ? WHERE id = ?")?.execute(params![to, id])?;
            touched.add_row(from, file, line);
            touched.add_row(to, file, line);
        }
        Ok(())
    }

    fn add(&mut self, connection: &Connection, sql: &str, values: impl Params) -> Result<()> {
        for id in connection.prepare_cached(sql)?.query_map(values, |row| row.get(0))? {
            self.0.insert(id?);
        }
        Ok(())
    }
}
