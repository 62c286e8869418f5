//! Okapi BM25 with its usual constants, and the figures of the whole index that it needs.

use rusqlite::{Connection, Result};

use super::postings::DocumentId;
use crate::records::{Class, Kind};

/// How soon repeats of a word stop counting, and how much length counts against a text.
pub const K1: f32 = 1.2;
const B: f32 = 0.75;

/// The inverse document frequency of a term that `holders` of all `documents` have.
pub fn idf(documents: usize, holders: usize) -> f32 {
    let (others, holders) = (documents.saturating_sub(holders) as f32, holders as f32);
    ((others + 0.5) / (holders + 0.5)).ln_1p()
}

/// What a term's frequency is worth in a text that is `relative_length` times as long as the average.
pub fn saturate(frequency: f32, relative_length: f32) -> f32 {
    frequency * (K1 + 1.0) / (frequency + K1 * (1.0 - B + B * relative_length))
}

/// The average length of some texts. It is at least one word, so that lengths can be divided by it.
pub fn average_length(words: i64, texts: i64) -> f32 {
    (words as f32 / texts.max(1) as f32).max(1.0)
}

pub struct Statistics {
    /// Records and passages of all kinds are counted together, so that their scores compare.
    pub documents: usize,
    /// Each kind has its own, or a flood of one-line patterns would make every note look long.
    average_lengths: Vec<(Kind, f32)>,
}

impl Statistics {
    pub fn load(connection: &Connection) -> Result<Self> {
        let mut select = connection.prepare_cached("SELECT class, documents, words FROM _class_totals")?;
        let rows = select.query_map([], |row| Ok((Class::numbered(row.get(0)?).kind(), row.get(1)?, row.get(2)?)))?;
        let mut totals: Vec<(Kind, i64, i64)> = Vec::new();
        for row in rows {
            let (kind, documents, words) = row?;
            match totals.iter_mut().find(|total| total.0 == kind) {
                Some(total) => *total = (kind, total.1 + documents, total.2 + words),
                None => totals.push((kind, documents, words)),
            }
        }
        let average = |&(kind, documents, words): &(Kind, i64, i64)| (kind, average_length(words, documents));
        Ok(Self {
            documents: totals.iter().map(|&(_, documents, _)| documents).sum::<i64>() as usize,
            average_lengths: totals.iter().map(average).collect(),
        })
    }

    /// A record's length as a multiple of the average of its kind.
    pub fn relative_length(&self, id: DocumentId) -> f32 {
        let kind = id.class().kind();
        let average = self.average_lengths.iter().find(|(known, _)| *known == kind);
        average.map_or(1.0, |(_, average)| id.words() / average)
    }
}
