//! `obs schema`: the tables and their columns, each with its meaning.

use anyhow::Result;

use super::{Context, Outcome};
use crate::query::schema;
use crate::render;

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
    let tables = match &args.table {
        Some(name) => vec![schema::table(name)?],
        None => schema::tables(),
    };
    context.print(|out| Ok(render::schema(out, context.style(), &tables)?))?;
    Ok(Outcome::Success)
}
