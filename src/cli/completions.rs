//! `obs completions`: shell completions and man pages, both made from the command line's own definition.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use super::{Context, Outcome, help};
use crate::query::reports;

const EXAMPLES: &str = "Examples:
  obs completions bash > ~/.local/share/bash-completion/completions/obs
  obs completions --man ~/.local/share/man/man1";

/// Print shell completions, or write man pages
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// Print the completions for this shell
    shell: Option<Shell>,
    /// Write a man page for each command into this folder
    #[arg(long, value_name = "DIR")]
    man: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    if let Some(shell) = args.shell {
        let names = context.service()?.report_names().into_iter();
        // A shell runs the script, and a cloned repository chooses its reports' file names.
        let script = script(shell, &names.filter(|name| reports::is_name(name)).collect::<Vec<_>>())?;
        context.print(|out| Ok(out.write_all(&script)?))?;
    }
    if let Some(folder) = args.man {
        man_pages(&folder).with_context(|| format!("cannot write man pages in {}", folder.display()))?;
        context.print(|out| Ok(writeln!(out, "{}", folder.display())?))?;
    }
    Ok(Outcome::Success)
}

fn script(shell: Shell, reports: &[String]) -> Result<Vec<u8>> {
    let offer_reports = |command: clap::Command| {
        let names = PossibleValuesParser::new(reports.to_vec());
        command.mut_args(|arg| if arg.is_positional() { arg.value_parser(names.clone()) } else { arg })
    };
    // Only the built-in reports are offered as commands, since the generators make names of functions from those.
    let mut command = help::with_all_reports()?;
    // A subcommand has no arguments until it is built.
    command.build();
    let mut command = command.mut_subcommand("query", offer_reports).mut_subcommand("watch", offer_reports);
    // Into memory, since the generator panics when it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "obs", &mut script);
    // The generator for fish leaves positional arguments out.
    if shell == Shell::Fish {
        let line =
            format!("complete -c obs -n '__fish_seen_subcommand_from query watch' -f -a '{}'\n", reports.join(" "));
        script.extend(line.bytes());
    }
    Ok(script)
}

fn man_pages(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    Ok(clap_mangen::generate_to(help::with_main_reports()?, folder)?)
}
