//! `--list` and `--save`.

use std::fs;
use std::io::Write;

use anyhow::{Context as _, Result, ensure};

use crate::author::files;
use crate::cli::Context;
use crate::query::{Query, Report, reports};
use crate::render::{self, Format, Value};

pub fn list(context: &Context) -> Result<()> {
    let workspace = context.workspace()?;
    let row = |saved: reports::Saved| {
        // One broken report must not hide the others.
        let (parameters, description) = match saved.read(&workspace) {
            Ok(report) => {
                (Some(report.own_parameters().join(" ")).filter(|names| !names.is_empty()), report.description)
            }
            Err(error) => (None, format!("unusable: {error:#}").lines().next().map(str::to_owned)),
        };
        [Some(saved.name), Some(saved.origin.name().into()), description, parameters].map(Value::from).to_vec()
    };
    let rows: Vec<_> = reports::list(&workspace).into_iter().map(row).collect();
    context.print(|out| Ok(render::rows(out, context.style(), &["name", "origin", "description", "params"], &rows)?))
}

pub fn save(name: &str, sql: &str, force: bool, context: &Context) -> Result<()> {
    ensure!(reports::is_name(name), "`{name}` cannot name a report; use letters, digits, `-`, `_` and `.`");
    let name = name.strip_suffix(".sql").unwrap_or(name);
    let report = Report::parse(Some(name), sql)?;
    context.read(|snapshot, _| Query::check(snapshot, &report))?;

    let path = reports::workspace_path(name);
    let folder = context.workspace()?.confine(reports::WORKSPACE_FOLDER)?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot write {path}"))?;
    // Only the folder is resolved: a report that is a link is replaced, and what it led to is not.
    let location = folder.join(format!("{name}.sql"));
    let text = format!("{}\n", sql.trim_end());
    if force {
        files::overwrite(&location, text.as_bytes())?;
    } else {
        ensure!(files::create(&location, text.as_bytes())?, "{path} exists; add --force to replace it");
    }
    if reports::built_in_names().any(|built_in| built_in == name) {
        context.note(format_args!("in this workspace, `{name}` now means this report and not the built-in one"));
    }
    context.print(|out| match context.style().format {
        Format::Table => Ok(writeln!(out, "{path}")?),
        _ => Ok(render::rows(
            out,
            context.style(),
            &["name", "path"],
            &[vec![name.to_owned().into(), path.clone().into()]],
        )?),
    })
}
