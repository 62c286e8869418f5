//! The folders outside the workspace that are indexed with it.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use serde::Serialize;

use super::{Error, Service};
use crate::agents;
use crate::author::sources;
use crate::formats::shell_word;
use crate::records::Kind;
use crate::records::session::settings::MachineSettings;
use crate::records::session::{self, kept};
use crate::records::skill::Skills;
use crate::workspace::config::{self, Config, Source};
use crate::workspace::{Finder, Workspace, expand_home, resolve, resolve_partly};

/// The word for every agent, installed now or later.
const AGENTS: &str = "agents";

#[derive(Debug, Serialize)]
pub struct SourceRow {
    pub kind: String,
    pub path: String,
    /// `workspace` for its config, `user` for `obs source add`, `agents` for the agents' own folders, and
    /// `kept` for copies.
    pub origin: &'static str,
    pub only_this_workspace: bool,
}

impl Service {
    /// The sources of the workspace's config, then the user's.
    pub fn sources(&self) -> Result<Vec<SourceRow>, Error> {
        Ok(list(&self.workspace)?)
    }

    /// Adds a path for a kind, or an agent's folders. With `all`, every session of the agent is taken, and not
    /// only those that ran in the workspace.
    pub fn add_source(&self, kind_or_agent: &str, path: Option<&Path>, all: bool) -> Result<(), Error> {
        if kind_or_agent.eq_ignore_ascii_case(AGENTS) {
            return Ok(add_agents(path, all)?);
        }
        Ok(sources::add(&self.workspace, &to_add(kind_or_agent, path, all || self.is_global())?)?)
    }

    /// Removes the sources of a kind, of an agent or at a path, or else a folder of copies, and gives their paths.
    pub fn remove_source(&self, kind_or_path: &str, path: Option<&Path>) -> Result<Vec<PathBuf>, Error> {
        if kind_or_path.eq_ignore_ascii_case(AGENTS) && path.is_none() {
            return Ok(remove_agents()?);
        }
        Ok(remove(&self.workspace, kind_or_path, path)?)
    }
}

pub(super) fn list(workspace: &Workspace) -> Result<Vec<SourceRow>> {
    let declared = Config::of(workspace)?.sources.into_iter().map(|(source, _)| (source, "workspace"));
    let added = config::user_sources(workspace)?.into_iter().map(|source| (source, "user"));
    let settings = MachineSettings::read()?;
    let of_agents = session::sources::of_agents(workspace, &settings).into_iter().map(|source| (source, AGENTS));
    let of_skills = Skills.implied_sources(workspace, &[])?.into_iter().map(|source| (source, AGENTS));
    let kept = settings.kept_folders().into_iter().filter(|folder| !kept::trees(folder).is_empty()).map(|path| {
        let kind = Kind::Transcript.name().into();
        (Source { kind, path, only_this_workspace: !workspace.is_global(), optional: true }, "kept")
    });
    let implied = of_agents.chain(of_skills).chain(kept).filter(|(source, _)| source.path.exists());
    let row = |(source, origin): (Source, _)| SourceRow {
        kind: source.kind,
        path: workspace.display(&source.path),
        origin,
        only_this_workspace: source.only_this_workspace,
    };
    Ok(declared.chain(added).chain(implied).map(row).collect())
}

fn add_agents(path: Option<&Path>, all: bool) -> Result<()> {
    ensure!(path.is_none(), "`agents` takes no path; `obs source add transcript PATH` adds one");
    ensure!(!all, "`agents` gives each workspace its own sessions; `obs -g` has them all");
    sources::change_machine(|settings| settings.without_agents = false)
}

fn remove_agents() -> Result<Vec<PathBuf>> {
    sources::change_machine(|settings| settings.without_agents = true)?;
    Ok(agents::folders().into_iter().filter(|folder| folder.exists()).collect())
}

fn to_add(word: &str, path: Option<&Path>, all: bool) -> Result<Vec<Source>> {
    let existing = |path| resolve(&expand_home(path)).with_context(|| format!("cannot add {}", path.display()));
    let Some(agent) = agents::named(word) else {
        let is_lone_path = path.is_none() && word.contains(std::path::is_separator);
        ensure!(!is_lone_path, "a kind goes before the path, as in `transcript {}`", shell_word(word));
        let kind: Kind = word.parse().map_err(|kinds| {
            anyhow!("`{word}` is no kind of source: {kinds}; `agents`; or one agent: {}", agents::names())
        })?;
        let path = existing(path.with_context(|| format!("which folder? `obs source add {word} PATH`"))?)?;
        return Ok(vec![Source { kind: kind.name().into(), path, only_this_workspace: false, optional: false }]);
    };
    let folders = path.map_or_else(|| Ok(agent.folders()), |path| existing(path).map(|path| vec![path]))?;
    let Some(main) = folders.iter().find(|folder| folder.exists()).cloned() else {
        bail!("{} does not exist; name the folder with `obs source add {word} PATH`", folders[0].display());
    };
    let source =
        |path| Source { kind: Kind::Transcript.name().into(), optional: path != main, path, only_this_workspace: !all };
    Ok(folders.into_iter().map(source).collect())
}

fn remove(workspace: &Workspace, first: &str, path: Option<&Path>) -> Result<Vec<PathBuf>> {
    let locate = |path| std::path::absolute(expand_home(path)).map(|path| vec![resolve_partly(&path)]);
    let kind = first.parse::<Kind>().ok();
    let paths = match (path, agents::named(first), kind) {
        (Some(path), ..) => locate(path)?,
        (None, Some(agent), _) => agent.folders(),
        (None, None, Some(_)) => Vec::new(),
        (None, None, None) => locate(first.as_ref())?,
    };
    let matches = |source: &Source| {
        kind.is_none_or(|kind| kind.name() == source.kind) && (paths.is_empty() || paths.contains(&source.path))
    };
    let mut removed: Vec<PathBuf> = sources::remove(workspace, matches)?.into_iter().map(|it| it.path).collect();
    if removed.is_empty() && MachineSettings::read()?.kept_in.iter().any(|folder| paths.contains(folder)) {
        removed =
            sources::change_machine(|settings| paths.into_iter().filter(|it| settings.give_up_folder(it)).collect())?;
    }
    ensure!(!removed.is_empty(), "you have added no such source; `obs source list` shows them");
    Ok(removed)
}
