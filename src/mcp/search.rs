//! The tools `recall` and `search`.

use std::io::Write;

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use schemars::JsonSchema;
use serde::Deserialize;

use super::tools::Tool;
use super::{Answer, Server, worded};
use crate::query::Period;
use crate::render;
use crate::search::{self, Filter, Hit, Speaker};
use crate::service::{self, Hits, SearchRequest, Service};

const USUAL_HITS: usize = 10;
/// More than fit in an answer.
const MAX_HITS: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// What to look for. Paste identifiers, paths and error messages as they are.
    #[serde(alias = "query")]
    text: String,
    /// Other ways to say it, such as synonyms or the likely error. The ranks of all are merged.
    #[serde(default)]
    wordings: Vec<String>,
    /// Only this kind: observation, pattern, skill, trace or transcript.
    kind: Option<String>,
    /// Only this status: open, parked, actioned, declined or superseded.
    status: Option<String>,
    /// Only this project.
    project: Option<String>,
    /// Only the sessions of this agent, such as `claude`.
    agent: Option<String>,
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

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Recall(Search);

impl Tool for Recall {
    const NAME: &str = "recall";
    const DESCRIPTION: &str = "Find the past session, observation or decision that answers a question or fits a \
        vague memory. Ask in plain words: none is required, and nothing is syntax. Say when it was, if you know \
        (\"in late January\", \"last week\"), and add two or three other `wordings`. Returns one JSON object a hit, \
        best first; pass a hit's `ref` to `show` to read the passage.";
    const IF_CUT: &str = "Lower `limit`, or add a filter.";

    async fn call(self, server: &Server) -> Result<Answer> {
        self.0.answer(server, Service::recall).await
    }
}

impl Tool for Search {
    const NAME: &str = "search";
    const DESCRIPTION: &str = "Find out whether an error, a friction or a decision has been seen before. Ranked \
        search over observations, patterns, skills, traces and past sessions, archives included. Every word has to \
        match; \"a phrase\", prefix*, OR and NOT are the only syntax. Returns one JSON object a hit, best first; \
        pass a hit's `ref` to `show` to read it.";
    const IF_CUT: &str = "Lower `limit`, or add a word or a filter.";

    async fn call(self, server: &Server) -> Result<Answer> {
        let is_question = search::is_question(&self.text);
        let mut answer = self.answer(server, Service::search).await?;
        if is_question {
            answer.note("`search` needs every word; for a question, use `recall`.");
        }
        Ok(answer)
    }
}

type Operation = fn(&Service, &SearchRequest) -> service::Result<service::Answer<Hits>>;

impl Search {
    async fn answer(self, server: &Server, operation: Operation) -> Result<Answer> {
        let Self { text, wordings, kind, status, project, agent, session, role, errors, since, until, path, limit } =
            self;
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
            agent,
            session,
            errors,
            path,
        };
        // One hit more than was asked for shows that there are more.
        let request = SearchRequest { text, wordings, filter, limit: limit + 1, wants_advice: true };
        let found = server.blocking(move |service| operation(service, &request)).await?;
        let (mut answer, mut hits) = (Answer::to(&found), found.value.hits);
        if let Some(advice) = &found.value.advice {
            answer.note(format!("No hits: {}", worded(advice)));
        } else if hits.len() > limit {
            answer.note(format!("[Cut: there are more hits than these {limit}. Raise `limit`, or narrow the search.]"));
        }
        if !found.value.nearest.is_empty() {
            let mut rows = Vec::new();
            write_hits(&mut rows, &found.value.nearest)?;
            answer.note(format!("The nearest that `recall` finds:\n{}", String::from_utf8_lossy(&rows).trim_end()));
        }
        hits.truncate(limit);
        write_hits(&mut answer, &hits)?;
        Ok(answer)
    }
}

/// A line of JSON for each hit, with no path and no empty member. A session's `ref` is the short one of its passage.
fn write_hits(out: &mut dyn Write, hits: &[Hit]) -> Result<()> {
    for hit in hits {
        let mut row: serde_json::Map<String, serde_json::Value> = serde_json::from_value(serde_json::to_value(hit)?)?;
        if let Some(passage) = &hit.short_ref {
            row.insert("ref".into(), passage.as_str().into());
        }
        row.retain(|name, value| !value.is_null() && name != "path" && (name != "line" || hit.short_ref.is_none()));
        render::json::line(out, &row)?;
    }
    Ok(())
}
