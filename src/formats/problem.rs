//! What a parser or a rule says about damage. A problem never stops the reading.

use super::decode;
use crate::text::secrets;

/// How much a problem matters: `obs check` fails on errors alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// One thing wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Counted from 1. A problem with the whole file is on line 1.
    pub line: u32,
    pub severity: Severity,
    /// Stable, in kebab case, and listed in the docs.
    pub code: &'static str,
    pub message: String,
    /// The obvious fix, where there is one.
    pub hint: Option<String>,
}

impl Problem {
    pub fn new(severity: Severity, line: u32, code: &'static str, message: impl Into<String>) -> Self {
        Self { line, severity, code, message: message.into(), hint: None }
    }

    pub fn error(line: u32, code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, line, code, message)
    }

    pub fn warning(line: u32, code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, line, code, message)
    }

    /// Whether it says that some input was left unread because of a limit.
    pub fn is_past_limit(&self) -> bool {
        matches!(self.code, "too-large" | "log-limit" | "header-limit" | "trace-too-long")
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// The problem as it is reported for the file at `path`. Parsers see only bytes, so this is where
    /// a hint that has to name the file gets its name.
    pub fn in_file(mut self, path: &str) -> Self {
        if self.code == decode::ENCODING {
            self.hint = Some(decode::conversion_hint(path));
        }
        self
    }
}

/// A user's value as one word of a shell command. No command can hold a NUL, so that shows as U+FFFD.
pub fn shell_word(value: &str) -> String {
    shlex::try_quote(&value.replace('\0', "\u{fffd}")).expect("only a NUL cannot be quoted").into_owned()
}

/// A user's value as a message shows it: in backticks, on one line, and cut when it is long.
pub fn quote(value: &str) -> String {
    const LIMIT: usize = 80;
    let end = value.char_indices().nth(LIMIT).map(|(end, _)| secrets::safe_end(value, end));
    let shown = value[..end.unwrap_or(value.len())].replace(char::is_control, " ");
    let cut = if end.is_some() { "…" } else { "" };
    format!("`{shown}{cut}`")
}

/// Keeps the first hundred of a markdown file's problems, errors first, and sums up the rest in one.
pub fn cap_problems(problems: &mut Vec<Problem>) {
    const LIMIT: usize = 100;
    if problems.len() > LIMIT {
        problems.sort_by_key(|problem| (!problem.is_past_limit(), problem.severity, problem.line));
        let rest = problems.split_off(LIMIT);
        let message = format!("{} more problems are not listed", rest.len());
        problems.push(Problem::new(rest[0].severity, rest[0].line, "too-many-problems", message));
    }
    problems.sort_by_key(|problem| problem.line);
}
