//! The model of a session: a pure fold from the rows of its files to turns, calls with their results, edits,
//! commits, cost and friction. It is the only place that decides which turn a row is in, and which call a result
//! answers. The cache stores those answers, and everything else reads them.
//!
//! [`Fold::of`] folds a whole session, and [`Memory`] gives it the rows of a transcript without a cache. A session
//! that grows is folded in pieces instead:
//!
//! 1. [`Fold::plan`] pairs and orders the rows that the fold has not seen. It refuses if they bear on earlier rows.
//! 2. [`Fold::advance`] takes them in, up to a [`Cut`]. The fold can then be saved as a checkpoint, and resumed.
//! 3. [`Fold::finish`] closes what is still open, such as the last turn.

pub mod activity;
mod branch;
mod calls;
mod commits;
mod compactions;
mod failed_tests;
mod file_state;
mod fold;
mod friction;
mod input;
mod memory;
mod numbered;
mod pairing;
pub mod paths;
mod plan;
mod shell;
pub mod tally;
mod timeline;
mod turns;
mod usage;

pub use calls::{Call, FailedResult, FileUse};
pub use commits::{Commit, PullRequest};
pub use compactions::Compaction;
pub use failed_tests::FailedTest;
pub use file_state::Titles;
pub use fold::Fold;
pub use friction::{FrictionEvent, FrictionKind, SkillUse};
pub use input::{Diff, Event, FileRows, Passage, Request, ResolvedFolder, Source, Texts};
pub use memory::Memory;
pub use plan::Cut;
pub use shell::ShellLine;
pub use turns::{Opening, Stretch, Turn};

#[cfg(test)]
mod tests;
