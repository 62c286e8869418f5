//! The parallel walk of one tree. It runs before every answer, so it stats only the files whose
//! names could be records, and shares a large folder's files among the threads.

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::Gitignore;
use rayon::prelude::*;

use super::ignores::Ignores;
use super::layout::{self, Layout, Scope};
use super::{Entry, Folder, Kind, Role, Workspace, folder_name, spell};
use crate::formats::Problem;

/// Files that one thread stats in a row: enough to make handing them over cheap.
const SHARE: usize = 256;

/// What a walk found.
#[derive(Default)]
pub struct Found {
    pub entries: Vec<Entry>,
    pub folders: Vec<Arc<Folder>>,
    /// Symbolic links, which are looked at once all real files are known.
    pub links: Vec<Link>,
    /// The files that those led to.
    pub linked: Vec<PathBuf>,
}

pub struct Link {
    pub name: OsString,
    /// The link as a folder to enter.
    pub visit: Option<Visit>,
    /// The link as a file.
    pub role: Option<Role>,
    pub folder: Arc<Folder>,
    pub path: String,
}

/// A folder to enter, with what it inherits.
#[derive(Clone)]
pub struct Visit {
    pub location: PathBuf,
    pub path: String,
    /// The kind of the source that this folder is.
    pub declared: Option<Kind>,
    /// The source is this one file of the folder.
    pub only: Option<OsString>,
    project: (Arc<str>, Arc<Path>),
    /// `None` where no ignore rule applies.
    ignores: Option<Ignores>,
    topics: bool,
}

impl Visit {
    /// The start of a walk, in a project with this root.
    pub fn start(workspace: &Workspace, location: &Path, project: &Path, ignoring: bool) -> Self {
        let name = folder_name(location);
        let ignoring = ignoring && !layout::is_always_entered(&name);
        Self {
            location: location.to_owned(),
            path: workspace.display(location),
            declared: None,
            only: None,
            project: (folder_name(project).into(), project.into()),
            ignores: ignoring.then(Ignores::default),
            topics: location.iter().any(|name| name == ".topics"),
        }
    }

    /// The way into a subfolder, unless it is not to be entered.
    fn child(&self, name: &OsStr, text: &str) -> Option<Self> {
        if layout::is_never_entered(text) {
            return None;
        }
        let location = self.location.join(name);
        let ignores = self.ignores.as_ref().filter(|_| !layout::is_always_entered(text));
        if ignores.is_some_and(|ignores| ignores.ignores_folder(&location)) {
            return None;
        }
        Some(Self {
            location,
            path: self.path_of(text),
            declared: self.declared.filter(|&kind| kind == Kind::Observation && text == "archive"),
            only: None,
            project: self.project.clone(),
            ignores: ignores.cloned(),
            topics: self.topics || text == ".topics",
        })
    }

    fn path_of(&self, name: &str) -> String {
        if self.path == "." { name.to_owned() } else { [self.path.trim_end_matches('/'), name].join("/") }
    }

    /// Takes in what `.git` and ignore files say about this folder.
    fn learn(&mut self, children: &[(DirEntry, OsString)]) {
        let has = |wanted: &str| children.iter().any(|(_, name)| name == wanted);
        if has(".git") {
            self.project = (folder_name(&self.location).into(), self.location.as_path().into());
            self.ignores = self.ignores.as_ref().map(|_| Ignores::of_repository(&self.location));
        }
        let files = [".gitignore", ".ignore"].into_iter().filter(|name| has(name)).map(|name| self.location.join(name));
        let files: Vec<PathBuf> = files.collect();
        if !files.is_empty() {
            self.ignores = self.ignores.take().map(|ignores| ignores.with_files(&self.location, files));
        }
    }

    fn describe(&self) -> (Layout, Arc<Folder>) {
        let mut names = self.location.iter().rev().map(|name| name.to_str().unwrap_or_default());
        let names = std::array::from_fn(|_| names.next().unwrap_or_default());
        let layout = Layout::of(&self.path, names, self.declared, self.topics);
        let folder = Folder {
            location: self.location.clone(),
            project: self.project.0.clone(),
            project_root: self.project.1.to_path_buf(),
            store: layout.store.clone(),
            archive: layout.archive,
        };
        (layout, Arc::new(folder))
    }
}

pub struct Walk<'a> {
    pub scope: Scope,
    /// The `exclude` globs of the workspace's config.
    pub exclude: &'a Gitignore,
}

impl Walk<'_> {
    pub fn run(&self, start: Visit) -> Found {
        let found = Mutex::default();
        rayon::in_place_scope(|threads| self.enter(start, true, threads, &found));
        found.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn enter<'s>(&'s self, mut visit: Visit, first: bool, threads: &rayon::Scope<'s>, found: &'s Mutex<Found>) {
        let found_so_far = || found.lock().unwrap_or_else(PoisonError::into_inner);
        let mut children = match children(&visit.location) {
            Ok(children) => children,
            Err(error) if has_vanished(&error) => return,
            Err(error) => return found_so_far().entries.push(unreadable(&visit.path, &visit.describe().1, &error)),
        };
        if !first && children.iter().any(|(_, name)| name == ".git") && is_linked_worktree(&visit.location) {
            return;
        }
        visit.learn(&children);
        if self.scope.kind == Some(Kind::Transcript) {
            drop_compressed_twins(&mut children);
        }
        let (layout, folder) = visit.describe();
        let (mut files, mut links) = (Vec::new(), Vec::new());
        for (child, name) in children {
            if visit.only.as_ref().is_some_and(|only| *only != name) {
                continue;
            }
            let Ok(file_type) = child.file_type() else { continue };
            let text = spell(&name);
            let inside = || visit.child(&name, &text).filter(|inside| !self.excludes(&inside.path, true));
            if file_type.is_dir() {
                if let Some(inside) = inside() {
                    threads.spawn(move |threads| self.enter(inside, false, threads, found));
                }
            } else if file_type.is_symlink() {
                let (path, role) = (visit.path_of(&text), layout.role(&text, &self.scope));
                if !self.excludes(&path, false) {
                    links.push(Link { visit: inside(), role, folder: folder.clone(), path, name });
                }
            } else if let Some(role) = layout.role(&text, &self.scope) {
                files.push((child, name, role));
            }
        }
        let stat = |(child, name, role): (DirEntry, OsString, Role)| {
            let path = visit.path_of(&spell(&name));
            match child.metadata() {
                _ if self.excludes(&path, false) => None,
                Ok(metadata) => Some(Entry::new(path, name, role, folder.clone(), &metadata)),
                Err(error) if has_vanished(&error) => None,
                Err(error) => Some(unreadable(&path, &folder, &error)),
            }
        };
        let mut entries: Vec<Entry> = if files.len() > SHARE {
            files.into_par_iter().with_min_len(SHARE).filter_map(stat).collect()
        } else {
            files.into_iter().filter_map(stat).collect()
        };
        let mut found = found_so_far();
        found.entries.append(&mut entries);
        found.links.append(&mut links);
        found.folders.push(folder);
    }

    fn excludes(&self, path: &str, is_folder: bool) -> bool {
        !self.exclude.is_empty() && Path::new(path).is_relative() && self.exclude.matched(path, is_folder).is_ignore()
    }
}

fn children(folder: &Path) -> io::Result<Vec<(DirEntry, OsString)>> {
    let named = |child: DirEntry| {
        let name = child.file_name();
        (child, name)
    };
    fs::read_dir(folder)?.map(|child| child.map(named)).collect()
}

/// Codex compresses old rollouts. While both forms exist, the plain one counts.
fn drop_compressed_twins(children: &mut Vec<(DirEntry, OsString)>) {
    children.retain(|(child, name)| {
        !(name.as_encoded_bytes().ends_with(b".jsonl.zst") && child.path().with_extension("").exists())
    });
}

/// A linked worktree repeats its repository's files. A submodule's `.git` is a file too, but it
/// points into `modules/`.
fn is_linked_worktree(folder: &Path) -> bool {
    let pointer = folder.join(".git");
    let small = fs::symlink_metadata(&pointer).is_ok_and(|metadata| metadata.is_file() && metadata.len() < 4096);
    let names_worktree = |text: String| text.trim_end().rsplit(['/', '\\']).nth(1) == Some("worktrees");
    small && fs::read_to_string(pointer).is_ok_and(names_worktree)
}

fn has_vanished(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

pub fn unreadable(path: &str, folder: &Arc<Folder>, error: &io::Error) -> Entry {
    Entry::fault(path, folder, Problem::warning(1, "unreadable", format!("cannot be read: {error}")))
}
