//! `obs serve`: the web page, on this machine only.

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context as _, Result};

use super::timeout::Timeout;
use super::{Context, Outcome};
use crate::web::{Options, Server};

/// "OBS" on a telephone's keys, and a digit to take it above the system's ports.
const USUAL_PORT: u16 = 6270;

const EXAMPLES: &str = "Examples:
  obs -g serve --open
  obs serve --allow-write --port 8080";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The port on 127.0.0.1; 0 picks a free one [default: 6270 if it is free]
    #[arg(long)]
    port: Option<u16>,
    /// Open the page in the browser
    #[arg(long)]
    open: bool,
    /// Let the page log and close observations, and record a review
    #[arg(long)]
    allow_write: bool,
    #[command(flatten)]
    timeout: Timeout,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let service = context.service()?;
    service.locate_cache()?;
    let options = Options { allow_write: args.allow_write, timeout: args.timeout.duration() };
    let server = Server::new(listen(args.port)?, service, options)?;
    context.print(|out| Ok(writeln!(out, "{}", server.url())?))?;
    context.note("obs: whoever has this address on this machine can read the page; Ctrl-C stops it");
    if args.open
        && let Err(error) = open::that_detached(server.one_time_url())
    {
        context.note(format_args!("obs: cannot start a browser ({error}); open the address in one"));
    }
    server.run()?;
    Ok(Outcome::Success)
}

fn listen(port: Option<u16>) -> Result<TcpListener> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    match port {
        Some(port) => bind(port).with_context(|| format!("cannot listen on port {port} (`--port 0` picks a free one)")),
        None => bind(USUAL_PORT).or_else(|_| bind(0)).context("cannot listen on 127.0.0.1"),
    }
}
