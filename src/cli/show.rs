//! `obs show`.

use std::io::Write;

use anyhow::Result;
use serde_json::Value as Json;

use super::{Context, Outcome};
use crate::formats::quote;
use crate::insights::conversation::{Conversation, Extent, Part, Request, TurnRange};
use crate::render::conversation::terminal::{self, Detail};
use crate::render::conversation::{brief, html, markdown};
use crate::render::{self, Format, Style, Value};
use crate::service::Shown;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  obs show 1af7fc5e               a session
  obs show 1af7fc5e:120           one passage of it, whole
  obs show 1af7fc5e --outline     its prompts and outcomes
  obs show 1af7fc5e --brief       a hand-off for the next person or agent
  obs show 1af7fc5e --turns 3-5 --format html > fix.html
  obs show 12                     every observation with that id
  obs show 'shop#12'              only the one in the project shop
  obs show release-notes          a skill
  obs show .topics/001.trace.md   a trace and its lineage")]
pub struct Args {
    /// A ref, an observation's id, `project#12`, a session's id or the start of one, a skill's name, a file or a commit
    #[arg(value_name = "REF")]
    reference: String,

    /// Of a session, only the start of each turn's prompt and last reply
    #[arg(long)]
    outline: bool,

    /// Of a session, only these turns: 3, 3-5, 3-last or last
    #[arg(long, value_name = "TURNS")]
    turns: Option<TurnRange>,

    /// Of a session, leave out tool calls, their results and sub-agents
    #[arg(long)]
    no_tools: bool,

    /// Of a session, a hand-off of at most 8,000 bytes: requests, plan, files, commits, last test and last reply
    #[arg(long, conflicts_with_all = ["outline", "turns", "no_tools", "thinking"])]
    brief: bool,

    /// Keep the model's thinking in a session's Markdown or HTML
    #[arg(long)]
    thinking: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let style = context.style();
    if args.brief {
        let text = brief::document(&context.noted(context.service()?.brief(&args.reference)?), style.format)?;
        context.print(|out| Ok(out.write_all(text.as_bytes())?))?;
        return Ok(Outcome::Success);
    }
    let is_export = matches!(style.format, Format::Markdown | Format::Html);
    let request = Request {
        part: args.turns.map_or(Part::Named, Part::Turns),
        is_outline: args.outline,
        hides_tools: args.no_tools,
        hides_thinking: is_export && !args.thinking,
        max_messages: None,
    };
    let answer = context.service()?.show_part(&args.reference, &request)?;
    let reference = quote(&args.reference);
    // This comes before the notes, which say where it was looked for.
    if answer.value.is_empty() {
        context.note(if !request.needs_session() {
            let program = context.program();
            format!("obs: no record is known as {reference}; `{program} search` finds records by their words")
        } else {
            format!("obs: no session is known as {reference}; --outline, --turns and --no-tools need one")
        });
    }
    let shown = context.noted(answer);
    match &shown[..] {
        [Shown::Session(conversation)] if is_export => export(context, conversation)?,
        _ if style.format == Format::Table => context.page(|out| write(out, style, &shown))?,
        _ => context.print(|out| write(out, style, &shown))?,
    }
    if shown.len() > 1 {
        context.note(format!("{} records match {reference}; a ref shows just one", shown.len()));
    }
    Ok(if shown.is_empty() { Outcome::Negative } else { Outcome::Success })
}

fn export(context: &Context, conversation: &Conversation) -> Result<()> {
    context.print(|out| match context.style().format {
        Format::Html => html::document(out, conversation),
        _ => Ok(markdown::document(out, conversation)?),
    })
}

fn write(out: &mut dyn Write, style: Style, matches: &[Shown]) -> Result<()> {
    match style.format {
        Format::Table => {
            let mut follows_long = false;
            for (index, shown) in matches.iter().enumerate() {
                let text = text(style, shown)?;
                let text = text.trim_end();
                let is_long = text.contains('\n');
                let gap = if index > 0 && (is_long || follows_long) { "\n\n" } else { "" };
                follows_long = is_long;
                writeln!(out, "{gap}{text}")?;
            }
        }
        Format::Json => render::json::pretty(out, &matches)?,
        Format::Jsonl => {
            for shown in matches {
                render::json::line(out, shown)?;
            }
        }
        _ if let [Shown::Session(conversation)] = matches
            && conversation.extent == Extent::Outline =>
        {
            render::conversation::outline_rows(out, style, &conversation.outline)?;
        }
        _ => {
            let records: Vec<Json> = matches.iter().map(serde_json::to_value).collect::<Result<_, _>>()?;
            let rows: Vec<Vec<Value>> = records.iter().flat_map(flattened).collect();
            render::rows(out, style, &["record", "link", "ref", "title"], &rows)?;
        }
    }
    Ok(())
}

fn text(style: Style, shown: &Shown) -> Result<String> {
    match shown {
        Shown::Record(record) => Ok(render::plain(&record.to_string()).into_owned()),
        Shown::Session(conversation) => {
            let mut text = Vec::new();
            terminal::write(&mut text, style, conversation, Detail::Abridged)?;
            Ok(String::from_utf8(text)?)
        }
    }
}

/// For formats that cannot nest: one row for the record, and one for each of its links.
fn flattened(record: &Json) -> Vec<Vec<Value>> {
    let first = |of: &Json, names: &[&str]| names.iter().find_map(|&name| of[name].as_str()).map(String::from).into();
    let row = |link: &str, linked: &Json| {
        let title = first(linked, &["title", "name", "target", "skill", "value", "message", "corrected", "category"]);
        vec![first(record, &["ref"]), link.to_owned().into(), first(linked, &["ref"]), title]
    };
    let lists = record["links"].as_object().into_iter().flatten();
    let links = lists.flat_map(|(name, list)| list.as_array().into_iter().flatten().map(|linked| row(name, linked)));
    std::iter::once(row("self", record)).chain(links).collect()
}
