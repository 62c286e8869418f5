//! `obs resume`.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow, bail, ensure};

use super::{Context, Outcome};
use crate::records::session::resume::Resume;
use crate::render::plain;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  obs resume 1af7fc5e
  obs resume 1af7fc5e:120 --print
  obs resume 1af7fc5e --restore")]
pub struct Args {
    /// A session's id or the start of one, or the ref of any passage in it
    #[arg(value_name = "REF")]
    reference: String,

    /// Print the command, and do not run it
    #[arg(long)]
    print: bool,

    /// First put back the session's kept files, if its agent has deleted them. Nothing is overwritten
    #[arg(long)]
    restore: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let service = context.service()?;
    let resume =
        context.noted(if args.restore { service.restore(&args.reference) } else { service.resume(&args.reference) }?);
    if args.print {
        context.print(|out| Ok(writeln!(out, "{}", plain(&resume.to_string()))?))?;
        return Ok(Outcome::Success);
    }
    if let Some(folder) = resume.folder.as_ref().filter(|folder| !Path::new(folder).is_dir()) {
        bail!("the session ran in {folder}, which is not a folder here; --print gives the command, to run elsewhere");
    }
    if let Some(words) = &resume.preparation {
        let status = start(&resume, words, Command::status)?;
        ensure!(status.success(), "`{}` failed ({status}), so the session cannot be resumed", words.join(" "));
    }
    start(&resume, &resume.words, hand_over)
}

/// Runs one of the commands that resume a session, in the given way.
fn start<T>(resume: &Resume, words: &[String], run: fn(&mut Command) -> io::Result<T>) -> Result<T> {
    let Some((program, arguments)) = words.split_first() else { bail!("its agent has no command to resume it") };
    let run_as = |program: &str| {
        let mut command = Command::new(program);
        if let Some(folder) = &resume.folder {
            command.current_dir(folder).env("PWD", folder);
        }
        match &resume.variable {
            Some((name, Some(value))) => command.env(name, value),
            Some((name, None)) => command.env_remove(name),
            None => &mut command,
        };
        run(command.args(arguments))
    };
    let outcome = match run_as(program) {
        // npm installs a program as a batch file, which is found only under its whole name.
        Err(error) if cfg!(windows) && error.kind() == ErrorKind::NotFound => run_as(&format!("{program}.cmd")),
        outcome => outcome,
    };
    outcome.map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!("`{program}` is not on the PATH; install it, or get the command with --print"),
        _ => anyhow!("cannot run `{program}`: {error}"),
    })
}

/// Gives the terminal, the signals and the exit code to the agent. It returns only if that cannot start.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Result<Outcome> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> io::Result<Outcome> {
    let _ = ctrlc::set_handler(|| {});
    std::process::exit(command.status()?.code().unwrap_or(2))
}
