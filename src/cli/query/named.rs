//! A report run by its name alone: `obs weekly`, or `weekly` in the shell.

use std::ffi::OsString;
use std::io::Write;

use anyhow::{Result, bail};
use clap::error::{ContextKind, ErrorKind};
use clap::{Args, Command, Parser};

use super::Options;
use crate::cli::{Context, Outcome};
use crate::formats::shell_word;
use crate::query::Report;
use crate::render::{plain, text_of};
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
    let service = context.service()?;
    let reports = service.report_names();
    if !reports.iter().any(|name| *name == word) {
        bail!(neither(&word, &reports, context.program()));
    }
    let sql = Sql::Report(word.clone().into_owned());
    match line {
        Ok(line) => super::answer(sql, &line.options, &context)?,
        Err(request) if request.kind() == ErrorKind::DisplayHelp => {
            let help = help(&word, &service.parse(&sql)?);
            context.print(|out| Ok(write!(out, "{}", plain(&help))?))?;
        }
        Err(mistake) => match correction(&mistake, &service.parse(&sql)?) {
            Some(correction) => bail!(correction),
            None => mistake.exit(),
        },
    }
    Ok(Outcome::Success)
}

fn help(name: &str, report: &Report) -> String {
    let command = Context::augment_args(command(name, report))
        .about(report.description.clone().unwrap_or_else(|| "Run a report".into()))
        .override_usage(format!("obs {name} [OPTIONS]"));
    command.max_term_width(crate::cli::MAX_HELP_WIDTH).render_help().to_string()
}

/// A report as a command: the flags that all reports take, followed by this one's parameters and sections.
pub fn command(name: &str, report: &Report) -> Command {
    let mut parameters = String::new();
    for parameter in report.parameters.iter().filter(|parameter| has_no_flag(report, &parameter.name)) {
        let default = parameter.default.as_ref().map(text_of).filter(|default| !default.is_empty());
        let setting = format!("-p {}={}", parameter.name, default.as_deref().unwrap_or("VALUE"));
        parameters += format!("\n  {setting:<18}  {}", parameter.remark.as_deref().unwrap_or_default()).trim_end();
    }
    let sections: Vec<&str> = section_names(report).collect();
    let lists = [
        (!parameters.is_empty()).then(|| format!("Parameters, with their defaults:{parameters}")),
        (!sections.is_empty()).then(|| format!("Sections: {}", sections.join(", "))),
    ];
    let lists: Vec<String> = lists.into_iter().flatten().collect();
    Options::augment_args(Command::new(name.to_owned())).after_help(lists.join("\n\n"))
}

/// What to type in place of `--limit 3`, or of a section's bare name.
fn correction(mistake: &clap::Error, report: &Report) -> Option<String> {
    let typed = mistake.get(ContextKind::InvalidArg).filter(|_| mistake.kind() == ErrorKind::UnknownArgument)?;
    let typed = typed.to_string();
    if section_names(report).any(|name| name == typed) {
        return Some(format!("a section is chosen with `--section {typed}`"));
    }
    let name = typed.trim_start_matches("--").split('=').next()?.replace('-', "_");
    has_no_flag(report, &name).then(|| format!("`{name}` is a parameter of this report: write `-p {name}=VALUE`"))
}

fn section_names(report: &Report) -> impl Iterator<Item = &str> {
    report.sections.iter().map(|section| section.name.as_str()).filter(|name| !name.is_empty())
}

/// Whether it is a parameter that only `-p` sets.
fn has_no_flag(report: &Report, name: &str) -> bool {
    report.own_parameters().contains(&name) && !["project", "agent"].contains(&name)
}

fn neither(word: &str, reports: &[String], program: &str) -> String {
    let command_line = crate::cli::command();
    let commands = command_line.get_subcommands().map(Command::get_name);
    let names: Vec<&str> = commands.chain(reports.iter().map(String::as_str)).collect();
    let completed = || names.iter().copied().find(|name| word.len() > 1 && name.starts_with(word));
    let is_sql = word.split_whitespace().next().is_some_and(|first| first.eq_ignore_ascii_case("select"));
    let guess = match nearest(word, names.iter().copied()).or_else(completed) {
        Some(meant) => format!("did you mean `{program} {meant}`?"),
        None if is_sql => "SQL goes after `obs query`".into(),
        None => format!("to look for it, try `{program} search {}`", shell_word(word)),
    };
    format!(
        "`{word}` is neither a command nor a report; {guess}\n\
        `obs --help` lists the commands, and `obs query --list` the reports"
    )
}
