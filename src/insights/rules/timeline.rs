//! Turns a session's calls and turns into the judge's events.

use std::iter::Peekable;

use anyhow::Result;

use super::project::{Disk, SessionProject};
use crate::agents::roles::{self, Role};
use crate::agents::{Agent, Fact, Failure};
use crate::rules::{self, Chance, Edit, Event, Judge, Outcome, Rule};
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
    pub const FACTS: [Fact; 5] = [Fact::Cwd, Fact::Moved, Fact::WorkingFolder, Fact::Damage, Fact::Loaded];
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
    /// Whether it may name a file. The input of other calls is not read for edits.
    pub has_file: bool,
    pub result: Option<i64>,
    pub failure: Option<Failure>,
    pub is_copy: bool,
    /// No sub-agent made it.
    pub is_main: bool,
}

/// Gives the text of a passage.
pub type Texts<'a> = &'a dyn Fn(i64) -> Result<String>;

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
        texts: Texts<'_>,
        more: &[Event<'_>],
    ) -> Result<(Vec<Placed>, Vec<Chance>)> {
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
        replay.run()?;
        let later = more.iter().flat_map(|event| replay.judge.take(event)).collect();
        Ok((replay.found, later))
    }

    /// The first folder, and then those that it moved to or in which a prompt was typed.
    fn homes(&self) -> Vec<String> {
        let folder_at = |(file, line): Line| {
            let is_in_force = |mark: &&Mark| mark.at.0 == file && mark.at.1 <= line;
            self.marks.iter().filter(|mark| mark.fact == Fact::WorkingFolder).rfind(is_in_force)
        };
        let first = self.marks_of(Fact::Cwd).next().map(|mark| &mark.value).or(self.home.as_ref());
        let others = self.marks_of(Fact::Moved).chain(self.turns.iter().filter_map(|turn| folder_at(turn.at)));
        first.into_iter().chain(others.map(|mark| &mark.value)).cloned().collect()
    }

    fn marks_of(&self, fact: Fact) -> impl Iterator<Item = &Mark> {
        self.marks.iter().filter(move |mark| mark.fact == fact)
    }
}

/// What a call of a tool for editing changes, as far as these rules care.
pub fn edits(agent: &dyn Agent, (tool, input): (&str, &str), rules: &[&Rule]) -> Vec<Edit> {
    let writes = agent.action(tool, input).writes;
    let needs_lines = !writes.is_empty() && rules.iter().any(|rule| rule.reads_added_lines());
    let changes = if needs_lines { agent.edits(tool, input) } else { Vec::new() };
    let edit = |path: String| {
        let mut own = changes.iter().filter(|edit| edit.file == path).peekable();
        let is_known = own.peek().is_some();
        let lines: Vec<&str> = own.flat_map(|edit| &edit.changes).flat_map(|change| change.diff().0).collect();
        Edit { added: if is_known { Some(lines.join("\n")) } else { None }, path }
    };
    writes.into_iter().map(edit).collect()
}

struct Replay<'a> {
    session: &'a Session,
    rules: &'a [&'a Rule],
    texts: Texts<'a>,
    judge: Judge<'a>,
    /// The damaged lines that the replay has not passed yet.
    damage: Vec<Line>,
    found: Vec<Placed>,
}

impl Replay<'_> {
    fn run(&mut self) -> Result<()> {
        let Session { turns, calls, .. } = self.session;
        let mut pending = calls.iter().enumerate().peekable();
        // What was asked before the first prompt is not known: these are a fork's copies, or a sub-agent's work.
        self.judge.take(&Event::Prompt { text: None, reply_before: None });
        self.calls_up_to(0, &mut pending)?;
        if calls.first().is_some_and(|call| call.is_copy) {
            self.judge.take(&Event::Stop { reply: "" });
        }
        for (index, turn) in turns.iter().enumerate() {
            let number = index as u32 + 1;
            self.prompt(index)?;
            self.calls_up_to(number, &mut pending)?;
            if let Some(reply) = turn.reply.filter(|_| turn.stops && self.rules.iter().any(|rule| rule.is_on_stop())) {
                self.pass_damage((turn.at.0, turns.get(index + 1).map_or(u32::MAX, |next| next.at.1)));
                let chances = self.judge.take(&Event::Stop { reply: &(self.texts)(reply)? });
                self.found.extend(chances.into_iter().map(|chance| Placed {
                    chance,
                    passage: reply,
                    turn: Some(number),
                }));
            }
        }
        Ok(())
    }

    fn calls_up_to<'c>(
        &mut self,
        turn: u32,
        calls: &mut Peekable<impl Iterator<Item = (usize, &'c Call)>>,
    ) -> Result<()> {
        while let Some((index, call)) = calls.next_if(|(_, call)| call.turn <= Some(turn)) {
            self.call(index, call)?;
        }
        Ok(())
    }

    fn prompt(&mut self, index: usize) -> Result<()> {
        let turns = &self.session.turns;
        let is_read = self.rules.iter().any(|rule| rule.reads_requests());
        let text = |passage: Option<i64>| passage.filter(|_| is_read).map(self.texts).transpose();
        let (prompt, reply) = (text(turns[index].prompt)?, text(turns[..index].last().and_then(|turn| turn.reply))?);
        self.judge.take(&Event::Prompt { text: prompt.as_deref(), reply_before: reply.as_deref() });
        let (start, end) = (turns[index].at, turns.get(index + 1).map(|next| next.at));
        for mark in self.session.marks_of(Fact::Loaded).filter(|mark| mark.at.0 == start.0 && mark.at >= start) {
            if end.is_none_or(|end| end.0 != start.0 || mark.at < end) {
                self.judge.take(&Event::Words { text: &mark.value, question: None });
            }
        }
        Ok(())
    }

    fn call(&mut self, index: usize, call: &Call) -> Result<()> {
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
        let mut changed = Vec::new();
        if call.has_file && self.rules.iter().any(|rule| rule.reads_edits()) {
            changed = edits(agent, (&call.tool, &(self.texts)(call.id)?), self.rules);
        }
        let (cwd, command) = (call.cwd.as_deref().or(self.session.home.as_deref()), call.command.as_deref());
        let chances = self.judge.take(&Event::Call(rules::Call { outcome, cwd, command, edits: &changed }));
        if !call.is_copy {
            self.found.extend(chances.into_iter().map(|chance| Placed { chance, passage: call.id, turn: call.turn }));
        }
        match (roles::of(&call.tool), outcome) {
            (_, Outcome::Rejected) => self.take_reason(call),
            (_, Outcome::Stopped) | (None, _) => Ok(()),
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

    fn result_for_requests(&self, call: &Call) -> Result<Option<String>> {
        call.result.filter(|_| self.rules.iter().any(|rule| rule.reads_requests())).map(self.texts).transpose()
    }

    fn take_reason(&mut self, call: &Call) -> Result<()> {
        let result = self.result_for_requests(call)?;
        if let Some(text) = result.as_deref().and_then(|result| self.session.agent.refusal_reason(result)) {
            self.judge.take(&Event::Words { text, question: None });
        }
        Ok(())
    }

    fn take_answers(&mut self, call: &Call) -> Result<()> {
        let Some(result) = self.result_for_requests(call)?.filter(|_| call.failure.is_none()) else { return Ok(()) };
        for (question, answer) in roles::answers(&(self.texts)(call.id)?, &result) {
            self.judge.take(&Event::Words { text: &answer, question: Some(&question) });
        }
        Ok(())
    }

    /// A sub-agent's calls are taken to be seen if any sub-agent's follow in the same turn.
    fn take_sub_agent(&mut self, index: usize, call: &Call) -> Result<()> {
        let mut later = self.session.calls[index + 1..].iter().take_while(|later| later.turn == call.turn);
        if self.rules.iter().any(|rule| rule.has_needs()) && later.all(|later| later.is_main) {
            let sub_agent = roles::SubAgent::of(&call.tool, &(self.texts)(call.id)?);
            if sub_agent.can_write {
                self.judge.take(&Event::HiddenWork { is_running: sub_agent.is_in_background || call.result.is_none() });
            }
        }
        Ok(())
    }
}
