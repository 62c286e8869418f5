//! The tools `query` and `report`. An agent's SQL runs in a worker, so that it can always be stopped.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::answer::style;
use super::tools::Tool;
use super::{Answer, Server, worded, wording};
use crate::query::{self, Period, Purpose, reports};
use crate::render::{self, Format, ReportWriter};
use crate::service::worker::{CancelOnDrop, Limits, Worker};
use crate::service::{ErrorKind, Event, QueryRequest, Sql};

/// Far more than an answer holds, because a report's page leaves most rows and all details out.
const MAX_ROW_BYTES: usize = 64 << 20;

/// Values for `:name` parameters.
type Parameters = BTreeMap<String, Value>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    /// One SQLite SELECT statement. `search('words')` and `similar(ref)` can be used as tables.
    sql: String,
    /// Text or numbers for the statement's `:name` parameters.
    #[serde(default)]
    params: Parameters,
}

impl Tool for Query {
    const NAME: &str = "query";
    const DESCRIPTION: &str = "Run read-only SQL over observations, sessions, tool calls, skills, patterns and \
        traces. Returns one JSON object a row. Call `schema` first for the tables and columns.";
    const IF_CUT: &str = "Select fewer columns, shorten text with substr(), or page with LIMIT and OFFSET.";

    async fn call(self, server: &Server) -> Result<Answer> {
        let parameters = typed(self.params, Period::default())?;
        run(
            server,
            QueryRequest { sql: Sql::from_typed(self.sql)?, parameters, section: None, purpose: Purpose::Data },
            Format::Jsonl,
        )
        .await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Report {
    /// The report, such as `weekly` or `backlog`. Leave it out to list them all.
    name: Option<String>,
    /// Only this section, with all its rows.
    section: Option<String>,
    /// The first day: a date such as `2026-12-14`, or an age such as `7d`.
    since: Option<String>,
    /// The last day, which is included.
    until: Option<String>,
    /// An ISO week such as `2026-W51`, in place of `since` and `until`.
    week: Option<String>,
    /// Only this project: a repository's name.
    project: Option<String>,
    /// Only the sessions of this agent, such as `claude`.
    agent: Option<String>,
    /// Text or numbers for the report's own parameters.
    #[serde(default)]
    params: Parameters,
}

impl Tool for Report {
    const NAME: &str = "report";
    const DESCRIPTION: &str = "Run a saved report, such as the weekly review, the backlog, work, cost or \
        recurring errors, and return it as Markdown. With no name, list the reports.";
    const IF_CUT: &str = "Ask for one `section` or a shorter period, or use `query` with a LIMIT.";

    async fn call(self, server: &Server) -> Result<Answer> {
        let Some(name) = self.name else {
            let reports = server.blocking(|service| Ok(service.reports())).await?;
            let mut answer = Answer::to(&reports);
            render::reports(&mut answer, style(Format::Jsonl), reports.value)?;
            return Ok(answer);
        };
        ensure!(
            reports::is_name(&name),
            "`{name}` is no report's name; leave `name` out to list them, or use `query` for SQL"
        );
        let period = Period::new(self.since.as_deref(), self.until.as_deref(), self.week.as_deref())?;
        let parameters = typed(self.params, period)?.within(self.project, self.agent);
        run(
            server,
            QueryRequest { sql: Sql::Report(name), parameters, section: self.section, purpose: Purpose::TextPage },
            Format::Markdown,
        )
        .await
    }
}

/// Each value keeps the type that it has in JSON, so the string "12" is text.
fn typed(parameters: Parameters, period: Period) -> Result<query::Parameters> {
    let bind = |(name, value): (String, Value)| {
        let value: render::Value = match value {
            Value::String(text) => text.into(),
            Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Into::into),
            Value::Bool(truth) => truth.into(),
            _ => bail!("the parameter `{name}` has to be text or a number"),
        };
        Ok((query::Parameters::bare_name(&name), value))
    };
    query::Parameters::new(parameters.into_iter().map(bind).collect::<Result<_>>()?, period)
}

async fn run(server: &Server, request: QueryRequest, format: Format) -> Result<Answer> {
    let worker = server.service.worker()?;
    let _cancel = CancelOnDrop(worker.process());
    let limits = Limits { time: Some(server.timeout), bytes: Some(MAX_ROW_BYTES), stops_sync: false };
    tokio::task::spawn_blocking(move || collect(worker, request, limits, format)).await?
}

fn collect(worker: Worker, request: QueryRequest, limits: Limits, format: Format) -> Result<Answer> {
    let mut writer = ReportWriter::new(style(format), request.section.is_some());
    let mut answer = Answer::default();
    let result = worker.query(request, limits, &mut |mut event| {
        if let Event::Outline(outline) = &mut event {
            wording::drop_commands(outline);
        }
        match &event {
            Event::Note(note) => answer.note(worded(note)),
            Event::Start { caveats } => {
                answer.clear();
                caveats.iter().for_each(|caveat| answer.note(worded(caveat)));
            }
            Event::Masked(secrets) => answer.secrets = *secrets,
            Event::Outline(_) | Event::Row { .. } | Event::Cut(_) => writer.write(&mut answer, event)?,
        }
        ensure!(!answer.is_cut(), "the answer is full");
        Ok(())
    });
    match (result, limits.time) {
        _ if answer.is_cut() => return Ok(answer),
        (Err(error), Some(time)) if error.kind == ErrorKind::TimedOut => {
            let advice = "filter earlier, join on `ref` or `session_id`, or add a LIMIT";
            return Err(anyhow!("the query timed out and was stopped after {time:?}; {advice}"));
        }
        (result, _) => result?,
    }
    for cut in writer.finish(&mut answer)? {
        answer.note(worded(&cut));
    }
    if answer.is_empty() {
        answer.note("No rows.");
    }
    Ok(answer)
}
