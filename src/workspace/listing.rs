//! Everything that the cache should mirror now: the workspace's own files and those of its sources.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashSet;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::config::{self, Config, Source};
use super::layout::Scope;
use super::walk::{self, Found, Visit, Walk};
use super::{Entry, Folder, Recall, Workspace, expand_home, links, resolve, settle};
use crate::formats::{Problem, quote};

#[derive(Default)]
pub struct Listing {
    /// In no order, and each path once.
    pub entries: Vec<Entry>,
    /// Every folder that was entered.
    pub folders: Vec<Arc<Folder>>,
    /// The files that symbolic links among the entries lead to, or would if they existed.
    pub linked: Vec<PathBuf>,
}

impl Listing {
    pub fn of(workspace: &Workspace, recall: Option<&Recall>) -> Result<Self> {
        let root = workspace.root();
        fs::read_dir(root).with_context(|| format!("cannot read the workspace {}", root.display()))?;
        let config = Config::of(workspace)?;
        let walk = &Walk { scope: Scope::default(), exclude: &exclusions(&config.exclude)?, recall };
        let mut found = Vec::new();
        let mut user_sources = config::user_sources(workspace)?;
        user_sources.sort_by_key(|source| source.only_this_workspace);
        found.extend(user_sources.iter().map(|source| walk_source(workspace, source, walk)));
        for (source, line) in &config.sources {
            found.push(if settle(&root.join(expand_home(&source.path))).starts_with(root) {
                walk_source(workspace, source, walk)
            } else {
                outside(workspace, source, *line)
            });
        }
        let mut own = walk.run(Visit::start(workspace, root, root, true));
        links::follow(walk, &mut own, root);
        found.push(own);
        Ok(merge(found))
    }

    /// The same number as long as no file is added, changed or removed. The configuration and the
    /// ignore rules need no part in it: all that they change is which files are here.
    pub fn fingerprint(&self) -> i64 {
        self.entries.iter().fold(0, |sum, entry| sum.wrapping_add(entry.stamp))
    }

    /// Frees the listing on another thread: that takes a millisecond, which no answer need wait for.
    pub fn discard(self) {
        rayon::spawn(|| drop(self));
    }
}

fn exclusions(globs: &[String]) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new("");
    builder.allow_unclosed_class(false);
    for glob in globs {
        let line = glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob);
        builder.add_line(None, line).with_context(|| format!("{}: bad `exclude` glob", config::PATH))?;
    }
    Ok(builder.build()?)
}

fn walk_source(workspace: &Workspace, source: &Source, walk: &Walk<'_>) -> Found {
    let root = workspace.root();
    let declared = root.join(expand_home(&source.path));
    // A folder of the workspace that the user added can be replaced by a link in a later commit.
    if links::escapes(root, &declared) {
        let error = io::Error::other("a symbolic link on the way leads outside the workspace");
        return only(walk::unreadable(&workspace.display(&declared), &Arc::default(), &error));
    }
    let location = match resolve(&declared) {
        Ok(location) => location,
        Err(error) if source.optional && error.kind() == ErrorKind::NotFound => return Found::default(),
        Err(error) => return only(walk::unreadable(&workspace.display(&declared), &Arc::default(), &error)),
    };
    let (folder, file) = match location.parent().filter(|_| !location.is_dir()) {
        Some(folder) => (folder, location.file_name()),
        None => (location.as_path(), None),
    };
    let project = folder.ancestors().find(|folder| *folder == root || folder.join(".git").exists()).unwrap_or(root);
    let mut start = Visit::start(workspace, folder, project, false);
    start.declared = Some(source.kind);
    start.only = file.map(ToOwned::to_owned);
    let within = source.only_this_workspace.then(|| Arc::new(root.to_owned()));
    let walk = Walk { scope: Scope { kind: Some(source.kind), within }, ..*walk };
    let mut found = walk.run(start);
    links::follow(&walk, &mut found, root);
    found
}

fn outside(workspace: &Workspace, source: &Source, line: u32) -> Found {
    let path = source.path.to_string_lossy();
    let message = format!("the source {} is not read: it lies outside {}", quote(&path), workspace.root().display());
    let hint = format!("if you trust it, run `obs source add {} PATH`", source.kind.name());
    only(Entry::fault(config::PATH, &Arc::default(), Problem::warning(line, "source-outside", message).hint(hint)))
}

fn only(entry: Entry) -> Found {
    Found { entries: vec![entry], ..Found::default() }
}

/// Where walks overlap, the first one's reading of a file counts.
fn merge(mut walks: Vec<Found>) -> Listing {
    let mut listing = Listing::default();
    for found in &mut walks {
        if listing.entries.is_empty() {
            std::mem::swap(&mut listing.entries, &mut found.entries);
        } else if !found.entries.is_empty() {
            let known: HashSet<&str> = listing.entries.iter().map(|entry| entry.path.as_str()).collect();
            found.entries.retain(|entry| !known.contains(entry.path.as_str()));
            listing.entries.append(&mut found.entries);
        }
        listing.folders.append(&mut found.folders);
        listing.linked.append(&mut found.linked);
    }
    listing
}
