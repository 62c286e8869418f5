//! What a `**Label:** value` line is, and the labelled parts of a body.

use std::ops::Range;

use super::VOCABULARY;
use crate::formats::header::same_key;
use crate::formats::markdown;
use crate::formats::markdown::Line;

/// The parts into which a body is divided by convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Issue,
    Improvement,
    Principle,
}

impl Part {
    pub fn named(label: &str) -> Option<Self> {
        let label = label.split('(').next()?.trim().trim_end_matches(':');
        let names = [
            ("issue", Self::Issue),
            ("suggested improvement", Self::Improvement),
            ("suggested improvements", Self::Improvement),
            ("improvement", Self::Improvement),
            ("principle", Self::Principle),
        ];
        names.into_iter().find(|(name, _)| same_key(name, label)).map(|(_, part)| part)
    }
}

pub struct Label<'a> {
    pub text: &'a str,
    /// What follows the label on its line.
    pub rest: &'a str,
    pub bold: bool,
    pub bulleted: bool,
}

impl<'a> Label<'a> {
    pub fn of(line: &Line<'a>) -> Option<Self> {
        Self::starting(line.text).filter(|_| !line.fenced)
    }

    /// `**Label:**`, `**Label**:` or `Label:`, perhaps as an item of a list.
    pub fn starting(text: &'a str) -> Option<Self> {
        const MAX_LENGTH: usize = 80;
        let text = text.trim_start();
        let item = ["- ", "* ", "+ ", "• "].iter().find_map(|bullet| text.strip_prefix(bullet));
        let text = item.map_or(text, str::trim_start);
        let (colon, mark) =
            text.char_indices().take_while(|(at, _)| *at <= MAX_LENGTH).find(|(_, c)| ":：".contains(*c))?;
        let (label, rest) = (&text[..colon], &text[colon + mark.len_utf8()..]);
        let bold = ["**", "__"].into_iter().find_map(|mark| {
            let label = label.strip_prefix(mark)?;
            match label.trim_end().strip_suffix(mark) {
                Some(label) => Some((label, rest)),
                None => Some((label, rest.trim_start().strip_prefix(mark).unwrap_or(rest)))
                    .filter(|_| !label.contains(mark)),
            }
        });
        let (text, rest) = bold.unwrap_or((label, rest));
        Some(Self { text: text.trim(), rest, bold: bold.is_some(), bulleted: item.is_some() })
    }

    /// The header key that means the same.
    pub fn field_name(&self) -> Option<&'static str> {
        let others = [
            ("phase/area", "area"),
            ("phase", "area"),
            ("reference file", "reference"),
            ("reference files", "reference"),
            ("skills", "skill"),
            ("skill(s)", "skill"),
        ];
        let other = others.into_iter().find(|(label, _)| same_key(label, self.text));
        other.map(|(_, name)| name).or_else(|| VOCABULARY.name(self.text))
    }

    /// It starts something new, where a plain `word:` may be the middle of a wrapped sentence.
    pub fn is_boundary(&self) -> bool {
        self.bold || self.field_name().is_some() || Part::named(self.text).is_some()
    }
}

/// Whether a line has a label that only an observation would have.
pub fn marks_an_entry(line: &Line<'_>) -> bool {
    Label::of(line).is_some_and(|label| label.bold && Part::named(label.text).is_some())
}

/// A heading or a rule.
pub fn is_break(line: &Line<'_>) -> bool {
    line.heading().is_some() || is_rule(line)
}

pub fn is_rule(line: &Line<'_>) -> bool {
    let text = line.text.trim();
    !line.fenced && text.len() >= 3 && ['-', '*', '_'].iter().any(|&mark| text.chars().all(|c| c == mark))
}

/// Each part runs from its label or heading to the next label, heading or rule.
pub fn parts(body: &str) -> [Option<Range<usize>>; 3] {
    let mut parts: [Option<Range<usize>>; 3] = Default::default();
    let (mut current, mut heading_level) = (None, None);
    for line in markdown::lines(body) {
        let (heading, label) = (line.heading(), Label::of(&line));
        let opened = match (heading, &label) {
            (Some((_, text)), _) => Part::named(text).map(|part| (part, line.end)),
            (_, Some(label)) => Part::named(label.text).map(|part| (part, line.span().bytes.end - label.rest.len())),
            _ => None,
        };
        let ends = match (heading, heading_level) {
            _ if is_checkpoint(&line) => true,
            (Some((level, _)), Some(own)) => level <= own,
            (None, Some(_)) => is_rule(&line),
            _ => is_break(&line) || label.is_some_and(|label| label.bold && !label.bulleted),
        };
        match opened {
            Some((part, start)) if parts[part as usize].is_none() => {
                parts[part as usize] = Some(start..line.end);
                (current, heading_level) = (Some(part), heading.map(|(level, _)| level));
            }
            _ if ends => current = None,
            _ => current
                .and_then(|part| parts[part as usize].as_mut())
                .into_iter()
                .for_each(|range| range.end = line.end),
        }
    }
    parts.map(|range| trimmed(body, range?))
}

/// Agents have to note in the log that they had nothing to log, and do so below its last entry.
pub fn is_checkpoint(line: &Line<'_>) -> bool {
    let start = line.text.trim_start_matches(|c: char| !c.is_alphanumeric()).get(.."checkpoint".len());
    !line.fenced && start.is_some_and(|word| word.eq_ignore_ascii_case("checkpoint")) && line.text.contains([':', '—'])
}

fn trimmed(body: &str, range: Range<usize>) -> Option<Range<usize>> {
    let text = body[range.clone()].trim_start();
    let start = range.end - text.len();
    (!text.is_empty()).then(|| start..start + text.trim_end().len())
}
