//! SQLite's complaints, with a caret under the place and a guess at what was meant.

use anyhow::anyhow;
use rusqlite::{Error, ErrorCode};
use unicode_width::UnicodeWidthStr;

use super::schema::{self, Table};
use super::tokens::{Kind, Token, tokens};
use super::{Report, Section, guard};
use crate::text::nearest;

/// How many characters of a long line are quoted on each side of the caret.
const QUOTED: usize = 60;

/// Errors that are not the SQL's fault stay as they are, since damage to the cache is known by them.
pub fn explain(error: Error, report: &Report, section: &Section) -> anyhow::Error {
    let (code, message, offset) = match &error {
        Error::SqlInputError { error, msg, offset, .. } => (error.code, msg.clone(), usize::try_from(*offset).ok()),
        Error::SqliteFailure(failure, _) => (failure.code, error.to_string(), None),
        _ => return error.into(),
    };
    match code {
        ErrorCode::AuthorizationForStatementDenied => anyhow!(guard::REFUSAL),
        ErrorCode::OutOfMemory => {
            anyhow!("the query needs more than its limit of {} MiB of memory", guard::MAX_HEAP_BYTES >> 20)
        }
        ErrorCode::Unknown if message.starts_with("cannot modify") => anyhow!(guard::REFUSAL),
        ErrorCode::Unknown => {
            let mut lines = vec![message.clone()];
            lines.extend(offset.or_else(|| locate(&message, &section.sql)).map(|offset| point_at(report, offset)));
            lines.extend(hint(&message, &section.sql).map(|hint| format!("hint: {hint}")));
            anyhow!(lines.join("\n"))
        }
        _ => error.into(),
    }
}

/// `; did you mean ...?`, or nothing.
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(typed, candidates).map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default()
}

/// The line of a report that holds an offset, and a caret under it.
pub fn point_at(report: &Report, offset: usize) -> String {
    let (before, after) = report.source.split_at(report.source.floor_char_boundary(offset));
    let number = before.matches('\n').count() + 1;
    let place = match &report.name {
        Some(name) => format!("{name}.sql:{number}: "),
        None if report.source.trim().contains('\n') => format!("{number}: "),
        None => String::new(),
    };
    let before = before.rsplit('\n').next().unwrap_or_default();
    let before = match before.char_indices().nth_back(QUOTED) {
        Some((at, _)) => format!("…{}", &before[at..]),
        None => before.to_owned(),
    };
    let after = after.lines().next().unwrap_or_default();
    let after = after.char_indices().nth(QUOTED).map_or(after.to_owned(), |(at, _)| format!("{}…", &after[..at]));
    let lead = format!("  {place}{before}").replace(char::is_control, " ");
    format!("{lead}{after}\n{}^", " ".repeat(lead.width()))
}

/// SQLite gives no offset for an unknown table, nor for a statement that stops short.
fn locate(message: &str, sql: &str) -> Option<usize> {
    if message == "incomplete input" {
        return Some(sql.len());
    }
    let name = unknown(message, "table").or_else(|| unknown(message, "column"))?;
    let mut mentions = tokens(sql).filter(|token| unquoted(token.text).eq_ignore_ascii_case(name));
    mentions.next().map(|token| token.start)
}

fn hint(message: &str, sql: &str) -> Option<String> {
    let tables = schema::tables();
    if let Some(name) = unknown(message, "table") {
        let guess =
            nearest(name, tables.iter().map(|table| table.name)).map(|meant| format!("did you mean `{meant}`? "));
        return Some(format!("{}`obs schema` lists the tables", guess.unwrap_or_default()));
    }
    let name = unknown(message, "column")?;
    let words: Vec<Token> = tokens(sql).filter(|token| matches!(token.kind, Kind::Word | Kind::Quoted)).collect();
    let (used, others): (Vec<&Table>, Vec<&Table>) =
        tables.iter().partition(|table| words.iter().any(|word| unquoted(word.text).eq_ignore_ascii_case(table.name)));
    let owner = |tables: &[&Table], column: &str| {
        let has_it = |table: &&&Table| table.column_names().any(|known| known.eq_ignore_ascii_case(column));
        tables.iter().find(has_it).map(|table| table.name)
    };
    let see = |table: Option<&str>| match table {
        Some(table) => format!("`obs schema {table}` lists its columns"),
        None => "`obs schema` lists the columns".into(),
    };
    Some(match (nearest(name, used.iter().flat_map(|table| table.column_names())), owner(&others, name)) {
        (Some(meant), _) if meant.eq_ignore_ascii_case(name) => {
            format!("`{meant}` is a column of `{}`", owner(&used, meant)?)
        }
        (Some(meant), _) => format!("did you mean `{meant}`? {}", see(owner(&used, meant))),
        (None, Some(other)) => {
            format!("`{name}` is a column of `{other}`; {}", see(used.first().map(|table| table.name)))
        }
        (None, None) => see(used.first().map(|table| table.name)),
    })
}

/// The name in "no such column: o.titel", without its qualifier.
fn unknown<'a>(message: &'a str, what: &str) -> Option<&'a str> {
    let name = message.strip_prefix("no such ")?.strip_prefix(what)?.strip_prefix(": ")?;
    name.split(" - ").next()?.rsplit('.').next().map(unquoted)
}

fn unquoted(name: &str) -> &str {
    name.trim_matches(['"', '`', '[', ']'])
}
