//! `obs index`.

use std::io::Write;

use anyhow::Result;

use super::status::counted;
use super::{Context, Outcome};
use crate::cache::{Changes, Freshness, Snapshot};
use crate::render::{self, Format, Style, Value};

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
    let freshness = if args.rebuild { Freshness::Rebuilt } else { Freshness::Synced };
    let index = context.index()?;
    // First, so that on a full disk the sync has the room that this frees.
    index.cache.remove_unused_caches();
    context.read_from(&index, freshness, |snapshot, out| report(out, context.style(), snapshot))?;
    Ok(Outcome::Success)
}

/// Says what the sync that led to a snapshot changed.
pub fn report(out: &mut dyn Write, style: Style, snapshot: &Snapshot) -> Result<()> {
    let files: i64 = snapshot.connection.query_row("SELECT count(*) FROM files", [], |row| row.get(0))?;
    let Changes { added, changed, removed } = snapshot.changes;
    if style.format != Format::Table {
        let row = [added as i64, changed as i64, removed as i64, files].map(Value::Integer);
        render::rows(out, style, &["added", "changed", "removed", "files"], &[row.into()])?;
    } else if snapshot.changes == Changes::default() {
        writeln!(out, "Up to date: {}.", counted(files, "file"))?;
    } else {
        writeln!(out, "{added} added, {changed} changed, {removed} removed: {}.", counted(files, "file"))?;
    }
    Ok(())
}
