//! Putting together a record that an agent wrote with raw line breaks inside a string.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::formats::jsonl::Json;

/// The pieces are saved with the reader, and checked again whenever they could be whole.
const MAX_BYTES: usize = 256 << 10;

/// The pieces so far, with the breaks between them escaped. In both methods, `start` is how each record starts, and
/// `None` for an agent that does not break its lines.
#[derive(Default, Serialize, Deserialize)]
pub struct BrokenLines(Option<String>);

impl BrokenLines {
    /// Takes a damaged line for a first piece if it ends too early.
    pub fn note_damaged(&mut self, line: &[u8], start: Option<&str>) {
        let Some(start) = start else { return };
        let text = escaped(line);
        if text.starts_with(start) && Json::parse(&text).is_err_and(|error| error.is_eof()) {
            self.0 = Some(text);
        }
    }

    /// Whether the last line was a piece whose rest may follow.
    pub fn is_waiting(&self) -> bool {
        self.0.is_some()
    }

    /// What to read for this line: itself, the record that it completes, or nothing yet.
    pub fn join<'a>(&mut self, line: &'a [u8], start: Option<&str>) -> Option<Cow<'a, [u8]>> {
        let goes_on = |pieces: &String| {
            pieces.len() < MAX_BYTES
                && start.is_some_and(|start| memchr::memmem::find(line, start.as_bytes()).is_none())
        };
        let Some(mut pieces) = self.0.take().filter(goes_on) else { return Some(line.into()) };
        pieces.extend(["\\n", &escaped(line)]);
        if pieces.ends_with('}') && Json::parse(&pieces).is_ok() {
            return Some(pieces.into_bytes().into());
        }
        self.0 = Some(pieces);
        None
    }
}

fn escaped(line: &[u8]) -> String {
    String::from_utf8_lossy(line).trim_end_matches('\r').replace('\t', "\\t")
}
