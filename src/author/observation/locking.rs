//! One writer at a time in a store, from the first look at its files to the last write.

use std::collections::BTreeSet;
use std::fs::File;

use anyhow::Result;

use super::store::Store;
use crate::author::files;
use crate::workspace::{Entry, Workspace, resolve_partly};

/// Stores as they are, and as other `obs` processes will leave them until this is dropped.
pub struct Locked {
    pub stores: Vec<Store>,
    pub entries: Vec<Entry>,
    _locks: Vec<File>,
}

/// Locks the stores that `choose` reads from the workspace's files.
///
/// The workspace's own lock covers a store that has no folder yet. It is not enough, since another
/// workspace may reach the same store, so the files are read again once the store is locked too.
pub fn lock(workspace: &Workspace, choose: impl Fn(&[Entry]) -> Result<Vec<Store>>) -> Result<Locked> {
    // Everyone takes the locks in this set's order, so that no two wait for each other.
    let mut folders = BTreeSet::from([resolve_partly(workspace.root())]);
    loop {
        let locks = folders.iter().filter_map(|folder| files::lock_folder(folder)).collect();
        let entries = workspace.list()?;
        let stores = choose(&entries)?;
        let held = folders.len();
        folders.extend(stores.iter().map(|store| resolve_partly(&workspace.root().join(&store.path))));
        if folders.len() == held {
            return Ok(Locked { stores, entries, _locks: locks });
        }
    }
}
