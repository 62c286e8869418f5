//! `obs new finding` and `obs new discovery`.

use std::io::Write;

use anyhow::{Result, ensure};

use super::{Context, Outcome, input};
use crate::author::trace::draft::{Discovery, Draft, Finding};
use crate::author::trace::new::{Created, Place};
use crate::formats::{markdown, shell_word};
use crate::render::{self, Format, Value};

#[derive(clap::Args)]
struct Common {
    /// The trace that this one continues: its path, file name or lineage label
    #[arg(long, value_name = "REF")]
    parent: Option<String>,

    /// Where a trace with no parent goes [default: .topics]
    #[arg(long, conflicts_with = "parent", value_hint = clap::ValueHint::DirPath)]
    folder: Option<String>,

    /// Why the trace exists
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,

    /// Who wrote it; repeat for several
    #[arg(long = "author", value_name = "NAME")]
    authors: Vec<String>,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  obs new finding --title 'Lock file is not in the cache key' --type anomaly
  git log -3 | obs new finding --title 'Three reverts in a row' --parent 001 --provenance -
  obs new finding --from 3fd42359:5 --triage 'a rule'

A section that is given no text gets a TODO. One TEXT may be `-`, for standard input.")]
pub struct FindingArgs {
    /// The title, which is also the summary
    #[arg(long, allow_hyphen_values = true, required_unless_present = "from")]
    title: Option<String>,

    /// Quote this theme, friction, passage or session, with secrets masked; it gives the title's default
    #[arg(long, value_name = "REF")]
    from: Option<String>,

    #[command(flatten)]
    common: Common,

    /// The kind of finding
    #[arg(long = "type", value_name = "KIND", value_parser = [
        "expected", "unexpected", "absence", "anomaly", "ambiguous", "lead", "negative", "duplicate", "stale", "blocked",
    ])]
    finding_type: Option<String>,

    /// The search or review that it came from
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    context: Option<String>,

    /// What was found, or not found
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, visible_alias = "body")]
    finding: Option<String>,

    /// Where or how it was noticed
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    provenance: Option<String>,

    /// What it is likely to become: evidence, a task, nothing
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    triage: Option<String>,

    /// What to do next
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    next_step: Option<String>,

    /// What it does not prove
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    limits: Option<String>,
}

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  obs new discovery --title 'Why builds got slow' --field 'CI logs' --in-scope 'the last month'

A section that is given no text gets a TODO. One TEXT may be `-`, for standard input.")]
pub struct DiscoveryArgs {
    /// The title, which is also the summary
    #[arg(long, allow_hyphen_values = true)]
    title: String,

    #[command(flatten)]
    common: Common,

    /// What the search is meant to learn
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    intent: Option<String>,

    /// Where it looks
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    field: Option<String>,

    /// What may be examined
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    in_scope: Option<String>,

    /// What may not
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    out_of_scope: Option<String>,

    /// How it is done
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    method: Option<String>,

    /// What is ruled out, unknown or not authorised
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    boundaries: Option<String>,

    /// What came of it, or that it is only planned
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    outcome: Option<String>,

    /// What it does not prove
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    limits: Option<String>,
}

pub fn finding(args: FindingArgs, context: &Context) -> Result<Outcome> {
    let mut input = Input::default();
    let texts = Finding {
        finding_type: args.finding_type.map(|kind| format!("{kind} finding")),
        context: input.text(args.context)?,
        finding: input.text(args.finding)?,
        provenance: input.text(args.provenance)?,
        triage: input.text(args.triage)?,
        next_step: input.text(args.next_step)?,
        limits: input.text(args.limits)?,
    };
    let draft = match &args.from {
        Some(reference) => context.service()?.finding_from(reference, args.title, texts)?,
        None => Draft::finding(args.title.unwrap_or_default(), texts),
    };
    write(draft, args.common, input, context)
}

pub fn discovery(args: DiscoveryArgs, context: &Context) -> Result<Outcome> {
    let mut input = Input::default();
    let texts = Discovery {
        intent: input.text(args.intent)?,
        field: input.text(args.field)?,
        in_scope: input.text(args.in_scope)?,
        out_of_scope: input.text(args.out_of_scope)?,
        method: input.text(args.method)?,
        boundaries: input.text(args.boundaries)?,
        outcome: input.text(args.outcome)?,
        limits: input.text(args.limits)?,
    };
    write(Draft::discovery(args.title, texts), args.common, input, context)
}

/// Standard input, which can be read only once.
#[derive(Default)]
struct Input {
    taken: bool,
}

impl Input {
    fn text(&mut self, given: Option<String>) -> Result<Option<String>> {
        if given.as_deref() != Some("-") {
            return Ok(given);
        }
        ensure!(!std::mem::replace(&mut self.taken, true), "only one text can be `-`, for standard input");
        input::read(markdown::MAX_BYTES as usize).map(Some)
    }
}

fn write(mut draft: Draft, common: Common, mut input: Input, context: &Context) -> Result<Outcome> {
    draft.why = input.text(common.why)?;
    draft.authors = Some(common.authors.join("; "));
    let place = match (&common.parent, &common.folder) {
        (Some(parent), _) => Place::Parent(parent),
        (None, Some(folder)) => Place::Folder(folder),
        (None, None) => Place::Default,
    };
    let created = context.noted(context.service()?.new_trace(draft, &place)?);
    let style = context.style();
    context.print(|out| match style.format {
        Format::Table => Ok(writeln!(out, "{}", render::plain(&created.path))?),
        _ => {
            let (columns, row): (Vec<&str>, Vec<Value>) = record(&created).into_iter().unzip();
            Ok(render::rows(out, style, &columns, &[row])?)
        }
    })?;
    if let Some(parent) = created.parent_path.filter(|_| created.parent_unsealed) {
        let parent = shell_word(&parent);
        context
            .note(format!("the parent has no v2 seal, so there is no digest towards it; run `obs seal -r {parent}`"));
    }
    Ok(Outcome::Success)
}

fn record(created: &Created) -> [(&'static str, Value); 8] {
    [
        ("ref", created.path.clone().into()),
        ("path", created.path.clone().into()),
        ("schema", created.schema.to_owned().into()),
        ("title", created.title.clone().into()),
        ("created_at", created.created_at.clone().into()),
        ("lineage", created.lineage.clone().into()),
        ("parent_path", created.parent_path.clone().into()),
        ("digest", created.digest.clone().into()),
    ]
}
