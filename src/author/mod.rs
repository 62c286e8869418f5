//! The only code that writes users' files. It never writes the cache, and never waits for a sync.

pub mod files;
pub mod observation;
pub mod record;
pub mod sources;
pub mod trace;
