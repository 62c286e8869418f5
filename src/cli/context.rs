//! What every command shares: the global flags, and the service and the style that they ask for.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fmt};

use anyhow::{Context as _, Result, bail};

use super::messages::{self, MESSAGES};
use super::output::{self, Output};
use super::{draft, masks};
use crate::error;
use crate::render::{Format, Style};
use crate::service::{Answer, Scope, Service, Settings};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Global options")]
pub struct Context {
    /// Use this folder as the workspace [default: the nearest with .obs/ or .git]
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,

    /// Use no workspace, but every session of every agent on this machine
    #[arg(short, long, global = true)]
    global: bool,

    /// Keep the cache in this file [env: OBS_CACHE]
    #[arg(long, value_name = "FILE", global = true)]
    cache: Option<PathBuf>,

    /// Answer from the cache as it is, without looking for changed files
    #[arg(long, global = true)]
    no_sync: bool,

    /// Replay the rules in this file, or with `-` on standard input, in place of the saved ones
    #[arg(long, value_name = "FILE", global = true)]
    rules: Option<PathBuf>,

    /// How to print results: table, json, jsonl, csv, tsv, markdown, or html for reports and sessions
    #[arg(long, value_name = "FORMAT", global = true, hide_possible_values = true, ignore_case = true)]
    format: Option<Format>,

    /// In CSV and TSV, leave cells that a spreadsheet would run as formulas as they are
    #[arg(long, global = true)]
    raw_cells: bool,

    /// Mask secrets, as is the default
    #[arg(long, global = true, overrides_with = "no_redact")]
    redact: bool,

    /// Show secrets, which are otherwise masked in every answer
    #[arg(long, global = true, overrides_with = "redact")]
    no_redact: bool,
}

impl Context {
    pub fn service(&self) -> Result<Service> {
        Ok(Service::open(self.settings()?, &MESSAGES)?)
    }

    pub fn settings(&self) -> Result<Settings> {
        self.settings_in(None)
    }

    /// The settings of a command that works in another folder than the current one, if that exists.
    pub fn settings_in(&self, folder: Option<&Path>) -> Result<Settings> {
        let scope = match &self.directory {
            Some(_) if self.global => bail!("-g has no workspace, so it cannot go with -C"),
            None if self.global => Scope::Global,
            Some(directory) => Scope::Workspace(directory.into()),
            None if let Some(folder) = folder.filter(|folder| folder.is_dir()) => Scope::around(folder)?,
            None => Scope::around(&env::current_dir().context("cannot find the current folder")?)?,
        };
        let cache =
            self.cache.clone().map(Into::into).or_else(|| env::var_os("OBS_CACHE").filter(|path| !path.is_empty()));
        messages::show_secrets(self.no_redact);
        let draft = self.rules.as_deref().map(draft::read).transpose()?;
        Ok(Settings { scope, cache, no_sync: self.no_sync, masks_secrets: !self.no_redact, draft })
    }

    /// These flags, with those of `other` wherever it has one.
    pub fn overridden_by(&self, other: Self) -> Self {
        Self {
            directory: other.directory.or_else(|| self.directory.clone()),
            global: other.global || self.global,
            cache: other.cache.or_else(|| self.cache.clone()),
            no_sync: other.no_sync || self.no_sync,
            rules: other.rules.or_else(|| self.rules.clone()),
            format: other.format.or(self.format),
            raw_cells: other.raw_cells || self.raw_cells,
            redact: other.redact || self.redact,
            no_redact: other.no_redact || (self.no_redact && !other.redact),
        }
    }

    /// How a command that is recommended has to start.
    pub fn program(&self) -> &'static str {
        error::program(self.global)
    }

    pub fn set_format(&mut self, format: Format) {
        self.format = Some(format);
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

    /// Prints an answer's notes, and gives the rest of it.
    pub fn noted<T>(&self, answer: Answer<T>) -> T {
        masks::answered(answer.secrets());
        answer.notes.iter().for_each(|note| self.note(format_args!("obs: {note}")));
        answer.value
    }

    /// Prints a result on standard output.
    pub fn print<T>(&self, answer: impl FnOnce(&mut Output) -> Result<T>) -> Result<T> {
        let mut output = Output::default();
        let answered = answer(&mut output);
        output.flush()?;
        answered
    }

    /// The same, through the user's pager if it is more than a terminal shows.
    pub fn page(&self, answer: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        let mut text = Vec::new();
        answer(&mut text)?;
        let mut output = Output::default();
        output.write_all(&text)?;
        Ok(output.finish_in_pager()?)
    }

    /// One line on standard error, made safe for a terminal.
    pub fn note(&self, message: impl fmt::Display) {
        messages::note(message);
    }
}
