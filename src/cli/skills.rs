//! `obs skills`.

use anyhow::Result;

use super::{Context, Outcome};
use crate::records::skill::listing::{Listing, Situation};
use crate::render::{self, Format, Value};

const EXAMPLES: &str = "\
Examples:
  obs skills
  obs skills --intent 'run the tests' --file src/lib.rs

Any one trigger that matches selects an enabled skill. To include your own skills:
  obs source add skill ~/.claude/skills";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Select the skills that this request would trigger
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    intent: Vec<String>,

    /// Select the skills that work on this file would trigger
    #[arg(long, value_name = "PATH")]
    file: Vec<String>,

    /// Select the skills that this context would trigger
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    context: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let situation = Situation { intents: args.intent, files: args.file, contexts: args.context };
    let style = context.style();
    let mut listing = context.noted(context.service()?.skills(&situation)?);
    if listing.rows.is_empty() {
        let program = context.program();
        context.note(if situation.is_empty() {
            format!("No SKILL.md was found. `{program} source add skill PATH` adds a folder outside the workspace.")
        } else {
            "No enabled skill has a trigger that matches.".into()
        });
    }
    if matches!(style.format, Format::Table | Format::Markdown) {
        if listing.rows.is_empty() {
            return Ok(Outcome::Success);
        }
        listing = for_people(&listing, if situation.is_empty() { "description" } else { "matched" });
    }
    let columns: Vec<&str> = listing.columns.iter().map(String::as_str).collect();
    context.print(|out| Ok(render::rows(out, style, &columns, &listing.rows)?))?;
    Ok(Outcome::Success)
}

/// The few columns that fit a screen, with the flags as words.
fn for_people(listing: &Listing, last: &str) -> Listing {
    const WIDEST: usize = 80;
    let shorten = |row: &Vec<Value>| {
        let cell = |name: &str| {
            listing.columns.iter().position(|column| column == name).map_or(Value::Null, |at| row[at].clone())
        };
        let is_set = |name: &str| cell(name) == Value::Integer(1);
        let copies = match cell("copies") {
            Value::Integer(copies @ 2..) => Some(format!("{copies} copies")),
            _ => None,
        };
        // The warnings come first, where a narrow terminal does not cut them.
        let flags = [
            is_set("drifted").then_some("drifted"),
            (!is_set("enabled")).then_some("disabled"),
            is_set("installed").then_some("installed"),
            copies.as_deref(),
        ];
        let state = flags.into_iter().flatten().collect::<Vec<_>>().join("; ");
        let last = match cell(last) {
            Value::Text(text) => Value::Text(render::one_line(&text, WIDEST)),
            other => other,
        };
        vec![cell("name"), Value::Text(state), cell("path"), last]
    };
    Listing {
        columns: ["name", "state", "path", last].map(String::from).into(),
        rows: listing.rows.iter().map(shorten).collect(),
    }
}
