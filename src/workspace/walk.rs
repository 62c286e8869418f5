//! The parallel walk of one tree. It runs before every answer, so it stats only the files whose
//! names could be records, and shares a large folder's files among the threads.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::Gitignore;
use rayon::prelude::*;

use super::entry::Scope;
use super::ignores::{self, Ignores};
use super::names::{Names, SavedNames, Type};
use super::stat::Within;
use super::{Entry, Finders, Folder, Role, Workspace, folder_name, repository_of, spell};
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
    /// See [`Listing::linked`](super::Listing::linked).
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
    pub scope: Option<Arc<Scope>>,
    /// The source is this one file of the folder.
    pub only: Option<OsString>,
    project: (Arc<str>, Arc<Path>),
    /// `None` where no ignore rule applies.
    ignores: Option<Ignores>,
}

impl Visit {
    /// The start of a walk, in a project with this root.
    pub fn start(workspace: &Workspace, location: &Path, project: &Path, ignoring: bool) -> Self {
        let name = folder_name(location);
        let ignoring = ignoring && !workspace.finders.always_enters(&name);
        Self {
            location: location.to_owned(),
            path: workspace.display(location),
            scope: None,
            only: None,
            project: (folder_name(project).into(), project.into()),
            ignores: ignoring.then(Ignores::default),
        }
    }

    /// The way into a subfolder, unless it is not to be entered.
    fn child(&self, name: &OsStr, text: &str, finders: Finders) -> Option<Self> {
        let location = self.location.join(name);
        let ignores = self.ignores.as_ref().filter(|_| !finders.always_enters(text));
        if ignores.is_some_and(|ignores| ignores.ignores_folder(&location)) {
            return None;
        }
        Some(Self {
            location,
            path: self.path_of(text),
            scope: self.scope.clone(),
            only: None,
            project: self.project.clone(),
            ignores: ignores.cloned(),
        })
    }

    fn path_of(&self, name: &str) -> String {
        if self.path == "." { name.to_owned() } else { [self.path.trim_end_matches('/'), name].join("/") }
    }

    /// Takes in what `.git` and ignore files say about this folder.
    fn learn(&mut self, hidden: &[&OsStr]) {
        let has = |wanted: &str| hidden.contains(&wanted.as_ref());
        if has(".git") {
            self.project = (folder_name(&self.location).into(), self.location.as_path().into());
            self.ignores = self.ignores.as_ref().map(|_| Ignores::of_repository(&self.location));
        }
        let files = ignores::FILES.into_iter().filter(|name| has(name)).map(|name| self.location.join(name));
        let files: Vec<PathBuf> = files.collect();
        if !files.is_empty() {
            self.ignores = self.ignores.take().map(|ignores| ignores.with_files(&self.location, files));
        }
    }

    fn describe(&self, names: Names) -> Arc<Folder> {
        Arc::new(Folder {
            location: self.location.clone(),
            path: self.path.clone(),
            project: self.project.0.clone(),
            project_root: self.project.1.to_path_buf(),
            scope: self.scope.clone(),
            names,
            ignores: self.ignores.clone(),
            is_partial: self.only.is_some(),
        })
    }

    /// The visit that described this folder.
    fn of(folder: &Folder) -> Self {
        Self {
            location: folder.location.clone(),
            path: folder.path.clone(),
            scope: folder.scope.clone(),
            only: None,
            project: (folder.project.clone(), folder.project_root.as_path().into()),
            ignores: folder.ignores.clone(),
        }
    }
}

pub struct Walk<'a> {
    pub finders: Finders,
    /// The `exclude` globs of the workspace's config.
    pub exclude: &'a Gitignore,
    pub saved: Option<&'a SavedNames>,
}

impl Walk<'_> {
    pub fn run(&self, start: Visit) -> Found {
        self.run_from(start, true)
    }

    /// Walks one name of a folder again, and gives the folders that it enters. `None` if there may be more to it than
    /// that: a record or the lack of one, a link, or a change to the rules of the walk.
    pub fn folders_without_records(&self, folder: &Folder, name: &OsStr) -> Option<Vec<Arc<Folder>>> {
        let (visit, text) = (Visit::of(folder), spell(name));
        let is_record =
            self.finders.classifier(folder)(&text).is_some() && !self.excludes(&visit.path_of(&text), false);
        let metadata = fs::symlink_metadata(folder.location.join(name)).ok();
        let is_link = metadata.as_ref().is_some_and(fs::Metadata::is_symlink);
        if is_record || is_link || text == ".git" || ignores::FILES.contains(&text.as_ref()) {
            return None;
        }
        let inside = self.way_into(&visit, folder, name).filter(|_| metadata.is_some_and(|it| it.is_dir()));
        let found = inside.map(|inside| self.run_from(inside, false)).unwrap_or_default();
        (found.entries.is_empty() && found.links.is_empty() && found.linked.is_empty()).then_some(found.folders)
    }

    fn run_from(&self, start: Visit, first: bool) -> Found {
        let found = Mutex::default();
        rayon::in_place_scope(|threads| self.enter(start, first, threads, &found));
        found.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn way_into(&self, visit: &Visit, folder: &Folder, name: &OsStr) -> Option<Visit> {
        let text = spell(name);
        let inside = if self.finders.skips(folder, &text) { None } else { visit.child(name, &text, self.finders) };
        inside.filter(|inside| !self.excludes(&inside.path, true))
    }

    fn enter<'s>(&'s self, mut visit: Visit, first: bool, threads: &rayon::Scope<'s>, found: &'s Mutex<Found>) {
        let found_so_far = || found.lock().unwrap_or_else(PoisonError::into_inner);
        let names = match Names::of(&visit.location, self.finders, self.saved) {
            Ok(names) => names,
            Err(error) if has_vanished(&error) => return,
            Err(error) => {
                return found_so_far().entries.push(unreadable(&visit.path, &visit.describe(Names::default()), &error));
            }
        };
        let hidden: Vec<&OsStr> =
            names.iter().map(|(name, _)| name).filter(|name| name.as_encoded_bytes().starts_with(b".")).collect();
        if !first && hidden.contains(&".git".as_ref()) && is_linked_worktree(&visit.location) {
            return found_so_far().linked.push(visit.location.join(".git"));
        }
        visit.learn(&hidden);
        let folder = visit.describe(names);
        let classify = self.finders.classifier(&folder);
        let (mut files, mut links) = (Vec::new(), Vec::new());
        for (name, kind) in folder.names.iter().filter(|(name, _)| visit.only.as_ref().is_none_or(|only| only == name))
        {
            if kind == Type::File {
                files.push(name);
                continue;
            }
            let inside = self.way_into(&visit, &folder, name);
            if kind == Type::Link {
                let text = spell(name);
                let (path, role) = (visit.path_of(&text), classify(&text));
                let link = Link { visit: inside, role, folder: folder.clone(), path, name: name.to_owned() };
                links.extend(Some(link).filter(|link| !self.excludes(&link.path, false)));
            } else if let Some(inside) = inside {
                threads.spawn(move |threads| self.enter(inside, false, threads, found));
            }
        }
        let within = Within::new(&visit.location, files.len());
        let look_at = |files: &[&OsStr]| {
            let mut entries = Vec::with_capacity(files.len());
            entries.extend(files.iter().filter_map(|name| self.entry(name, &visit, &classify, &folder, &within)));
            found_so_far().entries.append(&mut entries);
        };
        if files.len() > SHARE {
            files.par_chunks(SHARE).for_each(look_at)
        } else {
            look_at(&files)
        }
        let mut found = found_so_far();
        found.links.append(&mut links);
        found.folders.push(folder.clone());
    }

    fn entry(
        &self,
        name: &OsStr,
        visit: &Visit,
        classify: &impl Fn(&str) -> Option<Role>,
        folder: &Arc<Folder>,
        within: &Within<'_>,
    ) -> Option<Entry> {
        let text = spell(name);
        let (role, path) = (classify(&text)?, visit.path_of(&text));
        // While a file is being compressed it exists in both forms, and the plain one counts.
        let has_plain_twin = text.strip_suffix(".zst").is_some_and(|plain| within.stat(plain.as_ref()).is_ok());
        if has_plain_twin || self.excludes(&path, false) {
            return None;
        }
        match within.stat(name) {
            Ok(stat) => Some(Entry::new(path, name, role, folder.clone(), stat)),
            Err(error) if has_vanished(&error) => None,
            Err(error) => Some(unreadable(&path, folder, &error)),
        }
    }

    fn excludes(&self, path: &str, is_folder: bool) -> bool {
        !self.exclude.is_empty() && Path::new(path).is_relative() && self.exclude.matched(path, is_folder).is_ignore()
    }
}

/// A linked worktree repeats its repository's files.
fn is_linked_worktree(folder: &Path) -> bool {
    repository_of(folder).is_some_and(|repository| repository != folder)
}

fn has_vanished(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

pub fn unreadable(path: &str, folder: &Arc<Folder>, error: &io::Error) -> Entry {
    Entry::fault(path, folder, Problem::warning(1, "unreadable", format!("cannot be read: {error}")))
}
