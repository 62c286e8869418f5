//! Keeps up the problems of doubled ids, and which records are copies, for just the numbers that a sync touched.

use std::collections::BTreeSet;

use anyhow::Result;
use rusqlite::{Connection, Params, params};

use crate::cache::batch::FileId;
use crate::cache::kind::{Derived, Part, add_problem};
use crate::checks::observation::{Holder, doubled_ids};
use crate::records::Kind;

const RULE: &str = "doubled-ids";

#[derive(Default)]
pub struct DoubledIds {
    /// Whether any observation file has changed.
    has_changes: bool,
    /// Numbers, each with its store.
    touched: BTreeSet<(u32, String)>,
}

impl DoubledIds {
    fn touch(&mut self, connection: &Connection, sql: &str, params: impl Params) -> Result<()> {
        for key in connection.prepare_cached(sql)?.query_map(params, |row| row.try_into())? {
            self.touched.insert(key?);
        }
        Ok(())
    }
}

impl Derived for DoubledIds {
    fn note(&mut self, connection: &Connection, part: Part) -> Result<()> {
        if part.kind != Kind::Observation.name() {
            return Ok(());
        }
        self.has_changes = true;
        self.touch(
            connection,
            "SELECT number, store FROM _observations WHERE file = ? AND number IS NOT NULL",
            [part.file],
        )
    }

    fn misread(&mut self, connection: &Connection, is_build: bool) -> Result<Vec<(FileId, i64)>> {
        if is_build || self.has_changes { super::neighbours::misread(connection) } else { Ok(Vec::new()) }
    }

    fn refresh(&mut self, connection: &Connection) -> Result<()> {
        for (number, store) in std::mem::take(&mut self.touched) {
            if judge(connection, number, &store)? {
                connection.prepare_cached(include_str!("sql/mark_copies.sql"))?.execute(params![number, store])?;
            }
        }
        Ok(())
    }

    fn build(&mut self, connection: &Connection) -> Result<()> {
        let doubled =
            "SELECT number, store FROM _observations WHERE number IS NOT NULL GROUP BY 1, 2 HAVING count(*) > 1";
        self.touch(connection, doubled, [])?;
        self.refresh(connection)
    }
}

/// Writes the problems of a number anew, and says whether any of its records is or may be a copy.
fn judge(connection: &Connection, number: u32, store: &str) -> Result<bool> {
    let mut select = connection.prepare_cached(include_str!("sql/holders.sql"))?;
    let mut had_copy = false;
    let rows = select.query_map(params![number, store], |row| {
        had_copy |= row.get::<_, bool>(5)?;
        Ok((
            row.get::<_, FileId>(0)?,
            Holder { reference: row.get(1)?, line: row.get(2)?, in_log: row.get(3)?, archived: row.get(4)? },
        ))
    })?;
    let (files, holders): (Vec<FileId>, Vec<Holder>) = rows.collect::<Result<_, _>>()?;
    // The `+` keeps SQLite to the index that has the line, which matters in a log full of doubles.
    let mut delete = connection.prepare_cached("DELETE FROM _problems WHERE file = ? AND line = ? AND +rule = ?")?;
    for (file, holder) in files.iter().zip(&holders) {
        delete.execute(params![file, holder.line, RULE])?;
    }
    for (index, problem) in doubled_ids(number, &holders) {
        add_problem(connection, RULE, files[index], &problem)?;
    }
    Ok(had_copy || holders.len() > 1)
}
