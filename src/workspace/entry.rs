//! A file that the walk found, and the folder that it lies in.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Role;
use super::ignores::Ignores;
use super::names::Names;
use super::stat::Stat;
use crate::formats::Problem;

#[derive(Clone, Debug)]
pub struct Entry {
    /// As tables show it: relative to the workspace, with `/`, or absolute outside it.
    pub path: String,
    pub role: Role,
    pub folder: Arc<Folder>,
    /// The file's name, where `path` cannot spell it.
    raw_name: Option<OsString>,
    /// For a unit inside a file, what the file calls it. Its path is then the file's, `#` and this.
    pub key: Option<String>,
    /// Another path at which a symbolic link shows this file.
    pub alias: Option<String>,
    /// Other units that hold later versions of the same text, from the newest on.
    pub newer_versions: Box<[Entry]>,
    pub stat: Stat,
    /// A hash of all that a parser is told besides the file's bytes.
    pub place: u64,
    /// A hash of everything above: when it is the same, so is the file.
    pub stamp: i64,
}

impl Entry {
    pub(super) fn new(path: String, name: &OsStr, role: Role, folder: Arc<Folder>, stat: Stat) -> Self {
        if !stat.is_file {
            let problem = Problem::warning(1, "not-a-file", "this is a pipe, socket or device, and is not read");
            return Self::fault(&path, &folder, problem);
        }
        let place = place(&path, &role, &folder);
        let raw_name = (!path.as_bytes().ends_with(name.as_encoded_bytes())).then(|| name.to_owned());
        let (stamp, newer_versions) = (stat.stamp(place) as i64, Box::default());
        Self { path, role, folder, raw_name, key: None, alias: None, newer_versions, stat, place, stamp }
    }

    pub(super) fn fault(path: &str, folder: &Arc<Folder>, problem: Problem) -> Self {
        Self::imagined(path, Role::Fault(problem.into()), folder)
    }

    /// An entry with no file behind it.
    pub fn imagined(path: &str, role: Role, folder: &Arc<Folder>) -> Self {
        let (path, folder) = (path.to_owned(), folder.clone());
        let place = place(&path, &role, &folder);
        let (stamp, (stat, newer_versions)) = (place as i64, Default::default());
        Self { path, role, folder, raw_name: None, key: None, alias: None, newer_versions, stat, place, stamp }
    }

    /// One of the units inside this file. `stamp` changes whenever the unit does.
    pub fn unit(&self, key: &str, stamp: u64) -> Self {
        let place = xxh3_64_with_seed(key.as_bytes(), self.place);
        let stamp = unit_stamp(stamp, place);
        let (path, stat) = (format!("{}#{key}", self.path), Stat { size: 0, ..self.stat });
        Self { path, key: Some(key.to_owned()), stat, place, stamp, ..self.clone() }
    }

    /// Whether this [unit](Self::unit) was made with that stamp.
    pub fn is_unit_with_stamp(&self, stamp: u64) -> bool {
        self.stamp == unit_stamp(stamp, self.place)
    }

    /// The same file as an older version of others. It counts as changed whenever one of them does.
    pub fn with_newer_versions(&self, newer: &[&Self]) -> Self {
        let stamp = newer.iter().fold(self.stamp, |stamp, it| unit_stamp(it.stamp as u64, stamp as u64));
        let changed = newer.iter().map(|it| it.stat.changed).fold(self.stat.changed, i64::max);
        let (place, stat) = (self.place.wrapping_add(newer.len() as u64), Stat { changed, ..self.stat });
        Self { newer_versions: newer.iter().copied().cloned().collect(), stat, place, stamp, ..self.clone() }
    }

    /// Makes a change to another file count as one to this. The order of such files does not matter.
    pub(super) fn add_companion(&mut self, location: &Path) {
        let Ok(stat) = Stat::of(location) else { return };
        let name = xxh3_64_with_seed(location.as_os_str().as_encoded_bytes(), 0);
        self.stamp = self.stamp.wrapping_add(stat.stamp(name) as i64);
        self.stat.changed = self.stat.changed.max(stat.changed);
    }

    /// Notes that a link shows this file too. One alias is kept: a link in an agent's own folder if
    /// there is one, since that is what installs a skill.
    pub(super) fn add_alias(&mut self, alias: String) {
        let hidden = |path: &String| path.starts_with('.') || path.contains("/.");
        if !self.alias.as_ref().is_some_and(hidden) {
            self.place = xxh3_64_with_seed(alias.as_bytes(), self.place);
            self.stamp = xxh3_64_with_seed(alias.as_bytes(), self.stamp as u64) as i64;
            self.alias = Some(alias);
        }
    }

    pub fn has_odd_name(&self) -> bool {
        self.raw_name.is_some()
    }

    /// The file's name, also for a unit inside it.
    pub fn name(&self) -> &str {
        let file = &self.path[..self.path.len() - self.key.as_ref().map_or(0, |key| key.len() + 1)];
        file.rsplit('/').next().unwrap_or_default()
    }

    /// Where to open the file.
    pub fn location(&self) -> PathBuf {
        self.folder.location.join(self.raw_name.as_deref().unwrap_or(self.name().as_ref()))
    }
}

fn unit_stamp(stamp: u64, place: u64) -> i64 {
    xxh3_64_with_seed(&stamp.to_le_bytes(), place) as i64
}

fn place(path: &str, role: &Role, folder: &Folder) -> u64 {
    let (tag, detail) = match role {
        Role::File(file_type) => (u64::from(folder.is_only_this_workspace()), file_type.name),
        Role::Fault(problem) => (2 + u64::from(problem.line), problem.message.as_str()),
    };
    // Two projects can have one name, and paths in records are relative to the project's root.
    let project_root = folder.project_root.as_os_str().as_encoded_bytes();
    let parts = [
        path.as_bytes(),
        role.kind().unwrap_or_default().as_bytes(),
        detail.as_bytes(),
        folder.project.as_bytes(),
        project_root,
    ];
    parts.iter().fold(tag, |hash, part| xxh3_64_with_seed(part, hash))
}

/// What the entries of one folder share.
#[derive(Debug, Default)]
pub struct Folder {
    pub location: PathBuf,
    /// As tables show it.
    pub path: String,
    /// The name of the repository that holds the folder, else of the workspace.
    pub project: Arc<str>,
    /// Where that repository or workspace is: paths in records are relative to it.
    pub project_root: PathBuf,
    /// The source that it was found in. The workspace's own walk has none.
    pub scope: Option<Arc<Scope>>,
    pub names: Names,
    /// The ignore rules for its subfolders, where any can apply.
    pub ignores: Option<Ignores>,
    /// The walk looked at one of its files only.
    pub is_partial: bool,
}

/// What a source asks of the walk that it starts.
#[derive(Debug)]
pub struct Scope {
    pub kind: &'static str,
    /// The folder at which the walk starts.
    pub top: PathBuf,
    /// See [`Source::only_this_workspace`](super::config::Source::only_this_workspace).
    pub only_this_workspace: bool,
}

impl Folder {
    /// Its own name and those of the folders above it, which may lie outside the workspace.
    pub fn names_upward<const N: usize>(&self) -> [&str; N] {
        super::names_upward(&self.location)
    }

    /// The way down to it from the top of its source, if it is in a source of this kind.
    pub fn below_source(&self, kind: &str) -> Option<&Path> {
        self.location.strip_prefix(&self.scope.as_ref().filter(|scope| scope.kind == kind)?.top).ok()
    }

    pub fn is_only_this_workspace(&self) -> bool {
        self.scope.as_ref().is_some_and(|scope| scope.only_this_workspace)
    }
}
