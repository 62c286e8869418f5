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

/// The problems that a trace shows by itself, whatever else the workspace holds.
pub fn check(path: &str, trace: &Trace<'_>) -> Vec<Problem> {
    let mut problems = trace.problems.clone();
    envelope::check(path, trace, &mut problems);
    integrity::check(trace, &mut problems);
    problems
}

#[cfg(test)]
mod tests;
