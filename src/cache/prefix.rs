//! Telling whether the part of a file that was read is still the same.
//!
//! JSONL files are not reliably append-only: a line in the middle can be edited in place. So the whole prefix is
//! hashed again, except in a large file that has grown. There that would be most of the cost of an appended line,
//! and a sample stands for the rest. Any edit that changes a length moves the sampled end, and so is seen.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::workspace::Entry;
use crate::workspace::stat::Stat;

const BLOCK: u64 = 64 << 10;
/// Hashing this much again takes about two milliseconds, and few real files are larger.
const MIN_SAMPLED_BYTES: u64 = 8 << 20;
/// Between its first and its last whole block, a sample has so many evenly spaced pages.
const SAMPLED_PAGES: u64 = 32;
const PAGE: u64 = 4 << 10;

/// A hash of a stream. Each block's hash seeds the next one's, so it can be taken up again at any block.
#[derive(Clone)]
pub struct Hasher {
    /// The hash of the whole blocks so far.
    seed: u64,
    block: Xxh3,
    bytes: u64,
}

/// What spares hashing the whole blocks of a prefix again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shortcut {
    seed: u64,
    sample: u64,
}

impl Hasher {
    pub fn new(entry: &Entry) -> Self {
        Self::at(0, entry.place)
    }

    fn at(bytes: u64, seed: u64) -> Self {
        Self { seed, block: Xxh3::with_seed(seed), bytes }
    }

    /// Hashes the first `length` bytes of a file, and leaves `input` after them.
    pub fn of_prefix(
        entry: &Entry,
        input: &mut io::BufReader<File>,
        length: u64,
        shortcut: Option<Shortcut>,
    ) -> io::Result<Self> {
        let whole_blocks = length - length % BLOCK;
        let mut hasher = match shortcut {
            Some(Shortcut { seed, sample }) if sample == hash_sample(entry, input.get_ref(), whole_blocks)? => {
                Self::at(whole_blocks, seed)
            }
            _ => Self::new(entry),
        };
        input.seek(SeekFrom::Start(hasher.bytes))?;
        let mut rest = input.take(length - hasher.bytes);
        while let chunk @ [_, ..] = rest.fill_buf()? {
            hasher.update(chunk);
            let length = chunk.len();
            rest.consume(length);
        }
        Ok(hasher)
    }

    pub fn update(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let room = BLOCK - self.bytes % BLOCK;
            let (fitting, rest) = bytes.split_at(bytes.len().min(room as usize));
            self.block.update(fitting);
            self.bytes += fitting.len() as u64;
            if self.bytes.is_multiple_of(BLOCK) {
                *self = Self::at(self.bytes, self.block.digest());
            }
            bytes = rest;
        }
    }

    pub fn digest(&self) -> i64 {
        self.block.digest() as i64
    }

    /// `None` for a prefix that is quick to hash again.
    pub fn shortcut(&self, entry: &Entry, file: &File) -> Option<Shortcut> {
        let whole_blocks = Some(self.bytes - self.bytes % BLOCK).filter(|bytes| *bytes >= MIN_SAMPLED_BYTES)?;
        Some(Shortcut { seed: self.seed, sample: hash_sample(entry, file, whole_blocks).ok()? })
    }
}

/// The inode is part of it, since an editor that saves a file usually puts a new one in its place.
fn hash_sample(entry: &Entry, mut file: &File, length: u64) -> io::Result<u64> {
    let mut hasher = Xxh3::with_seed(entry.place);
    hasher.update(&Stat::from(&file.metadata()?).inode.to_le_bytes());
    let pages = (1..=SAMPLED_PAGES).map(|nth| (length / (SAMPLED_PAGES + 1) * nth, PAGE));
    let mut buffer = Vec::with_capacity(BLOCK as usize);
    for (start, size) in pages.chain([(0, BLOCK), (length.saturating_sub(BLOCK), BLOCK)]) {
        buffer.clear();
        file.seek(SeekFrom::Start(start))?;
        file.take(size).read_to_end(&mut buffer)?;
        hasher.update(&buffer);
    }
    Ok(hasher.digest())
}
