//! An observation as a bag of terms, for finding those that say the same thing.

use super::Analysis;

const COUNT_BITS: u32 = 4;
const MAX_COUNT: u32 = (1 << COUNT_BITS) - 1;

/// A key of 28 bits, at first a word's hash, above a count from 1 to 15.
#[derive(Clone, Copy, Default)]
pub struct Term(u32);

impl Term {
    pub fn key(self) -> u32 {
        self.0 >> COUNT_BITS
    }

    pub fn count(self) -> usize {
        (self.0 & MAX_COUNT) as usize
    }

    pub fn with_key(self, key: u32) -> Self {
        Self(key << COUNT_BITS | self.0 & MAX_COUNT)
    }
}

/// Each term of a text once.
pub struct TermCounts(pub Vec<Term>);

impl TermCounts {
    /// The title counts twice: restatements differ in their incident, and agree in their point.
    pub fn of(title: &str, body: &str) -> Self {
        let mut analysis = Analysis::default();
        for text in [title, title, body] {
            analysis.add(text);
        }
        let words = analysis.words.split(|&byte| byte == b' ').filter(|word| word.len() > 1 && !is_filler(word));
        let mut hashes: Vec<u32> =
            words.map(|word| xxhash_rust::xxh3::xxh3_64(root(word)) as u32 & !MAX_COUNT).collect();
        hashes.sort_unstable();
        Self(hashes.chunk_by(|a, b| a == b).map(|run| Term(run[0] | MAX_COUNT.min(run.len() as u32))).collect())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.as_chunks().0.iter().map(|&chunk| Term(u32::from_le_bytes(chunk))).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|term| term.0.to_le_bytes()).collect()
    }
}

/// A word without its English ending. A real stemmer would add a sixth to the time of a build.
fn root(word: &[u8]) -> &[u8] {
    let root = match word {
        [root @ .., b'i', b'n', b'g'] | [root @ .., b'i', b'e', b's' | b'd'] | [root @ .., b'e', b'd' | b's'] => root,
        [.., b's', b's'] => word,
        [root @ .., b's' | b'e' | b'y'] => root,
        _ => word,
    };
    if root.len() >= 3 { root } else { word }
}

/// In a small store these are not common enough for their weight to vanish by itself. The last few are
/// the labels of the usual body.
fn is_filler(word: &[u8]) -> bool {
    matches!(
        word,
        b"an"
            | b"as"
            | b"at"
            | b"be"
            | b"by"
            | b"if"
            | b"in"
            | b"is"
            | b"it"
            | b"no"
            | b"of"
            | b"on"
            | b"or"
            | b"so"
            | b"to"
            | b"and"
            | b"are"
            | b"but"
            | b"for"
            | b"has"
            | b"its"
            | b"not"
            | b"the"
            | b"was"
            | b"from"
            | b"have"
            | b"that"
            | b"this"
            | b"when"
            | b"with"
            | b"issue"
            | b"suggested"
            | b"improvement"
            | b"principle"
    )
}
