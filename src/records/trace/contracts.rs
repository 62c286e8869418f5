//! Validity under the workspace's own schema files. Traces are validated again from their stored
//! bodies, so a changed schema opens no other file.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use rusqlite::Connection;

use super::clear_problems;
use crate::cache::batch::FileId;
use crate::cache::kind::add_problem;
use crate::checks::trace::contract::{self, Subject};
use crate::checks::trace::schemas::{Definition, Schemas};
use crate::formats::trace::finding;
use crate::formats::trace::outline::Outline;
use crate::formats::{Problem, Span};
use crate::records::show::column;

pub const RULE: &str = "trace-contract";

#[derive(Default)]
pub struct Changes {
    /// The ids of the schema files that came, changed or went.
    schemas: HashSet<String>,
    /// The other traces that did.
    files: BTreeSet<FileId>,
}

impl Changes {
    pub fn note(&mut self, connection: &Connection, file: FileId) -> Result<()> {
        let sql = "SELECT schema FROM _traces WHERE file = ? AND is_schema AND schema IS NOT NULL";
        self.schemas.extend(column::<String>(connection, sql, [file])?);
        self.files.insert(file);
        Ok(())
    }

    pub fn refresh(&mut self, connection: &Connection) -> Result<()> {
        if self.files.is_empty() {
            return Ok(());
        }
        let mut schemas = load(connection)?;
        let mut files = users(connection, &schemas, self.schemas.iter().map(String::as_str))?;
        files.append(&mut self.files);
        validate(connection, &mut schemas, &files)
    }
}

/// Reading has applied the built-in rules, which leaves the traces that a schema file governs.
pub fn build(connection: &Connection) -> Result<()> {
    let mut schemas = load(connection)?;
    let files = users(connection, &schemas, schemas.ids())?;
    validate(connection, &mut schemas, &files)
}

fn load(connection: &Connection) -> Result<Schemas> {
    let sql = "SELECT schema, path, parent_schema, contract FROM _trace_schemas CROSS JOIN _traces USING (file)";
    let mut select = connection.prepare_cached(sql)?;
    let mut rows = select.query([])?;
    let mut schemas = Schemas::default();
    while let Some(row) = rows.next()? {
        let contract = row.get_ref(3)?.as_str_or_null()?.map(serde_json::from_str).transpose()?;
        schemas.add(row.get(0)?, row.get(1)?, Definition { parent: row.get(2)?, contract });
    }
    Ok(schemas)
}

/// The traces of these schemas and of their heirs.
fn users<'a>(
    connection: &Connection,
    schemas: &'a Schemas,
    ids: impl IntoIterator<Item = &'a str>,
) -> Result<BTreeSet<FileId>> {
    let mut files = BTreeSet::new();
    for id in schemas.with_heirs(ids) {
        files.extend(column::<FileId>(connection, "SELECT file FROM _traces WHERE schema = ?", [id])?);
    }
    Ok(files)
}

fn validate(connection: &Connection, schemas: &mut Schemas, files: &BTreeSet<FileId>) -> Result<()> {
    let mut found = Vec::new();
    for &file in files {
        clear_problems(connection, RULE, file)?;
        found.push((file, problems(connection, schemas, file)?));
    }
    // Added last: in a first build `_problems` may have no index yet, and each delete would scan them.
    for (file, problems) in found {
        problems.iter().try_for_each(|problem| add_problem(connection, RULE, file, problem))?;
    }
    Ok(())
}

/// Validates one trace, and records whether it is a finding.
fn problems(connection: &Connection, schemas: &mut Schemas, file: FileId) -> Result<Vec<Problem>> {
    let mut select = connection.prepare_cached(include_str!("sql/contract_subject.sql"))?;
    let mut rows = select.query([file])?;
    let Some(row) = rows.next()? else { return Ok(Vec::new()) };
    let text = |index| -> Result<&str> { Ok(row.get_ref(index)?.as_str()?) };
    let (path, body_line) = (text(0)?, row.get(3)?);
    let rules = schemas.rules(text(1)?, path);
    let envelope = serde_json::from_str(text(2)?)?;
    let outline = Outline::parse(text(4)?, &Span { line: body_line, bytes: 0..0 });
    let problems = contract::check(&Subject { path, envelope: &envelope, outline: &outline, body_line }, &rules);
    drop(rows);
    connection
        .prepare_cached("UPDATE _traces SET is_finding = ?2 WHERE file = ?1 AND is_finding <> ?2")?
        .execute((file, rules.inherits(finding::SCHEMA)))?;
    Ok(problems)
}
