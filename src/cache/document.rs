//! What ranking knows of a searchable record, and its analysed text on the way to the index.

use crate::text::Analysis;

/// A record's class in the upper four bits, and its length in the lower. Ranking a common word visits a
/// hundred thousand records, and with these at hand it looks none of them up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape(pub u8);

impl Shape {
    /// The lengths, in words, that a shape can tell apart.
    const LENGTHS: [u16; 16] = [4, 7, 11, 18, 30, 50, 80, 130, 220, 360, 600, 1000, 1600, 2700, 4400, 7300];

    pub(super) fn new(class: u8, words: usize) -> Self {
        let step = Self::LENGTHS[..15].partition_point(|&length| usize::from(length) * 13 / 10 < words);
        Self(class << 4 | step as u8)
    }

    /// The number that the record's kind gave it, below 16.
    pub fn class(self) -> u8 {
        self.0 >> 4
    }

    /// About how many words the record has.
    pub fn words(self) -> f32 {
        Self::LENGTHS[usize::from(self.0 & 15)].into()
    }
}

/// The analysed text of some documents, in the four columns of `_search`.
#[derive(Default)]
pub struct Tokens {
    title: Analysis,
    body: Analysis,
    /// Where each document's text ends in each column.
    ends: Vec<[usize; 4]>,
}

impl Tokens {
    /// Adds a document, and gives the number of words in its body.
    pub fn add(&mut self, title: &[&str], body: &[&str]) -> usize {
        title.iter().for_each(|text| _ = self.title.add(text));
        let words = body.iter().map(|text| self.body.add(text)).sum();
        self.ends.push(self.columns().map(<[u8]>::len));
        words
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn weight(&self) -> usize {
        self.columns().iter().map(|column| column.len()).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = [&[u8]; 4]> {
        let mut starts = [0; 4];
        self.ends.iter().map(move |&ends| {
            let texts = std::array::from_fn(|column| &self.columns()[column][starts[column]..ends[column]]);
            starts = ends;
            texts
        })
    }

    fn columns(&self) -> [&[u8]; 4] {
        [&self.body.words, &self.body.joints, &self.title.words, &self.title.joints]
    }
}
