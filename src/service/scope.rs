//! What a service covers, as data that another process can be given.
//!
//! Paths are `OsString`s, since serde refuses a `PathBuf` that is not UTF-8.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::insights::rules::Draft;
use crate::records::FINDERS;
use crate::workspace::Workspace;

/// All that it takes to open the same service again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub scope: Scope,
    /// The cache's file, if it is not in its usual place.
    pub cache: Option<OsString>,
    /// Answer from the cache as it is, without looking for changed files.
    pub no_sync: bool,
    /// Mask the secrets in every answer.
    pub masks_secrets: bool,
    /// Rules to replay in place of the saved ones.
    pub draft: Option<Draft>,
}

/// The files that one cache mirrors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Scope {
    /// The workspace whose root is this folder.
    Workspace(OsString),
    /// Every session on the machine, with the user's own skills.
    Global,
}

impl Scope {
    /// The nearest workspace from a folder upward.
    pub fn around(folder: &Path) -> Result<Self> {
        Ok(Self::Workspace(Workspace::around(folder, FINDERS)?.root().into()))
    }

    pub(super) fn workspace(&self) -> Result<Workspace> {
        match self {
            Self::Workspace(root) => Workspace::at(root.as_ref(), FINDERS),
            Self::Global => Workspace::global(FINDERS),
        }
    }

    /// The same scope, whatever folder the process is in and wherever a link comes to lead.
    pub(super) fn pinned(&self, workspace: &Workspace) -> Self {
        match self {
            Self::Workspace(_) => Self::Workspace(workspace.root().into()),
            Self::Global => Self::Global,
        }
    }
}
