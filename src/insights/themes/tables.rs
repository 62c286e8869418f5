//! The rows of `themes()` and of `occurrences()`.

use anyhow::Result;
use rusqlite::Connection;
use rusqlite::types::Value;

use super::coverage::Coverage;
use super::grouping::{Group, MIN_FRICTION_SESSIONS};
use super::remark::Remark;
use super::{Scope, listed, with_groups};
use crate::insights::similar::Model;
use crate::text::secrets::Masker;

pub const THEME_COLUMNS: [&str; 19] = [
    "number",
    "kind",
    "words",
    "call",
    "times",
    "sessions",
    "friction",
    "skill_key",
    "tool",
    "last_seen",
    "ref",
    "refs",
    "observation",
    "theme_ref",
    "nature",
    "state",
    "sessions_since_fix",
    "corrections",
    "resembles",
];
pub const OCCURRENCE_COLUMNS: [&str; 6] = ["observation", "theme_ref", "session_id", "time", "words", "ref"];

/// More sentences would add only words of their own, and hide what they share.
const MAX_COMPARED_SENTENCES: usize = 8;

/// `resembles` takes every observation's vector, so it is NULL unless it is asked for.
pub fn themes(
    connection: &Connection,
    scope: Scope<'_>,
    masker: &Masker,
    with_likeness: bool,
) -> Result<Vec<Vec<Value>>> {
    with_groups(connection, scope, masker, |groups| {
        // Coverage reads every observation.
        if groups.is_empty() {
            return Ok(Vec::new());
        }
        let coverage = Coverage::load(connection, scope.project(), masker)?;
        let groups = listed(groups, &coverage);
        let mut model = if with_likeness && !groups.is_empty() { Some(Model::load(connection)?) } else { None };
        Ok(groups.iter().zip(1..).map(|(group, number)| theme(group, number, &coverage, model.as_mut())).collect())
    })
}

pub fn occurrences(connection: &Connection, scope: Scope<'_>, masker: &Masker) -> Result<Vec<Vec<Value>>> {
    let coverage = Coverage::load(connection, scope.project(), masker)?;
    if coverage.entries.is_empty() {
        return Ok(Vec::new());
    }
    with_groups(connection, scope, masker, |groups| {
        let mut rows = Vec::new();
        for entry in &coverage.entries {
            let cited = entry.keys.iter().filter_map(|key| groups.binary_search_by_key(key, |group| group.key).ok());
            for member in cited.flat_map(|index| &groups[index].members) {
                rows.push(vec![
                    entry.reference.clone().into(),
                    member.point.key.reference().into(),
                    member.remark.session.clone().into(),
                    member.remark.time.clone().into(),
                    member.sentence.text.to_owned().into(),
                    member.remark.reference.clone().into(),
                ]);
            }
        }
        Ok(rows)
    })
}

fn theme(group: &Group<'_>, number: i64, coverage: &Coverage, model: Option<&mut Model>) -> Vec<Value> {
    let remarks: Vec<&Remark> = group.members.iter().map(|member| member.remark).collect();
    let friction: Vec<&Remark> = remarks.iter().copied().filter(|remark| remark.kind.is_some()).collect();
    let (typical, call, entry) = (group.typical(), shared(&remarks, Remark::call), coverage.of(group.key));
    let kind = match commonest(&friction, |remark| remark.kind.clone()) {
        Some((kind, _)) if group.sessions(|member| member.remark.kind.is_some()) >= MIN_FRICTION_SESSIONS => kind,
        _ => "instruction".to_owned(),
    };
    let resembles = match model {
        Some(model) if entry.is_none() && !model.is_empty() => {
            let sentences = group.members.iter().take(MAX_COMPARED_SENTENCES).map(|member| member.sentence.text);
            let gist = format!("{} {}", call.as_deref().unwrap_or_default(), typical.sentence.text);
            model.best_match(&gist, &sentences.collect::<Vec<_>>().join("\n"))
        }
        _ => None,
    };
    let refs: Vec<&str> = remarks.iter().map(|remark| remark.reference.as_str()).collect();
    let corrections = friction.iter().filter(|remark| remark.kind.as_deref() == Some("correction")).count();
    vec![
        number.into(),
        kind.into(),
        typical.statement().to_owned().into(),
        call.into(),
        (remarks.len() as i64).into(),
        (group.sessions(|_| true) as i64).into(),
        (friction.len() as i64).into(),
        shared(&friction, |remark| remark.skill.clone()).filter(|_| 2 * friction.len() >= remarks.len()).into(),
        shared(&remarks, |remark| remark.tool.clone()).into(),
        remarks[0].time.clone().into(),
        typical.remark.reference.clone().into(),
        serde_json::to_string(&refs).ok().into(),
        entry.map(|entry| entry.reference.clone()).into(),
        group.key.reference().into(),
        group.nature().to_owned().into(),
        coverage.state(group).name().to_owned().into(),
        coverage.sessions_since_fix(group).map(|sessions| sessions as i64).into(),
        (corrections as i64).into(),
        resembles.into(),
    ]
}

/// The value that at least half of the remarks have.
fn shared(remarks: &[&Remark], value: fn(&Remark) -> Option<String>) -> Option<String> {
    commonest(remarks, value).filter(|(_, count)| 2 * count >= remarks.len()).map(|(value, _)| value)
}

fn commonest(remarks: &[&Remark], value: fn(&Remark) -> Option<String>) -> Option<(String, usize)> {
    let mut values: Vec<String> = remarks.iter().filter_map(|remark| value(remark)).collect();
    values.sort_unstable();
    values.chunk_by(PartialEq::eq).max_by_key(|run| run.len()).map(|run| (run[0].clone(), run.len()))
}
