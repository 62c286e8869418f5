//! The rows that a fold has yet to take in, and the places at which it can stop among them.

use foldhash::{HashMap, HashSet};

use super::input::FileRows;
use super::timeline::{Located, Row, Step};
use crate::agents::PassageKind;

/// New lines often change the rows just before them: a reply's tokens grow, or a torn line is completed. So a
/// checkpoint leaves this many steps open for each file that may still be written, up to a dozen files.
const OPEN_STEPS: usize = 16;
const MAX_OPEN_FILES: usize = 12;
/// Calls that overlap one another can push a cut back again and again.
const MAX_RETREATS: usize = 16;

pub struct Plan<'a> {
    pub(super) files: &'a [FileRows],
    /// Each file's rows, in its own order.
    pub(super) rows: Vec<Vec<Located<'a>>>,
    pub(super) steps: Vec<Step<'a>>,
}

/// A place in a [`Plan`] that parts no line, and no call from its result or its effects.
pub struct Cut {
    /// How many steps come before it.
    pub steps: usize,
    /// The first line after it in each file.
    pub lines: Vec<u32>,
}

impl Plan<'_> {
    pub fn start(&self) -> Cut {
        Cut { steps: 0, lines: vec![0; self.files.len()] }
    }

    pub fn end(&self) -> Cut {
        Cut { steps: self.steps.len(), lines: self.files.iter().map(|file| file.end).collect() }
    }

    /// A cut for a checkpoint, as late as it can be without new lines being likely to undo it. `None` if it would
    /// spare fewer than `min_rows`. `in_use` is the main file that was written last.
    pub fn checkpoint(&self, in_use: Option<usize>, min_rows: usize, awaits_results: bool) -> Option<Cut> {
        if self.rows.iter().map(Vec::len).sum::<usize>() < min_rows {
            return None;
        }
        // New steps of a main file come before all those of the next, so the one in use has to stay open.
        let is_in_later_file = |step: &Step<'_>| !step.is_sub_agent() && Some(step.file) > in_use;
        let end = self.steps.iter().position(is_in_later_file).unwrap_or(self.steps.len());
        let open_files = self.steps.iter().map(|step| step.file).collect::<HashSet<_>>().len();
        let mut before = end.saturating_sub(OPEN_STEPS * open_files.min(MAX_OPEN_FILES));
        if awaits_results {
            before = before.min(self.first_running_call());
        }
        let cut = self.cut(before)?;
        let spared = self.rows.iter().zip(&cut.lines).map(|(rows, &line)| rows.partition_point(|row| row.line < line));
        if spared.sum::<usize>() < min_rows { None } else { Some(cut) }
    }

    /// The latest cut with at most this many steps before it.
    pub fn cut(&self, mut steps: usize) -> Option<Cut> {
        let spans: Vec<_> = self.files.iter().map(call_spans).collect();
        let mut lines = self.end().lines;
        for _ in 0..MAX_RETREATS {
            for step in &self.steps[steps..] {
                lines[step.file] = lines[step.file].min(step.line);
            }
            for (line, spans) in lines.iter_mut().zip(&spans) {
                // From the last call backwards, so that a chain of overlapping calls takes one pass.
                for &(first, last) in spans.iter().rev() {
                    if first < *line && *line <= last {
                        *line = first;
                    }
                }
            }
            let first_after = self.steps.iter().position(|step| step.line >= lines[step.file]);
            match first_after {
                Some(earlier) if earlier < steps => steps = earlier,
                _ => return Some(Cut { steps, lines }),
            }
        }
        None
    }

    /// The first step that is a call of the main conversation whose result is still to come, such as a sub-agent's
    /// task. A call that the conversation has moved on from will get none.
    fn first_running_call(&self) -> usize {
        let mut first = self.steps.len();
        for (index, step) in self.steps.iter().enumerate().rev() {
            match step.row {
                Row::Passage(passage, result) if passage.is_main && !passage.is_copy => match passage.kind {
                    PassageKind::Call if result.is_none() => first = index,
                    PassageKind::Prompt | PassageKind::Reply => break,
                    _ => {}
                },
                _ => {}
            }
        }
        first
    }
}

/// The first and the last line of each call id, in order.
fn call_spans(file: &FileRows) -> Vec<(u32, u32)> {
    let mut spans: HashMap<&str, (u32, u32)> = HashMap::default();
    for (line, id) in file.call_ids() {
        let (first, last) = spans.entry(id).or_insert((line, line));
        (*first, *last) = (line.min(*first), line.max(*last));
    }
    let mut spans: Vec<_> = spans.into_values().collect();
    spans.sort_unstable();
    spans
}
