//! What every command shares: the global flags, and reading the cache on their terms.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fmt};

use anyhow::{Context as _, Result, ensure};

use super::messages::{self, Messages};
use super::output;
pub use super::output::Output;
use crate::cache::{self, Freshness, Snapshot};
use crate::index::Index;
use crate::inspect::status;
use crate::records::FINDERS;
use crate::render::{Format, Style};
use crate::workspace::Workspace;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Global options")]
pub struct Context {
    /// Use this folder as the workspace [default: the nearest with .obs/ or .git]
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,

    /// Keep the cache in this file [env: OBS_CACHE]
    #[arg(long, value_name = "FILE", global = true)]
    cache: Option<PathBuf>,

    /// Answer from the cache as it is, without looking for changed files
    #[arg(long, global = true)]
    no_sync: bool,

    /// How to print results: table, json, jsonl, csv, tsv, markdown, or html for reports
    #[arg(long, value_name = "FORMAT", global = true, hide_possible_values = true, ignore_case = true)]
    format: Option<Format>,

    /// In CSV and TSV, leave cells that a spreadsheet would run as formulas as they are
    #[arg(long, global = true)]
    raw_cells: bool,
}

impl Context {
    pub fn workspace(&self) -> Result<Workspace> {
        match &self.directory {
            Some(directory) => Workspace::at(directory, FINDERS),
            None => Workspace::around(&env::current_dir().context("cannot find the current folder")?, FINDERS),
        }
    }

    pub fn index(&self) -> Result<Index> {
        Index::locate(self.workspace()?, self.named_cache().as_deref(), &Messages::default())
    }

    pub fn freshness(&self) -> Freshness {
        if self.no_sync { Freshness::Stale } else { Freshness::Synced }
    }

    pub fn style(&self) -> Style {
        let set = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let measured = || Some(terminal_size::terminal_size_of(io::stdout())?.0.0.into());
        Style {
            format: self.format.unwrap_or_default(),
            width: set("COLUMNS").and_then(|columns| columns.parse().ok()).or_else(measured).filter(|&width| width > 0),
            colour: output::has_colour(),
            raw_cells: self.raw_cells,
        }
    }

    /// Syncs (unless `--no-sync`), runs `answer` on one snapshot and flushes the output. If the cache
    /// proves damaged it is rebuilt, and `answer` runs again provided that nothing has been printed.
    pub fn read<T>(&self, answer: impl FnMut(&Snapshot, &mut Output) -> Result<T>) -> Result<T> {
        self.read_from(&self.index()?, self.freshness(), answer)
    }

    pub fn read_from<T>(
        &self,
        index: &Index,
        freshness: Freshness,
        mut answer: impl FnMut(&Snapshot, &mut Output) -> Result<T>,
    ) -> Result<T> {
        let messages = Messages::default();
        let mut output = Output::default();
        let result = index.read(freshness, &messages, |snapshot| {
            messages.clear_progress();
            ensure!(
                output.take_back(),
                "the output is incomplete: the cache was damaged. It is rebuilt; run the command again"
            );
            status::caveats(snapshot)?.iter().for_each(|caveat| self.note(format_args!("obs: {caveat}")));
            let answered = answer(snapshot, &mut output)?;
            output.flush()?;
            Ok(answered)
        });
        // Rows that came before a failure of the query itself are still results.
        if result.as_ref().is_err_and(|error| !cache::suggests_damage(error)) {
            let _ = output.flush();
        }
        result
    }

    /// The cache as it is, if there is one and no sync is writing it. Never waits, never writes.
    pub fn peek(&self) -> Option<Snapshot> {
        Index::locate(self.workspace().ok()?, self.named_cache().as_deref(), &()).ok()?.peek()
    }

    /// Prints a result that needs no cache.
    pub fn print<T>(&self, answer: impl FnOnce(&mut Output) -> Result<T>) -> Result<T> {
        let mut output = Output::default();
        let answered = answer(&mut output);
        output.flush()?;
        answered
    }

    /// One line on standard error, made safe for a terminal.
    pub fn note(&self, message: impl fmt::Display) {
        messages::note(message);
    }

    /// This program with this run's `-C`, `--cache` and `--no-sync`, for SQL that has to be killable.
    pub fn child(&self) -> Result<Command> {
        // On Linux this name outlives an upgrade that replaces the program.
        let own = Some(PathBuf::from(format!("/proc/{}/exe", std::process::id()))).filter(|path| path.exists());
        let mut child = Command::new(own.map_or_else(env::current_exe, Ok).context("cannot find the obs program")?);
        child.arg("-C").arg(self.workspace()?.root());
        child.args(self.cache.iter().flat_map(|cache| ["--cache".as_ref(), cache.as_os_str()]));
        child.args(self.no_sync.then_some("--no-sync"));
        Ok(child)
    }

    /// A [`child`](Self::child) that prints into a pipe just what this run would print itself.
    pub fn child_with_style(&self) -> Result<Command> {
        let (mut child, style) = (self.child()?, self.style());
        child.args(
            clap::ValueEnum::to_possible_value(&style.format).map(|name| format!("--format={}", name.get_name())),
        );
        child.args(style.raw_cells.then_some("--raw-cells"));
        child.envs(style.width.map(|width| ("COLUMNS", width.to_string())));
        child.envs(style.colour.then_some(("CLICOLOR_FORCE", "1")));
        Ok(child)
    }

    fn named_cache(&self) -> Option<PathBuf> {
        self.cache.clone().or_else(|| env::var_os("OBS_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from))
    }
}
