//! A change of status as edits to one record's text. Every other byte of the file stays.

use anyhow::{Context, Result, bail, ensure};
use jiff::civil::Date;

use super::compose::{Text, header_date, quoted_within};
use super::store::Record;
use crate::author::one_line;
use crate::formats::header::Field;
use crate::formats::markdown;
use crate::formats::observation::{Dialect, Layout, Marker, Observation, Status, log, note};
use crate::formats::{Problem, quote};
use crate::rules::observation::is_no_event;

const NOT_BY_LINES: &str = "its fields are written in a form that cannot be changed line by line; edit it by hand";

/// The fields to change. What is `None` stays, unless the new status needs otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub status: Option<Status>,
    pub resolution: Option<String>,
    pub parked_until: Option<String>,
    pub reference: Option<String>,
}

/// What becomes of one field.
enum Edit {
    /// Written as it is.
    Word(String),
    /// Quoted in a header, and folded onto one line after a label.
    Prose(String),
    Clear,
}

/// The record in these bytes of its file.
pub fn read(record: &Record, bytes: &[u8]) -> Result<Observation> {
    if record.place.dialect != Dialect::Log {
        return Ok(note::parse(record.place.name(), bytes));
    }
    let mut log = log::parse(bytes);
    Ok(log.entries.swap_remove(record.index_in(&log)?).observation)
}

impl Change {
    /// The file's bytes with this change made to the record.
    pub(super) fn apply(&self, record: &Record, bytes: &[u8], today: Date) -> Result<Vec<u8>> {
        let (before, dialect) = (read(record, bytes)?, record.place.dialect);
        let status = self.status.unwrap_or(before.status);
        self.ensure_allowed(&before, status, dialect)?;
        let edits = self.edits(&before, status, dialect, today);
        let mut bytes = bytes.to_vec();
        for (name, edit) in &edits {
            bytes = edit_field(&Text::of(&bytes)?, &read(record, &bytes)?, dialect, name, edit)?;
        }
        let after = read(record, &bytes)?;
        let others = |observation: &Observation| -> Vec<_> {
            let is_edited = |field: &&Field| edits.iter().any(|(name, _)| field.name == Some(name));
            observation
                .fields
                .0
                .iter()
                .filter(|field| !is_edited(field))
                .map(|field| (field.key.clone(), field.value.clone()))
                .collect()
        };
        let is_sound = |problem: &Problem| before.problems.iter().any(|old| old.code == problem.code);
        let is_as_asked =
            after.status == status && others(&after) == others(&before) && after.problems.iter().all(is_sound);
        ensure!(is_as_asked, NOT_BY_LINES);
        Ok(bytes)
    }

    fn ensure_allowed(&self, before: &Observation, status: Status, dialect: Dialect) -> Result<()> {
        let given =
            [("resolution", &self.resolution), ("parked-until", &self.parked_until), ("reference", &self.reference)];
        for (name, text) in given {
            ensure!(text.as_ref().is_none_or(|text| !text.trim().is_empty()), "--{name} is empty");
        }
        ensure!(self.parked_until.is_none() || status == Status::Parked, "--parked-until goes with --status parked");
        ensure!(
            self.resolution.is_none() || status != Status::Open,
            "an open entry has no resolution: it goes with another --status"
        );
        // The reason for an earlier decision is none for this one.
        let lacks_resolution = self.resolution.is_none() && (before.resolution.is_none() || status != before.status);
        match status {
            _ if self.status.is_none() && self.parked_until.is_none() => {}
            Status::Parked if dialect == Dialect::Log => {
                bail!("a log has no `parked`: leave the entry open, or decline it")
            }
            Status::Parked => match self.parked_until.clone().or_else(|| before.text("parked_until").map(String::from))
            {
                None => bail!("a parked entry needs `parked_until`: name the event with --parked-until"),
                Some(text) if is_no_event(&text) => {
                    bail!(
                        "`parked_until` {} is not an event: name a release, a fix or a date, or decline it",
                        quote(&text)
                    )
                }
                Some(_) => {}
            },
            Status::Open => {}
            Status::Actioned if dialect != Dialect::Observer => {}
            _ => ensure!(
                !lacks_resolution,
                "an entry that is {} needs a `resolution`: give it with --resolution",
                status.name()
            ),
        }
        Ok(())
    }

    fn edits(&self, before: &Observation, status: Status, dialect: Dialect, today: Date) -> Vec<(&'static str, Edit)> {
        // Schema's `resolved` is the day on which the status left `open`, so parking counts.
        let is_dated = status.is_resolved() || (status == Status::Parked && dialect == Dialect::Schema);
        let is_unread =
            before.text("status").is_none() || before.problems.iter().any(|problem| problem.code == "unknown-status");
        let is_new = self.status.is_some() && (status != before.status || is_unread);
        let prose = |text: &Option<String>| text.clone().map(Edit::Prose);
        let is_marker = before.layout == Layout::Labels;
        let written = match before.layout {
            Layout::Header => is_new.then(|| status.name().into()),
            Layout::Labels => (is_new || self.resolution.is_some()).then(|| {
                let old = before.text("status").unwrap_or_default();
                let aside =
                    if is_new { today.to_string() } else { Marker::of(&old).map_or("", |old| old.aside).into() };
                marker(status, &aside, self.resolution.as_ref())
            }),
        };
        let resolved = match self.status {
            Some(_) if !is_dated || (is_marker && is_new) => Some(Edit::Clear),
            Some(_) if !is_marker && (is_new || before.text("resolved").is_none()) => {
                Some(Edit::Word(header_date(dialect, today)))
            }
            _ => None,
        };
        let is_unparked = self.status.is_some_and(|status| status != Status::Parked);
        let edits = [
            ("status", written.map(Edit::Word)),
            ("parked_until", if is_unparked { Some(Edit::Clear) } else { prose(&self.parked_until) }),
            ("resolved", resolved),
            ("resolution", prose(&self.resolution).filter(|_| !is_marker || !status.is_resolved())),
            ("reference", prose(&self.reference)),
        ];
        edits.into_iter().filter_map(|(name, edit)| Some((name, edit?))).collect()
    }
}

/// `ACTIONED (2026-07-20) — reason`.
fn marker(status: Status, aside: &str, resolution: Option<&String>) -> String {
    let mut marker = status.name().to_uppercase();
    if status.is_resolved() {
        marker.extend((!aside.is_empty()).then(|| format!(" ({})", one_line(aside))));
        marker.extend(resolution.map(|text| format!(" — {}", one_line(text))));
    }
    marker
}

fn edit_field(
    text: &Text<'_>,
    observation: &Observation,
    dialect: Dialect,
    name: &str,
    edit: &Edit,
) -> Result<Vec<u8>> {
    let (field, in_header) = (observation.fields.get(name), observation.layout == Layout::Header);
    let old = field.and_then(|field| field.value.text());
    let value = match (edit, field) {
        (Edit::Prose(new), _) if old.as_deref() == Some(new) => return text.splice(0..0, ""),
        (Edit::Prose(new), _) if in_header => quoted_within(new, |character| text.0.encode(character).is_some()),
        (Edit::Prose(new), _) => one_line(new),
        (Edit::Word(new), _) => new.clone(),
        // Observer's template keeps its keys, blank. The schema has no null.
        (Edit::Clear, Some(field)) if !in_header || dialect == Dialect::Schema => return remove(text, field),
        (Edit::Clear, Some(field)) if old.is_some() => return text.splice(field.value_bytes.clone(), ""),
        (Edit::Clear, _) => return text.splice(0..0, ""),
    };
    match field {
        Some(field) => text.splice(field.value_bytes.clone(), &format!(" {value}")),
        None if in_header => add_to_header(text, observation, &format!("{name}: {value}")),
        None => add_label(text, observation, name, &value),
    }
}

/// A comment on the field's line stays, on a line of its own.
fn remove(text: &Text<'_>, field: &Field) -> Result<Vec<u8>> {
    let (span, all) = (&field.span.bytes, &*text.0.text);
    let comment = all[field.value_bytes.end..span.end].trim_start();
    if !comment.is_empty() {
        return text.splice(span.start..span.end - comment.len(), "");
    }
    let end = end_of_line(all, span.end);
    text.splice(span.start..all.len().min(end + text.line_ending(end).len()), "")
}

/// Below the last field of the first header, and indented as the first is.
fn add_to_header(text: &Text<'_>, observation: &Observation, line: &str) -> Result<Vec<u8>> {
    let first = observation.fields.0.first().context(NOT_BY_LINES)?;
    let stacked = observation.problems.iter().find(|problem| problem.code == "stacked-headers");
    let in_first = |field: &&Field| stacked.is_none_or(|second| field.span.line < second.line);
    let end = observation.fields.0.iter().rfind(in_first).unwrap_or(first).span.bytes.end;
    let indent: String = text.0.text[first.span.bytes.start..].chars().take_while(|c| *c == ' ').collect();
    text.splice(end..end, &format!("\n{indent}{line}"))
}

/// Below the status, which itself goes above the other fields, or below the heading.
fn add_label(text: &Text<'_>, observation: &Observation, name: &str, value: &str) -> Result<Vec<u8>> {
    let label = match name {
        "status" => "Status",
        "parked_until" => "Parked until",
        "resolution" => "Resolution",
        _ => "Reference file",
    };
    let (all, line) = (&*text.0.text, format!("**{label}:** {value}"));
    if let Some(status) = observation.fields.get("status") {
        let end = end_of_line(all, status.span.bytes.end);
        return text.splice(end..end, &format!("\n{line}"));
    }
    let lines = markdown::lines(all);
    let heading = lines.get(observation.line as usize - 1).filter(|line| line.heading().is_some());
    match (observation.fields.0.first(), heading) {
        (Some(first), _) => text.splice(first.span.bytes.start..first.span.bytes.start, &format!("{line}\n")),
        (None, Some(heading)) => {
            // With no blank line between them, the text below would be read as part of the value.
            let touches = lines.get(observation.line as usize).is_some_and(|next| !next.text.trim().is_empty());
            let end = heading.span().bytes.end;
            text.splice(end..end, &format!("\n\n{line}{}", if touches { "\n" } else { "" }))
        }
        (None, None) => text.splice(0..0, &format!("{line}\n\n")),
    }
}

fn end_of_line(text: &str, from: usize) -> usize {
    text[from..].find(['\r', '\n']).map_or(text.len(), |offset| from + offset)
}
