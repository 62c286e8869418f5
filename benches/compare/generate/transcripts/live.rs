//! A Claude Code session that is still being written, and what may lie around it.

use std::fs;
use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::{Session, Transcript, Words, append, claude, draft, moment, put};

/// A session of at least so many bytes, written an hour's work at a time.
pub fn session(root: &Path, bytes: usize) -> Result<Transcript> {
    let words = &mut Words::new();
    let id = "0b5e55ed-0000-4000-8000-000000000000".to_owned();
    let mut transcript = Transcript { file: root.join(format!("{id}.jsonl")), id, bytes: 0 };
    put(root, &format!("{}.jsonl", transcript.id), "")?;
    let mut start = moment(0, 1);
    while transcript.bytes < bytes {
        let lines = lines(words, &transcript.id, start, 250);
        append(&transcript.file, &lines)?;
        transcript.bytes += lines.len();
        start += SignedDuration::from_hours(2);
    }
    Ok(transcript)
}

/// Sessions of one step each, in a hundred projects.
pub fn short_sessions(root: &Path, count: usize) -> Result<()> {
    let words = &mut other_words();
    (0..count).try_for_each(|index| {
        let id = words.uuid();
        let mut steps = draft(words, 1);
        steps[0].output = words.paragraph(1..2);
        let session = Session { id, cwd: format!("/srv/{}", index % 100), start: moment(index, count), steps };
        let path = format!("-srv-{}/{}.jsonl", index % 100, session.id);
        put(root, &path, &claude::lines(words, &session, None))
    })
}

/// Copies of a session under new ids, each of which goes on for a step.
pub fn forks(root: &Path, original: &Transcript, count: usize) -> Result<()> {
    let (words, copied) = (&mut other_words(), fs::read_to_string(&original.file)?);
    (0..count).try_for_each(|index| {
        let id = format!("f{index:07}-0000-4000-8000-000000000000");
        let own = lines(words, &id, moment(count + index, 2 * count), 1);
        put(root, &format!("{id}.jsonl"), &(copied.replace(&original.id, &id) + &own))
    })
}

fn lines(words: &mut Words, id: &str, start: Timestamp, steps: usize) -> String {
    let session = Session { id: id.to_owned(), cwd: "/srv/shop".into(), start, steps: draft(words, steps) };
    claude::lines(words, &session, None)
}

/// With the live session's seed, lines would get the same ids as its own.
fn other_words() -> Words {
    let mut words = Words::new();
    words.random.seed(3);
    words
}
