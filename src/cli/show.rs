//! `obs show`.

use std::io::Write;

use anyhow::Result;
use serde_json::Value as Json;

use super::{Context, Outcome};
use crate::formats::quote;
use crate::render::{self, Format, Style, Value};
use crate::service::Shown;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  obs show 12                     every observation with that id
  obs show 'shop#12'              only the one in the project shop
  obs show release-notes          a skill
  obs show .topics/001.trace.md   a trace and its lineage
  obs show 1af7fc5e               a session")]
pub struct Args {
    /// A ref, an observation's id, `project#12`, a session's id or the start of one, or a skill's name
    #[arg(value_name = "REF")]
    reference: String,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let shown = context.noted(context.service()?.show(&args.reference)?);
    context.print(|out| write(out, context.style(), &shown))?;
    let matches = shown.len();
    let reference = quote(&args.reference);
    match matches {
        0 => context.note(format!("no record is known as {reference}; `obs search` finds records by their words")),
        1 => {}
        _ => context.note(format!("{matches} records match {reference}; a ref shows just one")),
    }
    Ok(if matches == 0 { Outcome::Negative } else { Outcome::Success })
}

fn write(out: &mut dyn Write, style: Style, matches: &[Shown]) -> Result<()> {
    match style.format {
        Format::Table => {
            let mut follows_long = false;
            for (index, shown) in matches.iter().enumerate() {
                let text = shown.to_string();
                let text = text.trim_end();
                let is_long = text.contains('\n');
                let gap = if index > 0 && (is_long || follows_long) { "\n\n" } else { "" };
                follows_long = is_long;
                writeln!(out, "{gap}{}", render::plain(text))?;
            }
        }
        Format::Json => render::json::pretty(out, &matches)?,
        Format::Jsonl => {
            for shown in matches {
                render::json::line(out, shown)?;
            }
        }
        _ => {
            let records: Vec<Json> = matches.iter().map(serde_json::to_value).collect::<Result<_, _>>()?;
            let rows: Vec<Vec<Value>> = records.iter().flat_map(flattened).collect();
            render::rows(out, style, &["record", "link", "ref", "title"], &rows)?;
        }
    }
    Ok(())
}

/// For formats that cannot nest: one row for the record, and one for each of its links.
fn flattened(record: &Json) -> Vec<Vec<Value>> {
    let first = |of: &Json, names: &[&str]| names.iter().find_map(|&name| of[name].as_str()).map(String::from).into();
    let row = |link: &str, linked: &Json| {
        let title = first(linked, &["title", "name", "target", "skill", "value", "message", "corrected", "category"]);
        vec![first(record, &["ref"]), link.to_owned().into(), first(linked, &["ref"]), title]
    };
    let lists = record["links"].as_object().into_iter().flatten();
    let links = lists.flat_map(|(name, list)| list.as_array().into_iter().flatten().map(|linked| row(name, linked)));
    std::iter::once(row("self", record)).chain(links).collect()
}
