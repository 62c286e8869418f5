//! A merged session as rows of the five public tables.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::Connection;

use super::merger::Session;
use crate::cache::batch::{Batch, row};
use crate::formats::jsonl::Time;
use crate::formats::skill_key;

const FORGET: [&str; 5] = [
    "DELETE FROM session_skills WHERE session_id = ?",
    "DELETE FROM _session_files WHERE session = (SELECT id FROM _sessions WHERE session_id = ?)",
    "DELETE FROM _session_tools WHERE session = (SELECT id FROM _sessions WHERE session_id = ?)",
    "DELETE FROM _session_commands WHERE session = (SELECT id FROM _sessions WHERE session_id = ?)",
    "DELETE FROM _sessions WHERE session_id = ?",
];

const INSERT_SESSION: &str =
    "INSERT INTO _sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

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
            row!(batch, "INSERT INTO session_skills VALUES (?, ?, ?, ?)", id, skill, &self.skill_keys[skill], uses);
        }
        for (&file, counts) in &session.files {
            let [reads, writes] = counts.map_or([None; 2], |counts| counts.map(Some));
            row!(batch, "INSERT INTO _session_files VALUES (?, ?, ?, ?)", number, file, reads, writes);
        }
        for (&tool, &uses) in &session.tools {
            row!(batch, "INSERT INTO _session_tools VALUES (?, ?, ?)", number, tool, uses);
        }
        for (&command, &uses) in &session.commands {
            row!(batch, "INSERT INTO _session_commands VALUES (?, ?, ?)", number, command, uses);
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
        let tokens = transcript.and_then(|transcript| transcript.tally.tokens);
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
            transcript.map(|transcript| &transcript.settings.branch),
            transcript.map(|transcript| &transcript.settings.model),
            transcript.map(|transcript| transcript.tally.errors),
            tokens.map(|tokens| tokens.input),
            tokens.map(|tokens| tokens.cached),
            tokens.map(|tokens| tokens.cache_write),
            tokens.map(|tokens| tokens.output),
        );
    }
}
