//! Which columns of a statement hold times that its SQL has moved to the user's zone. Pages move every other time
//! there, and must not move these again.

use super::Section;
use crate::query::tokens::{Kind, Token, tokens};

/// An expression that is being read, at one depth of brackets.
#[derive(Default)]
struct Expression<'a> {
    /// The brackets are those of `datetime` or `strftime`, the functions that can give a time of day.
    makes_times: bool,
    /// The brackets hold a query, and this is past its columns.
    is_past_columns: bool,
    is_local: bool,
    /// The last token, if it could be the column's name.
    name: Option<&'a str>,
    /// One of the expressions between these brackets has been local.
    gives_local: bool,
}

/// The names, in lower case, of the columns that are made with `'localtime'`, or from such a column. They are added to
/// `names`, which has those of the stored subqueries that the section may read.
pub fn local_columns(mut names: Vec<String>, section: &Section) -> Vec<String> {
    let statement = &section.sql[section.included_bytes..];
    // Searching is quicker than splitting into tokens.
    if names.is_empty() && !statement.to_ascii_lowercase().contains("'localtime'") {
        return names;
    }
    let mut open = vec![Expression::default()];
    for token in tokens(statement).filter(Token::is_code) {
        let Some(current) = open.last_mut() else { break };
        if token.is("(") {
            let function = current.name.take().unwrap_or_default();
            let makes_times = ["datetime", "strftime"].iter().any(|name| function.eq_ignore_ascii_case(name));
            open.push(Expression { makes_times, ..Expression::default() });
        } else if token.is(")") {
            current.end(&mut names, false);
            let gives_local = open.pop().is_some_and(|inner| inner.gives_local);
            open.last_mut().into_iter().for_each(|outer| outer.is_local |= gives_local);
        } else if token.is(",") || token.is("from") || token.is("select") {
            let is_column = !current.makes_times;
            current.end(&mut names, is_column);
            current.is_past_columns = token.is("from") || (current.is_past_columns && token.is(","));
        } else {
            let name = token.text.trim_matches(['"', '`', '[', ']']);
            current.is_local |= names.iter().any(|local| local.eq_ignore_ascii_case(name));
            current.is_local |= current.makes_times && token.is("'localtime'");
            current.gives_local &= !token.is("'utc'");
            current.name = if matches!(token.kind, Kind::Word | Kind::Quoted) { Some(name) } else { None };
        }
    }
    open.iter_mut().for_each(|last| last.end(&mut names, true));
    names
}

impl Expression<'_> {
    fn end(&mut self, names: &mut Vec<String>, is_column: bool) {
        let (is_local, name) = (std::mem::take(&mut self.is_local), self.name.take());
        if is_local && !self.is_past_columns {
            self.gives_local = true;
            if is_column {
                names.extend(name.map(str::to_ascii_lowercase));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_time_that_was_moved_is_local() {
        for (sql, expected) in [
            ("select time from turns where time > datetime('now', '-7 days')", ""),
            ("select time, date(time, 'localtime') as day from turns", ""),
            ("select time, strftime('%H', time) as hour from turns", ""),
            ("select time, DATETIME(time, 'localtime') as \"At\" from turns", "at"),
            ("select max(datetime(time, 'localtime')) last, min(time) first from turns", "last"),
            ("select time from turns where datetime(time, 'localtime') > '2026' order by time, ref", ""),
            ("select (select max(time) from turns where datetime(time, 'localtime') < '2027') as last", ""),
            (
                "with t as (select datetime(time, 'localtime') as at, time from turns) select min(at) as first, time from t",
                "at first",
            ),
            ("select datetime(datetime(time, 'localtime'), 'start of day', 'utc') as midnight from turns", ""),
        ] {
            assert_eq!(
                local_columns(Vec::new(), &Section { sql: sql.into(), ..Section::default() }).join(" "),
                expected,
                "{sql}"
            );
        }
    }
}
