//! `obs new observation`.

use anyhow::Result;

use super::set::print_written;
use super::{Context, Outcome, input};
use crate::author::observation::{self, New, Written};
use crate::formats::markdown;
use crate::render::one_line;
use crate::search::similar;

const EXAMPLES: &str = "\
Examples:
  obs new observation --title 'Review skips the tests' --target .claude/skills/review/SKILL.md --area gates
  git log -1 | obs new observation --title 'Notes cite the wrong tag' --target docs --area release --body -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// One line that states the friction, not the fix
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: String,

    /// The paths that it is about; in an Observer store or a log, also names of skills
    #[arg(long, value_name = "PATH", required = true, num_args = 1..)]
    target: Vec<String>,

    /// A rough grouping for the review, such as `gates` or `docs`
    #[arg(long, value_name = "TEXT")]
    area: String,

    /// The text below the fields, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,

    /// Skills that do not exist yet, but should
    #[arg(long, value_name = "NAME", num_args = 1..)]
    proposes_skill: Vec<String>,

    /// What the session was doing
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    session_context: Option<String>,

    /// What the target's mirrored copies showed [default: find and compare them]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    siblings_checked: Option<String>,

    /// Whether it may be shared; not in a Schema store
    #[arg(long = "type", value_name = "TYPE", value_parser = ["open-source", "internal"])]
    kind: Option<String>,

    /// The store to write in, when there are several
    #[arg(long, value_name = "PATH")]
    store: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let Args { title, target: targets, area, body, proposes_skill, session_context, siblings_checked, kind, store } =
        args;
    let body = match body {
        Some(body) if body == "-" => input::read(markdown::MAX_BYTES as usize)?,
        body => body.unwrap_or_default(),
    };
    let new = New { title, targets, area, body, proposes_skill, session_context, siblings_checked, kind, store };
    let written = observation::new(&context.workspace()?, &new)?;
    print_written(context, &[&written], &[&written.path])?;
    // The observation is written: nothing that is wrong with the cache may now fail the command.
    let _ = mention_similar(context, &new, &written);
    Ok(Outcome::Success)
}

fn mention_similar(context: &Context, new: &New, written: &Written) -> Result<()> {
    const MAX_MENTIONS: usize = 3;
    let Some(snapshot) = context.peek() else { return Ok(()) };
    let neighbours = similar::restated_by(&snapshot, &new.title, &new.body)?;
    let earlier = neighbours.iter().filter(|neighbour| neighbour.reference != written.locator);
    let sql = "SELECT printf('%s (%s) %s', id, status, title) FROM observations WHERE ref = ?";
    for neighbour in earlier.take(MAX_MENTIONS) {
        let summary: String = snapshot.connection.query_row(sql, [&neighbour.reference], |row| row.get(0))?;
        context.note(format_args!("similar: {}  {}", one_line(&summary, 100), neighbour.reference));
    }
    Ok(())
}
