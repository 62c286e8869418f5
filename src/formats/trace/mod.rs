//! Tiinex artifacts: an envelope that names a schema and a parent, a markdown body, and a footer of
//! digests.
//!
//! Reading forgives what it can and says so. Whether a trace is valid is for `checks::trace`.

pub mod contract;
pub mod digest;
pub mod envelope;
pub mod finding;
pub mod footer;
mod item;
pub mod lineage;
pub mod link;
pub mod outline;

use super::decode::{Decoded, decode};
use super::markdown::{self, Line};
use super::{Problem, Span};
use contract::Contract;
use digest::Digests;
use envelope::Envelope;
use footer::Footer;
use outline::Outline;

/// One artifact. Every [`Span`] in it is a place in `decoded.text`.
#[derive(Debug)]
pub struct Trace<'a> {
    pub decoded: Decoded<'a>,
    pub envelope: Option<Envelope>,
    /// What lies between envelope and footer, without the rule that closes it.
    pub body: Span,
    pub outline: Outline,
    /// The `## Schema Validation Contract`, which only schema files are meant to have.
    pub contract: Option<Contract>,
    pub footer: Option<Footer>,
    pub digests: Digests,
    /// The line of a sample footer heading above the real one. Digests take it for the real one.
    pub look_alike: Option<u32>,
    pub problems: Vec<Problem>,
}

pub fn parse(bytes: &[u8]) -> Trace<'_> {
    let decoded = decode(bytes);
    let mut problems: Vec<Problem> = decoded.problem.iter().cloned().collect();
    let lines = markdown::lines(&decoded.text);

    let envelope = Envelope::parse(&lines, &mut problems);
    let rest = &lines[envelope.as_ref().map_or(0, |envelope| envelope.lines)..];
    let footer_start = rest.iter().position(footer::is_heading).unwrap_or(rest.len());
    let (above, below) = rest.split_at(footer_start);
    let footer = Footer::parse(below, &mut problems);
    // Text that someone appended below the digests should still be found.
    let stray_text = footer.as_ref().is_some_and(|footer| footer.stray_text);
    let mut body = trimmed(if stray_text { rest } else { above });
    // So should text below the last line that was split off.
    if lines.last().is_some_and(|last| last.end < decoded.text.len()) {
        let first = rest.first().or(lines.last()).map(Line::span).unwrap_or_default();
        body = Span { line: first.line, bytes: first.bytes.start..decoded.text.len() };
    }

    let look_alike = above.iter().find(|line| digest::is_footer_heading(line.text)).map(|line| line.number);
    // A sample that is indented hides nothing from v2, which wants the heading at the margin.
    let seal_is_hidden = above.iter().any(|line| footer::is_heading_text(line.text));
    let seal = footer.as_ref().and_then(Footer::seal).filter(|_| !seal_is_hidden);
    let digests = Digests::of(&decoded, seal.map(|value| value.span.line));
    drop(lines);

    let outline = Outline::parse(&decoded.text[body.bytes.clone()], &body);
    problems.extend(outline.cut_at.map(|line| too_long("body", outline::MAX_LINES, line)));
    let contract = outline
        .section(contract::HEADING)
        .map(|section| Contract::parse(&decoded.text[section.body.bytes.clone()], section.body.line, &mut problems));
    Trace { decoded, envelope, body, outline, contract, footer, digests, look_alike, problems }
}

impl Trace<'_> {
    pub fn text(&self, span: &Span) -> &str {
        &self.decoded.text[span.bytes.clone()]
    }

    /// The id in `Current Schema`.
    pub fn schema(&self) -> Option<&str> {
        self.envelope.as_ref()?.schema().map(|field| link::schema_id(&field.value))
    }

    /// The id in `Parent Schema`.
    pub fn parent_schema(&self) -> Option<&str> {
        self.envelope.as_ref()?.parent("Parent Schema").map(|field| link::schema_id(&field.value))
    }

    /// The target of `Trace`, as written.
    pub fn parent_link(&self) -> Option<&str> {
        self.envelope.as_ref()?.trace().map(|field| link::target(&field.value)).filter(|target| !target.is_empty())
    }

    /// The value of a field that describes the artifact itself, such as `Summary`.
    pub fn current(&self, name: &str) -> Option<&str> {
        self.envelope.as_ref()?.current(name).map(|field| field.value.as_str())
    }

    pub fn entries(&self) -> &[footer::FooterEntry] {
        self.footer.as_ref().map_or(&[], |footer| &footer.entries)
    }
}

/// Whether a file is a schema, which its name alone decides.
pub fn is_schema(path: &str) -> bool {
    lineage::strip_suffix(path, ".schema.md").is_some()
}

/// The start of an envelope or footer that is absurdly long, and so would cost too much memory.
fn bounded<'a, 'b>(part: &str, lines: &'a [Line<'b>], problems: &mut Vec<Problem>) -> &'a [Line<'b>] {
    const MAX_LINES: usize = 10_000;
    problems.extend(lines.get(MAX_LINES).map(|line| too_long(part, MAX_LINES, line.number)));
    &lines[..lines.len().min(MAX_LINES)]
}

fn too_long(part: &str, most: usize, line: u32) -> Problem {
    let message = format!("the {part} has over {most} lines; its structure is not read from here on");
    Problem::warning(line, "trace-too-long", message)
}

/// These lines without the blank ones around them and without a closing `---`.
fn trimmed(lines: &[Line<'_>]) -> Span {
    let is_text = |line: &Line<'_>| !line.text.trim().is_empty();
    let mut last = lines.iter().rposition(is_text);
    if let Some(rule) = last.filter(|&last| is_rule(&lines[last])) {
        last = lines[..rule].iter().rposition(is_text);
    }
    match (lines.iter().find(|line| is_text(line)), last) {
        (Some(first), Some(last)) => Span { line: first.number, bytes: first.start..lines[last].span().bytes.end },
        _ => lines
            .first()
            .map_or(Span { line: 1, bytes: 0..0 }, |line| Span { line: line.number, bytes: line.start..line.start }),
    }
}

fn is_rule(line: &Line<'_>) -> bool {
    let text = line.text.trim();
    !line.fenced && text.len() >= 3 && text.bytes().all(|byte| byte == b'-')
}

#[cfg(test)]
mod tests;
