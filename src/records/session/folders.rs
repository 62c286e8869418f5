//! The folders that sessions ran in: the repository of each, and whether it belongs to the workspace.
//!
//! Only the disk can tell, and the disk can change while no transcript does. So the answers are stored apart
//! from the transcripts' rows, in `_folders`, and are checked again before every query.

use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{Connection, Row, params};

use crate::agents;
use crate::cache::batch::{Batch, row};
use crate::formats::windows_path;
use crate::workspace::{repository_of, resolve_partly};

/// People and their tools keep a repository's worktrees in this folder inside it.
const WORKTREES: &str = ".worktrees";
/// Or they keep them beside it, in a folder that has its name and one of these endings, as `shop.worktrees` has.
const WORKTREES_BESIDE: [&str; 4] = [".worktrees", "__worktrees", "_worktrees", "-worktrees"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Folder {
    /// `None` where the transcript only hints at it, and it was not found.
    pub cwd: Option<String>,
    /// The top folder of its clone or worktree, else itself.
    pub top: Option<String>,
    pub project: Option<String>,
    /// It is the workspace's folder, or below it, or the like in another worktree of the same repository.
    pub is_inside: bool,
    /// Its project is a repository on this disk, or the workspace. Any other is only a guess from its path.
    pub is_known: bool,
}

/// The key of a folder that an agent names by a hint of its own. Any other folder's key is its path.
pub fn hinted_key(agent: &str, hint: &str) -> String {
    format!("\n{agent}\n{hint}")
}

impl Folder {
    pub fn load(connection: &Connection, key: &str) -> Result<Self> {
        let mut select =
            connection.prepare_cached("SELECT cwd, top, project, inside, known FROM _folders WHERE key = ?")?;
        Ok(select.query_row([key], Self::of_row)?)
    }

    pub fn store(&self, key: &str, batch: &mut Batch) {
        let insert = "INSERT OR IGNORE INTO _folders (key, cwd, top, project, inside, known) VALUES (?, ?, ?, ?, ?, ?)";
        row!(batch, insert, key, &self.cwd, &self.top, &self.project, self.is_inside, self.is_known);
    }

    fn of_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            cwd: row.get(0)?,
            top: row.get(1)?,
            project: row.get(2)?,
            is_inside: row.get(3)?,
            is_known: row.get(4)?,
        })
    }

    /// The same folder for a session whose transcript names its remote, or a pull request of its own. That says whose
    /// a vanished folder was, and that a clone such as `shop-2` is of `shop`. Any other clone keeps its name.
    pub fn in_repository(self, remote: Option<&str>, pull_request: Option<&str>) -> Self {
        let of_pull_request = |url: &'_ str| url.find("/-/merge_requests/").or(url.rfind("/pull/"));
        let address = remote.or(pull_request.and_then(|url| Some(&url[..of_pull_request(url)?])));
        let Some(name) = address.and_then(|address| address.trim_end_matches('/').rsplit(['/', ':', '\\']).next())
        else {
            return self;
        };
        let name = name.strip_suffix(".git").unwrap_or(name);
        let is_sibling = !self.is_inside && self.project.as_ref().is_some_and(|own| own.starts_with(name));
        if name.contains(char::is_alphanumeric) && (!self.is_known || is_sibling) {
            Self { project: Some(name.to_owned()), ..self }
        } else {
            self
        }
    }
}

/// The stored folders that the disk now says something else about, each with its key.
pub fn outdated(connection: &Connection, workspace: &Path) -> Result<Vec<(String, Folder)>> {
    let mut select = connection.prepare_cached("SELECT cwd, top, project, inside, known, key FROM _folders")?;
    let (mut rows, mut resolver, mut outdated) = (select.query([])?, Resolver::new(workspace), Vec::new());
    while let Some(row) = rows.next()? {
        let key: String = row.get(5)?;
        let folder = resolver.resolve(&key);
        if folder != Folder::of_row(row)? {
            outdated.push((key, folder));
        }
    }
    Ok(outdated)
}

pub fn update(connection: &Connection, key: &str, folder: &Folder) -> Result<()> {
    let mut update = connection
        .prepare_cached("UPDATE _folders SET cwd = ?, top = ?, project = ?, inside = ?, known = ? WHERE key = ?")?;
    update.execute(params![folder.cwd, folder.top, folder.project, folder.is_inside, folder.is_known, key])?;
    Ok(())
}

/// Deletes the folders that no transcript names any more.
pub fn prune(connection: &Connection) -> Result<()> {
    let unused = "DELETE FROM _folders WHERE NOT EXISTS (SELECT 1 FROM _locations WHERE folder = _folders.key)";
    connection.prepare_cached(unused)?.execute([])?;
    Ok(())
}

/// Asks the disk about folders, and about each folder above them only once.
pub struct Resolver<'a> {
    workspace: &'a Path,
    repositories: HashMap<PathBuf, Option<PathBuf>>,
}

/// A folder's place in a repository.
struct Checkout {
    top: PathBuf,
    repository: PathBuf,
    /// The same place in the repository's own top folder.
    mirrored: PathBuf,
}

impl<'a> Resolver<'a> {
    pub fn new(workspace: &'a Path) -> Self {
        Self { workspace, repositories: HashMap::default() }
    }

    pub fn resolve(&mut self, key: &str) -> Folder {
        let Some((agent, hint)) = key.strip_prefix('\n').and_then(|hinted| hinted.split_once('\n')) else {
            return self.resolve_path(key);
        };
        let located = agents::named(agent).and_then(|agent| agent.locate(hint, self.workspace));
        located.map(|cwd| self.resolve_path(&cwd.to_string_lossy())).unwrap_or_default()
    }

    fn resolve_path(&mut self, cwd: &str) -> Folder {
        let folder = self.resolve_as_spelled(&windows_path::plain(cwd));
        // Other systems tell a program the real path of its folder. Windows repeats what was typed, which may be in
        // another case, or go through a mapped drive or a junction.
        if cfg!(windows) && !folder.is_inside && windows_path::is_windows(cwd) {
            let real = self.resolve_as_spelled(&resolve_partly(cwd.as_ref()).to_string_lossy());
            return Folder { project: real.project, is_inside: real.is_inside, is_known: real.is_known, ..folder };
        }
        folder
    }

    /// A folder that is gone, or was on another machine, is judged by its path alone.
    fn resolve_as_spelled(&mut self, cwd: &str) -> Folder {
        let mut checkout = self.checkout(Path::new(cwd));
        let (mut top, mut place) = (checkout.as_ref().map(|checkout| checkout.top.clone()), cwd);
        // A worktree that is gone has no `.git` to say whose it was, but the folder that it was kept in does.
        let is_linked = checkout.as_ref().is_some_and(|checkout| checkout.top != checkout.repository);
        if !is_linked && let Some((holder, worktree)) = split_at_worktrees(cwd).or_else(|| split_beside(cwd)) {
            top = top.filter(|top| !Path::new(holder).starts_with(top)).or(Some(worktree.into()));
            (checkout, place) = (self.checkout(Path::new(holder)), holder);
        }
        let home = self.checkout(self.workspace).map_or(self.workspace.to_owned(), |checkout| checkout.mirrored);
        let mirrors_workspace =
            checkout.as_ref().map_or(Path::new(place), |checkout| &checkout.mirrored).starts_with(&home);
        // The workspace counts as a repository, unless there is a real one inside it.
        let named = match &checkout {
            Some(checkout) if !mirrors_workspace || checkout.repository.starts_with(&home) => &checkout.repository,
            _ if mirrors_workspace => &home,
            _ => Path::new(place),
        };
        Folder {
            cwd: Some(cwd.to_owned()),
            top: Some(top.map_or(cwd.to_owned(), |top| top.to_string_lossy().into_owned())),
            project: name_of(named),
            is_inside: mirrors_workspace || Path::new(cwd).starts_with(self.workspace),
            is_known: checkout.is_some() || mirrors_workspace,
        }
    }

    fn checkout(&mut self, folder: &Path) -> Option<Checkout> {
        // The limit keeps a made-up path of a million folders from costing a million calls.
        folder.ancestors().take(256).filter(|top| top.is_absolute()).find_map(|top| {
            let known = self.repositories.entry(top.to_owned()).or_insert_with(|| repository_of(top));
            let repository = known.clone()?;
            let mirrored = repository.components().chain(folder.strip_prefix(top).ok()?.components()).collect();
            Some(Checkout { top: top.to_owned(), repository, mirrored })
        })
    }
}

/// The name of the repository that a folder is in, if the disk tells that, or the folder that holds its worktrees.
pub fn repository_name(folder: &str) -> Option<String> {
    let on_disk = |folder: &str| {
        // A folder that is gone may have been a repository of its own.
        let checkout =
            Resolver::new(Path::new("")).checkout(Path::new(folder)).filter(|_| Path::new(folder).exists())?;
        name_of(&checkout.repository)
    };
    let of_holder = || {
        let (holder, _) = split_at_worktrees(folder).or_else(|| split_beside(folder))?;
        on_disk(holder).or_else(|| name_of(Path::new(holder)))
    };
    on_disk(folder).or_else(of_holder)
}

fn name_of(repository: &Path) -> Option<String> {
    let path = repository.to_string_lossy();
    let name = path.rsplit(['/', '\\']).find(|name| !name.is_empty())?;
    Some(name.strip_suffix(".git").filter(|rest| !rest.is_empty()).unwrap_or(name).into())
}

/// For a path such as `/srv/shop.worktrees/cart`: the repository `/srv/shop`, and the path itself as the worktree's top.
pub fn split_beside(cwd: &str) -> Option<(&str, &str)> {
    let slashed = cwd.replace('\\', "/");
    let at = WORKTREES_BESIDE.iter().filter_map(|ending| slashed.find(&format!("{ending}/"))).min()?;
    let name = slashed[..at].rsplit('/').next()?;
    // `git-worktrees` and `.claude-worktrees` are named for a tool, and hold those of many repositories.
    let is_tool = name.is_empty() || name.starts_with('.') || name == "git" || agents::named(name).is_some();
    if is_tool { None } else { Some((&cwd[..at], cwd)) }
}

/// For a path inside a folder of worktrees: the folder that holds that one, and the worktree's top. Outside
/// an agent's, a worktree's name may have slashes, so the path itself is taken for the top.
pub fn split_at_worktrees(cwd: &str) -> Option<(&str, &str)> {
    let slashed = cwd.replace('\\', "/");
    let markers = agents::project::worktrees().chain([WORKTREES]);
    let (at, marker) = markers.filter_map(|marker| Some((slashed.find(&format!("/{marker}/"))?, marker))).min()?;
    let name = at + marker.len() + 2;
    match slashed[name..].find('/') {
        Some(length) if marker != WORKTREES => Some((&cwd[..at], &cwd[..name + length])),
        _ => Some((&cwd[..at], cwd)),
    }
}
