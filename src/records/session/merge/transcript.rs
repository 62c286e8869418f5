//! What a session's transcripts say, gathered from their narrow rows. Copies are not counted, but do
//! describe: a fork has the folder and the first prompt of the conversation that it continues.

use anyhow::{Context, Result};
use foldhash::HashSet;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::activity::{self, Span};
use super::edits::Write;
use super::friction::{Friction, Timeline};
use super::title::title;
use super::turns::{Turn, Turns};
use crate::agents::{self, Agent, Fact, Failure, PassageKind};
use crate::cache::batch::FileId;
use crate::formats::jsonl::Time;
use crate::records::session::folders::Folder;
use crate::records::session::paths::Base;
use crate::records::session::tally::Tally;
use crate::rules::correction::Cue;

pub struct Transcript {
    pub path: String,
    pub agent: &'static dyn Agent,
    pub tally: Tally,
    /// Input, cached input, cache writes and output.
    pub tokens: [Option<i64>; 4],
    /// In dollars, and the requests that it leaves out for lack of a price.
    pub cost: Option<f64>,
    pub unpriced_requests: Option<i64>,
    pub title: Option<String>,
    pub first_prompt: Option<String>,
    pub folder: Folder,
    pub branch: Option<String>,
    pub model: Option<String>,
    pub spans: Vec<Span>,
    pub turns: Vec<Turn>,
    pub writes: Vec<Write>,
    pub friction: Friction,
}

/// A message. Times are seconds since 1970.
pub struct Message {
    pub id: i64,
    pub kind: PassageKind,
    pub line: u32,
    pub time: Option<i64>,
    /// It is not a sub-agent's.
    pub is_main: bool,
    pub failure: Option<Failure>,
    pub cue: Option<Cue>,
}

/// A fact that is no copy, and that matters for its place among the messages.
pub struct Event {
    pub fact: Fact,
    pub value: String,
    pub line: u32,
}

pub struct File {
    pub id: FileId,
    pub path: String,
    project: Option<String>,
    pub agent: String,
    started: Option<i64>,
    pub is_sub_agent: bool,
    modified: i64,
}

impl File {
    /// A session's files, in the order in which its turns are numbered.
    pub fn all(connection: &Connection, session: &str) -> Result<Vec<Self>> {
        let mut select = connection.prepare_cached(include_str!("sql/files.sql"))?;
        let files = select.query_map([session], |row| {
            let (id, path, project, agent, started, is_sub_agent, modified) = row.try_into()?;
            Ok(Self { id, path, project, agent, started, is_sub_agent, modified })
        })?;
        Ok(files.collect::<Result<_, _>>()?)
    }
}

/// A file's folder, after any move, and its last branch and model.
#[derive(Default)]
struct Settings {
    folder: Option<Folder>,
    branch: Option<String>,
    model: Option<String>,
}

impl Transcript {
    /// Also numbers the session's messages across its files.
    pub fn load(connection: &Connection, session: &str) -> Result<Option<Self>> {
        let files = File::all(connection, session)?;
        let Some(main) = files.first() else { return Ok(None) };
        let mut found = Found::default();
        files.iter().try_for_each(|file| found.add_file(connection, session, file))?;

        let Found { mut tally, settings, mut times, turns, writes, timeline, first_prompt, is_undated, .. } = found;
        if is_undated && times.is_empty() {
            times.push(main.modified);
        }
        times.iter().filter_map(|&second| at_second(second)).for_each(|time| tally.time(time));
        // A fork that has added nothing has no times of its own.
        tally.span = tally.span.or(main.started.and_then(Time::from_milliseconds).map(|time| (time, time)));
        let (replies, input, cached, cache_write, output, cost, unpriced_requests) =
            connection.prepare_cached(include_str!("sql/usage.sql"))?.query_row([session], |row| row.try_into())?;
        tally.replies = replies;
        let mut text = connection.prepare_cached("SELECT text FROM _passage_texts WHERE id = ?")?;
        let first_prompt: Option<String> = text.query_row([first_prompt], |row| row.get(0)).optional()?.flatten();
        let folder = settings.folder.unwrap_or(Folder { project: main.project.clone(), ..Folder::default() });
        let agent = agents::named(&main.agent).context("the cache names an unknown agent")?;
        Ok(Some(Self {
            path: main.path.clone(),
            agent,
            tally,
            tokens: [input, cached, cache_write, output],
            cost,
            unpriced_requests,
            title: title(connection, session, first_prompt.as_deref())?,
            first_prompt,
            folder,
            branch: settings.branch,
            model: settings.model,
            spans: activity::spans(times),
            turns: turns.all,
            writes,
            friction: Friction::find(connection, agent, timeline)?,
        }))
    }
}

/// What the files so far have shown.
#[derive(Default)]
struct Found {
    tally: Tally,
    /// Each as the first file that has it says.
    settings: Settings,
    /// When each message was written.
    times: Vec<i64>,
    turns: Turns,
    writes: Vec<Write>,
    timeline: Timeline,
    /// The `seq` of the last message.
    seq: i64,
    first_prompt: Option<i64>,
    is_undated: bool,
}

impl Found {
    fn add_file(&mut self, connection: &Connection, session: &str, file: &File) -> Result<()> {
        let messages = self.add_messages(connection, session, file.id)?;
        let events = self.add_facts(connection, session, file.id)?;
        self.timeline.end_file(file.is_sub_agent);
        if file.is_sub_agent {
            self.turns.add_sub_agent_file(&messages);
        } else {
            self.turns.add_main_file(&messages, &events);
        }
        Ok(())
    }

    fn add_messages(&mut self, connection: &Connection, session: &str, file: FileId) -> Result<Vec<Message>> {
        let mut select = connection.prepare_cached(include_str!("sql/messages.sql"))?;
        let mut rows = select.query(params![session, file])?;
        let (mut messages, mut offset) = (Vec::new(), None);
        while let Some(row) = rows.next()? {
            let (id, is_copy, position): (i64, bool, i64) = (row.get(0)?, row.get(2)?, row.get(3)?);
            let Some(kind) = text(row, 1)?.and_then(PassageKind::from_name) else { continue };
            if kind == PassageKind::Prompt {
                self.first_prompt.get_or_insert(id);
            }
            let failure = text(row, 7)?.and_then(Failure::from_name);
            let cue = text(row, 10)?.and_then(Cue::from_name);
            let message =
                Message { id, kind, line: row.get(4)?, time: row.get(5)?, is_main: row.get(6)?, failure, cue };
            self.timeline.add_message(&message, is_copy);
            if is_copy {
                continue;
            }
            self.seq = position + *offset.get_or_insert(self.seq + 1 - position);
            self.times.extend(message.time);
            self.tally.passage(kind, failure == Some(Failure::Error), text(row, 8)?, text(row, 9)?);
            messages.push(message);
        }
        let sql = "UPDATE _threads SET seq_offset = ?1 WHERE file = ?2 AND session_id = ?3 AND seq_offset <> ?1";
        connection.prepare_cached(sql)?.execute(params![offset.unwrap_or_default(), file, session])?;
        Ok(messages)
    }

    fn add_facts(&mut self, connection: &Connection, session: &str, file: FileId) -> Result<Vec<Event>> {
        let mut select = connection.prepare_cached(include_str!("sql/facts.sql"))?;
        let mut rows = select.query(params![session, file])?;
        let (mut own, mut events, mut effects) = (Settings::default(), Vec::new(), HashSet::default());
        while let Some(row) = rows.next()? {
            let Some(fact) = text(row, 0)?.and_then(Fact::from_name) else { continue };
            let (value, is_copy) = (text(row, 1)?.unwrap_or_default(), row.get::<_, bool>(2)?);
            match fact {
                Fact::Cwd | Fact::FolderKey if own.folder.is_some() => {}
                Fact::Cwd | Fact::FolderKey | Fact::Moved => own.folder = Some(Folder::load(connection, value)?),
                Fact::Branch => own.branch = Some(value.to_owned()),
                Fact::Model => own.model = Some(value.to_owned()),
                Fact::Undated => self.is_undated = true,
                Fact::Checkpoint => events.push(Event { fact, value: value.to_owned(), line: row.get(3)? }),
                Fact::Origin | Fact::Alias => {}
                _ if is_copy => self.timeline.add_fact(fact, value, row.get(6)?, row.get(3)?, row.get(4)?, true),
                // Two records can tell of the same effect of one call.
                _ if text(row, 5)?.is_some_and(|call| !effects.insert((fact, call.to_owned(), value.to_owned()))) => {}
                _ => {
                    row.get::<_, Option<i64>>(4)?
                        .and_then(at_second)
                        .into_iter()
                        .for_each(|time| self.tally.time(time));
                    let base = base(own.folder.as_ref(), self.settings.folder.as_ref());
                    self.tally.fact(fact, value, base);
                    self.timeline.add_fact(fact, value, row.get(6)?, row.get(3)?, row.get(4)?, false);
                    if fact == Fact::Write {
                        self.writes.push(Write { fact: row.get(6)?, file: base.name(value) });
                    }
                }
            }
        }
        let known = &mut self.settings;
        known.folder = known.folder.take().or(own.folder);
        known.branch = known.branch.take().or(own.branch);
        known.model = known.model.take().or(own.model);
        Ok(events)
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

fn text<'r>(row: &'r Row<'_>, column: usize) -> rusqlite::Result<Option<&'r str>> {
    Ok(row.get_ref(column)?.as_str_or_null()?)
}
