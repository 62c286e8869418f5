//! The tools `show` and `schema`.

use std::io::Write;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::answer::{MAX_BYTES, style};
use super::tools::Tool;
use super::{Answer, Server};
use crate::insights::conversation::{Conversation, Extent, Part, Request};
use crate::records::session::resume::Obstacle;
use crate::render::conversation::brief;
use crate::render::conversation::terminal::{self, Detail};
use crate::render::{self, Format, Style};
use crate::service::{Service, Shown};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// A `ref` from `recall`, `search` or `query`, an observation's id, `project#12`, a skill's name, a session's id
    /// or its start, a file, a commit, or `path:line` or `ID:LINE` for one message of a session with its neighbours.
    #[serde(rename = "ref")]
    reference: TextOrNumber,
    /// Of a session, only these turns: `3`, `3-5`, `3-last` or `last`.
    turns: Option<TextOrNumber>,
    /// Of a session, only the start of each turn's prompt and last reply.
    #[serde(default)]
    outline: bool,
    /// Of a session, leave out tool calls, their results and sub-agents.
    #[serde(default)]
    no_tools: bool,
    /// Of a session, a short hand-off to carry it on from: requests, plan, files, commits, last test and last reply.
    #[serde(default)]
    brief: bool,
}

// Agents often send an observation's id or a turn as a number.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text or a number")]
#[schemars(inline)]
enum TextOrNumber {
    Text(String),
    Number(u64),
}

impl TextOrNumber {
    fn text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string(),
        }
    }
}

impl Tool for Show {
    const NAME: &str = "show";
    const DESCRIPTION: &str = "Read one record with what is linked to it: an observation with similar ones, a skill \
        with its open observations, a trace with its lineage, or a session's conversation. A long session comes \
        as an outline, from which to choose `turns`.";
    const IF_CUT: &str = "For a session, ask for fewer `turns`, or `search` within it; else read the file itself.";

    async fn call(self, server: &Server) -> Result<Answer> {
        let reference = self.reference.text();
        let part = self.turns.map(|turns| turns.text().parse()).transpose()?.map_or(Part::Named, Part::Turns);
        let request = Request { part, is_outline: self.outline, hides_tools: self.no_tools, ..Request::default() };
        let wanted = reference.clone();
        if self.brief {
            ensure!(!request.needs_session(), "`brief` cannot go with `turns`, `outline` or `no_tools`");
            let found = server.blocking(move |service| service.brief(&wanted)).await?;
            let mut answer = Answer::to(&found);
            answer.write_all(brief::document(&found.value, Format::Table)?.as_bytes())?;
            return Ok(answer);
        }
        let found = server.blocking(move |service| service.show_part(&wanted, &request)).await?;
        let (mut answer, matches) = (Answer::to(&found), found.value);
        let kind = if request.needs_session() { "session" } else { "record" };
        ensure!(!matches.is_empty(), "no {kind} is known as `{reference}`; `search` finds records by their words");
        if matches.len() > 1 {
            answer.note(format!("{} records match; a ref shows just one.", matches.len()));
        }
        for shown in matches {
            match shown {
                Shown::Record(record) => writeln!(answer, "{}", render::plain(&format!("{record:#}")))?,
                Shown::Session(conversation) => write_to_fit(&mut answer, *conversation, part)?,
            }
        }
        Ok(answer)
    }
}

/// An outcome stands at the end, so it is better to say less of everything than to be cut before it.
fn write_to_fit(answer: &mut Answer, mut conversation: Conversation, part: Part) -> Result<()> {
    const NARROW: Option<usize> = Some(100);
    let text = |conversation: &Conversation, detail, width| {
        let mut text = Vec::new();
        terminal::write(&mut text, Style { width, ..style(Format::Table) }, conversation, detail)?;
        anyhow::Ok(String::from_utf8(text)?)
    };
    // A client cannot run the command that resumes a session.
    conversation.head.resume = Err(Obstacle::NoCommand);
    let mut shown = text(&conversation, Detail::Abridged, None)?;
    let is_whole_session = part == Part::Named && conversation.extent == Extent::Turns;
    if shown.len() > MAX_BYTES && is_whole_session && conversation.turns.len() > 1 {
        conversation.extent = Extent::Outline;
        conversation.turns.clear();
        answer.note("The session is long, so this is its outline. Read on with `turns`: `3`, `3-5` or `last`.");
        shown = text(&conversation, Detail::Abridged, None)?;
    }
    if shown.len() > MAX_BYTES && conversation.extent == Extent::Outline {
        shown = text(&conversation, Detail::Abridged, NARROW)?;
    } else if shown.len() > MAX_BYTES && conversation.extent != Extent::Passage {
        shown = text(&conversation, Detail::Headings, None)?;
        if shown.len() <= MAX_BYTES {
            answer.note("To fit, thinking and the output of calls are left out. Show a call's ref to read all of it.");
        } else {
            shown = text(&conversation, Detail::Prose, None)?;
            answer.note(
                "To fit, thinking and calls are left out. Ask for fewer `turns`, or `search` within the session.",
            );
        }
    }
    Ok(answer.write_both_ends(&shown, Show::IF_CUT)?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Schema {
    /// Give the meaning of each column of this table.
    table: Option<String>,
}

impl Tool for Schema {
    const NAME: &str = "schema";
    const DESCRIPTION: &str = "List the tables that `query` can read, with their columns' names. With a `table`, say what \
        each of its columns means.";
    const IF_CUT: &str = "Ask for one `table`.";

    async fn call(self, _: &Server) -> Result<Answer> {
        let tables = Service::schema(self.table.as_deref())?;
        let mut answer = Answer::default();
        if self.table.is_some() {
            render::schema(&mut answer, style(Format::Table), &tables)?;
        } else {
            render::schema_overview(&mut answer, &tables)?;
            answer.note("Ask for a `table` to learn what its columns mean.");
        }
        Ok(answer)
    }
}
