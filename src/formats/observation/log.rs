//! The legacy `log.md` and its archives: many entries, each under `### Observation 12: Title`.

use std::ops::Range;

use jiff::civil::Date;

use super::status::{self, Marker};
use super::{Dialect, Observation, extent, labelled, labels, targets};
use crate::formats::decode::decode;
use crate::formats::header::Body;
use crate::formats::markdown::{self, Line, MAX_LINES};
use crate::formats::{Problem, colour, date};

/// An entry costs a kilobyte to hold however short it is. The largest real log has about a hundred.
const MAX_ENTRIES: usize = 50_000;
/// Of targets and proposals, each of which becomes a row.
const MAX_NAMES: usize = 200_000;

pub const NUL_BYTES: &str = "nul-bytes";

#[derive(Debug, Default)]
pub struct Log {
    pub entries: Vec<LogEntry>,
    /// Those that belong to no entry.
    pub problems: Vec<Problem>,
}

#[derive(Debug)]
pub struct LogEntry {
    pub observation: Observation,
    /// From the heading to the end of the entry's own text, in the decoded file. The body runs on to the
    /// next entry, so that whatever stands between the two can still be searched.
    pub bytes: Range<usize>,
    /// The end of the range in a heading such as `Observation 119-124: Title`.
    pub last_number: Option<u32>,
}

/// Reads a log through any colour codes. Offsets are those of the text without them.
pub fn parse(bytes: &[u8]) -> Log {
    let decoded = decode(bytes);
    let mut log = read(&colour::strip(&decoded.text), decoded.problem);
    let is_markup = |line| {
        let above = &log.entries[..log.entries.partition_point(|entry| entry.observation.line <= line)];
        above.last().is_some_and(|entry| entry.observation.line == line || entry.observation.has_field_on(line))
    };
    log.problems.extend(colour::problem(&decoded.text, is_markup));
    log
}

/// Reads a log with its colour codes as text, for a writer, which needs the file's own offsets.
pub fn parse_verbatim(bytes: &[u8]) -> Log {
    let decoded = decode(bytes);
    read(&decoded.text, decoded.problem)
}

fn read(text: &str, encoding: Option<Problem>) -> Log {
    let lines = markdown::lines(text);
    let mut log = Log { entries: Vec::new(), problems: encoding.into_iter().collect() };
    if let Some(line) = lines.iter().find(|line| line.text.contains('\0')) {
        let message = "this line has NUL bytes, as a crash leaves them, or UTF-16 without a byte-order mark";
        log.problems.push(Problem::warning(line.number, NUL_BYTES, message).hint("delete them, or save it as UTF-8"));
    }
    let starts: Vec<usize> = (0..lines.len()).filter(|&index| entry_heading(&lines[index]).is_some()).collect();
    let mut names = 0;
    for (position, &start) in starts.iter().enumerate().take(MAX_ENTRIES) {
        let end = starts.get(position + 1).copied().unwrap_or(lines.len());
        let Some(entry) = entry(&lines[start..end], text).filter(|_| names < MAX_NAMES) else { break };
        names += entry.observation.targets.len() + entry.observation.proposals.len();
        log.entries.push(entry);
    }
    let cut_short = lines.last().filter(|last| last.end < text.len());
    if let Some(line) = starts.get(log.entries.len()).map(|&start| &lines[start]).or(cut_short) {
        let most = format!("{MAX_ENTRIES} entries, {MAX_NAMES} targets or {MAX_LINES} lines");
        let message = format!("the log has more than {most}; the rest was not read");
        log.problems.push(Problem::error(line.number, "log-limit", message).hint("archive the resolved entries"));
    }
    log.problems.extend(unread_entries(&lines, starts.first().copied().unwrap_or(lines.len())));
    log
}

/// The title and the key with which a log opens: all above its first day, section or entry.
pub fn preamble(text: &str) -> &str {
    let is_content = |line: &Line<'_>| {
        line.heading().is_some_and(|(level, _)| level > 1)
            || entry_heading(line).is_some()
            || extent::known_label(line).is_some()
    };
    &text[..markdown::lines(text).into_iter().find(is_content).map_or(text.len(), |line| line.start)]
}

/// The day in an archive's name, `log-2026-07-20.md`.
pub fn archived_on(name: &str) -> Option<Date> {
    date::day(name.get("log-".len().."log-YYYY-MM-DD".len())?).ok()
}

/// The number and title in `Observation 12: Title`, `Observation #12 — Title` and the like.
pub(super) fn numbered_heading(heading: &str) -> Option<(u32, &str)> {
    let rest = after_word(heading)?.trim_start().trim_start_matches('#');
    let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let rest = rest.strip_prefix("**").unwrap_or(rest).trim_start();
    let title =
        rest.strip_prefix([':', '：', '.', '—', '–']).or_else(|| rest.strip_prefix("- ").or(rest.strip_prefix("-- ")));
    let title = title.unwrap_or(rest);
    let title = if heading.starts_with("**") { title.trim_matches('*') } else { title };
    Some((digits.parse().ok()?, title.trim()))
}

pub(super) fn after_word(heading: &str) -> Option<&str> {
    let after = |wanted: &str| {
        let (word, rest) = heading.trim_start_matches('*').split_at_checked(wanted.len())?;
        word.eq_ignore_ascii_case(wanted).then_some(rest)
    };
    after("observation").or_else(|| after("obs "))
}

/// At another level than the third, only the exact form counts: `#### Observation 7 again` is a
/// part of an entry.
fn entry_heading<'a>(line: &Line<'a>) -> Option<(u32, &'a str)> {
    let (level, text) = line.heading()?;
    let (number, title) = numbered_heading(text)?;
    let is_separated =
        || !text.strip_suffix(title).unwrap_or_default().trim_end().ends_with(|c: char| c.is_ascii_digit());
    (level == 3 || is_separated()).then_some((number, title))
}

fn entry(lines: &[Line<'_>], text: &str) -> Option<LogEntry> {
    let (number, title) = entry_heading(lines.first()?)?;
    let (own, lines) = (extent::own_lines(lines), extent::without_filler(lines));
    let bytes = own[0].start..own[own.len() - 1].span().bytes.end;
    let mut problems = Vec::new();
    let (fields, leading) = labelled::fields(&own[1..], &mut problems);
    let (body, above) = Body::below(1 + leading, lines, &text[..lines[lines.len() - 1].end]);
    let mut observation = Observation {
        line: lines[0].number,
        dialect: Some(Dialect::Log),
        number: Some(number),
        title: Some(title.to_owned()).filter(|title| !title.is_empty()),
        head: format!("{title}\n{}", fields.searchable(&above[1..])),
        fields,
        body,
        problems,
        ..Observation::default()
    };
    observation.date = observation.read_date("date");
    observation.resolved = observation.read_date("resolved");
    observation.resolution = observation.text("resolution").map(String::from);
    read_marker(&mut observation);
    targets::read(&mut observation);
    Some(LogEntry { observation, bytes, last_number: range_end(lines[0].text).filter(|last| *last > number) })
}

fn range_end(heading: &str) -> Option<u32> {
    let is_digit = |c: char| c.is_ascii_digit();
    let after_first = heading[heading.find(is_digit)?..].trim_start_matches(is_digit);
    let last = after_first.strip_prefix(['-', '–'])?.trim_start_matches('#');
    last[..last.find(|c| !is_digit(c)).unwrap_or(last.len())].parse().ok()
}

/// Takes the status, and a resolved entry's date and reason, from `ACTIONED (date) — reason`. A
/// date after the dash often means something else, so it counts only in brackets at the very end.
pub(super) fn read_marker(observation: &mut Observation) {
    let Some(text) = observation.text("status").map(String::from) else { return };
    let Some(Marker { status, aside, note }) = Marker::of(&text) else {
        return observation.problems.push(status::unknown(observation.line_of("status"), &text));
    };
    observation.status = status;
    if !status.is_resolved() {
        return;
    }
    let dated = aside.trim_start_matches("on ");
    let is_date = !dated.is_empty() && date::day(dated) != Err(date::Unreadable::Unknown);
    if is_date {
        observation.resolved = observation.date_in("status", dated).or(observation.resolved);
    } else {
        observation.remarked = date_among(aside).or_else(|| date_among(final_remark(note)?));
    }
    let reason = if note.is_empty() && !is_date { aside } else { note };
    if reason.contains(char::is_alphanumeric) {
        observation.resolution = Some(reason.into());
    }
}

fn date_among(text: &str) -> Option<Date> {
    let mut words = text.split(|c: char| !c.is_ascii_digit() && c != '-');
    date::day(words.find(|word| date::is_iso(word)).unwrap_or(text)).ok()
}

/// What the brackets hold in `added a check (2026-03-05)`.
fn final_remark(note: &str) -> Option<&str> {
    Some(note.trim_end_matches('.').strip_suffix([')', ']'])?.rsplit_once(['(', '['])?.1)
}

/// Warns of what looks like an entry and was not read as one.
fn unread_entries<'a>(lines: &'a [Line<'_>], first_entry: usize) -> impl Iterator<Item = Problem> + 'a {
    let lacks_number = |line: &&Line<'_>| {
        let rest = line.heading().filter(|(level, _)| *level == 3).and_then(|(_, text)| after_word(text));
        rest.is_some_and(|rest| rest.contains(':') && !rest.starts_with('s')) && entry_heading(line).is_none()
    };
    let mut unnumbered = lines.iter().filter(lacks_number).peekable();
    let preamble = &lines[..unnumbered.peek().map_or(first_entry, |line| first_entry.min(line.number as usize))];
    let headless = preamble.iter().find(|line| labels::marks_an_entry(line));
    headless.into_iter().chain(unnumbered).map(|line| {
        Problem::warning(
            line.number,
            "unread-entry",
            "this looks like an entry, but has no numbered heading and was not read as one",
        )
        .hint("head it `### Observation 12: Title`")
    })
}
