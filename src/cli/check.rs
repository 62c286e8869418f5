//! `obs check`.

use std::io::Write;

use anyhow::Result;

use super::{Context, Outcome};
use crate::formats::Severity;
use crate::render::{self, Format, Style, Value, counted};
use crate::service::{CheckReport, CheckRequest, Found};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  obs check
  obs check --strict skill-observations
  obs check --format json .topics/001.trace.md

Exits 1 if there are errors; warnings alone do not fail it.")]
pub struct Args {
    /// Files or folders to check, in place of everything. A file that holds no records is passed over
    #[arg(value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<String>,

    /// Hold every observation to the Schema dialect, and count warnings as errors
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let style = context.style();
    let report = context.noted(context.service()?.check(&CheckRequest { paths: args.paths, strict: args.strict })?);
    match context.print(|out| print(out, style, &report)) {
        // `obs check | head` still has to fail on errors.
        Err(error) if super::is_closed_pipe(&error) => {}
        printed => printed?,
    }
    context.note(summary(&report));
    Ok(if report.count(Severity::Error) > 0 { Outcome::Negative } else { Outcome::Success })
}

fn print(out: &mut dyn Write, style: Style, report: &CheckReport) -> Result<()> {
    if style.format != Format::Table {
        let rows: Vec<Vec<Value>> = report.problems.iter().map(row).collect();
        return Ok(render::rows(out, style, &["path", "line", "severity", "code", "message", "hint"], &rows)?);
    }
    for found in &report.problems {
        writeln!(out, "{}", render::plain(&found.to_string().replace('\n', " ")))?;
    }
    Ok(())
}

fn row(found: &Found) -> Vec<Value> {
    vec![
        found.path.clone().into(),
        found.line.into(),
        found.severity.name().to_owned().into(),
        found.code.clone().into(),
        found.message.clone().into(),
        found.hint.clone().into(),
    ]
}

/// It avoids the words "error" and "warning" when there are none, for those who grep a log.
fn summary(report: &CheckReport) -> String {
    let counts = [Severity::Error, Severity::Warning].map(|severity| (report.count(severity), severity.name()));
    let found: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0).map(|&(n, noun)| counted(n as i64, noun)).collect();
    let found = if found.is_empty() { "no problems".into() } else { found.join(", ") };
    format!("checked {}: {found}", counted(report.files as i64, "file"))
}
