//! A record of a pattern log: an envelope of `timestamp`, `category` and `data`, or any flat object.

mod checksum;
mod session;
mod shape;
mod words;

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::jsonl::{Json, Time};
use super::{Problem, quote};
pub use checksum::{checksum, stringify};
pub use session::{Counts, SessionRecord, SessionSource};
pub use shape::{CATEGORIES, faults};
pub use words::{search_text, title};

#[derive(Debug)]
pub struct Pattern<'a> {
    pub category: Cow<'a, str>,
    pub time: Option<Time>,
    pub session_id: Option<Cow<'a, str>>,
    /// The envelope's payload, or the whole of a flat record.
    pub data: Json<'a>,
    /// Whether `_checksum` is right, if there is one.
    pub intact: Option<bool>,
}

/// Reads one record. `file_category` is what [`file_category`] makes of its file's name.
pub fn parse<'a>(record: Json<'a>, file_category: &'a str, line: u32, problems: &mut Vec<Problem>) -> Pattern<'a> {
    let [timestamp, category, data, declared, ts, detected_at, camel, snake, bare] = record.pick([
        "timestamp",
        "category",
        "data",
        "_checksum",
        "ts",
        "detectedAt",
        "sessionId",
        "session_id",
        "session",
    ]);
    let written = timestamp.or(ts).or(detected_at);
    let mut pattern = Pattern {
        category: file_category.into(),
        time: Time::read(written),
        session_id: camel.or(snake).or(bare).id(),
        data: record,
        intact: None,
    };
    if written.exists() && pattern.time.is_none() {
        let message = format!("the time {} is neither ISO 8601 nor milliseconds since 1970", quote(written.raw()));
        problems.push(Problem::warning(line, "bad-time", message).hint("write it as \"2026-03-02T09:30:00Z\""));
    }
    // `data` alone does not make an envelope: the tool tracker's flat lines have that key.
    if timestamp.number().is_some() && category.is_string() && data.is_object() {
        pattern.open_envelope(category, data, declared);
        pattern.respell_category(line, problems);
        pattern.check_envelope(line, problems);
    } else if category.is_string() && data.exists() && !is_user_feedback(record, file_category) {
        let cause = if data.is_object() { "`timestamp` is not a number" } else { "`data` is not an object" };
        let message = format!("{cause}, so the line is no envelope and was read as a flat record");
        problems.push(Problem::warning(line, "bad-envelope", message));
    }
    pattern
}

/// A person's feedback is flat by design, whatever other keys they gave it.
fn is_user_feedback(record: Json<'_>, file_category: &str) -> bool {
    file_category == "feedback" && record.get("skillName").exists()
}

impl<'a> Pattern<'a> {
    fn open_envelope(&mut self, category: Json<'a>, data: Json<'a>, declared: Json<'a>) {
        self.data = data;
        if let Some(category) = category.name() {
            self.category = category;
        }
        // Most payloads name no session, and a search for the word is quicker than a look at each key.
        if data.raw().contains("\"session") {
            let [camel, snake, bare] = data.pick(["sessionId", "session_id", "session"]);
            self.session_id = camel.or(snake).or(bare).id().or(self.session_id.take());
        }
        self.intact = declared.text().map(|declared| checksum::verify(data, &declared));
    }

    /// `Sessions` or `sessions.` would otherwise be missing from its tables without a word.
    fn respell_category(&mut self, line: u32, problems: &mut Vec<Problem>) {
        if self.category.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') {
            return;
        }
        let folded = self.category.nfkc().collect::<String>().to_lowercase();
        let folded = folded.trim_matches(|c: char| c.is_whitespace() || c == '.');
        if let Some(known) = CATEGORIES.into_iter().find(|known| *known == folded) {
            let message = format!("the category {} was read as `{known}`", quote(&self.category));
            problems.push(Problem::warning(line, "category-spelling", message).hint(format!("write `{known}`")));
            self.category = known.into();
        }
    }

    fn check_envelope(&self, line: u32, problems: &mut Vec<Problem>) {
        if self.intact == Some(false) {
            problems.push(self.mismatch(line));
        }
        if self.category == "sessions" {
            let faults = shape::session_faults(self.data).into_iter();
            problems.extend(faults.map(|fault| Problem::error(line, "session-field", fault)));
        }
    }

    fn mismatch(&self, line: u32) -> Problem {
        // Their own writer consumes and expires events in place, and leaves the old checksum.
        if self.category == "events" && matches!(self.data.get("status").tag(), "consumed" | "expired") {
            let message = "`_checksum` does not match `data`, as is usual once an event is consumed or has expired";
            return Problem::warning(line, "checksum-mismatch", message);
        }
        Problem::error(
            line,
            "checksum-mismatch",
            "`_checksum` does not match `data`, which changed after it was written",
        )
        .hint("restore the line, or delete its `_checksum` if the change was meant")
    }
}

/// The category of a file's flat records: its stem without a date.
pub fn file_category(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem).trim_start_matches('.');
    let is_date = |text: &str| text.parse::<jiff::civil::Date>().is_ok();
    let undated = ["2026-03-02".len(), "20260302".len()].into_iter().find_map(|length| {
        let (rest, date) = stem.split_at_checked(stem.len().checked_sub(length)?)?;
        rest.strip_suffix(['-', '_', '.']).filter(|rest| !rest.is_empty() && is_date(date))
    });
    undated.unwrap_or(if stem.is_empty() { name } else { stem })
}

#[cfg(test)]
mod tests;
