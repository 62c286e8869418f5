//! A session's project: the folders whose commands and files count for its rules.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::formats::path_text::{below, resolve};
use crate::records::session::folders::{split_at_worktrees, split_beside};
use crate::rules::Project;
use crate::workspace::{repository_of, resolve_partly};

/// The limit keeps a made-up path of a million folders from costing a million calls.
const MAX_DEPTH: usize = 256;

/// Asks the disk about each folder only once.
#[derive(Default)]
pub struct Disk(RefCell<HashMap<PathBuf, Option<PathBuf>>>);

impl Disk {
    /// The top of the clone or worktree that holds a path, and its repository.
    fn checkout<'a>(&self, path: &'a str) -> Option<(&'a str, PathBuf)> {
        let mut known = self.0.borrow_mut();
        Path::new(path).ancestors().take(MAX_DEPTH).filter(|top| top.is_absolute()).find_map(|top| {
            if !known.contains_key(top) {
                known.insert(top.to_owned(), repository_of(top).map(|repository| resolve_partly(&repository)));
            }
            Some((top.to_str()?, known[top].clone()?))
        })
    }
}

pub struct SessionProject<'a> {
    disk: &'a Disk,
    /// `None` if the session's first folder is in none, is gone, or was on another machine.
    repository: Option<PathBuf>,
    /// The first folder and those of prompts, where the disk does not know their repository. The shortest come first.
    tops: Vec<String>,
    /// The folders that the session was in, in the same order.
    visited: Vec<String>,
    /// What [`Project::name`] has answered. A session names the same few folders and files over and over.
    names: RefCell<HashMap<String, Option<String>>>,
}

impl<'a> SessionProject<'a> {
    /// `homes` starts with the session's first folder, and has those in which prompts were typed.
    pub fn new<'f>(disk: &'a Disk, homes: &'f [String], call_folders: impl Iterator<Item = &'f str>) -> Self {
        let sorted = |mut folders: Vec<&str>| -> Vec<String> {
            folders.sort_unstable_by_key(|folder| (folder.len(), *folder));
            folders.dedup();
            folders.into_iter().map(|folder| resolve(folder, folder)).collect()
        };
        let repository = homes.first().and_then(|first| Some(disk.checkout(first)?.1));
        let is_unknown = |home: &&str| repository.is_none() || !Path::new(home).exists();
        let tops = homes.iter().map(String::as_str).filter(is_unknown);
        let tops = sorted(tops.map(|home| split_at_worktrees(home).map_or(home, |(holder, _)| holder)).collect());
        let visited = sorted(homes.iter().map(String::as_str).chain(call_folders).collect());
        Self { disk, repository, tops, visited, names: RefCell::default() }
    }

    /// A worktree that is gone has no `.git` to mark its top, and its name may have slashes.
    fn below_worktree<'p>(&self, top: &str, path: &'p str) -> Option<&'p str> {
        let (holder, worktree) = split_at_worktrees(path).filter(|(holder, _)| below(top, holder).is_some())?;
        if worktree.len() < path.len() {
            return below(worktree, path);
        }
        let in_worktrees = self.visited.iter().filter(|it| split_at_worktrees(it).is_some_and(|it| it.0 == holder));
        let by_first_name = || below(holder, path)?.splitn(3, '/').nth(2);
        in_worktrees.into_iter().find_map(|folder| below(folder, path)).or_else(by_first_name)
    }

    /// For a worktree that lay beside the repository and is gone: `src/a.rs` in `/srv/shop.worktrees/cart/src/a.rs`.
    fn below_worktree_beside<'p>(&self, path: &'p str) -> Option<&'p str> {
        let (holder, _) = split_beside(path)?;
        let is_repository = || self.disk.checkout(holder).is_some_and(|(_, it)| Some(it) == self.repository);
        let is_own = self.tops.iter().any(|top| top == holder) || is_repository();
        if is_own { Some(path[holder.len()..].splitn(3, '/').nth(2).unwrap_or_default()) } else { None }
    }

    fn find_name(&self, absolute: &str) -> Option<String> {
        let path = resolve(absolute, absolute);
        let checkout = if self.repository.is_some() { self.disk.checkout(&path) } else { None };
        let top = match checkout {
            Some((top, repository)) if Some(&repository) == self.repository.as_ref() => top,
            Some(_) => return None,
            None => match self.tops.iter().find(|top| below(top, &path).is_some()) {
                Some(top) => top,
                None => return self.below_worktree_beside(&path).map(str::to_owned),
            },
        };
        self.below_worktree(top, &path).or_else(|| below(top, &path)).map(str::to_owned)
    }
}

impl Project for SessionProject<'_> {
    fn name(&self, absolute: &str) -> Option<String> {
        self.names.borrow_mut().entry(absolute.to_owned()).or_insert_with(|| self.find_name(absolute)).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_that_is_not_on_this_disk_is_known_by_its_folders() {
        let homes = ["/gone/shop", "/gone/shop/src", "/gone/other", r"c:\Code\shop"].map(String::from);
        let disk = Disk::default();
        let project = SessionProject::new(&disk, &homes, ["/gone/shop/.worktrees/ann/cart"].into_iter());
        for (path, name) in [
            ("/gone/shop", Some("")),
            ("/gone/shop/src/a.rs", Some("src/a.rs")),
            ("/gone/other/a.rs", Some("a.rs")),
            ("/gone/shopping/a.rs", None),
            ("/gone/shop/.worktrees/ann/cart/src/a.rs", Some("src/a.rs")),
            ("/gone/shop/.worktrees/fix/src/a.rs", Some("src/a.rs")),
            ("/gone/shop/.claude/worktrees/fix/src/a.rs", Some("src/a.rs")),
            ("/gone/shop__worktrees/fix/src/a.rs", Some("src/a.rs")),
            ("/gone/till__worktrees/fix/src/a.rs", None),
            (r"C:\code\shop\src\a.rs", Some("src/a.rs")),
        ] {
            assert_eq!(project.name(path).as_deref(), name, "{path}");
        }
    }
}
