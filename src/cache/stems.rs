//! The indexed words by their stems. The index holds words as they were written, which prefixes and phrases
//! need, so a query that wants every form of a word asks here which forms there are.

use foldhash::HashSet;
use rusqlite::{Connection, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::document::Tokens;
use crate::text;

/// The hashes of the words that one sync has met, so that it stems each only once.
#[derive(Default)]
pub(super) struct Vocabulary(HashSet<u64>);

impl Vocabulary {
    pub fn add(&mut self, connection: &Connection, tokens: &Tokens) -> Result<()> {
        let mut insert = connection.prepare_cached("INSERT OR IGNORE INTO _stems (stem, word) VALUES (?, ?)")?;
        for word in tokens.all().filter(|word| text::may_have_stem(word) && self.0.insert(xxh3_64(word))) {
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
