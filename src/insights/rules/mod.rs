//! Rules held against sessions: the replay of stored sessions, and the hook's look at a live one.
//!
//! [`stored`] reads a session from the cache and [`live`] from its transcript. Both give a [`timeline::Session`], and
//! from there on they share all their code. No verdict is stored, so a changed rule needs no rebuild.

mod effect;
mod files;
pub mod live;
mod project;
mod stored;
mod tables;
mod timeline;

pub use files::{Draft, RuleSet, RuleSource};
pub use stored::{Breach, breaches};
pub use tables::{Table, Tables};
