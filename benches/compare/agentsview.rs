//! agentsview, the strongest peer on sessions. It runs a server, so it gets a home folder of its own, is told to
//! call nobody, and is stopped afterwards.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::measure::{self, Contender};
use crate::peers;

pub struct Agentsview {
    program: PathBuf,
    home: PathBuf,
    sessions: PathBuf,
}

impl Agentsview {
    pub fn install(folder: &Path, home: PathBuf, sessions: PathBuf) -> Result<Self> {
        let program = peers::native_program(&folder.join("peers/agentsview"), &["agentsview"], "agentsview")?;
        measure::empty_folder(&home)?;
        Ok(Self { program, home, sessions })
    }

    pub fn version(&self) -> Result<String> {
        Ok(format!("agentsview {}", peers::version(self.command(&[]))?))
    }

    pub fn first_sync(&self) -> Contender<'_> {
        Contender::new(self.command(&["sync"])).after(|| {
            self.stop();
            measure::empty_folder(&self.home)
        })
    }

    pub fn daily_cost(&self) -> Contender<'static> {
        Contender::new(self.command(&["usage", "daily", "--all", "--offline", "--json"]))
    }

    pub fn stop(&self) {
        // This fails if no server is running, which is as good.
        let _ = self.command(&["daemon", "stop"]).output();
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(args).env_clear().env("HOME", &self.home).env("CLAUDE_PROJECTS_DIR", &self.sessions);
        command.env("AGENTSVIEW_DISABLE_UPDATE_CHECK", "1").env("AGENTSVIEW_TELEMETRY_ENABLED", "0");
        command
    }
}

impl Drop for Agentsview {
    fn drop(&mut self) {
        self.stop();
    }
}
