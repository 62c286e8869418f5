//! Noting that a session is forgotten, and deleting the kept copies of forgotten sessions.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::copy::{if_found, without_forgotten_lines};
use super::{machine_id, stock};
use crate::author::files;
use crate::cache::{create_folder, private};
use crate::records::session::kept::{self, ForgottenIds, NOTES, Original};
use crate::records::session::settings::MachineSettings;

/// A transcript names its session within this many bytes of its start.
const HEAD_BYTES: u64 = 256 << 10;

#[derive(Debug, Default, Serialize)]
pub struct Forgotten {
    pub session_id: String,
    /// The copies that were deleted.
    pub removed: Vec<String>,
    /// The agent's own files, which are never changed.
    pub originals: Vec<String>,
    /// The other files that hold some of it, such as a fork's.
    pub shared: Vec<String>,
}

/// Leaves a note for each of these ids in every folder of copies. It comes before any deletion, so that no run in
/// between can keep the session again.
pub fn note_as_forgotten(ids: &[String], originals: &[Original]) -> Result<()> {
    let own = originals.iter().filter(|original| original.belongs_to(|id| ids.iter().any(|it| it == id)));
    // The usual folder always gets the note, so that it also holds for folders that are used later.
    for folder in folders_with(own)?.iter().chain(&kept::usual_folder()) {
        let _lock = files::lock_folder(folder);
        ids.iter().try_for_each(|id| write_note(folder, id))?;
    }
    Ok(())
}

/// Deletes the copies of forgotten sessions from every folder of copies, and gives their paths. Without
/// `is_thorough`, stray files are looked for only where a copy was found.
pub fn delete_copies(forgotten: &ForgottenIds, originals: &[Original], is_thorough: bool) -> Result<Vec<String>> {
    let mut removed = Vec::new();
    if forgotten.is_empty() {
        return Ok(removed);
    }
    let own: Vec<&Original> = originals.iter().filter(|it| it.belongs_to(|id| forgotten.contains(id))).collect();
    for folder in folders_with(own.iter().copied())? {
        let _lock = files::lock_folder(&folder);
        let mut sweep = Sweep { folder: &folder, forgotten, removed: Vec::new() };
        sweep.run(&own, is_thorough).with_context(|| format!("cannot change {}", folder.display()))?;
        removed.extend(sweep.removed.iter().map(|copy| copy.to_string_lossy().into_owned()));
    }
    Ok(removed)
}

/// This machine's folders of copies that are there, and those in which any of these lies.
fn folders_with<'a>(originals: impl Iterator<Item = &'a Original>) -> Result<BTreeSet<PathBuf>> {
    let known = MachineSettings::read()?.kept_folders().into_iter().filter(|folder| !kept::is_missing(folder));
    Ok(known.chain(originals.filter_map(|original| Some(original.tree()?.parent()?.to_owned()))).collect())
}

fn write_note(folder: &Path, id: &str) -> Result<()> {
    let notes = folder.join(NOTES);
    let create = |()| private().create(true).truncate(false).open(notes.join(kept::file_name(id)));
    create_folder(&notes).and_then(create).map(drop).with_context(|| format!("cannot change {}", folder.display()))
}

/// The deletions in one folder, whose lock the caller holds.
struct Sweep<'a> {
    folder: &'a Path,
    forgotten: &'a ForgottenIds,
    removed: Vec<PathBuf>,
}

impl Sweep<'_> {
    fn run(&mut self, originals: &[&Original], is_thorough: bool) -> Result<()> {
        let trees = kept::trees(self.folder);
        let mut copies = BTreeSet::new();
        for original in originals {
            let own: Vec<PathBuf> = trees.iter().flat_map(|tree| original.copies_in(tree)).collect();
            if own.iter().any(|copy| copy.exists()) {
                // The machine that made these copies may see no other folder, and would make them again.
                let mut ids = original.sessions.iter().filter(|id| self.forgotten.contains(id));
                ids.try_for_each(|id| write_note(self.folder, id))?;
            }
            copies.extend(own);
        }
        copies.iter().try_for_each(|copy| self.remove(copy))?;
        if !is_thorough && self.removed.is_empty() {
            return Ok(());
        }
        for stray in stock::strays(self.folder) {
            if is_beside_its_copy(&stray, &copies) || self.names_a_forgotten_session(&stray) {
                self.remove(&stray)?;
            }
        }
        self.shorten_lists(originals, &trees)
    }

    /// Whether the path of a stray file has such an id as a word, or the start of its text has it as a JSON string.
    fn names_a_forgotten_session(&self, stray: &Path) -> bool {
        let path = stray.strip_prefix(self.folder).unwrap_or(stray).to_string_lossy();
        let mut head = Vec::new();
        // An unfinished file ends in an error, after whatever it holds.
        let _ = File::open(stray).and_then(|file| zstd::Decoder::new(file)?.take(HEAD_BYTES).read_to_end(&mut head));
        let head = String::from_utf8_lossy(&head);
        let words: Vec<&str> = path.split(['/', '\\', '.', ' ', '~']).collect();
        self.forgotten.iter().any(|id| words.contains(&id) || head.contains(&format!("\"{id}\"")))
    }

    /// Takes the sessions out of this machine's copies of lists that name many, such as Codex's list of titles.
    fn shorten_lists(&self, originals: &[&Original], trees: &[PathBuf]) -> Result<()> {
        let side_files = originals.iter().flat_map(|original| original.side_files());
        let lists: BTreeSet<PathBuf> = side_files.filter(Original::is_list).map(|list| list.place).collect();
        for list in lists {
            let machine = machine_id()?;
            for copy in trees.iter().filter(|it| kept::is_tree_of(it, &machine)).map(|it| kept::copy_in(it, &list)) {
                // A damaged copy must not stop the run that repairs it.
                let Ok(text) = File::open(&copy).and_then(zstd::decode_all) else { continue };
                let rest = without_forgotten_lines(&text, self.forgotten);
                if rest.is_empty() {
                    fs::remove_file(&copy)?;
                } else if rest != text {
                    super::copy::rewrite(&copy, &rest)?;
                }
            }
        }
        Ok(())
    }

    fn remove(&mut self, file: &Path) -> Result<()> {
        if !file.exists() || if_found(fs::remove_file(file))?.is_none() {
            return Ok(());
        }
        self.removed.push(file.to_owned());
        // The names of the emptied folders between the file and its tree would still tell of the session.
        for folder in file.ancestors().skip(1).take_while(|above| above.parent() != Some(self.folder)) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// Whether a stray file is named after one of these copies, as `.syncthing.s.jsonl.zst.tmp` is after `s.jsonl.zst`.
fn is_beside_its_copy(stray: &Path, copies: &BTreeSet<PathBuf>) -> bool {
    let name = stray.file_name().unwrap_or_default().to_string_lossy();
    let neighbours = copies.iter().filter(|copy| copy.parent() == stray.parent());
    neighbours.filter_map(|copy| copy.file_stem()?.to_str()).any(|original| {
        name.match_indices(original).any(|(start, _)| start == 0 || name[..start].ends_with(['.', '~']))
    })
}
