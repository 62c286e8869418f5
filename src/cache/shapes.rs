//! The class and length of each searchable record. Ranking a common word visits a hundred thousand records,
//! so these are stored in blocks, and with them at hand it looks none of the records up.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension, Result, ffi};

/// So many ids share a row of `_shapes`. Two such rows fill a page.
const BLOCK: i64 = 1000;

const APPEND: &str = "INSERT INTO _shapes (block, shapes) VALUES (?, ?)
    ON CONFLICT DO UPDATE SET shapes = CAST(shapes || excluded.shapes AS BLOB)";
const ADD_TO_TOTALS: &str = "INSERT INTO _class_totals (class, documents, words) VALUES (?, ?, ?)
    ON CONFLICT DO UPDATE SET documents = documents + excluded.documents, words = words + excluded.words";

/// A record's class in the lowest byte, and its length above that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape(u32);

impl Shape {
    const MAX_WORDS: usize = (1 << 24) - 1;

    pub(super) fn new(class: u8, words: usize) -> Self {
        Self((words.min(Self::MAX_WORDS) as u32) << 8 | u32::from(class))
    }

    /// The number that the record's kind gave it.
    pub fn class(self) -> u8 {
        self.0 as u8
    }

    pub fn words(self) -> u32 {
        self.0 >> 8
    }
}

/// Looks shapes up, and reads each block only once.
pub struct Shapes<'c> {
    connection: &'c Connection,
    blocks: HashMap<i64, Vec<u8>>,
}

impl<'c> Shapes<'c> {
    pub fn new(connection: &'c Connection) -> Self {
        Self { connection, blocks: HashMap::default() }
    }

    pub fn of(&mut self, id: i64) -> Result<Shape> {
        let block = match self.blocks.entry(id / BLOCK) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let mut select = self.connection.prepare_cached("SELECT shapes FROM _shapes WHERE block = ?")?;
                unknown.insert(select.query_row([id / BLOCK], |row| row.get(0)).optional()?.ok_or_else(damaged)?)
            }
        };
        let bytes = block.as_chunks().0.get((id % BLOCK) as usize).ok_or_else(damaged)?;
        Ok(Shape(u32::from_le_bytes(*bytes)))
    }
}

/// Stores the shapes of new records, whose ids start at `first` and follow those before without a gap.
pub(super) fn add(connection: &Connection, first: i64, shapes: &[Shape]) -> Result<()> {
    let (mut id, mut rest) = (first, shapes);
    while !rest.is_empty() {
        let room = (BLOCK - id % BLOCK) as usize;
        let (fitting, after) = rest.split_at(room.min(rest.len()));
        let bytes: Vec<u8> = fitting.iter().flat_map(|shape| shape.0.to_le_bytes()).collect();
        connection.prepare_cached(APPEND)?.execute((id / BLOCK, bytes))?;
        (id, rest) = (id + fitting.len() as i64, after);
    }
    add_to_totals(connection, shapes, 1)
}

/// Takes records out of the totals. Ids are never used again, so their shapes can stay.
pub(super) fn remove(connection: &Connection, ids: &[i64]) -> Result<()> {
    let mut stored = Shapes::new(connection);
    let shapes: Vec<Shape> = ids.iter().map(|&id| stored.of(id)).collect::<Result<_>>()?;
    add_to_totals(connection, &shapes, -1)
}

fn add_to_totals(connection: &Connection, shapes: &[Shape], sign: i64) -> Result<()> {
    let mut totals: BTreeMap<u8, (i64, i64)> = BTreeMap::new();
    for shape in shapes {
        let (documents, words) = totals.entry(shape.class()).or_default();
        *documents += sign;
        *words += sign * i64::from(shape.words());
    }
    for (class, (documents, words)) in totals {
        connection.prepare_cached(ADD_TO_TOTALS)?.execute((class, documents, words))?;
    }
    Ok(())
}

/// What it means when the index holds a record that the tables do not.
pub fn damaged() -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), None)
}
