//! Reading a transcript into rows: JSONL as a stream, and a document whole.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{files, rows};
use crate::agents::{Item, Transcript, Unit};
use crate::cache::batch::Batch;
use crate::cache::kind::{LineReader, Source, Verdict};
use crate::formats::decode::decode;
use crate::formats::{Problem, Severity, jsonl};

pub fn of_lines<'a>(source: &'a Source<'a>, state: Option<&str>) -> Box<dyn LineReader + 'a> {
    Box::new(Reader { source, state: state.and_then(|state| serde_json::from_str(state).ok()).unwrap_or_default() })
}

pub fn read_document(source: &Source<'_>, bytes: &[u8], batch: &mut Batch) -> Verdict {
    let (text, unit, mut position) = (decode(bytes).text, Unit { path: &source.entry.path }, 0);
    let is_read = files::owner(source.entry).is_some_and(|agent| {
        agent.read_document(&text, &unit, &mut |reading| {
            rows::Rows::new(source, position + 1).add(reading, &mut position, batch)
        })
    });
    if is_read { Verdict::Records } else { Verdict::Other }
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

    fn finish(&mut self, _: &mut Batch) -> Verdict {
        self.verdict()
    }

    fn declines(&self) -> bool {
        self.state.parser.is_foreign() || self.state.wanted == Some(false)
    }
}

impl Reader<'_> {
    fn verdict(&self) -> Verdict {
        if self.declines() || self.state.parser.seems_foreign() { Verdict::Other } else { Verdict::Records }
    }

    /// A session that starts talking before it has said where it runs is not known to be ours.
    fn is_wanted(&self, items: &[Item<'_>]) -> Option<bool> {
        if !self.source.entry.folder.is_only_this_workspace() {
            return Some(true);
        }
        let folder = self.source.workspace.root();
        if self.is_sub_agent_of(folder) {
            return Some(true);
        }
        let speaks = || items.iter().filter_map(Item::passage).any(|passage| passage.kind.is_message());
        match self.state.parser.cwd() {
            Some(cwd) => Some(Path::new(cwd).starts_with(folder)),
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
