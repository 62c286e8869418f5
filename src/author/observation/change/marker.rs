//! The value of a `**Status:**` label: `ACTIONED (2026-07-20) — reason`.

use jiff::civil::Date;

use crate::formats::observation::{Marker, Observation, Status};

pub fn new(status: Status, today: Date, reason: Option<&str>) -> String {
    let word = status.name().to_uppercase();
    match reason {
        _ if !status.is_resolved() => word,
        Some(reason) => format!("{word} ({today}) — {}", reason.trim()),
        None => format!("{word} ({today})"),
    }
}

/// A resolved entry's marker with another reason, and all before the reason as it was written.
pub fn with_reason(entry: &Observation, reason: &str) -> String {
    let (old, reason) = (entry.text("status").unwrap_or_default(), reason.trim());
    let Some(marker) = Marker::of(&old).filter(|marker| !marker.note.is_empty()) else {
        return format!("{} — {reason}", old.trim_end_matches([' ', '—', '–', '-', ':']));
    };
    match entry.remarked {
        // The date of closing stood at the end of the old reason.
        Some(closed) if marker.aside.is_empty() => new(marker.status, closed, Some(reason)),
        _ => format!("{}{reason}", old.strip_suffix(marker.note).unwrap_or(&old)),
    }
}

/// What an unresolved entry's marker says besides its status, as in `OPEN — seen twice`. A new decision
/// replaces the reason for an old one, but this is no reason, so it moves to a field of its own.
pub fn note_to_keep(entry: &Observation) -> Option<String> {
    let old = entry.text("status").filter(|_| !entry.status.is_resolved())?;
    let words = old.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    if words.count() < 2 {
        return None;
    }
    let note = Marker::of(&old).filter(|marker| marker.aside.is_empty()).map(|marker| marker.note);
    Some(note.unwrap_or(&old).into())
}
