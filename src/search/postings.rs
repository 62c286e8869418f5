//! A phrase's postings, straight from FTS5.
//!
//! SQL gives only `bm25()`, which reads each record's length from a table and costs five times as much
//! for a common word. An auxiliary function, for which `rusqlite` has no safe wrapper, walks the whole
//! list in one call.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ptr;

use rusqlite::{Connection, Result, ffi};

use crate::cache::shapes::{Shape, Shapes};
use crate::records::Class;

/// A record's row, with what ranking needs to know of it. Ids compare as their rows do. A question can match half
/// a million records, so it has no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(4))]
pub struct DocumentId {
    row: i64,
    shape: Shape,
}

impl DocumentId {
    pub fn row(self) -> i64 {
        self.row
    }

    /// The record's length.
    pub fn words(self) -> f32 {
        self.shape.words() as f32
    }

    pub fn class(self) -> Class {
        Class::numbered(self.shape.class())
    }
}

/// How often a phrase occurs in one record.
#[derive(Clone, Copy, Debug)]
pub struct Posting {
    pub id: DocumentId,
    /// In each column of `_search`: body, its bigrams, title, its bigrams.
    pub counts: [u8; 4],
}

const POSTING_BYTES: usize = 12;

/// The search index, for the length of one query.
pub struct Index<'c> {
    connection: &'c Connection,
    shapes: Shapes<'c>,
}

impl<'c> Index<'c> {
    pub fn new(connection: &'c Connection) -> Self {
        Self { connection, shapes: Shapes::new(connection) }
    }

    /// The records in which these tokens follow each other, in order of id.
    pub fn postings(&mut self, tokens: &[String], prefix: bool) -> Result<Vec<Posting>> {
        // No token holds a quote, so nothing in it is syntax to FTS5.
        let phrase = format!("\"{}\"{}", tokens.join(" "), if prefix { "*" } else { "" });
        let mut select =
            self.connection.prepare_cached("SELECT _postings(_search) FROM _search WHERE _search MATCH ? LIMIT 1")?;
        let mut rows = select.query([phrase])?;
        let Some(row) = rows.next()? else { return Ok(Vec::new()) };
        let (found, _) = row.get_ref(0)?.as_blob()?.as_chunks::<POSTING_BYTES>();
        let mut postings = Vec::with_capacity(found.len());
        for &[row @ .., a, b, c, d] in found {
            let row = i64::from_ne_bytes(row);
            postings.push(Posting { id: DocumentId { row, shape: self.shapes.of(row)? }, counts: [a, b, c, d] });
        }
        Ok(postings)
    }

    /// The same, without the counts.
    pub fn holders(&mut self, tokens: &[String]) -> Result<Vec<DocumentId>> {
        Ok(self.postings(tokens, false)?.iter().map(|posting| posting.id).collect())
    }
}

/// Adds `_postings` to a connection, in the way that <https://sqlite.org/fts5.html#extending_fts5> gives.
pub fn register(connection: &Connection) -> Result<()> {
    let mut api: *mut ffi::fts5_api = ptr::null_mut();
    let mut statement = ptr::null_mut();
    // SAFETY: the connection is open, the strings are static, and `api` outlives the statement that
    // writes to it. SQLite allows a null statement in `bind_pointer` (with API armour), `step` and
    // `finalize`, and the API object lives as long as the connection.
    let code = unsafe {
        let mut code = ffi::sqlite3_prepare_v2(
            connection.handle(),
            c"SELECT fts5(?)".as_ptr(),
            -1,
            &raw mut statement,
            ptr::null_mut(),
        );
        if code == ffi::SQLITE_OK {
            ffi::sqlite3_bind_pointer(statement, 1, (&raw mut api).cast(), c"fts5_api_ptr".as_ptr(), None);
            ffi::sqlite3_step(statement);
            code = ffi::sqlite3_finalize(statement);
        }
        match api.as_ref().and_then(|api| api.xCreateFunction) {
            Some(create) => create(api, c"_postings".as_ptr(), ptr::null_mut(), Some(postings), None),
            None => code.max(ffi::SQLITE_ERROR),
        }
    };
    if code == ffi::SQLITE_OK { Ok(()) } else { Err(rusqlite::Error::SqliteFailure(ffi::Error::new(code), None)) }
}

/// Whatever the current row, gives all postings of the query's first phrase as a blob.
unsafe extern "C" fn postings(
    api: *const ffi::Fts5ExtensionApi,
    fts: *mut ffi::Fts5Context,
    context: *mut ffi::sqlite3_context,
    _: c_int,
    _: *mut *mut ffi::sqlite3_value,
) {
    let mut bytes: Vec<u8> = Vec::new();
    // SAFETY: FTS5 passes valid pointers, `bytes` outlives the walk that appends to it, and SQLite copies
    // the result. It is not empty, as the current row has a posting.
    unsafe {
        let (Some(count), Some(walk)) = ((*api).xPhraseCount, (*api).xQueryPhrase) else { return };
        if count(fts) == 0 {
            return;
        }
        match walk(fts, 0, (&raw mut bytes).cast(), Some(append_posting)) {
            ffi::SQLITE_OK => {
                ffi::sqlite3_result_blob64(context, bytes.as_ptr().cast(), bytes.len() as u64, ffi::SQLITE_TRANSIENT())
            }
            code => ffi::sqlite3_result_error_code(context, code),
        }
    }
}

unsafe extern "C" fn append_posting(
    api: *const ffi::Fts5ExtensionApi,
    fts: *mut ffi::Fts5Context,
    bytes: *mut c_void,
) -> c_int {
    // SAFETY: FTS5 passes valid pointers, and `bytes` is the vector that `postings` lent to it.
    unsafe {
        let (Some(rowid), Some(first), Some(next)) = ((*api).xRowid, (*api).xPhraseFirst, (*api).xPhraseNext) else {
            return ffi::SQLITE_ERROR;
        };
        let mut positions = ffi::Fts5PhraseIter { a: ptr::null(), b: ptr::null() };
        let (mut column, mut offset, mut counts) = (-1, 0, [0u8; 4]);
        let code = first(fts, 0, &raw mut positions, &raw mut column, &raw mut offset);
        while code == ffi::SQLITE_OK && column >= 0 {
            let count = &mut counts[column as usize % 4];
            *count = count.saturating_add(1);
            next(fts, &raw mut positions, &raw mut column, &raw mut offset);
        }
        let bytes = &mut *bytes.cast::<Vec<u8>>();
        bytes.extend_from_slice(&rowid(fts).to_ne_bytes());
        bytes.extend_from_slice(&counts);
        code
    }
}
