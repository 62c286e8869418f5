//! What keeping and forgetting change about a scope's listing, besides the copies in it.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{ForgottenIds, NOTES, is_copy, place_of, split, trees};
use crate::formats::{Problem, shell_word};
use crate::records::session::settings::MachineSettings;
use crate::workspace::{Entry, Listing, Role, Workspace};

pub fn amend_listing(workspace: &Workspace, listing: &mut Listing) -> Result<()> {
    drop_outlived_sources(workspace, &mut listing.entries);
    let walked = listing.folders.iter().filter(|folder| folder.path.ends_with(NOTES));
    let with_notes = walked.filter_map(|notes| Some(notes.location.parent()?.to_owned()));
    listing.erasures = ForgottenIds::read(workspace, with_notes)?.hash();
    if !workspace.is_for_check() {
        let named = MachineSettings::read()?.kept_in;
        listing.entries.extend(named.iter().filter(|it| is_missing(it)).map(|folder| missing(workspace, folder)));
    }
    Ok(())
}

/// Whether a folder that copies were kept in is gone. An unmounted drive can leave an empty folder in its place.
pub fn is_missing(folder: &Path) -> bool {
    trees(folder).is_empty()
}

fn missing(workspace: &Workspace, folder: &Path) -> Entry {
    let command = format!("obs source remove {}", shell_word(&folder.to_string_lossy()));
    let message = format!("the sessions kept here are missing; mount the folder, or give it up with `{command}`");
    let problem = Problem::warning(1, "unreadable", message);
    // A source of the user's may have the folder's own path.
    Entry::imagined(&(workspace.display(folder) + "/"), Role::Fault(problem.into()), &Arc::default())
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
