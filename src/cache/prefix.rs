//! Telling whether the part of a file that was read is still the same.
//!
//! JSONL files are not reliably append-only: a line in the middle can be edited in place. So every byte of the prefix
//! is hashed again. In a large file that is most of the cost of an appended line, so its blocks are hashed in parallel.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::workspace::Entry;

/// Hashing this much takes about half a millisecond, which is worth handing to another thread.
const BLOCK: u64 = 2 << 20;
/// What was just read is still in the processor's cache when it is hashed.
const BUFFER: usize = 128 << 10;

/// A hash of a stream: the sum of the hashes of its blocks, each seeded with its offset.
#[derive(Clone)]
pub struct Hasher {
    seed: u64,
    /// The sum for the whole blocks so far.
    sum: u64,
    block: Xxh3,
    offset: u64,
}

impl Hasher {
    pub fn new(entry: &Entry) -> Self {
        Self::at(entry.place, 0, 0)
    }

    fn at(seed: u64, offset: u64, sum: u64) -> Self {
        Self { seed, sum, block: Xxh3::with_seed(seed ^ offset), offset }
    }

    /// Hashes the first `length` bytes of a file, and leaves `input` after them.
    pub fn of_prefix(entry: &Entry, input: &mut BufReader<File>, length: u64) -> io::Result<Self> {
        let whole_blocks = length / BLOCK;
        let hash_block = |number| -> io::Result<u64> {
            let mut own_input = BufReader::with_capacity(BUFFER, super::read::open(entry)?);
            Ok(Self::at(entry.place, number * BLOCK, 0).read(&mut own_input, BLOCK)?.sum)
        };
        let sum = (0..whole_blocks).into_par_iter().map(hash_block).try_reduce(|| 0, |a, b| Ok(a.wrapping_add(b)))?;
        Self::at(entry.place, whole_blocks * BLOCK, sum).read(input, length % BLOCK)
    }

    /// Hashes the next `length` bytes of a file, from where this hasher stands.
    fn read(mut self, input: &mut BufReader<File>, length: u64) -> io::Result<Self> {
        input.seek(SeekFrom::Start(self.offset))?;
        let mut rest = input.take(length);
        while let chunk @ [_, ..] = rest.fill_buf()? {
            self.update(chunk);
            let length = chunk.len();
            rest.consume(length);
        }
        Ok(self)
    }

    pub fn update(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let room = BLOCK - self.offset % BLOCK;
            let (fitting, rest) = bytes.split_at(bytes.len().min(room as usize));
            self.block.update(fitting);
            self.offset += fitting.len() as u64;
            if self.offset.is_multiple_of(BLOCK) {
                *self = Self::at(self.seed, self.offset, self.digest() as u64);
            }
            bytes = rest;
        }
    }

    pub fn digest(&self) -> i64 {
        self.sum.wrapping_add(self.block.digest()) as i64
    }
}
