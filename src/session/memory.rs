//! The rows of transcripts in memory, for folding a session without the cache, as a hook has to.

use std::io::{self, BufRead};

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::fold::Fold;
use super::input::{Event, FileRows, Passage, Request, ResolvedFolder, Source, Texts};
use super::shell::ShellLine;
use crate::agents::{self, Agent, Content, Fact, Identity, Reading, Transcript, Unit, signature};
use crate::formats::jsonl::{Time, has_lost_a_record, read_line};
use crate::formats::{path_text, shell};

/// One session's files. It knows neither prices nor diffs, and takes each folder for the top of its project.
#[derive(Default)]
pub struct Memory {
    pub agent: Option<&'static dyn Agent>,
    /// The time of each record.
    pub times: Vec<Time>,
    files: Vec<FileRows>,
    /// Each passage's file, its index there, and its texts. Its id is its index here.
    passages: Vec<(usize, usize, Texts)>,
    /// The id and the revision of the passage that counts for each identity.
    counted_passages: HashMap<Identity, (i64, u32)>,
    counted_others: foldhash::HashSet<(Identity, bool)>,
    events: i64,
}

impl Memory {
    /// Reads a JSONL transcript: the main one first, and then its sub-agents'. With `only`, the file is given up as
    /// soon as it proves to be of another session. Returns whether it seems to be a transcript.
    pub fn read(&mut self, unit: &Unit<'_>, text: impl BufRead, only: Option<&str>) -> io::Result<bool> {
        self.files.push(FileRows { is_sub_agent: !self.files.is_empty(), ..FileRows::default() });
        let (mut transcript, mut is_wanted) = (Transcript::default(), true);
        for (line, bytes) in (1..).zip(text.split(b'\n')) {
            let bytes = bytes?;
            let problems = read_line(line, &bytes, true, |record| {
                let reading = transcript.read(record, unit);
                is_wanted &= only.zip(reading.session.as_deref()).is_none_or(|(wanted, found)| wanted == found);
                if is_wanted {
                    self.add(line, reading);
                }
            });
            if !is_wanted || transcript.is_foreign() {
                break;
            }
            if problems.iter().any(has_lost_a_record) {
                self.add(line, transcript.read_damaged(&bytes));
            }
        }
        self.agent = self.agent.or(transcript.agent());
        Ok(!transcript.seems_foreign())
    }

    pub fn has_messages(&self) -> bool {
        self.files.iter().any(FileRows::has_own_message)
    }

    pub fn fold(&self) -> Result<Fold> {
        Fold::of(&self.files, self.agent.context("no transcript has been read")?, self)
    }

    /// The rows of each file, in the order in which they were read.
    pub fn files(&self) -> &[FileRows] {
        &self.files
    }

    /// The index among those of the file that has a passage.
    pub fn file_of(&self, passage: i64) -> usize {
        self.passages[passage as usize].0
    }

    /// The passage with an id that the fold gives, and its texts.
    pub fn passage(&self, id: i64) -> (&Passage, &Texts) {
        let (file, index, texts) = &self.passages[id as usize];
        (&self.files[*file].passages[*index], texts)
    }

    fn add(&mut self, line: u32, reading: Reading<'_>) {
        self.times.extend(reading.time);
        let (file, time) = (self.files.len() - 1, reading.time.map(|time| time.milliseconds().div_euclid(1000)));
        self.files[file].end = line + 1;
        for item in reading.items {
            let is_request = matches!(item.content, Content::Request(_));
            let (fact, value, call_id) = match item.content {
                Content::Thread(_) | Content::Effect { fact: Fact::Diff, .. } => continue,
                Content::Passage(passage) => {
                    self.add_passage(passage, item.identity, (line, time), reading.agent_id.is_none());
                    continue;
                }
                Content::Request(request) => {
                    if !self.is_repeat(item.identity, is_request) {
                        let is_auxiliary = request.is_auxiliary;
                        self.files[file].requests.push(Request { line, time, is_auxiliary, ..Request::default() });
                    }
                    continue;
                }
                Content::Fact(fact, value) => (fact, value.into_owned(), None),
                Content::Effect { fact, value, call_id } => (fact, value, call_id),
            };
            self.events += 1;
            let is_copy = self.is_repeat(item.identity, is_request);
            self.files[file].events.push(Event { id: self.events, fact, value, line, time, is_copy, call_id });
        }
    }

    fn is_repeat(&mut self, identity: Option<Identity>, is_request: bool) -> bool {
        identity.is_some_and(|identity| !self.counted_others.insert((identity, is_request)))
    }

    fn add_passage(
        &mut self,
        passage: agents::Passage<'_>,
        identity: Option<Identity>,
        (line, time): (u32, Option<i64>),
        is_main: bool,
    ) {
        let (id, file) = (self.passages.len() as i64, self.files.len() - 1);
        let counted = identity.and_then(|identity| self.counted_passages.get(&identity).copied());
        let is_copy = counted.is_some_and(|(_, revision)| revision >= passage.revision);
        if !is_copy {
            self.counted_passages.extend(identity.map(|identity| (identity, (id, passage.revision))));
            if let Some((replaced, _)) = counted {
                let (file, index, _) = self.passages[replaced as usize];
                let replaced = &mut self.files[file].passages[index];
                (replaced.is_copy, replaced.is_superseded) = (true, true);
            }
        }
        let passages = &mut self.files[file].passages;
        passages.push(Passage {
            id,
            kind: passage.kind,
            line,
            position: passages.last().map_or(0, |last| last.position) + i64::from(passage.kind.is_message()),
            time,
            is_copy,
            is_superseded: counted.is_some_and(|(_, revision)| revision > passage.revision),
            is_main,
            signs: Passage::signs_of(&passage),
            call_id: passage.call_id.map(Into::into),
            failure: passage.failure,
            seconds: passage.seconds,
            tool: passage.call.tool.map(Into::into),
            cwd: passage.call.cwd,
            shell: passage.call.command.as_deref().map(|command| Box::new(ShellLine::of(&shell::split(command)))),
        });
        let texts = Texts { text: passage.text.into_owned(), command: passage.call.command };
        self.passages.push((file, passages.len() - 1, texts));
    }
}

impl Source for Memory {
    fn texts(&self, id: i64) -> Result<Texts> {
        Ok(self.passage(id).1.clone())
    }

    fn signature(&self, result: i64) -> Result<String> {
        Ok(signature(&self.passage(result).1.text))
    }

    fn folder(&self, key: &str) -> Result<ResolvedFolder> {
        let cwd = if path_text::is_absolute(key) { Some(key.to_owned()) } else { None };
        Ok(ResolvedFolder { cwd, top: None })
    }
}
