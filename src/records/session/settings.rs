//! `machine.toml` in the user's config folder: what `obs source remove agents` and `obs keep` have recorded. It
//! holds for every scope.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::kept;
use crate::workspace::{Workspace, config, config_folder};

/// What stands for the global scope in place of a workspace's root.
const GLOBAL: &str = "global";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MachineSettings {
    /// Workspaces do not have the sessions that ran in them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub without_agents: bool,
    /// The first release wrote `agents = false` with any other setting, so neither value says anything now.
    #[serde(default, rename = "agents", skip_serializing)]
    _agents: bool,
    /// The folders other than the usual one that copies were kept in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept_in: Vec<PathBuf>,
    /// The folder of the last `obs -g keep --auto --to`, which stays after `--no-auto`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keep_to: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub auto_keep: Vec<AutoKeep>,
}

/// A scope whose syncs keep its transcripts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AutoKeep {
    /// A workspace's root, or `global`.
    pub scope: String,
    pub to: PathBuf,
}

impl AutoKeep {
    pub fn new(workspace: &Workspace, to: PathBuf) -> Self {
        Self { scope: scope_name(workspace), to }
    }

    pub fn is_for(&self, workspace: &Workspace) -> bool {
        self.scope == scope_name(workspace)
    }

    /// Whether this scope's syncs heed it. Every workspace does its share of the global scope's keeping.
    pub fn applies_to(&self, workspace: &Workspace) -> bool {
        self.is_global() || self.is_for(workspace)
    }

    pub fn is_global(&self) -> bool {
        self.scope == GLOBAL
    }
}

fn scope_name(workspace: &Workspace) -> String {
    if workspace.is_global() { GLOBAL.into() } else { workspace.root().to_string_lossy().into_owned() }
}

impl MachineSettings {
    pub fn location() -> Option<PathBuf> {
        Some(config_folder()?.join("machine.toml"))
    }

    pub fn read() -> Result<Self> {
        let Some(location) = Self::location() else { return Ok(Self::default()) };
        let name = location.to_string_lossy();
        config::read(&location, &name)?.map_or(Ok(Self::default()), |text| config::parse(&text, &name))
    }

    /// The folder that the global scope keeps in, if one was named. The first release wrote no `keep_to`.
    pub fn remembered_folder(&self) -> Option<PathBuf> {
        let named = self.auto_keep.iter().rfind(|auto| auto.is_global() && self.kept_in.contains(&auto.to));
        self.keep_to.clone().or(named.map(|auto| auto.to.clone()))
    }

    /// Neither reads nor writes a folder of copies any more. Returns `false` if it was not one.
    pub fn give_up_folder(&mut self, folder: &Path) -> bool {
        self.auto_keep.retain(|auto| auto.to != folder || !self.kept_in.contains(&auto.to));
        self.keep_to.take_if(|to| to == folder);
        self.kept_in.extract_if(.., |known| known == folder).count() > 0
    }

    /// Every folder in which this machine may have kept copies.
    pub fn kept_folders(&self) -> Vec<PathBuf> {
        kept::usual_folder().into_iter().chain(self.kept_in.iter().cloned()).collect()
    }
}
