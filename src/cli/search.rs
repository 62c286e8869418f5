//! `obs search` and `obs recall`.

use anyhow::Result;

use super::{Context, Outcome, hits};
use crate::query::Period;
use crate::records::Kind;
use crate::render::{self, Format, Style};
use crate::search::{self, Filter, Speaker};
use crate::service::{Answer, Hits, SearchRequest};

const USUAL_SEARCH_LIMIT: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "\
Words are ANDed. \"a phrase\", prefix*, OR and NOT are the only syntax; anything else is text.

Examples:
  obs search git push --force
  obs search '\"database is locked\"' --errors --since 30d
  obs search import OR migration --kind observation --status open")]
pub struct SearchArgs {
    /// What to look for
    #[arg(required = true)]
    text: Vec<String>,
    #[command(flatten)]
    filters: Filters,
    /// At most this many hits; 0 for all
    #[arg(long, value_name = "N", default_value_t = USUAL_SEARCH_LIMIT)]
    limit: usize,
}

#[derive(clap::Args)]
#[command(after_help = "\
No word is required, and nothing is syntax. A time, such as \"in late January\" or \"last week\", raises the
records near it.

Examples:
  obs recall why was the database locked during the migration
  obs recall 'that time the tests failed after midnight' --since 30d")]
pub struct RecallArgs {
    /// A question, or what you remember
    #[arg(required = true)]
    text: Vec<String>,
    #[command(flatten)]
    filters: Filters,
    /// At most this many hits; 0 for all
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
}

#[derive(clap::Args)]
struct Filters {
    /// Only these kinds: observation, pattern, skill, trace, transcript
    #[arg(long, value_delimiter = ',')]
    kind: Vec<Kind>,
    /// Only observations and traces with one of these statuses
    #[arg(long, value_delimiter = ',')]
    status: Vec<String>,
    /// Only this project
    #[arg(long)]
    project: Option<String>,
    /// Only the sessions of this agent, such as claude. After the first word, this flag is text
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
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
}

pub fn search(SearchArgs { text, filters, limit }: SearchArgs, context: &Context) -> Result<Outcome> {
    // Whoever chose a limit knows of it. Otherwise one more hit shows whether the list is cut.
    let extra = usize::from(limit == USUAL_SEARCH_LIMIT);
    let request = request(&text, filters, limit + extra)?;
    let mut answer = context.service()?.search(&request)?;
    let is_cut = answer.value.hits.len() > limit && extra > 0;
    if is_cut {
        answer.value.hits.truncate(limit);
    }
    let outcome = print(answer, context)?;
    if is_cut {
        context.note(format_args!("obs: these are the best {limit} hits; --limit 0 lists them all"));
    }
    if search::is_question(&request.text) {
        let program = context.program();
        context.note(format_args!("obs: `search` needs every word; for a question, use `{program} recall`"));
    }
    Ok(outcome)
}

pub fn recall(RecallArgs { text, filters, limit }: RecallArgs, context: &Context) -> Result<Outcome> {
    let request = request(&text, filters, limit)?;
    print(context.service()?.recall(&request)?, context)
}

fn request(words: &[String], filters: Filters, limit: usize) -> Result<SearchRequest> {
    let Filters { kind, status, project, agent, session, role, errors, since, until, path } = filters;
    let period = Period::new(since.as_deref(), until.as_deref(), None)?;
    let filter = Filter { kinds: kind, statuses: status, project, agent, session, speaker: role, errors, period, path };
    let limit = if limit == 0 { usize::MAX } else { limit };
    Ok(SearchRequest { text: words.join(" "), wordings: Vec::new(), filter, limit, wants_advice: true })
}

fn print(answer: Answer<Hits>, context: &Context) -> Result<Outcome> {
    let style = context.style();
    if let Some(advice) = answer.value.advice.as_ref().filter(|_| !answer.value.is_index_empty) {
        context.note(format_args!("obs: {advice}"));
    }
    let found = context.noted(answer);
    if !found.nearest.is_empty() {
        let mut list = Vec::new();
        hits::list(&mut list, Style { colour: false, ..style }, &found.nearest)?;
        let list = String::from_utf8_lossy(&list);
        context.note(format_args!(
            "obs: the nearest that `{} recall` finds:\n\n{}",
            context.program(),
            list.trim_end()
        ));
    }
    let outcome = if found.hits.is_empty() { Outcome::Negative } else { Outcome::Success };
    context.print(|out| match style.format {
        Format::Table => hits::list(out, style, &found.hits),
        _ => Ok(render::hits(out, style, found.hits)?),
    })?;
    Ok(outcome)
}
