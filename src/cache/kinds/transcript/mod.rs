//! Transcripts as rows. Reading a line stores what it says; [`Links`] then settles what only the files
//! together can tell: whose sub-agent a thread is, and which rows are copies.

mod copies;
mod lineage;
mod links;
mod project;
mod rows;

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::{IndexedText, LineReader, Part, Source, Verdict};
use crate::agents::{Item, PassageKind, Transcript, Unit, call_text};
use crate::cache::batch::Batch;
use crate::formats::jsonl;
use crate::formats::{Problem, Severity};
use crate::workspace::Role;
pub(super) use links::Links;

pub const FORGET: &[&str] = &[
    "DELETE FROM _passage_texts WHERE id IN (SELECT id FROM _passages WHERE file = ?1 AND line >= ?2)",
    "DELETE FROM _passages WHERE file = ?1 AND line >= ?2",
    "DELETE FROM _replies WHERE file = ?1 AND line >= ?2",
    "DELETE FROM _facts WHERE file = ?1 AND line >= ?2",
    "DELETE FROM _threads WHERE file = ?1 AND line >= ?2",
];

pub fn reader<'a>(source: &'a Source<'a>, state: Option<&str>) -> Box<dyn LineReader + 'a> {
    Box::new(Reader { source, state: state.and_then(|state| serde_json::from_str(state).ok()).unwrap_or_default() })
}

pub fn indexed_texts(connection: &Connection, part: Part, each: IndexedText<'_>) -> Result<()> {
    let mut select = connection.prepare_cached(
        "SELECT id, p.kind, p.tool, t.text FROM _passages p JOIN _passage_texts t USING (id)
         WHERE id IN (SELECT id FROM _passages WHERE file = ? AND line >= ?) ORDER BY id",
    )?;
    let mut rows = select.query(params![part.file, part.from_line])?;
    while let Some(row) = rows.next()? {
        let text = |column| anyhow::Ok(row.get_ref(column)?.as_str_or_null()?.unwrap_or_default());
        each(row.get(0)?, &indexed_text(text(1)? == PassageKind::Call.name(), text(2)?, text(3)?))?;
    }
    Ok(())
}

fn indexed_text<'a>(is_call: bool, tool: &str, text: &'a str) -> Cow<'a, str> {
    if is_call { call_text(tool, text).into() } else { text.into() }
}

struct Reader<'a> {
    source: &'a Source<'a>,
    state: State,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    parser: Transcript,
    /// How many messages the file has had.
    position: u32,
    /// Whether the session ran where it had to, once that is known.
    wanted: Option<bool>,
}

impl LineReader for Reader<'_> {
    fn line(&mut self, number: u32, bytes: &[u8], terminated: bool, batch: &mut Batch) {
        let mut rows = rows::Rows::new(self.source, number);
        let problems = jsonl::read_line(number, bytes, terminated, |record| {
            let reading = self.state.parser.read(record, &Unit { path: &self.source.entry.path });
            if self.state.wanted.is_none() {
                self.state.wanted = self.is_wanted(&reading.items);
            }
            if self.verdict() == Verdict::Records {
                rows.add(&reading, &mut self.state.position, batch);
            }
        });
        if self.state.parser.seems_foreign() {
            return;
        }
        // These files are the agent's, not the user's: their damage must not fail a pre-commit check.
        for problem in problems {
            batch.problem(&Problem { severity: Severity::Warning, hint: None, ..problem });
        }
    }

    fn state(&self) -> Option<String> {
        serde_json::to_string(&self.state).ok()
    }

    fn verdict(&self) -> Verdict {
        if self.declines() || self.state.parser.seems_foreign() { Verdict::Other } else { Verdict::Records }
    }

    fn declines(&self) -> bool {
        self.state.parser.is_foreign() || self.state.wanted == Some(false)
    }
}

impl Reader<'_> {
    /// A session that starts talking before it has said where it runs is not known to be ours.
    fn is_wanted(&self, items: &[Item<'_>]) -> Option<bool> {
        let Role::Transcript { within: Some(folder) } = &self.source.entry.role else { return Some(true) };
        if self.is_sub_agent_of(folder) {
            return Some(true);
        }
        let speaks = || items.iter().filter_map(Item::passage).any(|passage| passage.kind.is_message());
        match self.state.parser.cwd() {
            Some(cwd) => Some(Path::new(cwd).starts_with(&**folder)),
            None => speaks().then_some(false),
        }
    }

    /// A sub-agent may work anywhere, but Claude Code files it under the folder that its parent ran in.
    fn is_sub_agent_of(&self, folder: &Path) -> bool {
        let entry = self.source.entry;
        entry.name().starts_with("agent-") && {
            let project = folder.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            entry.location().iter().any(|name| name == project.as_str())
        }
    }
}
