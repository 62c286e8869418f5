//! A merged session as rows of the public tables.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::activity::{self, Span};
use super::edits::Edit;
use super::merger::Session;
use super::progress::{Progress, at_second};
use super::table::{Table, table};
use super::turns::Turn;
use crate::cache::batch::{Batch, Cell, row};
use crate::formats::jsonl::Time;
use crate::formats::skill_key;

const SKILLS: Table = table!("session_skills", "session_id", "skill", "skill_key", "uses");
const USAGE: Table = table!(
    "_session_usage",
    "session_id",
    "time",
    "model",
    "cost_source",
    "requests",
    "input",
    "cached",
    "cache_write",
    "output",
    "cost"
);
const FILES: Table = table!("_session_files", "session", "file", "spelling", "reads", "writes");
const TOOLS: Table = table!("_session_tools", "session", "tool", "uses");
const COMMANDS: Table = table!("_session_commands", "session", "command", "uses");
const SPANS: Table = table!(
    "_spans",
    "session_id",
    "last_active_at",
    "started_at",
    "ended_at",
    "previous_active_at",
    "agent",
    "project"
);
const REWINDS: Table = table!("_rewinds", "session", "first", "last");

/// In the order of [`stored_counts`].
const DELETE_NUMBERED: [&str; 4] = [
    "DELETE FROM _turns WHERE session = ? AND number > ?",
    "DELETE FROM _edits WHERE session = ? AND number > ?",
    "DELETE FROM _friction WHERE session = ? AND number > ?",
    "DELETE FROM _skill_uses WHERE session = ? AND number > ?",
];

const INSERT_SESSION: &str = include_str!("sql/insert_session.sql");
const INSERT_TURN: &str = "INSERT INTO _turns (session, number, prompt, reply, tool_calls, errors, active_minutes) VALUES (?, ?, ?, ?, ?, ?, ?)";
const INSERT_EDIT: &str = "INSERT INTO _edits (session, number, fact, change, file) VALUES (?, ?, ?, ?, ?)";

/// Rows are held back until they weigh this much, and then written table by table.
const BATCH_BYTES: usize = 1 << 20;

pub struct Writer<'c> {
    rows: Rows<'c>,
    /// No session has rows yet.
    is_build: bool,
    /// The highest key of `_sessions`.
    last: i64,
    /// Thousands of sessions use the same few skills.
    skill_keys: HashMap<String, Option<String>>,
}

struct Rows<'c> {
    connection: &'c Connection,
    batch: Batch,
    /// The session that is being written has rows already.
    is_known: bool,
}

impl<'c> Writer<'c> {
    pub fn new(connection: &'c Connection, is_build: bool) -> Result<Self> {
        let last = connection.query_row("SELECT coalesce(max(id), 0) FROM _sessions", [], |row| row.get(0))?;
        let rows = Rows { connection, batch: Batch::default(), is_known: false };
        Ok(Self { rows, is_build, last, skill_keys: HashMap::new() })
    }

    /// Makes the tables hold this session, and nothing else under its id.
    pub fn write(&mut self, session: &Session<'_>) -> Result<()> {
        let found = session.transcript.map(|transcript| &transcript.found);
        let known = self.make_room(session.id, found)?;
        self.last += i64::from(known.is_none());
        self.rows.is_known = known.is_some();
        let number = known.unwrap_or(self.last);
        self.add_session(number, session);
        self.put_names(number, session)?;
        self.put_times(number, session)?;
        let batch = &mut self.rows.batch;
        if let Some(found) = found {
            for (nth, Turn { prompt, reply, tool_calls, errors, spans }) in found.turns.ended.fresh() {
                row!(batch, INSERT_TURN, number, nth, *prompt, *reply, *tool_calls, *errors, spans.minutes());
            }
            for (nth, Edit { fact, change, file }) in found.edits.fresh() {
                row!(batch, INSERT_EDIT, number, nth, *fact, *change, file);
            }
            found.friction.add_rows(number, batch);
            found.runs.add_row(session.id, batch);
        }
        if batch.weight() > BATCH_BYTES {
            std::mem::take(batch).write(self.rows.connection, 0)?;
        }
        Ok(())
    }

    /// Deletes the rows of a session that nothing describes any more.
    pub fn remove(&self, id: &str) -> Result<()> {
        let Some(number) = self.make_room(id, None)? else { return Ok(()) };
        for table in [SKILLS, USAGE, SPANS] {
            self.rows.connection.prepare_cached(table.delete_all)?.execute([id])?;
        }
        for table in [FILES, TOOLS, COMMANDS, REWINDS] {
            self.rows.connection.prepare_cached(table.delete_all)?.execute([number])?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.rows.batch.write(self.rows.connection, 0)?)
    }

    /// Deletes the rows that are always written anew, and gives the session's key if it has one.
    fn make_room(&self, id: &str, found: Option<&Progress>) -> Result<Option<i64>> {
        if self.is_build {
            return Ok(None);
        }
        let connection = self.rows.connection;
        let mut select = connection.prepare_cached("SELECT id FROM _sessions WHERE session_id = ?")?;
        let Some(number) = select.query_row([id], |row| row.get(0)).optional()? else { return Ok(None) };
        connection.prepare_cached("DELETE FROM _sessions WHERE id = ?")?.execute([number])?;
        connection.prepare_cached("DELETE FROM _session_runs WHERE session_id = ?")?.execute([id])?;
        for (sql, kept) in DELETE_NUMBERED.iter().zip(found.map_or([0; 4], stored_counts)) {
            connection.prepare_cached(sql)?.execute(params![number, kept as i64])?;
        }
        Ok(Some(number))
    }

    fn put_names(&mut self, number: i64, session: &Session<'_>) -> Result<()> {
        for &skill in session.skills.keys() {
            if !self.skill_keys.contains_key(skill) {
                self.skill_keys.insert(skill.to_owned(), skill_key(skill));
            }
        }
        let skills = session.skills.iter();
        let skills = skills.map(|(&skill, &uses)| [skill.into(), (&self.skill_keys[skill]).into(), uses.into()]);
        self.rows.put(&SKILLS, session.id.into(), skills)?;
        let files = session.files.iter().map(|(file, &(spelling, counts))| {
            let [reads, writes] = counts.map_or([Cell::Null; 2], |counts| counts.map(Cell::from));
            [(&**file).into(), Some(spelling).filter(|spelling| spelling != file).into(), reads, writes]
        });
        self.rows.put(&FILES, number.into(), files)?;
        for (table, names) in [(&TOOLS, &session.tools), (&COMMANDS, &session.commands)] {
            self.rows.put(table, number.into(), names.iter().map(|(&name, &uses)| [name.into(), uses.into()]))?;
        }
        Ok(())
    }

    fn put_times(&mut self, number: i64, session: &Session<'_>) -> Result<()> {
        let found = session.transcript.map(|transcript| &transcript.found);
        let spans: Vec<[String; 3]> = match (found, session.start) {
            (Some(found), _) => found.spans.all().iter().filter_map(|span| span_times(*span, span.end)).collect(),
            (None, Some(start)) => {
                let span =
                    activity::lasting(start.milliseconds().div_euclid(1000), session.minutes.unwrap_or_default());
                // One that lasts until midnight has no part in the next day.
                span_times(span, span.start.max(span.end - 1)).into_iter().collect()
            }
            (None, None) => Vec::new(),
        };
        let (agent, mut previous) = (session.transcript.map(|transcript| transcript.agent.name()), Cell::Null);
        let spans = spans.iter().map(|times| {
            let [start, end, last_active] = times.each_ref().map(Cell::from);
            let previous = std::mem::replace(&mut previous, last_active);
            [last_active, start, end, previous, agent.into(), session.project.into()]
        });
        self.rows.put(&SPANS, session.id.into(), spans)?;

        let quarters = found.iter().flat_map(|found| found.usage.all());
        let quarters: Vec<_> =
            quarters.map(|(key, sums)| (key.0.and_then(at_second).map(Time::text), key, sums)).collect();
        let usage = quarters.iter().map(|(time, (_, model, source), sums)| {
            let [input, cached, cache_write, output] = sums.tokens().map(Cell::from);
            let (requests, cost) = (sums.requests().into(), sums.cost().into());
            [time.into(), model.into(), source.into(), requests, input, cached, cache_write, output, cost]
        });
        self.rows.put(&USAGE, session.id.into(), usage)?;

        let rewinds = found.iter().flat_map(|found| &found.turns.rewinds);
        self.rows.put(&REWINDS, number.into(), rewinds.map(|&(first, last)| [first.into(), last.into()]))
    }

    fn add_session(&mut self, number: i64, session: &Session<'_>) {
        let Session { id, counts, transcript, .. } = *session;
        let usage = transcript.map(|transcript| transcript.found.usage.total()).unwrap_or_default();
        let [input, cached, cache_write, output] = usage.tokens();
        row!(
            self.rows.batch,
            INSERT_SESSION,
            number,
            id,
            session.path,
            session.project,
            &session.start.map(Time::text),
            &session.end.map(Time::text),
            session.minutes,
            transcript.map_or(session.minutes, |transcript| transcript.found.spans.minutes()),
            session.source,
            session.reason,
            session.tier,
            session.squashed_from,
            counts.user_messages,
            counts.assistant_messages,
            counts.tool_calls,
            counts.files_read,
            counts.files_written,
            counts.commands_run,
            transcript.map(|transcript| transcript.agent.name()),
            transcript.map(|transcript| &transcript.title),
            transcript.map(|transcript| &transcript.first_prompt),
            session.cwd,
            transcript.map(|transcript| &transcript.folder.top),
            transcript.map(|transcript| &transcript.branch),
            transcript.map(|transcript| &transcript.model),
            transcript.map(|transcript| transcript.found.tally.errors),
            input,
            cached,
            cache_write,
            output,
            usage.cost(),
            usage.unpriced_requests(),
        );
    }
}

impl Rows<'_> {
    fn put<'a, const N: usize>(
        &mut self,
        table: &Table,
        session: Cell<'a>,
        rows: impl Iterator<Item = [Cell<'a>; N]>,
    ) -> Result<()> {
        if self.is_known {
            return table.replace(self.connection, session, rows, &mut self.batch);
        }
        table.add(session, rows, &mut self.batch);
        Ok(())
    }
}

/// How many of a session's numbered rows come before its bookmark, and so stay as they are.
fn stored_counts(found: &Progress) -> [usize; 4] {
    [found.turns.ended.stored(), found.edits.stored(), found.friction.events.stored(), found.friction.uses.stored()]
}

fn span_times(span: Span, last_active: i64) -> Option<[String; 3]> {
    let [start, end, last_active] = [span.start, span.end, last_active].map(|second| at_second(second).map(Time::text));
    Some([start?, end?, last_active?])
}
