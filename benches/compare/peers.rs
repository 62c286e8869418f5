//! The programs that `obs` is compared with, installed on first use. Delete the `peers` folder to
//! get their newest versions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::measure::{self, Contender};

pub struct Ripgrep(PathBuf);

impl Ripgrep {
    pub fn install(folder: &Path) -> Result<Self> {
        let prefix = folder.join("peers/ripgrep");
        let program = prefix.join("bin/rg");
        if !program.exists() {
            eprintln!("installing ripgrep from conda-forge");
            let mut create = Command::new("micromamba");
            create.args(["create", "-y", "-p"]).arg(&prefix).args(["-c", "conda-forge", "ripgrep"]);
            Contender::new(create).run().context("ripgrep is installed with micromamba: see mamba.readthedocs.io")?;
        }
        Ok(Self(program))
    }

    pub fn version(&self) -> Result<String> {
        Ok(format!("ripgrep {}", version(Command::new(&self.0))?))
    }

    pub fn search(&self, folder: &Path, word: &str) -> Contender<'static> {
        let mut command = Command::new(&self.0);
        command.current_dir(folder).args(["--no-config", "-i", "--hidden", word, "."]);
        Contender::new(command)
    }

    /// Lists the files that have a word.
    pub fn list(&self, folder: &Path, word: &str) -> Contender<'static> {
        let mut command = Command::new(&self.0);
        command.current_dir(folder).args(["--no-config", "-il", "--hidden", word, "."]);
        Contender::new(command)
    }

    /// The files named in the output of a search.
    pub fn paths(output: &str) -> BTreeSet<String> {
        output.lines().filter_map(|line| Some(line.strip_prefix("./")?.split_once(':')?.0.to_owned())).collect()
    }
}

/// DuckDB, sqlite-utils and the system's `sqlite3`.
pub struct Databases {
    environment: PathBuf,
    duckdb: PathBuf,
}

impl Databases {
    pub fn install(folder: &Path) -> Result<Self> {
        version(Command::new("sqlite3")).context("the sqlite3 shell is needed (Debian: apt install sqlite3)")?;
        let environment = folder.join("peers/python");
        let duckdb = native_program(&environment, &["duckdb-cli", "sqlite-utils"], "duckdb")?;
        Ok(Self { environment, duckdb })
    }

    pub fn versions(&self) -> Result<String> {
        let sqlite_utils = version(Command::new(self.environment.join("bin/sqlite-utils")))?;
        Ok(format!(
            "DuckDB {}, sqlite-utils {sqlite_utils}, sqlite3 {}",
            version(Command::new(&self.duckdb))?,
            version(Command::new("sqlite3"))?
        ))
    }

    pub fn duckdb(&self, folder: &Path, sql: &str) -> Contender<'static> {
        let mut command = Command::new(&self.duckdb);
        command.current_dir(folder).args(["-json", "-c", sql]);
        Contender::new(command)
    }

    pub fn sqlite3(&self, database: &Path, sql: &str) -> Contender<'static> {
        let mut command = Command::new("sqlite3");
        command.args(["-readonly", "-json"]).arg(database).arg(sql);
        Contender::new(command)
    }

    /// Loads a workspace into a new database, with full-text search.
    pub fn sqlite_utils(&self, workspace: &Path, database: &Path) -> Contender<'static> {
        let mut command = Command::new(self.environment.join("bin/python"));
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/compare/load.py")).args([workspace, database]);
        Contender::new(command)
    }
}

/// Installs packages from PyPI, and finds a program among their files. The one in `bin/` is a Python launcher,
/// whose start would be counted against the peer.
pub fn native_program(environment: &Path, packages: &[&str], name: &str) -> Result<PathBuf> {
    if !environment.join("bin").join(name).exists() {
        eprintln!("installing {} from PyPI", packages.join(" and "));
        let mut create = Command::new("python3");
        create.args(["-m", "venv"]).arg(environment);
        Contender::new(create).run().context("Python 3 with venv is needed (Debian: apt install python3-venv)")?;
        let mut install = Command::new(environment.join("bin/pip"));
        install.arg("install").args(packages);
        Contender::new(install).run()?;
    }
    let native = measure::files(&environment.join("lib"))?.into_iter().find(|file| file.file_name() == name);
    Ok(native.with_context(|| format!("the package holds no `{name}` program"))?.into_path())
}

pub fn version(mut command: Command) -> Result<String> {
    command.arg("--version");
    let output = Contender::new(command).run()?.output;
    let mut words = output.split_whitespace().map(|word| word.trim_start_matches('v'));
    Ok(words.find(|word| word.starts_with(|first: char| first.is_ascii_digit())).unwrap_or("unknown").to_owned())
}
