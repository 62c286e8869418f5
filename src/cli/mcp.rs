//! `obs mcp`: the Model Context Protocol on standard input and output.

use anyhow::Result;

use super::timeout::Timeout;
use super::{Context, Outcome};
use crate::mcp::{self, Server};
use crate::service::Service;

const EXAMPLES: &str = "Examples:
  claude mcp add obs -- obs mcp
  codex mcp add obs -- obs mcp --allow-write";

/// Serve agents over the Model Context Protocol, on stdio
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Also offer the tools that write files: new_observation and set_status
    #[arg(long)]
    allow_write: bool,
    #[command(flatten)]
    timeout: Timeout,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    // Standard error belongs to the client, so nobody is told of a sync's progress.
    let service = Service::open(context.settings()?, &())?;
    service.locate_cache()?;
    mcp::serve(Server { service, allow_write: args.allow_write, timeout: args.timeout.duration() })?;
    Ok(Outcome::Success)
}
