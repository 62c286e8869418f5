//! Symbolic links. Each file is read once, however many links show it, and a link in a cloned
//! repository reaches nothing outside the workspace, whatever sources the user has added.

use std::collections::VecDeque;
use std::fs;
use std::path::{Component, Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::walk::{Found, Link, Walk};
use super::{Entry, Finders, Role, resolve};
use crate::formats::Problem;

/// Whether the way to an absolute path takes a link that lies inside `root` and leads out of it. Links
/// elsewhere are the user's own and may lead anywhere, but not on through such a link.
pub fn escapes(root: &Path, path: &Path) -> bool {
    let mut folder = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            folder.pop();
            continue;
        }
        let next = folder.join(component);
        // A loop of links does not resolve, so the recursion below ends.
        let link = fs::read_link(&next).and_then(|target| Ok((target, resolve(&next)?)));
        let Ok((target, destination)) = link else {
            folder = next;
            continue;
        };
        let leaves =
            if folder.starts_with(root) { !destination.starts_with(root) } else { escapes(root, &folder.join(target)) };
        if leaves {
            return true;
        }
        folder = destination;
    }
    false
}

/// Adds what the links of a walk lead to, except where one [`escapes`] the workspace at `root`.
pub fn follow(walk: &Walk<'_>, found: &mut Found, root: &Path) {
    if found.links.is_empty() {
        return;
    }
    let mut known: HashMap<PathBuf, usize> = found.entries.iter().map(Entry::location).zip(0..).collect();
    let mut entered = HashSet::default();
    let mut queue = in_order(std::mem::take(&mut found.links));
    while let Some(link) = queue.pop_front() {
        let location = link.folder.location.join(&link.name);
        found.linked.push(location.clone());
        let (target, metadata) = match resolve(&location).and_then(|target| Ok((fs::metadata(&target)?, target))) {
            Ok((metadata, target)) => (target, metadata),
            Err(error) => {
                found.entries.extend(refuse(&link, walk.finders, &format!("leads nowhere: {error}")));
                continue;
            }
        };
        if escapes(root, &location) {
            found.entries.extend(refuse(&link, walk.finders, "leads outside the workspace"));
        } else if !metadata.is_dir() {
            let Link { path, name, role, folder, .. } = link;
            if let Some(role) = role {
                add(found, &mut known, target, Entry::new(path, &name, role, folder, (&metadata).into()));
            }
        } else if let Some(visit) = link.visit {
            let loops = resolve(&link.folder.location).is_ok_and(|folder| folder.starts_with(&target));
            if loops || !entered.insert(target.clone()) {
                continue;
            }
            let behind = walk.run(visit);
            for entry in behind.entries {
                let real = entry.location().strip_prefix(&location).map(|rest| target.join(rest));
                add(found, &mut known, real.unwrap_or_else(|_| entry.location()), entry);
            }
            // A change in one of these may be reported under its real path, at which the walk did not enter it.
            found.linked.extend(behind.folders.iter().map(|folder| folder.location.clone()).chain(behind.linked));
            found.folders.extend(behind.folders);
            queue.extend(in_order(behind.links));
        }
    }
}

/// Which of two links shows a file must not depend on the order of the walk.
fn in_order(mut links: Vec<Link>) -> VecDeque<Link> {
    links.sort_by(|a, b| a.path.cmp(&b.path));
    links.into()
}

fn add(found: &mut Found, known: &mut HashMap<PathBuf, usize>, real: PathBuf, entry: Entry) {
    match known.get(&real).map(|&index| &mut found.entries[index]) {
        // The link's name can say what the real folder's does not: `observation-log -> notes`.
        Some(first) if first.role.certainty() < entry.role.certainty() => *first = entry,
        Some(first) => first.add_alias(entry.path),
        None => {
            known.insert(real, found.entries.len());
            found.entries.push(entry);
        }
    }
}

/// A warning, if the link's name promises records.
fn refuse(link: &Link, finders: Finders, reason: &str) -> Option<Entry> {
    let record = link.role.as_ref().is_some_and(Role::is_certain);
    let name = link.path.rsplit('/').next().unwrap_or_default();
    let folder = finders.always_enters(name) || finders.iter().any(|finder| finder.expects_records_in(&link.path));
    let problem = Problem::warning(1, "link-not-followed", format!("this symbolic link {reason}"))
        .hint("to read a folder outside the workspace, run `obs source add KIND PATH`");
    (record || folder).then(|| Entry::fault(&link.path, &link.folder, problem))
}
