//! What a session's transcripts say, gathered from their narrow rows.

use anyhow::{Context, Result};
use rusqlite::{Connection, params};

use super::bookmark;
use super::part::{self, File, Part};
use super::progress::{FileProgress, Progress};
use super::timeline::Role;
use super::title::{self, TitleFile, Titles};
use crate::agents::{self, Agent};
use crate::cache::batch::FileId;
use crate::cache::shapes::Shapes;
use crate::formats::jsonl::Time;
use crate::records::session::cost::Pricer;
use crate::records::session::folders::Folder;
use crate::records::session::touched::Lines;

/// A build bookmarks only the sessions that would be slow to merge again, since few will ever grow. One that has
/// grown is likely to go on, and its bookmark is moved whenever that spares this many steps.
const MIN_STEPS_IN_A_BUILD: usize = 1000;
const MIN_STEPS_IN_A_REFRESH: usize = 16;

pub struct Transcript {
    pub path: String,
    pub agent: &'static dyn Agent,
    pub title: Option<String>,
    pub first_prompt: Option<String>,
    pub folder: Folder,
    pub branch: Option<String>,
    pub model: Option<String>,
    pub found: Progress,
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
        let Some(main) = files.first() else { return bookmark::forget(connection, session).map(|()| None) };
        let agent = agents::named(&main.agent).context("the cache names an unknown agent")?;
        let mut found = self.take_in_all(&files, agent)?;
        found.turns.finish();
        found.friction.finish();
        if found.is_undated && found.spans.all().is_empty() {
            found.add_time(main.modified);
        }
        // A fork that has added nothing has no times of its own.
        found.tally.span = found.tally.span.or(main.started.and_then(Time::from_milliseconds).map(|time| (time, time)));
        self.number_messages(&files, &found.files)?;

        let own = files.iter().zip(&found.files);
        let mut titles: Vec<_> = own.map(|(file, read)| TitleFile::with_thread(file, read.titles)).collect();
        titles.extend(self.take_in_other_files(&files, &mut found)?);
        let first_prompt = title::text(connection, found.files.iter().find_map(|file| file.first_prompt))?;
        let folder = match &found.home {
            Some((_, key)) => Folder::load(connection, key)?,
            None => Folder { project: main.project.clone(), ..Folder::default() },
        };
        Ok(Some(Transcript {
            path: main.path.clone(),
            agent,
            title: title::choose(connection, session, titles, first_prompt.as_deref())?,
            first_prompt,
            folder,
            branch: found.files.iter().find_map(|file| file.branch.clone()),
            model: found.files.iter().find_map(|file| file.model.clone()),
            found,
        }))
    }

    fn take_in_all(&mut self, files: &[File], agent: &dyn Agent) -> Result<Progress> {
        if let Some(touched) = self.touched {
            if let Some(saved) = bookmark::load(self.connection, self.session, files, touched)?
                && let Some(progress) = self.take_in_rest(files, agent, saved)?
            {
                return Ok(progress);
            }
            bookmark::forget(self.connection, self.session)?;
        }
        self.take_in_rest(files, agent, Progress::default())?.context("a session cannot be merged from its start")
    }

    /// `None` if the rest does not simply follow on what has been taken in.
    fn take_in_rest(&mut self, files: &[File], agent: &dyn Agent, mut progress: Progress) -> Result<Option<Progress>> {
        let connection = self.connection;
        let mut parts = Vec::new();
        for (index, file) in files.iter().enumerate() {
            let read = progress.files.get(index);
            let start = read.map_or((0, 0), |read| (read.line, read.position));
            parts.push(if read.is_some_and(|read| read.whole_version == Some(file.version)) {
                Part::default()
            } else {
                Part::load(connection, self.pricer, self.session, file.id, start)?
            });
        }
        let is_consistent = progress.prepare(connection, files, &parts)?;
        let roles: Vec<_> = progress.files.iter().map(|file| file.role).collect();
        let steps = progress.timeline.steps(&parts, &roles);
        if !is_consistent || !progress.timeline.leads_to(&steps) {
            return Ok(None);
        }
        let min_steps = if self.touched.is_some() { MIN_STEPS_IN_A_REFRESH } else { MIN_STEPS_IN_A_BUILD };
        // The copies in further files are no steps, but a bookmark spares reading them too.
        let further = parts.iter().zip(&roles).filter(|(_, role)| **role != Role::Main);
        let copies = further.flat_map(|(part, _)| &part.passages).filter(|passage| passage.is_copy).count();
        let place = bookmark::place(connection, files, &steps, min_steps.saturating_sub(copies))?;
        let (before, after) = steps.split_at(place.as_ref().map_or(0, |place| place.steps));
        if let Some(place) = place {
            progress.advance(connection, agent, (&parts, &place.lines), before)?;
            bookmark::save(connection, self.session, files, &mut progress)?;
        }
        progress.advance(connection, agent, (&parts, &vec![u32::MAX; files.len()]), after)?;
        Ok(Some(progress))
    }

    /// A session's titles and summaries can lie in files where it has no thread.
    fn take_in_other_files(&self, files: &[File], found: &mut Progress) -> Result<Vec<TitleFile>> {
        let next = "SELECT min(file) FROM _passages WHERE session_id = ? AND file > ?";
        let mut next = self.connection.prepare_cached(next)?;
        let own: foldhash::HashSet<FileId> = files.iter().map(|file| file.id).collect();
        let (mut shapes, mut others, mut last) = (Shapes::new(self.connection), Vec::new(), 0);
        while let Some(file) = next.query_row(params![self.session, last], |row| row.get(0))? {
            last = file;
            if own.contains(&file) {
                continue;
            }
            let mut titles = Titles::default();
            for passage in part::passages(self.connection, self.session, file, (0, 0))? {
                found.add_to_runs(&mut shapes, file, &passage)?;
                titles.add(&passage);
            }
            others.push(TitleFile::without_thread(self.connection, file, titles)?);
        }
        Ok(others)
    }

    fn number_messages(&self, files: &[File], read: &[FileProgress]) -> Result<()> {
        let mut seq = 0;
        for (file, read) in files.iter().zip(read) {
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
