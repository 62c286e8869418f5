//! Cutting a section at its `@max-rows`. Unlike `LIMIT`, this knows how many rows it left out.

use rusqlite::types::Value;

use super::report::{Count, MaxRows};

pub struct RowLimit {
    max: usize,
    /// The place of the column whose every run of equal values has a limit of its own.
    pub group_column: Option<usize>,
    group: Value,
    /// The rows of that group so far.
    seen: usize,
    pub left_out: usize,
}

impl RowLimit {
    /// As in `LIMIT`, a negative number means no limit.
    pub fn new(max_rows: Option<&MaxRows>, columns: &[String], parameters: &[(String, Value)]) -> Self {
        let max = max_rows.and_then(|max_rows| match &max_rows.count {
            Count::Fixed(rows) => Some(*rows),
            Count::Parameter(name) => match parameters.iter().find(|(known, _)| known == name)?.1 {
                Value::Integer(rows) => usize::try_from(rows).ok(),
                Value::Real(rows) => (rows >= 0.0).then_some(rows as usize),
                _ => None,
            },
        });
        let group_name = max_rows.and_then(|max_rows| max_rows.group.as_ref());
        let group_column = group_name.and_then(|name| columns.iter().position(|column| column == name));
        Self { max: max.unwrap_or(usize::MAX), group_column, group: Value::Null, seen: 0, left_out: 0 }
    }

    /// Counts the next row, given its value in the group's column, and says whether it is within the limit.
    pub fn admits(&mut self, group: Value) -> bool {
        if group != self.group {
            (self.group, self.seen) = (group, 0);
        }
        self.seen += 1;
        self.left_out += usize::from(self.seen > self.max);
        self.seen <= self.max
    }
}
