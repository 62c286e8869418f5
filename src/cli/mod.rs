//! The command line.
mod check;
mod completions;
mod context;
mod index;
mod mcp;
mod new_observation;
mod new_trace;
mod query;
mod record;
mod schema;
mod seal;
mod search;
mod set;
mod show;
mod skills;
mod source;
mod status;
mod watch;
use context::Context;
/// How a command that did not fail ended.
pub(crate) enum Outcome {
    Success,
    /// Nothing was found, or a check found errors: exit code 1.
    Negative,
}
pub fn main() -> std::process::ExitCode {
    unimplemented!()
}
