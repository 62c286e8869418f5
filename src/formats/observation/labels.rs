//! `**Label:** value` lines: the fields of a log's entry or of a file with no header, and the
//! labelled parts of any body.

use std::ops::Range;

use super::VOCABULARY;
use crate::formats::header::{Field, Fields, Value, same_key};
use crate::formats::markdown;
use crate::formats::markdown::Line;
use crate::formats::{Problem, quote};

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

struct Label<'a> {
    text: &'a str,
    /// What follows the label on its line.
    rest: &'a str,
    bold: bool,
    bulleted: bool,
}

impl<'a> Label<'a> {
    /// `**Label:**`, `**Label**:` or `Label:`, perhaps as an item of a list.
    fn of(line: &Line<'a>) -> Option<Self> {
        const LONGEST: usize = 80;
        let text = line.text.trim_start();
        let item = ["- ", "* ", "+ ", "• "].iter().find_map(|bullet| text.strip_prefix(bullet));
        let text = item.map_or(text, str::trim_start);
        let (label, rest) = text.split_once([':', '：']).filter(|(label, _)| label.len() <= LONGEST && !line.fenced)?;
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
    fn field_name(&self) -> Option<&'static str> {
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
    fn is_boundary(&self) -> bool {
        self.bold || self.field_name().is_some() || Part::named(self.text).is_some()
    }
}

/// The fields among these lines, and how many of the lines hold nothing else from the top. Below
/// those, only a bold label at the margin is a field.
pub fn fields(lines: &[Line<'_>], problems: &mut Vec<Problem>) -> (Fields, usize) {
    let (mut fields, mut leading, mut index) = (Fields::default(), None, 0);
    while let Some(line) = lines.get(index) {
        let label =
            Label::of(line).filter(|label| leading.is_none() || (label.bold && !label.bulleted) || fields.0.is_empty());
        let Some((name, label)) = label.and_then(|label| Some((label.field_name()?, label))) else {
            leading = leading.or((!line.text.trim().is_empty()).then_some(index));
            index += 1;
            continue;
        };
        let wrapped = lines[index + 1..].iter().take_while(|line| continues_field(line)).count();
        match fields.get(name) {
            None => fields.0.push(field(name, &label, &lines[index..=index + wrapped])),
            Some(first) if name == "status" => {
                let message = format!(
                    "a second `status`, {}, is ignored; line {} wins",
                    quote(label.rest.trim()),
                    first.span.line
                );
                problems.push(Problem::warning(line.number, "duplicate-key", message).hint("remove one of them"));
            }
            Some(_) => {}
        }
        index += 1 + wrapped;
    }
    (fields, leading.unwrap_or(lines.len()))
}

fn continues_field(line: &Line<'_>) -> bool {
    !line.text.trim().is_empty()
        && !line.fenced
        && !is_break(line)
        && !Label::of(line).is_some_and(|label| label.is_boundary() || label.bulleted)
}

fn field(name: &'static str, label: &Label<'_>, lines: &[Line<'_>]) -> Field {
    let (first, last) = (&lines[0], &lines[lines.len() - 1]);
    let mut span = first.span();
    let after_label = span.bytes.end - label.rest.len();
    // Two spaces at the end are a markdown line break, and no part of the value.
    span.bytes.end = after_label.max(last.start + last.text.trim_end().len());
    let mut field = Field::new(name, Some(name), span, after_label);
    let pieces = [label.rest].into_iter().chain(lines[1..].iter().map(|line| line.text));
    let text = pieces.map(str::trim).filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" ");
    if !text.is_empty() {
        field.value = Value::Text(text);
    }
    field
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
fn is_checkpoint(line: &Line<'_>) -> bool {
    let start = line.text.trim_start_matches(|c: char| !c.is_alphanumeric()).get(.."checkpoint".len());
    !line.fenced && start.is_some_and(|word| word.eq_ignore_ascii_case("checkpoint")) && line.text.contains([':', '—'])
}

fn trimmed(body: &str, range: Range<usize>) -> Option<Range<usize>> {
    let text = body[range.clone()].trim_start();
    let start = range.end - text.len();
    (!text.is_empty()).then(|| start..start + text.trim_end().len())
}
