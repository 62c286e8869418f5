//! Whether a new copy of a transcript makes an older one needless.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::agents::{Agent, Unit};
use crate::formats::jsonl::Json;
use crate::records::session::kept::{Original, Trailer};

/// How often a text has each line or message, by its hash.
type Counts = HashMap<u128, usize>;

/// Whether a new copy holds all that a damaged one held, as far as its remains can tell. A trailer tells what that
/// was. Without one, the text up to the damage has to be how the new copy starts.
pub fn makes_up_for(new: &Path, damaged: &Path, original: &Original) -> bool {
    if let Some(old) = Trailer::of(damaged) {
        let is_same = Trailer::of(new).is_some_and(|new| (new.size, new.tail_hash) == (old.size, old.tail_hash));
        return is_same || old.is_continued_by(&original.location);
    }
    let compare = || {
        let mut remains = Vec::new();
        match open(damaged)?.read_to_end(&mut remains) {
            Err(error) if error.raw_os_error().is_some() => Err(error),
            _ => starts_with(open(new)?, remains.as_slice()),
        }
    };
    compare().unwrap_or(false)
}

/// A copy that cannot be read is never needless: some of it may still be saved.
pub fn holds_all_of(new: &Path, old: &Path, original: &Original) -> bool {
    let compare = || {
        if starts_with(open(new)?, open(old)?)? {
            return Ok(true);
        }
        let count = |copy| match original.agent.filter(|_| !original.is_jsonl()) {
            Some(agent) => count_messages(agent, copy, &original.place),
            None => count_lines(copy),
        };
        let (new, old) = (count(new)?, count(old)?);
        io::Result::Ok(!old.is_empty() && old.iter().all(|(hash, times)| new.get(hash) >= Some(times)))
    };
    compare().unwrap_or(false)
}

fn open(copy: &Path) -> io::Result<impl BufRead> {
    Ok(BufReader::with_capacity(128 << 10, zstd::Decoder::new(File::open(copy)?)?))
}

fn starts_with(mut text: impl BufRead, mut start: impl BufRead) -> io::Result<bool> {
    loop {
        let (ours, theirs) = (text.fill_buf()?, start.fill_buf()?);
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Ok(theirs.is_empty());
        }
        text.consume(length);
        start.consume(length);
    }
}

fn count_lines(copy: &Path) -> io::Result<Counts> {
    let mut counts = Counts::default();
    for line in open(copy)?.split(b'\n') {
        *counts.entry(xxh3_128(&line?)).or_default() += 1;
    }
    Ok(counts)
}

/// A document is written anew whenever it grows, so only what it says can be compared.
fn count_messages(agent: &dyn Agent, copy: &Path, place: &Path) -> io::Result<Counts> {
    let (text, mut counts) = (io::read_to_string(open(copy)?)?, Counts::default());
    if !agent.recognises_document(&text, Json::parse(&text).unwrap_or_default()) {
        return count_lines(copy);
    }
    let unit = Unit { path: &place.to_string_lossy(), location: place };
    let read = agent.read_document(&text, &unit, &mut |reading| {
        for passage in reading.items.iter().filter_map(|item| item.passage()).filter(|it| it.kind.is_message()) {
            *counts.entry(xxh3_128(passage.text.as_bytes())).or_default() += 1;
        }
    });
    read.map(|()| counts).map_err(io::Error::other)
}
