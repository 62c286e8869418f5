//! The transcripts that a scope has without their being added: the agents' own, and kept copies.

use std::path::PathBuf;

use anyhow::Result;

use super::kept;
use super::settings::MachineSettings;
use crate::agents;
use crate::records::Kind;
use crate::workspace::config::Source;
use crate::workspace::{Workspace, expand_home, resolve_partly};

const KIND: &str = Kind::Transcript.name();

/// The global scope has every kept copy. A workspace has those whose originals it would have.
pub fn implied(workspace: &Workspace, added: &[Source]) -> Result<Vec<Source>> {
    let settings = MachineSettings::read()?;
    let mut implied = of_agents(workspace, &settings);
    let trees: Vec<PathBuf> = settings.kept_folders().iter().flat_map(|folder| kept::trees(folder)).collect();
    if workspace.is_global() {
        implied.extend(trees.into_iter().map(|tree| source(tree, false)));
    } else if !trees.is_empty() {
        let originals = added.iter().chain(&implied).filter(|source| source.kind == KIND);
        let copies: Vec<Source> = originals.flat_map(|original| copies_of(original, workspace, &trees)).collect();
        implied.extend(copies);
    }
    Ok(implied)
}

/// Every agent's folders, if the scope has them. They need not exist yet.
pub fn of_agents(workspace: &Workspace, settings: &MachineSettings) -> Vec<Source> {
    let agents = agents::sorted().into_iter().filter(|_| workspace.is_global() || settings.agents);
    agents.flat_map(|agent| agent.folders()).map(|folder| source(folder, !workspace.is_global())).collect()
}

/// What someone can do whose scope has no sessions.
pub fn remedy(workspace: &Workspace) -> &'static str {
    let is_home = std::env::home_dir().is_some_and(|home| resolve_partly(&home) == workspace.root());
    if workspace.is_global() {
        "`obs -g source add transcript PATH` adds transcripts that are not in an agent's usual folder"
    } else if is_home || MachineSettings::read().is_ok_and(|settings| settings.agents) {
        "`obs -g` has the sessions of every project"
    } else {
        "`obs source add agents` adds the sessions that ran here"
    }
}

fn copies_of(original: &Source, workspace: &Workspace, trees: &[PathBuf]) -> Vec<Source> {
    let location = resolve_partly(&workspace.root().join(expand_home(&original.path)));
    let places = trees.iter().map(|tree| kept::mirror(tree, &kept::place_of(&location)));
    places.map(|place| source(place, original.only_this_workspace)).collect()
}

fn source(path: PathBuf, only_this_workspace: bool) -> Source {
    Source { kind: KIND.into(), path, only_this_workspace, optional: true }
}
