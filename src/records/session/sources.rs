//! The transcripts that a scope has without their being added: the agents' own, and kept copies.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::kept;
use super::settings::MachineSettings;
use crate::agents;
use crate::records::Kind;
use crate::workspace::config::{self, Source};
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
    let folders = if has_agents(workspace, settings) { agents::folders() } else { Vec::new() };
    folders.into_iter().map(|folder| source(folder, !workspace.is_global())).collect()
}

fn has_agents(workspace: &Workspace, settings: &MachineSettings) -> bool {
    workspace.is_global() || (!workspace.is_for_check() && !settings.without_agents)
}

/// Whether a workspace's listing may differ [without the agents' sessions](Workspace::for_check).
pub fn depends_on_agents(workspace: &Workspace) -> Result<bool> {
    let settings = MachineSettings::read()?;
    let has_sessions = || agents::folders().iter().chain(&kept::usual_folder()).any(|folder| folder.exists());
    Ok(!workspace.is_global() && (!settings.kept_in.is_empty() || !settings.without_agents && has_sessions()))
}

/// Tells the files that the scope has only as an agent's or as kept copies.
pub fn is_implied(workspace: &Workspace) -> Result<impl Fn(&Path) -> bool> {
    let added = config::user_sources(workspace)?;
    let implied = implied(workspace, &added)?;
    // A source's side files lie beside its folder.
    let side_files = implied.iter().flat_map(|source| agents::ALL.iter().flat_map(|it| it.side_files(&source.path)));
    let places: Vec<PathBuf> = side_files.chain(implied.iter().map(|source| source.path.clone())).collect();
    Ok(move |file: &Path| {
        places.iter().any(|place| file.starts_with(place)) && !added.iter().any(|source| file.starts_with(&source.path))
    })
}

/// The places that the user added to look for sessions in, and for a workspace the agents' folders, in words.
pub fn added(workspace: &Workspace) -> Vec<String> {
    let sources = config::user_sources(workspace).unwrap_or_default().into_iter().filter(|source| source.kind == KIND);
    let mut places: Vec<String> = sources.map(|source| source.path.display().to_string()).collect();
    if !workspace.is_global() && has_agents(workspace, &MachineSettings::read().unwrap_or_default()) {
        places.push("every agent's folder, if they ran here".into());
    }
    places
}

/// What someone can do whose scope has no sessions.
pub fn remedy(workspace: &Workspace) -> &'static str {
    let is_home = std::env::home_dir().is_some_and(|home| resolve_partly(&home) == workspace.root());
    if workspace.is_global() {
        "add transcripts from any other folder with `obs -g source add transcript PATH`"
    } else if is_home || MachineSettings::read().is_ok_and(|settings| !settings.without_agents) {
        "look at the sessions of every project with `obs -g`"
    } else {
        "add the sessions that ran here with `obs source add agents`"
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
