//! Which paths a listing depends on, so that a change anywhere else need not cost a walk.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use ignore::gitignore::Gitignore;

use super::walk::Walk;
use super::{Finders, Folder, Listing, Workspace, config, ignores, resolve_partly};

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// What a change at one path means for a listing.
#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    /// Only a new listing can tell.
    ListAgain,
    /// The listing stands. A walk would now enter these folders at that path, and find nothing in them.
    Harmless { entered: Vec<PathBuf> },
}

pub struct Coverage {
    finders: Finders,
    exclude: Gitignore,
    /// The folders that were entered whole, once for each walk that did.
    entered: BTreeMap<PathBuf, Vec<Arc<Folder>>>,
    /// The folders that have entries.
    occupied: BTreeSet<PathBuf>,
    /// Single files and folders that matter, whether they exist or not. No link is on the way to them.
    named: BTreeSet<PathBuf>,
    /// Those of them that are folders now.
    named_folders: BTreeSet<PathBuf>,
}

impl Coverage {
    /// `also` is one more file whose coming and going matters.
    pub fn of(workspace: &Workspace, listing: &Listing, also: &Path) -> Self {
        let mut occupied: Vec<_> = listing.entries.iter().map(|entry| &entry.folder).collect();
        occupied.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let mut coverage = Self {
            finders: workspace.finders,
            exclude: listing.exclude.clone().unwrap_or_else(Gitignore::empty),
            entered: BTreeMap::new(),
            occupied: occupied.iter().map(|folder| folder.location.clone()).collect(),
            named: BTreeSet::from([workspace.root().to_owned()]),
            named_folders: BTreeSet::new(),
        };
        coverage.enter(&listing.folders);

        let repositories = listing.folders.iter().filter(|folder| is_repository(folder) && folder.ignores.is_some());
        let mut settings: Vec<_> =
            repositories.flat_map(|folder| ignores::repository_files(&folder.location)).collect();
        settings.extend([workspace.root().join(config::PATH), also.to_owned()]);
        settings.extend(config::user_file(workspace));
        let mut resolved = HashMap::default();
        settings.iter().chain(&listing.linked).for_each(|path| coverage.name(path, &mut resolved));
        coverage
    }

    /// The same, with more files that matter although no listing has them.
    pub fn with_files(mut self, files: &[PathBuf]) -> Self {
        files.iter().for_each(|file| self.name(file, &mut HashMap::default()));
        self
    }

    /// The folders in which the walk looks at every name.
    pub fn entered(&self) -> impl Iterator<Item = &Path> {
        self.entered.keys().map(PathBuf::as_path)
    }

    /// The other folders in which something may matter: for each named path, the nearest one above it that exists.
    pub fn surrounding(&self) -> impl Iterator<Item = &Path> {
        let parents: BTreeSet<&Path> = self.named.iter().filter_map(|path| path.parent()).collect();
        let above = parents.into_iter().filter_map(|parent| parent.ancestors().find(|folder| folder.is_dir()));
        above.chain(self.named_folders.iter().map(PathBuf::as_path)).filter(|it| !self.entered.contains_key(*it))
    }

    /// Takes in that something was made, changed or removed at a path. It walks only what is there now.
    pub fn update(&mut self, path: &Path) -> Effect {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Effect::ListAgain };
        // A source that names a file also has its compressed form.
        let is_named = path.extension().is_some_and(|it| it == "zst") && self.named.contains(&path.with_extension(""));
        if is_named || [&self.named, &self.occupied].iter().any(|paths| at_or_below(paths, path).next().is_some()) {
            return Effect::ListAgain;
        }
        let is_plain = fs::symlink_metadata(path).map_or(true, |metadata| !metadata.is_dir() && !metadata.is_symlink());
        if is_plain && !self.finders.could_matter(name) && !self.entered.contains_key(path) {
            return Effect::Harmless { entered: Vec::new() };
        }
        if self.named_folders.contains(parent) {
            return Effect::ListAgain;
        }
        let walk = Walk { finders: self.finders, exclude: &self.exclude, saved: None };
        let mut folders = Vec::new();
        for folder in self.entered.get(parent).into_iter().flatten() {
            match walk.folders_without_records(folder, name) {
                Some(found) if !found.iter().any(|folder| is_repository(folder)) => folders.extend(found),
                _ => return Effect::ListAgain,
            }
        }
        let below = self.entered.range::<Path, _>((Bound::Included(path), Bound::Unbounded)).map(|(it, _)| it);
        for gone in below.take_while(|folder| folder.starts_with(path)).cloned().collect::<Vec<_>>() {
            self.entered.remove(&gone);
        }
        self.enter(&folders);
        Effect::Harmless { entered: folders.iter().map(|folder| folder.location.clone()).collect() }
    }

    fn enter(&mut self, folders: &[Arc<Folder>]) {
        for folder in folders.iter().filter(|folder| !folder.is_partial) {
            self.entered.entry(folder.location.clone()).or_default().push(folder.clone());
        }
    }

    /// Adds a path as events will spell it, and where it leads if it is a link. `resolved` remembers the folders
    /// that were resolved before.
    fn name(&mut self, path: &Path, resolved: &mut HashMap<PathBuf, PathBuf>) {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            path = match (path.parent(), path.file_name()) {
                (Some(parent), Some(name)) => {
                    resolved.entry(parent.to_owned()).or_insert_with(|| resolve_partly(parent)).join(name)
                }
                _ => resolve_partly(&path),
            };
            self.named.insert(path.clone());
            let Ok(target) = fs::read_link(&path) else { break };
            path.pop();
            path.push(target);
        }
        if path.is_dir() {
            self.named_folders.insert(path);
        }
    }
}

fn is_repository(folder: &Folder) -> bool {
    folder.location == folder.project_root
}

/// The path itself and those below it, as far as the set has them.
pub fn at_or_below<'a>(paths: &'a BTreeSet<PathBuf>, top: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
    paths.range::<Path, _>((Bound::Included(top), Bound::Unbounded)).take_while(move |path| path.starts_with(top))
}
