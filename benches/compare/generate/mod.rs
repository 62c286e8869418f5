//! Seeded workspaces. Dates are spread over the year up to today, so that reports on recent weeks
//! have work to do; all else is the same on every run.

pub mod grow;
mod observations;
mod patterns;
mod skills;
mod traces;
mod transcripts;
mod words;

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

pub use observations::Notes;
pub use patterns::append_session;
pub use transcripts::{Sessions, Transcript, live, transcripts};
use words::Words;
pub use words::{COMMON_WORD, RARE_WORD};

/// How many records of each kind a workspace holds.
#[derive(Clone, Copy)]
pub struct Shape {
    observations: usize,
    traces: usize,
    skills: usize,
    session_lines: usize,
    other_patterns: usize,
    /// Three stores, one for each dialect, or else one store in which ids are unique.
    every_dialect: bool,
    /// A checksum is a third of a short pattern's line.
    has_checksums: bool,
}

impl Shape {
    pub const LARGE: Self = Self {
        observations: 10_000,
        traces: 5_000,
        skills: 1_000,
        session_lines: 50_000,
        other_patterns: 200_000,
        every_dialect: true,
        has_checksums: true,
    };
    pub const USUAL: Self = Self::LARGE.scaled(0.1);

    pub fn one_store(observations: usize) -> Self {
        Self { observations, every_dialect: false, ..Self::LARGE.scaled(0.0) }
    }

    pub fn without_checksums(self) -> Self {
        Self { has_checksums: false, ..self }
    }

    pub const fn scaled(self, scale: f64) -> Self {
        Self {
            observations: scaled(self.observations, scale),
            traces: scaled(self.traces, scale),
            skills: scaled(self.skills, scale),
            session_lines: scaled(self.session_lines, scale),
            other_patterns: scaled(self.other_patterns, scale),
            ..self
        }
    }
}

pub const fn scaled(count: usize, scale: f64) -> usize {
    (count as f64 * scale).round() as usize
}

pub fn workspace(root: &Path, shape: Shape) -> Result<Notes> {
    let words = &mut Words::new();
    let skills = skills::write(root, words, shape.skills)?;
    traces::write(root, words, shape.traces)?;
    patterns::write(root, words, shape, &skills)?;
    observations::write(root, words, shape, &skills)
}

pub fn append(file: &Path, text: &str) -> Result<()> {
    Ok(fs::OpenOptions::new().append(true).open(file)?.write_all(text.as_bytes())?)
}

fn put(root: &Path, path: &str, text: &str) -> Result<()> {
    let file = root.join(path);
    fs::create_dir_all(file.parent().unwrap_or(root))?;
    Ok(fs::write(file, text)?)
}

/// When record `index` of `count` was written: evenly over the year up to today's start.
fn moment(index: usize, count: usize) -> Timestamp {
    const DAY: i64 = 24 * 60 * 60;
    let now = Timestamp::now().as_second();
    let age = 365 * DAY * (count - index) as i64 / count as i64;
    Timestamp::UNIX_EPOCH + SignedDuration::from_secs(now - now % DAY - age)
}

/// True for three of `count` records, so that all the hits for the rare word fit in a top 20.
fn has_rare_word(index: usize, count: usize) -> bool {
    [count / 4, count / 2, count * 3 / 4].contains(&index)
}
