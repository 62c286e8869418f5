//! Splitting a report's text into its description, parameters and sections.

use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};

use super::directive::Directive;
use super::local_times::local_columns;
use super::need::Test;
use super::{Count, DETAILS, Need, Parameter, Report, Section};
use crate::error::{Advice, Error, message};
use crate::query::mistake::point_at;
use crate::query::tokens::{Kind, Token, tokens};

/// Each section has a copy of the source, and each parameter is looked for among the others.
const MAX_SECTIONS: usize = 64;
const MAX_PARAMETERS: usize = 1000;
const MAX_NEEDS: usize = 16;

pub fn report(name: Option<&str>, source: &str) -> Result<Report> {
    let report = Report {
        name: name.map(str::to_owned),
        description: description(source),
        source: source.into(),
        ..Report::default()
    };
    let mut parser = Parser { report, ..Parser::default() };
    for token in tokens(source) {
        parser.take(token).map_err(|error| anyhow!("{error}\n{}", point_at(&parser.report, token.start)))?;
    }
    parser.finish()
}

fn description(source: &str) -> Option<String> {
    let comments = source.trim_start().lines().map_while(|line| line.trim().strip_prefix("--")).map(str::trim);
    let prose =
        comments.skip_while(|line| line.starts_with('@')).take_while(|line| !line.is_empty() && !line.starts_with('@'));
    Some(prose.collect::<Vec<_>>().join(" ")).filter(|description| !description.is_empty())
}

#[derive(Default)]
struct Parser {
    report: Report,
    /// What is said before any `@section`. Declared sections start from its settings.
    head: Block,
    /// The `WITH` clause that every section starts with.
    common: Option<Block>,
    /// The names that `@once` gives, in lower case.
    once: Vec<String>,
    sections: Vec<Block>,
}

/// A statement in the making.
#[derive(Default)]
struct Block {
    section: Section,
    /// From its first token to its last, without the `;`.
    code: Option<Range<usize>>,
    ended: bool,
}

impl Parser {
    fn take(&mut self, token: Token) -> Result<()> {
        if token.is_code() {
            return self.take_code(token);
        }
        let Some(line) = token.text.strip_prefix("--").and_then(|comment| comment.trim().strip_prefix('@')) else {
            return Ok(());
        };
        let line_end = token.start + token.text.trim_end().len();
        Directive::parse(line)?.map_or(Ok(()), |directive| self.obey(directive, line_end))
    }

    fn take_code(&mut self, token: Token) -> Result<()> {
        if token.kind == Kind::Parameter {
            self.use_parameter(&token)?;
        }
        let block = self.current();
        if token.is(";") {
            block.ended = block.code.is_some();
        } else {
            ensure!(!block.ended, "one statement at a time; for several, put `-- @section NAME` above each");
            block.code.get_or_insert(token.start..token.start).end = token.end();
        }
        Ok(())
    }

    /// `line_end` is where the directive ends in the source.
    fn obey(&mut self, directive: Directive, line_end: usize) -> Result<()> {
        match directive {
            Directive::Title(title) => self.report.title = Some(title),
            Directive::Lines(lines) => self.report.lines = lines,
            Directive::Parameter(declared) => *self.parameter(&declared.name)? = declared.clone(),
            Directive::Include(clauses) => clauses.into_iter().try_for_each(|clause| self.include(clause))?,
            Directive::Local(columns) => {
                self.current().section.local_columns.extend(columns.iter().map(|name| name.to_ascii_lowercase()));
            }
            Directive::Once(names) => self.once.extend(names.iter().map(|name| name.to_ascii_lowercase())),
            Directive::Common => {
                ensure!(self.common.is_none() && self.sections.is_empty(), "@common comes once, before the sections");
                self.common = Some(Block::default());
            }
            Directive::Heading(heading) => self.head.section.heading = heading,
            Directive::Section { name, title } => {
                ensure!(self.head.code.is_none(), "the SQL above belongs to no section");
                ensure!(
                    self.sections.iter().all(|block| block.section.name != name),
                    "there is a section `{name}` already"
                );
                ensure!(self.sections.len() < MAX_SECTIONS, "a report has at most {MAX_SECTIONS} sections");
                self.sections
                    .push(Block { section: Section { name, title, ..self.head.section.clone() }, ..Block::default() });
            }
            Directive::Layout(layout) => self.current().section.layout = layout,
            Directive::Code(language) => self.current().section.code_language = Some(language),
            Directive::Group(templates) => self.current().section.group = templates,
            Directive::Show(rows) => self.current().section.shown = Some(rows),
            Directive::Hide(columns) => self.current().section.hidden.extend(columns),
            Directive::Chart(chart) => self.current().section.chart = Some(chart),
            Directive::Money(columns) => self.current().section.money.push(columns),
            Directive::Label { column, label } => self.current().section.labels.push((column, label)),
            Directive::MaxRows(max_rows) => {
                if let Count::Parameter(name) = &max_rows.count {
                    self.parameter(name)?;
                }
                self.current().section.max_rows = Some(max_rows);
            }
            Directive::Unfold(columns) => {
                self.parameter(DETAILS)?.default.get_or_insert(0.into());
                self.current().section.unfolded.extend(columns);
            }
            Directive::Need { text, is_required } => {
                self.add_need(Need::parse(text, line_end - text.len(), is_required)?, text)?;
            }
        }
        Ok(())
    }

    fn include(&mut self, clause: &'static str) -> Result<()> {
        for token in tokens(clause).filter(|token| token.kind == Kind::Parameter) {
            self.use_parameter(&token)?;
        }
        self.report.included.include(clause);
        Ok(())
    }

    fn add_need(&mut self, need: Need, text: &str) -> Result<()> {
        if let Test::Written(_) = need.test {
            for token in tokens(text).filter(|token| token.kind == Kind::Parameter) {
                self.use_parameter(&token)?;
            }
        }
        // Below `@common` and above the sections, it still concerns them all.
        let needs = &mut self.sections.last_mut().unwrap_or(&mut self.head).section.needs;
        ensure!(needs.len() < MAX_NEEDS, "a section has at most {MAX_NEEDS} lines of @needs and @wants");
        needs.push(need);
        Ok(())
    }

    fn use_parameter(&mut self, token: &Token) -> Result<()> {
        ensure!(token.text != "?", "a parameter needs a name, such as :id");
        self.parameter(&token.text[1..]).map(drop)
    }

    fn current(&mut self) -> &mut Block {
        self.sections.last_mut().or(self.common.as_mut()).unwrap_or(&mut self.head)
    }

    fn parameter(&mut self, name: &str) -> Result<&mut Parameter> {
        let parameters = &mut self.report.parameters;
        let index = parameters.iter().position(|parameter| parameter.name == name).unwrap_or(parameters.len());
        if index == parameters.len() {
            ensure!(index < MAX_PARAMETERS, "a query has at most {MAX_PARAMETERS} parameters");
            parameters.push(Parameter { name: name.into(), default: None, remark: None });
        }
        Ok(&mut parameters[index])
    }

    fn finish(self) -> Result<Report> {
        let Self { mut report, head, common, once, sections } = self;
        ensure!(common.is_none() || !sections.is_empty(), "@common needs sections that share it");
        let mut shared = report.included.clone();
        shared.add_common(&report.source, common.and_then(|common| common.code).unwrap_or_default());
        report.stored = shared.store(&report.source, &once)?;
        let stored_local = report.stored.iter().fold(Vec::new(), local_columns);
        for Block { mut section, code, .. } in if sections.is_empty() { vec![head] } else { sections } {
            let Some(code) = code else {
                ensure!(section.name.is_empty(), "section `{}` has no SQL", section.name);
                bail!(Error::invalid(message!["there is no SQL to run; try ", Advice::FirstQuery]));
            };
            let Section { sql, included_bytes, reads_stored, .. } = shared.statement(&report.source, code);
            section = Section { sql, included_bytes, reads_stored, ..section };
            section.shows_local_times = report.name.is_some();
            section.local_columns.extend(local_columns(stored_local.clone(), &section));
            report.sections.push(section);
        }
        Ok(report)
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::types::Value;

    use super::*;

    #[test]
    fn comments_describe_a_report() {
        let source = "-- What is\r\n-- late.\n--\n-- A remark.\n-- @author me\n-- @param days = 30 -- How late.\n\
            -- @param area = 'it''s -- so' -- A remark's end.\n-- @common\nWITH a AS (SELECT :days);\n\
            -- @section one The first\nSELECT '\n-- @section no' FROM a;;\n-- @section two\nWITH b AS (SELECT :id FROM a) SELECT 2\n\
            -- @section three\nWITH c AS (SELECT 3) SELECT 4";
        let report = report(None, source).unwrap();
        assert_eq!(report.description.as_deref(), Some("What is late."));
        let defaults: Vec<_> = report.parameters.iter().map(|it| (it.name.as_str(), it.default.clone())).collect();
        assert_eq!(
            defaults,
            [("days", Some(30.into())), ("area", Some(Value::Text("it's -- so".into()))), ("id", None)]
        );
        let show = |it: &Section| format!("{}: {}", it.title, it.sql.split_whitespace().collect::<Vec<_>>().join(" "));
        assert_eq!(
            report.sections.iter().map(show).collect::<Vec<_>>(),
            [
                "The first: WITH a AS (SELECT :days) SELECT ' -- @section no' FROM a",
                "two: WITH a AS (SELECT :days), b AS (SELECT :id FROM a) SELECT 2",
                "three: WITH c AS (SELECT 3) SELECT 4",
            ]
        );
        assert_eq!(report.sections[1].sql.find(":id"), source.find(":id"));
    }

    #[test]
    fn a_malformed_report_says_what_is_wrong() {
        for (source, expected) in [
            ("-- nothing", "no SQL to run"),
            ("select 1; select 2", "one statement at a time"),
            ("select ?", "needs a name"),
            ("-- @sectoin a\nselect 1", "did you mean @section"),
            ("-- @max-row 3\nselect 1", "did you mean @max-rows"),
            ("-- @mony cost\nselect 1", "did you mean @money"),
            ("-- @needs session\nselect 1", "did you mean `sessions`"),
            ("-- @include turns\nselect 1", "takes period, sessions, branches"),
            ("-- @include period\n-- @once perod\nselect 1", "did you mean `period`"),
            ("select 1;\n-- @section a\nselect 2", "belongs to no section"),
            ("-- @section a\nselect 1;\n-- @section a\nselect 2", "`a` already"),
            ("-- @section a\n-- @section b\nselect 2", "`a` has no SQL"),
            ("-- @chart pie\nselect 1", "`bar` or `line`"),
            ("-- @param a = 'b\nselect 1", "not closed"),
        ] {
            let message = report(None, source).unwrap_err().to_string();
            assert!(message.contains(expected), "{source}: {message}");
        }
    }
}
