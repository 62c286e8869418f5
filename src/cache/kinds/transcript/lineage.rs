//! Codex threads name only their own parent. Following those links gives each its root session, and
//! the family of forks within which equal content is a copy.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use rusqlite::{Connection, params};

use super::copies::TABLES;
use crate::cache::batch::FileId;
use crate::formats::transcript::Identity;

/// Far deeper than agents nest. It ends the walk where links form a circle.
const DEEPEST: usize = 1000;

const LINKED: &str = "
    SELECT t.file, t.thread, t.parent, t.origin, t.session_id, t.scope
    FROM _threads t JOIN _files f ON f.id = t.file WHERE t.origin IS NOT NULL ORDER BY f.path";

/// The session and scope that a file's rows have to be given.
pub struct Change {
    pub file: FileId,
    session: String,
    scope: i64,
}

struct Thread {
    file: FileId,
    id: String,
    parent: Option<String>,
    origin: String,
    session: String,
    scope: i64,
}

/// `grown` are files that may have new rows, which carry what the file alone could tell.
pub fn changes(connection: &Connection, grown: &BTreeSet<FileId>) -> Result<Vec<Change>> {
    let mut select = connection.prepare_cached(LINKED)?;
    let threads = select.query_map([], |row| {
        let (file, id, parent, origin, session, scope) = row.try_into()?;
        Ok(Thread { file, id, parent, origin, session, scope })
    })?;
    let threads: Vec<Thread> = threads.collect::<Result<_, _>>()?;
    let by_id: HashMap<&str, &Thread> = threads.iter().map(|thread| (thread.id.as_str(), thread)).collect();
    let change = |thread: &Thread| {
        let first_session = thread.parent.as_deref().unwrap_or(&thread.id);
        let session = match &thread.parent {
            Some(parent) => top(parent, |id| by_id.get(id)?.parent.as_deref()),
            None => first_session,
        };
        let family = top(&thread.origin, |id| Some(&by_id.get(id)?.origin));
        let scope = Identity::hash(0, &[family]);
        let moved = session != thread.session || scope != thread.scope;
        let misread = grown.contains(&thread.file) && (session != first_session || family != thread.origin);
        (moved || misread).then(|| Change { file: thread.file, session: session.to_owned(), scope })
    };
    Ok(threads.iter().filter_map(change).collect())
}

fn top<'a>(id: &'a str, above: impl Fn(&str) -> Option<&'a str>) -> &'a str {
    std::iter::successors(Some(id), |id| above(id)).take(DEEPEST).last().unwrap_or(id)
}

impl Change {
    pub fn apply(&self, connection: &Connection) -> Result<()> {
        for table in TABLES.iter().chain(&["_threads"]) {
            let mut update = connection.prepare_cached(&format!(
                "UPDATE {table} SET session_id = ?2, scope = iif(scope IS NULL, NULL, ?3)
                 WHERE file = ?1 AND (session_id <> ?2 OR scope <> ?3)"
            ))?;
            update.execute(params![self.file, self.session, self.scope])?;
        }
        Ok(())
    }
}
