//! What makes a trace valid, and what its digests prove. The two are judged apart, and neither keeps
//! a trace out of the index.

mod built_in;
pub mod contract;
mod envelope;
mod file_name;
pub mod integrity;
pub mod parents;
pub mod schemas;

use crate::formats::trace::Trace;
use crate::formats::{Problem, Severity};

/// The problems that a trace shows by itself, whatever else the workspace holds.
pub fn check(path: &str, trace: &Trace<'_>) -> Vec<Problem> {
    let mut problems = trace.problems.clone();
    envelope::check(path, trace, &mut problems);
    integrity::check(trace, &mut problems);
    problems
}

/// The first problems that a rule across files found, when it found very many, errors first.
pub fn capped(mut problems: Vec<Problem>) -> Vec<Problem> {
    const MOST: usize = 100;
    if problems.len() > MOST {
        problems.sort_by_key(|problem| (problem.severity, problem.line));
        let message = format!("{} more problems are not listed", problems.len() - MOST);
        problems[MOST] = Problem::new(Severity::Warning, problems[MOST].line, "too-many-problems", message);
        problems.truncate(MOST + 1);
    }
    problems
}

#[cfg(test)]
mod tests;
