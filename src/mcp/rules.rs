//! The tool `replay_rules`.

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::tools::Tool;
use super::{Answer, Server};
use crate::query::{Parameters, Period, Purpose};
use crate::render::{self, one_line};
use crate::service::worker::{CancelOnDrop, Limits};
use crate::service::{Draft, ErrorKind, QueryRequest, Sql};

const USUAL_SAMPLE: u32 = 5;
const MAX_SAMPLE: u32 = 30;
const MAX_TEXT_WIDTH: usize = 240;

/// The sections of the report `rules` that an agent gets, and their columns that it needs.
const SECTIONS: [(&str, &[&str]); 4] = [
    ("rules", &["rule", "chances", "kept", "broken", "rate", "stopped", "asked", "unknown"]),
    ("unused", &["rule", "advice"]),
    ("effects", &["rule", "since", "summary"]),
    ("sample", &["rule", "ref", "time", "detail", "prompt"]),
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReplayRules {
    /// The text of a `rules.toml`. Each rule is a table `[name]` with `says` and one trigger: `run = ["git commit"]`
    /// (with `except`), `edit = [globs]` or `stop = true`. Alone, the trigger is the breach. It may have one condition:
    /// `needs = [["make lint", "an alternative"]]` (with `after = [globs]`), `instead = [commands]`, or the regex `text`
    /// or `must_text`. `unless_asked` is a regex for the user's words that excuses it.
    draft: String,
    /// How many breaches of each rule to list, from different sessions where it can: 5 unless given, at most 30.
    sample: Option<u32>,
    /// The first day: a date such as `2026-12-14`, or an age such as `30d`.
    since: Option<String>,
    /// Only this project: a repository's name.
    project: Option<String>,
    /// Only the sessions of this agent, such as `claude`.
    agent: Option<String>,
}

impl Tool for ReplayRules {
    const NAME: &str = "replay_rules";
    const DESCRIPTION: &str = "Count how often past sessions broke some draft rules, without saving or enforcing \
        them. Returns one JSON object for each rule's counts, then one for each sampled breach, whose `ref` opens in `show`.";
    const IF_CUT: &str = "Replay fewer rules, or ask for a smaller `sample`.";

    async fn call(self, server: &Server) -> Result<Answer> {
        let sample = i64::from(self.sample.unwrap_or(USUAL_SAMPLE).min(MAX_SAMPLE));
        let period = Period::new(self.since.as_deref(), None, None)?;
        let parameters =
            Parameters::new(vec![("sample".into(), sample.into())], period)?.within(self.project, self.agent);
        let draft = Draft { name: "draft".into(), text: self.draft };
        let request =
            QueryRequest { sql: Sql::Report("rules".into()), parameters, section: None, purpose: Purpose::Data };
        let worker = server.service.with_draft(draft).worker()?;
        let _cancel = CancelOnDrop(worker.process());
        let limits = Limits { time: Some(server.timeout), ..Limits::default() };
        let replayed = match tokio::task::spawn_blocking(move || worker.report(request, limits)).await? {
            Err(error) if error.kind == ErrorKind::TimedOut => {
                bail!("the replay timed out and was stopped after {:?}; replay fewer rules at a time", server.timeout)
            }
            replayed => replayed?,
        };
        let mut answer = Answer::to(&replayed);
        for (name, wanted) in SECTIONS {
            for section in replayed.value.sections.iter().filter(|section| section.section.name == name) {
                for row in &section.rows {
                    let cells = section.columns.iter().zip(row).filter(|(column, _)| wanted.contains(&column.as_str()));
                    let object: Map<_, _> = cells.map(|(column, value)| (column.clone(), cell(value))).collect();
                    render::json::line(&mut answer, &object)?;
                }
            }
        }
        ensure!(!answer.is_empty(), "the draft has no rule; one starts with its name in brackets, as `[lint]`");
        Ok(answer)
    }
}

fn cell(value: &render::Value) -> Value {
    match value {
        render::Value::Integer(number) => (*number).into(),
        render::Value::Real(number) => (*number).into(),
        render::Value::Text(text) => one_line(text, MAX_TEXT_WIDTH).into(),
        render::Value::Null | render::Value::Blob(_) => Value::Null,
    }
}
