//! The command line: one file for each command, with arguments in, a call of the service, and a rendered
//! result out. Nothing else in the crate prints.

mod blame;
mod check;
mod completions;
mod context;
mod draft;
mod help;
mod hits;
mod hook;
mod index;
mod input;
mod keep;
mod masks;
mod mcp;
mod messages;
mod new_observation;
mod new_trace;
mod output;
mod pager;
mod query;
mod record;
mod resume;
mod schema;
mod seal;
mod search;
mod secrets;
mod serve;
mod set;
mod setup;
mod show;
mod skills;
mod source;
mod status;
mod text_arguments;
mod timeout;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::service::{Error, ErrorKind, worker};
use context::Context;

/// Runs `obs` with the process's arguments.
pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    // This is no command, so that help, completions and man pages never offer it.
    let outcome = if arguments.get(1).is_some_and(|first| first == worker::ARGUMENT) {
        worker::serve().map(|()| Outcome::Success)
    } else {
        let arguments = text_arguments::protect(help_as_flag(arguments));
        match Arguments::try_parse_from(&arguments) {
            Ok(Arguments { command, context }) => run(command, &context),
            Err(mistake) if mistake.use_stderr() && hook::is_meant(&arguments) => {
                hook::give_up(mistake.to_string().lines().next().unwrap_or_default());
                Ok(Outcome::Success)
            }
            Err(mistake) => help::grouped(mistake, &arguments).map(|mistake| mistake.exit()),
        }
    };
    let code = match outcome {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Negative) => ExitCode::from(1),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            messages::note(format_args!("obs: {}", Error::of(&error)));
            ExitCode::from(2)
        }
    };
    masks::report();
    code
}

/// `obs help weekly` as `obs weekly --help`, since the parser's own `help` knows only the commands.
fn help_as_flag(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if let [_, first, name] = arguments.as_slice()
        && first == "help"
        && name != "help"
        && command().find_subcommand(name).is_none()
    {
        arguments.remove(1);
        arguments.push("--help".into());
    }
    arguments
}

/// How a command that did not fail ended.
enum Outcome {
    Success,
    /// Nothing was found, or a check found errors: exit code 1.
    Negative,
}

/// Search your coding agents' sessions, see what they cost, and turn your corrections into rules
#[derive(Parser)]
#[command(name = "obs", bin_name = "obs", version, max_term_width = MAX_HELP_WIDTH, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

const MAX_HELP_WIDTH: usize = 110;

const EXAMPLES: &str = "\
There are more reports than those above: `obs query --list` lists them, and `obs NAME` runs one.

Examples:
  obs -g weekly
  obs -g recall why did the migration fail
  obs cost --since 30d
  obs search 'database is locked'
  obs query 'select title, cost_usd from sessions order by cost_usd desc limit 5'

Exit codes: 0 on success, 1 when nothing is found or a check finds errors, 2 on failure.";

// Only the flags of the command that was typed are defined, which spares every start half a millisecond.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run read-only SQL or a saved report
    Query(query::Args),
    /// Find a session or a note from a question or a vague memory
    Recall(search::RecallArgs),
    /// Search every record, best match first
    Search(search::SearchArgs),
    /// Print a session or any other record, and what is linked to it
    Show(show::Args),
    /// Resume a session in its agent and its folder
    Resume(resume::Args),
    /// Say which session wrote each line of a file, and why
    Blame(blame::Args),
    /// List what is wrong with the files
    Check(check::Args),
    /// List the secrets that the records hold, so that you can rotate them
    Secrets(secrets::Args),
    /// List skills, or select them by their triggers
    Skills(skills::Args),
    /// Show what is indexed, from where, and the cache
    Status(status::Args),
    /// Describe the tables and their columns
    Schema(schema::Args),
    /// Sync the cache now, and say what changed
    Index(index::Args),
    /// Keep syncing, and rerun a query or report on each change
    Watch(watch::Args),
    /// Write a new observation, finding or discovery
    #[command(subcommand, after_help = NEW_EXAMPLE)]
    New(New),
    /// Change the status of observations, or record a review
    Set(set::Args),
    /// Append a line to a pattern log
    Record(record::Args),
    /// Write or renew the digests of traces
    Seal(seal::Args),
    /// Add, list or remove folders outside the workspace
    Source(source::Args),
    /// Keep compressed copies of transcripts, which outlive the agent's clean-up
    Keep(keep::KeepArgs),
    /// Delete a session's kept copies, and keep it no more
    Forget(keep::ForgetArgs),
    /// Browse, search and review in a local web page
    Serve(serve::Args),
    /// Connect agents: give them the hook, the MCP server and the skill
    Setup(setup::Args),
    /// Serve agents over the Model Context Protocol, on stdio
    Mcp(mcp::Args),
    /// Check an agent's call against the rules; the agent runs this
    Hook(hook::Args),
    /// Print shell completions, or write man pages
    Completions(completions::Args),
    #[command(external_subcommand)]
    Report(Vec<OsString>),
}

const NEW_EXAMPLE: &str = "\
Example:
  obs new observation --title 'Review skips the tests' --target README.md --area gates";

#[derive(Subcommand)]
enum New {
    /// Note friction with a skill or an instruction
    Observation(new_observation::Args),
    /// Write a sealed Tiinex finding
    Finding(new_trace::FindingArgs),
    /// Write a sealed Tiinex discovery
    Discovery(new_trace::DiscoveryArgs),
}

fn run(command: Command, context: &Context) -> Result<Outcome> {
    match command {
        Command::Query(args) => query::run(args, context),
        Command::Recall(args) => search::recall(args, context),
        Command::Search(args) => search::search(args, context),
        Command::Show(args) => show::run(args, context),
        Command::Resume(args) => resume::run(args, context),
        Command::Blame(args) => blame::run(args, context),
        Command::Check(args) => check::run(args, context),
        Command::Secrets(args) => secrets::run(args, context),
        Command::Skills(args) => skills::run(args, context),
        Command::Status(args) => status::run(args, context),
        Command::Schema(args) => schema::run(args, context),
        Command::Index(args) => index::run(args, context),
        Command::Watch(args) => watch::run(args, context),
        Command::New(New::Observation(args)) => new_observation::run(args, context),
        Command::New(New::Finding(args)) => new_trace::finding(args, context),
        Command::New(New::Discovery(args)) => new_trace::discovery(args, context),
        Command::Set(args) => set::run(args, context),
        Command::Record(args) => record::run(args, context),
        Command::Seal(args) => seal::run(args, context),
        Command::Source(args) => source::run(args, context),
        Command::Keep(args) => keep::keep(args, context),
        Command::Forget(args) => keep::forget(args, context),
        Command::Serve(args) => serve::run(args, context),
        Command::Setup(args) => setup::run(args, context),
        Command::Mcp(args) => mcp::run(args, context),
        Command::Hook(args) => hook::run(args, context),
        Command::Completions(args) => completions::run(args, context),
        Command::Report(words) => query::named::run(&words, context),
    }
}

/// The command line as it is parsed. [`help`] adds the reports to it.
fn command() -> clap::Command {
    Arguments::command()
}

/// Whoever read the output has all that they want.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    Error::of(error).kind == ErrorKind::OutputClosed
}
