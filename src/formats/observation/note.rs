//! A one-file record: `0007-slug.md`, with a YAML header or, failing that, labelled lines.

use super::status::{self, Marker};
use super::{Dialect, Layout, Observation, Part, VOCABULARY, labelled, log, targets, undecorated};
use crate::formats::decode::decode;
use crate::formats::header::{self, Body, Fields};
use crate::formats::markdown::{self, Line};
use crate::formats::{Problem, colour, numbered};

/// Reads the file with this name, through any colour codes. Any bytes give a record.
pub fn parse(name: &str, bytes: &[u8]) -> Observation {
    let decoded = decode(bytes);
    let mut note = read(name, &colour::strip(&decoded.text), decoded.problem);
    note.problems.extend(colour::problem(&decoded.text, |line| line < note.body.line || note.has_field_on(line)));
    note
}

/// Reads it with its colour codes as text, for a writer, which needs the file's own offsets.
pub fn parse_verbatim(name: &str, bytes: &[u8]) -> Observation {
    let decoded = decode(bytes);
    read(name, &decoded.text, decoded.problem)
}

fn read(name: &str, text: &str, encoding: Option<Problem>) -> Observation {
    let lines = markdown::lines(text);
    let mut note = Observation { line: 1, problems: encoding.into_iter().collect(), ..Observation::default() };
    let header = header::read(text, &lines, &VOCABULARY, &mut note.problems);
    let (body, above) = Body::below(header.as_ref().map_or(0, |header| header.lines), &lines, text);
    match header {
        Some(header) => (note.layout, note.fields) = (Layout::Header, header.fields),
        None => note.fields = fields_without_header(text, &lines, &mut note.problems),
    }
    (note.head, note.body) = (note.fields.searchable(above), body);

    let named = numbered(name);
    note.prefix = named.map(|(number, _)| number);
    note.number = note.text("id").and_then(|id| number_in(&id)).or(note.prefix);
    let slug = named.map(|(_, slug)| slug).filter(|slug| !slug.is_empty());
    note.title = note
        .text("title")
        .as_deref()
        .or_else(|| first_heading(&lines[above.len()..], above))
        .or(slug)
        .map(String::from);
    note.dialect = match ["target", "skill", "target_file"].map(|name| note.fields.get(name).is_some()) {
        [true, ..] => Some(Dialect::Schema),
        [_, false, false] => None,
        _ => Some(Dialect::Observer),
    };
    note.date = note.read_date("date");
    note.resolved = note.read_date("resolved");
    note.resolution = note.text("resolution").map(String::from);
    match note.layout {
        Layout::Header => read_status(&mut note),
        Layout::Labels => log::read_marker(&mut note),
    }
    targets::read(&mut note);
    note
}

fn fields_without_header(text: &str, lines: &[Line<'_>], problems: &mut Vec<Problem>) -> Fields {
    let message = match text {
        _ if text.contains('\0') => "the file holds NUL bytes and no header: it is damaged, or not text",
        _ if text.trim().is_empty() => "the file is empty",
        _ => "the file has no header, so its name, heading and labelled lines were read instead",
    };
    problems.push(Problem::warning(1, "no-header", message).hint("start it with its fields between two `---` lines"));
    let below_title = lines.iter().take_while(|line| line.text.trim().is_empty() || line.heading().is_some()).count();
    labelled::fields(&lines[below_title..], problems).0
}

/// The number in `12`, `#12`, `obs-012` or `obs-012-slug`.
pub fn number_in(id: &str) -> Option<u32> {
    numbered(&format!("{}.md", undecorated(id).trim_start_matches('#'))).map(|(number, _)| number)
}

/// The project, if any, and the number of an id as people type it: `12`, `0012`, `#12`, `obs-012` or
/// `project#12`. With anything after the number, as in `12-step-2`, it is no id.
pub fn typed_id(typed: &str) -> Option<(&str, u32)> {
    let (project, id) = typed.rsplit_once('#').unwrap_or(("", typed));
    let digits = id.trim_start_matches(|c: char| !c.is_ascii_digit());
    Some((project, number_in(id).filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))?))
}

/// The first heading above the header or below it, but none in it, where `#` starts a comment.
fn first_heading<'a>(body: &[Line<'a>], above: &[Line<'a>]) -> Option<&'a str> {
    let preamble = above.iter().take_while(|line| !line.text.starts_with("---"));
    let mut headings = preamble.chain(body).filter_map(Line::heading).map(|(_, text)| text);
    let heading = headings.find(|text| Part::named(text).is_none())?;
    Some(log::numbered_heading(heading).map_or(heading, |(_, title)| title)).filter(|title| !title.is_empty())
}

fn read_status(note: &mut Observation) {
    let Some(text) = note.text("status") else { return };
    match Marker::of(&text) {
        Some(marker) => note.status = marker.status,
        None => note.problems.push(status::unknown(note.line_of("status"), &text)),
    }
}
