//! What `obs show` gives for a file of the project, and for a commit: the sessions behind it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::json;

use super::attribution::{File, Line, attribute};
use super::edits::Edits;
use super::git::{self, Commit, Committed};
use super::repositories::Repositories;
use super::{Origin, Origins, Place};
use crate::cache::Snapshot;
use crate::formats::jsonl::Time;
use crate::formats::local_time;
use crate::records::session::changes::line_hash;
use crate::records::show::{Layout, Links, Record, Reference, Row, cut, object, rows, text};
use crate::session::paths;

static FILE: Layout = Layout {
    kind: "file",
    heading: &["file"],
    facts: &["project", "sessions"],
    text: "",
    links: |_, _| Ok(Vec::new()),
    is_text_last: false,
    is_one_line: false,
    copy_key: None,
};

static COMMIT: Layout =
    Layout { kind: "commit", heading: &["title"], facts: &["time", "lines_added", "lines_traced"], ..FILE };

/// A file that exists, or that a session or an observation names.
pub fn file(snapshot: &Snapshot, reference: &Reference<'_>) -> Result<Option<Record>> {
    let (connection, workspace) = (&snapshot.connection, snapshot.workspace.local()?);
    let known_as =
        if snapshot.workspace.is_global() { workspace.typed_path(reference.typed) } else { reference.whole.clone() };
    let location = workspace.root().join(&known_as);
    let Place { path, project, .. } = Place::of(workspace.root(), &location);
    let absolute = paths::absolute_name(&location.to_string_lossy());
    let sessions = rows(connection, include_str!("sql/file_sessions.sql"), (&path, absolute, &project))?;
    let observations = rows(connection, include_str!("sql/file_observations.sql"), (&path, &project))?;
    if sessions.is_empty() && observations.is_empty() && !location.is_file() {
        return Ok(None);
    }
    let columns = object(json!({"ref": known_as, "file": path, "project": project, "sessions": sessions.len()}));
    let summaries = sessions.iter().map(|session| summary(session, project.as_deref())).collect();
    let sessions = Links { rows: sessions, ..Links::new("sessions", summaries) };
    Ok(Some(Record::with_links(
        &FILE,
        columns,
        vec![sessions, Links::observations(connection, "observations", observations)?],
    )))
}

/// A session as one line of a file's list.
fn summary(session: &Row, project: Option<&str>) -> Row {
    let did = match (session["added"].as_i64(), session["removed"].as_i64(), session["writes"].as_i64()) {
        (Some(added), Some(removed), _) => format!("+{added} -{removed}"),
        (.., Some(0)) => "read".to_owned(),
        (.., Some(_)) => "written".to_owned(),
        (.., None) => "touched".to_owned(),
    };
    let elsewhere = session["project"].as_str().filter(|own| Some(*own) != project);
    let day = local_time::day(text(session, "started_at"));
    object(
        json!({"day": day, "id": session["session_id"], "did": did, "project": elsewhere, "title": session["title"]}),
    )
}

/// The commit that a revision names, with the turns that wrote its lines and the call that made it.
pub fn commit(snapshot: &Snapshot, revision: &str) -> Result<Option<Record>> {
    let workspace = snapshot.workspace.local()?;
    let (connection, root) = (&snapshot.connection, workspace.root());
    let place = Place::of(root, &root.join("any"));
    let is_revision = place.is_in_git && !revision.is_empty() && !revision.contains([' ', ':', '\0']);
    // Where git is missing, no word can be a commit.
    let Some(commit) = is_revision.then(|| git::commit(root, revision).ok()).flatten().flatten() else {
        return Ok(None);
    };
    let turns = turns_behind(snapshot, &commit, place.project.as_deref(), &mut Repositories::around(root))?;
    let columns = object(json!({
        "ref": commit.hash,
        "title": commit.subject,
        "time": Time::from_milliseconds(commit.committed.saturating_mul(1000)).map(Time::text),
        "lines_added": commit.files.iter().map(|(_, added)| added.len()).sum::<usize>(),
        "lines_traced": turns.iter().map(|(_, lines)| lines).sum::<usize>(),
    }));
    let line = |(origin, lines): &(Origin, usize)| {
        format!(
            "{}  {lines:>4} {}  {}",
            origin.short_ref,
            if *lines == 1 { "line " } else { "lines" },
            cut(origin.prompt.as_deref().unwrap_or_default())
        )
    };
    let row = |(origin, lines): &(Origin, usize)| {
        object(json!(origin)).into_iter().chain([("lines".into(), json!(lines))]).collect()
    };
    let sessions = Links::with_lines("sessions", turns.iter().map(row).collect(), turns.iter().map(line).collect());
    let calls = rows(connection, include_str!("sql/commit_calls.sql"), (&commit.hash[..7], commit.committed))?;
    Ok(Some(Record::with_links(&COMMIT, columns, vec![sessions, Links::new("committed_by", calls)])))
}

/// Each prompt that led to some of a commit's lines, as its first such edit, with how many lines. The oldest
/// comes first.
fn turns_behind(
    snapshot: &Snapshot,
    commit: &Commit,
    project: Option<&str>,
    repositories: &mut Repositories,
) -> Result<Vec<(Origin, usize)>> {
    let hashes = commit.files.iter().flat_map(|(_, added)| added).map(|text| line_hash(text));
    let (edits, mut origins) = (Edits::adding(&snapshot.connection, &hashes.collect())?, Origins::new(snapshot));
    let mut turns: BTreeMap<(String, Option<String>), (Origin, usize)> = BTreeMap::new();
    for (path, added) in &commit.files {
        let Commit { authored, committed, .. } = *commit;
        let committed =
            Committed { hash: commit.hash.clone(), authored, committed, file: path.clone(), subject: String::new() };
        let lines = added.iter().map(|text| Line::new(text, Some(&committed))).collect();
        for edit in attribute(&File { lines, paths: vec![path], project }, &edits, repositories).into_iter().flatten() {
            let origin = origins.of(edit)?;
            let (first, lines) =
                turns.entry((origin.session_id.clone(), origin.prompt.clone())).or_insert((origin.clone(), 0));
            *lines += 1;
            if origin.time < first.time {
                *first = origin;
            }
        }
    }
    let mut turns: Vec<_> = turns.into_values().collect();
    turns.sort_by(|(a, _), (b, _)| a.time.cmp(&b.time));
    Ok(turns)
}
