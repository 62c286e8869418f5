//! The problems of a workspace: those in the cache, and those that depend on the moment of asking.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Serialize;

use super::{Answer, Error, Service};
use crate::cache::Snapshot;
use crate::formats::Severity;
use crate::insights::rules::RuleSet;
use crate::records::observation::check::live_problems;
use crate::records::session::sources;
use crate::workspace::{Workspace, resolve};

#[derive(Debug)]
pub struct CheckRequest {
    /// Files and folders as the user typed them. With none, everything is checked.
    pub paths: Vec<String>,
    /// Hold every observation to the Schema dialect, and count warnings as errors, except in transcripts that
    /// nobody added by name.
    pub strict: bool,
}

#[derive(Debug, Serialize)]
pub struct CheckReport {
    /// In order of path and line.
    pub problems: Vec<Found>,
    /// How many files with records were looked at.
    pub files: usize,
}

/// A problem in its file. It prints as compilers do, so that editors can jump to it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Found {
    pub path: String,
    pub line: u32,
    pub severity: Severity,
    pub code: String,
    pub message: String,
    pub hint: Option<String>,
}

impl Service {
    pub fn check(&self, request: &CheckRequest) -> Result<Answer<CheckReport>, Error> {
        let service = self.for_checking(request)?;
        service.answer(|snapshot| check(snapshot, self.rule_source().load(), &request.paths, request.strict))
    }

    /// A commit hook must not wait for the agents' sessions to be indexed, and nobody can repair them. So unless a
    /// path outside the workspace is to be checked, they are left out, in a cache of its own.
    fn for_checking(&self, request: &CheckRequest) -> Result<Self> {
        let is_outside = |typed: &String| Path::new(&self.workspace.typed_path(typed)).is_absolute();
        if request.paths.iter().any(is_outside) || !sources::depends_on_agents(&self.workspace)? {
            return Ok(self.clone());
        }
        Ok(Self { workspace: self.workspace.for_check(), cache: Arc::default(), ..self.clone() })
    }
}

fn check(snapshot: &Snapshot, rules: RuleSet, typed: &[String], strict: bool) -> Result<CheckReport> {
    let selection = Selection::new(&snapshot.workspace, typed)?;
    let wanted = |path: &str| selection.contains(path);
    let mut problems = stored(snapshot, &wanted)?;
    let mut live = live_problems(snapshot, strict, &wanted)?;
    let rule_files: Vec<_> = rules.0.into_iter().filter(|(path, _)| wanted(path)).collect();
    for (path, file) in &rule_files {
        live.extend(file.problems.iter().map(|problem| (path.clone(), problem.clone())));
    }
    problems.extend(live.into_iter().map(|(path, problem)| (problem.in_file(&path), path)).map(|(problem, path)| {
        Found {
            path,
            line: problem.line,
            severity: problem.severity,
            code: problem.code.into(),
            message: problem.message,
            hint: problem.hint,
        }
    }));
    if strict {
        let is_implied = sources::is_implied(&snapshot.workspace)?;
        let own = problems.iter_mut().filter(|found| !is_implied(&snapshot.workspace.root().join(&found.path)));
        own.for_each(|found| found.severity = Severity::Error);
    }
    problems.sort();
    problems.dedup();

    let mut select = snapshot.connection.prepare("SELECT path FROM files")?;
    let files = select.query_map([], |row| Ok(usize::from(wanted(row.get_ref(0)?.as_str()?))))?;
    Ok(CheckReport { problems, files: files.sum::<rusqlite::Result<usize>>()? + rule_files.len() })
}

impl CheckReport {
    pub fn count(&self, severity: Severity) -> usize {
        self.problems.iter().filter(|found| found.severity == severity).count()
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}[{}]: {}", self.path, self.line, self.severity.name(), self.code, self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, " (hint: {hint})"))
    }
}

fn stored(snapshot: &Snapshot, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Found>> {
    let sql = "SELECT path, line, severity = 'error', code, message, hint FROM problems";
    let mut select = snapshot.connection.prepare(sql)?;
    let mut rows = select.query([])?;
    let mut problems = Vec::new();
    while let Some(row) = rows.next()? {
        if wanted(row.get_ref(0)?.as_str()?) {
            let (path, line, is_error, code, message, hint) = row.try_into()?;
            let severity = if is_error { Severity::Error } else { Severity::Warning };
            problems.push(Found { path, line, severity, code, message, hint });
        }
    }
    Ok(problems)
}

/// The files and folders to check.
struct Selection {
    whole_workspace: bool,
    paths: HashSet<String>,
}

impl Selection {
    /// A file that is no record selects nothing: a pre-commit hook names whatever changed.
    fn new(workspace: &Workspace, typed: &[String]) -> Result<Self> {
        let mut selection = Self { whole_workspace: typed.is_empty(), paths: HashSet::new() };
        for typed in typed {
            let path = workspace.typed_path(typed);
            let location = workspace.root().join(&path);
            location.symlink_metadata().with_context(|| format!("cannot check {typed}"))?;
            // A file that a link shows is indexed under one of its two paths.
            if let Ok(real) = resolve(&location) {
                selection.whole_workspace |= workspace.root().starts_with(&real);
                selection.paths.insert(workspace.display(&real));
            }
            selection.paths.insert(path);
        }
        Ok(selection)
    }

    fn contains(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        self.whole_workspace || self.paths.contains(path) || folders.any(|folder| self.paths.contains(folder))
    }
}
