//! `machine.toml` in the user's config folder: what `obs source add agents` and `obs keep` have recorded. It
//! holds for every scope.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::kept;
use crate::workspace::{Workspace, config, config_folder};

/// What stands for the global scope in place of a workspace's root.
const GLOBAL: &str = "global";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MachineSettings {
    /// Every workspace has the sessions that ran in it.
    #[serde(default)]
    pub agents: bool,
    /// The folders other than the usual one that copies were kept in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept_in: Vec<PathBuf>,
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

    /// Every folder in which this machine may have kept copies.
    pub fn kept_folders(&self) -> Vec<PathBuf> {
        kept::usual_folder().into_iter().chain(self.kept_in.iter().cloned()).collect()
    }
}
