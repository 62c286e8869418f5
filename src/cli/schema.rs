//! `obs schema`: the tables and their columns, each with its meaning.

use anyhow::Result;

use super::{Context, Outcome};
use crate::render;
use crate::service::Service;

const EXAMPLES: &str = "Examples:
  obs schema
  obs schema observations";

/// Describe the tables that SQL can read, and their columns
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Describe only this table
    table: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let tables = Service::schema(args.table.as_deref())?;
    context.print(|out| Ok(render::schema(out, context.style(), &tables)?))?;
    Ok(Outcome::Success)
}
