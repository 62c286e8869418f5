//! The rows of one observation.

use super::Placement;
use crate::cache::batch::{Article, Batch, Cell, Document, row};
use crate::cache::kind::Source;
use crate::formats::observation::{Dialect, Observation, log, rule};
use crate::formats::proposal_key;
use crate::records::Class;
use crate::text::TermCounts;

pub fn add(source: &Source<'_>, observation: &Observation, dialect: Dialect, batch: &mut Batch) {
    let (file, entry) = (source.file, source.entry);
    let reference = &dialect.reference(&entry.path, observation.line);
    let (label, status) = (observation.id(), observation.status.name());
    let [date, resolved] = [observation.date, observation.resolved].map(|date| date.map(|date| date.to_string()));
    let id = batch.article(&Article {
        class: Class::Observation.into(),
        reference,
        line: observation.line,
        title: observation.title.as_deref(),
        names: &names(observation),
        time: date.as_deref(),
        status: Some(status),
        head: &observation.head,
        body: &observation.body.text,
        body_line: observation.body.line,
    });
    let terms = TermCounts::of(observation.title.as_deref().unwrap_or_default(), &observation.body.text).to_bytes();
    row!(batch, "INSERT INTO _article_terms (id, terms) VALUES (?, ?)", id, Cell::Blob(&terms));
    let placement = Placement::of(&entry.folder);
    let (closed_on, closed_on_source) = closing(observation, dialect, entry.name()).unzip();
    row!(
        batch,
        include_str!("sql/insert_observation.sql"),
        id,
        file,
        status,
        &date,
        &closed_on,
        closed_on_source,
        &resolved,
        placement.is_archive,
        dialect.name(),
        observation.number,
        &label,
        &observation.kind(),
        observation.line,
        placement.store,
        &*entry.folder.project,
        observation.text("area").as_deref(),
        reference,
        &entry.path,
        &observation.title,
    );
    add_details(id, observation, batch);
    for target in &observation.targets {
        let sql =
            "INSERT INTO _observation_targets (file, line, ref, target, kind, skill_key) VALUES (?, ?, ?, ?, ?, ?)";
        row!(batch, sql, file, target.line, reference, &target.text, target.kind.name(), &target.skill_key);
    }
    for skill in &observation.proposals {
        row!(
            batch,
            "INSERT INTO _observation_proposals (file, ref, skill, skill_key) VALUES (?, ?, ?, ?)",
            file,
            reference,
            skill,
            &proposal_key(skill)
        );
    }
}

/// The id as it is cited, padded and bare.
fn names(observation: &Observation) -> String {
    match observation.number {
        Some(number @ ..1000) => format!("{number:04} {number}"),
        _ => observation.id().unwrap_or_default(),
    }
}

/// The best date known for the closing, and where it comes from.
fn closing(observation: &Observation, dialect: Dialect, file_name: &str) -> Option<(String, &'static str)> {
    let archived_on = if dialect == Dialect::Log { log::archived_on(file_name) } else { None };
    let dates = [(observation.resolved, "resolved"), (observation.remarked, "status"), (archived_on, "archive")];
    let best = dates.into_iter().find_map(|(date, source)| Some((date?.to_string(), source)));
    best.filter(|_| observation.status.is_resolved())
}

fn add_details(id: Document, observation: &Observation, batch: &mut Batch) {
    // `substr` counts from 1.
    let [issue, improvement, principle] =
        observation.parts().map(|part| part.map(|part| (part.start + 1, part.len())).unzip());
    row!(
        batch,
        include_str!("sql/insert_observation_details.sql"),
        id,
        observation.text("status").as_deref(),
        &observation.resolution,
        observation.text("parked_until").as_deref(),
        observation.text("reference").as_deref(),
        observation.text("reference").as_deref().and_then(rule::named_in),
        observation.text("siblings_checked").as_deref(),
        observation.text("session_context").as_deref(),
        issue.0,
        issue.1,
        improvement.0,
        improvement.1,
        principle.0,
        principle.1,
        &observation.fields.json(),
    );
}
