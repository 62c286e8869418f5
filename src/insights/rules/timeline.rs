//! Turns a session's calls and turns into the judge's events.

use std::iter::Peekable;

use foldhash::HashSet;

use super::project::{Disk, SessionProject};
use crate::agents::roles::{self, Role};
use crate::agents::{Agent, Fact, Failure};
use crate::records::session::changes::line_hash;
use crate::rules::{self, Chance, Edit, Event, Judge, Outcome, Rule, Verdict};
use crate::text::secrets::Masker;

/// What the fold knows of a session, from the cache or from memory. A passage is given by its id.
pub struct Session {
    pub agent: &'static dyn Agent,
    /// The folder that it started in, if none of its `marks` says.
    pub home: Option<String>,
    /// Those of its facts that [`Mark::FACTS`] lists, in the order of each file's lines.
    pub marks: Vec<Mark>,
    pub turns: Vec<Turn>,
    /// In the order in which they were made.
    pub calls: Vec<Call>,
}

/// A file of the session, and a line of it.
pub type Line = (i64, u32);

pub struct Mark {
    pub at: Line,
    pub fact: Fact,
    pub value: String,
}

impl Mark {
    pub const FACTS: [Fact; 6] =
        [Fact::Cwd, Fact::Moved, Fact::WorkingFolder, Fact::Damage, Fact::Loaded, Fact::Continued];
}

pub struct Turn {
    pub at: Line,
    pub prompt: Option<i64>,
    pub reply: Option<i64>,
    /// It ends with that reply, uninterrupted.
    pub stops: bool,
}

pub struct Call {
    pub id: i64,
    pub at: Line,
    /// `None` for a call of a sub-agent whose file has no times.
    pub turn: Option<u32>,
    pub cwd: Option<String>,
    pub tool: String,
    pub command: Option<String>,
    /// The files that it asks a tool for editing to change.
    pub writes: Vec<String>,
    /// The [hashes](line_hash) of the lines that it really added, where its result tells and a rule asks.
    pub reported_lines: Option<HashSet<u64>>,
    pub result: Option<i64>,
    pub failure: Option<Failure>,
    pub is_copy: bool,
    /// No sub-agent made it.
    pub is_main: bool,
}

/// Gives the text of a passage.
pub trait Texts {
    fn text(&self, passage: i64) -> &str;
}

/// A chance in its session.
pub struct Placed {
    pub chance: Chance,
    /// The call, or the reply that ended the turn.
    pub passage: i64,
    pub turn: Option<u32>,
}

impl Session {
    /// Every chance, in order. `more` are events that follow the session's own, and their chances come second.
    pub fn judge(
        &self,
        rules: &[&Rule],
        (disk, masker): (&Disk, &Masker),
        texts: &dyn Texts,
        more: &[Event<'_>],
    ) -> (Vec<Placed>, Vec<Chance>) {
        let homes = self.homes();
        let project = SessionProject::new(disk, &homes, self.calls.iter().filter_map(|call| call.cwd.as_deref()));
        let mut replay = Replay {
            session: self,
            rules,
            texts,
            judge: Judge::new(rules, &project, masker),
            damage: self.marks_of(Fact::Damage).map(|mark| mark.at).collect(),
            found: Vec::new(),
        };
        replay.run();
        if !replay.damage.is_empty() {
            replay.judge.take(&Event::HiddenWork { is_running: false });
        }
        let later = more.iter().flat_map(|event| replay.judge.take(event)).collect();
        (replay.found, later)
    }

    /// The passages whose texts [`Self::judge`] may ask for.
    pub fn passages_to_read(&self, rules: &[&Rule]) -> Vec<i64> {
        let any = |reads: fn(&Rule) -> bool| rules.iter().any(|rule| reads(rule));
        let mut passages = Vec::new();
        if any(Rule::reads_requests) || any(Rule::is_on_stop) {
            passages.extend(self.turns.iter().flat_map(|turn| [turn.prompt, turn.reply]).flatten());
        }
        let reads_added_lines = any(Rule::reads_added_lines);
        for call in &self.calls {
            if roles::of(&call.tool).is_some() || call.failure == Some(Failure::Rejection) {
                passages.extend([call.id].into_iter().chain(call.result));
            } else if reads_added_lines && !call.writes.is_empty() {
                passages.push(call.id);
            }
        }
        passages
    }

    /// The first folder, and then those that it moved to or in which a prompt was typed.
    pub fn homes(&self) -> Vec<String> {
        let folder_at = |(file, line): Line| {
            let is_in_force = |mark: &&Mark| mark.at.0 == file && mark.at.1 <= line;
            self.marks.iter().filter(|mark| mark.fact == Fact::WorkingFolder).rfind(is_in_force)
        };
        let first = self.marks_of(Fact::Cwd).next().map(|mark| &mark.value).or(self.home.as_ref());
        let others = self.marks_of(Fact::Moved).chain(self.turns.iter().filter_map(|turn| folder_at(turn.at)));
        first.into_iter().chain(others.map(|mark| &mark.value)).cloned().collect()
    }

    fn marks_in_turn(&self, fact: Fact, index: usize) -> impl Iterator<Item = &Mark> {
        let (start, end) = (self.turns[index].at, self.turns.get(index + 1).map(|next| next.at));
        let is_before_end = move |at: Line| end.is_none_or(|end| end.0 != start.0 || at < end);
        self.marks_of(fact).filter(move |mark| mark.at.0 == start.0 && mark.at >= start && is_before_end(mark.at))
    }

    fn marks_of(&self, fact: Fact) -> impl Iterator<Item = &Mark> {
        self.marks.iter().filter(move |mark| mark.fact == fact)
    }
}

/// The changes of a call to these files, with the lines that it adds where a rule reads them. A file that is written
/// whole may have had most of them before, so only those count that `is_new` admits.
pub fn edits(
    agent: &dyn Agent,
    rules: &[&Rule],
    (tool, input): (&str, &str),
    files: &[String],
    is_new: impl Fn(&str) -> bool,
) -> Vec<Edit> {
    let edits = agent.edits(tool, input);
    let edit = |path: &String| {
        let changes: Vec<_> = edits.iter().filter(|edit| edit.file == *path).flat_map(|edit| &edit.changes).collect();
        let mut lines = Vec::new();
        for change in changes.iter().filter(|change| rules.iter().any(|rule| rule.reads_lines_of(&change.new))) {
            lines.extend(change.diff().0.into_iter().filter(|line| !change.old.is_empty() || is_new(line)));
        }
        Edit { path: path.clone(), added: if changes.is_empty() { None } else { Some(lines.join("\n")) } }
    };
    files.iter().map(edit).collect()
}

/// The same without the lines, for rules that do not read them.
pub fn edits_without_lines(files: &[String]) -> Vec<Edit> {
    files.iter().map(|path| Edit { path: path.clone(), added: None }).collect()
}

struct Replay<'a> {
    session: &'a Session,
    rules: &'a [&'a Rule],
    texts: &'a dyn Texts,
    judge: Judge<'a>,
    /// The damaged lines that the replay has not passed yet.
    damage: Vec<Line>,
    found: Vec<Placed>,
}

impl<'a> Replay<'a> {
    fn run(&mut self) {
        let Session { turns, calls, .. } = self.session;
        let mut pending = calls.iter().enumerate().peekable();
        // What was asked before the first prompt is not known: these are a fork's copies, or a sub-agent's work.
        self.judge.take(&Event::Prompt { text: None, reply_before: None });
        self.calls_up_to(0, &mut pending);
        if calls.first().is_some_and(|call| call.is_copy) {
            self.judge.take(&Event::Stop { reply: "" });
        }
        for (index, turn) in turns.iter().enumerate() {
            let number = index as u32 + 1;
            self.prompt(index);
            self.calls_up_to(number, &mut pending);
            self.continuations(index);
            if let Some(reply) = turn.reply.filter(|_| turn.stops && self.rules.iter().any(|rule| rule.is_on_stop())) {
                self.pass_damage((turn.at.0, turns.get(index + 1).map_or(u32::MAX, |next| next.at.1)));
                let chances = self.judge.take(&Event::Stop { reply: self.texts.text(reply) });
                self.found.extend(chances.into_iter().map(|chance| Placed {
                    chance,
                    passage: reply,
                    turn: Some(number),
                }));
            }
        }
    }

    fn calls_up_to<'c>(&mut self, turn: u32, calls: &mut Peekable<impl Iterator<Item = (usize, &'c Call)>>) {
        while let Some((index, call)) = calls.next_if(|(_, call)| call.turn <= Some(turn)) {
            self.call(index, call);
        }
    }

    fn prompt(&mut self, index: usize) {
        let turns = &self.session.turns;
        let is_read = self.rules.iter().any(|rule| rule.reads_requests());
        let text = |passage: Option<i64>| passage.filter(|_| is_read).map(|passage| self.texts.text(passage));
        let (prompt, reply) = (text(turns[index].prompt), text(turns[..index].last().and_then(|turn| turn.reply)));
        self.judge.take(&Event::Prompt { text: prompt, reply_before: reply });
        for mark in self.session.marks_in_turn(Fact::Loaded, index) {
            self.judge.take(&Event::Words { text: &mark.value, question: None });
        }
    }

    /// A turn that the hook had go on has a `stopped` chance, as a refused call has. It stands at the turn's last reply.
    fn continuations(&mut self, index: usize) {
        let Some(passage) = self.session.turns[index].reply else { return };
        for (rule, own) in self.rules.iter().enumerate().filter(|(_, rule)| rule.is_on_stop()) {
            if self.session.marks_in_turn(Fact::Continued, index).any(|mark| mark.value == own.name) {
                let detail = "the hook had the agent go on".to_owned();
                let chance = Chance { rule, verdict: Verdict::Stopped, detail, is_doubtful: false };
                self.found.push(Placed { chance, passage, turn: Some(index as u32 + 1) });
            }
        }
    }

    fn call(&mut self, index: usize, call: &Call) {
        let agent = self.session.agent;
        self.pass_damage(call.at);
        if call.turn.is_none() {
            self.judge.take(&Event::HiddenWork { is_running: true });
        }
        let outcome = match (call.failure, call.result) {
            (Some(Failure::Error), _) => Outcome::Failed,
            (Some(Failure::Cancellation), _) => Outcome::Cancelled,
            (Some(Failure::Rejection), _) => Outcome::Rejected,
            (Some(Failure::Hook), _) => Outcome::Stopped,
            (None, None) if agent.keeps_results() => Outcome::Unanswered,
            (None, _) => Outcome::Worked,
        };
        let changed = if !call.writes.is_empty() && self.rules.iter().any(|rule| rule.reads_added_lines()) {
            let is_new = |line: &str| call.reported_lines.as_ref().is_none_or(|lines| lines.contains(&line_hash(line)));
            edits(agent, self.rules, (&call.tool, self.texts.text(call.id)), &call.writes, is_new)
        } else {
            edits_without_lines(&call.writes)
        };
        let (cwd, command) = (call.cwd.as_deref().or(self.session.home.as_deref()), call.command.as_deref());
        let chances = self.judge.take(&Event::Call(rules::Call { outcome, cwd, command, edits: &changed }));
        if !call.is_copy {
            self.found.extend(chances.into_iter().map(|chance| Placed { chance, passage: call.id, turn: call.turn }));
        }
        match (roles::of(&call.tool), outcome) {
            (_, Outcome::Rejected) => self.take_reason(call),
            (_, Outcome::Stopped) | (None, _) => {}
            (Some(Role::Asks), _) => self.take_answers(call),
            (Some(Role::Delegates), _) => self.take_sub_agent(index, call),
        }
    }

    /// A damaged line may have held any call.
    fn pass_damage(&mut self, (file, line): Line) {
        let before = self.damage.len();
        self.damage.retain(|at| at.0 != file || at.1 > line);
        if self.damage.len() < before {
            self.judge.take(&Event::HiddenWork { is_running: false });
        }
    }

    fn result_for_requests(&self, call: &Call) -> Option<&'a str> {
        call.result
            .filter(|_| self.rules.iter().any(|rule| rule.reads_requests()))
            .map(|passage| self.texts.text(passage))
    }

    fn take_reason(&mut self, call: &Call) {
        let result = self.result_for_requests(call);
        if let Some(text) = result.and_then(|result| self.session.agent.refusal_reason(result)) {
            self.judge.take(&Event::Words { text, question: None });
        }
    }

    fn take_answers(&mut self, call: &Call) {
        let Some(result) = self.result_for_requests(call).filter(|_| call.failure.is_none()) else { return };
        for (question, answer) in roles::answers(self.texts.text(call.id), result) {
            self.judge.take(&Event::Words { text: &answer, question: Some(&question) });
        }
    }

    /// A sub-agent's calls are taken to be seen if any sub-agent's follow in the same turn.
    fn take_sub_agent(&mut self, index: usize, call: &Call) {
        let mut later = self.session.calls[index + 1..].iter().take_while(|later| later.turn == call.turn);
        if self.rules.iter().any(|rule| rule.has_needs()) && later.all(|later| later.is_main) {
            let sub_agent = roles::SubAgent::of(&call.tool, self.texts.text(call.id));
            if sub_agent.can_write {
                self.judge.take(&Event::HiddenWork { is_running: sub_agent.is_in_background || call.result.is_none() });
            }
        }
    }
}
