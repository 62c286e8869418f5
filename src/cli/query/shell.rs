//! The interactive shell. Each statement runs in a worker, so that it sees the files as they are now, and so
//! that Ctrl-C ends it whatever SQLite is doing.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, Result};
use clap::{Parser, ValueEnum};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::completer::{self, Completer};
use super::named::ReportLine;
use super::{Options, saved};
use crate::cli::{Context, masks};
use crate::query::reports;
use crate::render::{self, Format};
use crate::service::worker::{Limits, Process};
use crate::service::{Error, ErrorKind, Service, Sql};
use crate::workspace::config_folder;

const HISTORY_LENGTH: usize = 1000;
const HELP: &str = "\
SELECT ...;       Run SQL, which may take many lines
NAME [FLAGS]      Run a report, as in `weekly --week 2026-W51`
.reports          List the reports
.schema [TABLE]   Describe the tables, or one
.format FORMAT    Print table, json, jsonl, csv, tsv or markdown
.quit             Leave, as Ctrl-D does
Tab completes names, Ctrl-R searches the history, and Ctrl-C stops a query.";

/// The latest query, for Ctrl-C to stop.
static RUNNING: Mutex<Option<Process>> = Mutex::new(None);

pub fn run(options: &Options, context: &Context) -> Result<()> {
    options.bindings()?;
    ctrlc::set_handler(|| running().iter().for_each(Process::cancel))?;
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LENGTH)?.build();
    let mut editor: Editor<Completer, FileHistory> = Editor::with_config(config)?;
    let history = history_file();
    // The shell works without a history, and there is none at first.
    history.iter().for_each(|file| drop(editor.load_history(file)));
    context.note("End SQL with `;`, or name a report such as `weekly`. `.help` says more.");

    let service = context.service()?;
    let mut shell = Shell { options, context: context.clone() };
    loop {
        let names = service.report_names();
        editor.set_helper(Some(Completer::new(names.clone())));
        let entry = match editor.readline("obs> ") {
            Ok(entry) => entry,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(error.into()),
        };
        editor.add_history_entry(entry.trim())?;
        history.iter().for_each(|file| drop(editor.append_history(file)));
        if completer::QUIT.contains(&entry.trim().trim_end_matches(';')) {
            return Ok(());
        }
        match shell.obey(entry.trim(), &names).map_err(Error::from) {
            Ok(()) => {}
            Err(error) if error.kind == ErrorKind::Stopped => context.note(" stopped"),
            Err(error) => context.note(format_args!("obs: {error}")),
        }
        masks::report();
    }
}

struct Shell<'a> {
    options: &'a Options,
    context: Context,
}

impl Shell<'_> {
    fn obey(&mut self, entry: &str, reports: &[String]) -> Result<()> {
        let words: Vec<&str> = entry.trim_end_matches(';').split_whitespace().collect();
        match words[..] {
            [] => Ok(()),
            [".reports"] => saved::list(&self.context),
            [".schema" | ".tables"] | [".schema" | ".tables", _] => {
                let tables = Service::schema(words.get(1).copied())?;
                self.context.print(|out| Ok(render::schema(out, self.context.style(), &tables)?))
            }
            [".format", name] => {
                let format = Format::from_str(name, true).ok();
                self.context.set_format(format.with_context(|| format!("there is no format `{name}`"))?);
                Ok(())
            }
            [first, ..] if first == "help" || first.starts_with('.') => {
                self.context.print(|out| Ok(writeln!(out, "{HELP}")?))
            }
            [first, _, ..] if reports.iter().any(|name| name == first) => self.run_with_flags(entry),
            [name] if reports::is_name(name) => self.run(Sql::Report(name.into())),
            _ => self.run(Sql::from_typed(entry.into())?),
        }
    }

    /// Runs with the shell's own flags, less the parameters that this statement would refuse as unknown.
    fn run(&self, sql: Sql) -> Result<()> {
        let used = self.context.service()?.parameters_of(&sql)?;
        let is_used = |name: &str| used.iter().any(|used| used == name.trim_start_matches(':'));
        let mut options = self.options.clone();
        options.parameters.retain(|pair| pair.split_once('=').is_some_and(|(name, _)| is_used(name)));
        answer(sql, &options, &self.context)
    }

    /// Runs a report with the flags on its line. Of the shell's own query flags, only the timeout is kept.
    fn run_with_flags(&self, entry: &str) -> Result<()> {
        let words = shlex::split(entry.trim_end_matches(';')).context("a quote is not closed")?;
        let ReportLine { name, mut options, context } = match ReportLine::try_parse_from(words) {
            Ok(line) => line,
            Err(mistake) => return Ok(mistake.print()?),
        };
        options.timeout = options.timeout.or(self.options.timeout);
        answer(Sql::Report(name), &options, &self.context.overridden_by(context))
    }
}

fn answer(sql: Sql, options: &Options, context: &Context) -> Result<()> {
    let (request, worker) = (options.request(sql, context)?, context.service()?.worker()?);
    *running() = Some(worker.process());
    let limits = Limits { time: options.timeout, bytes: None, stops_sync: true };
    super::print(options.writer(&request, context), context, |sink| worker.query(request, limits, sink))
}

fn running() -> MutexGuard<'static, Option<Process>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn history_file() -> Option<PathBuf> {
    let folder = config_folder()?;
    fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}
