//! A session's summary, computed from its transcript when a `SessionEnd` hook names it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{Recorded, locate, object, record};
use crate::agents::{Agent, Content, Fact, Failure, Identity, Reading, Transcript, Unit, program};
use crate::formats::jsonl::{Json, Time, read_line};
use crate::records::session::paths::Base;
use crate::records::session::tally::{Tally, Uses};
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
    let mut count = Count { after: earlier.as_ref().map(|earlier| earlier.end), ..Count::default() };
    count.read(&transcript, None)?;
    let Some(agent) = count.agent.filter(|_| count.has_messages) else { return Ok(None) };
    agent.sub_agent_files(&transcript).iter().try_for_each(|file| count.read(file, Some(&id)))?;

    // Readers add up the durations of a session's summaries, so this one starts where the last ended.
    let now = || Time::from_milliseconds(jiff::Timestamp::now().as_millisecond());
    let (start, end) =
        count.tally.span.or(count.after.or_else(now).map(|time| (time, time))).context("the clock is not set")?;
    let source = match &earlier {
        None => "startup",
        Some(earlier) if end == earlier.end => &earlier.source,
        Some(_) => "resume",
    };
    let tally = &count.tally;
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
            each_record(log, |record| {
                let [session, end, source] = record.get("data").pick(["sessionId", "endTime", "source"]);
                let end = Time::read(end).filter(|_| session.text().as_deref() == Some(id));
                if let Some(end) = end.filter(|end| latest.as_ref().is_none_or(|latest| latest.end <= *end)) {
                    latest = Some(Self { end, source: source.name().unwrap_or("startup".into()).into() });
                }
                true
            })?;
        }
        Ok(latest)
    }
}

#[derive(Default)]
struct Count {
    tally: Tally,
    agent: Option<&'static dyn Agent>,
    has_messages: bool,
    /// Times up to this one are left out of the tally's span.
    after: Option<Time>,
    seen: HashSet<Identity>,
    cwd: Option<String>,
    /// The effects of the calls in the file that is being read, each with its call, unless that has failed.
    effects: Vec<(Option<String>, Fact, String)>,
}

impl Count {
    /// With `only`, the file is given up as soon as it proves to be of another session.
    fn read(&mut self, transcript: &Path, only: Option<&str>) -> Result<()> {
        let (mut parser, path) = (Transcript::default(), transcript.to_string_lossy().replace('\\', "/"));
        each_record(transcript, |record| {
            let reading = parser.read(record, &Unit { path: &path, location: transcript });
            let is_ours = only.zip(reading.session.as_deref()).is_none_or(|(wanted, found)| wanted == found);
            if is_ours {
                self.add(&reading);
            }
            is_ours && !parser.is_foreign()
        })?;
        ensure!(only.is_some() || !parser.seems_foreign(), "{} is not a transcript", transcript.display());
        self.agent = self.agent.or(parser.agent());
        let base = Base { cwd: self.cwd.as_deref(), top: None };
        self.effects.drain(..).for_each(|(_, fact, value)| self.tally.fact(fact, &value, base));
        Ok(())
    }

    fn add(&mut self, reading: &Reading<'_>) {
        if let Some(time) = reading.time.filter(|time| Some(*time) > self.after) {
            self.tally.time(time);
        }
        for item in reading.items.iter().filter(|item| item.identity.is_none_or(|identity| self.seen.insert(identity)))
        {
            match &item.content {
                Content::Thread(_) => {}
                Content::Passage(passage) => {
                    self.has_messages |= passage.kind.is_message();
                    let program = passage.call.command.as_deref().and_then(program);
                    self.tally.passage(
                        passage.kind,
                        passage.failure == Some(Failure::Error),
                        passage.call.tool.as_deref(),
                        program,
                    );
                    if passage.failure.is_some() {
                        self.effects.retain(|(call, ..)| call.as_deref() != passage.call_id.as_deref());
                    }
                }
                Content::Request(request) => self.tally.replies += i64::from(!request.is_auxiliary),
                Content::Fact(Fact::Cwd, cwd) => _ = self.cwd.get_or_insert_with(|| cwd.to_string()),
                Content::Fact(fact, value) => self.tally.fact(*fact, value, Base::default()),
                Content::Effect { fact, value, call_id } => self.effects.push((call_id.clone(), *fact, value.clone())),
            }
        }
    }
}

/// Gives a file's whole records to `each` until it returns false.
fn each_record(path: &Path, mut each: impl FnMut(Json<'_>) -> bool) -> Result<()> {
    let cannot = || format!("cannot read {}", path.display());
    ensure!(fs::metadata(path).with_context(cannot)?.is_file(), "{} is not a regular file", path.display());
    let mut wanted = true;
    for line in BufReader::new(File::open(path).with_context(cannot)?).split(b'\n') {
        read_line(0, &line.with_context(cannot)?, true, |record| wanted = wanted && each(record));
        if !wanted {
            break;
        }
    }
    Ok(())
}

/// The most used names; ties in alphabetical order.
fn top(uses: &Uses, most: usize) -> Vec<&String> {
    let mut names: Vec<_> = uses.keys().collect();
    names.sort_by_key(|name| std::cmp::Reverse(uses[*name]));
    names.truncate(most);
    names
}
