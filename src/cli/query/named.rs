//! A report run by its name alone: `obs weekly`, or `weekly` in the shell.

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::Parser;

use super::Options;
use crate::cli::{Context, Outcome};
use crate::formats::shell_word;
use crate::service::Sql;
use crate::text::nearest;

/// Run a report
#[derive(Parser)]
#[command(bin_name = "obs", no_binary_name = true)]
pub struct ReportLine {
    /// The report's name
    pub name: String,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub context: Context,
}

/// `words` start with one that is no command. `context` has the flags that came before it.
pub fn run(words: &[OsString], context: &Context) -> Result<Outcome> {
    let word = words.first().map(|word| word.to_string_lossy()).unwrap_or_default();
    // The flags after the name can choose the workspace, and so which reports there are.
    let line = ReportLine::try_parse_from(words);
    let context = line.as_ref().map_or_else(|_| context.clone(), |line| context.overridden_by(line.context.clone()));
    let reports = context.service()?.report_names();
    if !reports.iter().any(|name| *name == word) {
        bail!(neither(&word, &reports));
    }
    let ReportLine { name, options, .. } = line.unwrap_or_else(|mistake| mistake.exit());
    super::answer(Sql::Report(name), &options, &context)?;
    Ok(Outcome::Success)
}

fn neither(word: &str, reports: &[String]) -> String {
    let program = crate::cli::command();
    let commands = program.get_subcommands().map(clap::Command::get_name);
    let names: Vec<&str> = commands.chain(reports.iter().map(String::as_str)).collect();
    let completed = || names.iter().copied().find(|name| word.len() > 1 && name.starts_with(word));
    let is_sql = word.split_whitespace().next().is_some_and(|first| first.eq_ignore_ascii_case("select"));
    let guess = match nearest(word, names.iter().copied()).or_else(completed) {
        Some(meant) => format!("did you mean `obs {meant}`?"),
        None if is_sql => "SQL goes after `obs query`".into(),
        None => format!("to look for it, try `obs search {}`", shell_word(word)),
    };
    format!(
        "`{word}` is neither a command nor a report; {guess}\n\
        `obs --help` lists the commands, and `obs query --list` the reports"
    )
}
