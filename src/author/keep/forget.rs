//! Deleting a session's kept copies, and noting that it is not to be kept again.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::author::files;
use crate::cache::{create_folder, private};
use crate::records::session::kept::{self, FORGOTTEN, Original};
use crate::records::session::settings::MachineSettings;

#[derive(Debug, Default, Serialize)]
pub struct Forgotten {
    pub session_id: String,
    /// The copies that were deleted.
    pub removed: Vec<String>,
    /// The agent's own files, which are never changed.
    pub originals: Vec<String>,
    /// The files of other sessions that repeat some of it.
    pub shared: Vec<String>,
}

pub fn forget(session: &str, originals: &[Original]) -> Result<Forgotten> {
    let holders = originals.iter().filter(|original| original.sessions.iter().any(|id| id == session));
    let (own, shared): (Vec<&Original>, Vec<&Original>) = holders.partition(|it| it.belongs_to(|id| id == session));
    let mut places: BTreeSet<PathBuf> = own.iter().map(|original| original.place.clone()).collect();
    for original in &own {
        let side_files = original.side_files().into_iter().map(|file| file.place);
        places.extend(side_files.filter(|place| place.parent() == original.place.parent()));
    }
    // The usual folder always gets the note, so that it also holds for folders that are used later.
    let known = MachineSettings::read()?.kept_folders().into_iter().enumerate();
    let mut folders: BTreeSet<PathBuf> = known.filter(|(nth, it)| *nth == 0 || it.exists()).map(|(_, it)| it).collect();
    folders.extend(own.iter().filter_map(|original| Some(original.tree()?.parent()?.to_owned())));

    let mut removed = Vec::new();
    for folder in &folders {
        forget_in(folder, session, &places, &mut removed)
            .with_context(|| format!("cannot change {}", folder.display()))?;
    }
    let path = |original: &&Original| original.location.to_string_lossy().into_owned();
    Ok(Forgotten {
        session_id: session.into(),
        removed,
        originals: own.iter().filter(|original| original.tree().is_none()).map(path).collect(),
        shared: shared.iter().map(path).collect(),
    })
}

/// The note comes first, so that no run in between can keep the session again.
fn forget_in(folder: &Path, session: &str, places: &BTreeSet<PathBuf>, removed: &mut Vec<String>) -> Result<()> {
    create_folder(&folder.join(FORGOTTEN))?;
    let _lock = files::lock_folder(folder);
    private().create(true).truncate(false).open(folder.join(FORGOTTEN).join(kept::file_name(session)))?;
    for tree in kept::trees(folder) {
        for copy in places.iter().map(|place| kept::copy_in(&tree, place)).filter(|copy| copy.exists()) {
            fs::remove_file(&copy)?;
            removed.push(copy.to_string_lossy().into_owned());
            remove_empty_folders(&copy, &tree);
        }
    }
    Ok(())
}

/// Those between a deleted copy and its tree. Their names would still tell of the session.
fn remove_empty_folders(copy: &Path, tree: &Path) {
    for folder in copy.ancestors().skip(1).take_while(|folder| *folder != tree) {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

/// The file names of the sessions that were forgotten on this machine, or by any that shares this folder.
pub fn forgotten_names(folder: &Path) -> Result<HashSet<String>> {
    let mut names = HashSet::new();
    for notes in kept::usual_folder().into_iter().chain([folder.to_owned()]).map(|folder| folder.join(FORGOTTEN)) {
        match fs::read_dir(&notes) {
            Ok(entries) => names.extend(entries.flatten().map(|note| note.file_name().to_string_lossy().into_owned())),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error).with_context(|| format!("cannot read {}", notes.display())),
        }
    }
    Ok(names)
}
