//! Coding agents: where each keeps its sessions, and what its records say in terms that all of them share.
//!
//! An agent is one module that implements [`Agent`], and one entry in [`ALL`]. Nothing outside its module
//! knows its folders, its file names or its tools.

mod agent;
mod claude;
mod codex;
mod content;
mod context;
mod edit;
mod item;
mod patch;
mod prompt;
mod signature;
mod tool;
mod transcript;

pub use agent::{Agent, Storage, Unit};
pub use edit::Change;
pub use item::{Billing, Content, Fact, Failure, Identity, Passage, PassageKind, Reading, Request, Thread};
pub use signature::signature;
pub use tool::{call_text, program};
pub use transcript::Transcript;

/// Every agent, in the order in which they are asked about a record. Claude Code comes last, since its
/// records have the fewest marks of their own and other agents imitate them.
pub static ALL: &[&dyn Agent] = &[&codex::Codex, &claude::Claude];

/// The agent with this name, in any case.
pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.name().eq_ignore_ascii_case(name))
}

/// The agents in alphabetical order, for lists that people read.
pub fn sorted() -> Vec<&'static dyn Agent> {
    let mut agents = ALL.to_vec();
    agents.sort_by_key(|agent| agent.name());
    agents
}

#[cfg(test)]
mod tests;
