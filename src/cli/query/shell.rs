//! The interactive shell. Each statement runs in a child `obs query`, so that it sees the files as
//! they are now, and so that Ctrl-C ends it whatever SQLite is doing.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context as _, Result};
use clap::ValueEnum;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::completer::{self, Completer};
use super::{Options, watchdog};
use crate::cli::Context;
use crate::query::{Report, reports};
use crate::render::Format;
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

pub fn run(options: &Options, context: &Context) -> Result<()> {
    options.bindings()?;
    // Ctrl-C reaches the child too, and should end only that.
    ctrlc::set_handler(|| {})?;
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LENGTH)?.build();
    let mut editor: Editor<Completer, FileHistory> = Editor::with_config(config)?;
    let history = history_file();
    // The shell works without a history, and there is none at first.
    history.iter().for_each(|file| drop(editor.load_history(file)));
    context.note("End SQL with `;`, or name a report such as `weekly`. `.help` says more.");

    let workspace = context.workspace()?;
    let mut shell = Shell { options, context, format: context.style().format };
    loop {
        let names: Vec<String> = reports::list(&workspace).into_iter().map(|saved| saved.name).collect();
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
        if let Err(error) = shell.obey(entry.trim(), &names) {
            context.note(format_args!("{error:#}"));
        }
    }
}

struct Shell<'a> {
    options: &'a Options,
    context: &'a Context,
    format: Format,
}

impl Shell<'_> {
    fn obey(&mut self, entry: &str, reports: &[String]) -> Result<()> {
        let words: Vec<&str> = entry.trim_end_matches(';').split_whitespace().collect();
        match words[..] {
            [] => Ok(()),
            [".reports"] => self.spawn(&["query", "--list"], &[], ""),
            [".schema" | ".tables", ref table @ ..] => self.spawn(&[&["schema"], table].concat(), &[], ""),
            [".format", name] => {
                self.format =
                    Format::from_str(name, true).ok().with_context(|| format!("there is no format `{name}`"))?;
                Ok(())
            }
            [first, ..] if first == "help" || first.starts_with('.') => {
                self.context.print(|out| Ok(writeln!(out, "{HELP}")?))
            }
            [first, _, ..] if reports.iter().any(|name| name == first) => {
                let timeout = Options { timeout: self.options.timeout, ..Options::default() };
                let words = shlex::split(entry.trim_end_matches(';')).context("a quote is not closed")?;
                let command: Vec<&str> = ["query"].into_iter().chain(words.iter().map(String::as_str)).collect();
                self.spawn(&command, &timeout.arguments(), "")
            }
            [name] if reports::is_name(name) => {
                let report = reports::find(&self.context.workspace()?, name)?;
                self.spawn(&["query", name], &self.arguments_for(&report), "")
            }
            _ => self.spawn(&["query", "-"], &self.arguments_for(&Report::parse(None, entry)?), entry),
        }
    }

    /// The shell's own flags, less the parameters that this statement would refuse as unknown.
    fn arguments_for(&self, report: &Report) -> Vec<String> {
        let is_used = |name: &str| report.parameters.iter().any(|parameter| parameter.name == name);
        let mut options = self.options.clone();
        options
            .parameters
            .retain(|pair| pair.split_once('=').is_some_and(|(name, _)| is_used(name.trim_start_matches(':'))));
        options.arguments()
    }

    /// The child prints its own answer, or its own complaint.
    fn spawn(&self, command: &[&str], flags: &[String], input: &str) -> Result<()> {
        let mut child = self.context.child()?;
        child.args(self.format.to_possible_value().map(|format| format!("--format={}", format.get_name())));
        child.args(self.context.style().raw_cells.then_some("--raw-cells"));
        let mut child = child.args(command).args(flags).stdin(Stdio::piped()).spawn().context("cannot start obs")?;
        if let Some(mut stdin) = child.stdin.take() {
            // A child that stops reading has already said why.
            let _ = stdin.write_all(input.as_bytes());
        }
        if child.wait()?.code().is_none_or(|code| code == watchdog::INTERRUPTED) {
            self.context.note(" stopped");
        }
        Ok(())
    }
}

fn history_file() -> Option<PathBuf> {
    let folder = config_folder()?;
    fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}
