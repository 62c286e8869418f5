//! What makes a skill apply, matched as gsd-skill-creator's own index does.

use fancy_regex::{Expr, RegexBuilder};

use super::javascript::translate;
use crate::formats::{Problem, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TriggerKind {
    /// A case-insensitive regular expression, or a substring if it does not compile.
    Intent,
    /// A regular expression over the whole path, but for `*` (anything) and `?` (one character).
    File,
    /// A case-insensitive substring.
    Context,
}

impl TriggerKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Intent => "intent",
            Self::File => "file",
            Self::Context => "context",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trigger {
    pub kind: TriggerKind,
    pub value: String,
}

impl Trigger {
    pub fn matches(&self, text: &str) -> bool {
        let regex = self.pattern().and_then(Result::ok).and_then(|pattern| {
            RegexBuilder::new(&pattern)
                .case_insensitive(self.kind == TriggerKind::Intent)
                .backtrack_limit(100_000)
                .build()
                .ok()
        });
        match regex {
            // A pattern that backtracks past the limit has not matched.
            Some(regex) => regex.is_match(text).unwrap_or(false),
            None => self.kind != TriggerKind::File && text.to_lowercase().contains(&self.value.to_lowercase()),
        }
    }

    /// Parses the pattern without compiling it, which would cost a sync more than the rest of the skill.
    pub(super) fn problem(&self, line: u32) -> Option<Problem> {
        let parsed = self.pattern()?.and_then(|pattern| Expr::parse_tree(&pattern).map_err(|_| "its syntax is wrong"));
        let cause = parsed.err()?;
        let effect = if self.kind == TriggerKind::File { "it matches nothing" } else { "it is matched as plain text" };
        let message =
            format!("the {} trigger {} does not compile ({cause}), so {effect}", self.kind.name(), quote(&self.value));
        Some(Problem::warning(line, "invalid-trigger", message).hint("put a backslash before each special character"))
    }

    /// The regular expression to match with, unless a substring will do.
    fn pattern(&self) -> Option<Result<String, &'static str>> {
        match self.kind {
            TriggerKind::File => Some(translate(&format!("^{}$", self.value.replace('*', ".*").replace('?', ".")))),
            TriggerKind::Intent if self.value.contains(|c| r"\.+*?()|[{^$".contains(c)) => Some(translate(&self.value)),
            _ => None,
        }
    }
}
