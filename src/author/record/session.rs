//! A session's summary, computed from its transcript when a `SessionEnd` hook names it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{Recorded, locate, object, record};
use crate::agents::Unit;
use crate::formats::jsonl::{Json, Time, read_line};
use crate::session::Memory;
use crate::session::tally::Uses;
use crate::workspace::{Workspace, expand_home};

/// Appends the summary of the session that a hook's `input` names. `None` if nothing was said in it.
pub fn session(workspace: &Workspace, input: &str) -> Result<Option<Recorded>> {
    let input = object(input, "the hook's input")?;
    let [id, transcript, reason] = input.pick(["session_id", "transcript_path", "reason"]).map(Json::name);
    let missing = |key| format!("the hook's input has no `{key}`; for a finished summary use `obs record sessions`");
    let id = id.with_context(|| missing("session_id"))?;
    ensure!(input.members().any(|(key, _)| key == "transcript_path"), missing("transcript_path"));
    // An agent that is left before the first prompt runs the hook, but has written no transcript.
    let transcript = transcript.map(|path| expand_home(Path::new(&*path)));
    let Some(transcript) = transcript.filter(|path| !matches!(path.try_exists(), Ok(false))) else { return Ok(None) };

    let earlier = Earlier::find(&locate(workspace, "sessions")?.1, &id)?;
    let mut memory = Memory::default();
    ensure!(read(&mut memory, &transcript, None)?, "{} is not a transcript", transcript.display());
    let Some(agent) = memory.agent.filter(|_| memory.has_messages()) else { return Ok(None) };
    for file in agent.sub_agent_files(&transcript) {
        read(&mut memory, &file, Some(&id))?;
    }

    // Readers add up the durations of a session's summaries, so this one starts where the last ended.
    let after = earlier.as_ref().map(|earlier| earlier.end);
    let times = memory.times.iter().copied().filter(|time| Some(*time) > after);
    let now = || Time::from_milliseconds(jiff::Timestamp::now().as_millisecond());
    let start = times.clone().min().or(after).or_else(now).context("the clock is not set")?;
    let end = times.max().unwrap_or(start);
    let source = match &earlier {
        None => "startup",
        Some(earlier) if end == earlier.end => &earlier.source,
        Some(_) => "resume",
    };
    let tally = memory.fold()?.tally;
    let files: Uses = tally.files.values().map(|file| (file.spelling.clone(), file.reads + file.writes)).collect();
    let summary = json!({
        "sessionId": id,
        "startTime": start.milliseconds(),
        "endTime": end.milliseconds(),
        "durationMinutes": end.minutes_since(start).round(),
        "source": source,
        "reason": reason.as_deref().unwrap_or("other"),
        "metrics": tally.counts(agent),
        "topCommands": top(&tally.programs, 5),
        "topFiles": top(&files, 10),
        "topTools": top(&tally.tools, 5),
        "activeSkills": tally.skills.keys().collect::<Vec<_>>(),
        "tier": "persistent",
    });
    record(workspace, "sessions", &summary.to_string()).map(Some)
}

/// The latest summary that the session already has.
struct Earlier {
    end: Time,
    source: String,
}

impl Earlier {
    fn find(log: &Path, id: &str) -> Result<Option<Self>> {
        let mut latest: Option<Self> = None;
        if log.exists() {
            for line in open(log)?.split(b'\n') {
                read_line(0, &line.with_context(|| cannot_read(log))?, true, |record| {
                    let [session, end, source] = record.get("data").pick(["sessionId", "endTime", "source"]);
                    let end = Time::read(end).filter(|_| session.text().as_deref() == Some(id));
                    if let Some(end) = end.filter(|end| latest.as_ref().is_none_or(|latest| latest.end <= *end)) {
                        latest = Some(Self { end, source: source.name().unwrap_or("startup".into()).into() });
                    }
                });
            }
        }
        Ok(latest)
    }
}

/// Returns whether the file seems to be a transcript. With `only`, one of another session adds nothing.
fn read(memory: &mut Memory, location: &Path, only: Option<&str>) -> Result<bool> {
    let path = location.to_string_lossy().replace('\\', "/");
    memory.read(&Unit { path: &path, location }, open(location)?, only).with_context(|| cannot_read(location))
}

fn open(path: &Path) -> Result<BufReader<File>> {
    let is_file = fs::metadata(path).with_context(|| cannot_read(path))?.is_file();
    ensure!(is_file, "{} is not a regular file", path.display());
    Ok(BufReader::new(File::open(path).with_context(|| cannot_read(path))?))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// The most used names; ties in alphabetical order.
fn top(uses: &Uses, most: usize) -> Vec<&String> {
    let mut names: Vec<_> = uses.keys().collect();
    names.sort_by_key(|name| std::cmp::Reverse(uses[*name]));
    names.truncate(most);
    names
}
