//! Edits to `**Label:** value` fields, as splices. None of them removes text from a line below the label's.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use super::Edit;
use crate::author::observation::text::Splice;
use crate::author::one_line;
use crate::formats::header::Field;
use crate::formats::markdown::Line;
use crate::formats::observation::Observation;
use crate::formats::observation::labelled::{lines_below, wraps};

/// What may be a field of the writer's own, such as `**Owner:** Kim` or `| Owner: Kim`.
static OTHER_LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\s\*\*[^*]+(:\*\*|\*\*:)|[|·•]\s*[\w /]+:\s").expect("the pattern is valid"));

pub fn splices(lines: &[Line<'_>], entry: &Observation, edits: &[(&str, Edit)]) -> Result<Vec<Splice>> {
    let keeps_note = edits.iter().any(|(name, _)| *name == "status_note");
    let (mut splices, mut added) = (Vec::new(), Vec::new());
    for (name, edit) in edits {
        let value = match edit {
            Edit::Word(text) | Edit::Prose(text) => Some(one_line(text)),
            Edit::Clear => None,
        };
        match (entry.fields.get(name).map(|field| Placed::new(field, lines)), value) {
            (None, None) => {}
            (None, Some(value)) => match entry.fields.get("status").map(|status| Placed::new(status, lines)) {
                Some(status) if *name == "status_note" && status.is_wrapped() => {
                    splices.push(status.note_above_its_wrapped_lines(&value));
                }
                _ => added.push(labelled(name, &value)),
            },
            (Some(field), value) => {
                if !(*name == "status" && keeps_note) {
                    field.ensure_only_its_value()?;
                }
                match value {
                    Some(value) => splices.extend(field.replacement(&value, keeps_note)),
                    None => splices.push(field.removal()),
                }
            }
        }
    }
    splices.extend((!added.is_empty()).then(|| addition(lines, entry, &added)));
    Ok(splices)
}

/// A field with its line, and the text that follows that with no blank line between.
struct Placed<'a> {
    field: &'a Field,
    line: &'a Line<'a>,
    below: &'a [Line<'a>],
}

impl<'a> Placed<'a> {
    fn new(field: &'a Field, lines: &'a [Line<'a>]) -> Self {
        let lines = &lines[field.span.line as usize - 1..];
        Self { field, line: &lines[0], below: lines_below(lines) }
    }

    fn line_end(&self) -> usize {
        self.line.span().bytes.end
    }

    fn is_wrapped(&self) -> bool {
        self.field.value_bytes.end > self.line_end()
    }

    /// The label's line in three: up to the value, the value, and the rest.
    fn pieces(&self) -> (&'a str, &'a str, &'a str) {
        let value = &self.field.value_bytes;
        let (start, rest) = self.line.text.split_at(value.end.min(self.line_end()) - self.line.start);
        let (label, value) = start.split_at(value.start - self.line.start);
        (label, value, rest)
    }

    /// The value is one word, which stands alone below its label.
    fn is_word_below(&self) -> bool {
        let is_word = matches!(self.below, [only] if only.text.split_whitespace().count() == 1);
        is_word && self.is_wrapped() && self.pieces().1.trim().is_empty()
    }

    fn ensure_only_its_value(&self) -> Result<()> {
        let (name, line) = (&self.field.key, self.line.number);
        ensure!(
            !self.is_wrapped() || self.is_word_below(),
            "cannot tell whether line {} is part of `{name}`; join it to line {line}, or put a blank line above it",
            line + 1
        );
        ensure!(
            !OTHER_LABEL.is_match(self.pieces().1),
            "`{name}` on line {line} seems to hold another field too; give that a line of its own"
        );
        Ok(())
    }

    /// Text below gets a blank line above it if it would otherwise be read as more of the new value.
    fn replacement(&self, value: &str, keeps_note: bool) -> Vec<Splice> {
        let range = self.field.value_bytes.clone();
        if self.is_wrapped() {
            let end = if keeps_note && self.field.key == "status" { self.line_end() } else { range.end };
            return vec![(range.start..end, format!(" {value}"))];
        }
        let (label, _, rest) = self.pieces();
        let text = format!("{label} {value}{rest}");
        let would_join = self.below.first().is_some_and(|next| {
            !rest.contains(':') && wraps(&self.field.key, value, &Line { text: &text, ..*self.line }, next)
        });
        let gap = would_join.then(|| (self.line_end()..self.line_end(), "\n".into()));
        [(range, format!(" {value}"))].into_iter().chain(gap).collect()
    }

    /// The part of a wrapped note that stood on the status line, so that the lines below go on from it.
    fn note_above_its_wrapped_lines(&self, note: &str) -> Splice {
        let start = self
            .below
            .iter()
            .rev()
            .fold(note, |note, line| note.strip_suffix(line.text.trim()).unwrap_or(note).trim_end());
        (self.line_end()..self.line_end(), format!("\n{}", labelled("status_note", start)))
    }

    fn removal(&self) -> Splice {
        let is_alone = self.field.span.bytes.start == self.line.start && self.pieces().2.trim().is_empty();
        let range = match self.below {
            _ if !is_alone => self.field.value_bytes.clone(),
            [only] if self.is_wrapped() => self.line.start..only.end,
            [] => self.line.start..self.line.end,
            // The emptied line keeps the text below from joining the field above.
            _ => self.line.span().bytes,
        };
        (range, String::new())
    }
}

fn labelled(name: &str, value: &str) -> String {
    let label = match name {
        "status" => "Status",
        "status_note" => "Status note",
        "parked_until" => "Parked until",
        "resolution" => "Resolution",
        _ => "Reference file",
    };
    format!("**{label}:** {value}")
}

/// Below the status, which itself goes above the other fields, or below the heading.
fn addition(lines: &[Line<'_>], entry: &Observation, added: &[String]) -> Splice {
    let insert = |at: usize, text: String| (at..at, text);
    let in_list = |field: &Field| lines[field.span.line as usize - 1].text.starts_with("- ");
    let bullet = if entry.fields.0.len() > 1 && entry.fields.0.iter().all(in_list) { "- " } else { "" };
    let block = added.iter().map(|line| format!("{bullet}{line}")).collect::<Vec<_>>().join("\n");
    if let Some(status) = entry.fields.get("status").map(|status| Placed::new(status, lines)) {
        return insert(status.below.last().unwrap_or(status.line).span().bytes.end, format!("\n{block}"));
    }
    let heading = lines.get(entry.line as usize - 1).filter(|line| line.heading().is_some());
    match (entry.fields.0.first(), heading) {
        (Some(first), _) => insert(first.span.bytes.start, format!("{block}\n")),
        (None, Some(heading)) => {
            // With no blank line between them, the text below could be read as part of the value.
            let touches = lines.get(entry.line as usize).is_some_and(|next| !next.text.trim().is_empty());
            insert(heading.span().bytes.end, format!("\n\n{block}{}", if touches { "\n" } else { "" }))
        }
        (None, None) => insert(0, format!("{block}\n\n")),
    }
}
