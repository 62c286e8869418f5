//! Putting a statement together from its own code and the subqueries that it shares with others.

use std::ops::Range;

use anyhow::{Result, bail};

use super::Section;
use super::subqueries::{self, Subquery};
use crate::query::mistake::did_you_mean;
use crate::query::tokens::{Token, tokens};

/// The subqueries of a report's `@include` lines and of its `@common` clause.
#[derive(Clone, Debug, Default)]
pub struct Shared(Vec<(Text, Subquery)>);

/// Where a subquery's text lies.
#[derive(Clone, Debug, PartialEq)]
enum Text {
    Included(&'static str),
    /// In the report's source.
    Common,
    /// It reads the table in which the rows of the subquery at this place of `@once` are stored.
    Stored(usize, String),
}

impl Shared {
    pub fn include(&mut self, file: &'static str) {
        if self.0.iter().all(|(text, _)| *text != Text::Included(file)) {
            self.0.extend(subqueries::split(file, 0..file.len()).into_iter().map(|it| (Text::Included(file), it)));
        }
    }

    pub fn add_common(&mut self, source: &str, clause: Range<usize>) {
        self.0.extend(subqueries::split(source, after_with(source, clause)).into_iter().map(|it| (Text::Common, it)));
    }

    /// Has later statements read these subqueries from tables, and gives the statement for each table's rows.
    pub fn store(&mut self, source: &str, names: &[String]) -> Result<Vec<Section>> {
        let known = || self.0.iter().map(|(_, subquery)| subquery.name.as_str());
        if let Some(name) = names.iter().find(|name| !known().any(|known| known == *name)) {
            bail!("@once names `{name}`, which is no subquery of @common or @include{}", did_you_mean(name, known()));
        }
        let mut stored = Vec::new();
        for index in 0..self.0.len() {
            let name = self.0[index].1.name.clone();
            if names.contains(&name) {
                let (quoted, table) = (format!("\"{}\"", name.replace('"', "\"\"")), format!("_once_{}", stored.len()));
                let select = format!(" SELECT * FROM {quoted}");
                let mut section = self.clause_for(source, &select);
                section.sql += &select;
                let stub = format!("{quoted} AS NOT MATERIALIZED (SELECT * FROM {table})");
                let subquery = subqueries::split(&stub, 0..stub.len()).remove(0);
                self.0[index] = (Text::Stored(stored.len(), stub), subquery);
                stored.push(Section { name: table, ..section });
            }
        }
        Ok(stored)
    }

    /// A section with the statement for some code of the source, and nothing else set.
    pub fn statement(&self, source: &str, code: Range<usize>) -> Section {
        let mut section = self.clause_for(source, &source[code.clone()]);
        // The code's own WITH continues the shared one. SQLite never needs the word RECURSIVE.
        let rest = if section.sql.is_empty() { code.clone() } else { after_with(source, code.clone()) };
        if rest != code {
            section.sql.push(',');
        }
        place(&mut section, source, rest);
        section
    }

    /// The `WITH` clause of the subqueries that some code needs, if any. Those of the source come last.
    fn clause_for(&self, source: &str, code: &str) -> Section {
        let is_needed = subqueries::needed(&Vec::from_iter(self.0.iter().map(|(_, subquery)| subquery)), code);
        let mut needed: Vec<_> = self.0.iter().zip(is_needed).filter(|(_, is_needed)| *is_needed).collect();
        needed.sort_by_key(|((text, _), _)| *text == Text::Common);
        let mut section = Section::default();
        for ((text, subquery), _) in needed {
            section.sql += if section.sql.is_empty() { "WITH " } else { "," };
            let text = match text {
                Text::Common => {
                    place(&mut section, source, subquery.bytes.clone());
                    continue;
                }
                Text::Included(file) => *file,
                Text::Stored(place, stub) => {
                    section.reads_stored.push(*place);
                    stub
                }
            };
            section.sql.extend([&text[subquery.bytes.clone()], " "]);
            section.included_bytes = section.sql.len();
        }
        section
    }
}

/// Adds a piece of the source at its own offset, counted from the end of what is included.
fn place(section: &mut Section, source: &str, piece: Range<usize>) {
    section.sql += &" ".repeat((section.included_bytes + piece.start).saturating_sub(section.sql.len()));
    section.sql += &source[piece];
}

/// Some code without its opening `WITH` or `WITH RECURSIVE`, if it has one.
fn after_with(source: &str, code: Range<usize>) -> Range<usize> {
    let words = tokens(&source[code.clone()]).filter(Token::is_code);
    let opening = words.take_while(|token| token.is("with") || token.is("recursive"));
    code.start + opening.last().map_or(0, |last| last.end())..code.end
}
