//! `obs status`.

use std::io::Write;

use anyhow::Result;
use indicatif::DecimalBytes;

use super::{Context, Outcome};
use crate::render::{self, Format, Style, Value, plain};
use crate::service::{KindCount, Status};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  obs -C ~/code status")]
pub struct Args {}

pub fn run(Args {}: Args, context: &Context) -> Result<Outcome> {
    let (status, style) = (context.noted(context.service()?.status()?), context.style());
    context.print(|out| match style.format {
        Format::Json | Format::Jsonl => Ok(render::json::line(out, &status)?),
        Format::Table => page(out, style, &status),
        _ => counts(out, style, &status, Value::Integer),
    })?;
    Ok(Outcome::Success)
}

fn page(out: &mut dyn Write, style: Style, status: &Status) -> Result<()> {
    let mut lines = vec![
        ("Workspace", status.workspace.clone()),
        ("Cache", format!("{} ({})", status.cache.path, DecimalBytes(status.cache.size))),
    ];
    lines.extend(status.stores.iter().map(|store| ("Store", store.clone())));
    lines.extend(status.sources.iter().map(|source| {
        let scope = if source.only_this_workspace { ", sessions of this workspace" } else { "" };
        ("Source", format!("{} ({}s{scope})", source.path, source.kind))
    }));
    let (errors, warnings) = (status.problems.errors, status.problems.warnings);
    lines.push(match errors + warnings {
        0 => ("Problems", "none".to_owned()),
        _ => (
            "Problems",
            format!("{}, {}; `obs check` lists them", counted(errors, "error"), counted(warnings, "warning")),
        ),
    });
    lines.extend(status.not_added.iter().map(|folder| {
        ("Not added", format!("{} has transcripts; `obs source add {}` indexes them", folder.path, folder.agent))
    }));
    for (label, text) in lines {
        writeln!(out, "{label:<11}{}", plain(&text))?;
    }
    writeln!(out)?;
    counts(out, style, status, |size| Value::Text(DecimalBytes(size as u64).to_string()))
}

fn counts(out: &mut dyn Write, style: Style, status: &Status, size: fn(i64) -> Value) -> Result<()> {
    let row = |count: &KindCount| {
        vec![Value::Text(count.kind.name().into()), count.files.into(), count.records.into(), size(count.size)]
    };
    Ok(render::rows(
        out,
        style,
        &["kind", "files", "records", "size"],
        &status.kinds.iter().map(row).collect::<Vec<_>>(),
    )?)
}

pub fn counted(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
