//! A decision that no longer holds becomes a paragraph at the end of its entry:
//!
//! `**Earlier decision:** Declined on 2026-03-05 and reopened on 2026-04-01. Reason: Too rare. Reference: #41`

use anyhow::{Result, ensure};
use jiff::civil::Date;

use super::read;
use crate::author::observation::store::{self, Record};
use crate::author::observation::text::Text;
use crate::author::one_line;
use crate::formats::observation::{Dialect, Layout, Marker, Observation, Status, log};

/// The paragraph for the decision that an entry has, when it gets the status `next`.
pub fn paragraph(entry: &Observation, next: Status, today: Date) -> String {
    let (initial, rest) = entry.status.name().split_at(1);
    let day = entry.resolved.or(entry.remarked);
    let when = day.map(|day| format!(" on {day}")).unwrap_or_default();
    let undone = if next.is_resolved() { "replaced" } else { "reopened" };
    let mut text = format!("**Earlier decision:** {}{rest}{when} and {undone} on {today}.", initial.to_uppercase());

    // A log can give a reason in three places: `DECLINED (an aside) — a note`, and a field of its own.
    let marker = entry.text("status").filter(|_| entry.layout == Layout::Labels && entry.resolved.is_none());
    let aside = marker.as_deref().and_then(Marker::of).map(|marker| marker.aside).filter(|aside| !aside.is_empty());
    let own_field = entry.text("resolution");
    let mut reasons: Vec<&str> =
        [aside, entry.resolution.as_deref(), own_field.as_deref()].into_iter().flatten().collect();
    reasons.dedup();
    if !reasons.is_empty() {
        text += &format!(" Reason: {}", one_line(&reasons.join("; ")));
    }
    if let Some(reference) = entry.text("reference") {
        let stop = if text.ends_with(['.', '!', '?', '。']) { "" } else { "." };
        text += &format!("{stop} Reference: {}", one_line(&reference));
    }
    text
}

/// The file with each record's paragraph, if it has one, below the record's own text.
pub fn append(records: &[&Record], bytes: Vec<u8>, paragraphs: &[Option<String>]) -> Result<Vec<u8>> {
    if paragraphs.iter().all(Option::is_none) {
        return Ok(bytes);
    }
    let place = &records[0].place;
    let text = Text::of(&place.path, &bytes)?;
    let appended = match paragraphs {
        [Some(paragraph)] if place.dialect != Dialect::Log => text.append(&format!("{paragraph}\n"))?,
        _ => {
            let log = log::parse_verbatim(&bytes);
            let ends = store::indexes_in(&log, records)?.into_iter().map(|index| log.entries[index].bytes.end);
            let insertions =
                ends.zip(paragraphs).filter_map(|(end, text)| Some((end..end, format!("\n\n{}", text.as_ref()?))));
            text.splice(insertions.collect())?
        }
    };

    let ((old, old_count), (new, new_count)) = (read(records, &bytes)?, read(records, &appended)?);
    let values = |entry: &Observation| -> Vec<_> { entry.fields.0.iter().map(|field| field.value.clone()).collect() };
    for ((old, new), paragraph) in old.iter().zip(&new).zip(paragraphs) {
        let is_in_body = paragraph.as_ref().is_none_or(|paragraph| new.body.text.contains(paragraph));
        ensure!(
            is_in_body && old_count == new_count && values(old) == values(new),
            "its earlier decision cannot be added to its text; edit it by hand"
        );
    }
    Ok(appended)
}
