//! The fold itself: what a session's rows add up to, as far as they have been taken in.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::activity::{Spans, at_second};
use super::branch::Branch;
use super::calls::Calls;
use super::commits::Shipped;
use super::compactions::Compactions;
use super::failed_tests::FailedTests;
use super::file_state::FileState;
use super::friction::{Finder, Friction};
use super::input::{Event, FileRows, Passage, Source, on_lines};
use super::paths::Folders;
use super::plan::{Cut, Plan};
use super::tally::Tally;
use super::timeline::{Located, Role, Row, Step, Timeline, locate};
use super::turns::Turns;
use super::usage::Usage;
use crate::agents::{Agent, Fact};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Fold {
    /// In the order in which they are given: the main file first, and the sub-agents' last.
    pub files: Vec<FileState>,
    /// The key of the session's folder, after any move. It is that of the first file whose folder was found.
    pub home: Option<(usize, String)>,
    timeline: Timeline,
    pub branch: Branch,
    /// The repository that its main file names.
    pub remote: Option<String>,
    pub tally: Tally,
    pub spans: Spans,
    pub usage: Usage,
    pub turns: Turns,
    pub calls: Calls,
    pub failed_tests: FailedTests,
    pub shipped: Shipped,
    pub compactions: Compactions,
    pub friction: Friction,
    /// Its format may give no times at all.
    pub is_undated: bool,
    /// A program wrote its prompts.
    pub is_automated: bool,
}

impl Fold {
    /// Folds a whole session in one pass.
    pub fn of(files: &[FileRows], agent: &dyn Agent, source: &dyn Source) -> Result<Self> {
        let mut fold = Self::default();
        let plan = fold.plan(files, source)?.context("a session cannot be folded from its start")?;
        fold.advance(&plan, (&plan.start(), &plan.end()), agent, source)?;
        fold.finish();
        Ok(fold)
    }

    /// Pairs and orders each file's rows from its [line](FileState::line) on. New files come last.
    ///
    /// Returns `None` if the rows change what is taken in already, as the late result of an early call does. This
    /// fold is of no more use then, and a new one has to start from the first line.
    pub fn plan<'a>(&mut self, files: &'a [FileRows], source: &dyn Source) -> Result<Option<Plan<'a>>> {
        let known = self.files.len();
        self.files.resize_with(files.len(), FileState::default);
        let mut rows = Vec::new();
        for (index, (state, file)) in self.files.iter_mut().zip(files).enumerate() {
            let role = match state.own_positions {
                _ if file.is_sub_agent => Role::SubAgent,
                None if index > 0 && !file.has_own_message() => Role::Duplicate,
                _ => Role::Main,
            };
            if (index < known && state.role != role) || state.has_any_call(file.call_ids().map(|(_, id)| id)) {
                return Ok(None);
            }
            state.role = role;
            rows.push(locate(file, &state.setting));
        }
        let home = self.find_home(&rows, source)?;
        let roles: Vec<Role> = self.files.iter().map(|state| state.role).collect();
        let steps = self.timeline.steps(&rows, &roles);
        if (known > 0 && home != self.home) || !self.timeline.leads_to(&steps) {
            return Ok(None);
        }
        self.home = home;
        Ok(Some(Plan { files, rows, steps }))
    }

    /// Takes in the rows between two cuts.
    pub fn advance(
        &mut self,
        plan: &Plan<'_>,
        (from, to): (&Cut, &Cut),
        agent: &dyn Agent,
        source: &dyn Source,
    ) -> Result<()> {
        let mut folders = Folders::new(source, self.home.clone());
        for (file, rows) in plan.rows.iter().enumerate() {
            let lines = from.lines[file]..to.lines[file];
            let rows = on_lines(rows, &lines, |row| row.line);
            for row in rows {
                self.add_row(file, row, &mut folders)?;
            }
            let state = &mut self.files[file];
            state.add_call_ids(plan.files[file].call_ids().filter(|(line, _)| lines.contains(line)).map(|(_, id)| id));
            state.line = state.line.max(lines.end);
            if let Some(last) = rows.last() {
                state.setting.clone_from(&last.setting);
            }
        }
        for step in &plan.steps[from.steps..to.steps] {
            self.take_step(step, &mut folders, agent, source)?;
        }
        Ok(())
    }

    /// Closes what is open at the end of the session. The fold cannot be resumed afterwards.
    pub fn finish(&mut self) {
        self.turns.finish();
        self.usage.finish();
        self.compactions.finish();
        self.friction.finish();
    }

    pub fn last_branch(&self) -> Option<&str> {
        self.branch.switched_to().or_else(|| self.files.iter().find_map(|file| file.setting.branch.as_deref()))
    }

    /// Counts a moment at which the session was active.
    pub fn add_time(&mut self, second: i64) {
        self.spans.add(second);
        if let Some(time) = at_second(second) {
            self.tally.time(time);
        }
    }

    fn find_home(&self, rows: &[Vec<Located<'_>>], source: &dyn Source) -> Result<Option<(usize, String)>> {
        let mut first_named = None;
        for (index, (state, rows)) in self.files.iter().zip(rows).enumerate() {
            let Some(key) = &rows.last().map_or(&state.setting, |last| &last.setting).home else { continue };
            if source.folder(key)?.cwd.is_some() {
                return Ok(Some((index, key.clone())));
            }
            first_named.get_or_insert_with(|| (index, key.clone()));
        }
        Ok(first_named)
    }

    /// Adds what a row says wherever it stands in the session.
    fn add_row(&mut self, file: usize, located: &Located<'_>, folders: &mut Folders<'_>) -> Result<()> {
        match located.row {
            Row::Passage(passage, _) => self.add_passage(file, passage),
            Row::Request(request) => self.tally.replies += i64::from(!request.is_auxiliary),
            Row::Event(Event { fact, value, time, is_copy, .. }, _) => match fact {
                Fact::Model => self.files[file].model = Some(value.clone()),
                Fact::Remote if file == 0 => self.remote = Some(value.clone()),
                Fact::Undated => self.is_undated = true,
                Fact::Automated => self.is_automated |= file == 0,
                _ if *is_copy || !is_activity(*fact) => {}
                _ => {
                    if let Some(time) = time.and_then(at_second) {
                        self.tally.time(time);
                    }
                    self.tally.fact(*fact, value, folders.base(file, &located.setting)?);
                }
            },
        }
        Ok(())
    }

    fn add_passage(&mut self, file: usize, passage: &Passage) {
        self.files[file].add_passage(passage);
        if passage.is_own_message() {
            if let Some(second) = passage.time {
                self.add_time(second);
            }
            self.tally.message(passage);
        }
    }

    /// Adds what depends on a row's place in the session.
    fn take_step(
        &mut self,
        step: &Step<'_>,
        folders: &mut Folders<'_>,
        agent: &dyn Agent,
        source: &dyn Source,
    ) -> Result<()> {
        self.timeline.take(step);
        self.branch.take(step, folders)?;
        let branch = self.branch.of(step);
        let turn = self.turns.take(step, branch);
        let position = Position { turn, branch };
        self.usage.take(step, branch);
        self.calls.take(step, position, folders, agent)?;
        self.failed_tests.take(step, turn, source)?;
        self.shipped.take(step, position, folders, source)?;
        self.compactions.take(step, turn);
        let was_interrupted = Finder { source, agent, turn, found: &mut self.friction }.take(step)?;
        if was_interrupted {
            self.turns.interrupt();
        }
        Ok(())
    }
}

/// Where in its session a step happened.
#[derive(Clone, Copy)]
pub(super) struct Position<'a> {
    /// 0 before the first prompt. `None` if the step [has no known place](Step::is_placed).
    pub turn: Option<u32>,
    pub branch: Option<&'a str>,
}

/// Whether a fact is something that happened at its time. The others describe the session, and a fork repeats them.
fn is_activity(fact: Fact) -> bool {
    use Fact::{ActiveSkill, Interrupt, Read, Skill, SubAgent, Time, Write};
    matches!(fact, Time | Read | Write | Skill | ActiveSkill | Interrupt | SubAgent)
}
