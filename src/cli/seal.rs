//! `obs seal`.

use std::io::Write;

use anyhow::Result;

use super::{Context, Outcome};
use crate::author::trace::seal;
use crate::formats::shell_word;
use crate::render::{self, Format, Value};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  obs seal .topics/001.trace.md
  obs seal --recursive .topics/001.trace.md

Prints the paths that it changed. Sealing twice changes nothing.")]
pub struct Args {
    /// Traces, or folders of traces
    #[arg(value_name = "PATH", required = true, value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<String>,

    /// Seal their descendants too
    #[arg(long, short)]
    recursive: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let outcome = context.service()?.seal(&args.paths, args.recursive)?;
    let style = context.style();
    context.print(|out| {
        if style.format != Format::Table {
            return Ok(render::rows(out, style, &["path", "state", "digest"], &rows(&outcome))?);
        }
        let mut changed = outcome.sealed.iter().filter(|sealed| sealed.changed);
        Ok(changed.try_for_each(|sealed| writeln!(out, "{}", render::plain(&sealed.path)))?)
    })?;
    notes(&outcome).for_each(|note| context.note(note));
    Ok(Outcome::Success)
}

fn rows(outcome: &seal::Outcome) -> Vec<Vec<Value>> {
    let row = |path: &str, state: &str, digest: Option<String>| {
        vec![path.to_owned().into(), state.to_owned().into(), digest.into()]
    };
    let sealed = outcome
        .sealed
        .iter()
        .map(|sealed| row(&sealed.path, if sealed.changed { "sealed" } else { "unchanged" }, sealed.digest.clone()));
    sealed.chain(outcome.stale.iter().map(|path| row(path, "stale", None))).collect()
}

fn notes(outcome: &seal::Outcome) -> impl Iterator<Item = String> {
    let idle = outcome.sealed.iter().all(|sealed| !sealed.changed).then(|| "already sealed; nothing changed".into());
    let edited = outcome.sealed.iter().filter(|sealed| sealed.edited);
    let edited = edited.map(|sealed| format!("{} had been edited too, and its new seal covers that", sealed.path));
    let unproven = outcome.unproven.iter().map(|(path, parent)| {
        let parent = shell_word(parent);
        format!("{path} got no new digest towards its parent, which has no sound seal; run `obs seal -r {parent}`")
    });
    let stale = outcome.stale.iter().map(|path| format!("now stale: {path}"));
    let advice = (!outcome.stale.is_empty()).then(|| "run again with --recursive to renew descendants".into());
    idle.into_iter().chain(edited).chain(unproven).chain(stale).chain(advice)
}
