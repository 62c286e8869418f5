//! The notes that `obs forget` leaves. A note in any folder of copies holds for the copies in all of them.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use percent_encoding::percent_decode_str;
use xxhash_rust::xxh3::xxh3_64;

use crate::records::Kind;
use crate::records::session::settings::MachineSettings;
use crate::workspace::{Workspace, config, expand_home};

/// The folder with an empty file for each session that is forgotten, [named for it](super::file_name).
pub const NOTES: &str = "v1-forgotten";

/// The ids of forgotten sessions.
#[derive(Debug, Default)]
pub struct ForgottenIds(BTreeSet<String>);

impl ForgottenIds {
    /// From this machine's folders of copies, those that the scope has as sources, and `more`.
    pub fn read(workspace: &Workspace, more: impl IntoIterator<Item = PathBuf>) -> Result<Self> {
        let mut folders: BTreeSet<PathBuf> = MachineSettings::read()?.kept_folders().into_iter().chain(more).collect();
        let sources = config::user_sources(workspace)?.into_iter().filter(|it| it.kind == Kind::Transcript.name());
        folders.extend(sources.map(|source| workspace.root().join(expand_home(&source.path))));
        let mut ids = Self::default();
        folders.iter().try_for_each(|folder| ids.add_notes(&folder.join(NOTES)))?;
        Ok(ids)
    }

    fn add_notes(&mut self, notes: &Path) -> Result<()> {
        let notes = match fs::read_dir(notes) {
            Ok(entries) => entries.flatten(),
            // A folder of copies that cannot be read is reported as a source.
            Err(error) if error.kind() == ErrorKind::NotFound || !notes.is_dir() => return Ok(()),
            Err(error) => return Err(error).with_context(|| format!("cannot read {}", notes.display())),
        };
        let names = notes.map(|note| note.file_name().to_string_lossy().into_owned());
        // No note's name has a dot, and the files that other programs leave here, such as `.DS_Store`, do.
        let names = names.filter(|name| !name.contains('.'));
        self.0.extend(names.map(|name| percent_decode_str(&name).decode_utf8_lossy().into_owned()));
        Ok(())
    }

    pub fn contains(&self, session: &str) -> bool {
        self.0.contains(session)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// It is 0 while nothing is forgotten.
    pub fn hash(&self) -> i64 {
        self.iter().map(|id| xxh3_64(id.as_bytes())).fold(0, u64::wrapping_add) as i64
    }
}
