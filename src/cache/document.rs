//! A searchable record's analysed text, on the way to the index.

use super::stems::Candidates;
use crate::text::Analysis;

/// How many times a title's words count, both as mentions and in the record's length.
pub const TITLE_WEIGHT: usize = 2;

/// The analysed text of some documents, in the four columns of `_search`.
#[derive(Default)]
pub struct Tokens {
    title: Analysis,
    body: Analysis,
    /// Where each document's text ends in each column.
    ends: Vec<[usize; 4]>,
    pub(super) stemmable: Candidates,
}

impl Tokens {
    /// Adds a document, and gives its length in words.
    pub fn add(&mut self, title: &[&str], body: &[&str]) -> usize {
        let mut add = |analysis: &mut Analysis, texts: &[&str]| -> usize {
            texts.iter().map(|text| analysis.scan(text, |_, token, _| self.stemmable.note(token))).sum()
        };
        let (title_words, body_words) = (add(&mut self.title, title), add(&mut self.body, body));
        self.ends.push(self.columns().map(<[u8]>::len));
        TITLE_WEIGHT * title_words + body_words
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
        [&self.body.words, &self.body.bigrams, &self.title.words, &self.title.bigrams]
    }
}
