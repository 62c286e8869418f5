//! Choosing which of several equal rows counts. The choice rests on what the files hold and never on the order
//! in which they were read. It is the row of the file with the fewest origins above it, then of a main
//! conversation rather than a sub-agent's, then of the file that started first, ended first, or is shorter. An
//! original thus wins over the session that resumed it. A kept copy ranks as its original did.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use rusqlite::{Connection, ToSql, params};

use super::ranks::{Rank, Reordered};
use super::touched::{Lines, Touched};
use crate::cache::batch::FileId;

/// A table whose rows have `key`, `scope`, `copy`, `shared` and `superseded`.
pub struct CountedTable {
    pub name: &'static str,
    /// What outranks the file. The rows with less of it are superseded.
    weight: &'static str,
    /// What tells equal rows apart where both have it.
    mark: &'static str,
}

pub const TABLES: [CountedTable; 3] = [
    CountedTable { name: "_passages", weight: "revision", mark: "NULL" },
    // The lines of one reply report more output as it grows. Of equal figures, the surer and fuller record counts.
    CountedTable {
        name: "_requests",
        weight: "4 * coalesce(input + cached + cache_write + output, output, -1) + 2 * (NOT lower_bound) + (model NOTNULL)",
        mark: "prompt",
    },
    CountedTable { name: "_facts", weight: "0", mark: "NULL" },
];

/// For each table, the identities whose rows have to be looked at again.
#[derive(Default)]
pub struct Copies([BTreeSet<(i64, i64)>; 3]);

struct Member {
    id: i64,
    file: FileId,
    line: u32,
    session: Option<String>,
    weight: i64,
    mark: Option<i64>,
    /// `copy`, `shared` and `superseded`, as they are stored.
    flags: (bool, bool, bool),
}

impl Copies {
    pub fn note(&mut self, connection: &Connection, file: FileId, from_line: u32) -> Result<()> {
        join_repeated_calls(connection, file, from_line)?;
        self.add(connection, include_str!("sql/doubtful_identities.sql"), params![file, from_line])
    }

    /// Notes the earlier rows of changed files that may count elsewhere now, since a file's rank changes with it.
    pub fn note_reordered(&mut self, connection: &Connection, files: &Lines) -> Result<()> {
        for (&file, &from_line) in files {
            let sql = match Rank::update(connection, file, from_line)? {
                Reordered::None => continue,
                Reordered::Counted => "SELECT key, scope FROM {table} WHERE file = ? AND shared AND NOT copy",
                Reordered::All => "SELECT key, scope FROM {table} WHERE file = ? AND shared",
            };
            self.add(connection, sql, params![file])?;
        }
        Ok(())
    }

    pub fn passage_keys(&self) -> impl Iterator<Item = i64> {
        self.0[0].iter().map(|(key, _)| *key)
    }

    fn add(&mut self, connection: &Connection, sql: &str, values: &[&dyn ToSql]) -> Result<()> {
        for (table, noted) in TABLES.iter().zip(&mut self.0) {
            let mut select = connection.prepare_cached(&sql.replace("{table}", table.name))?;
            for identity in select.query_map(values, |row| row.try_into())? {
                noted.insert(identity?);
            }
        }
        Ok(())
    }

    pub fn note_all(&mut self, connection: &Connection) -> Result<()> {
        let repeating =
            "SELECT file FROM _passages WHERE call_id IS NOT NULL GROUP BY file, call_id, kind HAVING count(*) > 1";
        let files: BTreeSet<FileId> =
            connection.prepare(repeating)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        files.into_iter().try_for_each(|file| join_repeated_calls(connection, file, 0))?;
        self.add(connection, include_str!("sql/all_doubtful_identities.sql"), &[])
    }

    /// Marks the copies, and adds the rows that have come to count, or ceased to, to `touched`.
    pub fn mark(self, connection: &Connection, touched: &mut Touched) -> Result<()> {
        let mut ranks = HashMap::new();
        for (CountedTable { name, weight, mark }, noted) in
            TABLES.iter().zip(self.0).filter(|(_, noted)| !noted.is_empty())
        {
            let mut aliases = connection.prepare_cached("SELECT 1 FROM _facts WHERE kind = 'alias' AND key = ?")?;
            let columns = format!("id, file, line, session_id, {weight}, {mark}, copy, shared, superseded");
            let mut select =
                connection.prepare_cached(&format!("SELECT {columns} FROM {name} WHERE key = ? AND scope = ?"))?;
            let mut update = connection
                .prepare_cached(&format!("UPDATE {name} SET copy = ?, shared = ?, superseded = ? WHERE id = ?"))?;
            for identity in noted {
                let members = select.query_map(identity, |row| {
                    let (id, file, line, session, weight, mark, copy, shared, superseded) = row.try_into()?;
                    Ok(Member { id, file, line, session, weight, mark, flags: (copy, shared, superseded) })
                })?;
                let mut members: Vec<Member> = members.collect::<Result<_, _>>()?;
                let shared = members.iter().any(|member| member.file != members[0].file);
                if shared {
                    members.iter().try_for_each(|member| rank(connection, member.file, &mut ranks))?;
                }
                // Within one file, ids rise with the lines.
                members.sort_by_key(|member| (Reverse(member.weight), ranks.get(&member.file), member.id));
                // These are copies of a copy, which is counted under its original's identity.
                let is_alias = aliases.exists([identity.0])?;
                let (mut counted, greatest) = (HashSet::new(), members.first().map_or(0, |member| member.weight));
                for (place, member) in members.into_iter().enumerate() {
                    let unmarked = member.mark.is_none() || counted.contains(&None);
                    let copy = is_alias || (place > 0 && unmarked) || !counted.insert(member.mark);
                    let superseded = copy && member.weight < greatest;
                    if (copy, shared, superseded) != member.flags {
                        update.execute(params![copy, shared, superseded, member.id])?;
                    }
                    if (copy, superseded) != (member.flags.0, member.flags.2) {
                        touched.add_row(member.session, member.file, member.line);
                    }
                }
            }
        }
        Ok(())
    }
}

fn join_repeated_calls(connection: &Connection, file: FileId, from_line: u32) -> Result<()> {
    connection.prepare_cached(include_str!("sql/join_repeated_calls.sql"))?.execute(params![file, from_line])?;
    Ok(())
}

fn rank(connection: &Connection, file: FileId, ranks: &mut HashMap<FileId, Rank>) -> Result<()> {
    if let Entry::Vacant(entry) = ranks.entry(file) {
        entry.insert(Rank::of(connection, file)?);
    }
    Ok(())
}
