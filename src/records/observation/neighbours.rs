//! What a numbered file's neighbours decide: whether it is an observation at all, and its dialect
//! when it shows none. The first reading guesses and stores the guess; [`misread`] then finds
//! the wrong guesses from counts, without visiting the store's files.

use anyhow::Result;
use rusqlite::{Connection, params};

use super::{NOTE_WITH_SIBLINGS, Placement};
use crate::cache::batch::{Batch, FileId, row};
use crate::cache::kind::Source;
use crate::formats::observation::{Dialect, Observation};
use crate::workspace::Role;

/// It was read as a record. The `stores` view relies on this being the lowest bit.
const RECORD: i64 = 1;
/// It was read in the Schema dialect.
const SCHEMA: i64 = 2;
/// Its own keys decide its dialect.
const SHOWS_DIALECT: i64 = 4;
/// It is a record only if another file proves its folder to be a store.
const NEEDS_PROOF: i64 = 8;
/// See [`Observation::proves_store`].
const PROVES_STORE: i64 = 16;

/// A set of the bits above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoteFlags(i64);

impl NoteFlags {
    /// A context holds `RECORD` and `SCHEMA` as the store decides them.
    pub fn of(note: &Observation, role: &Role, context: Option<i64>) -> Self {
        let facts = bit(SCHEMA, note.dialect == Some(Dialect::Schema))
            | bit(SHOWS_DIALECT, note.dialect.is_some())
            | bit(NEEDS_PROOF, role.is(&NOTE_WITH_SIBLINGS))
            | bit(PROVES_STORE, note.proves_store());
        Self(facts).within(context.unwrap_or(0))
    }

    pub fn is_record(self) -> bool {
        self.has(RECORD)
    }

    pub fn dialect(self) -> Dialect {
        if self.has(SCHEMA) { Dialect::Schema } else { Dialect::Observer }
    }

    pub fn store(self, source: &Source<'_>, batch: &mut Batch) {
        let folder = &source.entry.folder;
        let store = Placement::of(folder).store;
        let note = "INSERT INTO _notes (file, store, flags, project) VALUES (?, ?, ?, ?)";
        row!(batch, note, source.file, store, self.0, &*folder.project);
        let count = "INSERT INTO _note_counts (store, flags, project, notes) VALUES (?, ?, ?, 1)
                     ON CONFLICT DO UPDATE SET notes = notes + 1";
        row!(batch, count, store, self.0, &*folder.project);
    }

    fn within(self, context: i64) -> Self {
        let is_record = !self.has(NEEDS_PROOF) || self.has(PROVES_STORE) || context & RECORD != 0;
        let schema = if self.has(SHOWS_DIALECT) { self.0 } else { context } & SCHEMA;
        Self(self.0 & !(RECORD | SCHEMA) | bit(RECORD, is_record) | schema)
    }

    fn has(self, bits: i64) -> bool {
        self.0 & bits == bits
    }
}

fn bit(bit: i64, is_set: bool) -> i64 {
    if is_set { bit } else { 0 }
}

struct Count {
    store: String,
    flags: NoteFlags,
    notes: u32,
}

/// The files that have to be read again with a context, now that their neighbours are known. It runs
/// after a sync that changed an observation file, before anything is derived; `_files` is current.
pub fn misread(connection: &Connection) -> Result<Vec<(FileId, i64)>> {
    let mut select = connection.prepare_cached(
        "SELECT store, flags, sum(notes) FROM _note_counts WHERE notes > 0 GROUP BY store, flags ORDER BY store",
    )?;
    let counts = select
        .query_map([], |row| Ok(Count { store: row.get(0)?, flags: NoteFlags(row.get(1)?), notes: row.get(2)? }))?;
    let counts: Vec<Count> = counts.collect::<Result<_, _>>()?;
    let mut files_of = connection.prepare_cached("SELECT file FROM _notes WHERE store = ? AND flags = ?")?;
    let mut misread = Vec::new();
    for store in counts.chunk_by(|one, next| one.store == next.store) {
        let context = context_of(store);
        for count in store.iter().filter(|count| count.flags.within(context) != count.flags) {
            for file in files_of.query_map(params![count.store, count.flags.0], |row| row.get(0))? {
                misread.push((file?, context));
            }
        }
    }
    Ok(misread)
}

fn context_of(store: &[Count]) -> i64 {
    let with =
        |bits| store.iter().filter(|count| count.flags.has(bits)).map(|count| count.notes as usize).sum::<usize>();
    let schema = with(SHOWS_DIALECT | SCHEMA);
    let dialect = Dialect::of_most(schema, with(SHOWS_DIALECT) - schema);
    bit(RECORD, with(PROVES_STORE) > 0) | bit(SCHEMA, dialect == Dialect::Schema)
}
