//! What a session's transcripts say: their rows go through the fold, from a checkpoint if there is one.

use std::ops::Range;

use anyhow::{Context, Result};
use rusqlite::{Connection, params};

use super::checkpoint::Checkpoint;
use super::files::File;
use super::input::{self, CacheSource};
use super::title::{self, TitleFile};
use crate::agents::{self, Agent};
use crate::cache::batch::FileId;
use crate::cache::shapes::Shapes;
use crate::formats::jsonl::Time;
use crate::records::session::cost::Pricer;
use crate::records::session::folders::Folder;
use crate::records::session::kept;
use crate::records::session::runs::Runs;
use crate::records::session::touched::Lines;
use crate::session::{Cut, FileRows, Fold, Titles};

/// A build saves a checkpoint only for the sessions that would be slow to fold again, since few will ever grow. One
/// that has grown is likely to go on, and its checkpoint is moved whenever that spares this many rows.
const MIN_ROWS_IN_A_BUILD: usize = 1000;
const MIN_ROWS_IN_A_REFRESH: usize = 24;

pub struct Transcript {
    pub path: String,
    pub agent: &'static dyn Agent,
    pub title: Option<String>,
    pub first_prompt: Option<String>,
    pub folder: Folder,
    pub branch: Option<String>,
    pub model: Option<String>,
    pub fold: Fold,
    /// The files that the fold knows by their index.
    pub files: Vec<FileId>,
    pub runs: Runs,
}

/// Gathers one session.
pub struct Loader<'a> {
    pub connection: &'a Connection,
    pub pricer: &'a mut Pricer,
    pub session: &'a str,
    /// Where its rows have changed. A build has none.
    pub touched: Option<&'a Lines>,
}

impl Loader<'_> {
    /// Also numbers the session's messages across its files.
    pub fn load(mut self) -> Result<Option<Transcript>> {
        let Self { connection, session, .. } = self;
        let files = File::all(connection, session)?;
        let Some(main) = files.first() else { return Checkpoint::forget(connection, session).map(|()| None) };
        let agent = agents::named(&main.agent).context("the cache names an unknown agent")?;
        let Checkpoint { mut fold, mut runs, .. } = self.fold_all(&files, agent)?;
        fold.finish();
        if fold.is_undated && fold.spans.all().is_empty() {
            fold.add_time(main.modified);
        }
        // A fork that has added nothing has no times of its own.
        fold.tally.span = fold.tally.span.or(main.started.and_then(Time::from_milliseconds).map(|time| (time, time)));
        self.number_messages(&files, &fold)?;

        let own = files.iter().zip(&fold.files);
        let mut titles: Vec<_> = own.map(|(file, read)| TitleFile::with_thread(file, read.titles)).collect();
        titles.extend(self.read_other_files(&files, &mut runs)?);
        let first_prompt = title::text(connection, fold.files.iter().find_map(|file| file.first_prompt))?;
        let folder = match &fold.home {
            Some((_, key)) => Folder::load(connection, key)?,
            None => Folder { project: main.project.clone(), ..Folder::default() },
        };
        let folder = folder.in_repository(fold.remote.as_deref(), fold.shipped.own_url.as_deref());
        Ok(Some(Transcript {
            path: kept::newest_version(connection, main.id, session)?,
            agent,
            title: title::choose(connection, session, titles, first_prompt.as_deref())?,
            first_prompt,
            folder,
            branch: fold.last_branch().map(str::to_owned),
            model: fold.files.iter().find_map(|file| file.model.clone()),
            fold,
            files: files.iter().map(|file| file.id).collect(),
            runs,
        }))
    }

    fn fold_all(&mut self, files: &[File], agent: &dyn Agent) -> Result<Checkpoint> {
        let is_repriced = self.pricer.settle(self.connection, self.session)?;
        if let Some(touched) = self.touched {
            if !is_repriced
                && let Some(saved) = Checkpoint::load(self.connection, self.session, files, touched)?
                && let Some(folded) = self.fold_rest(files, agent, saved)?
            {
                return Ok(folded);
            }
            Checkpoint::forget(self.connection, self.session)?;
        }
        self.fold_rest(files, agent, Checkpoint::default())?.context("a session cannot be folded from its start")
    }

    /// Folds the rows after a checkpoint, and saves a later one on the way. `None` if they cannot follow on it.
    fn fold_rest(&mut self, files: &[File], agent: &dyn Agent, mut state: Checkpoint) -> Result<Option<Checkpoint>> {
        let (connection, source) = (self.connection, CacheSource(self.connection));
        let mut rows = Vec::new();
        for (index, file) in files.iter().enumerate() {
            let start = state.fold.files.get(index).map_or((0, 0), |read| (read.line, read.position));
            rows.push(if state.has_all_of(index, file) {
                FileRows { is_sub_agent: file.is_sub_agent, end: start.0, ..FileRows::default() }
            } else {
                input::rows(connection, self.pricer, self.session, file, start)?
            });
        }
        let Some(plan) = state.fold.plan(&rows, &source)? else { return Ok(None) };
        let mut shapes = Shapes::new(connection);
        let mut advance = |state: &mut Checkpoint, from: &Cut, to: &Cut| {
            for (index, file) in files.iter().enumerate() {
                let lines: Range<u32> = from.lines[index]..to.lines[index];
                state.runs.add_all(&mut shapes, file.id, rows[index].passages_on(&lines))?;
            }
            state.fold.advance(&plan, (from, to), agent, &source)
        };

        let min_rows = if self.touched.is_some() { MIN_ROWS_IN_A_REFRESH } else { MIN_ROWS_IN_A_BUILD };
        let main_files = (0..files.len()).filter(|&index| !files[index].is_sub_agent);
        let in_use = main_files.max_by_key(|&index| files[index].modified);
        let mut reached = plan.start();
        if let Some(cut) = plan.checkpoint(in_use, min_rows, agent.keeps_results()) {
            advance(&mut state, &reached, &cut)?;
            let version =
                |index: usize| if cut.lines[index] >= rows[index].end { Some(files[index].version) } else { None };
            state.files = files.iter().enumerate().map(|(index, file)| (file.id, version(index))).collect();
            state.save(connection, self.session)?;
            reached = cut;
        }
        advance(&mut state, &reached, &plan.end())?;
        Ok(Some(state))
    }

    /// A session's titles and summaries can lie in files where it has no thread.
    fn read_other_files(&self, files: &[File], runs: &mut Runs) -> Result<Vec<TitleFile>> {
        let next = "SELECT min(file) FROM _passages WHERE session_id = ? AND file > ?";
        let mut next = self.connection.prepare_cached(next)?;
        let own: foldhash::HashSet<FileId> = files.iter().map(|file| file.id).collect();
        let (mut shapes, mut others, mut last) = (Shapes::new(self.connection), Vec::new(), 0);
        while let Some(file) = next.query_row(params![self.session, last], |row| row.get(0))? {
            last = file;
            if own.contains(&file) {
                continue;
            }
            let (passages, mut titles) =
                (input::passages(self.connection, self.session, file, (0, 0))?, Titles::default());
            runs.add_all(&mut shapes, file, &passages)?;
            passages.iter().for_each(|passage| titles.add(passage));
            others.push(TitleFile::without_thread(file, titles));
        }
        Ok(others)
    }

    fn number_messages(&self, files: &[File], fold: &Fold) -> Result<()> {
        let mut seq = 0;
        for (file, read) in files.iter().zip(&fold.files) {
            let offset = read.own_positions.map_or(0, |(first, _)| seq + 1 - first);
            seq = read.own_positions.map_or(seq, |(_, last)| last + offset);
            if offset != file.seq_offset {
                let update = "UPDATE _threads SET seq_offset = ? WHERE file = ? AND session_id = ?";
                self.connection.prepare_cached(update)?.execute(params![offset, file.id, self.session])?;
            }
        }
        Ok(())
    }
}
