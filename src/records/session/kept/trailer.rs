//! The last bytes of a kept copy, which say what it is a copy of. They are a skippable frame, which every reader
//! of Zstandard passes over. They only save work: a copy without them is as good.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

/// How much of the end of a copy's text its hash covers.
pub const TAIL_BYTES: u64 = 4096;
/// A skippable frame's magic number, and the length of what follows.
const HEADER: [u8; 8] = [0x50, 0x2a, 0x4d, 0x18, 24, 0, 0, 0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trailer {
    /// The length of the copy's text.
    pub size: u64,
    pub tail_hash: u64,
    /// The original's stamp when it was copied.
    pub stamp: u64,
}

impl Trailer {
    pub fn new(size: u64, tail: &[u8], stamp: u64) -> Self {
        Self { size, tail_hash: xxh3_64(tail), stamp }
    }

    pub fn bytes(self) -> Vec<u8> {
        [HEADER, self.size.to_le_bytes(), self.tail_hash.to_le_bytes(), self.stamp.to_le_bytes()].concat()
    }

    pub fn of(copy: &Path) -> Option<Self> {
        let (mut file, mut fields) = (File::open(copy).ok()?, [[0; 8]; 4]);
        file.seek(SeekFrom::End(-(size_of_val(&fields) as i64))).ok()?;
        file.read_exact(fields.as_flattened_mut()).ok()?;
        let [_, size, tail_hash, stamp] = fields.map(u64::from_le_bytes);
        (fields[0] == HEADER).then_some(Self { size, tail_hash, stamp })
    }

    /// Whether a file has the end of the copy's text where the copy has it, as one does that has only grown.
    pub fn is_continued_by(self, original: &Path) -> bool {
        let mut tail = vec![0; self.size.min(TAIL_BYTES) as usize];
        let read = File::open(original).and_then(|mut file| {
            file.seek(SeekFrom::Start(self.size - tail.len() as u64))?;
            file.read_exact(&mut tail)
        });
        read.is_ok() && xxh3_64(&tail) == self.tail_hash
    }
}
