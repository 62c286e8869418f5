//! What is tested of observations only when `check` runs, and never stored: whether their targets
//! exist, which can change with no record changing, and the JSON Schema for every dialect.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rusqlite::Connection;

use crate::cache::Snapshot;
use crate::checks::observation::check;
use crate::formats::observation::{Dialect, Observation, log, note};
use crate::formats::{Problem, cap_problems, quote, windows_path};
use crate::workspace::{Workspace, parent};

/// The problems of the files whose paths are `wanted`, each with its file's path.
pub fn live_problems(
    snapshot: &Snapshot,
    strict: bool,
    wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<(String, Problem)>> {
    let mut problems = missing_targets(snapshot, wanted)?;
    if strict {
        problems.extend(schema_breaches(snapshot, wanted)?);
    }
    Ok(problems)
}

/// Resolved entries are left out: the fix may well have been to delete the file.
fn missing_targets(snapshot: &Snapshot, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<(String, Problem)>> {
    let mut select = snapshot.connection.prepare(include_str!("sql/open_path_targets.sql"))?;
    let (mut problems, mut verdicts) = (Vec::new(), HashMap::new());
    for row in select.query_map([], |row| row.try_into())? {
        let (path, reference, store, is_schema, line, target): (String, String, String, bool, u32, String) = row?;
        // Observer's `target_file` may be prose, with no path in it at all.
        if !wanted(&path) || !(is_schema || target.split_whitespace().any(looks_like_path)) {
            continue;
        }
        let is_missing_from = |folder: &str| is_missing(&snapshot.workspace, folder, &target);
        let missing = *verdicts.entry((store.clone(), target.clone())).or_insert_with(|| is_missing_from(&store));
        if missing
            && (is_schema
                || skill_folders(&snapshot.connection, &reference)?.iter().all(|skill| is_missing_from(skill)))
        {
            let message =
                format!("`{}` {} does not exist", if is_schema { "target" } else { "target_file" }, quote(&target));
            let problem = Problem::warning(line, "missing-target", message);
            problems.push((path, problem.hint("correct the path, or close the entry if the file is gone")));
        }
    }
    Ok(problems)
}

/// The folders of an observation's skills, to which Observer's paths are often relative.
fn skill_folders(connection: &Connection, reference: &str) -> Result<Vec<String>> {
    let mut select = connection.prepare_cached(
        "SELECT s.path FROM _observation_targets t JOIN _skills s USING (skill_key) WHERE t.ref = ? AND t.kind = 'skill'",
    )?;
    let folder = |path: String| parent(&path).to_owned();
    Ok(select.query_map([reference], |row| row.get(0).map(folder))?.collect::<Result<_, _>>()?)
}

/// Whether a target is certainly absent from `folder` and from every folder above it in the
/// workspace. What lies outside the workspace is not looked at, and so is never missing.
pub fn is_missing(workspace: &Workspace, folder: &str, target: &str) -> bool {
    let words = target.split_whitespace().filter(|word| looks_like_path(word));
    let mut paths = [target].into_iter().chain(words).flat_map(|text| [text.to_owned(), bare_path(text)]);
    let is_absent = |path: String| {
        let is_foreign = path.starts_with(['~', '$', '%']) || path.contains("://") || windows_path::has_drive(&path);
        let is_absent_from = |base: &Path| {
            let location = workspace.confine(&base.join(&path).to_string_lossy());
            location.is_ok_and(|location| location.starts_with(workspace.root()) && !location.exists())
        };
        // From the root down: most targets are found at the first try.
        let bases: Vec<&Path> = Path::new(folder).ancestors().collect();
        !is_foreign && bases.into_iter().rev().all(is_absent_from)
    };
    paths.all(is_absent)
}

fn looks_like_path(word: &str) -> bool {
    word.trim_end_matches(['.', ',', ')']).contains(['/', '\\', '.'])
}

/// A path without the punctuation around it or a `:12` or `#section` after it, and up to the
/// folder that holds its first wildcard.
fn bare_path(word: &str) -> String {
    let path =
        word.trim_start_matches(['(', '`', '"', '\'']).trim_end_matches([')', '`', '"', '\'', ',', '.', ';', ':']);
    let path = path.replace('\\', "/");
    let position = path.match_indices([':', '#']).find(|(at, _)| !path[at + 1..].starts_with('/'));
    let path = &path[..position.map_or(path.len(), |(at, _)| at)];
    match path.find(['*', '?', '{', '<']) {
        Some(wildcard) => parent(&path[..wildcard]).into(),
        None => path.into(),
    }
}

/// Reads the files again: the cache keeps no field's line or quoting.
fn schema_breaches(snapshot: &Snapshot, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<(String, Problem)>> {
    let sql = "SELECT DISTINCT path, dialect = 'log' FROM _observations WHERE dialect <> 'schema' ORDER BY path";
    let mut all = Vec::new();
    for row in snapshot.connection.prepare(sql)?.query_map([], |row| row.try_into())? {
        let (path, is_log): (String, bool) = row?;
        if !wanted(&path) {
            continue;
        }
        let mut problems = match read(&snapshot.workspace, &path) {
            Ok(bytes) if is_log => {
                log::parse(&bytes).entries.iter().flat_map(|entry| beyond(&entry.observation, Dialect::Log)).collect()
            }
            Ok(bytes) => beyond(&note::parse(path.rsplit('/').next().unwrap_or_default(), &bytes), Dialect::Observer),
            Err(error) => vec![Problem::error(1, "unreadable", format!("{error:#}"))],
        };
        cap_problems(&mut problems);
        all.extend(problems.into_iter().map(|problem| (path.clone(), problem)));
    }
    Ok(all)
}

fn read(workspace: &Workspace, path: &str) -> Result<Vec<u8>> {
    fs::read(workspace.confine(path)?).context("cannot read the file again")
}

/// What the schema finds that the record's own dialect, whose problems are stored, does not.
fn beyond(observation: &Observation, own: Dialect) -> Vec<Problem> {
    // Both say "`status` is missing" of one field, but several fields are missing from one line.
    let subject = |problem: &Problem| (problem.line, problem.code, problem.message.split(' ').next().map(String::from));
    let stored: HashSet<_> = check(observation, own).iter().map(subject).collect();
    check(observation, Dialect::Schema).into_iter().filter(|problem| !stored.contains(&subject(problem))).collect()
}
