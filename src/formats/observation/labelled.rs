//! The fields of a log's entry, or of a file with no header, and where each one's value ends.
//!
//! Nothing marks that end. A value may be wrapped onto the next line, but that line may as well be a
//! remark of its own, and several fields may share one line.

use super::labels::{Label, is_break};
use super::status::Marker;
use crate::formats::header::{Field, Fields, Value};
use crate::formats::markdown::Line;
use crate::formats::{Problem, Span, quote};

/// The fields of a decision. Each is a word, a date or one sentence, so text below it is seldom its own.
const BRIEF: [&str; 5] = ["status", "resolved", "resolution", "parked_until", "reference"];
/// Nobody wraps text at fewer columns than this.
const MIN_WRAP_WIDTH: usize = 60;
const MAX_FIELDS_ON_A_LINE: usize = 16;
const SEPARATORS: [char; 3] = ['|', '·', '•'];

/// The fields among these lines, and how many of the lines hold nothing else from the top. Below the
/// first paragraph of text, only a bold label at the margin is a field.
pub fn fields(lines: &[Line<'_>], problems: &mut Vec<Problem>) -> (Fields, usize) {
    let (mut fields, mut leading, mut in_body, mut index) = (Fields::default(), None, false, 0);
    while let Some(line) = lines.get(index) {
        let label = Label::of(line).filter(|label| !in_body || (label.bold && !label.bulleted) || fields.0.is_empty());
        let Some(label) = label.filter(|label| label.field_name().is_some()) else {
            in_body |= !line.text.trim().is_empty();
            leading = leading.or(in_body.then_some(index));
            index += 1;
            continue;
        };
        let below = lines_below(&lines[index..]);
        let (found, wrapped) = fields_from(line, label, below);
        found.into_iter().for_each(|field| add(field, &mut fields, problems));
        leading = leading.or((wrapped < below.len()).then_some(index + 1 + wrapped));
        index += 1 + below.len();
    }
    (fields, leading.unwrap_or(lines.len()))
}

/// The lines below the first, up to a blank line or the next label.
pub fn lines_below<'a, 'b>(lines: &'b [Line<'a>]) -> &'b [Line<'a>] {
    let is_more = |line: &&Line<'_>| {
        !line.text.trim().is_empty()
            && !line.fenced
            && !is_break(line)
            && !Label::of(line).is_some_and(|label| label.is_boundary() || label.bulleted)
    };
    &lines[1..=lines[1..].iter().take_while(is_more).count()]
}

fn add(field: Field, fields: &mut Fields, problems: &mut Vec<Problem>) {
    match fields.get(&field.key) {
        None => fields.0.push(field),
        Some(first) if field.key == "status" => {
            let second = quote(&field.value.text().unwrap_or_default());
            let message = format!("a second `status`, {second}, is ignored; line {} wins", first.span.line);
            problems.push(Problem::warning(field.span.line, "duplicate-key", message).hint("remove one of them"));
        }
        Some(_) => {}
    }
}

/// The fields that start on a line, and how many of the lines `below` it the last one is wrapped onto.
fn fields_from<'a>(line: &Line<'a>, mut label: Label<'a>, below: &[Line<'_>]) -> (Vec<Field>, usize) {
    let (mut found, mut start, line_end) = (Vec::new(), line.start, line.span().bytes.end);
    for _ in 0..MAX_FIELDS_ON_A_LINE {
        let (name, after_label) = (label.field_name(), line_end - label.rest.len());
        let next = next_label(&label);
        let value = match &next {
            Some((at, _)) => label.rest[..*at]
                .trim_end_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c) || ";,".contains(c)),
            None => label.rest,
        };
        let is_brief = name.is_some_and(|name| BRIEF.contains(&name));
        let written_label = &line.text[start - line.start..after_label - line.start];
        // Two spaces at the end are a markdown line break, and no part of the value.
        let value = if is_brief { without_trailer(written_label, value) } else { value.trim_end() };
        let wrapped = match (&next, name) {
            (None, Some(name)) if !is_brief || below.first().is_some_and(|next| wraps(name, value, line, next)) => {
                below
            }
            _ => &[],
        };
        if let Some(name) = name {
            let end = wrapped.last().map_or(after_label + value.len(), |last| last.start + last.text.trim_end().len());
            let mut field = Field::new(name, Some(name), Span { line: line.number, bytes: start..end }, after_label);
            let pieces = [value].into_iter().chain(wrapped.iter().map(|line| line.text)).map(str::trim);
            let text = pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" ");
            field.value = if text.is_empty() { Value::Null } else { Value::Text(text) };
            found.push(field);
        }
        let Some((at, next)) = next else { return (found, wrapped.len()) };
        (start, label) = (after_label + at, next);
    }
    (found, 0)
}

/// The next label on the same line, and where in `label.rest` it starts. It has to be set apart, since
/// prose may quote a label; only after a short value is a space enough.
fn next_label<'a>(label: &Label<'a>) -> Option<(usize, Label<'a>)> {
    let is_short = label.field_name().is_some_and(|name| BRIEF.contains(&name) || matches!(name, "date" | "type"));
    let (mut in_code, mut has_value) = (false, false);
    label.rest.char_indices().find_map(|(at, character)| {
        let (before, after) = label.rest.split_at(at);
        let is_candidate = has_value && !in_code && (character.is_alphabetic() || matches!(character, '*' | '_'));
        in_code ^= character == '`';
        has_value |= !character.is_whitespace();
        if !is_candidate || !(before.ends_with([' ', '\t']) || before.ends_with(SEPARATORS)) {
            return None;
        }
        let is_separated = before.trim_end().ends_with(SEPARATORS);
        let next = Label::starting(after).filter(|next| !next.bulleted)?;
        let is_known = next.field_name().is_some();
        let is_label = if next.bold {
            is_separated || (is_known && (is_short || before.ends_with("  ")))
        } else {
            is_separated && is_known
        };
        is_label.then_some((at, next))
    })
}

/// The value without a comment after it, and without the end of a bold `**Status: OPEN**`.
fn without_trailer<'a>(written_label: &str, value: &'a str) -> &'a str {
    let value = value.trim_end();
    let value =
        value.split_once("<!--").filter(|_| value.ends_with("-->")).map_or(value, |(before, _)| before.trim_end());
    let is_still_bold = written_label.matches("**").count() == 1;
    value.strip_suffix("**").filter(|_| is_still_bold).unwrap_or(value)
}

/// Whether `next` reads as more of the brief field `name`, which has `value` on `line`.
pub fn wraps(name: &str, value: &str, line: &Line<'_>, next: &Line<'_>) -> bool {
    let (value, next) = (value.trim(), next.text.trim());
    let is_unfinished = value.is_empty()
        || value.ends_with([',', ';', ':', '—', '–', '-'])
        || value.matches('(').count() > value.matches(')').count();
    if is_unfinished || next.starts_with(['—', '–']) {
        return true;
    }
    if ["- ", "* ", "+ ", ">", "<", "|"].iter().any(|mark| next.starts_with(mark)) {
        return false;
    }
    let is_one_word = |text: &str| !text.contains(char::is_whitespace);
    let is_whole = match name {
        "status" => Marker::of(value).is_some_and(|marker| marker.note.is_empty()),
        // One path below another is a list.
        "reference" if is_one_word(value) && is_one_word(next) && !next.ends_with('.') => return true,
        "reference" | "resolved" => is_one_word(value),
        _ => false,
    };
    let first_word = next.split_whitespace().next().unwrap_or_default();
    let is_full = line.text.chars().count() + first_word.chars().count() >= MIN_WRAP_WIDTH;
    !is_whole && (is_full || !next.starts_with(char::is_uppercase))
}
