//! How far a session has come in meeting the needs of one rule.

use super::pattern::{self, Pattern};
use crate::formats::shell::Command;

#[derive(Clone, Debug)]
pub struct Progress {
    /// The file among the rule's `after` that was changed last, since its last chance.
    pub changed: Option<String>,
    /// One for each need.
    pub evidence: Vec<Evidence>,
}

/// From the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Missing,
    /// It ran in a folder that is not known. That is no evidence, but too much for a refusal.
    Unplaced,
    /// It may have run where it cannot be seen.
    Hidden,
    Ran,
}

impl Progress {
    pub fn new(needs: usize) -> Self {
        Self { changed: None, evidence: vec![Evidence::Missing; needs] }
    }

    pub fn change(&mut self, file: &str) {
        self.changed = Some(file.to_owned());
        self.evidence.fill(Evidence::Missing);
    }

    /// Takes in a command, which is worth at most `weight`.
    pub fn run(&mut self, needs: &[Vec<Pattern>], command: &Command, weight: Evidence) {
        for (need, evidence) in needs.iter().zip(&mut self.evidence) {
            if pattern::any_matches(need, command) || need.iter().any(|it| it.matches_behind_wrapper(command)) {
                *evidence = weight.max(*evidence);
            } else if need.iter().any(|it| it.may_match_unseen_program(command))
                || (command.arguments.iter().any(pattern::may_expand) && pattern::any_may_match(need, command))
            {
                *evidence = weight.min(Evidence::Hidden).max(*evidence);
            } else if need.iter().any(|it| it.matches_elsewhere(command)) {
                *evidence = Evidence::Unplaced.max(*evidence);
            } else if need.iter().any(|it| it.resembles(command)) {
                *evidence = weight.min(Evidence::Hidden).max(*evidence);
            }
        }
    }

    /// Notes that the needs for which `may_have_run` holds may have run unseen.
    pub fn doubt(&mut self, may_have_run: impl Fn(usize) -> bool) {
        for (index, evidence) in self.evidence.iter_mut().enumerate() {
            if may_have_run(index) {
                *evidence = Evidence::Hidden.max(*evidence);
            }
        }
    }
}
