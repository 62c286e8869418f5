//! The tools `query` and `report`. An agent's SQL runs in a child `obs query`, since SQLite cannot
//! always be interrupted and its heap limit holds for a whole process.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

use super::answer::MAX_BYTES;
use super::tools::Tool;
use super::{Answer, Server};
use crate::cache::Freshness;
use crate::query::reports;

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
        let mut arguments = flags(&self.params)?;
        arguments.extend(["--format=jsonl".into(), "-".into()]);
        run(server, &arguments, &self.sql).await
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
    /// Text or numbers for the report's own parameters.
    #[serde(default)]
    params: Parameters,
}

impl Tool for Report {
    const NAME: &str = "report";
    const DESCRIPTION: &str = "Run a saved report, such as the weekly review, the backlog or recurring errors, and \
        return it as Markdown. With no name, list the reports.";
    const IF_CUT: &str = "Ask for one `section` or a shorter period, or use `query` with a LIMIT.";

    async fn call(self, server: &Server) -> Result<Answer> {
        let Some(name) = self.name else { return run(server, &["--format=jsonl".into(), "--list".into()], "").await };
        ensure!(
            reports::is_name(&name),
            "`{name}` is no report's name; leave `name` out to list them, or use `query` for SQL"
        );
        let mut arguments = flags(&self.params)?;
        let options = [("section", self.section), ("since", self.since), ("until", self.until), ("week", self.week)];
        arguments.extend(options.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?))));
        arguments.extend(["--format=markdown".into(), name]);
        run(server, &arguments, "").await
    }
}

/// A value is joined to its flag, so that it can never be read as another flag.
fn flags(parameters: &Parameters) -> Result<Vec<String>> {
    let flag = |(name, value): (&String, &Value)| match value {
        Value::String(text) => Ok(format!("--param={name}={text}")),
        Value::Number(number) => Ok(format!("--param={name}={number}")),
        Value::Bool(truth) => Ok(format!("--param={name}={}", u8::from(*truth))),
        _ => Err(anyhow!("the parameter `{name}` has to be text or a number")),
    };
    parameters.iter().map(flag).collect()
}

async fn run(server: &Server, arguments: &[String], input: &str) -> Result<Answer> {
    let (timeout, freshness) = (server.0.timeout, server.0.freshness);
    // A first sync may take longer than any query is given, and would never end if it were killed.
    server.blocking(move |server| server.0.index.read(freshness, &(), |_| Ok(()))).await?;
    let mut command = Command::from((server.0.child)()?);
    command.args((freshness == Freshness::Synced).then_some("--no-sync"));
    // The child has a later limit of its own, in case this process is killed before it can stop it.
    command.arg("query").arg(format!("--timeout={}", timeout.saturating_add(Duration::from_secs(5)).as_secs_f64()));
    command.args(arguments).env("NO_COLOR", "1").kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.spawn().context("cannot start the query")?;
    tokio::time::timeout(timeout, converse(child, input)).await.map_err(|_| {
        anyhow!("the query timed out and was stopped after {timeout:?}; filter earlier, join on `ref` or `session_id`, or add a LIMIT")
    })?
}

/// Serves all three pipes at once, so that the child never waits on a full one.
async fn converse(mut child: Child, input: &str) -> Result<Answer> {
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, mut stdout), mut stderr) = pipes.context("the query has no pipes")?;
    // A child that refuses its input early says why on standard error.
    let feed = async move { drop(stdin.write_all(input.as_bytes()).await) };
    let output = async {
        let output = read_enough(&mut stdout).await?;
        if output.is_cut() {
            child.kill().await?;
        }
        anyhow::Ok(output)
    };
    let mut messages = Vec::new();
    let ((), output, read) = tokio::join!(feed, output, stderr.read_to_end(&mut messages));
    let (mut answer, _, status) = (output?, read?, child.wait().await?);

    let messages = String::from_utf8_lossy(&messages);
    let messages = messages.trim_start_matches("obs: ").trim_end();
    if !status.success() && !answer.is_cut() {
        return Err(if messages.is_empty() { anyhow!("the query ended with {status}") } else { anyhow!("{messages}") });
    }
    if !messages.is_empty() {
        answer.note(messages);
    }
    if answer.is_empty() {
        answer.note("No rows.");
    }
    Ok(answer)
}

async fn read_enough(pipe: impl AsyncRead + Unpin) -> Result<Answer> {
    let (mut bytes, mut answer) = (Vec::new(), Answer::default());
    pipe.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    answer.write_all(&bytes)?;
    Ok(answer)
}
