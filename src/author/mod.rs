//! The only code that writes users' files. It never writes the cache, and never waits for a sync.

pub mod files;
pub mod observation;
pub mod record;
pub mod sources;
pub mod trace;

/// For a value that its format keeps on one line.
fn one_line(text: &str) -> String {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
