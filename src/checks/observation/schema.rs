//! The Schema dialect's JSON Schema, and the rules that it states only in its descriptions.

use std::collections::HashSet;

use super::{date_spellings, id_mismatch, meant_key, missing, missing_resolution, misspelt, parking, status_spelling};
use crate::formats::Severity::Error;
use crate::formats::header::{Field, Value};
use crate::formats::observation::{Layout, Observation, Status};
use crate::formats::{Problem, quote};

const REQUIRED: [&str; 7] = ["id", "title", "status", "target", "siblings_checked", "area", "date"];
const OPTIONAL: [&str; 6] =
    ["proposes_skill", "session_context", "parked_until", "resolved", "resolution", "reference"];

pub fn check(observation: &Observation, problems: &mut Vec<Problem>) {
    // A log's entry has its id and title in its heading, and no types to get wrong.
    if observation.layout == Layout::Labels {
        problems.extend(missing(observation, &REQUIRED[2..], Error));
    } else {
        problems.extend(missing(observation, &REQUIRED, Error));
        problems.extend(observation.fields.0.iter().filter_map(|field| field_problem(observation, field)));
        problems.extend(status_spelling(observation, Error));
    }
    problems.extend(id_mismatch(observation));
    problems.extend(date_spellings(observation, Error));
    problems.extend(parking(observation, Error));
    if matches!(observation.status, Status::Declined | Status::Superseded) {
        problems.extend(missing_resolution(observation, Error));
    }
}

fn field_problem(observation: &Observation, field: &Field) -> Option<Problem> {
    let keys = || REQUIRED.into_iter().chain(OPTIONAL);
    let Some(name) = field.name.filter(|name| keys().any(|key| key == *name)) else {
        return Some(match meant_key(observation, field, keys()).filter(|meant| keys().any(|key| key == *meant)) {
            Some(meant) => misspelt(Error, field, meant),
            None => {
                Problem::error(field.span.line, "unknown-key", format!("the schema has no key {}", quote(&field.key)))
                    .hint("move it to the body")
            }
        });
    };
    if field.key != name {
        return Some(misspelt(Error, field, name));
    }
    if REQUIRED.contains(&name) && field.value.text().is_none() {
        return None;
    }
    let invalid = |fault: &str, hint: &str| {
        Problem::error(field.span.line, "invalid-field", format!("`{name}` {fault}")).hint(hint)
    };
    let is_list = matches!(name, "target" | "proposes_skill");
    match &field.value {
        Value::Null => Some(invalid("is blank, and the schema has no null", "remove the line")),
        Value::List(items) if is_list => list_fault(name, items).map(|(fault, hint)| invalid(&fault, hint)),
        _ if is_list => Some(invalid("is not a list", "put it in [brackets], even for one item")),
        Value::List(_) | Value::Map(_) => Some(invalid("is not text", "put the value in quotes")),
        Value::Text(text) | Value::Literal(text) => match text_fault(observation, name, text) {
            Some((fault, hint)) => Some(invalid(&format!("{} {fault}", quote(text)), &hint)),
            None if matches!(field.value, Value::Literal(_)) => {
                let message = format!("`{name}` {} is not text to other YAML readers", quote(text));
                Some(Problem::warning(field.span.line, "invalid-field", message).hint("put the value in quotes"))
            }
            None => None,
        },
    }
}

fn text_fault(observation: &Observation, name: &str, text: &str) -> Option<(&'static str, String)> {
    match name {
        // A store that passes 9999 has to go on counting.
        "id" if observation.id().is_none_or(|id| id != text) => {
            Some(("is not four digits", format!("write `id: \"{}\"`", observation.id().unwrap_or_default())))
        }
        "title" if text.chars().count() < 8 => {
            Some(("is shorter than 8 characters", "state the friction in one line".into()))
        }
        "siblings_checked" if text.chars().count() < 3 => {
            Some(("is shorter than 3 characters", "say what was found".into()))
        }
        "resolved" if observation.resolved.is_none() && observation.problems.is_empty() => {
            Some(("is not a date", "remove the line".into()))
        }
        "date" if observation.date.is_none() && observation.problems.is_empty() => {
            Some(("is not a date", "write YYYY-MM-DD".into()))
        }
        _ => None,
    }
}

fn list_fault(name: &str, items: &[Value]) -> Option<(String, &'static str)> {
    let mut seen = HashSet::new();
    items.iter().find_map(|item| match item {
        Value::Text(text) | Value::Literal(text) if name == "target" && !seen.insert(text) => {
            Some((format!("has {} twice", quote(text)), "remove one"))
        }
        Value::Text(_) | Value::Literal(_) => None,
        _ => Some(("has an item that is not text".into(), "put each item in quotes")),
    })
}
