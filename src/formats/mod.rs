//! Pure parsers, one for each format: bytes in, records and problems out. Nothing here knows of
//! SQLite or the disk.

pub mod colour;
pub mod date;
pub mod decode;
pub mod header;
pub mod jsonl;
pub mod local_time;
pub mod lookalike;
pub mod markdown;
mod numbered;
pub mod observation;
pub mod path_text;
pub mod pattern;
mod problem;
pub mod shell;
pub mod skill;
mod skill_key;
pub mod trace;
pub mod windows_path;

pub use numbered::numbered;
pub use problem::{Problem, Severity, cap_problems, quote, shell_word};
pub use skill_key::{proposal_key, skill_key};

/// Where a field stands in the decoded text of its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The first line, counted from 1.
    pub line: u32,
    pub bytes: std::ops::Range<usize>,
}
