//! A list that only grows, and whose earlier items are rows of a table already.

use serde::{Deserialize, Serialize};

/// A checkpoint saves only its length.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Numbered<T> {
    count: usize,
    #[serde(skip)]
    fresh: Vec<T>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { count: 0, fresh: Vec::new() }
    }
}

impl<T> Numbered<T> {
    pub fn count(&self) -> usize {
        self.count
    }

    /// How many items it had at the checkpoint that its fold was resumed from.
    pub fn stored(&self) -> usize {
        self.count - self.fresh.len()
    }

    /// The items since then, each with its number. The very first has 1.
    pub fn fresh(&self) -> impl Iterator<Item = (usize, &T)> {
        (self.stored() + 1..).zip(&self.fresh)
    }

    pub(super) fn push(&mut self, item: T) {
        self.count += 1;
        self.fresh.push(item);
    }
}

impl<T> Extend<T> for Numbered<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}
