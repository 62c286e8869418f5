//! The program under test, with a workspace, a cache and a config folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::measure::{self, Contender};

pub struct Obs {
    binary: PathBuf,
    pub workspace: PathBuf,
    /// The name of the folder with its cache.
    cache: &'static str,
}

impl Obs {
    pub fn in_empty_folder(binary: &Path, folder: &Path) -> Result<Self> {
        measure::empty_folder(folder)?;
        let workspace = folder.join("workspace");
        // Makes it a repository of its own, out of reach of this project's ignore rules.
        fs::create_dir_all(workspace.join(".git"))?;
        let obs = Self { binary: binary.to_owned(), workspace, cache: "cache" };
        obs.delete_cache()?;
        Ok(obs)
    }

    /// Another build on the same files, with a cache of its own.
    pub fn with_program(&self, binary: &Path) -> Result<Self> {
        let other = Self { binary: binary.to_owned(), workspace: self.workspace.clone(), cache: "other-cache" };
        other.delete_cache()?;
        Ok(other)
    }

    /// A place next to the workspace, for what `obs` must not see.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.workspace.with_file_name(name)
    }

    /// Outside the workspace, as the agents' own folders are.
    pub fn transcripts(&self) -> PathBuf {
        self.beside("transcripts")
    }

    /// Holds the cache and its side files, and nothing else.
    pub fn cache_folder(&self) -> PathBuf {
        self.beside(self.cache)
    }

    pub fn cache(&self) -> PathBuf {
        self.cache_folder().join("obs.db")
    }

    pub fn delete_cache(&self) -> Result<()> {
        measure::empty_folder(&self.cache_folder())
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(&self.workspace).args(args);
        command.env("OBS_CACHE", self.cache()).env("XDG_CONFIG_HOME", self.beside("config"));
        command.env("XDG_DATA_HOME", self.beside("data")).env("HOME", self.beside("home"));
        command
    }

    /// A command to be timed, whose output [`rows`] reads.
    pub fn json(&self, args: &[&str]) -> Contender<'static> {
        Contender::new(self.command(&[args, &["--format", "json"]].concat()))
    }

    /// An idle sync, once the cache is up to date.
    pub fn index(&self) -> Contender<'static> {
        Contender::new(self.command(&["index"]))
    }

    pub fn cold_build(&self) -> Contender<'_> {
        self.index().after(|| self.delete_cache())
    }

    /// The peak memory of a cold build, in megabytes.
    pub fn build_memory(&self) -> Result<f64> {
        self.delete_cache()?;
        measure::peak_memory(&self.command(&["index"]))
    }

    pub fn rows(&self, args: &[&str]) -> Result<Vec<Value>> {
        rows(&self.json(args).run()?.output)
    }
}

pub fn rows(json: &str) -> Result<Vec<Value>> {
    serde_json::from_str(json).with_context(|| format!("expected JSON rows, got: {json:.200}"))
}

/// One text column of JSON rows.
pub fn column(rows: &[Value], name: &str) -> Result<Vec<String>> {
    let cell = |row: &Value| row[name].as_str().map(str::to_owned).with_context(|| format!("no `{name}` in {row}"));
    rows.iter().map(cell).collect()
}
