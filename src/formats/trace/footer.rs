//! The list of digests under `# Continuity Integrity`.

use super::item::{Field, Item};
use super::{bounded, is_rule, link};
use crate::formats::markdown::Line;
use crate::formats::{Problem, Span, quote};

pub const HEADING: &str = "# Continuity Integrity";
pub const V1: &str = "sha256-base64url-c14n-v1";
pub const V2: &str = "sha256-base64url-c14n-v2";

#[derive(Debug)]
pub struct Footer {
    pub heading: Span,
    pub entries: Vec<FooterEntry>,
    /// Something other than entries follows the heading.
    pub stray_text: bool,
}

#[derive(Debug)]
pub struct FooterEntry {
    pub method: String,
    /// From the start of its first line to the end of its last.
    pub span: Span,
    /// A sound entry has one of each.
    pub towards: Vec<Field>,
    pub values: Vec<Field>,
}

pub(super) fn is_heading(line: &Line<'_>) -> bool {
    !line.fenced && is_heading_text(line.text)
}

pub(super) fn is_heading_text(text: &str) -> bool {
    text.strip_prefix(HEADING).is_some_and(|rest| rest.trim().is_empty())
}

impl Footer {
    /// `lines` start at the heading.
    pub(super) fn parse(lines: &[Line<'_>], problems: &mut Vec<Problem>) -> Option<Self> {
        let (heading, lines) = lines.split_first()?;
        let mut footer = Self { heading: heading.span(), entries: Vec::new(), stray_text: false };
        for line in bounded("footer", lines, problems).iter().filter(|line| !is_rule(line)) {
            let Some(item) = Item::of(line) else { continue };
            if !footer.read(&item, line) && !footer.stray_text {
                footer.stray_text = true;
                let message = format!("{} follows `{HEADING}`, which has to come last", quote(item.text));
                problems
                    .push(Problem::warning(line.number, "text-after-footer", message).hint("move it into the body"));
            }
            if line.heading().is_some() {
                break;
            }
        }
        Some(footer)
    }

    /// The `Value` of the v2 entry towards `self`, if there is exactly one of each.
    pub fn seal(&self) -> Option<&Field> {
        let mut seals = self.entries.iter().filter(|entry| entry.is_seal());
        match (seals.next()?.values.as_slice(), seals.next()) {
            ([value], None) => Some(value),
            _ => None,
        }
    }

    /// Says whether the line is part of an entry.
    fn read(&mut self, item: &Item<'_>, line: &Line<'_>) -> bool {
        if item.bullet.is_none() {
            return false;
        }
        let field = item.field().or_else(|| item.text.strip_prefix("Value:").map(|value| item.named("Value", value)));
        let is_part = field.as_ref().is_some_and(|field| matches!(&*field.name, "Towards" | "Value"));
        if let Some(entry) = self.entries.last_mut().filter(|_| item.indent > 0 || is_part) {
            entry.span.bytes.end = line.span().bytes.end;
            match field {
                Some(field) if field.name == "Towards" => entry.towards.push(field),
                Some(field) if field.name == "Value" => entry.values.push(field),
                _ => {}
            }
            return true;
        }
        // The oldest footer is the one line `- Parent-Integrity: value`.
        let (method, values) = match field {
            Some(field) => (field.name.clone(), vec![field]),
            None => (link::schema_id(item.text).into(), Vec::new()),
        };
        self.entries.push(FooterEntry { method, span: line.span(), towards: Vec::new(), values });
        true
    }
}

impl FooterEntry {
    /// `self`, or the link's target as written.
    pub fn target(&self) -> Option<&str> {
        self.towards.first().map(|field| link::target(&field.value)).filter(|target| !target.is_empty())
    }

    pub fn declared(&self) -> &str {
        self.values.first().map_or("", |field| &field.value)
    }

    /// The line that a problem with the digest points at.
    pub fn line(&self) -> u32 {
        self.values.first().map_or(self.span.line, |field| field.span.line)
    }

    pub fn is_towards_self(&self) -> bool {
        self.target() == Some("self")
    }

    pub fn is_seal(&self) -> bool {
        self.method == V2 && self.is_towards_self()
    }

    /// It does not say once what it is towards and at most once what its value is.
    pub fn is_malformed(&self) -> bool {
        self.target().is_none() || self.towards.len() > 1 || self.values.len() > 1
    }

    /// Its value is empty or a placeholder, and so claims nothing.
    pub fn is_unsealed(&self) -> bool {
        const PLACEHOLDERS: &str =
            "todo,pending,placeholder,tbd,test,fill,fill me,fill in,fill-in,fill_in,unavailable,unknown,na,n/a";
        let value = self.declared();
        value.bytes().all(|byte| byte == b'-') || PLACEHOLDERS.split(',').any(|word| word.eq_ignore_ascii_case(value))
    }
}
