//! Coding agents: where each keeps its sessions, and what its records say in terms that all of them share.
//!
//! An agent is one module that implements [`Agent`], and one entry in [`ALL`]. Nothing outside its module
//! knows its folders, its file names or its tools.

mod agent;
mod claude;
mod codex;
mod content;
mod context;
mod copilot;
mod cursor;
mod disk;
mod edit;
mod formats;
mod gemini;
mod genai;
mod home;
mod item;
mod opencode;
mod patch;
mod pi;
pub mod project;
mod prompt;
mod qwen;
mod record;
mod signature;
mod tool;
mod transcript;

use std::path::PathBuf;

pub use agent::{Agent, Storage};
pub use edit::{Change, Edit};
pub use formats::{Unit, is_database_name};
pub use item::{
    BEFORE_ITS_LINE, Billing, Content, Fact, Failure, Identity, Passage, PassageKind, Reading, Request, Thread, Tier,
};
pub use signature::signature;
pub use tool::{call_text, program};
pub use transcript::Transcript;

/// Every agent, in the order in which they are asked about a record. Claude Code comes last, since its
/// records have the fewest marks of their own and other agents imitate them.
pub static ALL: &[&dyn Agent] = &[
    &codex::Codex,
    &copilot::Copilot,
    &cursor::Cursor,
    &gemini::Gemini,
    &opencode::OpenCode,
    &pi::Pi,
    &qwen::Qwen,
    &claude::Claude,
];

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

/// Every agent's folders of sessions, in that order. They need not exist.
pub fn folders() -> Vec<PathBuf> {
    sorted().iter().flat_map(|agent| agent.folders()).collect()
}

/// The agents' names, for help and messages.
pub fn names() -> String {
    sorted().iter().map(|agent| agent.name()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests;
