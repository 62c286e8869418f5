//! Choosing which of several equal rows counts. The choice rests on what the files hold and never on
//! the order in which they were read: it is the row of the file with the fewest origins above it,
//! then that started first, then that ended first, then that is shorter. An original
//! thus wins over the session that resumed it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use rusqlite::{Connection, params};

use crate::cache::batch::FileId;

/// The tables whose rows have `key`, `scope`, `copy` and `shared`.
pub const TABLES: [&str; 3] = ["_passages", "_replies", "_facts"];

/// For each table, what outranks the file. The lines of one reply report more output as it grows.
const WEIGHTS: [&str; 3] = ["0", "coalesce(input + cached + cache_write + output, -1)", "0"];

/// For each table, what tells equal rows apart where both have it.
const MARKS: [&str; 3] = ["NULL", "prompt", "NULL"];

const RANK: &str = "
    SELECT (SELECT coalesce(max(depth), 0) FROM _threads WHERE file = ?1),
      coalesce(min(time), '~'), max(time), max(line), (SELECT path FROM _files WHERE id = ?1)
    FROM (SELECT time, line FROM _passages WHERE file = ?1 UNION ALL SELECT time, line FROM _facts WHERE file = ?1)";

type Rank = (i64, String, Option<String>, Option<i64>, Option<String>);

/// For each table, the identities whose rows have to be looked at again.
#[derive(Default)]
pub struct Copies([BTreeSet<(i64, i64)>; 3]);

struct Member {
    id: i64,
    file: FileId,
    session: Option<String>,
    weight: i64,
    mark: Option<i64>,
    copy: bool,
    shared: bool,
}

impl Copies {
    /// Earlier rows that other files share are noted too, since the file's rank changes as it grows.
    pub fn note(&mut self, connection: &Connection, file: FileId, from_line: u32) -> Result<()> {
        for (table, noted) in TABLES.iter().zip(&mut self.0) {
            let mut select = connection.prepare_cached(&format!(
                "SELECT key, scope FROM {table} r WHERE file = ?1 AND (shared OR line >= ?2 AND EXISTS (
                   SELECT 1 FROM {table} twin WHERE twin.key = r.key AND twin.scope = r.scope AND twin.id <> r.id))"
            ))?;
            for identity in select.query_map(params![file, from_line], |row| row.try_into())? {
                noted.insert(identity?);
            }
        }
        Ok(())
    }

    pub fn note_all(&mut self, connection: &Connection) -> Result<()> {
        for (table, noted) in TABLES.iter().zip(&mut self.0) {
            let sql = format!("SELECT key, scope FROM {table} WHERE key IS NOT NULL GROUP BY 1, 2 HAVING count(*) > 1");
            *noted = connection.prepare(&sql)?.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        }
        Ok(())
    }

    /// Marks the copies, and adds the sessions that gained or lost a row to `sessions`.
    pub fn mark(self, connection: &Connection, sessions: &mut BTreeSet<String>) -> Result<()> {
        let mut ranks = HashMap::new();
        for (((table, weight), mark), noted) in TABLES.iter().zip(WEIGHTS).zip(MARKS).zip(self.0) {
            let mut select = connection.prepare_cached(&format!(
                "SELECT id, file, session_id, {weight}, {mark}, copy, shared FROM {table} WHERE key = ? AND scope = ?"
            ))?;
            let mut update =
                connection.prepare_cached(&format!("UPDATE {table} SET copy = ?, shared = ? WHERE id = ?"))?;
            for identity in noted {
                let members = select.query_map(identity, |row| {
                    let (id, file, session, weight, mark, copy, shared) = row.try_into()?;
                    Ok(Member { id, file, session, weight, mark, copy, shared })
                })?;
                let mut members: Vec<Member> = members.collect::<Result<_, _>>()?;
                let shared = members.iter().any(|member| member.file != members[0].file);
                if shared {
                    members.iter().try_for_each(|member| rank(connection, member.file, &mut ranks))?;
                }
                // Within one file, ids rise with the lines.
                members.sort_by_key(|member| (Reverse(member.weight), ranks.get(&member.file), member.id));
                let mut counted = HashSet::new();
                for (place, member) in members.into_iter().enumerate() {
                    let unmarked = member.mark.is_none() || counted.contains(&None);
                    let copy = (place > 0 && unmarked) || !counted.insert(member.mark);
                    if (copy, shared) != (member.copy, member.shared) {
                        update.execute(params![copy, shared, member.id])?;
                        sessions.extend(member.session);
                    }
                }
            }
        }
        Ok(())
    }
}

fn rank(connection: &Connection, file: FileId, ranks: &mut HashMap<FileId, Rank>) -> Result<()> {
    if let std::collections::hash_map::Entry::Vacant(entry) = ranks.entry(file) {
        entry.insert(connection.prepare_cached(RANK)?.query_row([file], |row| row.try_into())?);
    }
    Ok(())
}
