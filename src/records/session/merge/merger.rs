//! One session from all its records. A transcript outranks a summary, a summary a snapshot, and a
//! later record an earlier one; what the winner lacks comes from the next.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use rusqlite::Connection;

use super::transcript::{Loader, Transcript};
use super::write::Writer;
use crate::cache::batch::FileId;
use crate::formats::jsonl::{Json, Time};
use crate::formats::pattern::{Counts, SessionRecord, SessionSource};
use crate::records::session::cost::Pricer;
use crate::records::session::touched::Lines;
use crate::session::paths::Base;
use crate::session::tally::Uses;

/// A row of `_patterns`.
pub struct Stored {
    pub id: i64,
    pub file: FileId,
    pub category: String,
    pub time: Option<String>,
    pub data: String,
}

/// Names with how often each was used, which a summary does not say.
pub type Names<'a> = BTreeMap<&'a str, Option<i64>>;

/// A file as it was spelled, with how often it was read and written, if that is known.
pub type Touches<'a> = (&'a str, Option<[i64; 2]>);

#[derive(Default)]
pub struct Session<'a> {
    pub id: &'a str,
    pub path: &'a str,
    pub project: Option<&'a str>,
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub minutes: Option<f64>,
    pub source: Option<&'a str>,
    pub reason: Option<&'a str>,
    pub tier: Option<&'a str>,
    pub squashed_from: Option<i64>,
    pub cwd: Option<&'a str>,
    pub counts: Counts,
    pub transcript: Option<&'a Transcript>,
    pub skills: Names<'a>,
    /// By their one name in the project.
    pub files: BTreeMap<Cow<'a, str>, Touches<'a>>,
    pub tools: Names<'a>,
    pub commands: Names<'a>,
}

/// What is known of a session's transcripts before it is merged.
#[derive(Clone, Copy)]
pub enum Transcripts<'a> {
    None,
    /// It has some, and has never been merged.
    New,
    /// If it has any, their rows are as at its last merge, but for these lines.
    Touched(&'a Lines),
}

pub struct Merger<'c> {
    connection: &'c Connection,
    writer: Writer<'c>,
    pricer: Pricer,
    /// The path and project of each pattern log met so far.
    logs: HashMap<FileId, (String, Option<String>)>,
}

impl<'c> Merger<'c> {
    pub fn new(connection: &'c Connection, pricer: Pricer, is_build: bool) -> Result<Self> {
        Ok(Self { connection, writer: Writer::new(connection, is_build)?, pricer, logs: HashMap::new() })
    }

    /// Writes the session's rows, or removes them if nothing describes it.
    pub fn merge(&mut self, id: &str, patterns: &mut [Stored], transcripts: Transcripts<'_>) -> Result<()> {
        patterns.iter().try_for_each(|pattern| self.meet(pattern.file))?;
        let log = |pattern: &Stored| &self.logs[&pattern.file];
        // Within one file, ids rise with the lines.
        patterns.sort_by(|a, b| (&a.time, log(a), a.id).cmp(&(&b.time, log(b), b.id)));
        let mut records: Vec<_> = patterns.iter().filter_map(|pattern| Some((pattern.read()?, log(pattern)))).collect();
        records.sort_by_key(|(record, _)| record.kind);
        let mut load =
            |touched| Loader { connection: self.connection, pricer: &mut self.pricer, session: id, touched }.load();
        let transcript = match transcripts {
            Transcripts::None => None,
            Transcripts::New => load(None)?,
            Transcripts::Touched(lines) => load(Some(lines))?,
        };
        if records.is_empty() && transcript.is_none() {
            return self.writer.remove(id);
        }

        let mut session = Session { id, ..Session::default() };
        for (record, (path, project)) in &records {
            session.add(record);
            (session.path, session.project) = (path, project.as_deref());
        }
        session.set_times(&records.iter().map(|(record, _)| record).collect::<Vec<_>>());
        if let Some(transcript) = &transcript {
            session.add_transcript(transcript);
        }
        session.set_files(records.iter().flat_map(|(record, _)| &record.files).map(|file| &**file));
        self.writer.write(&session)
    }

    pub fn finish(self) -> Result<()> {
        self.writer.finish()
    }

    fn meet(&mut self, file: FileId) -> Result<()> {
        if !self.logs.contains_key(&file) {
            let mut select = self.connection.prepare_cached("SELECT path, project FROM _files WHERE id = ?")?;
            self.logs.insert(file, select.query_row([file], |row| row.try_into())?);
        }
        Ok(())
    }
}

impl Stored {
    fn read(&self) -> Option<SessionRecord<'_>> {
        SessionRecord::read(&self.category, Json::checked(&self.data), || Time::parse(self.time.as_ref()?))
    }
}

impl<'a> Session<'a> {
    /// A resumed session is summarised again from its start, so counts are replaced and never added.
    fn add(&mut self, record: &'a SessionRecord<'_>) {
        self.source = record.source.as_deref().or(self.source);
        self.reason = record.reason.as_deref().or(self.reason);
        self.tier = record.tier.as_deref().or(self.tier);
        self.squashed_from = record.squashed_from.or(self.squashed_from);
        self.cwd = self.cwd.or(record.cwd.as_deref());
        self.counts = record.counts.or(self.counts);
        for skill in &record.skills {
            let uses = self.skills.entry(skill).or_default();
            if record.kind == SessionSource::SkillLoad {
                *uses.get_or_insert(0) += 1;
            }
        }
        self.tools.extend(record.tools.iter().map(|tool| (&**tool, None)));
        self.commands.extend(record.commands.iter().map(|command| (&**command, None)));
    }

    /// Times come from the best kind of record alone. Each summary covers one stretch of a session,
    /// and may have been written twice; each snapshot covers all of it so far.
    fn set_times(&mut self, records: &[&SessionRecord<'_>]) {
        let Some(last) = records.last() else { return };
        let best = || records.iter().filter(|record| record.kind == last.kind);
        self.start = best().filter_map(|record| record.start).min();
        self.end = best().filter_map(|record| record.end).max();
        if last.kind == SessionSource::Summary && records.len() > 1 {
            let mut seen = HashSet::new();
            let stretches = best().filter(|record| seen.insert((record.start, record.end, record.counts)));
            self.minutes = stretches.filter_map(|record| record.minutes).reduce(|sum, minutes| sum + minutes);
        }
        self.minutes = self.minutes.or_else(|| records.iter().rev().find_map(|record| record.minutes));
    }

    fn add_transcript(&mut self, transcript: &'a Transcript) {
        let tally = &transcript.fold.tally;
        self.transcript = Some(transcript);
        self.path = &transcript.path;
        self.project = transcript.folder.project.as_deref().or(self.project);
        self.cwd = transcript.folder.cwd.as_deref().or(self.cwd);
        self.counts = tally.counts(transcript.agent);
        if let Some((start, end)) = tally.span {
            (self.start, self.end) = (Some(start), Some(end));
            self.minutes = Some((end.minutes_since(start) * 100.0).round() / 100.0);
        }
        let counted = |uses: &'a Uses| uses.iter().map(|(name, uses)| (name.as_str(), Some(*uses.max(&1))));
        self.skills.extend(counted(&tally.skills));
        self.tools.extend(counted(&tally.tools));
        self.commands.extend(counted(&tally.programs));
    }

    /// What the transcript counted replaces what a summary only names.
    fn set_files(&mut self, summarised: impl Iterator<Item = &'a str>) {
        let base = Base { cwd: self.cwd, top: self.transcript.and_then(|transcript| transcript.folder.top.as_deref()) };
        let summarised = summarised.map(|file| (base.name(file).into(), (file, None)));
        let counted = self.transcript.into_iter().flat_map(|transcript| &transcript.fold.tally.files);
        let counted = counted.map(|(name, file)| (name.into(), (&*file.spelling, Some([file.reads, file.writes]))));
        self.files = summarised.collect();
        self.files.append(&mut counted.collect());
    }
}
