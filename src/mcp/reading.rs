//! The tools `show` and `schema`.

use std::io::Write;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::answer::style;
use super::tools::Tool;
use super::{Answer, Server};
use crate::render::{self, Format};
use crate::service::Service;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// A `ref` from `recall`, `search` or `query`, an observation's id, `project#12`, a skill's name, a session's id or its
    /// start, or `path:line` or `ID:LINE` for one turn of a session with its neighbours.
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
