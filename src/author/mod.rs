//! The only code that writes users' files. It never writes the cache, and never waits for a sync.

pub mod files;
mod journal;
pub mod keep;
pub mod observation;
pub mod record;
pub mod setup;
pub mod sources;
pub mod trace;

/// For a value that its format keeps on one line.
fn one_line(text: &str) -> String {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The ending of the line that holds the byte `at`, or of the last line that has one.
fn line_ending(text: &str, at: usize) -> &'static str {
    let end = text[at..].find(['\r', '\n']).map(|offset| at + offset).or_else(|| text.rfind(['\r', '\n']));
    let (before, after) = text.split_at(end.unwrap_or(text.len()));
    if after.starts_with("\r\n") || (before.ends_with('\r') && after.starts_with('\n')) {
        "\r\n"
    } else if after.starts_with('\r') {
        "\r"
    } else {
        "\n"
    }
}
