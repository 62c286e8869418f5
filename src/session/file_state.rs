//! What the fold remembers of each of a session's files.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::input::{Event, Passage};
use super::timeline::Role;
use crate::agents::{Fact, PassageKind};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileState {
    pub(super) role: Role,
    /// The rows before this line have been taken in.
    pub line: u32,
    /// The position of the last passage among them.
    pub position: i64,
    /// The positions of its first and its last message that is no copy.
    pub own_positions: Option<(i64, i64)>,
    /// This and the titles may be copies: a fork is described by the conversation that it continues.
    pub first_prompt: Option<i64>,
    pub titles: Titles,
    pub model: Option<String>,
    pub setting: Setting,
    /// Hashes of the call ids so far. A new row with one of them would change what has been taken in.
    call_ids: Vec<u32>,
}

/// Where a thread is working.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    /// The key of the first folder that the file names, or of the one that it has moved to.
    pub home: Option<String>,
    /// The folder that its calls run in, where the file says.
    pub working_folder: Option<String>,
    pub branch: Option<String>,
}

/// The passages of the last name and the last title that one file gives a session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Titles(pub Option<i64>, pub Option<i64>);

impl FileState {
    pub(super) fn add_passage(&mut self, passage: &Passage) {
        let Passage { id, position, .. } = *passage;
        self.position = position;
        self.titles.add(passage);
        if passage.kind == PassageKind::Prompt {
            self.first_prompt.get_or_insert(id);
        }
        if passage.is_own_message() {
            self.own_positions = Some((self.own_positions.map_or(position, |(first, _)| first), position));
        }
    }

    pub(super) fn add_call_ids<'a>(&mut self, ids: impl Iterator<Item = &'a str>) {
        let mut hashes: Vec<u32> = ids.map(hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        self.call_ids.append(&mut hashes);
    }

    /// Whether one of these calls may have rows that are taken in already. A false alarm only costs time.
    pub(super) fn has_any_call<'a>(&self, ids: impl Iterator<Item = &'a str>) -> bool {
        if self.call_ids.is_empty() {
            return false;
        }
        let hashes: foldhash::HashSet<u32> = ids.map(hash).collect();
        !hashes.is_empty() && self.call_ids.iter().any(|known| hashes.contains(known))
    }
}

impl Setting {
    /// Whether facts of this kind belong to a setting.
    pub(super) fn has(fact: Fact) -> bool {
        matches!(fact, Fact::Cwd | Fact::FolderKey | Fact::Moved | Fact::WorkingFolder | Fact::Branch)
    }

    pub(super) fn apply(&mut self, event: &Event) {
        let value = Some(&event.value);
        match event.fact {
            Fact::Cwd | Fact::FolderKey if self.home.is_none() => self.home = value.cloned(),
            Fact::Moved => (self.home, self.working_folder) = (value.cloned(), None),
            Fact::WorkingFolder => self.working_folder = value.cloned(),
            Fact::Branch => self.branch = value.cloned(),
            _ => {}
        }
    }
}

impl Titles {
    pub fn add(&mut self, passage: &Passage) {
        match passage.kind {
            PassageKind::Name => self.0 = Some(passage.id),
            PassageKind::Title => self.1 = Some(passage.id),
            _ => {}
        }
    }
}

fn hash(call_id: &str) -> u32 {
    xxh3_64(call_id.as_bytes()) as u32
}
