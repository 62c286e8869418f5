//! The git branch that a session is on. Some agents name it on every line, and others only at the start, so the
//! session's own `git switch` counts until the transcript names another branch.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::paths::{Folders, absolute_name};
use super::timeline::{Role, Row, Step};
use crate::agents::PassageKind;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Branch {
    /// The one that the main conversation's file last named.
    named: Option<String>,
    /// The one that the session has switched to since.
    switched_to: Option<String>,
}

impl Branch {
    pub(super) fn take(&mut self, step: &Step<'_>, folders: &mut Folders<'_>) -> Result<()> {
        if step.role != Role::Main {
            return Ok(());
        }
        if step.setting.branch.is_some() && step.setting.branch != self.named {
            (self.named, self.switched_to) = (step.setting.branch.clone(), None);
        }
        if let Row::Passage(result, Some(call)) = step.row
            && (result.kind, result.failure) == (PassageKind::Result, None)
            && let Some((branch, folder)) = call.shell.as_ref().and_then(|shell| shell.switch.as_ref())
            && let Some(folder) = folder.resolve(folders.of_call(step, call)?.as_deref())
            && let Some(home) = folders.base(step.file, &step.setting)?.cwd
            // A folder below the session's may be a worktree or a clone of its own.
            && absolute_name(home) == absolute_name(&folder)
        {
            self.switched_to = Some(branch.clone());
        }
        Ok(())
    }

    /// A sub-agent is on the main conversation's branch, unless its own file names another.
    pub(super) fn of<'a>(&'a self, step: &'a Step<'_>) -> Option<&'a str> {
        match &step.setting.branch {
            Some(own) if self.named.as_ref() != Some(own) => Some(own),
            _ => self.switched_to.as_deref().or(self.named.as_deref()),
        }
    }

    /// The branch that the session has switched to since its file last named one.
    pub fn switched_to(&self) -> Option<&str> {
        self.switched_to.as_deref()
    }
}
