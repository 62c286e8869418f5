//! Keeping compressed copies of transcripts, restoring them, and forgetting them.
//!
//! A copy is written whole under another name, flushed, and renamed. It replaces an older one only if it holds all
//! that the older one does, and else goes into the machine's next tree. So a kill, a full disk or a rewritten
//! original loses nothing. Runs on one folder take turns, and two machines never write the same file.

mod compare;
mod copy;
mod forget;
mod restore;
mod stock;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::files;
use crate::cache::create_folder;
use crate::records::session::kept::{self, ForgottenIds, Original};
use crate::workspace::stat::Stat;
use crate::workspace::{Workspace, data_folder};
use copy::{Keeper, Step};
pub use forget::{Forgotten, delete_copies, note_as_forgotten};
pub use restore::restore;

/// What a run did, in files.
#[derive(Debug, Default, Serialize)]
pub struct Kept {
    pub folder: String,
    pub copied: usize,
    pub unchanged: usize,
    /// They belong to sessions that were forgotten.
    pub forgotten: usize,
    /// The copies of such sessions that were found and deleted.
    pub deleted: usize,
    /// Of those that were copied, these took the place of a damaged copy.
    pub repaired: usize,
    /// They are still being written, and their copies are recent.
    pub put_off: usize,
    /// The size of the new copies.
    pub bytes: u64,
    /// Why some could not be kept.
    pub failures: Vec<String>,
}

/// Who asked for a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Run {
    /// The user did. Every copy is verified.
    Explicit,
    /// A sync did. A transcript that is still being written is copied at most once an hour.
    Automatic,
}

pub fn keep(workspace: &Workspace, mut originals: Vec<Original>, folder: &Path, run: Run) -> Result<Kept> {
    let machine = machine_id()?;
    prepare_folder(folder)?;
    let mut outcome = Kept { folder: folder.to_string_lossy().into_owned(), ..Kept::default() };
    let with_copies: HashSet<PathBuf> = originals.iter().filter_map(|it| Some(it.tree()?.parent()?.into())).collect();
    let read_notes = || ForgottenIds::read(workspace, with_copies.iter().cloned());
    outcome.deleted = delete_copies(&read_notes()?, &originals, run == Run::Explicit)?.len();

    let _lock = files::lock_folder(folder);
    // A `forget` may have had the lock in the meantime.
    let forgotten = read_notes()?;
    outcome.forgotten = originals.extract_if(.., |it| it.belongs_to(|id| forgotten.contains(id))).count();
    // A copy in another folder stands in for an original that is gone. Other machines see to their own.
    let present: HashSet<PathBuf> =
        originals.iter().filter(|it| it.tree().is_none()).map(|it| it.place.clone()).collect();
    originals.retain(|original| {
        let is_ours_elsewhere = |tree: &Path| kept::is_tree_of(tree, &machine) && tree.parent() != Some(folder);
        original.tree().is_none_or(|tree| is_ours_elsewhere(tree) && !present.contains(&original.place))
    });

    let mut keeper = Keeper::new(folder, &machine, &originals, &forgotten)?;
    match run {
        Run::Explicit => keeper.damaged.extend(stock::damaged_copies(folder, &machine)),
        Run::Automatic => keeper.spares_live = true,
    }
    let mut side_files = BTreeMap::new();
    for (original, step) in keep_each(&keeper, &originals) {
        for tree in step.iter().flat_map(Step::tree) {
            side_files.extend(original.side_files().into_iter().map(|file| ((file.place.clone(), tree), file)));
        }
        outcome.count(original, step);
    }
    for ((_, tree), file) in side_files {
        // A list that grows is kept as a transcript is. Any other side file only describes the present.
        let step = if file.is_list() { keeper.keep(&file) } else { keeper.replace(&file, tree) };
        if !matches!(step, Ok(Step::Unchanged { .. })) {
            outcome.count(&file, step);
        }
    }
    let mut still_damaged: Vec<&PathBuf> = keeper.damaged.iter().filter(|copy| stock::is_damaged(copy)).collect();
    still_damaged.sort();
    outcome.repaired = keeper.damaged.len() - still_damaged.len();
    outcome.failures.extend(still_damaged.iter().map(|copy| {
        format!("{} is damaged, and nothing is left to make it from; restore it or delete it", copy.display())
    }));
    Ok(outcome)
}

/// Makes a folder of copies with this machine's first tree. Even an empty tree tells the folder from the mount point
/// of a missing drive.
pub fn prepare_folder(folder: &Path) -> Result<()> {
    create_folder(&kept::tree(folder, &machine_id()?, 1)).with_context(|| format!("cannot create {}", folder.display()))
}

/// In parallel, but the versions of one file in turn, from the oldest on.
fn keep_each<'a>(keeper: &Keeper<'_>, originals: &'a [Original]) -> Vec<(&'a Original, io::Result<Step>)> {
    let mut sorted: Vec<&Original> = originals.iter().collect();
    sorted.sort_by_cached_key(|&it| {
        let modified = it.tree().and_then(|_| Stat::of(&it.location).ok()).map(|copy| copy.modified);
        (it.place.as_os_str(), modified, kept::tree_number(&it.location))
    });
    let versions = sorted.par_chunk_by(|a, b| a.place.as_os_str() == b.place.as_os_str());
    versions.flat_map_iter(|versions| versions.iter().map(|original| (*original, keeper.keep(original)))).collect()
}

impl Kept {
    fn count(&mut self, original: &Original, step: io::Result<Step>) {
        match step {
            Ok(Step::Copied { bytes, .. }) => {
                self.copied += 1;
                self.bytes += bytes;
            }
            Ok(Step::Unchanged { .. }) => self.unchanged += 1,
            Ok(Step::PutOff) => self.put_off += 1,
            Ok(Step::Gone) => {}
            Err(error) => self.failures.push(format!("cannot keep {}: {error}", original.location.display())),
        }
    }
}

/// A random name for this machine's trees. It is not the host's name, which two machines can share and one can change.
fn machine_id() -> Result<String> {
    let folder = data_folder().context("there is no home folder to keep copies in")?;
    let location = folder.join("machine-id");
    if !location.exists() {
        create_folder(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        files::create(&location, format!("{:.8}\n", uuid::Uuid::new_v4().simple().to_string()).as_bytes())?;
    }
    let id = fs::read_to_string(&location).with_context(|| format!("cannot read {}", location.display()))?;
    let id = id.trim();
    let is_name = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    ensure!(is_name, "{} must hold one word of letters, digits and `-`", location.display());
    Ok(id.to_owned())
}
