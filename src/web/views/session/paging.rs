//! A session in pages. A page holds several whole turns, or one part of a turn that is longer than a page.

use crate::insights::conversation::{Entry, Turn, TurnSummary};
use crate::service::{Error, Result};
use crate::web::params::Params;

/// About how many messages a page holds. The script fetches further pages as the reader comes near them.
pub const PAGE_MESSAGES: usize = 150;

/// A turn, and the part of it that the page shows.
pub struct Frame<'a> {
    pub turn: &'a Turn,
    pub parts: Vec<&'a [Entry]>,
    /// From 1.
    pub part: usize,
}

impl<'a> Frame<'a> {
    /// Shows the part that is wanted, else the one with the focus, else the first.
    pub fn new(turn: &'a Turn, wanted: Option<usize>) -> Self {
        let parts = split(&turn.entries);
        let focused = parts.iter().position(|part| part.iter().any(Entry::has_focus)).map(|index| index + 1);
        Self { turn, part: wanted.or(focused).unwrap_or(1).min(parts.len()), parts }
    }

    pub fn entries(&self) -> &'a [Entry] {
        self.parts[self.part - 1]
    }

    /// The page that starts with it.
    pub fn own_page(&self) -> Params {
        page_at(self.turn.summary.number, self.part)
    }

    pub fn earlier(&self, outline: &[TurnSummary]) -> Option<Params> {
        let number = self.turn.summary.number;
        if self.part > 1 {
            return Some(page_at(number, self.part - 1));
        }
        Some(Params::default().and("turns", page_before(outline, number)?).and("part", "last"))
    }

    pub fn later(&self, outline: &[TurnSummary]) -> Option<Params> {
        let number = self.turn.summary.number;
        if self.part < self.parts.len() {
            return Some(page_at(number, self.part + 1));
        }
        outline.iter().find(|turn| turn.number > number).map(|next| page_at(next.number, 1))
    }
}

pub fn part_number(text: &str) -> Result<usize> {
    let number = if text == "last" { Some(usize::MAX) } else { text.parse().ok().filter(|&number| number > 0) };
    number.ok_or_else(|| Error::invalid("`part` takes a number from 1, or `last`"))
}

/// A turn's entries in parts of about a page each. There is always one, and the last takes in a short remainder.
fn split(entries: &[Entry]) -> Vec<&[Entry]> {
    let sizes: Vec<usize> = entries.iter().map(|entry| entry.messages().len()).collect();
    let mut left: usize = sizes.iter().sum();
    let (mut parts, mut start, mut taken) = (Vec::new(), 0, 0);
    for (index, size) in sizes.into_iter().enumerate() {
        if taken >= PAGE_MESSAGES && left >= PAGE_MESSAGES / 2 {
            parts.push(&entries[start..index]);
            (start, taken) = (index, 0);
        }
        taken += size;
        left -= size;
    }
    parts.push(&entries[start..]);
    parts
}

fn page_at(turn: u32, part: usize) -> Params {
    Params::default().and("turns", format!("{turn}-last")).with("part", (part > 1).then(|| part.to_string()))
}

/// The turns that end just before one and fit a page, as `3-5`.
fn page_before(outline: &[TurnSummary], number: u32) -> Option<String> {
    let mut before = outline.iter().rev().skip_while(|turn| turn.number >= number);
    let last = before.next()?;
    let mut messages = last.messages;
    let fitting = before.take_while(|turn| {
        messages += turn.messages;
        messages <= PAGE_MESSAGES
    });
    Some(format!("{}-{}", fitting.last().unwrap_or(last).number, last.number))
}
