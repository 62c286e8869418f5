//! How the walk learns which files hold records. It knows no kind of record itself, and asks a [`Finder`]
//! for each.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::config::Source;
use super::{Entry, Folder, Listing, Role, Workspace};

/// Tells what a file of one folder is, by its name.
pub type Classifier<'a> = Box<dyn Fn(&str) -> Option<Role> + Sync + 'a>;

/// Where the files of one kind of record lie.
pub trait Finder: Sync + std::panic::RefUnwindSafe {
    /// The kind's name, as config files and tables have it.
    fn kind(&self) -> &'static str;

    /// The extensions that its files can have. Files with any other are not looked at, unless they are hidden.
    fn extensions(&self) -> &'static [&'static str];

    fn classifier<'a>(&self, folder: &'a Folder) -> Classifier<'a>;

    /// Whether its files are found only in the sources that were declared for it.
    fn needs_a_source(&self) -> bool {
        false
    }

    /// Whether no ignore rule applies to a folder of this name, or inside it. Installers add such folders to
    /// `.gitignore`.
    fn always_enters(&self, _name: &str) -> bool {
        false
    }

    /// Whether a subfolder is known to hold no records, and is not worth a walk.
    fn skips(&self, _folder: &Folder, _name: &str) -> bool {
        false
    }

    /// Whether a folder at this path would hold its records, so that a link there deserves a warning if it
    /// cannot be followed.
    fn expects_records_in(&self, _path: &str) -> bool {
        false
    }

    /// The sources that count without being added, given those that were.
    fn implied_sources(&self, _workspace: &Workspace, _added: &[Source]) -> Result<Vec<Source>> {
        Ok(Vec::new())
    }

    /// A number for the places to which this process's environment moves its implied sources, if it moves any.
    fn environment_key(&self) -> Option<u32> {
        None
    }

    /// The files and folders, other than the configs, on which its implied sources depend.
    fn settings_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Makes the changes that it can only make once all files are known.
    fn amend_listing(&self, _workspace: &Workspace, _listing: &mut Listing) -> Result<()> {
        Ok(())
    }

    /// The files outside a source's folder that are read along with it.
    fn side_files(&self, _source: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The files whose changes count as this one's. It is asked only where the file's type has companions.
    fn companions(&self, _entry: &Entry) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// The finders of all kinds. Where two claim a file, a certain claim wins, and then the earlier finder.
#[derive(Clone, Copy)]
pub struct Finders(pub &'static [&'static dyn Finder]);

impl Finders {
    pub fn named(self, kind: &str) -> Option<&'static dyn Finder> {
        self.iter().find(|finder| finder.kind() == kind)
    }

    pub fn iter(self) -> impl Iterator<Item = &'static dyn Finder> {
        self.0.iter().copied()
    }

    /// Whether any walk could have a use for a file of this name.
    pub fn could_matter(self, name: &OsStr) -> bool {
        let name = name.as_encoded_bytes();
        let extension = name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        let mut extensions = self.iter().flat_map(Finder::extensions);
        name.starts_with(b".") || extensions.any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
    }

    pub(super) fn always_enters(self, name: &str) -> bool {
        self.iter().any(|finder| finder.always_enters(name))
    }

    pub(super) fn skips(self, folder: &Folder, name: &str) -> bool {
        matches!(name, ".git" | "node_modules") || self.asked_in(folder).any(|finder| finder.skips(folder, name))
    }

    /// In a source, a file that another kind claims first is passed over.
    pub(super) fn classifier(self, folder: &Folder) -> impl Fn(&str) -> Option<Role> + Sync {
        let classifiers: Vec<_> =
            self.asked_in(folder).map(|finder| (finder.kind(), finder.classifier(folder))).collect();
        move |name| {
            let mut best = None;
            for (kind, classify) in classifiers.iter().filter(|_| !is_scratch_file(name)) {
                let Some(role) = classify(name) else { continue };
                if role.is_certain() {
                    best = Some((*kind, role));
                    break;
                }
                best.get_or_insert((*kind, role));
            }
            let (kind, role) = best?;
            folder.scope.as_ref().is_none_or(|scope| scope.kind == kind).then_some(role)
        }
    }

    fn asked_in(self, folder: &Folder) -> impl Iterator<Item = &'static dyn Finder> {
        let alone = folder.scope.as_ref().and_then(|scope| self.named(scope.kind)).filter(|own| own.needs_a_source());
        self.iter().filter(move |finder| alone.map_or(!finder.needs_a_source(), |own| own.kind() == finder.kind()))
    }
}

impl fmt::Debug for Finders {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter().map(Finder::kind)).finish()
    }
}

/// An Emacs lock, or a macOS resource fork.
fn is_scratch_file(name: &str) -> bool {
    name.starts_with(".#") || name.starts_with("._")
}
