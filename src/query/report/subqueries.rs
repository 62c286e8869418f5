//! The named subqueries of a `WITH` clause, and which of them a statement needs.
//!
//! Every section of a report starts with the clauses that all share. SQLite parses whatever it is given, and in the
//! weekly review, the subqueries that a section never reads took longer than most sections did.

use std::ops::Range;

use foldhash::HashSet;

use crate::query::tokens::{Kind, Token, tokens};

#[derive(Clone, Debug)]
pub struct Subquery {
    /// In lower case, and without quotes.
    pub name: String,
    /// From its name to its closing bracket.
    pub bytes: Range<usize>,
    mentions: HashSet<String>,
    /// It has one `AS` outside brackets, and its brackets are closed.
    is_well_formed: bool,
}

/// Splits `a AS (…), b AS (…)`, which lies at `bytes` of some SQL, at its commas.
pub fn split(sql: &str, bytes: Range<usize>) -> Vec<Subquery> {
    let mut code = tokens(&sql[bytes.clone()]).filter(Token::is_code);
    let mut subqueries = Vec::new();
    while let Some(first) = code.next() {
        let (mut end, mut depth, mut definitions, mut mentions) = (first.end(), 0, 0, HashSet::default());
        for token in code.by_ref() {
            if depth == 0 && token.is(",") {
                break;
            }
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            definitions += u32::from(depth == 0 && token.is("as"));
            mentions.extend(name(&token));
            end = token.end();
        }
        subqueries.push(Subquery {
            name: name(&first).unwrap_or_default(),
            bytes: bytes.start + first.start..bytes.start + end,
            mentions,
            is_well_formed: depth == 0 && definitions == 1,
        });
    }
    subqueries
}

/// For each subquery, whether the code names it, or another that is needed does. A column of the same name counts too,
/// which does no harm. A malformed one is always needed, so that SQLite names the mistake.
pub fn needed(subqueries: &[&Subquery], code: &str) -> Vec<bool> {
    let in_code: HashSet<String> = tokens(code).filter_map(|token| name(&token)).collect();
    let (mut needed, mut readers) = (vec![false; subqueries.len()], vec![&in_code]);
    while let Some(mentions) = readers.pop() {
        for (subquery, is_needed) in subqueries.iter().zip(&mut needed) {
            if !*is_needed && (mentions.contains(&subquery.name) || !subquery.is_well_formed) {
                *is_needed = true;
                readers.push(&subquery.mentions);
            }
        }
    }
    needed
}

fn name(token: &Token<'_>) -> Option<String> {
    match token.kind {
        Kind::Word | Kind::Quoted => Some(token.text.trim_matches(['"', '\'', '`', '[', ']']).to_ascii_lowercase()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_needs_what_it_names_and_what_that_names() {
        let sql = "a(x, y) AS (SELECT 1, 2), -- c\n\"B b\" AS (SELECT * FROM A), c AS (SELECT ',', f(1, 2) FROM c)";
        let subqueries = split(sql, 0..sql.len());
        let texts: Vec<&str> = subqueries.iter().map(|subquery| &sql[subquery.bytes.clone()]).collect();
        assert_eq!(
            texts,
            ["a(x, y) AS (SELECT 1, 2)", "\"B b\" AS (SELECT * FROM A)", "c AS (SELECT ',', f(1, 2) FROM c)"]
        );
        let needs = |code| needed(&Vec::from_iter(&subqueries), code);
        assert_eq!(needs("SELECT * FROM [b B] -- c"), [true, true, false]);
        assert_eq!(needs("SELECT 1 IN c"), [false, false, true]);
    }

    #[test]
    fn a_missing_comma_or_bracket_is_left_in() {
        for sql in ["a AS (SELECT 1) b AS (SELECT 2)", "a AS (SELECT (1), b AS (SELECT 2)"] {
            assert_eq!(needed(&Vec::from_iter(&split(sql, 0..sql.len())), "SELECT * FROM b"), [true], "{sql}");
        }
    }
}
