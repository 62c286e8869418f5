//! A hand-off: what the next person or agent needs to carry a session on.
//!
//! Its texts are whole here. They are masked first, and then `render::conversation::brief` cuts them to fit.

mod plan;
mod test_run;

use anyhow::Result;
use rusqlite::{Connection, Row};
use serde::Serialize;

use super::{Call, Conversation, Entry, Message, Request, Target, read};
use crate::agents::PassageKind;
use crate::cache::Snapshot;
use crate::checks::prompt::is_go_ahead;
use crate::insights::rules::RuleSet;
use crate::records::session::short_ref::shorten;
pub use test_run::{TestRun, Verdict};

#[derive(Clone, Debug, Serialize)]
pub struct Brief {
    pub session_id: String,
    pub short_id: String,
    pub title: Option<String>,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub cwd: Option<String>,
    pub agent: Option<String>,
    pub ended_at: Option<String>,
    /// The number of the last turn.
    pub turns: u32,
    /// The person stopped the last turn.
    pub interrupted: bool,
    /// The prompts, without mere assents and those that were undone.
    pub requests: Vec<Excerpt>,
    /// Of the latest plan and the summary of the latest compaction, only the later is given.
    pub plan: Option<Excerpt>,
    pub summary: Option<Excerpt>,
    /// The agent's latest list of steps: `[x]` is done, `[>]` begun and `[ ]` open.
    pub steps: Option<Excerpt>,
    /// The most changed come first.
    pub files: Vec<ChangedFile>,
    pub commits: Vec<Commit>,
    pub pull_requests: Vec<String>,
    pub last_test: Option<TestRun>,
    pub last_reply: Option<Excerpt>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Excerpt {
    pub turn: u32,
    /// The short ref that shows all of it.
    #[serde(rename = "ref")]
    pub reference: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChangedFile {
    pub file: String,
    pub added: Option<i64>,
    pub removed: Option<i64>,
    /// The session made a commit, and changed this file after its last.
    pub after_last_commit: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Commit {
    pub sha: Option<String>,
    pub subject: Option<String>,
    pub branch: Option<String>,
}

/// The brief of the whole session that a target lies in.
pub fn read_brief(snapshot: &Snapshot, target: &Target) -> Result<Brief> {
    let (connection, session) = (&snapshot.connection, &target.session);
    // All of it is read, so that a password which any message names as one is masked in the others too.
    let whole = Target { session: session.clone(), within: None };
    let Conversation { head, turns, .. } = read(snapshot, &whole, &Request::default(), &RuleSet::default())?;
    let (mut requests, mut last_reply, mut calls) = (Vec::new(), None, Vec::<(u32, &Call)>::new());
    for turn in turns.iter().filter(|turn| !turn.summary.undone) {
        let number = turn.summary.number;
        for entry in &turn.entries {
            match entry {
                Entry::Call(call) => calls.push((number, call)),
                Entry::Message(message) if message.kind == PassageKind::Reply => last_reply = Some((number, message)),
                Entry::Message(message) if is_request(message, requests.is_empty()) => {
                    requests.push(Excerpt::new(connection, number, &message.reference, &message.text)?);
                }
                _ => {}
            }
        }
    }
    let (plan, summary) = match (plan::latest_plan(connection, &calls)?, plan::latest_summary(connection, session)?) {
        (Some(plan), Some(summary)) if plan.turn >= summary.turn => (Some(plan), None),
        (_, Some(summary)) => (None, Some(summary)),
        (plan, None) => (plan, None),
    };
    let last_reply = last_reply.map(|(turn, reply)| Excerpt::new(connection, turn, &reply.reference, &reply.text));
    let files = select(connection, include_str!("../sql/changed_files.sql"), session, |row| row.try_into())?;
    let commits = select(
        connection,
        "SELECT sha, subject, branch FROM commits WHERE session_id = ? ORDER BY time, line",
        session,
        |row| row.try_into(),
    )?;
    let urls =
        select(connection, "SELECT url FROM pull_requests WHERE session_id = ? ORDER BY time, url", session, |row| {
            row.get(0)
        })?;
    let changed = |(file, added, removed, after_last_commit)| ChangedFile { file, added, removed, after_last_commit };
    Ok(Brief {
        session_id: head.session_id,
        short_id: head.short_id,
        title: head.title,
        project: head.project,
        branch: head.branch,
        cwd: head.cwd,
        agent: head.agent,
        ended_at: head.ended_at,
        turns: turns.last().map_or(0, |turn| turn.summary.number),
        interrupted: turns.last().is_some_and(|turn| turn.summary.interrupted),
        requests,
        plan,
        summary,
        steps: plan::latest_steps(connection, &calls)?,
        files: files.into_iter().map(changed).collect(),
        commits: commits.into_iter().map(|(sha, subject, branch)| Commit { sha, subject, branch }).collect(),
        pull_requests: urls,
        last_test: test_run::last(connection, session)?,
        last_reply: last_reply.transpose()?,
    })
}

/// A session that a program started opens with an instruction in place of a prompt.
fn is_request(message: &Message, is_first: bool) -> bool {
    match message.kind {
        PassageKind::Prompt => is_first || !is_go_ahead(&message.text),
        PassageKind::Instruction => is_first,
        _ => false,
    }
}

impl Excerpt {
    fn new(connection: &Connection, turn: u32, reference: &str, text: &str) -> Result<Self> {
        Ok(Self { turn, reference: shorten(connection, reference)?, text: text.trim().to_owned() })
    }
}

/// The rows of a statement about one session.
fn select<T>(
    connection: &Connection,
    sql: &str,
    session: &str,
    read: fn(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(connection.prepare_cached(sql)?.query_map([session], read)?.collect::<Result<_, _>>()?)
}
