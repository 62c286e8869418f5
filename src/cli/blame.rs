//! `obs blame`.

use anyhow::Result;

use super::{Context, Outcome};
use crate::render;
use crate::service::BlameRequest;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  obs blame src/import.rs
  obs blame src/import.rs:40-60")]
pub struct Args {
    /// A file, or some of its lines
    #[arg(value_name = "FILE[:LINE[-LINE]]")]
    target: String,
}

pub fn run(Args { target }: Args, context: &Context) -> Result<Outcome> {
    let lines = context.noted(context.service()?.blame(&BlameRequest { target, is_confined: false })?);
    context.print(|out| Ok(render::blame(out, context.style(), &lines)?))?;
    if lines.iter().all(|line| line.origin.is_none()) {
        context.note("obs: no indexed session wrote these lines");
    }
    Ok(Outcome::Success)
}
