//! Everything that the cache should mirror now: the workspace's own files and those of its sources.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashSet;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::config::{self, Config, Source};
use super::entry::Scope;
use super::preferences::Preferences;
use super::walk::{self, Found, Visit, Walk};
use super::{Entry, Finders, Folder, SavedNames, Workspace, expand_home, links, resolve, resolve_partly, stat};
use crate::formats::{Problem, quote};

#[derive(Default)]
pub struct Listing {
    /// In no order, and each path once.
    pub entries: Vec<Entry>,
    /// Every folder that was entered.
    pub folders: Vec<Arc<Folder>>,
    /// Other paths that the entries depend on, or would if they existed, such as sources and links. Of a folder
    /// among them, the names in it count too.
    pub linked: Vec<PathBuf>,
    /// The `exclude` globs that were in force.
    pub exclude: Option<Gitignore>,
    /// When the walk began, in nanoseconds since 1970. It has seen all that was written before.
    pub began: i64,
    /// A hash of the user's requests that some text leave no trace. Only a new cache is sure to have none.
    pub erasures: i64,
    /// The stamp of the user's preferences, on which rows depend too.
    preferences: i64,
}

impl Listing {
    pub fn of(workspace: &Workspace, saved: Option<&SavedNames>) -> Result<Self> {
        let (root, began) = (workspace.root(), stat::now());
        if !workspace.is_global() {
            fs::read_dir(root).with_context(|| format!("cannot read the workspace {}", root.display()))?;
        }
        let config = Config::of(workspace)?;
        let walk = &Walk { finders: workspace.finders, exclude: &exclusions(&config.exclude)?, saved };
        let is_inside = |source: &Source| resolve_partly(&root.join(expand_home(&source.path))).starts_with(root);
        let (declared, refused): (Vec<_>, Vec<_>) = config.sources.iter().partition(|(source, _)| is_inside(source));
        let mut sources = config::user_sources(workspace)?;
        sources.extend(declared.into_iter().map(|(source, _)| source.clone()));
        for finder in workspace.finders.iter() {
            sources.extend(finder.implied_sources(workspace, &sources)?);
        }
        sources.sort_by_key(|source| source.only_this_workspace);

        let mut found = Vec::new();
        for source in &sources {
            let location = root.join(expand_home(&source.path));
            // What lies beside a source of the workspace's own config may be outside the workspace.
            let is_trusted = !config.sources.iter().any(|(declared, _)| declared == source);
            let side_files = if is_trusted { source.finder(workspace)?.side_files(&location) } else { Vec::new() };
            found.push(walk_source(workspace, source, location, walk)?);
            for path in side_files {
                found.push(walk_source(workspace, &Source { optional: true, ..source.clone() }, path, walk)?);
            }
        }
        found.extend(refused.into_iter().map(|(source, line)| outside(workspace, source, *line)));
        if !workspace.is_global() {
            let mut own = walk.run(Visit::start(workspace, root, root, true));
            links::follow(walk, &mut own, root);
            found.push(own);
        }
        let mut listing = Listing { began, ..merge(found) };
        listing.exclude = Some(walk.exclude.clone());
        listing.linked.extend(sources.iter().map(|source| root.join(expand_home(&source.path))));
        listing.add_companions(workspace.finders);
        for finder in workspace.finders.iter() {
            finder.amend_listing(workspace, &mut listing)?;
            listing.linked.extend(finder.settings_files());
        }
        listing.preferences = Preferences::read()?.stamp();
        listing.linked.extend(Preferences::location().into_iter().chain(Preferences::prices_location()));
        Ok(listing)
    }

    fn add_companions(&mut self, finders: Finders) {
        let has_companions = |entry: &&mut Entry| entry.role.file_type().is_some_and(|file| file.has_companions);
        let entries: Vec<&mut Entry> = self.entries.iter_mut().filter(has_companions).collect();
        self.linked.par_extend(entries.into_par_iter().flat_map_iter(|entry| {
            let finder = entry.role.kind().and_then(|kind| finders.named(kind));
            let companions = finder.map(|finder| finder.companions(entry)).unwrap_or_default();
            companions.iter().for_each(|companion| entry.add_companion(companion));
            companions
        }));
    }

    /// The same number as long as no file is added, changed or removed, and no preference changes. The sources and
    /// the ignore rules need no part in it: all that they change is which files are here.
    pub fn fingerprint(&self) -> i64 {
        self.entries
            .iter()
            .fold(self.preferences.wrapping_add(self.erasures), |sum, entry| sum.wrapping_add(entry.stamp))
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

/// Walks a source's folder or file, or one of its side files.
fn walk_source(workspace: &Workspace, source: &Source, declared: PathBuf, walk: &Walk<'_>) -> Result<Found> {
    let root = workspace.root();
    if source.optional && declared.try_exists().is_ok_and(|exists| !exists) && !declared.is_symlink() {
        let compressed = declared.with_added_extension("zst");
        let found =
            if compressed.is_file() { walk_source(workspace, source, compressed, walk)? } else { Found::default() };
        return Ok(Found { linked: vec![declared], ..found });
    }
    // A folder of the workspace that the user added can be replaced by a link in a later commit.
    if links::escapes(root, &declared) {
        let error = io::Error::other("a symbolic link on the way leads outside the workspace");
        return Ok(only(walk::unreadable(&workspace.display(&declared), &Arc::default(), &error)));
    }
    let location = match resolve(&declared) {
        Ok(location) => location,
        Err(error) if source.optional && error.kind() == ErrorKind::NotFound => return Ok(Found::default()),
        Err(error) => return Ok(only(walk::unreadable(&workspace.display(&declared), &Arc::default(), &error))),
    };
    let (folder, file) = match location.parent().filter(|_| !location.is_dir()) {
        Some(folder) => (folder, location.file_name()),
        None => (location.as_path(), None),
    };
    let project = folder.ancestors().find(|folder| *folder == root || folder.join(".git").exists()).unwrap_or(root);
    let mut start = Visit::start(workspace, folder, project, false);
    let (kind, only_this_workspace) = (source.finder(workspace)?.kind(), source.only_this_workspace);
    start.scope = Some(Arc::new(Scope { kind, top: folder.to_owned(), only_this_workspace }));
    start.only = file.map(ToOwned::to_owned);
    let mut found = walk.run(start);
    links::follow(walk, &mut found, root);
    found.linked.push(declared);
    Ok(found)
}

fn outside(workspace: &Workspace, source: &Source, line: u32) -> Found {
    let path = source.path.to_string_lossy();
    let message = format!("the source {} is not read: it lies outside {}", quote(&path), workspace.root().display());
    let hint = format!("if you trust it, run `obs source add {} PATH`", source.kind);
    only(Entry::fault(config::PATH, &Arc::default(), Problem::warning(line, "source-outside", message).hint(hint)))
}

fn only(entry: Entry) -> Found {
    Found { entries: vec![entry], ..Found::default() }
}

/// Where walks overlap, the first one's reading of a file counts.
fn merge(walks: Vec<Found>) -> Listing {
    let mut listing = Listing::default();
    let may_overlap = walks.iter().filter(|found| !found.entries.is_empty()).count() > 1;
    let is_first: Vec<bool> = if may_overlap { first_readings(&walks) } else { Vec::new() };
    for mut found in walks {
        if listing.entries.is_empty() {
            listing.entries = found.entries;
        } else {
            listing.entries.append(&mut found.entries);
        }
        listing.folders.append(&mut found.folders);
        listing.linked.append(&mut found.linked);
    }
    let mut is_first = is_first.into_iter();
    listing.entries.retain(|_| is_first.next().unwrap_or(true));
    listing
}

/// For each entry of each walk in turn, whether no earlier one has its path.
fn first_readings(walks: &[Found]) -> Vec<bool> {
    let count = walks.iter().map(|found| found.entries.len()).sum();
    let mut known = HashSet::with_capacity_and_hasher(count, Default::default());
    walks.iter().flat_map(|found| &found.entries).map(|entry| known.insert(entry.path.as_str())).collect()
}
