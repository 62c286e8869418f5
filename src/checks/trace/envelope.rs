//! What the root schema asks of every envelope. No schema can weaken it.

use std::collections::HashMap;

use crate::formats::trace::envelope::{Block, Envelope, HEADING, created_at};
use crate::formats::trace::{Trace, is_schema, lineage, link};
use crate::formats::{Problem, quote};

pub fn check(path: &str, trace: &Trace<'_>, problems: &mut Vec<Problem>) {
    let Some(envelope) = &trace.envelope else {
        let message = format!("there is no `# {HEADING}`, so the trace has no schema and no parent");
        return problems.push(Problem::warning(1, "no-envelope", message));
    };
    // These were right when they were written: one line says so, not one for each field they lack.
    if envelope.is_flat() || !envelope.has_heading {
        let form = if envelope.has_heading { "is in the old flat form" } else { "has no heading" };
        let problem = Problem::warning(envelope.line, "old-envelope", format!("the envelope {form}"));
        let hint = format!("write `# {HEADING}`, `Envelope Schema` and a `Current` block");
        return problems.push(problem.hint(hint));
    }
    check_required(envelope, problems);
    check_values(envelope, problems);
    if trace.entries().is_empty() {
        let line = trace.footer.as_ref().map_or(1, |footer| footer.heading.line);
        problems.push(Problem::warning(line, "unsealed", "the trace has no digest").hint("run `obs seal` on it"));
    }
    if let Some(id) = trace.schema().filter(|id| is_schema(path) && link::file_name(path) != format!("{id}.schema.md"))
    {
        let problem = Problem::warning(1, "file-name", format!("the file defines {} under another name", quote(id)));
        problems.push(problem.hint("name a schema file `<schema id>.schema.md`"));
    }
}

fn check_required(envelope: &Envelope, problems: &mut Vec<Problem>) {
    let missing = |line, place: &str, name: &str| {
        Problem::error(line, "envelope-field", format!("{place} has no `{name}`")).hint(format!("add `- {name}: …`"))
    };
    if envelope.get(Block::Top, "Envelope Schema").is_none() {
        problems.push(missing(envelope.line, "the envelope", "Envelope Schema"));
    }
    match envelope.block(Block::Current) {
        Some(line) => {
            let absent = ["Current Schema", "Created At"].into_iter().filter(|name| envelope.current(name).is_none());
            problems.extend(absent.map(|name| missing(line, "`Current`", name)));
        }
        None => problems.push(
            Problem::error(envelope.line, "envelope-field", "the envelope has no `Current` block")
                .hint("add `- Current`, with `Current Schema` and `Created At` under it"),
        ),
    }
    let Some(line) = envelope.block(Block::Parent) else { return };
    if envelope.parent("Parent Schema").is_none() {
        problems.push(missing(line, "`Parent`", "Parent Schema"));
    }
    if envelope.trace().is_none_or(|field| link::target(&field.value).is_empty()) {
        problems.push(missing(line, "`Parent`", "Trace"));
    }
    // Root requires it, but published files go without, and the edge is whole all the same.
    if envelope.parent("Origin").is_none() {
        let problem = Problem::warning(line, "envelope-field", "`Parent` has no `Origin`");
        problems.push(problem.hint("add `- Origin:` with `- [relative](path)` under it"));
    }
}

fn check_values(envelope: &Envelope, problems: &mut Vec<Problem>) {
    let mut first_lines = HashMap::new();
    for (name, field) in envelope.qualified().filter(|(_, field)| !field.value.is_empty()) {
        let (line, value) = (field.span.line, field.value.as_str());
        match &*field.name {
            "Created At" => problems.extend(check_time(&name, value, line)),
            "Envelope Schema" | "Parent Schema" | "Current Schema" => problems.extend(check_schema(&name, value, line)),
            "Trace" | "Parent Trace" => problems.extend(check_link(value, line)),
            _ => continue,
        }
        if let Some(first) = first_lines.get(&name) {
            let message = format!("`{name}` is given twice; the one on line {first} was read");
            problems.push(Problem::error(line, "envelope-syntax", message));
        } else {
            first_lines.insert(name, line);
        }
    }
}

fn check_time(name: &str, written: &str, line: u32) -> Option<Problem> {
    let problem = |cause: &str| Problem::error(line, "created-at", format!("`{name}` {} {cause}", quote(written)));
    match created_at(written) {
        Ok(time) if time == written => None,
        Ok(time) => Some(problem("is not written `YYYY-MM-DD hh:mm:ss`").hint(format!("write `{time}`"))),
        Err(cause) => Some(problem(&cause.to_string()).hint("write it as `YYYY-MM-DD hh:mm:ss`, in UTC")),
    }
}

fn check_schema(name: &str, written: &str, line: u32) -> Option<Problem> {
    let id = link::schema_id(written);
    let linked = lineage::strip_suffix(link::file_name(link::split(written)?.1), ".schema.md")?;
    let message = || format!("`{name}` says {} but links to the file of {}", quote(id), quote(linked));
    (linked != id).then(|| Problem::warning(line, "schema-link", message()).hint("the link's text is what counts"))
}

fn check_link(written: &str, line: u32) -> Option<Problem> {
    let target = link::target(written);
    let (before, within) = target.split_once("::").filter(|_| !target.contains("://"))?;
    let (_, repository) = before.rsplit_once('/')?;
    let message = format!("`Trace` has folders in front of the repository's name: {}", quote(target));
    Some(Problem::warning(line, "malformed-link", message).hint(format!("write `{repository}::{within}`")))
}
