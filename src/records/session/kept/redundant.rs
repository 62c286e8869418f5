//! Leaving a kept copy unread while its original has all that it has. That only saves time and room: where both
//! are read, their equal rows count once.

use std::io::ErrorKind;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Trailer, is_kept, place_of, split};
use crate::workspace::stat::Stat;
use crate::workspace::{Entry, Role, Workspace};

pub fn drop_redundant(workspace: &Workspace, entries: &mut Vec<Entry>) {
    if !entries.iter().any(is_copy) {
        return;
    }
    drop_outlived_sources(workspace, entries);
    let originals = entries.iter().filter(|entry| !is_copy(entry) && entry.role.kind().is_some());
    let originals: HashMap<&str, &Entry> =
        originals.map(|entry| (entry.path.trim_end_matches(".zst"), entry)).collect();
    let original_of = |copy: &Entry| originals.get(workspace.display(&split(copy.path.as_ref())?.1).as_str());
    let is_needed = |entry: &Entry| !is_copy(entry) || !original_of(entry).is_some_and(|it| stands_in_for(it, entry));
    let mut needed = entries.par_iter().with_min_len(256).map(is_needed).collect::<Vec<bool>>().into_iter();
    entries.retain(|_| needed.next().unwrap_or(true));
}

/// That a source is gone is no problem once it has been kept. A workspace has the copies only while it names it.
fn drop_outlived_sources(workspace: &Workspace, entries: &mut Vec<Entry>) {
    let is_outlived = |source: &&Entry| {
        let location = workspace.root().join(&source.path);
        let is_gone = location.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
        let place = place_of(&location);
        let mut kept = entries.iter().filter(|entry| is_copy(entry)).map(Entry::location);
        is_gone && kept.any(|copy| split(&copy).is_some_and(|(_, original)| original.starts_with(&place)))
    };
    let faults = entries.iter().filter(|entry| matches!(entry.role, Role::Fault(_)));
    let outlived: Vec<String> = faults.filter(is_outlived).map(|source| source.path.clone()).collect();
    entries.retain(|entry| !outlived.contains(&entry.path));
}

fn is_copy(entry: &Entry) -> bool {
    entry.path.ends_with(".zst") && is_kept(&entry.path)
}

fn stands_in_for(original: &Entry, copy: &Entry) -> bool {
    let is_as_wide = copy.folder.is_only_this_workspace() || !original.folder.is_only_this_workspace();
    let has_grown = || Trailer::of(&copy.location()).is_some_and(|kept| kept.is_continued_by(&original.location()));
    is_as_wide && (is_unchanged(&original.stat, &copy.stat) || has_grown())
}

/// A copy is given its original's modification time.
pub fn is_unchanged(original: &Stat, copy: &Stat) -> bool {
    original.modified == copy.modified && original.changed <= copy.changed
}
