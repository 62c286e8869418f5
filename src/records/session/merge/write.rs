//! A merged session as rows of the public tables.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::Connection;

use super::activity::{self, Span};
use super::edits;
use super::merger::Session;
use super::transcript::at_second;
use super::turns::Turn;
use crate::cache::batch::{Batch, row};
use crate::formats::jsonl::Time;
use crate::formats::skill_key;

const FORGET: &[&str] = &[
    "DELETE FROM session_skills WHERE session_id = ?",
    "DELETE FROM _session_usage WHERE session_id = ?",
    "DELETE FROM _session_files WHERE session = (SELECT id FROM _sessions WHERE session_id = ?)",
    "DELETE FROM _session_tools WHERE session = (SELECT id FROM _sessions WHERE session_id = ?)",
    "DELETE FROM _session_commands WHERE session = (SELECT id FROM _sessions WHERE session_id = ?)",
    "DELETE FROM _edits WHERE session = (SELECT id FROM _sessions WHERE session_id = ?)",
    "DELETE FROM _friction WHERE session = (SELECT id FROM _sessions WHERE session_id = ?)",
    "DELETE FROM _skill_uses WHERE session = (SELECT id FROM _sessions WHERE session_id = ?)",
    "DELETE FROM _spans WHERE session = (SELECT id FROM _sessions WHERE session_id = ?)",
    "DELETE FROM _turns WHERE session = (SELECT id FROM _sessions WHERE session_id = ?)",
    "DELETE FROM _session_runs WHERE session_id = ?",
    "DELETE FROM _sessions WHERE session_id = ?",
];

const INSERT_SESSION: &str = include_str!("sql/insert_session.sql");
const INSERT_SKILL: &str = "INSERT INTO session_skills (session_id, skill, skill_key, uses) VALUES (?, ?, ?, ?)";
const INSERT_FILE: &str = "INSERT INTO _session_files (session, file, spelling, reads, writes) VALUES (?, ?, ?, ?, ?)";
const INSERT_SPAN: &str = "INSERT INTO _spans (session, started_at, ended_at, last_active_at) VALUES (?, ?, ?, ?)";
const INSERT_TURN: &str =
    "INSERT INTO _turns (session, number, prompt, reply, tool_calls, errors, active_minutes, undone)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?)";

/// Rows are held back until they weigh this much, and then written table by table.
const BATCH_BYTES: usize = 1 << 20;

pub fn forget(connection: &Connection, session: &str) -> Result<()> {
    for sql in FORGET {
        connection.prepare_cached(sql)?.execute([session])?;
    }
    Ok(())
}

pub struct Writer<'c> {
    connection: &'c Connection,
    batch: Batch,
    /// The highest key of `_sessions`.
    last: i64,
    /// Thousands of sessions use the same few skills.
    skill_keys: HashMap<String, Option<String>>,
}

impl<'c> Writer<'c> {
    pub fn new(connection: &'c Connection) -> Result<Self> {
        let last = connection.query_row("SELECT coalesce(max(id), 0) FROM _sessions", [], |row| row.get(0))?;
        Ok(Self { connection, batch: Batch::default(), last, skill_keys: HashMap::new() })
    }

    pub fn write(&mut self, session: &Session<'_>) -> Result<()> {
        self.last += 1;
        self.add_session(session);
        let (batch, id, number) = (&mut self.batch, session.id, self.last);
        for (&skill, &uses) in &session.skills {
            if !self.skill_keys.contains_key(skill) {
                self.skill_keys.insert(skill.to_owned(), skill_key(skill));
            }
            row!(batch, INSERT_SKILL, id, skill, &self.skill_keys[skill], uses);
        }
        for (file, &(spelling, counts)) in &session.files {
            let [reads, writes] = counts.map_or([None; 2], |counts| counts.map(Some));
            row!(batch, INSERT_FILE, number, file, Some(spelling).filter(|spelling| spelling != file), reads, writes);
        }
        for (&tool, &uses) in &session.tools {
            row!(batch, "INSERT INTO _session_tools (session, tool, uses) VALUES (?, ?, ?)", number, tool, uses);
        }
        for (&command, &uses) in &session.commands {
            row!(
                batch,
                "INSERT INTO _session_commands (session, command, uses) VALUES (?, ?, ?)",
                number,
                command,
                uses
            );
        }
        for span in session.transcript.iter().flat_map(|transcript| &transcript.spans) {
            add_span(batch, number, *span, span.end);
        }
        if let (None, Some(start)) = (session.transcript, session.start) {
            let span = activity::lasting(start.milliseconds().div_euclid(1000), session.minutes.unwrap_or_default());
            // One that lasts until midnight has no part in the next day.
            add_span(batch, number, span, span.start.max(span.end - 1));
        }
        for (turn, nth) in session.transcript.iter().flat_map(|transcript| &transcript.turns).zip(1_i64..) {
            let Turn { prompt, reply, tool_calls, errors, is_undone, .. } = *turn;
            row!(batch, INSERT_TURN, number, nth, prompt, reply, tool_calls, errors, turn.active_minutes(), is_undone);
        }
        if let Some(transcript) = session.transcript {
            edits::add(self.connection, number, transcript.agent, &transcript.writes, batch)?;
            transcript.friction.add_rows(number, batch);
        }
        if batch.weight() > BATCH_BYTES {
            std::mem::take(batch).write(self.connection, 0)?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.batch.write(self.connection, 0)?)
    }

    fn add_session(&mut self, session: &Session<'_>) {
        let Session { id, counts, transcript, .. } = *session;
        let [input, cached, cache_write, output] = transcript.map_or([None; 4], |transcript| transcript.tokens);
        row!(
            self.batch,
            INSERT_SESSION,
            self.last,
            id,
            session.path,
            session.project,
            &session.start.map(Time::text),
            &session.end.map(Time::text),
            session.minutes,
            transcript.map_or(session.minutes, |transcript| activity::minutes(&transcript.spans)),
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
            transcript.map(|transcript| transcript.tally.errors),
            input,
            cached,
            cache_write,
            output,
            transcript.and_then(|transcript| transcript.cost),
            transcript.and_then(|transcript| transcript.unpriced_requests),
        );
    }
}

fn add_span(batch: &mut Batch, session: i64, span: Span, last_active: i64) {
    let times = [span.start, span.end, last_active].map(|second| at_second(second).map(Time::text));
    if let [Some(start), Some(end), Some(last_active)] = times {
        row!(batch, INSERT_SPAN, session, &start, &end, &last_active);
    }
}
