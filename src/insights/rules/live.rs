//! The hook's verdict on a call that is about to run, or on the end of a turn. It reads the session's transcript,
//! and no cache.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use foldhash::HashSet;

use super::project::Disk;
use super::timeline::{self, Call, Mark, Session, Texts, Turn};
use crate::agents::hook::{Hook, Moment, ToolUse};
use crate::agents::{Agent, Fact, PassageKind, Unit};
use crate::formats::path_text;
use crate::rules::{self, Chance, Edit, Event, Outcome, Rule, Verdict};
use crate::session::Memory;
use crate::text::secrets::Masker;

/// How long a transcript may be behind its agent. Claude Code's was measured to catch up within 150 ms.
const MAX_LAG: Duration = Duration::from_millis(300);
/// The start of a transcript names its folder, after whatever instructions come first.
const START_BYTES: u64 = 128 << 10;
const MAX_FILE_BYTES: u64 = 4 << 20;
const POLL: Duration = Duration::from_millis(30);

/// What the hook is asked about.
pub struct Question<'a> {
    hook: &'a Hook,
    command: Option<String>,
    cwd: String,
    edits: Vec<Edit>,
}

impl<'a> Question<'a> {
    pub fn new(hook: &'a Hook, rules: &[&Rule]) -> Self {
        let Some(ToolUse { name, input, .. }) = &hook.tool else {
            return Self { hook, command: None, cwd: hook.cwd.clone(), edits: Vec::new() };
        };
        let action = hook.agent.action(name, input);
        let cwd = action.cwd.map_or_else(|| hook.cwd.clone(), |own| path_text::resolve(&hook.cwd, &own));
        let edits = if !action.writes.is_empty() && rules.iter().any(|rule| rule.reads_added_lines()) {
            // Before the call, the disk has the lines that its result will report as unchanged.
            let before = match &action.writes[..] {
                [file] if hook.moment == Moment::BeforeTool => text_on_disk(&Path::new(&cwd).join(file)),
                _ => String::new(),
            };
            let old: HashSet<&str> = before.lines().map(str::trim).collect();
            timeline::edits(hook.agent, rules, (name, input), &action.writes, |line| !old.contains(line.trim()))
        } else {
            timeline::edits_without_lines(&action.writes)
        };
        Self { hook, command: action.command, cwd, edits }
    }

    /// This reads nothing, and is `false` for most calls.
    pub fn may_trigger(&self, rule: &Rule) -> bool {
        match self.hook.moment {
            Moment::Stop => rule.is_on_stop(),
            _ => rule.may_be_triggered_by(&self.call(Some(&self.cwd))),
        }
    }

    /// The breaches that are certain.
    pub fn breaches(&self, rules: &[&Rule], masker: &Masker) -> Result<Vec<Chance>> {
        let transcript = self.hook.transcript.as_deref();
        let depends_on_history = rules.iter().any(|rule| rule.has_needs() || rule.reads_requests());
        if !depends_on_history && !self.hook.omits_the_folder() && self.hook.moment != Moment::Stop {
            // Only the session's project is needed, and its first records mostly tell that.
            let start = read(self.hook, Some(START_BYTES));
            let homes = session_of(&start, self.hook)?.homes();
            let is_inside = |home: &String| {
                path_text::below(&path_text::resolve(home, home), &path_text::resolve(&self.cwd, ".")).is_some()
            };
            if start.has_messages() && homes.first().is_some_and(is_inside) {
                return Ok(self.look(&start, rules, masker)?.breaches);
            }
        }
        let mut size = size_of(transcript);
        let mut look = self.look(&read(self.hook, None), rules, masker)?;
        // Any transcript gets a second look before an objection. One that is being written may lack an edit too.
        let lacks_reply = self.hook.moment == Moment::Stop && !look.is_current;
        let may_lag = self.hook.has_lagging_transcript() && (depends_on_history || lacks_reply) && transcript.is_some();
        if may_lag && !look.is_current && (lacks_reply || !look.breaches.is_empty() || was_just_written(transcript)) {
            let deadline = Instant::now() + MAX_LAG;
            while !look.is_current && Instant::now() < deadline {
                sleep(POLL);
                if std::mem::replace(&mut size, size_of(transcript)) != size {
                    look = self.look(&read(self.hook, None), rules, masker)?;
                }
            }
        }
        Ok(look.breaches)
    }

    fn call<'c>(&'c self, cwd: Option<&'c str>) -> rules::Call<'c> {
        rules::Call { outcome: Outcome::Worked, cwd, command: self.command.as_deref(), edits: &self.edits }
    }

    fn look(&self, memory: &Memory, rules: &[&Rule], masker: &Masker) -> Result<Look> {
        let mut session = session_of(memory, self.hook)?;
        // Without a prompt, this is no transcript of the whole session. A sub-agent's own is such a one.
        let mut is_partial = session.turns.is_empty() || self.hook.has_only_own_transcript();
        let (mut cwd, mut is_current) = (Some(self.cwd.clone()), false);
        if let Some(tool) = &self.hook.tool {
            let own = session.calls.iter().rposition(|call| self.is_own(call, tool, memory));
            // A script that is not this call has ended.
            let script = self.script(memory).filter(|script| own.is_none_or(|own| session.calls[own].id == script.id));
            if let Some(own) = own {
                let mut later = session.calls.split_off(own).into_iter();
                cwd = later.next().and_then(|call| call.cwd).or(cwd);
                // A call that stands later, but has ended, came first. Codex records a script's command at its end.
                if self.hook.moment == Moment::BeforeTool {
                    session.calls.extend(later.filter(|call| call.result.is_some()));
                }
                let turn = session.calls.last().and_then(|call| call.turn);
                let mut same_turn = session.calls.iter().rev().take_while(|call| call.turn == turn);
                is_current = !same_turn.any(|call| !call.writes.is_empty() && call.result.is_none());
            }
            match script {
                Some(script) => {
                    session.calls.retain(|call| call.id != script.id || call.result.is_some());
                    is_partial |= rules.iter().any(|rule| rule.may_be_met_by(&script.rest));
                    cwd = script.cwd;
                }
                None => is_partial |= own.is_none() && self.hook.hides_calls_until_written(),
            }
        }
        // The end of this turn is the hook's to judge.
        let mut reply = self.hook.reply.as_deref();
        if let Some(turn) = session.turns.last_mut()
            && std::mem::take(&mut turn.stops)
        {
            reply = reply.or(turn.reply.map(|reply| memory.text(reply)));
        }
        is_current |= self.hook.moment == Moment::Stop && reply.is_some();
        let mut events = Vec::new();
        if is_partial {
            events.push(Event::HiddenWork { is_running: true });
        }
        match (self.hook.moment, reply) {
            (Moment::Stop, Some(reply)) => events.push(Event::Stop { reply }),
            (Moment::Stop, None) => {}
            _ => events.push(Event::Call(self.call(cwd.as_deref()))),
        }
        let (_, mut breaches) = session.judge(rules, (&Disk::default(), masker), memory, &events);
        breaches.retain(|chance| chance.verdict == Verdict::Broken && !chance.is_doubtful);
        Ok(Look { breaches, is_current })
    }

    /// Whether a call in the transcript is the one that the hook is asked about.
    fn is_own(&self, call: &Call, tool: &ToolUse, memory: &Memory) -> bool {
        let passage = memory.passage(call.id).0;
        let is_due = call.result.is_none() || self.hook.moment == Moment::AfterTool;
        let is_alike = || match (&self.command, &call.command) {
            (Some(own), Some(other)) => own == other,
            (None, None) => !call.writes.is_empty() && call.writes.iter().eq(self.edits.iter().map(|edit| &edit.path)),
            _ => false,
        };
        let is_in_last_turn = || {
            let prompts = memory.files().iter().take(1).flat_map(|file| &file.passages);
            call.at.0 > 0
                || !prompts.rev().take_while(|it| it.line > call.at.1).any(|it| it.kind == PassageKind::Prompt)
        };
        is_due
            && ((tool.id.is_some() && passage.call_id == tool.id)
                || (!self.hook.names_its_call() && is_alike() && is_in_last_turn()))
    }

    /// The running script that makes this call, if the agent's model calls tools through scripts.
    fn script(&self, memory: &Memory) -> Option<Script> {
        let own = self.command.as_deref().unwrap_or_default();
        let turn = memory.files().first()?.passages.iter().rev().take_while(|it| it.kind != PassageKind::Prompt);
        let mut scripts = turn.filter(|it| it.kind == PassageKind::Call && self.hook.is_script(memory.text(it.id)));
        let commands = |id: i64| memory.passage(id).1.command.as_deref().unwrap_or_default();
        // One reply can start several at once.
        let latest = scripts.clone().next()?;
        let passage = scripts.find(|script| commands(script.id).contains(own)).unwrap_or(latest);
        let (all, texts) = (commands(passage.id), memory.passage(passage.id).1);
        // Its commands are in the transcript once they have ended, but one that runs beside this call is not.
        let rest = if self.hook.runs_calls_at_once(&texts.text) { all.replacen(own, "", 1) } else { String::new() };
        let cwd = match &passage.cwd {
            Some(folder) if self.command.is_some() => Some(path_text::resolve(&self.hook.cwd, folder)),
            None if self.command.is_some() && self.hook.names_a_folder(&texts.text) => None,
            _ => Some(self.cwd.clone()),
        };
        Some(Script { id: passage.id, rest, cwd })
    }
}

impl Texts for Memory {
    fn text(&self, passage: i64) -> &str {
        &self.passage(passage).1.text
    }
}

struct Look {
    breaches: Vec<Chance>,
    /// The transcript is known to hold all that came before the call.
    is_current: bool,
}

struct Script {
    id: i64,
    /// The other commands that may be running.
    rest: String,
    /// `None` if it names a folder that cannot be told.
    cwd: Option<String>,
}

fn size_of(transcript: Option<&Path>) -> Option<u64> {
    Some(fs::metadata(transcript?).ok()?.len())
}

/// One that does not exist yet is about to be written.
fn was_just_written(transcript: Option<&Path>) -> bool {
    let age = transcript.and_then(|path| fs::metadata(path).and_then(|it| it.modified()).ok()?.elapsed().ok());
    age.is_none_or(|age| age < MAX_LAG)
}

/// Opening a pipe would wait for its writer.
fn open(location: &Path, max_bytes: u64) -> Option<impl Read + use<>> {
    if location.is_file() { Some(File::open(location).ok()?.take(max_bytes)) } else { None }
}

/// Empty for a file that is new, or no text.
fn text_on_disk(location: &Path) -> String {
    open(location, MAX_FILE_BYTES).and_then(|file| std::io::read_to_string(file).ok()).unwrap_or_default()
}

/// The transcript with those of its sub-agents, as far as they can be read. With a limit, only its own start.
fn read(hook: &Hook, max_bytes: Option<u64>) -> Memory {
    let read = |memory: &mut Memory, location: &Path, only: Option<&str>| {
        let path = location.to_string_lossy().replace('\\', "/");
        let text = BufReader::with_capacity(1 << 16, open(location, max_bytes.unwrap_or(u64::MAX))?);
        memory.read(&Unit { path: &path, location }, text, only).ok()
    };
    let mut memory = Memory::default();
    let Some(transcript) = &hook.transcript else { return memory };
    if read(&mut memory, transcript, None).is_none() {
        return Memory::default();
    }
    if let (Some(agent), None) = (memory.agent, max_bytes) {
        for file in agent.sub_agent_files(transcript) {
            read(&mut memory, &file, hook.session_id.as_deref());
        }
    }
    memory
}

fn session_of(memory: &Memory, hook: &Hook) -> Result<Session> {
    let agent: &'static dyn Agent = memory.agent.unwrap_or(hook.agent);
    let (marks, turns, calls) = Default::default();
    let mut session = Session { agent, home: Some(hook.cwd.clone()), marks, turns, calls };
    if memory.agent.is_none() {
        return Ok(session);
    }
    for (file, rows) in (0..).zip(memory.files()) {
        let events = rows.events.iter().filter(|event| Mark::FACTS.contains(&event.fact));
        session.marks.extend(events.map(|it| Mark { at: (file, it.line), fact: it.fact, value: it.value.clone() }));
    }
    let fold = memory.fold()?;
    for (_, turn) in fold.turns.ended.fresh() {
        let (at, prompt) = ((turn.opening.file as i64, turn.opening.line), turn.opening.prompt);
        session.turns.push(Turn { at, prompt, reply: turn.reply, stops: turn.ends_with_reply });
    }
    for (_, call) in fold.calls.all.fresh() {
        let (passage, texts) = memory.passage(call.id);
        let (file, line) = (memory.file_of(call.id), passage.line);
        let events = &memory.files()[file].events;
        let writes = events[events.partition_point(|it| it.line < line)..].iter().take_while(|it| it.line == line);
        session.calls.push(Call {
            id: call.id,
            at: (file as i64, line),
            turn: call.turn,
            cwd: call.cwd.clone(),
            command: texts.command.clone(),
            writes: writes
                .filter(|it| it.fact == Fact::Write && it.call_id == passage.call_id)
                .map(|it| it.value.clone())
                .collect(),
            reported_lines: None,
            tool: passage.tool.clone().unwrap_or_default(),
            result: call.result,
            failure: call.result.and_then(|result| memory.passage(result).0.failure),
            is_copy: passage.is_copy,
            is_main: passage.is_main,
        });
    }
    Ok(session)
}
