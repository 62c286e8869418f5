//! The benchmarks, one a table.

pub mod duplicates;
pub mod earlier;
pub mod live;
pub mod pages;
pub mod real;
pub mod reports;
pub mod rules;
pub mod soak;
pub mod speed;
pub mod transcripts;
pub mod watch;
pub mod writes;
