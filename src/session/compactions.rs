//! The points at which an agent replaced the conversation so far with a summary.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::numbered::Numbered;
use super::timeline::{Row, Step};
use crate::agents::{Fact, PassageKind};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Compactions {
    pub all: Numbered<Compaction>,
    /// For each file, the compaction whose summary may be still to come.
    open: BTreeMap<usize, Compaction>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compaction {
    pub file: usize,
    pub line: u32,
    pub time: Option<i64>,
    pub turn: Option<u32>,
    pub tokens_before: Option<i64>,
    /// The passage of its summary.
    pub summary: Option<i64>,
}

impl Compactions {
    pub(super) fn take(&mut self, step: &Step<'_>, turn: Option<u32>) {
        let at = |time| Compaction { file: step.file, line: step.line, time, turn, tokens_before: None, summary: None };
        match step.row {
            Row::Event(event, _) if event.fact == Fact::Compaction => {
                let compaction = Compaction { tokens_before: event.value.parse().ok(), ..at(event.time) };
                self.all.extend(self.open.insert(step.file, compaction));
            }
            Row::Passage(summary, _) if summary.kind == PassageKind::Compaction && !summary.is_copy => {
                let compaction = self.open.remove(&step.file).unwrap_or_else(|| at(summary.time));
                self.all.push(Compaction { summary: Some(summary.id), ..compaction });
            }
            _ => {}
        }
    }

    pub(super) fn finish(&mut self) {
        self.all.extend(std::mem::take(&mut self.open).into_values());
    }
}
