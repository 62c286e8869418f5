//! Which files of a source may be transcripts. The agents know their own names for them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::settings::MachineSettings;
use super::{Transcripts, kept, sources};
use crate::agents::{self, Agent, Storage, is_database_name};
use crate::records::{Kind, pattern};
use crate::workspace::config::Source;
use crate::workspace::{Certainty, Classifier, Entry, FileType, Finder, Folder, Listing, Role, Workspace};

const KIND: &str = Kind::Transcript.name();

pub static LINES: FileType = FileType::new(KIND, "lines", Certainty::Certain);
pub static DOCUMENT: FileType =
    FileType { has_companions: true, ..FileType::new(KIND, "document", Certainty::Certain) };
pub static DATABASE: FileType =
    FileType { has_companions: true, ..FileType::new(KIND, "database", Certainty::Certain) };

/// A file that the user named, or that lies directly in a folder that the user named, or among kept
/// copies. Only its content can tell.
pub static POSSIBLE_DOCUMENT: FileType = FileType::new(KIND, "possible document", Certainty::Possible);
pub static POSSIBLE_DATABASE: FileType =
    FileType { has_companions: true, ..FileType::new(KIND, "possible database", Certainty::Possible) };

impl Finder for Transcripts {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["jsonl", "record", "zst", "json", "txt", "yaml", "db", "db-wal", "sqlite", "sqlite-wal"]
    }

    fn classifier<'a>(&self, folder: &'a Folder) -> Classifier<'a> {
        let has_patterns = pattern::is_usual_folder(folder);
        let is_named =
            folder.below_source(KIND).is_some_and(|way| way.as_os_str().is_empty()) || kept::is_kept(&folder.path);
        Box::new(move |name| file_type(&folder.location, name, is_named).filter(|_| !has_patterns).map(Role::File))
    }

    fn needs_a_source(&self) -> bool {
        true
    }

    fn skips(&self, folder: &Folder, name: &str) -> bool {
        agents::ALL.iter().any(|agent| agent.skips_folder(&folder.location, name))
    }

    fn implied_sources(&self, workspace: &Workspace, added: &[Source]) -> Result<Vec<Source>> {
        sources::implied(workspace, added)
    }

    fn environment_key(&self) -> Option<u32> {
        agents::environment_key()
    }

    fn settings_files(&self) -> Vec<PathBuf> {
        let kept = MachineSettings::read().unwrap_or_default().kept_folders();
        let notes: Vec<PathBuf> = kept.iter().map(|folder| folder.join(kept::NOTES)).collect();
        kept.into_iter().chain(notes).chain(MachineSettings::location()).collect()
    }

    fn amend_listing(&self, workspace: &Workspace, listing: &mut Listing) -> Result<()> {
        kept::amend_listing(workspace, listing)
    }

    fn side_files(&self, source: &Path) -> Vec<PathBuf> {
        agents::ALL.iter().flat_map(|agent| agent.side_files(source)).collect()
    }

    fn companions(&self, entry: &Entry) -> Vec<PathBuf> {
        owner(entry).map(|agent| agent.companions(&entry.location())).unwrap_or_default()
    }
}

fn file_type(folder: &Path, name: &str, is_named: bool) -> Option<&'static FileType> {
    let name = without_compression(name);
    match claim(folder, name).map(|(_, storage)| storage) {
        Some(Storage::Document | Storage::SideFile) => Some(&DOCUMENT),
        Some(Storage::Lines) => Some(&LINES),
        Some(Storage::Database) => Some(&DATABASE),
        Some(Storage::Unrelated) => None,
        None => match name.rsplit_once('.')?.1 {
            "jsonl" => Some(&LINES),
            "json" | "txt" if is_named => Some(&POSSIBLE_DOCUMENT),
            _ if is_named && is_database_name(name) => Some(&POSSIBLE_DATABASE),
            _ => None,
        },
    }
}

pub fn is_database(entry: &Entry) -> bool {
    entry.role.is(&DATABASE) || entry.role.is(&POSSIBLE_DATABASE)
}

/// The agent that claims a file by its name, or whose database it may be.
pub fn owner(entry: &Entry) -> Option<&'static dyn Agent> {
    if entry.role.is(&POSSIBLE_DATABASE) {
        return agents::ALL.iter().copied().find(|agent| agent.formats().database.is_some());
    }
    claim(&entry.folder.location, without_compression(entry.name())).map(|(agent, _)| agent)
}

/// A unit's text, if its agent has to put that together from several files or from a database.
pub fn export(entry: &Entry) -> std::io::Result<Option<Vec<u8>>> {
    owner(entry).map_or(Ok(None), |agent| agent.export(&entry.location(), entry.key.as_deref()))
}

/// The agent whose side file this is, if it is one.
pub fn owner_of_side_file(entry: &Entry) -> Option<&'static dyn Agent> {
    let (agent, storage) = claim(&entry.folder.location, without_compression(entry.name()))?;
    (storage == Storage::SideFile).then_some(agent)
}

fn claim(folder: &Path, name: &str) -> Option<(&'static dyn Agent, Storage)> {
    agents::ALL.iter().find_map(|agent| Some((*agent, agent.storage(folder, name)?)))
}

fn without_compression(name: &str) -> &str {
    name.strip_suffix(".zst").unwrap_or(name)
}
