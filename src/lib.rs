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
// The library alone uses only a part of the service. The build with the program finds what nothing uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod agents;
mod api;
mod author;
mod cache;
mod checks;
// The `obs` program's way in. It is no part of the library's API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
mod formats;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod insights;
#[cfg(feature = "cli")]
mod mcp;
#[cfg(test)]
#[path = "../tests/cli/property.rs"]
mod property;
mod query;
mod records;
#[cfg(feature = "cli")]
mod render;
mod rules;
mod search;
mod service;
mod session;
mod text;
#[cfg(feature = "cli")]
mod web;
mod workspace;

pub use api::{Error, Index, Table, Value};
pub use cache::Changes;
pub use records::Kind;
pub use search::Hit;
