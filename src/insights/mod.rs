//! What is read from stored sessions: a conversation, the session behind a line, a citation, recurring themes,
//! and which observations are alike. Nothing here writes to the cache.

pub mod blame;
pub mod citation;
pub mod conversation;
pub mod digest;
pub mod rules;
pub mod secrets;
pub mod similar;
pub mod themes;
mod vectors;
