//! The tools `search`, `show` and `schema`.

use std::io::Write;

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use schemars::JsonSchema;
use serde::Deserialize;

use super::answer::style;
use super::tools::Tool;
use super::{Answer, Server, worded};
use crate::query::Period;
use crate::render::{self, Format};
use crate::search::{Filter, Speaker};
use crate::service::{SearchRequest, Service};

const USUAL_HITS: usize = 10;
/// More than fit in an answer.
const MAX_HITS: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Words that all have to match. Paste identifiers, paths and error messages as they are.
    /// "a phrase", prefix*, OR and NOT are the only syntax.
    #[serde(alias = "query")]
    text: String,
    /// Only this kind: observation, pattern, skill, trace or transcript.
    kind: Option<String>,
    /// Only this status: open, parked, actioned, declined or superseded.
    status: Option<String>,
    /// Only this project.
    project: Option<String>,
    /// List the matching passages of this session; the start of its id is enough.
    session: Option<String>,
    /// Only what this side said in transcripts: user, assistant or tool.
    role: Option<String>,
    /// Only the output of tool calls that failed.
    #[serde(default)]
    errors: bool,
    /// The first day: a date such as `2026-12-14`, or an age such as `7d`.
    since: Option<String>,
    /// The last day, which is included.
    until: Option<String>,
    /// Only files that match this glob or lie in this folder.
    path: Option<String>,
    /// At most this many hits; 10 if left out.
    limit: Option<usize>,
}

impl Tool for Search {
    const NAME: &str = "search";
    const DESCRIPTION: &str = "Find out whether an error, a friction or a decision has been seen before. Ranked \
        search over observations, patterns, skills, traces and past sessions, archives included. Returns one JSON \
        object a hit, best first; pass a hit's `ref` to `show` to read it.";
    const IF_CUT: &str = "Lower `limit`, or add a word or a filter.";

    async fn call(self, server: &Server) -> Result<Answer> {
        let Self { text, kind, status, project, session, role, errors, since, until, path, limit } = self;
        let limit = limit.unwrap_or(USUAL_HITS).min(MAX_HITS);
        ensure!(limit > 0, "`limit` has to be at least 1");
        let kind = kind.map(|kind| kind.parse().map_err(|kinds| anyhow!("unknown `kind`: {kinds}"))).transpose()?;
        let speaker = role.map(|role| Speaker::from_str(&role, true)).transpose();
        let filter = Filter {
            kinds: Vec::from_iter(kind),
            statuses: Vec::from_iter(status),
            speaker: speaker.map_err(|_| anyhow!("unknown `role`: the roles are user, assistant, tool"))?,
            period: Period::new(since.as_deref(), until.as_deref(), None)?,
            project,
            session,
            errors,
            path,
        };
        // One hit more than was asked for shows that there are more.
        let request = SearchRequest { text, filter, limit: limit + 1, wants_advice: true };
        let found = server.blocking(move |service| service.search(&request)).await?;
        let (mut answer, mut hits) = (Answer::with_notes(&found.notes), found.value.hits);
        if let Some(advice) = &found.value.advice {
            answer.note(format!("No hits: {}", worded(advice)));
        } else if hits.len() > limit {
            answer.note(format!("[Cut: there are more hits than these {limit}. Raise `limit`, or narrow the search.]"));
        }
        hits.truncate(limit);
        render::hits(&mut answer, style(Format::Jsonl), hits)?;
        Ok(answer)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// A `ref` from `search` or `query`, an observation's id, `project#12`, a skill's name, a session's id or its
    /// start, or `path:line` for one turn of a session with its neighbours.
    #[serde(rename = "ref")]
    reference: Reference,
}

// Agents often send an observation's id as a number.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text or an observation's number")]
#[schemars(inline)]
enum Reference {
    Text(String),
    Number(u64),
}

impl Tool for Show {
    const NAME: &str = "show";
    const DESCRIPTION: &str = "Read one record with what is linked to it: an observation with similar ones, a skill \
        with its open observations, a trace with its lineage, or a session's conversation.";
    const IF_CUT: &str = "For a session, `search` within it and show a hit's `path:line`; else read the file itself.";

    async fn call(self, server: &Server) -> Result<Answer> {
        let reference = match self.reference {
            Reference::Text(text) => text,
            Reference::Number(number) => number.to_string(),
        };
        let wanted = reference.clone();
        let found = server.blocking(move |service| service.show(&wanted)).await?;
        let (mut answer, matches) = (Answer::with_notes(&found.notes), found.value);
        ensure!(!matches.is_empty(), "no record is known as `{reference}`; `search` finds records by their words");
        if matches.len() > 1 {
            answer.note(format!("{} records match; a ref shows just one.", matches.len()));
        }
        matches.iter().try_for_each(|shown| writeln!(answer, "{}", render::plain(&format!("{shown:#}"))))?;
        Ok(answer)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Schema {
    /// Describe only this table.
    table: Option<String>,
}

impl Tool for Schema {
    const NAME: &str = "schema";
    const DESCRIPTION: &str = "Describe the tables that `query` can read, and the meaning of their columns.";
    const IF_CUT: &str = "Ask for one `table`.";

    async fn call(self, _: &Server) -> Result<Answer> {
        let tables = Service::schema(self.table.as_deref())?;
        let mut answer = Answer::default();
        render::schema(&mut answer, style(Format::Table), &tables)?;
        Ok(answer)
    }
}
