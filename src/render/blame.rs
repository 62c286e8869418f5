//! A file's lines with the sessions that wrote them.

use std::io::{self, Write};

use super::{Format, Ink, Style, Value, one_line, plain};
use crate::formats::local_time;
use crate::insights::blame::{BlamedLine, Origin};

const COLUMNS: [&str; 6] = ["line", "text", "session_id", "ref", "time", "prompt"];

/// A table has a heading for each run of lines from one prompt. The other formats have a row for each line.
pub fn blame(out: &mut dyn Write, style: Style, lines: &[BlamedLine]) -> io::Result<()> {
    if style.format != Format::Table {
        return super::rows(out, style, &COLUMNS, &lines.iter().map(row).collect::<Vec<_>>());
    }
    let digits = lines.last().map_or(1, |last| last.line.to_string().len());
    let turn =
        |line: &BlamedLine| line.origin.as_ref().map(|origin| (origin.session_id.clone(), origin.prompt.clone()));
    let mut current = None;
    for line in lines {
        // A blank line of unknown origin is not worth a heading of its own.
        let starts_run =
            current.is_none() || (line.origin.is_some() || !line.text.trim().is_empty()) && current != Some(turn(line));
        if starts_run {
            let gap = if current.replace(turn(line)).is_some() { "\n" } else { "" };
            writeln!(out, "{gap}{}", heading(line.origin.as_ref(), style))?;
        }
        let number = Ink::Faint.on(&format!("{:>digits$}", line.line), style);
        writeln!(out, "{}", format!("  {number}  {}", plain(&line.text)).trim_end())?;
    }
    Ok(())
}

fn heading(origin: Option<&Origin>, style: Style) -> String {
    let Some(Origin { short_ref, time, prompt, .. }) = origin else { return Ink::Faint.on("no session known", style) };
    let (place, day) = (one_line(short_ref, usize::MAX), time.as_deref().map(local_time::day).unwrap_or_default());
    let room = style.width.unwrap_or(160).saturating_sub(place.len() + day.len() + 4).max(20);
    let prompt = one_line(prompt.as_deref().unwrap_or_default(), room);
    format!("{}  {}  {}", Ink::Place.on(&place, style), Ink::Faint.on(&day, style), Ink::Bold.on(&prompt, style))
}

fn row(line: &BlamedLine) -> Vec<Value> {
    let origin =
        line.origin.clone().map(|origin| [Some(origin.session_id), Some(origin.reference), origin.time, origin.prompt]);
    [Value::Integer(line.line as i64), line.text.clone().into()]
        .into_iter()
        .chain(origin.unwrap_or_default().map(Value::from))
        .collect()
}
