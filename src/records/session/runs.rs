//! Which ids a session's passages have. A file's passages get their ids in order, so a few runs describe a
//! whole session, and search can tell the session of every posting without looking one up.

use anyhow::Result;
use rusqlite::Connection;

use crate::cache::batch::FileId;
use crate::cache::shapes::Shapes;

const SELECT_PASSAGES: &str =
    "SELECT id, file, copy, time FROM _passages WHERE session_id = ? AND NOT superseded ORDER BY +id";
const INSERT: &str = "INSERT INTO _session_runs (session_id, words, earliest, latest, runs) VALUES (?, ?, ?, ?, ?)";

/// Passages of one session with consecutive ids, which are alike in all that is said here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        bytes.as_chunks::<8>().0.as_chunks::<4>().0.iter().map(|fields| {
            let [first, last, file, flags] = fields.map(i64::from_le_bytes);
            Self { first, last, file, is_copy: flags & 1 != 0, has_time: flags & 2 != 0 }
        })
    }

    fn encode(&self) -> impl Iterator<Item = u8> {
        let flags = i64::from(self.is_copy) | i64::from(self.has_time) << 1;
        [self.first, self.last, self.file, flags].into_iter().flat_map(i64::to_le_bytes)
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        (self.last + 1, self.file, self.is_copy, self.has_time) == (next.first, next.file, next.is_copy, next.has_time)
    }
}

/// Writes a session's row of `_session_runs`.
pub fn store(connection: &Connection, session: &str) -> Result<()> {
    let mut shapes = Shapes::new(connection);
    let (mut runs, mut times, mut words) = (Vec::<Run>::new(), Vec::<String>::new(), 0_i64);
    for row in connection.prepare_cached(SELECT_PASSAGES)?.query_map([session], |row| row.try_into())? {
        let (id, file, is_copy, time): (i64, FileId, bool, Option<String>) = row?;
        let passage = Run { first: id, last: id, file, is_copy, has_time: time.is_some() };
        match runs.last_mut() {
            Some(run) if run.is_continued_by(&passage) => run.last = id,
            _ => runs.push(passage),
        }
        times.extend(time);
        if !is_copy {
            words += i64::from(shapes.of(id)?.words());
        }
    }
    let bytes: Vec<u8> = runs.iter().flat_map(Run::encode).collect();
    connection.prepare_cached(INSERT)?.execute((session, words, times.iter().min(), times.iter().max(), bytes))?;
    Ok(())
}
