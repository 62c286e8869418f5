//! What a query gives, as plain data that needs no connection.

use anyhow::{Result, ensure};
use rusqlite::types::Value;
use serde::{Deserialize, Serialize};

use super::Section;
use crate::error::{Advice, Error, ErrorKind, message};

/// How much of a result is held in memory, where it cannot be written as it comes.
const MAX_HELD_BYTES: usize = 16 << 20;

/// The results of a report, or of plain SQL. Without its rows this is called an outline.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Results {
    /// `None` for SQL that was not saved.
    pub name: Option<String>,
    pub title: Option<String>,
    pub description: Option<String>,
    /// A page shorter than this shows more rows than its sections ask for.
    pub lines: usize,
    pub declares_sections: bool,
    /// The user asked to see the columns that `@unfold` names.
    pub wants_details: bool,
    /// The value of each parameter that the SQL uses.
    #[serde(with = "crate::cache::values")]
    pub parameters: Vec<(String, Value)>,
    /// Every section, or the one that was asked for.
    pub sections: Vec<SectionRows>,
    /// What evidence is missing and how to get it, for whoever reads the rows.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SectionRows {
    pub section: Section,
    pub columns: Vec<String>,
    /// It has no rows, whatever its statement would give.
    pub lacks_evidence: bool,
    #[serde(with = "crate::cache::values")]
    pub rows: Vec<Vec<Value>>,
    /// How many more rows there are than its `@max-rows` lets through.
    pub left_out: usize,
}

impl Results {
    /// A section that was asked for by name is not shortened, even if the report's page leaves it out.
    pub fn show_in_full(&mut self) {
        self.sections.iter_mut().for_each(|part| part.section.shown = None);
    }
}

/// Fills an outline with its rows, provided that they are few enough to hold.
#[derive(Default)]
pub struct Collector {
    pub results: Results,
    /// For each section, the places of the columns that are kept as NULL.
    unseen: Vec<Vec<usize>>,
    bytes: usize,
}

impl Collector {
    /// Without `details` the columns that `@unfold` names are NULL, so that unseen text takes no room.
    pub fn new(outline: Results, details: bool) -> Self {
        let unseen =
            |part: &SectionRows| if details { Vec::new() } else { part.section.unfolded_places(&part.columns) };
        Self { unseen: outline.sections.iter().map(unseen).collect(), results: outline, bytes: 0 }
    }

    pub fn push(&mut self, section: usize, mut row: Vec<Value>) -> Result<()> {
        self.unseen[section].iter().for_each(|&place| row[place] = Value::Null);
        self.bytes += row.iter().map(|value| size_of::<Value>() + data_size(value)).sum::<usize>();
        ensure!(self.bytes <= MAX_HELD_BYTES, too_large());
        self.results.sections[section].rows.push(row);
        Ok(())
    }
}

/// The bytes of a text or a blob.
pub fn data_size(value: &Value) -> usize {
    match value {
        Value::Text(text) => text.len(),
        Value::Blob(bytes) => bytes.len(),
        _ => 0,
    }
}

fn too_large() -> Error {
    let opening = format!("the result is over {} MiB, too much for a page; add a LIMIT, or use ", MAX_HELD_BYTES >> 20);
    Error::new(ErrorKind::TooLarge, message![opening, Advice::StreamRows])
}
