//! What makes a trace valid, and what its digests prove. The two are judged apart, and neither keeps
//! a trace out of the index.

mod built_in;
pub mod contract;
mod envelope;
mod file_name;
pub mod integrity;
pub mod parents;
pub mod schemas;

use crate::formats::Problem;
use crate::formats::trace::Trace;

/// Stands where a new trace was given no text. Searching for it finds what is left to write.
pub const PLACEHOLDER: &str = "TODO (not written yet)";

/// The problems that a trace shows by itself, whatever else the workspace holds.
pub fn check(path: &str, trace: &Trace<'_>) -> Vec<Problem> {
    let mut problems = trace.problems.clone();
    envelope::check(path, trace, &mut problems);
    integrity::check(trace, &mut problems);
    if is_unwritten(trace) {
        let problem = Problem::warning(trace.body.line, "unwritten", "every section of the trace is still a TODO");
        problems.push(problem.hint("write at least one, and run `obs seal` on the trace"));
    }
    problems
}

/// Whether the body has only headings and TODOs. A finding's type is a label, and no text.
fn is_unwritten(trace: &Trace<'_>) -> bool {
    let lines = trace.decoded.text[trace.body.bytes.clone()].lines().map(str::trim);
    let mut texts =
        lines.filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("- Finding Type:"));
    let is_todo = |line: &str| matches!(line.split_once(": ").map_or(line, |(_, value)| value), PLACEHOLDER | "TODO");
    texts.next().is_some_and(is_todo) && texts.all(is_todo)
}

#[cfg(test)]
mod tests;
