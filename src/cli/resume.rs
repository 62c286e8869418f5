//! `obs resume`.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow, bail};

use super::{Context, Outcome};
use crate::records::session::resume::Resume;
use crate::render::plain;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  obs resume 1af7fc5e
  obs resume 1af7fc5e:120 --print")]
pub struct Args {
    /// A session's id or the start of one, or the ref of any passage in it
    #[arg(value_name = "REF")]
    reference: String,

    /// Print the command, and do not run it
    #[arg(long)]
    print: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let resume = context.noted(context.service()?.resume(&args.reference)?);
    if args.print {
        context.print(|out| Ok(writeln!(out, "{}", plain(&resume.to_string()))?))?;
        return Ok(Outcome::Success);
    }
    let Resume { folder, words } = &resume;
    let Some((program, arguments)) = words.split_first() else { bail!("its agent has no command to resume it") };
    if let Some(folder) = folder.as_ref().filter(|folder| !Path::new(folder).is_dir()) {
        bail!("the session ran in {folder}, which is not a folder here; --print gives the command, to run elsewhere");
    }
    let command = |program: &str| {
        let mut command = Command::new(program);
        command.args(arguments);
        if let Some(folder) = folder {
            command.current_dir(folder).env("PWD", folder);
        }
        command
    };
    let error = hand_over(program, command);
    Err(match error.kind() {
        ErrorKind::NotFound => anyhow!("`{program}` is not on the PATH; install it, or get the command with --print"),
        _ => anyhow!("cannot run `{program}`: {error}"),
    })
}

/// Gives the terminal, the signals and the exit code to the agent. It returns only if that cannot start.
#[cfg(unix)]
fn hand_over(program: &str, command: impl Fn(&str) -> Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(&mut command(program))
}

#[cfg(not(unix))]
fn hand_over(program: &str, command: impl Fn(&str) -> Command) -> io::Error {
    let _ = ctrlc::set_handler(|| {});
    // npm installs a program as a batch file, which is found only under its whole name.
    let status = command(program).status().or_else(|error| match error.kind() {
        ErrorKind::NotFound => command(&format!("{program}.cmd")).status(),
        _ => Err(error),
    });
    status.map_or_else(|error| error, |status| std::process::exit(status.code().unwrap_or(2)))
}
