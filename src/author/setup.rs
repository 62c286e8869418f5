//! Connecting an agent to `obs`, and undoing that. What is to be done is first a [`Plan`], which can be shown instead.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

use super::files;
use crate::agents;
use crate::agents::plugin::{Invocation, Plugin, Surroundings};
use crate::workspace::expand_home;

pub enum Action {
    /// Runs the agent's program with these arguments.
    Run(Vec<String>),
    Write(PathBuf, String),
    DeleteFolder(PathBuf),
}

/// What one agent needs. With no actions, it is as asked already.
pub struct Plan {
    pub program: &'static str,
    pub actions: Vec<Action>,
    pub surroundings: Option<Surroundings>,
    pub left_to_do: Option<&'static str>,
}

impl Plan {
    pub fn to_connect(plugin: Plugin) -> Self {
        let Plugin { program, folder, files, mut steps, surroundings, is_disabled, left_to_do } = plugin;
        let files = files.into_iter().map(|(path, text)| (folder.join(path), text));
        let changed: Vec<_> =
            files.filter(|(path, text)| !fs::read(path).is_ok_and(|old| old == text.as_bytes())).collect();
        let mut actions = Vec::new();
        // An agent may have copied the old files, and takes new ones only from a new installation.
        if let Some(last) = steps.last_mut()
            && last.is_done
            && (is_disabled || !changed.is_empty())
        {
            actions.push(Action::Run(last.remove.clone()));
            last.is_done = false;
        }
        actions.extend(changed.into_iter().map(|(path, text)| Action::Write(path, text)));
        actions.extend(steps.into_iter().filter(|step| !step.is_done).map(|step| Action::Run(step.install)));
        Self { program, actions, surroundings, left_to_do }
    }

    pub fn to_remove(plugin: Plugin) -> Self {
        let done = plugin.steps.into_iter().rev().filter(|step| step.is_done);
        let mut actions: Vec<Action> = done.map(|step| Action::Run(step.remove)).collect();
        if plugin.folder.exists() {
            actions.push(Action::DeleteFolder(plugin.folder));
        }
        Self { program: plugin.program, actions, surroundings: plugin.surroundings, left_to_do: None }
    }

    pub fn is_program_found(&self) -> bool {
        which::which(self.program).is_ok()
    }

    /// Stops at the first failure. A new plan then goes on from there.
    pub fn carry_out(&self) -> Result<()> {
        let runs_program = self.actions.iter().any(|action| matches!(action, Action::Run(_)));
        ensure!(!runs_program || self.is_program_found(), "`{}` is not on the PATH", self.program);
        for action in &self.actions {
            match action {
                Action::Run(arguments) => self.run(arguments)?,
                Action::Write(path, text) => {
                    let folder = path.parent().unwrap_or(path);
                    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
                    files::overwrite(path, text.as_bytes())?;
                }
                Action::DeleteFolder(folder) => {
                    fs::remove_dir_all(folder).with_context(|| format!("cannot delete {}", folder.display()))?;
                }
            }
        }
        Ok(())
    }

    fn run(&self, arguments: &[String]) -> Result<()> {
        let line = format!("{} {}", self.program, arguments.join(" "));
        let mut command = Command::new(std::path::absolute(which::which(self.program)?)?);
        if let Some(Surroundings { folder, variables }) = &self.surroundings {
            command.current_dir(folder).envs(variables.iter().cloned());
        }
        let output = command.args(arguments).stdin(Stdio::null()).output();
        let output = output.with_context(|| format!("cannot run `{line}`"))?;
        let said = [output.stdout, output.stderr].concat();
        ensure!(
            output.status.success(),
            "`{line}` failed ({}): {}",
            output.status,
            String::from_utf8_lossy(&said).trim()
        );
        Ok(())
    }
}

/// How an agent is to start this program so that it sees the folders that this process sees. An agent that is started
/// from a desktop has neither the shell's PATH nor its variables.
pub fn invocation(allow_write: bool) -> Result<Invocation> {
    let mut environment = BTreeMap::new();
    for name in agents::variables_to_pass_on() {
        let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) else { continue };
        let value = expand_home(Path::new(&value));
        // A relative value means something else to each of the others, and is passed on as it is.
        environment.insert(name, text(&if name == "OBS_CACHE" { std::path::absolute(value)? } else { value })?);
    }
    let program = text(&own_program()?)?;
    let hook = if cfg!(windows) {
        // The agents run hooks in different shells there, and this is the form that all of them read.
        shlex::try_join([program.replace('\\', "/").as_str(), "hook"])?
    } else {
        let mut words: Vec<String> = environment.iter().map(|(name, value)| format!("{name}={value}")).collect();
        if !words.is_empty() {
            words.insert(0, "env".into());
        }
        shlex::try_join(words.iter().map(String::as_str).chain([program.as_str(), "hook"]))?
    };
    let server_arguments = if allow_write { vec!["mcp".into(), "--allow-write".into()] } else { vec!["mcp".into()] };
    Ok(Invocation { program, hook, server_arguments, environment })
}

/// A link on the PATH is preferred to the file behind it, which a package manager moves at each upgrade.
fn own_program() -> Result<PathBuf> {
    let own = dunce::canonicalize(env::current_exe()?)?;
    let mut on_path = which::which_all("obs").into_iter().flatten();
    let link = on_path.find(|path| path.is_absolute() && dunce::canonicalize(path).is_ok_and(|file| file == own));
    Ok(link.unwrap_or(own))
}

fn text(path: &Path) -> Result<String> {
    path.to_str()
        .map(String::from)
        .ok_or_else(|| anyhow!("{} is not UTF-8, which an agent's settings need", path.display()))
}
