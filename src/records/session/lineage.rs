//! A thread names only its own parent or origin. Following those links gives each its root session, its depth
//! among forks, and the family of forks within which equal content is a copy.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{Connection, params};

use super::copies::TABLES;
use super::touched::Lines;
use crate::agents::Identity;
use crate::cache::batch::FileId;

/// Far deeper than agents nest. It ends the walk where links form a circle.
const MAX_DEPTH: usize = 1000;

/// The session and scope that a file's rows have to be given, and its depth in the family.
pub struct Change {
    pub file: FileId,
    /// Its rows before this line have them already.
    pub from_line: u32,
    /// `None` for what its rows have right by themselves.
    session: Option<String>,
    scope: Option<i64>,
    depth: i64,
}

struct Thread {
    file: FileId,
    id: String,
    parent: Option<String>,
    origin: String,
    session: String,
    scope: Option<i64>,
    depth: i64,
}

/// Whether a file names another thread. One that does not has no bearing on any lineage.
pub fn is_linked(connection: &Connection, file: FileId) -> Result<bool> {
    let sql = "SELECT 1 FROM _threads WHERE file = ?1 AND coalesce(origin, parent) IS NOT NULL
        UNION ALL SELECT 1 FROM _facts WHERE file = ?1 AND kind = 'origin'";
    Ok(connection.prepare_cached(sql)?.exists([file])?)
}

/// `grown` are the lines that may have new rows, which carry what their file alone could tell.
pub fn changes(connection: &Connection, grown: &Lines) -> Result<Vec<Change>> {
    let mut select = connection.prepare_cached(include_str!("sql/linked_threads.sql"))?;
    let threads = select.query_map([], |row| {
        let (file, id, parent, origin, session, scope, depth) = row.try_into()?;
        Ok(Thread { file, id, parent, origin, session, scope, depth })
    })?;
    let threads: Vec<Thread> = threads.collect::<Result<_, _>>()?;
    let by_id: HashMap<&str, &Thread> = threads.iter().map(|thread| (thread.id.as_str(), thread)).collect();
    let change = |thread: &Thread| {
        let session = thread.parent.as_deref().map(|parent| top(parent, |id| by_id.get(id)?.parent.as_deref()).0);
        let (family, depth) = top(&thread.origin, |id| Some(&by_id.get(id)?.origin));
        let scope = thread.scope.map(|_| Identity::hash(0, &[family]));
        let moved = session.is_some_and(|session| session != thread.session) || scope != thread.scope;
        let is_guess_wrong = session != thread.parent.as_deref() || (scope.is_some() && family != thread.origin);
        let from_line =
            if moved || depth != thread.depth { 0 } else { *grown.get(&thread.file).filter(|_| is_guess_wrong)? };
        Some(Change { file: thread.file, from_line, session: session.map(str::to_owned), scope, depth })
    };
    Ok(threads.iter().filter_map(change).collect())
}

/// The end of the chain that starts at `id`, and its length.
fn top<'a>(id: &'a str, above: impl Fn(&str) -> Option<&'a str>) -> (&'a str, i64) {
    std::iter::successors(Some(id), |id| above(id)).take(MAX_DEPTH).zip(1..).last().unwrap_or((id, 1))
}

impl Change {
    pub fn apply(&self, connection: &Connection) -> Result<()> {
        for table in TABLES.iter().map(|table| table.name).chain(["_threads"]) {
            let mut update = connection.prepare_cached(&format!(
                "UPDATE {table} SET session_id = coalesce(?2, session_id), scope = iif(scope IS NULL, NULL, coalesce(?3, scope))
                 WHERE file = ?1 AND line >= ?4 AND (session_id <> ?2 OR scope <> ?3)"
            ))?;
            update.execute(params![self.file, self.session, self.scope, self.from_line])?;
        }
        let mut update = connection.prepare_cached("UPDATE _threads SET depth = ? WHERE file = ?")?;
        update.execute(params![self.depth, self.file])?;
        Ok(())
    }
}
