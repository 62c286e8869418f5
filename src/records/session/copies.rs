//! Choosing which of several equal rows counts. The choice rests on what the files hold and never on the order
//! in which they were read. It is the row of the file with the fewest origins above it, then of a main
//! conversation rather than a sub-agent's, then of the file that started first, ended first, or is shorter. An
//! original thus wins over the session that resumed it. A kept copy that wins gives way to its session's own file.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use rusqlite::{Connection, params};

use super::kept;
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
    // The lines of one reply report more output as it grows.
    CountedTable {
        name: "_requests",
        weight: "coalesce(input + cached + cache_write + output, output, -1)",
        mark: "prompt",
    },
    CountedTable { name: "_facts", weight: "0", mark: "NULL" },
];

type Rank = (i64, bool, String, Option<String>, Option<i64>, Option<String>);

/// For each table, the identities whose rows have to be looked at again.
#[derive(Default)]
pub struct Copies([BTreeSet<(i64, i64)>; 3]);

struct Member {
    id: i64,
    file: FileId,
    session: Option<String>,
    weight: i64,
    mark: Option<i64>,
    /// `copy`, `shared` and `superseded`, as they are stored.
    flags: (bool, bool, bool),
}

impl Copies {
    pub fn note(&mut self, connection: &Connection, file: FileId, from_line: u32) -> Result<()> {
        join_repeated_calls(connection, file, from_line)?;
        for (table, noted) in TABLES.iter().zip(&mut self.0) {
            let sql = include_str!("sql/doubtful_identities.sql").replace("{table}", table.name);
            for identity in
                connection.prepare_cached(&sql)?.query_map(params![file, from_line], |row| row.try_into())?
            {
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
        for (table, noted) in TABLES.iter().zip(&mut self.0) {
            let sql = include_str!("sql/all_doubtful_identities.sql").replace("{table}", table.name);
            *noted = connection.prepare(&sql)?.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        }
        Ok(())
    }

    /// Marks the copies, and adds the sessions that gained or lost a row to `sessions`.
    pub fn mark(self, connection: &Connection, sessions: &mut BTreeSet<String>) -> Result<()> {
        let mut ranks = HashMap::new();
        let mut aliases = connection.prepare_cached("SELECT 1 FROM _facts WHERE kind = 'alias' AND key = ?")?;
        for (CountedTable { name, weight, mark }, noted) in TABLES.iter().zip(self.0) {
            let columns = format!("id, file, session_id, {weight}, {mark}, copy, shared, superseded");
            let mut select =
                connection.prepare_cached(&format!("SELECT {columns} FROM {name} WHERE key = ? AND scope = ?"))?;
            let mut update = connection
                .prepare_cached(&format!("UPDATE {name} SET copy = ?, shared = ?, superseded = ? WHERE id = ?"))?;
            for identity in noted {
                let members = select.query_map(identity, |row| {
                    let (id, file, session, weight, mark, copy, shared, superseded) = row.try_into()?;
                    Ok(Member { id, file, session, weight, mark, flags: (copy, shared, superseded) })
                })?;
                let mut members: Vec<Member> = members.collect::<Result<_, _>>()?;
                let shared = members.iter().any(|member| member.file != members[0].file);
                if shared {
                    members.iter().try_for_each(|member| rank(connection, member.file, &mut ranks))?;
                }
                // Within one file, ids rise with the lines.
                members.sort_by_key(|member| (Reverse(member.weight), ranks.get(&member.file), member.id));
                prefer_original(&mut members, &ranks);
                // These are copies of a copy, which is counted under its original's identity.
                let is_alias = aliases.exists([identity.0])?;
                let (mut counted, greatest) = (HashSet::new(), members.first().map_or(0, |member| member.weight));
                for (place, member) in members.into_iter().enumerate() {
                    let unmarked = member.mark.is_none() || counted.contains(&None);
                    let copy = is_alias || (place > 0 && unmarked) || !counted.insert(member.mark);
                    let superseded = copy && member.weight < greatest;
                    if (copy, shared, superseded) != member.flags {
                        update.execute(params![copy, shared, superseded, member.id])?;
                        sessions.extend(member.session);
                    }
                }
            }
        }
        Ok(())
    }
}

fn prefer_original(members: &mut [Member], ranks: &HashMap<FileId, Rank>) {
    let is_kept =
        |member: &Member| ranks.get(&member.file).and_then(|rank| rank.5.as_deref()).is_some_and(kept::is_kept);
    let Some(first) = members.first().filter(|first| is_kept(first)) else { return };
    let is_original =
        |member: &Member| !is_kept(member) && (&member.session, member.weight) == (&first.session, first.weight);
    if let Some(place) = members.iter().position(is_original) {
        members[..=place].rotate_right(1);
    }
}

fn join_repeated_calls(connection: &Connection, file: FileId, from_line: u32) -> Result<()> {
    connection.prepare_cached(include_str!("sql/join_repeated_calls.sql"))?.execute(params![file, from_line])?;
    Ok(())
}

fn rank(connection: &Connection, file: FileId, ranks: &mut HashMap<FileId, Rank>) -> Result<()> {
    if let std::collections::hash_map::Entry::Vacant(entry) = ranks.entry(file) {
        let mut select = connection.prepare_cached(include_str!("sql/file_rank.sql"))?;
        entry.insert(select.query_row([file], |row| row.try_into())?);
    }
    Ok(())
}
