//! Hits as a list for people to read.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;

use crate::formats::local_time;
use crate::records::Kind;
use crate::render::{self, Ink, Style, counted, one_line, plain};
use crate::search::{self, Hit};

pub fn list(out: &mut dyn Write, style: Style, hits: &[Hit]) -> Result<()> {
    for (index, hit) in hits.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        describe(out, style, hit)?;
    }
    Ok(())
}

/// Three lines for a hit: where, what, and why.
fn describe(out: &mut dyn Write, style: Style, hit: &Hit) -> Result<()> {
    let source = if hit.kind == Kind::Transcript { hit.project.clone() } else { Some(hit.kind.name().to_owned()) };
    let hits = hit.hits.filter(|&hits| hits > 1).map(|hits| counted(hits.into(), "hit"));
    let day = hit.time.as_deref().map(local_time::day);
    let facts = [source, hit.status.clone(), day, hit.role.clone(), hits];
    let facts = one_line(&facts.into_iter().flatten().collect::<Vec<_>>().join(", "), 80);
    let place = hit.short_ref.clone().unwrap_or_else(|| format!("{}:{}", hit.path, hit.line));
    writeln!(out, "{}  {}", Ink::Place.on(&one_line(&place, usize::MAX), style), Ink::Faint.on(&facts, style))?;

    // A match in the title is shown there, and a pattern's title is only the start of its text.
    let repeated = |title: &&String| hit.kind == Kind::Pattern || search::repeats(&hit.snippet, title);
    if let Some(title) = hit.title.as_ref().filter(|title| !repeated(title)) {
        writeln!(out, "  {}", Ink::Bold.on(&one_line(title, style.width.unwrap_or(160).saturating_sub(2)), style))?;
    }
    let mut start = 0;
    for line in render::wrap(&hit.snippet, style.width.map_or(usize::MAX, |width| width.saturating_sub(2))) {
        start += hit.snippet[start..].find(line).unwrap_or(0);
        writeln!(out, "  {}", highlighted(style, hit, start..start + line.len()))?;
        start += line.len();
    }
    Ok(())
}

/// Some bytes of the snippet, with its matches in colour or else in brackets.
fn highlighted(style: Style, hit: &Hit, bytes: Range<usize>) -> String {
    let (mut text, mut done) = (String::new(), bytes.start);
    let within = hit.highlights.iter().map(|matched| matched.start.max(bytes.start)..matched.end.min(bytes.end));
    for matched in within.filter(|matched| !matched.is_empty()) {
        text += &plain(&hit.snippet[done..matched.start]);
        done = matched.end;
        let matched = plain(&hit.snippet[matched]);
        text += &if style.colour { Ink::Match.on(&matched, style) } else { format!("[{matched}]") };
    }
    text + &plain(&hit.snippet[done..bytes.end])
}
