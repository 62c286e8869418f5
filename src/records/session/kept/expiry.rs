//! The sessions that their agent will soon delete, and that have no whole copy.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{NOTES, Original, copy_in, file_name, trees};
use crate::agents::Agent;
use crate::records::session::settings::MachineSettings;
use crate::workspace::stat::Stat;

/// Someone who looks once a week is warned in time.
const NOTICE_DAYS: i64 = 7;

/// How many of an agent's sessions are within a week of deletion.
pub fn near_deletion(agent: &dyn Agent, originals: &[Original]) -> Result<usize> {
    let (own_folders, kept_folders) = (agent.folders(), MachineSettings::read()?.kept_folders());
    let trees: Vec<PathBuf> = kept_folders.iter().flat_map(|folder| trees(folder)).collect();
    let is_forgotten = |id: &str| kept_folders.iter().any(|folder| folder.join(NOTES).join(file_name(id)).exists());
    let is_its_own = |file: &&Path| own_folders.iter().any(|folder| file.starts_with(folder));
    let own: Vec<&Path> = originals.iter().map(|original| original.location.as_path()).filter(is_its_own).collect();
    let due: BTreeSet<&Path> = agent.deleted_within(NOTICE_DAYS, &own).into_iter().collect();
    let is_in_danger = |original: &&Original| {
        due.contains(original.location.as_path())
            && original.version(&Default::default()).is_ok_and(|version| {
                let mut copies = trees.iter().map(|tree| copy_in(tree, &original.place));
                !copies.any(|copy| Stat::of(&copy).is_ok_and(|stat| original.is_copied(version, &copy, &stat)))
            })
    };
    let sessions: BTreeSet<&String> = originals.iter().filter(is_in_danger).flat_map(|it| &it.sessions).collect();
    Ok(sessions.into_iter().filter(|session| !is_forgotten(session)).count())
}
