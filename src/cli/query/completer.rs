//! What the shell's line editor has to know: how a word may go on, and when an entry is whole.

use rustyline::validate::{ValidationContext, ValidationResult};

use crate::query::schema::{self, TableSchema};
use crate::query::{is_complete, reports};

pub const QUIT: [&str; 4] = [".quit", ".exit", "quit", "exit"];
const COMMANDS: [&str; 5] = [".format", ".help", ".quit", ".reports", ".schema"];
/// The words that a statement which reads can start with.
const OPENERS: [&str; 5] = ["explain", "pragma", "select", "values", "with"];

pub struct Completer {
    tables: Vec<TableSchema>,
    reports: Vec<String>,
}

impl Completer {
    pub fn new(reports: Vec<String>) -> Self {
        Self { tables: schema::tables(), reports }
    }

    /// Where the word at the cursor starts, and what it may become.
    fn candidates(&self, line: &str, cursor: usize) -> (usize, Vec<String>) {
        let in_name = |character: char| character.is_alphanumeric() || character == '_';
        let typed = &line[..cursor];
        let is_first_word = !typed.contains([' ', '\n', '(']);
        let before = if is_first_word { "" } else { typed.trim_end_matches(in_name) };
        let previous = before.split_whitespace().next_back().unwrap_or_default().to_lowercase();
        let tables = self.tables.iter().map(|table| table.name);
        let mut names: Vec<&str> = if is_first_word {
            self.reports.iter().map(String::as_str).chain(COMMANDS).chain(OPENERS).collect()
        } else if ["from", "join", ".schema"].contains(&previous.as_str()) {
            tables.collect()
        } else {
            // Until a table is named, any column may be meant.
            let is_named = |table: &&TableSchema| {
                line.split(|character| !in_name(character)).any(|word| word.eq_ignore_ascii_case(table.name))
            };
            let any_named = self.tables.iter().any(|table| is_named(&table));
            self.tables
                .iter()
                .filter(|table| !any_named || is_named(table))
                .flat_map(TableSchema::column_names)
                .chain(tables)
                .collect()
        };
        let word = typed[before.len()..].to_lowercase();
        names.retain(|name| name.to_lowercase().starts_with(&word));
        names.sort_unstable();
        names.dedup();
        (before.len(), names.into_iter().map(str::to_owned).collect())
    }

    /// SQL waits for its `;`. Commands and reports, even misspelt ones, need none.
    fn is_whole(&self, entry: &str) -> bool {
        let Some(first) = entry.split_whitespace().next() else { return true };
        let is_lone_name =
            reports::is_name(entry.trim()) && !OPENERS.iter().any(|opener| first.eq_ignore_ascii_case(opener));
        first.starts_with('.') || is_lone_name || self.reports.iter().any(|name| name == first) || is_complete(entry)
    }
}

impl rustyline::completion::Completer for Completer {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &rustyline::Context) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.candidates(line, cursor))
    }
}

impl rustyline::validate::Validator for Completer {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if self.is_whole(context.input()) { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl rustyline::hint::Hinter for Completer {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Completer {}

impl rustyline::Helper for Completer {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_offered_depends_on_the_place() {
        let completer = Completer::new(vec!["skill-health".into()]);
        for (line, expected) in [
            ("skill-h^", "skill-health"),
            (".sc^", ".schema"),
            ("select * FROM pro^", "problems"),
            ("select p.SEV^ from problems p", "severity"),
            ("select sev^ from files", ""),
            ("select 'é', modif^", "modified_at"),
        ] {
            assert_eq!(
                completer.candidates(&line.replace('^', ""), line.find('^').unwrap()).1.join(" "),
                expected,
                "{line}"
            );
        }
    }

    #[test]
    fn only_sql_waits_for_a_semicolon() {
        let completer = Completer::new(vec!["weekly".into()]);
        for whole in ["", ".help", "weekly --week 2026-W10", "wekly", "select\n1;"] {
            assert!(completer.is_whole(whole), "{whole}");
        }
        for partial in ["SELECT", "select 1", "select ';"] {
            assert!(!completer.is_whole(partial), "{partial}");
        }
    }
}
