//! Parents, cycles, and digests towards other files. A link leads only to an indexed trace.
//!
//! A verdict depends on one other file and not on that file's verdicts, so a change reaches its
//! children and no further. Only the search for cycles follows a chain.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::clear_problems;
use crate::cache::batch::FileId;
use crate::cache::kind::add_problem;
use crate::checks::trace::integrity::{self, Claim, Target};
use crate::checks::trace::parents;
use crate::formats::{Problem, Severity, cap_problems};
use crate::records::show::column;

const RULE: &str = "trace-links";
const CYCLE_RULE: &str = "trace-cycles";

#[derive(Default)]
pub struct Changes {
    files: BTreeSet<FileId>,
    /// The paths and addresses of those files, before and after.
    keys: HashSet<String>,
}

impl Changes {
    pub fn note(&mut self, connection: &Connection, file: FileId) -> Result<()> {
        let sql = "SELECT path FROM _traces WHERE file = ?1 UNION ALL SELECT address FROM _traces WHERE file = ?1";
        self.keys.extend(column::<String>(connection, sql, [file])?);
        self.files.insert(file);
        Ok(())
    }

    pub fn refresh(&mut self, connection: &Connection) -> Result<()> {
        if self.files.is_empty() {
            return Ok(());
        }
        let linking = include_str!("sql/linking_to.sql");
        for key in &self.keys {
            self.files.extend(column::<FileId>(connection, linking, [key])?);
        }
        for &file in &self.files {
            clear_problems(connection, RULE, file)?;
            follow(connection, file)?;
        }
        // A new cycle passes through a changed trace, and any old one may have been broken.
        self.files.extend(column::<FileId>(connection, "SELECT file FROM _problems WHERE rule = ?", [CYCLE_RULE])?);
        connection.prepare_cached("DELETE FROM _problems WHERE rule = ?")?.execute([CYCLE_RULE])?;
        report_cycles(connection, self.files.iter().copied())
    }
}

pub fn build(connection: &Connection) -> Result<()> {
    let linking = include_str!("sql/linking.sql");
    let files = column::<FileId>(connection, linking, [])?;
    files.iter().try_for_each(|&file| follow(connection, file))?;
    report_cycles(connection, files)
}

/// Resolves every link of one trace.
fn follow(connection: &Connection, file: FileId) -> Result<()> {
    let mut problems = judge_digests(connection, file)?;
    problems.extend(find_parent(connection, file)?);
    cap_problems(&mut problems);
    problems.iter().try_for_each(|problem| add_problem(connection, RULE, file, problem))
}

fn find_parent(connection: &Connection, file: FileId) -> Result<Option<Problem>> {
    let sql = include_str!("sql/parent_link.sql");
    type Row = (String, String, Option<String>, u32, Option<String>, Option<String>);
    let row = connection.prepare_cached(sql)?.query_row([file], |row| Row::try_from(row)).optional()?;
    let Some((path, written, key, line, absence, before)) = row else { return Ok(None) };
    let parent = key.map(|key| find(connection, &key)).transpose()?.flatten().map(|(path, _)| path);
    if parent != before {
        connection.prepare_cached("UPDATE _traces SET parent_path = ? WHERE file = ?")?.execute((&parent, file))?;
    }
    let severity = |name: String| if name == Severity::Error.name() { Severity::Error } else { Severity::Warning };
    Ok(absence.filter(|_| parent.is_none()).map(|name| parents::missing(&path, &written, line, severity(name))))
}

fn judge_digests(connection: &Connection, file: FileId) -> Result<Vec<Problem>> {
    let sql = include_str!("sql/linked_digests.sql");
    type Row = (u32, String, String, String, bool, String, String);
    let rows: rusqlite::Result<Vec<Row>> =
        connection.prepare_cached(sql)?.query_map([file], |row| row.try_into())?.collect();
    let mut problems = Vec::new();
    for (line, method, towards, declared, legacy, key, before) in rows? {
        let claim = Claim { line, method: &method, towards: &towards, declared: &declared, legacy };
        let (verdict, problem) = integrity::judge(&claim, find(connection, &key)?.map(|(_, target)| target).as_ref());
        problems.extend(problem);
        if verdict.name() != before {
            let update = "UPDATE _trace_digests SET verdict = ? WHERE file = ? AND line = ?";
            connection.prepare_cached(update)?.execute((verdict.name(), file, line))?;
        }
    }
    Ok(problems)
}

/// The trace at a path or address. Of two repositories with one name, the first by path is meant.
fn find(connection: &Connection, key: &str) -> rusqlite::Result<Option<(String, Target)>> {
    let sql = if key.contains("::") {
        "SELECT path, v1, seal, sealed FROM _traces WHERE address = ?1 OR path = ?1 ORDER BY path LIMIT 1"
    } else {
        "SELECT path, v1, seal, sealed FROM _traces WHERE path = ?"
    };
    let mut select = connection.prepare_cached(sql)?;
    let found = select
        .query_row([key], |row| Ok((row.get(0)?, Target { v1: row.get(1)?, seal: row.get(2)?, sealed: row.get(3)? })));
    found.optional()
}

fn report_cycles(connection: &Connection, starts: impl IntoIterator<Item = FileId>) -> Result<()> {
    let mut parent = connection
        .prepare_cached("SELECT p.file FROM _traces t JOIN _traces p ON p.path = t.parent_path WHERE t.file = ?")?;
    let mut link = connection.prepare_cached("SELECT parent_raw, parent_line FROM _traces WHERE file = ?")?;
    for cycle in parents::cycles(starts, |&file| parent.query_row([file], |row| row.get(0)).optional())? {
        for &file in &cycle {
            let (written, line): (String, u32) = link.query_row([file], |row| row.try_into())?;
            add_problem(connection, CYCLE_RULE, file, &parents::in_cycle(&written, line, cycle.len()))?;
        }
    }
    Ok(())
}
