//! `obs search`.

use std::ffi::OsString;
use std::io::Write;
use std::ops::Range;

use anyhow::Result;

use super::status::counted;
use super::{Context, Outcome};
use crate::query::Period;
use crate::records::Kind;
use crate::render::{self, Format, Ink, Style, one_line, plain};
use crate::search::{self, Filter, Hit, Speaker};
use crate::service::SearchRequest;

#[derive(clap::Args)]
#[command(after_help = "\
Words are ANDed. \"a phrase\", prefix*, OR and NOT are the only syntax; anything else is text.

Examples:
  obs search git push --force
  obs search '\"database is locked\"' --errors --since 30d
  obs search import OR migration --kind observation --status open")]
pub struct Args {
    /// What to look for
    #[arg(required = true)]
    text: Vec<String>,
    /// Only these kinds: observation, pattern, skill, trace, transcript
    #[arg(long, value_delimiter = ',')]
    kind: Vec<Kind>,
    /// Only observations and traces with one of these statuses
    #[arg(long, value_delimiter = ',')]
    status: Vec<String>,
    /// Only this project
    #[arg(long)]
    project: Option<String>,
    /// List the passages of this session; the start of its id is enough
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only what this side said in transcripts
    #[arg(long, ignore_case = true)]
    role: Option<Speaker>,
    /// Only the output of tool calls that failed
    #[arg(long)]
    errors: bool,
    /// From this date, or this long ago (7d)
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Up to and including this date, or this long ago
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Only files that match this glob or lie in this folder
    #[arg(long, value_name = "GLOB")]
    path: Option<String>,
    /// At most this many hits; 0 for all
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let Args { text, kind, status, project, session, role, errors, since, until, path, limit } = args;
    let period = Period::new(since.as_deref(), until.as_deref(), None)?;
    let filter = Filter { kinds: kind, statuses: status, project, session, speaker: role, errors, period, path };
    let limit = if limit == 0 { usize::MAX } else { limit };
    let request = SearchRequest { text: text.join(" "), filter, limit, wants_advice: true };
    let found = context.noted(context.service()?.search(&request)?);
    if let Some(advice) = found.advice.filter(|_| !found.is_index_empty) {
        context.note(format_args!("obs: {advice}"));
    }
    let outcome = if found.hits.is_empty() { Outcome::Negative } else { Outcome::Success };
    let style = context.style();
    context.print(|out| match style.format {
        Format::Table => found.hits.iter().enumerate().try_for_each(|(index, hit)| list(out, style, hit, index == 0)),
        _ => Ok(render::hits(out, style, found.hits)?),
    })?;
    Ok(outcome)
}

/// Three lines for a hit: where, what, and why.
fn list(out: &mut dyn Write, style: Style, hit: &Hit, first: bool) -> Result<()> {
    let session = hit.session_id.as_ref().map(|id| format!("session {id:.8}"));
    let hits = hit.hits.filter(|&hits| hits > 1).map(|hits| counted(hits.into(), "hit"));
    let day = hit.time.as_ref().map(|time| format!("{time:.10}"));
    let facts = [session.or(Some(hit.kind.name().to_owned())), hit.status.clone(), hit.role.clone(), day, hits];
    let facts = one_line(&facts.into_iter().flatten().collect::<Vec<_>>().join(", "), 80);
    let place = format!("{}:{}", one_line(&hit.path, usize::MAX), hit.line);
    writeln!(
        out,
        "{}{}  {}",
        if first { "" } else { "\n" },
        Ink::Place.on(&place, style),
        Ink::Faint.on(&facts, style)
    )?;

    // A match in the title is shown there, and a pattern's title is only the start of its text.
    let repeated = |title: &&String| hit.kind == Kind::Pattern || search::repeats(&hit.snippet, title);
    if let Some(title) = hit.title.as_ref().filter(|title| !repeated(title)) {
        writeln!(out, "  {}", Ink::Bold.on(&one_line(title, style.width.unwrap_or(160).saturating_sub(2)), style))?;
    }
    let mut start = 0;
    for line in render::wrap(&hit.snippet, style.width.map_or(usize::MAX, |width| width.saturating_sub(2))) {
        start += hit.snippet[start..].find(line).unwrap_or(0);
        writeln!(out, "  {}", highlighted(style, hit, start..start + line.len()))?;
        start += line.len();
    }
    Ok(())
}

/// Some bytes of the snippet, with its matches in colour or else in brackets.
fn highlighted(style: Style, hit: &Hit, bytes: Range<usize>) -> String {
    let (mut text, mut done) = (String::new(), bytes.start);
    let within = hit.highlights.iter().map(|matched| matched.start.max(bytes.start)..matched.end.min(bytes.end));
    for matched in within.filter(|matched| !matched.is_empty()) {
        text += &plain(&hit.snippet[done..matched.start]);
        done = matched.end;
        let matched = plain(&hit.snippet[matched]);
        text += &if style.colour { Ink::Match.on(&matched, style) } else { format!("[{matched}]") };
    }
    text + &plain(&hit.snippet[done..bytes.end])
}

/// Makes text of the words after `search` that start with a hyphen and are none of its flags, as in
/// `obs search git push --force`. A space in front hides them from the parser, and means nothing in a
/// search.
pub fn protect_text(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let takes_value = |argument: &OsString| ["-C", "--cache", "--format"].iter().any(|flag| argument == flag);
    let is_command =
        |&at: &usize| !arguments[at].as_encoded_bytes().starts_with(b"-") && !takes_value(&arguments[at - 1]);
    let Some(at) = (1..arguments.len()).find(is_command).filter(|&at| arguments[at] == "search") else {
        return arguments;
    };
    let command =
        <Context as clap::Args>::augment_args(<Args as clap::Args>::augment_args(clap::Command::new("search")));
    let is_flag = |word: &str| match word.strip_prefix("--") {
        Some(long) => long == "help" || command.get_arguments().any(|flag| flag.get_long() == long.split('=').next()),
        None => matches!(word, "-C" | "-h"),
    };
    for argument in arguments[at..].iter_mut().take_while(|argument| *argument != "--") {
        if let Some(word) = argument.to_str().filter(|word| word.starts_with('-') && !is_flag(word)) {
            *argument = format!(" {word}").into();
        }
    }
    arguments
}
