//! A session as a conversation: turns, calls with their results, and sub-agents under the calls that started them.
//!
//! A ref is first resolved to [`Target`]s. Reading one lays out the whole session from narrow rows, and then
//! loads the texts of only the part that was asked for.

pub mod brief;
mod call;
mod json;
mod layout;
mod model;
mod read;
mod request;
mod target;

pub use model::{Call, Conversation, Diff, DiffLine, Entry, Extent, Head, Message, SubAgent, Turn, TurnSummary};
pub use read::{read, read_head};
pub use request::{Part, Request, TurnRange};
pub use target::{Target, ambiguous, find, ids_starting_with, matching_ids, transcript};
