//! What a session's rows add up to, as far as they have been taken in. Copies are not counted, but do describe:
//! a fork has the folder and the first prompt of the conversation that it continues.

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::activity::Spans;
use super::edits::Edit;
use super::friction::{Finder, Friction};
use super::numbered::Numbered;
use super::part::{Event, File, Part, Passage, on_lines};
use super::timeline::{Role, Step, Timeline};
use super::title::Titles;
use super::turns::Turns;
use crate::agents::{Agent, Fact, Failure, PassageKind};
use crate::cache::batch::FileId;
use crate::cache::shapes::Shapes;
use crate::formats::jsonl::Time;
use crate::records::session::cost::Quarters;
use crate::records::session::folders::Folder;
use crate::records::session::paths::Base;
use crate::records::session::runs::{Run, Runs};
use crate::records::session::tally::Tally;

#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    /// In the order of [`File::all`].
    pub files: Vec<FileProgress>,
    /// The first file that names a folder, if possible one that was found, and the key of that folder after any move.
    pub home: Option<(usize, String)>,
    pub timeline: Timeline,
    pub tally: Tally,
    pub usage: Quarters,
    pub spans: Spans,
    pub turns: Turns,
    pub edits: Numbered<Edit>,
    pub friction: Friction,
    pub runs: Runs,
    pub is_undated: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct FileProgress {
    pub id: FileId,
    pub role: Role,
    /// The rows before this line have been taken in. The last passage among them has this position.
    pub line: u32,
    pub position: i64,
    /// The version of the file in which no row comes after those.
    pub whole_version: Option<i64>,
    /// The positions of its first and its last message that is no copy.
    pub own_positions: Option<(i64, i64)>,
    pub first_prompt: Option<i64>,
    pub titles: Titles,
    /// The key of its folder, after any move, and its last branch and model.
    pub folder: Option<String>,
    pub branch: Option<String>,
    pub model: Option<String>,
}

impl Progress {
    /// Says how each file takes part, now that it has these further rows. It gives `false` if that puts rows which
    /// were taken in already in another light.
    pub fn prepare(&mut self, connection: &Connection, files: &[File], parts: &[Part]) -> Result<bool> {
        let (is_new, known) = (self.files.is_empty(), self.files.len());
        self.files.extend(files[known..].iter().map(|file| FileProgress { id: file.id, ..FileProgress::default() }));
        let (mut home, mut is_found, mut holds) = (None, false, true);
        for (index, ((progress, file), part)) in self.files.iter_mut().zip(files).zip(parts).enumerate() {
            let role = match progress.own_positions {
                _ if file.is_sub_agent => Role::SubAgent,
                None if index > 0 && !part.has_own_message() => Role::Echo,
                _ => Role::Main,
            };
            holds &= std::mem::replace(&mut progress.role, role) == role || index >= known;
            if !is_found && let Some(key) = part.events.iter().fold(progress.folder.as_deref(), folder_after) {
                is_found = Folder::load(connection, key)?.cwd.is_some();
                home = home.filter(|_| !is_found).or_else(|| Some((index, key.to_owned())));
            }
        }
        holds &= is_new || home == self.home;
        self.home = home;
        Ok(holds)
    }

    /// Takes in each file's rows before its line in `ends`. `steps` are theirs.
    pub fn advance(
        &mut self,
        connection: &Connection,
        agent: &dyn Agent,
        (parts, ends): (&[Part], &[u32]),
        steps: &[Step<'_>],
    ) -> Result<()> {
        let mut shapes = Shapes::new(connection);
        for (index, (part, &end)) in parts.iter().zip(ends).enumerate() {
            let lines = std::mem::replace(&mut self.files[index].line, end)..end;
            for passage in on_lines(&part.passages, &lines, |passage| passage.line) {
                self.add_to_runs(&mut shapes, self.files[index].id, passage)?;
                self.add_passage(index, passage);
            }
            self.add_events(connection, agent, index, on_lines(&part.events, &lines, |event| event.line))?;
            for request in on_lines(&part.requests, &lines, |request| request.line) {
                self.tally.replies += i64::from(!request.is_auxiliary);
                self.usage.add(request);
            }
        }
        let mut finder = Finder { connection, agent, found: &mut self.friction };
        for step in steps {
            self.timeline.take(step);
            self.turns.take(step);
            finder.take(step)?;
        }
        Ok(())
    }

    pub fn add_to_runs(&mut self, shapes: &mut Shapes<'_>, file: FileId, passage: &Passage) -> Result<()> {
        let Passage { id, is_copy, time, .. } = *passage;
        if !passage.is_superseded {
            let words = if is_copy { 0 } else { shapes.of(id)?.words() };
            self.runs.add(
                Run { first: id, last: id, file, is_copy, has_time: time.is_some() },
                words,
                time.and_then(at_second),
            );
        }
        Ok(())
    }

    pub fn add_time(&mut self, second: i64) {
        self.spans.add(second);
        at_second(second).into_iter().for_each(|time| self.tally.time(time));
    }

    fn add_passage(&mut self, index: usize, passage: &Passage) {
        let (file, Passage { id, kind, position, time, failure, .. }) = (&mut self.files[index], passage);
        file.position = *position;
        file.titles.add(passage);
        if *kind == PassageKind::Prompt {
            file.first_prompt.get_or_insert(*id);
        }
        if passage.is_own_message() {
            file.own_positions = Some((file.own_positions.map_or(*position, |(first, _)| first), *position));
            time.iter().for_each(|&second| self.add_time(second));
            let is_error = *failure == Some(Failure::Error);
            self.tally.passage(*kind, is_error, passage.tool.as_deref(), passage.program.as_deref());
        }
    }

    fn add_events(&mut self, connection: &Connection, agent: &dyn Agent, index: usize, events: &[Event]) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        let file = &mut self.files[index];
        let load = |key: Option<&str>| key.map(|key| Folder::load(connection, key)).transpose();
        let home = load(self.home.as_ref().filter(|(first, _)| *first != index).map(|(_, key)| key.as_str()))?;
        let mut own = load(file.folder.as_deref())?;
        for event @ Event { fact, value, .. } in events {
            match fact {
                Fact::Cwd | Fact::FolderKey | Fact::Moved => {
                    if folder_after(file.folder.as_deref(), event) != file.folder.as_deref() {
                        (file.folder, own) = (Some(value.clone()), load(Some(value))?);
                    }
                }
                Fact::Branch => file.branch = Some(value.clone()),
                Fact::Model => file.model = Some(value.clone()),
                Fact::Undated => self.is_undated = true,
                Fact::Checkpoint | Fact::Origin | Fact::Alias | Fact::WorkingFolder => {}
                _ if event.is_copy => {}
                _ => {
                    event.time.and_then(at_second).into_iter().for_each(|time| self.tally.time(time));
                    let base = base(own.as_ref().filter(|own| own.cwd.is_some()), home.as_ref());
                    self.tally.fact(*fact, value, base);
                    if *fact == Fact::Write {
                        self.edits.extend(Edit::of_write(connection, agent, event.id, base.name(value))?);
                    }
                }
            }
        }
        Ok(())
    }
}

/// A file is in the first folder that it names, until it says that it has moved.
fn folder_after<'a>(folder: Option<&'a str>, event: &'a Event) -> Option<&'a str> {
    match event.fact {
        Fact::Cwd | Fact::FolderKey => folder.or(Some(&event.value)),
        Fact::Moved => Some(&event.value),
        _ => folder,
    }
}

/// A sub-agent's paths start at its own folder. Unless that is in a clone or worktree of its own, they are named
/// from the same top as its session's.
fn base<'a>(own: Option<&'a Folder>, session: Option<&'a Folder>) -> Base<'a> {
    let cwd = own.or(session).and_then(|folder| folder.cwd.as_deref());
    let [own_top, session_top] = [own, session].map(|folder| folder.and_then(|folder| folder.top.as_deref()));
    let is_below_session = |top: &&str| own_top.is_none_or(|own| own.starts_with(top) && !own.contains("worktrees"));
    Base { cwd, top: session_top.filter(is_below_session).or(own_top) }
}

pub fn at_second(second: i64) -> Option<Time> {
    Time::from_milliseconds(second.saturating_mul(1000))
}
