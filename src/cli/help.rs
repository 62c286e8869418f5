//! The list of commands in `obs --help`, grouped by job and with the main reports among them.
//!
//! clap has no groups of subcommands, and to the parser a report is no subcommand. So this module builds a second,
//! fuller definition. It is built only for help, completions and man pages, and costs other commands nothing.

use std::ffi::OsString;

use anyhow::Result;
use clap::Command;
use clap::error::ErrorKind;

use super::query::named;
use crate::query::reports;

/// Each heading with its commands and built-in reports, in the order of the help.
const GROUPS: &[(&str, &[&str])] = &[
    ("Review your sessions", &["weekly", "cost", "sessions", "friction", "rules", "serve"]),
    ("Find and read", &["recall", "search", "show", "resume", "blame"]),
    ("Connect your agents", &["setup", "hook", "mcp"]),
    ("Look after your history", &["keep", "forget", "secrets"]),
    ("Ask your own questions", &["query", "schema", "watch"]),
    ("Work with observations, skills, pattern logs and traces", &["new", "set", "check", "skills", "record", "seal"]),
    ("Manage obs itself", &["status", "source", "index", "completions"]),
];

fn listed_names() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().flat_map(|(_, names)| names.iter().copied())
}

/// The command line with the main reports as subcommands, all in the order of [`GROUPS`].
pub fn with_main_reports() -> Result<Command> {
    let mut command = super::command();
    for (place, name) in listed_names().enumerate() {
        if command.find_subcommand(name).is_none() {
            command = command.subcommand(report(name)?);
        }
        command = command.mut_subcommand(name, |subcommand| subcommand.display_order(place));
    }
    Ok(command)
}

/// The command line with every built-in report as a subcommand.
pub fn with_all_reports() -> Result<Command> {
    let reports = reports::built_in_names().map(report).collect::<Result<Vec<_>>>()?;
    Ok(super::command().subcommands(reports))
}

/// A built-in report as a subcommand. A list of commands shows only the first sentence of its description.
fn report(name: &str) -> Result<Command> {
    let report = reports::built_in(name)?;
    let description = report.description.clone().unwrap_or_default();
    let summary = description.lines().next().and_then(|line| line.split(". ").next()).unwrap_or_default();
    Ok(named::command(name, &report).about(summary.trim_end_matches('.').to_owned()).long_about(description))
}

/// Returns the grouped help in place of the parser's own, and any other outcome of parsing as it is.
pub fn grouped(outcome: clap::Error, arguments: &[OsString]) -> Result<clap::Error> {
    if !matches!(outcome.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand) {
        return Ok(outcome);
    }
    let list = grouped_list()?;
    let template = format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}\n{{all-args}}{{after-help}}");
    // Hidden subcommands are left out of `{all-args}`, and still give their own help.
    let command = super::command().help_template(template).mut_subcommands(|subcommand| subcommand.hide(true));
    Ok(command.try_get_matches_from(arguments).err().unwrap_or(outcome))
}

/// clap's own list, which is aligned, wrapped and styled, with a heading above the first command of each group.
///
/// The list stays one paragraph under `Commands:`, which is where programs that read help texts look for it.
fn grouped_list() -> Result<String> {
    let mut command = with_main_reports()?.help_template("Commands:\n{subcommands}");
    let (list, style) = (command.render_help(), command.get_styles().get_header());
    let mut grouped = format!("{style}Commands:{style:#}\n");
    for (plain, styled) in list.to_string().lines().zip(list.ansi().to_string().lines()).skip(1) {
        if let Some((heading, _)) = GROUPS.iter().find(|(_, names)| plain.starts_with(&format!("  {} ", names[0]))) {
            grouped += &format!(" {style}{heading}{style:#}\n");
        }
        grouped += &format!("{styled}\n");
    }
    Ok(grouped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let command = with_main_reports().unwrap();
        let mut commands: Vec<&str> = command.get_subcommands().map(Command::get_name).collect();
        let mut listed: Vec<&str> = listed_names().collect();
        commands.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, commands);
    }
}
