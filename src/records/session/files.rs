//! Which files of a source may be transcripts. The agents know their own names for them.

use std::path::{Path, PathBuf};

use super::Transcripts;
use crate::agents::{self, Agent, Storage};
use crate::records::{Kind, pattern};
use crate::workspace::{Certainty, Classifier, Entry, FileType, Finder, Folder, Role};

const KIND: &str = Kind::Transcript.name();

pub static LINES: FileType = FileType::new(KIND, "lines", Certainty::Certain);
pub static DOCUMENT: FileType =
    FileType { has_companions: true, ..FileType::new(KIND, "document", Certainty::Certain) };
pub static DATABASE: FileType =
    FileType { has_companions: true, ..FileType::new(KIND, "database", Certainty::Certain) };

impl Finder for Transcripts {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["jsonl", "zst", "json", "txt", "yaml", "db", "db-wal"]
    }

    fn classifier<'a>(&self, folder: &'a Folder) -> Classifier<'a> {
        let has_patterns = pattern::is_usual_folder(folder);
        Box::new(move |name| {
            let name = without_compression(name);
            let storage = claim(&folder.location, name).map(|(_, storage)| storage);
            match storage.or(name.ends_with(".jsonl").then_some(Storage::Lines)).filter(|_| !has_patterns)? {
                Storage::Lines => Some(Role::File(&LINES)),
                Storage::Document => Some(Role::File(&DOCUMENT)),
                Storage::Database => Some(Role::File(&DATABASE)),
                Storage::Unrelated => None,
            }
        })
    }

    fn needs_a_source(&self) -> bool {
        true
    }

    fn skips(&self, folder: &Folder, name: &str) -> bool {
        agents::ALL.iter().any(|agent| agent.skips_folder(&folder.location, name))
    }

    fn side_files(&self, source: &Path) -> Vec<PathBuf> {
        agents::ALL.iter().flat_map(|agent| agent.side_files(source)).collect()
    }

    fn companions(&self, entry: &Entry) -> Vec<PathBuf> {
        owner(entry).map(|agent| agent.companions(&entry.location())).unwrap_or_default()
    }
}

/// The agent that claims a file by its name.
pub fn owner(entry: &Entry) -> Option<&'static dyn Agent> {
    claim(&entry.folder.location, without_compression(entry.name())).map(|(agent, _)| agent)
}

fn claim(folder: &Path, name: &str) -> Option<(&'static dyn Agent, Storage)> {
    agents::ALL.iter().find_map(|agent| Some((*agent, agent.storage(folder, name)?)))
}

fn without_compression(name: &str) -> &str {
    name.strip_suffix(".zst").unwrap_or(name)
}
