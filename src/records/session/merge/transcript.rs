//! What a session's transcripts say, gathered from their narrow rows. Copies are not counted, but do
//! describe: a fork has the folder and the first prompt of the conversation that it continues.

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::agents::{self, Agent, Fact, PassageKind, Tokens};
use crate::cache::batch::FileId;
use crate::formats::jsonl::Time;
use crate::records::session::tally::Tally;

/// The file that is named for the session comes first, and the sub-agents' last, as they started.
const FILES: &str = "
    SELECT t.file, f.path, f.project, t.agent, t.time
    FROM _threads t JOIN _files f ON f.id = t.file WHERE t.session_id = ?1
    ORDER BY t.agent_id IS NOT NULL, t.agent_id IS NULL AND instr(f.path, ?1) = 0, t.time, f.path";
const PASSAGES: &str = "
    SELECT id, kind, copy, position, time, is_error, tool, program FROM _passages
    WHERE session_id = ? AND file = ? AND kind <> 'summary' ORDER BY position, id";
const FACTS: &str = "SELECT kind, value, copy, time FROM _facts WHERE session_id = ? AND file = ? ORDER BY line, id";
const REPLIES: &str = "SELECT input, cached, cache_write, output FROM _replies WHERE session_id = ? AND NOT copy";
/// Summaries lie in any file. The one that reaches furthest into the conversation is the latest.
const SUMMARY: &str = "
    SELECT t.text FROM _passages s JOIN _passage_texts t USING (id) WHERE s.session_id = ? AND s.kind = 'summary'
    ORDER BY (SELECT max(position) FROM _passages leaf WHERE leaf.key = s.key AND leaf.role IS NOT NULL) DESC, s.ref DESC";

pub struct Transcript {
    pub path: String,
    pub agent: &'static dyn Agent,
    pub tally: Tally,
    pub title: Option<String>,
    pub first_prompt: Option<String>,
    pub project: Option<String>,
    pub settings: Settings,
}

/// A file's first folder and its repository, and its last branch and model.
#[derive(Default)]
pub struct Settings {
    pub cwd: Option<String>,
    project: Option<String>,
    pub branch: Option<String>,
    pub model: Option<String>,
}

struct File {
    id: FileId,
    path: String,
    project: Option<String>,
    agent: String,
    started: Option<i64>,
}

impl Transcript {
    /// Also numbers the session's messages across its files.
    pub fn load(connection: &Connection, session: &str) -> Result<Option<Self>> {
        let mut select = connection.prepare_cached(FILES)?;
        let files = select.query_map([session], |row| {
            let (id, path, project, agent, started) = row.try_into()?;
            Ok(File { id, path, project, agent, started })
        })?;
        let files: Vec<File> = files.collect::<Result<_, _>>()?;
        let Some(main) = files.first() else { return Ok(None) };
        let mut loader = Loader { connection, session, found: Found::default() };
        let mut settings = Settings::default();
        for file in &files {
            loader.passages(file.id)?;
            settings = settings.or(loader.facts(file.id)?);
        }
        loader.replies()?;

        let first_prompt = loader.text(loader.found.first_prompt)?;
        let title = loader.title()?.or(first_prompt.clone()).map(|title| shorten(&title));
        let Found { mut tally, span, .. } = loader.found;
        let times = span.iter().flat_map(|(first, last)| [first, last]).filter_map(|time| Time::parse(time));
        // A fork that has added nothing has no times of its own.
        let fallback = main.started.filter(|_| span.is_none()).and_then(Time::from_milliseconds);
        times.chain(fallback).for_each(|time| tally.time(time));
        let agent = agents::named(&main.agent).context("the cache names an unknown agent")?;
        let project = settings.project.take().or(main.project.clone());
        Ok(Some(Self { path: main.path.clone(), agent, tally, title, first_prompt, project, settings }))
    }
}

impl Settings {
    fn or(self, other: Self) -> Self {
        Self {
            cwd: self.cwd.or(other.cwd),
            project: self.project.or(other.project),
            branch: self.branch.or(other.branch),
            model: self.model.or(other.model),
        }
    }
}

struct Loader<'a> {
    connection: &'a Connection,
    session: &'a str,
    found: Found,
}

#[derive(Default)]
struct Found {
    tally: Tally,
    /// Kept as text, which sorts as times do, so that only two are parsed.
    span: Option<(String, String)>,
    /// The `seq` of the last message so far.
    seq: i64,
    first_prompt: Option<i64>,
    title: Option<(PassageKind, i64)>,
}

impl Loader<'_> {
    fn passages(&mut self, file: FileId) -> Result<()> {
        let mut select = self.connection.prepare_cached(PASSAGES)?;
        let mut rows = select.query(params![self.session, file])?;
        let (found, mut offset) = (&mut self.found, None);
        while let Some(row) = rows.next()? {
            let (id, copy, position): (i64, bool, i64) = (row.get(0)?, row.get(2)?, row.get(3)?);
            let Some(kind) = text(row, 1)?.and_then(PassageKind::from_name) else { continue };
            if kind == PassageKind::Prompt {
                found.first_prompt.get_or_insert(id);
            }
            if !kind.is_message() && found.title.is_none_or(|(best, _)| best <= kind) {
                found.title = Some((kind, id));
            }
            if kind.is_message() && !copy {
                found.seq = position + *offset.get_or_insert(found.seq + 1 - position);
                found.time(text(row, 4)?);
                found.tally.passage(kind, row.get(5)?, text(row, 6)?, text(row, 7)?);
            }
        }
        let sql = "UPDATE _threads SET seq_offset = ?1 WHERE file = ?2 AND session_id = ?3 AND seq_offset <> ?1";
        self.connection.prepare_cached(sql)?.execute(params![offset.unwrap_or_default(), file, self.session])?;
        Ok(())
    }

    fn facts(&mut self, file: FileId) -> Result<Settings> {
        let mut select = self.connection.prepare_cached(FACTS)?;
        let mut rows = select.query(params![self.session, file])?;
        let mut settings = Settings::default();
        while let Some(row) = rows.next()? {
            let value = text(row, 1)?.unwrap_or_default();
            match text(row, 0)?.and_then(Fact::from_name) {
                Some(Fact::Cwd) => _ = settings.cwd.get_or_insert(value.to_owned()),
                Some(Fact::Project) => _ = settings.project.get_or_insert(value.to_owned()),
                Some(Fact::Branch) => settings.branch = Some(value.to_owned()),
                Some(Fact::Model) => settings.model = Some(value.to_owned()),
                Some(fact) if !row.get::<_, bool>(2)? => {
                    self.found.time(text(row, 3)?);
                    self.found.tally.fact(fact, value);
                }
                _ => {}
            }
        }
        Ok(settings)
    }

    fn replies(&mut self) -> Result<()> {
        let mut select = self.connection.prepare_cached(REPLIES)?;
        let mut rows = select.query([self.session])?;
        while let Some(row) = rows.next()? {
            let tokens = match row.try_into()? {
                (Some(input), Some(cached), Some(cache_write), Some(output)) => {
                    Some(Tokens { input, cached, cache_write, output })
                }
                _ => None,
            };
            self.found.tally.reply(tokens);
        }
        Ok(())
    }

    fn title(&self) -> Result<Option<String>> {
        match self.found.title {
            Some((_, id)) => self.text(Some(id)),
            None => {
                Ok(self.connection.prepare_cached(SUMMARY)?.query_row([self.session], |row| row.get(0)).optional()?)
            }
        }
    }

    fn text(&self, passage: Option<i64>) -> Result<Option<String>> {
        let mut select = self.connection.prepare_cached("SELECT text FROM _passage_texts WHERE id = ?")?;
        Ok(select.query_row([passage], |row| row.get(0)).optional()?)
    }
}

impl Found {
    fn time(&mut self, time: Option<&str>) {
        let Some(time) = time else { return };
        let (first, last) = self.span.get_or_insert_with(|| (time.to_owned(), time.to_owned()));
        if time < first.as_str() {
            time.clone_into(first);
        } else if time > last.as_str() {
            time.clone_into(last);
        }
    }
}

fn text<'r>(row: &'r Row<'_>, column: usize) -> rusqlite::Result<Option<&'r str>> {
    Ok(row.get_ref(column)?.as_str_or_null()?)
}

/// One line of at most 120 characters.
fn shorten(title: &str) -> String {
    const MAX_LENGTH: usize = 120;
    let mut line = title.split_whitespace().take(MAX_LENGTH).collect::<Vec<_>>().join(" ");
    if line.chars().nth(MAX_LENGTH).is_some() {
        line = line.chars().take(MAX_LENGTH - 1).chain(['…']).collect();
    }
    line
}
