//! Edits to the fields of a YAML header, as splices.

use anyhow::{Context, Result, ensure};

use super::{Edit, NOT_BY_LINES};
use crate::author::observation::compose::quoted;
use crate::author::observation::text::Splice;
use crate::formats::header::{Field, is_blank_or_comment, item_of};
use crate::formats::markdown::Line;
use crate::formats::observation::{Dialect, Observation, VOCABULARY};

pub fn splices(
    lines: &[Line<'_>],
    note: &Observation,
    dialect: Dialect,
    edits: &[(&str, Edit)],
) -> Result<Vec<Splice>> {
    let mut splices = Vec::new();
    for (name, edit) in edits {
        let value = match edit {
            Edit::Word(word) => Some(word.clone()),
            Edit::Prose(prose) => Some(quoted(prose)),
            Edit::Clear => None,
        };
        match (note.fields.get(name), value) {
            (None, None) => {}
            (None, Some(value)) => splices.push(addition(lines, note, &format!("{name}: {value}"))?),
            (Some(field), value) => {
                let end = value_end(lines, field)?;
                splices.push(match value {
                    Some(value) => (field.value_bytes.start..end, format!(" {value}")),
                    // The schema has no null. Observer's template keeps its keys, blank.
                    None if dialect == Dialect::Schema => removal(lines, field, end),
                    None => (field.value_bytes.start..end, String::new()),
                });
            }
        }
    }
    Ok(splices)
}

/// Where the text ends that is certainly the field's value. The reader is more forgiving, and takes in
/// stray lines too.
fn value_end(lines: &[Line<'_>], field: &Field) -> Result<usize> {
    let lines = &lines[field.span.line as usize - 1..=index_at(lines, field.span.bytes.end)];
    let (key, first) = lines[0].text.split_at(field.value_bytes.start - lines[0].start);
    ensure!(key.contains(&field.key), NOT_BY_LINES);
    let first = first.trim();
    let is_word = matches!(field.name, Some("status" | "resolved"));
    let holds_a_field = is_word && field.value.text().is_some_and(|value| value.contains(": "));
    ensure!(
        !holds_a_field,
        "`{}` on line {} seems to hold another field too; edit it by hand",
        field.key,
        field.span.line
    );
    let Some(second) = lines.get(1) else { return Ok(field.value_bytes.end) };

    let is_own =
        |line: &Line<'_>| line.text.starts_with([' ', '\t']) || (first.is_empty() && item_of(line.text).is_some());
    let reach = lines[1..].iter().take_while(|line| is_own(line) || line.text.is_empty()).count();
    let own = &lines[..=lines[..=reach].iter().rposition(|line| !line.text.trim().is_empty()).unwrap_or(0)];
    ensure!(
        is_one_value(first, &own[1..], is_word),
        "cannot tell whether line {} is part of `{}`; put that value on one line",
        second.number,
        field.key
    );
    Ok(own[own.len() - 1].span().bytes.end)
}

/// Whether YAML makes one value of `first` and the lines below it, with no comment or field among them.
fn is_one_value(first: &str, below: &[Line<'_>], is_word: bool) -> bool {
    let last = below.last().map_or(first, |line| line.text.trim_end());
    let closing = match first.chars().next() {
        Some('|' | '>') => return !first.contains('#'),
        Some(quote @ ('"' | '\'')) => quote,
        Some('[') => ']',
        _ => {
            let is_field =
                |text: &str| text.split_once(':').is_some_and(|(key, _)| VOCABULARY.name(key.trim()).is_some());
            let is_other = |text: &str| {
                !text.trim().is_empty() && (is_blank_or_comment(text) || text.contains(" # ") || is_field(text))
            };
            let has_comment = first.starts_with('#') || first.contains(" # ");
            let fits = !is_word || usize::from(!first.is_empty()) + below.len() <= 1;
            return fits && !has_comment && !below.iter().any(|line| is_other(line.text));
        }
    };
    let is_closed_early = !below.is_empty() && first.len() > 1 && first.ends_with(closing);
    last.ends_with(closing) && !is_closed_early
}

/// A comment on the field's line stays, on a line of its own.
fn removal(lines: &[Line<'_>], field: &Field, value_end: usize) -> Splice {
    let last = &lines[index_at(lines, value_end)];
    let comment = last.text[value_end - last.start..].trim_start();
    let end = if comment.is_empty() { last.end } else { last.span().bytes.end - comment.len() };
    (field.span.bytes.start..end, String::new())
}

/// Below the last field of the first header, and indented as the first is.
fn addition(lines: &[Line<'_>], note: &Observation, pair: &str) -> Result<Splice> {
    let first = note.fields.0.first().context(NOT_BY_LINES)?;
    let stacked = note.problems.iter().find(|problem| problem.code == "stacked-headers");
    let in_first = |field: &&Field| stacked.is_none_or(|second| field.span.line < second.line);
    let last = &lines[index_at(lines, note.fields.0.iter().rfind(in_first).unwrap_or(first).span.bytes.end)];
    let indent: String = lines[first.span.line as usize - 1].text.chars().take_while(|c| *c == ' ').collect();
    let ends_the_file = last.end == last.span().bytes.end;
    Ok((last.end..last.end, if ends_the_file { format!("\n{indent}{pair}") } else { format!("{indent}{pair}\n") }))
}

/// The line that holds this byte, or ends at it.
fn index_at(lines: &[Line<'_>], byte: usize) -> usize {
    lines.partition_point(|line| line.start <= byte) - 1
}
