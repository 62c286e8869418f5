//! A list whose rows stand in groups, each under a line of its own, as commits do under their branch.

use foldhash::HashMap;

use super::Value;
use super::page::{Block, SEPARATOR, joined};
use super::table::Cell;
use crate::query::Layout;

impl Block<'_> {
    pub fn has_groups(&self) -> bool {
        !self.section.group.is_empty() && matches!(self.section.layout, Layout::List(_))
    }

    /// Puts the first row of every group before any second one, so that a shortened list keeps its groups.
    pub(super) fn interleave_groups(&mut self) {
        let mut counts = HashMap::default();
        self.sort_rows(0..self.rows.len(), |line| {
            let count = counts.entry(line).or_insert(0);
            *count += 1;
            *count
        });
    }

    /// Brings each group's rows together again: those that are shown, and apart from them the others.
    pub(super) fn gather_groups(&mut self) {
        let (mut places, shown) = (HashMap::default(), self.shown.min(self.rows.len()));
        for part in [0..shown, shown..self.rows.len()] {
            self.sort_rows(part, |line| {
                let next = places.len();
                *places.entry(line).or_insert(next)
            });
        }
    }

    /// For each row, the cells of its group's line if that has to stand above it.
    pub fn group_lines(&self) -> impl Iterator<Item = Option<Vec<Cell>>> {
        self.rows.iter().enumerate().map(|(index, row)| {
            let starts = self.has_groups()
                && (index == 0 || index == self.shown || self.group_of(row) != self.group_of(&self.rows[index - 1]));
            if starts { Some(self.filled(&self.section.group, row)) } else { None }
        })
    }

    fn group_of(&self, row: &[Value]) -> String {
        joined(&self.filled(&self.section.group, row), SEPARATOR)
    }

    /// A stable sort of some of the rows. `key` is given the group of each, in their present order.
    fn sort_rows(&mut self, part: std::ops::Range<usize>, mut key: impl FnMut(String) -> usize) {
        if !self.has_groups() {
            return;
        }
        let rows: Vec<_> = self.rows.drain(part.clone()).collect();
        let mut keyed: Vec<_> = rows.into_iter().map(|row| (key(self.group_of(&row)), row)).collect();
        keyed.sort_by_key(|(key, _)| *key);
        self.rows.splice(part.start..part.start, keyed.into_iter().map(|(_, row)| row));
    }
}
