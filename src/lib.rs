//! SQL, reports and ranked search over the files that coding agents leave behind: observations,
//! pattern logs, skills, traces and transcripts.
//!
//! An [`Index`] mirrors a workspace into a SQLite cache, and brings that up to date before each answer.
//! It never prints, and never writes in the workspace. `obs schema` describes the tables.
//!
//! ```no_run
#![doc = include_str!("../examples/open_queue.rs")]
//! ```

#![warn(missing_docs)]

mod agents;
mod api;
mod author;
mod cache;
// The `obs` program's way in. It is no part of the library's API.
#[doc(hidden)]
pub mod cli;
mod formats;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod index;
mod inspect;
mod mcp;
#[cfg(test)]
#[path = "../tests/cli/property.rs"]
mod property;
mod query;
mod records;
mod render;
mod rules;
mod search;
mod text;
mod workspace;

pub use api::{Error, Table, Value};
pub use cache::Changes;
pub use index::Index;
pub use records::Kind;
pub use search::Hit;
