//! Traces as rows.
//!
//! Reading a file stores what it says by itself, and holds it against the built-in rules of its
//! schema. Its parent, its digests towards other files, and the workspace's own schemas are for
//! [`Changes`].

mod contracts;
pub mod files;
mod links;
pub mod show;

use std::cell::RefCell;

use anyhow::Result;
use rusqlite::Connection;

use crate::cache::article;
use crate::cache::batch::{Article, Batch, Document, FileId, INSERT_PROBLEM, row};
use crate::cache::kind::{Derived, IndexedText, Part, Reader, RecordKind, Source, Verdict};
use crate::checks::trace::contract::{self, EnvelopeFields, Subject};
use crate::checks::trace::integrity::{self, Claim, Target};
use crate::checks::trace::schemas::Schemas;
use crate::checks::trace::{self as checks, parents};
use crate::formats::trace::finding::{self, Finding};
use crate::formats::trace::link::{self, Destination};
use crate::formats::trace::{self, Trace, envelope, lineage};
use crate::formats::{Problem, Severity, markdown};
use crate::records::{Class, Kind};
use crate::workspace::{Entry, Workspace};
pub use files::LOOKS_FOR;

const FORGET: &[&str] = &[
    "DELETE FROM _traces WHERE file = ?1",
    "DELETE FROM _trace_details WHERE file = ?1",
    "DELETE FROM _trace_schemas WHERE file = ?1",
    "DELETE FROM _trace_sections WHERE file = ?1",
    "DELETE FROM _trace_fields WHERE file = ?1",
    "DELETE FROM _trace_digests WHERE file = ?1",
];

pub struct Traces;

impl RecordKind for Traces {
    fn reader(&self, _: &Entry) -> Reader {
        Reader::Whole { max_bytes: markdown::MAX_BYTES, parse: read }
    }

    fn forget(&self) -> Vec<&'static str> {
        [FORGET, article::FORGET].concat()
    }

    fn indexed_texts(&self, connection: &Connection, part: Part, each: IndexedText<'_>) -> Result<()> {
        article::indexed_texts(connection, part, each)
    }

    fn derived(&self, _: &Workspace) -> Option<Box<dyn Derived>> {
        Some(Box::<Changes>::default())
    }
}

fn read(source: &Source<'_>, bytes: &[u8], batch: &mut Batch) -> Verdict {
    let (file, path) = (source.file, source.entry.path.as_str());
    let trace = trace::parse(bytes);
    if source.entry.role.is(&files::ARTIFACT) && trace.envelope.is_none() {
        return Verdict::Other;
    }
    let fields = contract::envelope_fields(trace.envelope.as_ref());
    let is_finding = add_contract(source, &trace, &fields, batch);
    add_trace(source, &trace, is_finding, batch);
    add_details(file, &trace, &fields, batch);
    add_outline(file, &trace, batch);
    let mut problems = checks::check(path, &trace);
    problems.extend(add_digests(source, &trace, batch));
    problems.into_iter().for_each(|problem| batch.problem(&problem.in_file(&source.entry.path)));
    Verdict::Records
}

/// A file's path within its repository.
pub fn path_in_project(entry: &Entry) -> String {
    let folder = entry.folder.location.strip_prefix(&entry.folder.project_root).unwrap_or(&entry.folder.location);
    let folders = folder.iter().map(|name| name.to_string_lossy() + "/");
    folders.chain([entry.name().into()]).collect()
}

fn add_trace(source: &Source<'_>, trace: &Trace<'_>, is_finding: bool, batch: &mut Batch) {
    let (entry, within) = (source.entry, path_in_project(source.entry));
    let created_at = trace.current("Created At").and_then(|written| envelope::created_at(written).ok());
    let id = add_article(entry, trace, created_at.as_deref(), batch);
    let parent = trace.parent_link().map(|target| Destination::of(&entry.path, target));
    let target = Target::of(trace);
    row!(
        batch,
        include_str!("sql/insert_trace.sql"),
        source.file,
        id,
        &entry.path,
        &*entry.folder.project,
        &link::address(&entry.folder.project, &within),
        trace.schema(),
        trace::is_schema(&entry.path),
        is_finding,
        trace.outline.title(),
        trace.current("Status"),
        &created_at,
        lineage::label(entry.name()),
        trace.parent_link(),
        parent.as_ref().and_then(Destination::key),
        trace.envelope.as_ref().and_then(|envelope| envelope.trace()).map(|field| field.span.line),
        parents::absence(trace, &entry.path, &within).map(Severity::name),
        &target.v1,
        &target.seal,
        target.sealed,
    );
}

fn add_article(entry: &Entry, trace: &Trace<'_>, time: Option<&str>, batch: &mut Batch) -> Document {
    let stem = entry.name().split('.').next().unwrap_or_default();
    batch.article(&Article {
        class: Class::Trace.into(),
        reference: &entry.path,
        line: 1,
        title: trace.outline.title(),
        names: trace.schema().filter(|_| trace::is_schema(&entry.path)).unwrap_or(stem),
        time,
        status: trace.current("Status"),
        head: &head(trace),
        body: trace.text(&trace.body),
        body_line: trace.body.line,
    })
}

/// What is worth finding above the body, each piece on its own line. The parent's fields and the
/// links are left out: they would make every child a hit for its parent's title.
fn head(trace: &Trace<'_>) -> String {
    let Some(envelope) = &trace.envelope else { return String::new() };
    let above = markdown::lines(&trace.decoded.text[..trace.body.bytes.start]);
    let mut lines: Vec<&str> =
        above.iter().map(|line| if line.number < envelope.line { line.text } else { "" }).collect();
    lines.resize(lines.len().max(envelope.lines), "");
    for (_, field) in envelope.fields.iter().filter(|(block, _)| *block != envelope::Block::Parent) {
        let value = match &*field.name {
            "Envelope Schema" | "Created At" | "Parent Trace" | "Type" => continue,
            "Current Schema" | "Schema" => link::schema_id(&field.value),
            _ => trace.text(&field.span),
        };
        lines[field.span.line as usize - 1..].iter_mut().zip(value.lines()).for_each(|(line, text)| *line = text);
    }
    lines.join("\n").trim_end().into()
}

/// Stores a schema's contract, or holds any other trace against the built-in one. Says whether the
/// trace is a finding.
fn add_contract(source: &Source<'_>, trace: &Trace<'_>, fields: &EnvelopeFields, batch: &mut Batch) -> bool {
    thread_local! {
        static BUILT_IN: RefCell<Schemas> = RefCell::default();
    }
    let (file, path) = (source.file, source.entry.path.as_str());
    let Some(schema) = trace.schema().filter(|schema| !schema.is_empty()) else { return false };
    if trace::is_schema(path) {
        let contract = trace.contract.as_ref().and_then(|contract| serde_json::to_string(contract).ok());
        row!(
            batch,
            "INSERT INTO _trace_schemas (file, parent_schema, contract) VALUES (?, ?, ?)",
            file,
            trace.parent_schema(),
            &contract
        );
        return false;
    }
    let rules = BUILT_IN.with_borrow_mut(|schemas| schemas.rules(schema, path));
    let subject = Subject { path, envelope: fields, outline: &trace.outline, body_line: trace.body.line };
    for Problem { line, severity, code, message, hint } in &contract::check(&subject, &rules) {
        row!(batch, INSERT_PROBLEM, file, *line, severity.name(), *code, message, hint, contracts::RULE);
    }
    rules.inherits(finding::SCHEMA)
}

fn add_details(file: FileId, trace: &Trace<'_>, fields: &EnvelopeFields, batch: &mut Batch) {
    let Finding { finding_type, finding, triage, next_step } = &Finding::of(trace);
    row!(
        batch,
        include_str!("sql/insert_trace_details.sql"),
        file,
        trace.current("Summary"),
        trace.current("Authors"),
        finding_type,
        finding,
        triage,
        next_step,
        &serde_json::json!(fields).to_string(),
    );
}

fn add_outline(file: FileId, trace: &Trace<'_>, batch: &mut Batch) {
    /// Cutting a section out of the body costs the whole body, so many sections get copies.
    const MAX_CUT: usize = 100;
    let outline = &trace.outline;
    let copied = outline.sections().count() > MAX_CUT;
    for section in outline.sections() {
        let bytes = &section.body.bytes;
        let start = bytes.start.saturating_sub(trace.body.bytes.start) + 1;
        let copy = copied.then(|| trace.text(&section.body));
        let sql = "INSERT INTO _trace_sections (file, line, section, start, length, body) VALUES (?, ?, ?, ?, ?, ?)";
        row!(batch, sql, file, section.line, &section.text, start, bytes.len(), copy);
    }
    for found in &outline.fields {
        // The name is repeated in each row, so a monstrous heading must not be.
        let section = outline.section_of(found).map(|name| &name[..name.floor_char_boundary(256)]);
        let (field, sql) =
            (&found.field, "INSERT INTO _trace_fields (file, line, section, name, value) VALUES (?, ?, ?, ?, ?)");
        row!(batch, sql, file, field.span.line, section, &field.name, &field.value);
    }
}

/// Returns the problems of the digests whose target can never be indexed.
fn add_digests(source: &Source<'_>, trace: &Trace<'_>, batch: &mut Batch) -> Vec<Problem> {
    let mut problems = Vec::new();
    for entry in trace.entries() {
        let (line, method, declared) = (entry.line(), entry.method.as_str(), entry.declared());
        let (towards, legacy) = (entry.target().unwrap_or_default(), integrity::is_legacy(trace, entry));
        let own = integrity::own_verdict(trace, entry);
        let destination = own.is_none().then(|| Destination::of(&source.entry.path, towards));
        let key = destination.as_ref().and_then(Destination::key);
        let verdict = own.unwrap_or_else(|| {
            let (verdict, problem) = integrity::judge(&Claim { line, method, towards, declared, legacy }, None);
            problems.extend(problem.filter(|_| key.is_none()));
            verdict
        });
        let sql = include_str!("sql/insert_trace_digest.sql");
        row!(batch, sql, source.file, line, method, towards, declared, verdict.name(), key, legacy);
    }
    problems
}

#[derive(Default)]
struct Changes {
    links: links::Changes,
    contracts: contracts::Changes,
}

impl Derived for Changes {
    fn note(&mut self, connection: &Connection, part: Part) -> Result<()> {
        if part.kind == Kind::Trace.name() {
            self.links.note(connection, part.file)?;
            self.contracts.note(connection, part.file)?;
        }
        Ok(())
    }

    fn refresh(&mut self, connection: &Connection) -> Result<()> {
        self.links.refresh(connection)?;
        self.contracts.refresh(connection)
    }

    fn build(&mut self, connection: &Connection) -> Result<()> {
        contracts::build(connection)?;
        links::build(connection)
    }
}

/// Deletes what a rule found in a file.
fn clear_problems(connection: &Connection, rule: &str, file: FileId) -> rusqlite::Result<()> {
    connection.prepare_cached("DELETE FROM _problems WHERE rule = ? AND file = ?")?.execute((rule, file)).map(drop)
}
