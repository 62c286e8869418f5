//! The tables that hold the fold's numbered lists. Rows before a session's checkpoint stay as they are.

use anyhow::Result;
use rusqlite::{Connection, params};

use super::transcript::Transcript;
use crate::cache::batch::{Batch, row};
use crate::formats::jsonl::Time;
use crate::session::activity::at_second;
use crate::session::{
    Call, Commit, Compaction, FailedResult, FailedTest, FileUse, Fold, FrictionEvent, FrictionKind, Opening,
    PullRequest, SkillUse, Stretch, Turn,
};

/// How many of a session's rows come before the checkpoint that its fold was resumed from.
type StoredRows = fn(&Fold) -> usize;

const TABLES: [(&str, StoredRows); 11] = [
    ("_turns", |fold| fold.turns.ended.stored()),
    ("_stretches", |fold| fold.turns.stretches.stored()),
    ("_calls", |fold| fold.calls.all.stored()),
    ("_failures", |fold| fold.calls.failures.stored()),
    ("_failed_tests", |fold| fold.failed_tests.all.stored()),
    ("_file_uses", |fold| fold.calls.file_uses.stored()),
    ("_commits", |fold| fold.shipped.commits.stored()),
    ("_pull_requests", |fold| fold.shipped.pull_requests.stored()),
    ("_compactions", |fold| fold.compactions.all.stored()),
    ("_friction", |fold| fold.friction.events.stored()),
    ("_skill_uses", |fold| fold.friction.uses.stored()),
];

const INSERT_TURN: &str = "INSERT INTO _turns (session, number, file, line, time, prompt, reply, tool_calls, errors,
    active_minutes, cost, unpriced_requests, branch, interrupted, ends_with_reply)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
const INSERT_STRETCH: &str = "INSERT INTO _stretches (session, number, session_id, file, line, position, turn, branch)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
// A passage can pass to another session, whose rows may be written before those of its old one are deleted.
const INSERT_CALL: &str =
    "REPLACE INTO _calls (session, number, id, result, turn, cwd, branch, seconds, command_folders)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
const INSERT_FAILURE: &str = "REPLACE INTO _failures (session, number, result, call, turn, tool, is_shell)
    SELECT ?1, ?2, ?3, ?4, ?5, max(tool), count(shell) FROM _passages WHERE id = ?4";
const INSERT_FAILED_TEST: &str =
    "INSERT INTO _failed_tests (session, number, result, call, turn, signature, time, ref, piped)
    SELECT ?1, ?2, ?3, ?4, ?5, ?6, time, ref, failure IS NULL FROM _passages WHERE id = ?3";
const INSERT_FILE_USE: &str =
    "INSERT INTO _file_uses (session, number, fact, turn, file, is_edit, change) VALUES (?, ?, ?, ?, ?, ?, ?)";
const INSERT_COMMIT: &str =
    "INSERT INTO _commits (session, number, call, turn, sha, branch, subject, command, cwd, session_branch,
    in_new_repository, time, ref) SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, time, ref FROM _passages WHERE id = ?3";
const INSERT_PULL_REQUEST: &str =
    "INSERT INTO _pull_requests (session, number, file, line, time, turn, branch, url, title)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
const INSERT_COMPACTION: &str =
    "INSERT INTO _compactions (session, number, file, line, time, turn, tokens_before, summary)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
const INSERT_FRICTION: &str = include_str!("sql/insert_friction.sql");
const INSERT_SKILL_USE: &str = "INSERT INTO _skill_uses (session, number, fact, turn, skill_key, friction, errors, corrections) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";

/// Deletes the rows that a fold gives anew. Without a fold, those are all of the session's.
pub fn delete(connection: &Connection, session: i64, fold: Option<&Fold>) -> Result<()> {
    for (table, stored) in TABLES {
        let mut delete = connection.prepare_cached(&format!("DELETE FROM {table} WHERE session = ? AND number > ?"))?;
        delete.execute(params![session, fold.map_or(0, stored) as i64])?;
    }
    Ok(())
}

/// `session` is the key of `_sessions`, and `id` the session's own id.
pub fn add(batch: &mut Batch, session: i64, id: &str, Transcript { fold, files, .. }: &Transcript) {
    for (number, turn) in fold.turns.ended.fresh() {
        let Turn { opening: Opening { file, line, time, prompt }, reply, tool_calls, errors, usage, .. } = *turn;
        row!(
            batch,
            INSERT_TURN,
            session,
            number,
            files[file],
            line,
            &text(time),
            prompt,
            reply,
            tool_calls,
            errors,
            turn.spans.minutes(),
            usage.cost(),
            usage.unpriced_requests,
            &turn.branch,
            turn.is_interrupted,
            turn.ends_with_reply,
        );
    }
    for (number, &Stretch { file, line, position, turn, ref branch }) in fold.turns.stretches.fresh() {
        row!(batch, INSERT_STRETCH, session, number, id, files[file], line, position, turn, branch);
    }
    for (number, Call { id, result, turn, cwd, branch, seconds, command_folders }) in fold.calls.all.fresh() {
        let folders = command_folders.as_ref().map(|folders| serde_json::json!(folders).to_string());
        row!(batch, INSERT_CALL, session, number, *id, *result, *turn, cwd, branch, *seconds, &folders);
    }
    for (number, &FailedResult { result, call, turn }) in fold.calls.failures.fresh() {
        row!(batch, INSERT_FAILURE, session, number, result, call, turn);
    }
    for (number, &FailedTest { result, call, turn, ref signature }) in fold.failed_tests.all.fresh() {
        row!(batch, INSERT_FAILED_TEST, session, number, result, call, turn, signature.as_str());
    }
    for (number, &FileUse { event, turn, ref file, is_edit, diff }) in fold.calls.file_uses.fresh() {
        row!(batch, INSERT_FILE_USE, session, number, event, turn, file, is_edit, diff);
    }
    for (number, commit) in fold.shipped.commits.fresh() {
        let Commit { call, turn, sha, branch, subject, command, cwd, session_branch, is_in_new_repository } = commit;
        row!(
            batch,
            INSERT_COMMIT,
            session,
            number,
            *call,
            *turn,
            sha,
            branch,
            subject,
            command,
            cwd,
            session_branch,
            *is_in_new_repository
        );
    }
    for (number, PullRequest { file, line, time, turn, branch, url, title }) in fold.shipped.pull_requests.fresh() {
        row!(batch, INSERT_PULL_REQUEST, session, number, files[*file], *line, &text(*time), *turn, branch, url, title);
    }
    for (number, &Compaction { file, line, time, turn, tokens_before, summary }) in fold.compactions.all.fresh() {
        row!(batch, INSERT_COMPACTION, session, number, files[file], line, &text(time), turn, tokens_before, summary);
    }
    for (number, event) in fold.friction.events.fresh() {
        let FrictionEvent { kind, id, turn, call, prompt, ref reason, ref skill_key } = *event;
        let (passage, fact) = if kind == FrictionKind::Interrupt { (None, Some(id)) } else { (Some(id), None) };
        row!(
            batch,
            INSERT_FRICTION,
            session,
            number,
            kind.name(),
            passage,
            fact,
            call,
            prompt,
            reason,
            skill_key,
            turn
        );
    }
    for (number, &SkillUse { event, turn, ref key, friction, errors, corrections, .. }) in fold.friction.uses.fresh() {
        row!(batch, INSERT_SKILL_USE, session, number, event, turn, key, friction, errors, corrections);
    }
}

/// A time in seconds since 1970, as the tables have it.
pub fn text(second: Option<i64>) -> Option<String> {
    second.and_then(at_second).map(Time::text)
}
