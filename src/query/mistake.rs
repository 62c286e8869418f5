//! SQLite's complaints, with a caret under the place and a guess at what was meant.

use rusqlite::{Error, ErrorCode};
use unicode_width::UnicodeWidthStr;

use super::schema::{self, TableSchema};
use super::tokens::{Kind, Token, tokens};
use super::{Report, Section, guard};
use crate::error::{self, Advice, ErrorKind, Message, message};
use crate::formats::lookalike;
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
        ErrorCode::AuthorizationForStatementDenied => guard::refusal().into(),
        ErrorCode::OutOfMemory => {
            let message =
                format!("the query needs more than its limit of {} MiB of memory", guard::MAX_HEAP_BYTES >> 20);
            error::Error::new(ErrorKind::TooLarge, message).into()
        }
        ErrorCode::Unknown if message.starts_with("cannot modify") => guard::refusal().into(),
        ErrorCode::Unknown => {
            let mut lines = vec![message.clone()];
            let offset = offset.or_else(|| locate(&message, &section.sql));
            let offset = offset.and_then(|offset| offset.checked_sub(section.included_bytes));
            lines.extend(offset.map(|offset| point_at(report, offset)));
            let mut explained = Message::from(lines.join("\n"));
            if let Some(hint) = hint(&message, &section.sql) {
                explained.append("\nhint: ", hint);
            }
            if let Some(hint) = offset.and_then(|offset| lookalike::hint(&report.source, offset)) {
                explained.append("\nhint: ", hint.into());
            }
            error::Error::invalid(explained).into()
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

fn hint(message: &str, sql: &str) -> Option<Message> {
    let tables = schema::tables();
    if let Some(name) = unknown(message, "table") {
        if name == "period" || name.starts_with("period_") {
            return Some(
                "it comes with `-- @include period, sessions`, or with `branches` or `failures` after those".into(),
            );
        }
        let guess =
            nearest(name, tables.iter().map(|table| table.name)).map(|meant| format!("did you mean `{meant}`? "));
        return Some(message![guess.unwrap_or_default(), Advice::Schema(None), " lists the tables"]);
    }
    let name = unknown(message, "column")?;
    let words: Vec<Token> = tokens(sql).filter(|token| matches!(token.kind, Kind::Word | Kind::Quoted)).collect();
    let (used, others): (Vec<&TableSchema>, Vec<&TableSchema>) =
        tables.iter().partition(|table| words.iter().any(|word| unquoted(word.text).eq_ignore_ascii_case(table.name)));
    let owner = |tables: &[&TableSchema], column: &str| {
        let has_it = |table: &&&TableSchema| table.column_names().any(|known| known.eq_ignore_ascii_case(column));
        tables.iter().find(has_it).map(|table| table.name)
    };
    let see = |opening: String, table: Option<&str>| {
        let lists = if table.is_some() { " lists its columns" } else { " lists the columns" };
        message![opening, Advice::Schema(table.map(String::from)), lists]
    };
    let first_used = used.first().map(|table| table.name);
    Some(match (nearest(name, used.iter().flat_map(|table| table.column_names())), owner(&others, name)) {
        (Some(meant), _) if meant.eq_ignore_ascii_case(name) => {
            format!("`{meant}` is a column of `{}`", owner(&used, meant)?).into()
        }
        (Some(meant), _) => see(format!("did you mean `{meant}`? "), owner(&used, meant)),
        (None, Some(other)) => see(format!("`{name}` is a column of `{other}`; "), first_used),
        (None, None) => see(String::new(), first_used),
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
