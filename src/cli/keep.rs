//! `obs keep` and `obs forget`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use indicatif::DecimalBytes;

use super::{Context, Outcome};
use crate::author::keep::Kept;
use crate::render::{self, Format, Style, Value, counted, plain};
use crate::service::{ErrorKind, KeepRequest};

#[derive(clap::Args)]
#[command(after_help = "\
Claude Code and Gemini CLI delete sessions after 30 days. Those that were kept stay in every answer.

Examples:
  obs -g keep --auto
  obs -g keep --to ~/Sync/sessions")]
pub struct KeepArgs {
    /// Keep them in this folder [default: with -g, that of the last --auto --to; else obs/kept in your data folder]
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
    /// Have later syncs keep them too
    #[arg(long)]
    auto: bool,
    /// Stop that, and keep nothing now
    #[arg(long, conflicts_with_all = ["auto", "to"])]
    no_auto: bool,
}

#[derive(clap::Args)]
#[command(
    after_help = "Every cache is deleted too, and built again when it is next used. The agent's own files are not changed.\n\nExample:\n  obs -g forget 1af7fc5e"
)]
pub struct ForgetArgs {
    /// A session's id, or the start of one
    session: String,
}

pub fn keep(KeepArgs { to, auto, no_auto }: KeepArgs, context: &Context) -> Result<Outcome> {
    let service = context.service()?;
    if no_auto {
        let (stopped, remaining) = service.stop_keeping()?;
        context.note(match (stopped.is_empty(), remaining.is_empty()) {
            (_, false) => "obs: the global scope still keeps its transcripts; `obs -g keep --no-auto` stops that",
            (true, true) => "obs: syncs were keeping nothing",
            (false, true) => "obs: syncs keep nothing any more; the copies stay",
        });
        return Ok(Outcome::Success);
    }
    let kept = context.noted(service.keep(&KeepRequest { to, is_automatic: auto })?);
    context.print(|out| summarise(out, context.style(), &kept))?;
    if kept.repaired > 0 {
        context.note(format_args!("obs: repaired {}", counted(kept.repaired as i64, "damaged file")));
    }
    if kept.deleted > 0 {
        context.note(format_args!("obs: deleted {} of forgotten sessions", counted(kept.deleted as i64, "kept file")));
    }
    if auto {
        context.note("obs: from now on syncs keep them too");
    }
    match kept.failures.as_slice() {
        [] => Ok(Outcome::Success),
        [only] => bail!("{only}"),
        [first, rest @ ..] => bail!("{first}; and {} failed", counted(rest.len() as i64, "more file")),
    }
}

fn summarise(out: &mut dyn Write, style: Style, kept: &Kept) -> Result<()> {
    let [copied, unchanged, forgotten] = [kept.copied, kept.unchanged, kept.forgotten].map(|count| count as i64);
    if style.format != Format::Table {
        let counts = [copied, unchanged, forgotten, kept.failures.len() as i64, kept.bytes as i64].map(Value::Integer);
        let row = [Value::Text(kept.folder.clone())].into_iter().chain(counts).collect();
        return Ok(render::rows(
            out,
            style,
            &["folder", "copied", "unchanged", "forgotten", "failed", "bytes"],
            &[row],
        )?);
    }
    let size = if copied > 0 { format!(" ({})", DecimalBytes(kept.bytes)) } else { String::new() };
    let forgotten = if forgotten > 0 { format!(", {forgotten} forgotten") } else { String::new() };
    let folder = plain(&kept.folder);
    Ok(writeln!(out, "{} copied{size}, {unchanged} kept already{forgotten}: {folder}", counted(copied, "file"))?)
}

pub fn forget(ForgetArgs { session }: ForgetArgs, context: &Context) -> Result<Outcome> {
    let forgotten = match context.service()?.forget(session.trim()) {
        Err(error) if error.kind == ErrorKind::NotFound => {
            context.note(format_args!("obs: {error}"));
            return Ok(Outcome::Negative);
        }
        forgotten => forgotten?,
    };
    context.print(|out| {
        if matches!(context.style().format, Format::Json | Format::Jsonl) {
            return Ok(render::json::line(out, &forgotten)?);
        }
        let id = plain(&forgotten.session_id);
        Ok(match forgotten.removed.len() as i64 {
            0 => writeln!(out, "There is no kept copy of {id}, and none will be made."),
            files => writeln!(out, "Deleted {} of {id}. It will not be kept again.", counted(files, "kept file")),
        }?)
    })?;
    if let [first, rest @ ..] = forgotten.originals.as_slice() {
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {}", counted(rest.len() as i64, "more file")) };
        context.note(format_args!("obs: it stays in answers for as long as the agent has it: {first}{more}"));
    }
    for file in &forgotten.shared {
        context.note(format_args!("obs: some of its text stays in another file, such as a fork's: {file}"));
    }
    Ok(Outcome::Success)
}
