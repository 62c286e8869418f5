//! The tool `friction`.

use std::io::Write;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::tools::Tool;
use super::{Answer, Server};
use crate::insights::digest::Digest;
use crate::query::Period;
use crate::records::show::{Row, text};
use crate::render::one_line;
use crate::service::FrictionRequest;

/// With its notes, an answer stays below 15 kB.
const MAX_BYTES: usize = 14_000;
const MAX_THEMES: usize = 10;
/// How much is given of the person's words. The first with which every event fits is taken.
const WIDTHS: [usize; 5] = [400, 280, 200, 140, 100];
const USUAL_PERIOD: &str = "7d";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Friction {
    /// The first day: a date such as `2026-12-14`, or an age such as `7d`, which is the default.
    since: Option<String>,
    /// The last day, which is included.
    until: Option<String>,
    /// An ISO week such as `2026-W51`, in place of `since` and `until`.
    week: Option<String>,
    /// Only this project: a repository's name.
    project: Option<String>,
    /// Only the sessions of this agent, such as `claude`.
    agent: Option<String>,
}

impl Tool for Friction {
    const NAME: &str = "friction";
    const DESCRIPTION: &str = "Read where the user pushed back in a period, to judge what should become a rule or a \
        skill. Gives the themes that recur, and then each event: its ref, what the agent had done, and what the user \
        said. Pass a ref to `show` for more, or to `new_observation` as `from`.";

    async fn call(self, server: &Server) -> Result<Answer> {
        let Self { since, until, week, project, agent } = self;
        let is_open = since.is_none() && until.is_none() && week.is_none();
        let since = if is_open { Some(USUAL_PERIOD) } else { since.as_deref() };
        let request =
            FrictionRequest { period: Period::new(since, until.as_deref(), week.as_deref())?, project, agent };
        let read = server.blocking(move |service| service.friction(&request)).await?;
        let (mut answer, events) = (Answer::to(&read), read.value.events.len());
        let (page, given) = fitted(&read.value);
        answer.write_all(page.as_bytes())?;
        if given < events {
            answer.note(format!("[Cut: these are the latest {given} of {events} events. Ask for a shorter period.]"));
        } else if events == 0 {
            answer.note("No friction in this period.");
        }
        Ok(answer)
    }
}

/// The text, and how many events it has.
fn fitted(digest: &Digest) -> (String, usize) {
    let mut themes: String = digest.themes.iter().take(MAX_THEMES).map(theme).collect();
    if digest.themes.len() > MAX_THEMES {
        themes += &format!("… and {} more; the report `friction` has them all\n", digest.themes.len() - MAX_THEMES);
    }
    let (mut events, mut fitting) = (Vec::new(), 0);
    for width in WIDTHS {
        events = digest
            .events
            .iter()
            .take(MAX_BYTES)
            .map(|row| (text(row, "kind") == "correction", event(row, width)))
            .collect();
        let mut bytes = themes.len();
        let fits = |(_, line): &&(bool, String)| {
            bytes += line.len();
            bytes <= MAX_BYTES
        };
        fitting = events.iter().take_while(fits).count();
        if fitting == events.len() {
            break;
        }
    }
    let lines = |corrections: bool| -> String {
        events[..fitting].iter().filter(|(is_one, _)| *is_one == corrections).map(|(_, line)| line.as_str()).collect()
    };
    let sections = [
        ("What recurs", themes),
        ("Interrupts, refusals and loops (ref, kind: what the agent did => what was said)", lines(false)),
        ("Corrections, judged by wording, so some are none (ref: what the agent had said => the prompt)", lines(true)),
    ];
    let written =
        sections.iter().filter(|(_, lines)| !lines.is_empty()).map(|(title, lines)| format!("## {title}\n{lines}"));
    (written.collect::<Vec<_>>().join("\n"), fitting)
}

fn theme(row: &Row) -> String {
    let [reference, nature, state, words] = ["theme_ref", "nature", "state", "words"].map(|column| text(row, column));
    format!("{reference} {nature}, {state}, {} session(s): {}\n", row["sessions"], one_line(words, 120))
}

fn event(row: &Row, width: usize) -> String {
    let kind = match text(row, "kind") {
        "correction" => String::new(),
        kind => format!(" {kind}"),
    };
    let skill =
        row["skill_key"].as_str().map(|skill| format!(" in the skill {}", one_line(skill, 40))).unwrap_or_default();
    let (did, said) = (one_line(text(row, "did"), width / 2), one_line(text(row, "said"), width));
    format!("{}{kind}{skill}: {did} => {said}\n", text(row, "ref"))
}
