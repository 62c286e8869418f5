//! `--list` and `--save`.

use std::io::Write;

use anyhow::Result;

use crate::cli::Context;
use crate::render::{self, Format};
use crate::service::SaveRequest;

pub fn list(context: &Context) -> Result<()> {
    let reports = context.noted(context.service()?.reports());
    context.print(|out| Ok(render::reports(out, context.style(), reports)?))
}

pub fn save(request: &SaveRequest, context: &Context) -> Result<()> {
    let service = context.service()?;
    let saved = context.noted(service.save_report(request)?);
    if saved.hides_built_in {
        let name = &saved.name;
        let place = if service.is_global() { "in every scope" } else { "in this workspace" };
        context.note(format_args!("{place}, `{name}` now means this report and not the built-in one"));
    }
    let style = context.style();
    context.print(|out| match style.format {
        Format::Table => Ok(writeln!(out, "{}", saved.path)?),
        _ => Ok(render::rows(out, style, &["name", "path"], &[vec![saved.name.into(), saved.path.into()]])?),
    })
}
