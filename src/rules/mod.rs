//! Rules for agents: their file format, and their verdicts on a session's events. See `docs/reference/rules.md`.
//!
//! Nothing here reads the disk or the cache. The replay of stored sessions and `obs hook` both turn a session into
//! [`Event`]s for a [`Judge`], which is why they agree.

mod event;
mod file;
mod judge;
mod matchers;
mod needs;
mod pattern;
#[cfg(test)]
mod tests;
mod text;

pub use event::{Call, Edit, Event, Outcome, Project};
pub use file::RuleFile;
pub use judge::{Chance, Judge, Verdict};
use matchers::{Globs, Regex};
use pattern::Pattern;

use crate::formats::shell;

#[derive(Debug)]
pub struct Rule {
    pub name: String,
    /// The line of its heading.
    pub line: u32,
    pub says: String,
    pub source: Option<String>,
    pub since: Option<jiff::civil::Date>,
    pub action: Action,
    trigger: Trigger,
    condition: Condition,
    unless_asked: Option<Regex>,
}

/// What the hook does about a breach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Count,
    Remind,
    Refuse,
}

#[derive(Debug)]
enum Trigger {
    Run { patterns: Vec<Pattern>, except: Vec<Pattern> },
    Edit(Globs),
    Stop,
}

#[derive(Debug)]
enum Condition {
    /// The trigger is the breach.
    Ban,
    Instead(Vec<Pattern>),
    /// Each need is a list of alternatives.
    Needs {
        needs: Vec<Vec<Pattern>>,
        after: Option<Globs>,
    },
    Text {
        banned: Option<Regex>,
        required: Option<Regex>,
    },
}

impl Action {
    pub const ALL: [Self; 3] = [Self::Count, Self::Remind, Self::Refuse];

    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Remind => "remind",
            Self::Refuse => "refuse",
        }
    }
}

impl Rule {
    /// The key that holds its trigger.
    pub fn trigger_name(&self) -> &'static str {
        match self.trigger {
            Trigger::Run { .. } => "run",
            Trigger::Edit(_) => "edit",
            Trigger::Stop => "stop",
        }
    }

    /// The kind of its condition. A plain ban has none.
    pub fn condition_name(&self) -> Option<&'static str> {
        match self.condition {
            Condition::Ban => None,
            Condition::Instead(_) => Some("instead"),
            Condition::Needs { .. } => Some("needs"),
            Condition::Text { .. } => Some("text"),
        }
    }

    pub fn is_on_stop(&self) -> bool {
        matches!(self.trigger, Trigger::Stop)
    }

    /// Whether it reads the lines that an edit adds.
    pub fn reads_added_lines(&self) -> bool {
        matches!((&self.trigger, &self.condition), (Trigger::Edit(_), Condition::Text { .. }))
    }

    /// Whether it can matter to it which lines of this new text an edit adds. Finding that out takes a diff.
    pub fn reads_lines_of(&self, new: &str) -> bool {
        let Condition::Text { banned, required } = &self.condition else { return false };
        self.reads_added_lines() && (required.is_some() || banned.as_ref().is_some_and(|it| it.find(new).is_some()))
    }

    /// Whether it matters to it which files were changed.
    pub fn reads_edits(&self) -> bool {
        matches!((&self.trigger, &self.condition), (Trigger::Edit(_), _) | (_, Condition::Needs { after: Some(_), .. }))
    }

    pub fn reads_requests(&self) -> bool {
        self.unless_asked.is_some()
    }

    /// Whether its verdict depends on earlier calls.
    pub fn has_needs(&self) -> bool {
        matches!(self.condition, Condition::Needs { .. })
    }

    /// Whether a shell line may meet one of its needs.
    pub fn may_be_met_by(&self, line: &str) -> bool {
        matches!(&self.condition, Condition::Needs { needs, .. } if needs.iter().flatten().any(|it| it.may_be_met_in(line)))
    }

    /// Whether a call may trigger it, wherever the project's top proves to be. This needs no earlier event.
    pub fn may_be_triggered_by(&self, call: &Call<'_>) -> bool {
        let line = call.command.unwrap_or_default();
        match &self.trigger {
            Trigger::Run { patterns, .. } => {
                patterns.iter().any(|pattern| pattern.may_be_in(line))
                    && shell::split(line).commands.iter().any(|command| pattern::any_matches(patterns, command))
            }
            Trigger::Edit(globs) => {
                let changes = if shell::may_change_files(line) { shell::split(line).changes } else { Vec::new() };
                let edited = call.edits.iter().map(|edit| &edit.path);
                let mut paths = edited.chain(changes.iter().map(|change| &change.path));
                paths.any(|path| shell::resolve(call.cwd, path).is_some_and(|path| globs.match_below_any_top(&path)))
            }
            Trigger::Stop => false,
        }
    }

    /// Whether a shell line can make a difference to it. Most cannot, and are then not parsed.
    fn may_concern(&self, line: &str) -> bool {
        let has_any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.may_be_in(line));
        matches!(&self.trigger, Trigger::Run { patterns, .. } if has_any(patterns))
            || matches!(&self.condition, Condition::Instead(patterns) if has_any(patterns))
            || self.may_be_met_by(line)
    }
}
