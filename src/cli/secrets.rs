//! `obs secrets`.

use anyhow::Result;

use super::{Context, Outcome};
use crate::insights::secrets::Exposure;
use crate::render::{self, Format, Value};

const COLUMNS: [&str; 6] = ["kind", "hint", "sessions", "first_seen", "last_seen", "ref"];

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  obs -g secrets
  obs show REF --no-redact

A hint tells which secret it is, and is never enough to use it. The ref is where it was first seen.")]
pub struct Args {}

pub fn run(Args {}: Args, context: &Context) -> Result<Outcome> {
    let style = context.style();
    let is_for_reading = matches!(style.format, Format::Table | Format::Markdown);
    let row = |secret: Exposure| {
        let (kind, sessions) = (Value::Text(secret.kind.into()), Value::Integer(secret.sessions as i64));
        vec![
            kind,
            secret.hint.into(),
            sessions,
            secret.first_seen.into(),
            secret.last_seen.into(),
            if is_for_reading { secret.short_ref } else { secret.reference }.into(),
        ]
    };
    let rows: Vec<_> = context.noted(context.service()?.secrets()?).into_iter().map(row).collect();
    if rows.is_empty() && is_for_reading {
        context.note("obs: no secret was found");
    } else {
        context.print(|out| Ok(render::rows(out, style, &COLUMNS, &rows)?))?;
    }
    Ok(Outcome::Success)
}
