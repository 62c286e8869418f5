//! Coding agents: where each keeps its sessions, and what its records say in terms that all of them share.
//!
//! An agent is one module that implements [`Agent`], and one entry in [`ALL`]. Nothing outside its module
//! knows its folders, its file names or its tools.

mod agent;
mod antigravity;
mod claude;
mod cline;
mod codex;
mod content;
mod context;
mod copilot;
mod cursor;
mod disk;
mod edit;
mod editor;
mod formats;
mod gemini;
mod genai;
mod home;
pub mod hook;
mod item;
mod kinds;
mod launch;
mod opencode;
mod patch;
mod pi;
pub mod plugin;
pub mod project;
mod prompt;
mod qwen;
mod record;
pub mod roles;
mod signature;
mod tool;
mod transcript;
mod vscode;
mod writer;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use agent::{Agent, Storage};
pub use edit::{Change, Edit};
pub use formats::{Unit, is_database_name};
pub use home::Variable;
pub use item::{
    BEFORE_ITS_LINE, Billing, Content, Fact, Failure, Identity, MAY_BE_A_PROMPT, Passage, PassageKind, Reading,
    Request, Thread, Tier,
};
pub use launch::Launch;
pub use signature::{signature, test_failure};
pub use tool::call_text;
pub use transcript::Transcript;

/// Every agent, in the order in which they are asked about a record. Claude Code comes last, since its
/// records have the fewest marks of their own and other agents imitate them.
pub static ALL: &[&dyn Agent] = &[
    &antigravity::Antigravity,
    &cline::Cline,
    &codex::Codex,
    &copilot::Copilot,
    &cursor::Cursor,
    &gemini::Gemini,
    &opencode::OpenCode,
    &pi::Pi,
    &qwen::Qwen,
    &vscode::VsCode,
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

/// Every variable of the environment that moves an agent's folders, in order of name. A program that starts `obs`
/// with a bare environment has to pass them on.
pub fn variables() -> Vec<Variable> {
    let variables: BTreeSet<Variable> = ALL.iter().flat_map(|agent| agent.variables()).copied().collect();
    variables.into_iter().collect()
}

/// The names of those, and of the variables that move the folders of `obs` itself.
pub fn variables_to_pass_on() -> BTreeSet<&'static str> {
    let own = ["OBS_CACHE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];
    variables().into_iter().map(|variable| variable.name).chain(own).collect()
}

/// A number for the places to which this process's environment moves folders, if it moves any. Processes with
/// different numbers see different sessions.
pub fn environment_key() -> Option<u32> {
    let moves = variables().into_iter().filter_map(|it| Some(format!("{}={}", it.name, it.moved()?.display())));
    let moves = moves.reduce(|all, next| all + "\n" + &next)?;
    Some(Identity::hash(0, &[&moves]) as u32)
}

/// The names of the agents that have the plugin of `obs`, installed and switched on.
pub fn connected() -> Vec<&'static str> {
    let has_plugin =
        |agent: &&dyn Agent| agent.plugin(&plugin::Invocation::default()).is_some_and(|it| it.is_connected());
    sorted().into_iter().filter(has_plugin).map(|agent| agent.name()).collect()
}

/// The agents' names, for help and messages.
pub fn names() -> String {
    sorted().iter().map(|agent| agent.name()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests;
