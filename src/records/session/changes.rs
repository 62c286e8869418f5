//! The lines that calls added to files and removed from them, as rows of `_changes`.

use xxhash_rust::xxh3::xxh3_64;

use crate::agents::Change;
use crate::cache::batch::{Batch, Cell, FileId, row};

const INSERT: &str =
    "INSERT INTO _changes (file, line, call_id, target, added, removed, lines) VALUES (?, ?, ?, ?, ?, ?, ?)";

/// A line as `blame` compares it: without the spaces around it, which formatters change.
pub fn line_hash(text: &str) -> u64 {
    xxh3_64(text.trim().as_bytes())
}

/// `target` is the file that a call names. The diff that a result reports has none.
pub fn add(
    file: FileId,
    line: u32,
    call_id: Option<&str>,
    target: Option<&str>,
    changes: &[Change],
    batch: &mut Batch,
) {
    let (mut hashes, mut removed) = (Vec::new(), 0);
    for (lines, count) in changes.iter().map(Change::diff) {
        hashes.extend(lines.into_iter().map(|text| line_hash(text).to_le_bytes()));
        removed += count;
    }
    row!(batch, INSERT, file, line, call_id, target, hashes.len(), removed, Cell::Blob(hashes.as_flattened()));
}
