//! Pure checks: each dialect's rules, and those that span files, such as doubled ids, schema
//! contracts and parent digests.

pub mod correction;
pub mod observation;
pub mod prompt;
pub mod trace;
