//! `obs record`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};

use super::{Context, Outcome, input};
use crate::author::record::MAX_BYTES;
use crate::formats::jsonl::replace_surrogates;
use crate::render::{self, Format};

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  obs record decisions '{"decision": "Which queue?", "chosen": "SQS"}'
  echo '{"command": "make", "args": ["test"]}' | obs record commands
  obs record session      as a Claude Code SessionEnd hook, which gives it its input"#)]
pub struct Args {
    /// The log to append to, such as `commands`, `decisions` or `feedback`. `session` takes a
    /// SessionEnd hook's input, and appends a summary of its transcript to `sessions`
    category: String,
    /// A JSON object. Without it, or with `-`, it is read from standard input
    json: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let service = context.service()?;
    let json = args.json.filter(|json| json != "-").map_or_else(standard_input, Ok)?;
    let Some(appended) = context.noted(service.record(&args.category, &json)?) else { return Ok(Outcome::Success) };
    let recorded = appended.recorded;
    if let Some(meant) = appended.meant {
        context.note(format_args!("this started a new category, `{}`; did you mean `{meant}`?", args.category));
    }
    context.print(|out| {
        match context.style().format {
            Format::Json | Format::Jsonl => {
                render::json::serialized_line(out, &replace_surrogates(&recorded.envelope))?
            }
            _ => writeln!(out, "{}", render::plain(&recorded.path))?,
        }
        Ok(Outcome::Success)
    })
}

fn standard_input() -> Result<String> {
    ensure!(!io::stdin().is_terminal(), "give a JSON object as an argument, or pipe one in");
    input::read(MAX_BYTES)
}
