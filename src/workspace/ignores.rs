//! The ignore rules in force in a folder. They apply to folders only, and not everywhere, which is
//! why the walk is not the `ignore` crate's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// The files in a folder that have rules for it. The later one wins.
pub const FILES: [&str; 2] = [".gitignore", ".ignore"];

/// The files with rules for a whole repository: the user's global one, and `.git/info/exclude`.
pub fn repository_files(root: &Path) -> impl Iterator<Item = PathBuf> {
    static GLOBAL: LazyLock<Option<PathBuf>> = LazyLock::new(ignore::gitignore::gitconfig_excludes_path);
    GLOBAL
        .iter()
        .map(|path| super::resolve(path).unwrap_or_else(|_| path.clone()))
        .chain([root.join(".git/info/exclude")])
}

/// The rules of one folder, then those of the folders above it.
#[derive(Clone, Debug, Default)]
pub struct Ignores(Option<Arc<(Gitignore, Ignores)>>);

impl Ignores {
    /// The rules with which a repository starts.
    pub fn of_repository(root: &Path) -> Self {
        Self::default().with_files(root, repository_files(root))
    }

    /// These rules with some files' on top; a later file wins. As in git, a file that is a link
    /// is not read, and a bad line spoils no other.
    pub fn with_files(self, folder: &Path, files: impl IntoIterator<Item = PathBuf>) -> Self {
        let mut builder = GitignoreBuilder::new(folder);
        for file in files {
            if fs::symlink_metadata(&file).is_ok_and(|metadata| metadata.is_file() && metadata.len() < 1 << 20) {
                builder.add(file);
            }
        }
        match builder.build() {
            Ok(rules) if !rules.is_empty() => Self(Some(Arc::new((rules, self)))),
            _ => self,
        }
    }

    pub fn ignores_folder(&self, location: &Path) -> bool {
        let levels = std::iter::successors(self.0.as_deref(), |(_, above)| above.0.as_deref());
        let mut verdicts = levels.map(|(rules, _)| rules.matched(location, true));
        matches!(verdicts.find(|verdict| !verdict.is_none()), Some(Match::Ignore(_)))
    }
}
