//! Which ids a session's passages have. A file's passages get their ids in order, so a few runs describe a
//! whole session, and search can tell the session of every posting without looking one up.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::cache::batch::{Batch, Cell, FileId, row};
use crate::cache::shapes::Shapes;
use crate::formats::jsonl::Time;
use crate::session::Passage;
use crate::session::activity::at_second;

const INSERT: &str = "INSERT INTO _session_runs (session_id, words, earliest, latest, runs) VALUES (?, ?, ?, ?, ?)";

/// Passages of one session with consecutive ids, which are alike in all that is said here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[i64; 4]", into = "[i64; 4]")]
pub struct Run {
    pub first: i64,
    pub last: i64,
    pub file: FileId,
    /// They repeat passages that count elsewhere, as a fork repeats its original.
    pub is_copy: bool,
    pub has_time: bool,
}

impl Run {
    /// The runs in a row of `_session_runs`.
    pub fn decode(bytes: &[u8]) -> impl Iterator<Item = Self> {
        bytes.as_chunks::<8>().0.as_chunks::<4>().0.iter().map(|fields| fields.map(i64::from_le_bytes).into())
    }

    fn encode(&self) -> impl Iterator<Item = u8> {
        <[i64; 4]>::from(*self).into_iter().flat_map(i64::to_le_bytes)
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        (self.last + 1, self.file, self.is_copy, self.has_time) == (next.first, next.file, next.is_copy, next.has_time)
    }
}

impl From<[i64; 4]> for Run {
    fn from([first, last, file, flags]: [i64; 4]) -> Self {
        Self { first, last, file, is_copy: flags & 1 != 0, has_time: flags & 2 != 0 }
    }
}

impl From<Run> for [i64; 4] {
    fn from(run: Run) -> Self {
        [run.first, run.last, run.file, i64::from(run.is_copy) | i64::from(run.has_time) << 1]
    }
}

/// What becomes a session's row of `_session_runs`.
#[derive(Default, Serialize, Deserialize)]
pub struct Runs {
    runs: Vec<Run>,
    words: i64,
    span: Option<(Time, Time)>,
}

impl Runs {
    pub fn add_all(&mut self, shapes: &mut Shapes<'_>, file: FileId, passages: &[Passage]) -> Result<()> {
        for &Passage { id, is_copy, time, .. } in passages.iter().filter(|passage| !passage.is_superseded) {
            append(&mut self.runs, Run { first: id, last: id, file, is_copy, has_time: time.is_some() });
            if !is_copy {
                self.words += i64::from(shapes.of(id)?.words());
            }
            if let Some(time) = time.and_then(at_second) {
                self.span = Some(self.span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
            }
        }
        Ok(())
    }

    pub fn add_row(&self, session: &str, batch: &mut Batch) {
        let (mut pieces, mut runs) = (self.runs.clone(), Vec::new());
        pieces.sort_by_key(|run| run.first);
        pieces.into_iter().for_each(|piece| append(&mut runs, piece));
        let bytes: Vec<u8> = runs.iter().flat_map(Run::encode).collect();
        let (earliest, latest) = self.span.map(|(first, last)| (first.text(), last.text())).unzip();
        row!(batch, INSERT, session, self.words, &earliest, &latest, Cell::Blob(&bytes));
    }
}

fn append(runs: &mut Vec<Run>, next: Run) {
    match runs.last_mut() {
        Some(run) if run.is_continued_by(&next) => run.last = next.last,
        _ => runs.push(next),
    }
}
