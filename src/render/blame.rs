//! A file's lines with the sessions that wrote them.

use std::io::{self, Write};

use super::{Format, Ink, Style, Value, one_line, plain};
use crate::formats::local_time;
use crate::insights::blame::{BlamedLine, Origin};

const COLUMNS: [&str; 8] = ["line", "text", "session_id", "ref", "time", "prompt", "title", "commit"];
const SHORT_HASH: usize = 8;

/// What the lines under one heading have in common.
#[derive(PartialEq)]
enum Source<'a> {
    Request { session: &'a str, prompt: Option<&'a str> },
    Commit(&'a str),
    Unknown,
}

/// A table has a heading for each run of lines from one prompt or commit. The other formats have a row for each line.
pub fn blame(out: &mut dyn Write, style: Style, lines: &[BlamedLine]) -> io::Result<()> {
    if style.format != Format::Table {
        return super::rows(out, style, &COLUMNS, &lines.iter().map(row).collect::<Vec<_>>());
    }
    let digits = lines.last().map_or(1, |last| last.line.to_string().len());
    for (index, run) in runs(lines).into_iter().enumerate() {
        writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, heading(&run[0], style))?;
        for line in run {
            let number = Ink::Faint.on(&format!("{:>digits$}", line.line), style);
            writeln!(out, "{}", format!("  {number}  {}", plain(&line.text)).trim_end())?;
        }
    }
    Ok(())
}

/// Each heading once, with the numbers of its lines and without their text.
pub fn blame_ranges(out: &mut dyn Write, style: Style, lines: &[BlamedLine]) -> io::Result<()> {
    let mut groups: Vec<(&BlamedLine, Vec<String>)> = Vec::new();
    for run in runs(lines) {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let range = if run.len() == 1 { first.line.to_string() } else { format!("{}-{}", first.line, last.line) };
        match groups.iter_mut().find(|(known, _)| source(known) == source(first)) {
            Some((_, ranges)) => ranges.push(range),
            None => groups.push((first, vec![range])),
        }
    }
    groups
        .iter()
        .try_for_each(|(first, ranges)| writeln!(out, "{}\n  lines {}", heading(first, style), ranges.join(", ")))
}

fn runs(mut lines: &[BlamedLine]) -> Vec<&[BlamedLine]> {
    let mut runs = Vec::new();
    while let Some((first, others)) = lines.split_first() {
        // A blank line that no session wrote is not worth a heading of its own.
        let belongs = |line: &&BlamedLine| {
            source(line) == source(first) || (line.origin.is_none() && line.text.trim().is_empty())
        };
        let (run, rest) = lines.split_at(1 + others.iter().take_while(belongs).count());
        runs.push(run);
        lines = rest;
    }
    runs
}

fn source(line: &BlamedLine) -> Source<'_> {
    match (&line.origin, &line.commit) {
        (Some(origin), _) => Source::Request { session: &origin.session_id, prompt: origin.prompt.as_deref() },
        (None, Some(commit)) => Source::Commit(&commit.hash),
        (None, None) => Source::Unknown,
    }
}

fn heading(line: &BlamedLine, style: Style) -> String {
    let width = style.width.unwrap_or(160);
    let (place, time, text) = match (&line.origin, &line.commit) {
        (Some(origin), _) => {
            (one_line(&origin.short_ref, usize::MAX), &origin.time, origin.prompt.as_deref().unwrap_or_default())
        }
        (None, Some(commit)) => {
            (format!("no session known; commit {:.SHORT_HASH$}", commit.hash), &commit.time, commit.subject.as_str())
        }
        (None, None) => return Ink::Faint.on("no session known", style),
    };
    let day = time.as_deref().map(local_time::day).unwrap_or_default();
    let text = one_line(text, width.saturating_sub(place.len() + day.len() + 4).max(20));
    let inks = if line.origin.is_some() { [Ink::Place, Ink::Faint, Ink::Bold] } else { [Ink::Faint; 3] };
    let mut heading =
        inks.iter().zip([place, day, text]).map(|(ink, part)| ink.on(&part, style)).collect::<Vec<_>>().join("  ");
    if let Some(title) = line.origin.as_ref().and_then(telling_title) {
        heading += &format!("\n{}", Ink::Faint.on(&one_line(&format!("in the session: {title}"), width), style));
    }
    heading
}

/// The session's title, unless it is only the start of this very prompt.
fn telling_title(origin: &Origin) -> Option<&str> {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let title = origin.title.as_deref()?;
    if letters(origin.prompt.as_deref().unwrap_or_default()).starts_with(&letters(title)) { None } else { Some(title) }
}

fn row(line: &BlamedLine) -> Vec<Value> {
    let origin = line.origin.clone().map(|it| [Some(it.session_id), Some(it.reference), it.time, it.prompt, it.title]);
    [Value::Integer(line.line as i64), line.text.clone().into()]
        .into_iter()
        .chain(origin.unwrap_or_default().map(Value::from))
        .chain([line.commit.as_ref().map(|commit| commit.hash.clone()).into()])
        .collect()
}
