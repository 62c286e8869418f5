//! The evidence that a report declares with `@needs` and `@wants`.
//!
//! "No session used this skill" is a finding only where sessions are known. A need is a query that
//! has a row when the evidence is there, and a message for when it is not. After a second `--`, the message may
//! recommend a command.

use std::ops::Range;

use anyhow::{Result, anyhow};

use super::{Report, Section};
use crate::error::{Advice, Message, message};
use crate::formats::quote;
use crate::query::mistake::did_you_mean;
use crate::records::session::sources;
use crate::workspace::Workspace;

const NO_OBSERVATIONS: &str = "no log of observations was found -- `obs new observation` starts one, and `obs source add` adds one from elsewhere";

/// The usual evidence: its name, its query and its message.
const NAMED: [(&str, &str, &str); 4] = [
    ("observations", "SELECT 1 FROM stores", NO_OBSERVATIONS),
    (
        "skills",
        "SELECT 1 FROM skills",
        "no skill was found -- `obs source add skill PATH` adds a folder of them, such as ~/.claude/skills",
    ),
    ("sessions", "SELECT 1 FROM sessions", "no session is known -- {add sessions}"),
    ("transcripts", "SELECT 1 FROM sessions WHERE agent IS NOT NULL", "no transcript is known -- {add sessions}"),
];

#[derive(Clone, Debug)]
pub struct Need {
    /// Without required evidence a section has no rows. Otherwise it only gets the message.
    pub is_required: bool,
    pub test: Test,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Named(&'static str),
    /// Where the report's source has the query.
    Written(Range<usize>),
}

impl Need {
    /// Reads `NAME` or `SELECT ... -- message`, which starts at `offset` in the source.
    pub(super) fn parse(text: &str, offset: usize, is_required: bool) -> Result<Self> {
        let remark = crate::query::tokens::tokens(text).find(|token| token.text.starts_with("--"));
        let subject = text[..remark.as_ref().map_or(text.len(), |remark| remark.start)].trim_end();
        let message = remark.map(|remark| remark.text[2..].trim()).filter(|message| !message.is_empty());
        if let Some(&(_, sql, usual)) = NAMED.iter().find(|(name, ..)| *name == subject) {
            return Ok(Self { is_required, test: Test::Named(sql), message: message.unwrap_or(usual).into() });
        }
        let first_word = subject.split_whitespace().next().unwrap_or_default();
        let is_query = ["select", "with"].iter().any(|word| first_word.eq_ignore_ascii_case(word));
        match message {
            Some(message) if is_query => {
                Ok(Self { is_required, test: Test::Written(offset..offset + subject.len()), message: message.into() })
            }
            _ => {
                let names = NAMED.map(|(name, ..)| name);
                Err(anyhow!(
                    "the evidence {} is not understood{} (write {}, or `SELECT ... -- what is missing`)",
                    quote(text),
                    did_you_mean(subject, names),
                    names.join(", ")
                ))
            }
        }
    }

    /// A message as it suits a scope. The global scope is not expected to have observations, so there their lack is
    /// worth a note only if it leaves the whole report without an answer.
    pub(in crate::query) fn worded(message: &str, workspace: &Workspace, is_for_all_sections: bool) -> Option<Message> {
        if workspace.is_global() && message == NO_OBSERVATIONS {
            return is_for_all_sections
                .then(|| "observations belong to a workspace; run this in one, without -g".into());
        }
        let message = message.replace("{add sessions}", sources::remedy(workspace));
        Some(match message.split_once(" -- ") {
            Some((lack, remedy)) => message![lack, Advice::at_shell(remedy)],
            None => message.into(),
        })
    }

    /// Its query as a section, so that it is held to the same rules and a mistake in it can be pointed at.
    pub(in crate::query) fn as_section(&self, report: &Report) -> Section {
        match &self.test {
            Test::Named(sql) => Section { sql: (*sql).into(), ..Section::default() },
            Test::Written(range) => report.included.statement(&report.source, range.clone()),
        }
    }
}
