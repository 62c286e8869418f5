//! The workspace: its root, its configuration, and finding its files.

pub mod config;
pub mod coverage;
mod entry;
mod finder;
mod folders;
mod ignores;
mod links;
mod listing;
mod names;
mod network;
pub mod preferences;
mod repository;
mod role;
pub mod stat;
mod walk;

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::formats::windows_path;
pub use entry::{Entry, Folder};
pub use finder::{Classifier, Finder, Finders};
pub use folders::{cache_folder, config_folder, data_folder, expand_home};
pub use listing::Listing;
pub use names::SavedNames;
pub use network::is_on_network;
pub use repository::repository_of;
pub use role::{Certainty, FileType, Role};

/// The folder whose files `obs` mirrors. Its configuration is read anew for each listing.
#[derive(Clone, Debug)]
pub struct Workspace {
    root: PathBuf,
    is_global: bool,
    is_for_check: bool,
    pub finders: Finders,
}

impl Workspace {
    /// The workspace whose root is exactly this folder.
    pub fn at(root: &Path, finders: Finders) -> Result<Self> {
        let root = resolve(root).with_context(|| format!("cannot open the workspace {}", root.display()))?;
        ensure!(root.is_dir(), "the workspace {} is not a folder", root.display());
        Ok(Self { root, is_global: false, is_for_check: false, finders })
    }

    /// The scope that has no files of its own, but only sources.
    pub fn global(finders: Finders) -> Result<Self> {
        let root = Self::global_root().context("there is no home folder")?;
        Ok(Self { root, is_global: true, is_for_check: false, finders })
    }

    /// This folder is never made. Nothing lies in it, so every path of the global scope is absolute.
    pub fn global_root() -> Option<PathBuf> {
        Some(resolve_partly(&data_folder()?).join("global"))
    }

    pub fn is_global(&self) -> bool {
        self.is_global
    }

    /// The same workspace as `obs check` sees it, in a cache of its own. Finders leave out the sources that nobody added.
    pub fn for_check(&self) -> Self {
        Self { is_for_check: true, ..self.clone() }
    }

    pub fn is_for_check(&self) -> bool {
        self.is_for_check
    }

    /// The workspace whose files the user means: this one, or in the global scope the one around the current folder.
    pub fn local(&self) -> Result<Self> {
        if !self.is_global {
            return Ok(self.clone());
        }
        Self::around(&env::current_dir().context("cannot find the current folder")?, self.finders)
    }

    /// The nearest folder from `start` upward with `.obs/` or `.git`, else `start` itself.
    pub fn around(start: &Path, finders: Finders) -> Result<Self> {
        let start = Self::at(start, finders)?;
        let marked = |folder: &&Path| folder.join(".git").exists() || folder.join(".obs").is_dir();
        let root = start.root.ancestors().find(marked).map(Path::to_owned);
        Ok(Self { root: root.unwrap_or(start.root), ..start })
    }

    /// The root, with every link resolved.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A name for this workspace's files among those of others: readable, and unique to its root.
    pub fn key(&self) -> String {
        Self::key_of(&self.root)
    }

    /// The [`key`](Self::key) of a workspace that need not exist any more.
    pub fn key_of(root: &Path) -> String {
        let name = folder_name(root).replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let hash = xxhash_rust::xxh3::xxh3_64(root.as_os_str().as_encoded_bytes());
        format!("{:.32}-{hash:016x}", name.trim_matches('-'))
    }

    /// Every file that may hold records, in no order. It touches no cache.
    pub fn list(&self) -> Result<Vec<Entry>> {
        Ok(Listing::of(self, None)?.entries)
    }

    /// A path as tables show it: relative to the workspace, with `/`, or absolute outside it.
    pub fn display(&self, location: &Path) -> String {
        let shown = spell(location.strip_prefix(&self.root).unwrap_or(location).as_os_str());
        match shown.as_ref() {
            "" => ".".to_owned(),
            _ if cfg!(windows) => shown.replace('\\', "/"),
            _ => shown.into_owned(),
        }
    }

    /// What a path that the user typed means, as tables show it: from the current folder if
    /// something is there, else from the root.
    pub fn typed_path(&self, typed: &str) -> String {
        let here = env::current_dir().map(|folder| folder.join(typed)).ok().filter(|path| path.exists());
        let rooted = self.root.join(typed);
        // With `-C`, a namesake beside the caller must not hide the workspace's own file.
        let outside = |path: &PathBuf| !resolve_partly(path).starts_with(&self.root);
        let location = here.filter(|path| !(outside(path) && rooted.exists() && typed != ".")).unwrap_or(rooted);
        if links::escapes(&self.root, &location) {
            // Resolving the link here would hide it from `confine`.
            return self.display(&location.components().collect::<PathBuf>());
        }
        // A record that is reached through a link of the workspace is known by the link's path.
        match (location.parent(), location.file_name()) {
            (Some(folder), Some(name)) if resolve_partly(folder).starts_with(&self.root) => {
                self.display(&resolve_partly(folder).join(name))
            }
            _ => self.display(&resolve_partly(&location)),
        }
    }

    /// Where a path of the tables is on disk, with links resolved. It need not exist yet. Fails if it
    /// lies outside both the workspace and the sources that the user added, or if a link of the workspace
    /// leads out on the way there, even into such a source.
    pub fn confine(&self, path: &str) -> Result<PathBuf> {
        let spelled = self.root.join(path);
        let location = resolve_partly(&spelled);
        let dangling = location.ancestors().any(Path::is_symlink);
        ensure!(!dangling, "{path} is behind a symbolic link that leads nowhere");
        ensure!(!links::escapes(&self.root, &spelled), "{path} leads outside the workspace, through a symbolic link");
        let added = |source: &config::Source| {
            let folder = self.root.join(expand_home(&source.path));
            location.starts_with(resolve_partly(&folder)) && !links::escapes(&self.root, &folder)
        };
        let allowed = location.starts_with(&self.root) || config::user_sources(self)?.iter().any(added);
        ensure!(allowed, "{path} leads outside the workspace");
        Ok(location)
    }
}

/// The absolute path of something that exists, with every link resolved.
pub fn resolve(path: &Path) -> std::io::Result<PathBuf> {
    let resolved = fs::canonicalize(path)?;
    // `dunce` would leave a long path or a server's as it is, and that would then not start with its own folder.
    let text = resolved.to_str().filter(|_| cfg!(windows));
    Ok(text.map(|text| windows_path::plain(text).into_owned().into()).unwrap_or(resolved))
}

/// An absolute path with links and `..` resolved as far as it exists, and by its spelling from there.
pub fn resolve_partly(path: &Path) -> PathBuf {
    // Resolving asks about every folder on the way, and most agents' folders are missing, so it is done only once.
    let mut existing = path.ancestors().filter(|start| start.exists());
    let found = existing.find_map(|start| Some((resolve(start).ok()?, path.strip_prefix(start).ok()?)));
    let (mut resolved_so_far, rest) = found.unwrap_or((PathBuf::new(), path));
    let mut may_exist = false;
    for component in rest.components() {
        match component {
            Component::ParentDir => {
                resolved_so_far.pop();
                may_exist = true;
            }
            Component::CurDir => {}
            name => resolved_so_far.push(name),
        }
        if may_exist {
            resolved_so_far = resolve(&resolved_so_far).unwrap_or(resolved_so_far);
        }
    }
    resolved_so_far
}

/// The name of the file or folder at `path`, and those of the folders above it. The walk calls this several times for
/// each file, and with `Path::components` that took a third of its time.
pub fn names_upward<const N: usize>(path: &Path) -> [&str; N] {
    let mut rest = path.as_os_str().as_encoded_bytes();
    std::array::from_fn(|_| {
        let mut name: &[u8] = &[];
        while name.is_empty() && !rest.is_empty() {
            let separator = memchr::memrchr2(b'/', std::path::MAIN_SEPARATOR as u8, rest);
            (rest, name) = separator.map_or((&[][..], rest), |at| (&rest[..at], &rest[at + 1..]));
        }
        str::from_utf8(name).unwrap_or_default()
    })
}

/// The folder of a path as tables show it.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(parent, _)| parent)
}

/// A name as text. Bytes that are not UTF-8 become `\xNN`, so that two such names stay apart.
fn spell(name: &std::ffi::OsStr) -> std::borrow::Cow<'_, str> {
    if let Some(text) = name.to_str() {
        return text.into();
    }
    let chunks = name.as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect::<String>().into()
}

fn folder_name(folder: &Path) -> String {
    spell(folder.file_name().unwrap_or(folder.as_os_str())).into_owned()
}
