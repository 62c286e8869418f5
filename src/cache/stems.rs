//! The indexed words by their stems. The index holds words as they were written, which prefixes and phrases
//! need, so a query that wants every form of a word asks here which forms there are.

use std::hash::{BuildHasher, Hasher};

use foldhash::HashSet;
use foldhash::fast::FixedState;
use rusqlite::{Connection, Result};
use xxhash_rust::xxh3::xxh3_64;

use crate::text;

/// Small enough to stay in the processor's cache, and large enough for the common words of a batch.
const RECENT_TOKENS: usize = 1 << 13;

/// The tokens of one batch that may have a stem, without most of their repeats.
#[derive(Default)]
pub(super) struct Candidates {
    /// Each followed by a space.
    words: Vec<u8>,
    /// The hashes of tokens that have been met. Each takes the place of the one before it with the same low bits.
    recent: Vec<u64>,
}

impl Candidates {
    #[inline]
    pub fn note(&mut self, token: &[u8]) {
        let mut hasher = FixedState::default().build_hasher();
        hasher.write(token);
        let hash = hasher.finish();
        if self.recent.get(hash as usize % RECENT_TOKENS) != Some(&hash) {
            self.add(token, hash);
        }
    }

    fn add(&mut self, token: &[u8], hash: u64) {
        self.recent.resize(RECENT_TOKENS, 0);
        self.recent[hash as usize % RECENT_TOKENS] = hash;
        if text::may_have_stem(token) {
            self.words.extend_from_slice(token);
            self.words.push(b' ');
        }
    }
}

/// The hashes of the words that one sync has met, so that it stems each only once.
#[derive(Default)]
pub(super) struct Vocabulary(HashSet<u64>);

impl Vocabulary {
    pub fn add(&mut self, connection: &Connection, candidates: &Candidates) -> Result<()> {
        let mut insert = connection.prepare_cached("INSERT OR IGNORE INTO _stems (stem, word) VALUES (?, ?)")?;
        for word in candidates.words.split(|&byte| byte == b' ').filter(|word| self.0.insert(xxh3_64(word))) {
            let word = String::from_utf8_lossy(word);
            let stem = text::stem(&word);
            if stem != word {
                insert.execute((&*stem, &*word))?;
            }
        }
        Ok(())
    }
}

/// The words with this stem that the index may hold, in alphabetical order.
pub fn words_with_stem(connection: &Connection, stem: &str) -> Result<Vec<String>> {
    let mut select = connection.prepare_cached("SELECT word FROM _stems WHERE stem = ?")?;
    let mut words: Vec<String> = select.query_map([stem], |row| row.get(0))?.collect::<Result<_>>()?;
    // Not every stem is its own: `agreed` has the stem `agre`, and that has `agr`.
    if text::stem(stem) == stem {
        words.push(stem.to_owned());
    }
    words.sort_unstable();
    Ok(words)
}
