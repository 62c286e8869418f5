//! The headings and fields of a body.

use super::item::{Field, Item};
use super::{footer, trimmed};
use crate::formats::Span;
use crate::formats::markdown::{self, Line};

/// Each line may become a row, at twenty times its size. The longest real traces have a few thousand.
pub const MAX_LINES: usize = 200_000;

#[derive(Debug, Default)]
pub struct Outline {
    pub headings: Vec<Heading>,
    pub fields: Vec<BodyField>,
    /// The first line that was not read, in a body of more than [`MAX_LINES`].
    pub cut_at: Option<u32>,
}

#[derive(Debug)]
pub struct Heading {
    pub level: usize,
    pub text: String,
    pub line: u32,
    /// For a section, what stands between it and the next. Other headings have an empty one.
    pub body: Span,
}

#[derive(Debug)]
pub struct BodyField {
    pub field: Field,
    /// The nearest heading above, as an index into `headings`.
    pub heading: Option<usize>,
    /// The `## ` heading that it stands under, however deep.
    pub section: Option<usize>,
    /// The line of the list item that it is nested in.
    pub entry: Option<u32>,
    /// It has a bullet. Without one it may be a sentence that only looks like a field.
    pub listed: bool,
}

impl Outline {
    /// `place` is where `body` stands in its file.
    pub fn parse(body: &str, place: &Span) -> Self {
        let mut lines = markdown::lines(body);
        for line in &mut lines {
            line.number += place.line - 1;
            line.start += place.bytes.start;
            line.end += place.bytes.start;
        }
        let mut outline = Self { cut_at: lines.get(MAX_LINES).map(|line| line.number), ..Self::default() };
        lines.truncate(MAX_LINES);
        for part in lines.chunk_by(|_, next| !matches!(next.heading(), Some((1 | 2, _)))) {
            if !footer::is_heading(&part[0]) {
                outline.read(part);
            }
        }
        outline
    }

    /// The first `# ` heading.
    pub fn title(&self) -> Option<&str> {
        self.headings.iter().find(|heading| heading.level == 1).map(|heading| heading.text.as_str())
    }

    /// The `## ` headings.
    pub fn sections(&self) -> impl Iterator<Item = &Heading> {
        self.headings.iter().filter(|heading| heading.level == 2)
    }

    pub fn section(&self, name: &str) -> Option<&Heading> {
        self.sections().find(|section| section.text == name)
    }

    pub fn section_of(&self, field: &BodyField) -> Option<&str> {
        field.section.map(|section| self.headings[section].text.as_str())
    }

    /// Reads the lines from one `# ` or `## ` heading to the next.
    fn read(&mut self, lines: &[Line<'_>]) {
        let section = matches!(lines[0].heading(), Some((2, _))).then_some(self.headings.len());
        // The line and indentation of the open outermost item, and the indentation of the open field.
        let mut entry: Option<(u32, usize)> = None;
        let mut open_field: Option<usize> = None;
        for line in lines {
            if let Some((level, text)) = line.heading() {
                let body = if level == 2 { trimmed(&lines[1..]) } else { Span::default() };
                self.headings.push(Heading { level, text: text.into(), line: line.number, body });
                (entry, open_field) = (None, None);
                continue;
            }
            let Some(item) = Item::of(line) else { continue };
            let listed = item.bullet.is_some() && !line.fenced;
            let within = entry.filter(|(_, indent)| item.indent > *indent);
            entry = within.or(listed.then_some((line.number, item.indent)));
            let continues = open_field.is_some_and(|indent| item.indent > indent);
            let field = item.field().filter(|field| listed || (!line.fenced && !continues && is_label(&field.name)));
            if let Some(field) = field {
                let heading = self.headings.len().checked_sub(1);
                self.fields.push(BodyField { field, heading, section, entry: within.map(|(line, _)| line), listed });
                open_field = Some(item.indent);
            } else if let Some(last) = self.fields.last_mut().filter(|_| continues) {
                last.field.extend('\n', line.text.trim(), line);
            } else {
                open_field = None;
            }
        }
    }
}

/// With no bullet in front, only capitals tell `Next Step: x` from `It failed twice: x`.
fn is_label(name: &str) -> bool {
    name.split_whitespace().all(|word| word.starts_with(char::is_uppercase))
}
