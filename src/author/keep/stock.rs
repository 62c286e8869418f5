//! Looking through the files that a folder of copies has, whatever the index knows of them.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::records::session::kept;

/// How the name of a machine's folder of unfinished copies starts.
pub const STAGING_PREFIX: &str = ".staging-";

/// One machine's copies that do not decompress, or fail their checksum.
pub fn damaged_copies(folder: &Path, machine: &str) -> Vec<PathBuf> {
    let own_trees = kept::trees(folder).into_iter().filter(|tree| kept::is_tree_of(tree, machine));
    let copies: Vec<PathBuf> = own_trees.flat_map(files_below).filter(|file| has_name_of_a_copy(file)).collect();
    copies.into_par_iter().filter(|copy| is_damaged(copy)).collect()
}

pub fn is_damaged(copy: &Path) -> bool {
    let length = File::open(copy).and_then(|file| io::copy(&mut zstd::Decoder::new(file)?, &mut io::sink()));
    match length {
        Ok(length) => length == 0,
        Err(error) => error.kind() != io::ErrorKind::NotFound,
    }
}

/// The files that are never read: every machine's unfinished copies, and what a sync service has left in the trees.
pub fn strays(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let staging = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX));
    let in_trees = kept::trees(folder).into_iter().flat_map(files_below).filter(|file| !has_name_of_a_copy(file));
    staging.flat_map(|entry| files_below(entry.path())).chain(in_trees).collect()
}

/// True of `s.jsonl.zst` and `.project_root.zst`, and not of `s.jsonl (1).zst`, `s.jsonl-laptop.zst`,
/// `s.jsonl.sync-conflict-20260303.zst` or `.s.jsonl.zst.tmp`.
fn has_name_of_a_copy(file: &Path) -> bool {
    let is_plain = |extension: &std::ffi::OsStr| extension.as_encoded_bytes().iter().all(u8::is_ascii_alphabetic);
    file.extension().is_some_and(|last| last == "zst") && file.with_extension("").extension().is_none_or(is_plain)
}

fn files_below(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter(|entry| entry.file_type().is_some_and(|it| it.is_file())).map(ignore::DirEntry::into_path)
}
