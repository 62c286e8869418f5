//! What each dialect demands of an observation. A Schema file is validated by its own tools, so any
//! breach is an error. Nothing validates the other two, and what real stores commonly omit is only
//! a warning.

mod ids;
mod observer;
mod schema;
#[cfg(test)]
mod tests;

pub use ids::{Holder, doubled_ids};

use crate::formats::date::is_iso;
use crate::formats::header::Field;
use crate::formats::observation::{Dialect, Layout, MISSPELLINGS, Observation, Status, padded};
use crate::formats::{Problem, Severity, quote};
use crate::text::nearest;

/// Everything wrong with one observation when it is held to a dialect, what reading it showed included.
pub fn check(observation: &Observation, dialect: Dialect) -> Vec<Problem> {
    let mut problems = observation.problems.clone();
    for problem in &mut problems {
        let is_error = match problem.code {
            "invalid-date" => dialect != Dialect::Log,
            "colour-codes" | "encoding" | "hash-in-value" | "header-position" | "stacked-headers" => false,
            _ => dialect == Dialect::Schema,
        };
        if is_error {
            problem.severity = Severity::Error;
        }
    }
    // A list of all that a file with no header lacks would bury the one thing to fix.
    let lacks_header = observation.layout == Layout::Labels && observation.dialect != Some(Dialect::Log);
    match dialect {
        _ if lacks_header => {}
        Dialect::Schema => schema::check(observation, &mut problems),
        Dialect::Observer => observer::check(observation, &mut problems),
        Dialect::Log => problems.extend(missing(observation, &["status", "date"], Severity::Warning)),
    }
    problems
}

fn missing(observation: &Observation, names: &[&str], severity: Severity) -> Vec<Problem> {
    let problem = |name: &&str| {
        let state = if observation.field(name).is_some() { "empty" } else { "missing" };
        let effect = if *name == "status" { ", so it counts as open" } else { "" };
        let hint = match *name {
            "id" => observation.id().map(|id| format!("its number is {id}")),
            "siblings_checked" => Some("say what the mirrored copies showed, or that there are none".into()),
            "target" => Some("list the paths that it is about".into()),
            _ => None,
        };
        Problem {
            hint,
            ..Problem::new(severity, observation.line_of(name), "missing-field", format!("`{name}` is {state}{effect}"))
        }
    };
    names.iter().filter(|name| observation.text(name).is_none()).map(problem).collect()
}

fn id_mismatch(observation: &Observation) -> Option<Problem> {
    let prefix = observation.prefix.filter(|prefix| Some(*prefix) != observation.number)?;
    let message = format!(
        "`id` {} differs from the number in the file's name, {}",
        quote(&observation.text("id")?),
        padded(prefix)
    );
    Some(
        Problem::error(observation.line_of("id"), "id-mismatch", message)
            .hint("renumber the name and the `id` together"),
    )
}

fn parking(observation: &Observation, if_vague: Severity) -> Option<Problem> {
    if observation.status != Status::Parked {
        return None;
    }
    let problem = match observation.text("parked_until") {
        None => {
            Problem::error(observation.line_of("status"), "missing-parked-until", "a parked entry needs `parked_until`")
        }
        Some(text) if is_no_event(&text) => {
            let message = format!("`parked_until` {} is not an event", quote(&text));
            Problem::new(if_vague, observation.line_of("parked_until"), "vague-parked-until", message)
        }
        Some(_) => return None,
    };
    Some(problem.hint("name the release, fix or date that it waits for; if there is none, decline it"))
}

/// The problem that an observation has if it lies in an archive.
pub fn parked_in_archive(observation: &Observation) -> Option<Problem> {
    let problem =
        || Problem::warning(observation.line_of("status"), "parked-in-archive", "a parked entry is never archived");
    (observation.status == Status::Parked).then(|| problem().hint("move it back to the active folder"))
}

/// Whether a condition says only "later". One word outside this list makes it an event.
pub fn is_no_event(condition: &str) -> bool {
    const VAGUE: &str = "a about additional an are arrives available awaiting cases collected comes data day decide \
        determined enough eventually evidence examples exists feedback for further future gather gathered get have in \
        info information is it later maybe more n need needed needs none notice observations occurrences on pending \
        points see some someday sometime soon sufficient tba tbd that the there this till time to todo unknown until \
        usage wait waiting we when whenever";
    let condition = condition.to_lowercase();
    let mut words = condition.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| VAGUE.split(' ').any(|vague| vague == word))
}

fn missing_resolution(observation: &Observation, severity: Severity) -> Option<Problem> {
    let message = format!("the entry is {} but has no `resolution`", observation.status.name());
    let problem = Problem::new(severity, observation.line_of("status"), "missing-resolution", message);
    observation.resolution.is_none().then(|| problem.hint("say in one line what happened, or why not"))
}

/// The absent key, out of `known`, that a field's key is probably a slip for.
fn meant_key<'a>(observation: &Observation, field: &Field, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    // Forks use `resolved_by` and its like on purpose.
    let known = known.filter(|name| !field.key.strip_prefix(name).is_some_and(|rest| rest.starts_with('_')));
    let common = MISSPELLINGS.iter().find(|(slip, _)| *slip == field.key).map(|(_, meant)| *meant);
    common.or_else(|| nearest(&field.key, known.filter(|name| observation.fields.get(name).is_none())))
}

fn misspelt(severity: Severity, field: &Field, meant: &str) -> Problem {
    Problem::new(
        severity,
        field.span.line,
        "misspelt-key",
        format!("{} looks like a misspelling of `{meant}`", quote(&field.key)),
    )
    .hint(format!("write `{meant}`"))
}

/// A date that was read, but that the dialect's own tools would not read.
fn date_spellings(observation: &Observation, severity: Severity) -> impl Iterator<Item = Problem> {
    [("date", observation.date), ("resolved", observation.resolved)].into_iter().filter_map(move |(name, date)| {
        let (date, text) = (date?, observation.text(name).filter(|text| !is_iso(text))?);
        let message = format!("`{name}` {} is not written as YYYY-MM-DD", quote(&text));
        Some(Problem::new(severity, observation.line_of(name), "invalid-field", message).hint(format!("write {date}")))
    })
}

fn status_spelling(observation: &Observation, severity: Severity) -> Option<Problem> {
    let (text, name) = (observation.text("status")?, observation.status.name());
    let is_reported = observation.problems.iter().any(|problem| problem.code == "unknown-status");
    (text != name && !is_reported).then(|| {
        let message = format!("`status` {} was read as `{name}`", quote(&text));
        Problem::new(severity, observation.line_of("status"), "invalid-field", message)
            .hint(format!("write `status: {name}`"))
    })
}
