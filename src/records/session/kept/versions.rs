//! Which kept copies have to be read. A file's versions are its original, if that exists, and its copies from the
//! newest to the oldest. The newest version is always read. An older one is read only if it holds a record that all
//! newer ones have lost, and then with each edited record in its newest form.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, Read};

use foldhash::HashMap;
use rayon::prelude::*;
use rusqlite::Connection;

use super::edits::with_newest_forms;
use super::{Trailer, is_copy, place_of, place_of_session, split, tree_number};
use crate::cache::batch::FileId;
use crate::cache::kind::Substitutes;
use crate::formats::decode::decode;
use crate::records::session::files;
use crate::workspace::stat::Stat;
use crate::workspace::{Entry, Workspace};

/// Drops the copies that are known to repeat their original, and gives each other copy its newer versions.
pub fn substitutes(workspace: &Workspace, units: &[&Entry]) -> Substitutes {
    if !units.iter().any(|unit| is_copy(unit)) {
        return Substitutes::default();
    }
    let places: Vec<String> = units.par_iter().with_min_len(256).map(|unit| place(unit, workspace)).collect();
    let mut files: HashMap<&str, Vec<&Entry>> = HashMap::default();
    for (place, unit) in places.iter().zip(units) {
        files.entry(place).or_default().push(unit);
    }
    let with_copies: Vec<Vec<&Entry>> = files.into_values().filter(|versions| versions.len() > 1).collect();
    with_copies.into_par_iter().with_min_len(64).map(substitutes_among).reduce(Substitutes::default, Substitutes::join)
}

fn substitutes_among(mut versions: Vec<&Entry>) -> Substitutes {
    versions.sort_by_cached_key(|&entry| {
        (is_copy(entry), Reverse((entry.stat.modified, tree_number(entry.path.as_ref()))), &entry.path)
    });
    let (mut substitutes, mut needed) = (Substitutes::default(), Vec::<&Entry>::new());
    for version in versions {
        let newer: Vec<&Entry> = needed.iter().copied().filter(|newer| is_as_wide(newer, version)).collect();
        if !is_copy(version) || newer.is_empty() {
            needed.push(version);
            continue;
        }
        substitutes.dropped.push(version.stamp);
        if is_copy(newer[0]) || !is_repeated_by(version, newer[0]) {
            substitutes.added.push(version.with_newer_versions(&newer));
            needed.push(version);
        }
    }
    substitutes
}

/// What a transcript sorts by where nothing in its content decides. It is the same for an original and for the copy
/// that outlives it, and lower for an older version.
pub fn sort_path(entry: &Entry, workspace: &Workspace) -> String {
    format!("{}\t{:010}", place(entry, workspace), u32::MAX as usize - entry.newer_versions.len())
}

/// The path of the newest version of a file that has this session: the original, as long as that exists.
pub fn newest_version(connection: &Connection, file: FileId, session: &str) -> rusqlite::Result<String> {
    connection.prepare_cached(include_str!("newest_version.sql"))?.query_row((file, session), |row| row.get(0))
}

/// The path that all versions of a file have in common, as tables would show it.
fn place(entry: &Entry, workspace: &Workspace) -> String {
    let path = entry.path.as_ref();
    match (&entry.key, split(path)) {
        (Some(key), _) => workspace.display(&place_of_session(&entry.location(), key)),
        (None, Some((_, place))) if is_copy(entry) => workspace.display(&place),
        (None, _) => workspace.display(&place_of(path)),
    }
}

/// A source that wants only this workspace's sessions cannot stand in for one that wants all.
fn is_as_wide(newer: &Entry, older: &Entry) -> bool {
    older.folder.is_only_this_workspace() || !newer.folder.is_only_this_workspace()
}

/// Whether the original is as it was when it was copied, or has only grown. This decompresses nothing.
fn is_repeated_by(copy: &Entry, original: &Entry) -> bool {
    let trailer = || Trailer::of(&copy.location());
    if original.key.is_some() {
        return trailer().is_some_and(|trailer| original.is_unit_with_stamp(trailer.stamp));
    }
    is_unchanged(&original.stat, &copy.stat) || trailer().is_some_and(|it| it.is_continued_by(&original.location()))
}

/// A copy is given its original's modification time.
pub fn is_unchanged(original: &Stat, copy: &Stat) -> bool {
    original.modified == copy.modified && original.changed <= copy.changed
}

/// The text to read for a copy that has newer versions. It is empty if they have lost nothing of it.
pub fn load_older_version(copy: &Entry) -> io::Result<Vec<u8>> {
    let (old, outcome) = read(copy);
    // A newer version that is damaged reports that itself, and what it has lost by it is taken from this one.
    let newer: Vec<Vec<u8>> = copy.newer_versions.iter().map(|newer| read(newer).0).collect();
    let newer: Vec<_> = newer.iter().map(|bytes| decode(bytes).text).collect();
    match with_newest_forms(&decode(&old).text, &newer, copy.role.is(&files::LINES)) {
        Some(text) => Ok(text.into_bytes()),
        None => outcome.map(|()| Vec::new()),
    }
}

/// As much of a version's text as can be read, and whether that is all.
fn read(version: &Entry) -> (Vec<u8>, io::Result<()>) {
    let mut text = Vec::new();
    let mut fill = || {
        if let Some(exported) = files::export(version)? {
            text = exported;
        } else if version.name().ends_with(".zst") {
            zstd::Decoder::new(File::open(version.location())?)?.read_to_end(&mut text)?;
        } else {
            File::open(version.location())?.read_to_end(&mut text)?;
        }
        Ok(())
    };
    let outcome = fill();
    (text, outcome)
}
