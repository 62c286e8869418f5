//! Reads the fields between one pair of `---` lines: each on its own where that works, else the
//! whole as YAML, else the damaged ones as plain text.

use super::entries::{self, HeaderEntry};
use super::yaml::{self, Failure};
use super::{Field, Value, Vocabulary, loose};
use crate::formats::markdown::Line;
use crate::formats::{Problem, Span, quote};

const MAX_FIELDS: usize = 1000;

pub fn read(text: &str, lines: &[Line<'_>], vocabulary: &Vocabulary, problems: &mut Vec<Problem>) -> Vec<Field> {
    let mut entries = entries::split(lines, vocabulary);
    let mut failures = Vec::new();
    if let Some(first_unread) = entries.get(MAX_FIELDS) {
        let message = format!("the header has more than {MAX_FIELDS} fields; the rest can only be searched");
        failures.push(Problem::error(first_unread.lines[0].number, "header-limit", message));
        entries.truncate(MAX_FIELDS);
    }
    let mut fields = Vec::with_capacity(entries.len());
    let mut allowance = yaml::MAX_BYTES;
    for entry in &entries {
        let (field, failure) = read_entry(text, entry, vocabulary, &mut allowance);
        failures.extend(failure.map(|failure| describe(&field, failure)));
        fields.push(field);
    }
    // An alias, or a quoted string that runs on unindented, is valid only as part of the whole.
    if !failures.is_empty()
        && let Ok(pairs) = yaml::pairs(&text[span_of(lines).bytes])
    {
        fields = place_pairs(pairs, fields, lines, vocabulary);
    } else {
        problems.append(&mut failures);
        fields.retain(|field| !field.key.is_empty());
    }
    problems.extend(fields.iter().filter(|field| field.kept_hash).map(lost_to_others));
    fields
}

fn read_entry(
    text: &str,
    entry: &HeaderEntry<'_>,
    vocabulary: &Vocabulary,
    allowance: &mut usize,
) -> (Field, Option<Failure>) {
    let (span, line) = (span_of(entry.lines), &entry.lines[0]);
    let after_colon = line.start + line.text.len() - entry.rest.len();
    let mut field = Field::new(entry.key, vocabulary.name(entry.key), span.clone(), after_colon);
    let Some(left) = allowance.checked_sub(span.bytes.len()) else {
        field.value = Value::Text(text[field.value_bytes.clone()].trim().into());
        return (field, Some(Failure::Limit(format!("more than {} KiB", yaml::MAX_BYTES / 1024))));
    };
    *allowance = left;

    let first = entry.rest.trim_ascii();
    let below: Vec<&str> = entry.lines[1..].iter().map(|line| line.text).collect();
    let reading = loose::read(first, &below, vocabulary.is_prose(field.name));
    (field.value, field.kept_hash) = (reading.value, reading.kept_hash);
    if below.is_empty() {
        let value = first[..first.len() - reading.comment].trim_ascii_end();
        let spaces = if value.is_empty() { 0 } else { entry.rest.len() - entry.rest.trim_ascii_start().len() };
        field.value_bytes.end = after_colon + spaces + value.len();
    }
    if entry.misplaced && !entry.key.is_empty() {
        return (field, Some(Failure::Syntax("it is not indented like the other fields".into())));
    }
    let ordinary_key = line.text.strip_prefix(entry.key).is_some_and(|rest| rest == ":" || rest.starts_with(": "));
    if reading.certain && ordinary_key && !entry.key.is_empty() {
        return (field, None);
    }
    match yaml::pairs(&text[span.bytes]).map(<[_; 1]>::try_from) {
        Ok(Ok([(key, value)])) if key == entry.key => {
            adopt(&mut field, value, first.starts_with(['|', '>']));
            (field, None)
        }
        Ok(_) => (field, Some(Failure::Syntax("it is not a `key: value` pair".into()))),
        Err(failure) => (field, Some(failure)),
    }
}

/// Takes YAML's value for a field, unless that would lose prose to a comment.
fn adopt(field: &mut Field, value: Value, is_block_text: bool) {
    let nested = |value: &Value| matches!(value, Value::List(_) | Value::Map(_));
    field.kept_hash &= match &value {
        Value::List(items) => !items.iter().any(nested),
        value => !nested(value),
    };
    match value {
        _ if field.kept_hash => {}
        Value::Text(text) if is_block_text => field.value = Value::Text(text.trim_end().into()),
        value => field.value = value,
    }
}

/// Gives each pair of the whole header the place of the entry that has its key.
fn place_pairs(
    pairs: Vec<(String, Value)>,
    mut entries: Vec<Field>,
    lines: &[Line<'_>],
    vocabulary: &Vocabulary,
) -> Vec<Field> {
    let whole = span_of(lines);
    let place = |(key, value): (String, Value)| {
        let mut field = match entries.iter().position(|entry| entry.key == key) {
            Some(index) => entries.remove(index),
            None => Field::new(&key, vocabulary.name(&key), whole.clone(), whole.bytes.start),
        };
        adopt(&mut field, value, false);
        field
    };
    pairs.into_iter().take(MAX_FIELDS).map(place).collect()
}

fn span_of(lines: &[Line<'_>]) -> Span {
    match (lines.first(), lines.last()) {
        (Some(first), Some(last)) => Span { line: first.number, bytes: first.start..last.span().bytes.end },
        _ => Span::default(),
    }
}

fn describe(field: &Field, failure: Failure) -> Problem {
    let (line, key) = (field.span.line, quote(&field.key));
    match failure {
        Failure::Limit(excess) => Problem::error(
            line,
            "header-limit",
            format!("at {key} the header has {excess}, so it was not read as YAML"),
        ),
        Failure::Syntax(_) if field.key.is_empty() => {
            Problem::warning(line, "invalid-yaml", "this line of the header is not a field").hint("write `key: value`")
        }
        Failure::Syntax(cause) => {
            let message = format!("{key} is not valid YAML ({cause}), so it was read line by line");
            let problem = Problem::warning(line, "invalid-yaml", message);
            let quotes_help =
                matches!(field.value, Value::Text(_)) && !cause.contains("indented") && !cause.contains("colon");
            if quotes_help { problem.hint("put the value in quotes") } else { problem }
        }
    }
}

fn lost_to_others(field: &Field) -> Problem {
    let message = format!("other YAML readers lose the text after ` #` in {}", quote(&field.key));
    Problem::warning(field.span.line, "hash-in-value", message).hint("put the value in quotes")
}
