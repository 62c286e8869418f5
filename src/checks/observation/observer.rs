//! The Observer dialect's rules. Forks add keys of their own, so an unknown key is no problem
//! unless it looks like a slip for a known one.

use super::{date_spellings, id_mismatch, meant_key, missing, missing_resolution, misspelt, parking, status_spelling};
use crate::formats::Severity::Warning;
use crate::formats::observation::{MAX_TITLE_LENGTH, Observation, VOCABULARY};
use crate::formats::{Problem, quote};

pub fn check(observation: &Observation, problems: &mut Vec<Problem>) {
    problems.extend(missing(observation, &["id", "title", "status", "date", "siblings_checked"], Warning));
    for field in &observation.fields.0 {
        let meant = match field.name {
            Some(name) => Some(name).filter(|name| *name != field.key),
            None => meant_key(observation, field, VOCABULARY.names()),
        };
        problems.extend(meant.map(|meant| misspelt(Warning, field, meant)));
    }
    let mut demand = |name: &str, fault: &str, is_sound: &dyn Fn(&str) -> bool| {
        if let Some(text) = observation.text(name).filter(|text| !is_sound(text)) {
            problems.push(Problem::warning(
                observation.line_of(name),
                "invalid-field",
                format!("`{name}` {} {fault}", quote(&text)),
            ));
        }
    };
    demand("id", "is not a plain number", &|id| id.parse::<u32>().is_ok());
    demand("title", "is longer than 200 characters", &|title| title.chars().count() <= MAX_TITLE_LENGTH);
    demand("type", "is neither `open-source` nor `internal`", &|kind| matches!(kind, "open-source" | "internal"));
    problems.extend(status_spelling(observation, Warning));
    problems.extend(id_mismatch(observation));
    problems.extend(date_spellings(observation, Warning));
    problems.extend(parking(observation, Warning));
    if observation.status.is_resolved() {
        problems.extend(missing(observation, &["resolved"], Warning));
        problems.extend(missing_resolution(observation, Warning));
    }
}
