//! A merged session as rows of the public tables.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::merger::Session;
use super::table::{Table, table};
use super::{lists, short_ids};
use crate::cache::batch::{Batch, Cell, row};
use crate::formats::jsonl::Time;
use crate::formats::skill_key;
use crate::records::session::short_ref::unique_start;
use crate::session::Fold;
use crate::session::activity::{self, Span};

const SKILLS: Table = table!("session_skills", "session_id", "skill", "skill_key", "uses");
const USAGE: Table = table!(
    "_session_usage",
    "session_id",
    "time",
    "model",
    "cost_source",
    "branch",
    "lacks_tokens",
    "requests",
    "input",
    "cached",
    "cache_write",
    "output",
    "cost",
    "agent",
    "project"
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

const INSERT_SESSION: &str = include_str!("sql/insert_session.sql");

/// Rows are held back until they weigh this much, and then written table by table.
const BATCH_BYTES: usize = 1 << 20;

pub struct Writer<'c> {
    rows: Rows<'c>,
    /// No session has rows yet.
    is_build: bool,
    /// The highest key of `_sessions`.
    last: i64,
    /// The sessions that a refresh has written or removed.
    changed: Vec<String>,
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
        Ok(Self { rows, is_build, last, changed: Vec::new(), skill_keys: HashMap::new() })
    }

    /// Makes the tables hold this session, and nothing else under its id.
    pub fn write(&mut self, session: &Session<'_>) -> Result<()> {
        let fold = session.transcript.map(|transcript| &transcript.fold);
        let known = self.make_room(session.id, fold)?;
        self.last += i64::from(known.is_none());
        self.rows.is_known = known.is_some();
        let number = known.unwrap_or(self.last);
        self.add_session(number, session);
        self.put_names(number, session)?;
        self.put_times(number, session)?;
        let batch = &mut self.rows.batch;
        if let Some(transcript) = session.transcript {
            lists::add(batch, number, session.id, transcript);
            transcript.runs.add_row(session.id, batch);
        }
        if batch.weight() > BATCH_BYTES {
            std::mem::take(batch).write(self.rows.connection, 0)?;
        }
        Ok(())
    }

    /// Deletes the rows of a session that nothing describes any more.
    pub fn remove(&mut self, id: &str) -> Result<()> {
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
        let connection = self.rows.connection;
        self.rows.batch.write(connection, 0)?;
        if self.is_build {
            return short_ids::update_all(connection);
        }
        self.changed.iter().try_for_each(|id| short_ids::update_around(connection, id))
    }

    /// Deletes the rows that are always written anew, and gives the session's key if it has one.
    fn make_room(&mut self, id: &str, fold: Option<&Fold>) -> Result<Option<i64>> {
        if self.is_build {
            return Ok(None);
        }
        self.changed.push(id.to_owned());
        let connection = self.rows.connection;
        let mut select = connection.prepare_cached("SELECT id FROM _sessions WHERE session_id = ?")?;
        let Some(number) = select.query_row([id], |row| row.get(0)).optional()? else { return Ok(None) };
        connection.prepare_cached("DELETE FROM _sessions WHERE id = ?")?.execute([number])?;
        connection.prepare_cached("DELETE FROM _session_runs WHERE session_id = ?")?.execute([id])?;
        lists::delete(connection, number, fold)?;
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
        let fold = session.transcript.map(|transcript| &transcript.fold);
        let spans: Vec<[String; 3]> = match (fold, session.start) {
            (Some(fold), _) => fold.spans.all().iter().filter_map(|span| span_times(*span, span.end)).collect(),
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

        let groups = fold.iter().flat_map(|fold| fold.usage.groups());
        let groups: Vec<_> = groups.map(|(group, sums)| (lists::text(group.time), group, sums)).collect();
        let usage = groups.iter().map(|(time, group, sums)| {
            let [time, model, source, branch] = [time, &group.model, &group.cost_source, &group.branch].map(Cell::from);
            let [input, cached, cache_write, output] = sums.tokens.map(Cell::from);
            let (lacks_tokens, requests, cost) = (sums.lacks_tokens.into(), sums.requests.into(), sums.cost().into());
            [
                time,
                model,
                source,
                branch,
                lacks_tokens,
                requests,
                input,
                cached,
                cache_write,
                output,
                cost,
                agent.into(),
                session.project.into(),
            ]
        });
        self.rows.put(&USAGE, session.id.into(), usage)?;

        let rewinds = fold.iter().flat_map(|fold| &fold.turns.rewinds);
        self.rows.put(&REWINDS, number.into(), rewinds.map(|&(first, last)| [first.into(), last.into()]))
    }

    fn add_session(&mut self, number: i64, session: &Session<'_>) {
        let Session { id, counts, transcript, .. } = *session;
        let usage = transcript.map(|transcript| transcript.fold.usage.total()).unwrap_or_default();
        let [input, cached, cache_write, output] = usage.tokens;
        row!(
            self.rows.batch,
            INSERT_SESSION,
            number,
            id,
            unique_start(id, [].iter()),
            session.path,
            session.project,
            &session.start.map(Time::text),
            &session.end.map(Time::text),
            session.minutes,
            transcript.map_or(session.minutes, |transcript| transcript.fold.spans.minutes()),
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
            transcript.map(|transcript| transcript.fold.tally.errors),
            input,
            cached,
            cache_write,
            output,
            usage.cost(),
            usage.unpriced_requests,
            usage.requests.map(|_| usage.lacks_tokens),
            transcript.map(|transcript| transcript.fold.is_automated),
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

fn span_times(span: Span, last_active: i64) -> Option<[String; 3]> {
    let [start, end, last_active] = [span.start, span.end, last_active].map(|second| lists::text(Some(second)));
    Some([start?, end?, last_active?])
}
