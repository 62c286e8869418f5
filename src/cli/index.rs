//! `obs index`.

use std::io::Write;

use anyhow::Result;

use super::{Context, Outcome};
use crate::cache::Changes;
use crate::render::{self, Format, Style, Value, counted};
use crate::service::Indexed;

#[derive(clap::Args)]
#[command(
    after_help = "Every command that reads syncs first, so this is seldom needed.\n\nExample:\n  obs index --rebuild"
)]
pub struct Args {
    /// Build the cache from nothing, leaving no trace of text that has left the files
    #[arg(long)]
    rebuild: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let indexed = context.noted(context.service()?.index(args.rebuild)?);
    context.print(|out| report(out, context.style(), &indexed))?;
    Ok(Outcome::Success)
}

/// Says what a sync changed.
pub fn report(out: &mut dyn Write, style: Style, &Indexed { changes, files }: &Indexed) -> Result<()> {
    let Changes { added, changed, removed } = changes;
    if style.format != Format::Table {
        let row = [added as i64, changed as i64, removed as i64, files].map(Value::Integer);
        render::rows(out, style, &["added", "changed", "removed", "files"], &[row.into()])?;
    } else if changes == Changes::default() {
        writeln!(out, "Up to date: {}.", counted(files, "file"))?;
    } else {
        writeln!(out, "{added} added, {changed} changed, {removed} removed: {}.", counted(files, "file"))?;
    }
    Ok(())
}
