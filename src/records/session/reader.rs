//! Reading a transcript into rows: JSONL as a stream, and a document whole.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::broken_lines::BrokenLines;
use super::files;
use super::rows::Rows;
use super::selection::Selection;
use super::unread::{self, Evidence};
use crate::agents::{self, Agent, Reading, Transcript, Unit};
use crate::cache::batch::Batch;
use crate::cache::kind::{LineReader, Source, Verdict};
use crate::formats::decode::{Decoded, decode};
use crate::formats::jsonl::Json;
use crate::formats::{Problem, Severity, jsonl};

pub fn of_lines<'a>(source: &'a Source<'a>, state: Option<&str>) -> Box<dyn LineReader + 'a> {
    let state = state.and_then(|state| serde_json::from_str(state).ok());
    let state = state.unwrap_or_else(|| State {
        transcript: Transcript::default(),
        progress: Progress::new(source),
        broken: BrokenLines::default(),
    });
    Box::new(Reader { source, location: source.entry.location(), state })
}

/// Reads a file that is not named as JSONL. Its content tells whose it is.
pub fn read_document(source: &Source<'_>, bytes: &[u8], batch: &mut Batch) -> Verdict {
    let Decoded { text, problem, .. } = decode(bytes);
    let parsed = Json::parse(&text);
    let json = parsed.as_ref().copied().unwrap_or_default();
    let by_content = || agents::ALL.iter().copied().find(|agent| agent.recognises_document(&text, json));
    if let Some(agent) = files::owner_of_side_file(source.entry).or_else(by_content) {
        return read_as(agent, source, (&text, json), problem, batch);
    }
    if starts_as_jsonl(&text) {
        return read_lines(source, &text, batch);
    }
    // A file that is being saved is empty for a moment.
    let is_expected = source.entry.role.is_certain() && !text.trim().is_empty();
    if !is_expected && !Evidence::of_document(json).has_unread_replies() {
        return Verdict::Other;
    }
    let cause = match parsed {
        Err(error) if text.trim_start().starts_with('{') => format!("it is not valid JSON ({error})"),
        _ => unread::UNKNOWN_FORMAT.into(),
    };
    batch.problem(&unread::problem(&cause));
    Verdict::Records
}

/// Reads what [`load_older_version`](super::kept::load_older_version) gave.
pub fn read_older_version(source: &Source<'_>, bytes: &[u8], batch: &mut Batch) -> Verdict {
    if bytes.is_empty() {
        Verdict::Other
    } else if source.entry.role.is(&files::LINES) {
        read_lines(source, &decode(bytes).text, batch)
    } else {
        read_document(source, bytes, batch)
    }
}

/// A document has no lines to speak of, so each message is numbered by its place among the others.
fn read_as(
    agent: &dyn Agent,
    source: &Source<'_>,
    (text, json): (&str, Json<'_>),
    encoding: Option<Problem>,
    batch: &mut Batch,
) -> Verdict {
    let mut progress = Progress::new(source);
    let unit = Unit { path: &source.entry.path, location: &source.entry.location() };
    let read = agent.read_document(text, &unit, &mut |reading| {
        progress.add(reading, agent, &mut Rows::without_lines(source), batch);
    });
    let is_misread = !progress.evidence.has_answer && Evidence::of_document(json).has_unread_replies();
    let cause = read.err().or_else(|| is_misread.then(|| unread::no_replies(agent)));
    for problem in encoding.into_iter().chain(cause.as_deref().map(unread::problem)) {
        progress.add_problem(problem, batch);
    }
    progress.selection.store(source, batch);
    if progress.evidence.has_session && !progress.selection.is_left_out() { Verdict::Records } else { Verdict::Other }
}

fn starts_as_jsonl(text: &str) -> bool {
    let first = text.trim_start().lines().next().and_then(|line| Json::parse(line).ok());
    first.is_some_and(|record| agents::ALL.iter().any(|agent| agent.recognises(record)))
}

fn read_lines(source: &Source<'_>, text: &str, batch: &mut Batch) -> Verdict {
    let mut reader = of_lines(source, None);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        reader.line(number, line.trim_end_matches('\n').as_bytes(), line.ends_with('\n'), batch);
    }
    reader.finish(batch)
}

/// What has come of a file so far.
#[derive(Serialize, Deserialize)]
struct Progress {
    /// How many messages it has had.
    position: u32,
    selection: Selection,
    evidence: Evidence,
}

impl Progress {
    fn new(source: &Source<'_>) -> Self {
        Self { position: 0, selection: Selection::new(source), evidence: Evidence::default() }
    }

    fn add(&mut self, reading: &Reading<'_>, agent: &dyn Agent, rows: &mut Rows<'_>, batch: &mut Batch) {
        self.selection.learn(reading, agent, rows.add_folders(reading, agent, batch));
        self.evidence.note_reading(reading);
        if !reading.items.is_empty() && self.selection.admits_rows() {
            rows.add(reading, agent, &mut self.position, batch);
        }
    }

    /// These files are the agent's, not the user's: their damage must not fail a pre-commit check.
    fn add_problem(&mut self, problem: Problem, batch: &mut Batch) {
        if self.selection.admits_rows() {
            batch.problem(&Problem { severity: Severity::Warning, hint: None, ..problem });
        }
    }
}

struct Reader<'a> {
    source: &'a Source<'a>,
    location: PathBuf,
    state: State,
}

#[derive(Serialize, Deserialize)]
struct State {
    transcript: Transcript,
    progress: Progress,
    broken: BrokenLines,
}

impl LineReader for Reader<'_> {
    fn line(&mut self, number: u32, bytes: &[u8], terminated: bool, batch: &mut Batch) {
        let is_move = |mark: &str| memchr::memmem::find(bytes, mark.as_bytes()).is_some();
        if self.state.progress.selection.is_elsewhere() && !self.mark_of_a_move().is_some_and(is_move) {
            return;
        }
        let State { transcript, progress, broken } = &mut self.state;
        progress.evidence.is_document |= number == 1 && terminated && bytes.trim_ascii() == b"{";
        // One problem about the whole file says more than one for each line of an indented document.
        if progress.evidence.is_document && transcript.agent().is_none() && bytes.starts_with(b" ") {
            return;
        }
        let start = transcript.agent().and_then(|agent| agent.start_of_a_record());
        let Some(bytes) = broken.join(bytes, start) else { return };
        let unit = Unit { path: &self.source.entry.path, location: &self.location };
        let mut rows = Rows::of_line(self.source, number);
        let problems = jsonl::read_line(number, &bytes, terminated, |record| {
            let reading = transcript.read(record, &unit);
            if let Some(agent) = transcript.agent() {
                progress.add(&reading, agent, &mut rows, batch);
            }
            progress.evidence.note_record(record);
        });
        if !problems.is_empty() {
            broken.note_damaged(&bytes, start);
        }
        if let Some(agent) = transcript.agent()
            && problems.iter().any(jsonl::has_lost_a_record)
            && !broken.is_waiting()
        {
            progress.add(&transcript.read_damaged(&bytes), agent, &mut rows, batch);
        }
        if !transcript.seems_foreign() {
            problems.into_iter().for_each(|problem| progress.add_problem(problem, batch));
        }
    }

    fn state(&self) -> Option<String> {
        serde_json::to_string(&self.state).ok()
    }

    fn finish(&mut self, batch: &mut Batch) -> Verdict {
        let State { transcript, progress: Progress { selection, evidence, .. }, .. } = &self.state;
        selection.store(self.source, batch);
        if selection.is_left_out() || transcript.is_side_file() {
            return Verdict::Other;
        }
        evidence.store_problem(transcript, self.source.file, batch);
        if transcript.seems_foreign() || selection.is_unclaimed(self.source) {
            Verdict::Other
        } else {
            Verdict::Records
        }
    }

    fn declines(&self) -> bool {
        let is_gone_for_good = self.state.progress.selection.is_elsewhere() && self.mark_of_a_move().is_none();
        is_gone_for_good || self.state.transcript.is_foreign()
    }
}

impl Reader<'_> {
    fn mark_of_a_move(&self) -> Option<&'static str> {
        self.state.transcript.agent()?.mark_of_a_move().filter(|_| !self.state.progress.selection.is_sub_agent())
    }
}
