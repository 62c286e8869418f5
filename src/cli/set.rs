//! `obs set`.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value as Json;

use super::{Context, Outcome};
use crate::author::observation::{Change, Set, Written};
use crate::formats::observation::Status;
use crate::render::{self, Format, Value, one_line};

const EXAMPLES: &str = "\
Examples:
  obs set 12 14 --status actioned --resolution 'tag check added' --reference 21aff80
  obs set 13 --status actioned --rule lint-before-commit
  obs set 15 --status parked --parked-until 'release 4.0'
  obs set --archive --reviewed";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The observations: ids, ranges such as `119-124`, `project#12`, paths, or `log.md:LINE`
    #[arg(value_name = "REF")]
    references: Vec<String>,

    /// open, parked, actioned, declined or superseded
    #[arg(long)]
    status: Option<Status>,

    /// What happened, or why not, in one line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    resolution: Option<String>,

    /// The event that a parked entry waits for
    #[arg(long, value_name = "EVENT", allow_hyphen_values = true)]
    parked_until: Option<String>,

    /// The commit, pull request or issue that carried the change
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reference: Option<String>,

    /// The rule in .obs/rules.toml that answers it, which `obs outcomes` then measures
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,

    /// Move the entries to the archive; with no REF, every resolved one
    #[arg(long)]
    archive: bool,

    /// Record today as the date of the store's last review
    #[arg(long)]
    reviewed: bool,

    /// The store to look in, when there are several
    #[arg(long, value_name = "PATH")]
    store: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let Args { references, status, resolution, parked_until, reference, rule, archive, reviewed, store } = args;
    let change = Change { status, resolution, parked_until, reference, rule };
    let done = context.noted(context.service()?.set(&Set { references, change, archive, reviewed, store })?);
    if archive && done.observations.is_empty() {
        context.note("No resolved entry is waiting for the archive.");
    }
    done.observations.iter().for_each(|written| context.note(what_happened(written)));
    let paths =
        done.observations.iter().map(|written| &written.path).chain(done.review.iter().map(|review| &review.path));
    let mut paths: Vec<&String> = paths.collect();
    paths.dedup();
    match &done.review {
        Some(review) if done.observations.is_empty() => print_written(context, &[review], &paths)?,
        _ => print_written(context, &done.observations, &paths)?,
    }
    Ok(Outcome::Success)
}

/// Standard output names only the files, and a log holds many entries.
fn what_happened(written: &Written) -> String {
    const MAX_TITLE_WIDTH: usize = 80;
    let moved = if written.archived { "archived" } else { "brought back" };
    let verb = match (written.changed, written.moved) {
        (true, true) => format!("changed and {moved}"),
        (false, true) => moved.into(),
        (true, false) => "changed".into(),
        (false, false) => "already as asked".into(),
    };
    let title = one_line(written.title.as_deref().unwrap_or_default(), MAX_TITLE_WIDTH);
    format!("{verb}: {} ({}) {title}", written.id.as_ref().unwrap_or(&written.locator), written.status.name())
}

/// Prints the paths that were written or, in a format for programs, the records as rows.
pub fn print_written(context: &Context, records: &[impl Serialize], paths: &[&String]) -> Result<()> {
    let (style, records) = (context.style(), serde_json::to_value(records)?);
    let objects = || records.as_array().into_iter().flatten().filter_map(Json::as_object);
    let columns: Vec<&str> = objects().take(1).flat_map(|object| object.keys().map(String::as_str)).collect();
    let rows: Vec<Vec<Value>> = objects().map(|object| object.values().map(cell).collect()).collect();
    context.print(|out| match style.format {
        Format::Table => Ok(paths.iter().try_for_each(|path| writeln!(out, "{}", render::plain(path)))?),
        _ => Ok(render::rows(out, style, &columns, &rows)?),
    })
}

/// As the tables would hold it.
fn cell(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Integer((*truth).into()),
        Json::String(text) => Value::Text(text.clone()),
        other => other.as_i64().map_or_else(|| Value::Text(other.to_string()), Value::Integer),
    }
}
