//! What is read from stored sessions: a conversation, the session behind a line, a citation, recurring themes.
//! Nothing here writes to the cache.

pub mod blame;
pub mod citation;
pub mod conversation;
pub mod rules;
pub mod secrets;
pub mod themes;
