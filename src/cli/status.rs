//! `obs status`.

use std::io::Write;

use anyhow::Result;
use indicatif::DecimalBytes;

use super::{Context, Outcome};
use crate::error::program;
use crate::render::{self, Format, Style, Value, counted, plain};
use crate::service::{AgentCount, KindCount, SourceRow, Status};

const MAX_UNKNOWN_KINDS: usize = 5;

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
        if status.is_global { ("Scope", "global".into()) } else { ("Workspace", status.workspace.clone()) },
        ("Cache", format!("{} ({})", status.cache.path, DecimalBytes(status.cache.size))),
    ];
    let is_an_agents = |source: &SourceRow| source.origin == "agents" && source.kind == "transcript";
    lines.extend(status.stores.iter().map(|store| ("Store", store.clone())));
    lines.extend(status.sources.iter().filter(|source| !is_an_agents(source)).map(|source| {
        let scope = if source.only_this_workspace { ", sessions of this workspace" } else { "" };
        ("Source", format!("{} ({}s{scope})", source.path, source.kind))
    }));
    lines.extend(status.agents.iter().map(|agent| ("Agent", describe(agent, status))));
    lines.push(match status.connected.as_slice() {
        [] => ("Connected", "no agent; `obs setup` adds the hook, the MCP server and the skill".into()),
        agents => ("Connected", agents.join(", ")),
    });
    lines.extend(status.auto_keep.iter().map(|folder| ("Keeping", format!("after each sync, in {folder}"))));
    let obs = program(status.is_global);
    lines.extend(status.agents.iter().filter(|agent| agent.near_deletion > 0).map(|agent| {
        let sessions = counted(agent.near_deletion as i64, "session");
        ("Warning", format!("{} will delete {sessions} within a week; `{obs} keep --auto` keeps copies", agent.agent))
    }));
    lines.extend(status.unknown_records.iter().take(MAX_UNKNOWN_KINDS).map(|unknown| {
        let (records, files) = (counted(unknown.records, "record"), counted(unknown.files, "file"));
        let news = format!("{} writes `{}`, a kind of record that is unknown", unknown.agent, unknown.kind);
        ("Warning", format!("{news} and was not read ({records} in {files}); a newer obs may read it"))
    }));
    if let Some(more @ 1..) = status.unknown_records.len().checked_sub(MAX_UNKNOWN_KINDS) {
        lines.push((
            "Warning",
            format!("{} more; `{obs} status --format json` lists all", counted(more as i64, "unknown kind")),
        ));
    }
    let (errors, warnings) = (status.problems.errors, status.problems.warnings);
    let lists = if !status.is_global && status.sources.iter().any(|source| source.origin == "agents") {
        "`obs query 'select * from problems'` lists them".to_owned()
    } else {
        format!("`{obs} check` lists them")
    };
    lines.push(match errors + warnings {
        0 => ("Problems", "none".to_owned()),
        _ => ("Problems", format!("{}, {}; {lists}", counted(errors, "error"), counted(warnings, "warning"))),
    });
    if let [first, rest @ ..] = status.not_added.as_slice() {
        let others = if rest.is_empty() { "" } else { " and the others" };
        let advice = format!("`obs source add agents` adds the sessions that ran here, from {}{others}", first.agent);
        lines.push(("Not added", format!("{advice}; `obs source add {}` adds only its own", first.agent)));
    }
    for (label, text) in lines {
        writeln!(out, "{label:<11}{}", plain(&text))?;
    }
    writeln!(out)?;
    counts(out, style, status, |size| Value::Text(DecimalBytes(size as u64).to_string()))
}

fn describe(count: &AgentCount, status: &Status) -> String {
    let place = count.path.as_ref().map(|path| format!(" ({path})")).unwrap_or_default();
    if count.sessions == 0 && status.not_added.iter().any(|folder| folder.agent == count.agent) {
        return format!("{}: not added{place}", count.agent);
    }
    let kept = if count.only_kept > 0 { format!(", {} only as kept copies", count.only_kept) } else { String::new() };
    format!("{}: {}{kept}{place}", count.agent, counted(count.sessions, "session"))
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
