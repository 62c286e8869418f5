//! `obs new observation`.

use anyhow::Result;

use super::set::print_written;
use super::{Context, Outcome, input};
use crate::author::observation::New;
use crate::formats::markdown;
use crate::render::one_line;

const EXAMPLES: &str = "\
Examples:
  obs new observation --title 'Review skips the tests' --target .claude/skills/review/SKILL.md --area gates
  git log -1 | obs new observation --title 'Notes cite the wrong tag' --target docs --area release --body -
  obs new observation --from 3fd42359:5

With -g, --from takes any session on this machine, and writes in the repository that you are in.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Quote this theme, friction, passage or session, with secrets masked; it gives the title, target and area defaults
    #[arg(long, value_name = "REF")]
    from: Option<String>,

    /// One line that states the friction, not the fix
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, required_unless_present = "from")]
    title: Option<String>,

    /// The paths that it is about; in an Observer store or a log, also names of skills
    #[arg(long, value_name = "PATH", required_unless_present = "from", num_args = 1..)]
    target: Vec<String>,

    /// A rough grouping for the review, such as `gates` or `docs`
    #[arg(long, value_name = "TEXT", required_unless_present = "from")]
    area: Option<String>,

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

    /// The rule in .obs/rules.toml that answers it, which `obs outcomes` then measures
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,

    /// The store to write in, when there are several
    #[arg(long, value_name = "PATH")]
    store: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let body = match args.body {
        Some(body) if body == "-" => input::read(markdown::MAX_BYTES as usize)?,
        body => body.unwrap_or_default(),
    };
    let new = New {
        title: args.title.unwrap_or_default(),
        targets: args.target,
        area: args.area.unwrap_or_default(),
        body,
        proposes_skill: args.proposes_skill,
        session_context: args.session_context,
        siblings_checked: args.siblings_checked,
        kind: args.kind,
        rule: args.rule,
        store: args.store,
    };
    let logged = context.noted(context.service()?.new_observation_from(args.from.as_deref(), new)?);
    print_written(context, &[&logged.written], &[&logged.written.path])?;
    for similar in logged.similar {
        context.note(format_args!("similar: {}  {}", one_line(&similar.summary, 100), similar.reference));
    }
    Ok(Outcome::Success)
}
