//! What a tool says: text that is capped in size, and notes about it.

use std::io::{self, Write};

use super::worded;
use crate::render::{Format, MaskCount, Style, plain};
use crate::service;

/// About 8,000 tokens. Claude Code warns its user about a result of more than 10,000.
pub const MAX_BYTES: usize = 30_000;

/// Takes any amount of text, and keeps only what can be sent.
#[derive(Default)]
pub struct Answer {
    /// One byte more than can be sent shows that some were left out.
    bytes: Vec<u8>,
    notes: Vec<String>,
    /// How many different secrets the service has masked for it.
    pub secrets: usize,
}

impl Answer {
    /// An answer with no text yet, for what the service has given.
    pub fn to<T>(given: &service::Answer<T>) -> Self {
        Self { bytes: Vec::new(), notes: given.notes.iter().map(worded).collect(), secrets: given.secrets() }
    }

    /// Drops the text, and keeps the notes.
    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn is_cut(&self) -> bool {
        self.bytes.len() > MAX_BYTES
    }

    /// Writes a text whose end matters as much as its start, so that it is the middle that does not fit.
    pub fn write_both_ends(&mut self, text: &str, advice: &str) -> io::Result<()> {
        const EACH_END: usize = MAX_BYTES / 2 - 50;
        if text.len() <= MAX_BYTES {
            return self.write_all(text.as_bytes());
        }
        let (head, tail) = (text.floor_char_boundary(EACH_END), text.ceil_char_boundary(text.len() - EACH_END));
        self.note(format!("[Cut: the answer is truncated in the middle, to {MAX_BYTES} bytes. {advice}]"));
        write!(self, "{}\n[… {} bytes left out …]\n{}", &text[..head], tail - head, &text[tail..])
    }

    /// If the text is cut, says so, with this advice.
    pub fn advising(mut self, advice: &str) -> Self {
        if self.is_cut() {
            self.note(format!("[Cut: the answer is truncated at {MAX_BYTES} bytes. {advice}]"));
        }
        self
    }

    /// The text and the notes apart, so that rows stay readable as JSON.
    pub fn into_blocks(self) -> impl Iterator<Item = String> {
        let text = String::from_utf8_lossy(&self.bytes);
        let kept = &text[..text.floor_char_boundary(MAX_BYTES)];
        // End on a whole line, unless that would give up most of the room.
        let line_end = kept.rfind('\n').filter(|&end| self.is_cut() && end > MAX_BYTES / 2);
        let blocks = [kept[..line_end.unwrap_or(kept.len())].to_owned(), shortened(&self.notes.join("\n"))];
        let mut masks = MaskCount { secrets: self.secrets, shown: 0 };
        blocks.iter().for_each(|block| masks.see(block.as_bytes()));
        let notice = masks.notice("starting the server with --no-redact").map(|notice| format!("[{notice}]"));
        blocks.into_iter().chain(notice).filter(|block| !block.is_empty())
    }
}

impl Write for Answer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.extend(bytes.iter().take(MAX_BYTES + 1 - self.bytes.len()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// No colour, and no width to fit.
pub fn style(format: Format) -> Style {
    Style { format, ..Style::default() }
}

/// A message can quote any input, of any size. Its advice is at its end, so the middle is what goes.
pub fn shortened(message: &str) -> String {
    const EACH_END: usize = 2_000;
    let message = plain(message);
    if message.len() <= 2 * EACH_END {
        return message.into_owned();
    }
    let (head, tail) = (message.floor_char_boundary(EACH_END), message.ceil_char_boundary(message.len() - EACH_END));
    format!("{} [cut] {}", &message[..head], &message[tail..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocks(text: &str) -> Vec<String> {
        let mut answer = Answer::default();
        answer.write_all(text.as_bytes()).unwrap();
        answer.advising("Less.").into_blocks().collect()
    }

    #[test]
    fn text_that_just_fits_is_whole() {
        let text = "x".repeat(MAX_BYTES);
        assert_eq!(blocks(&text), [text]);
    }

    #[test]
    fn text_is_cut_between_lines_or_else_characters() {
        let (lines, line) = (blocks(&"sixsix\n".repeat(MAX_BYTES)), blocks(&format!("x{}", "界".repeat(MAX_BYTES))));
        assert!(lines[0].ends_with("\nsixsix") && line[0].ends_with('界'));
        assert!(lines[1].starts_with("[Cut") && line[1].ends_with("Less.]"));
    }

    #[test]
    fn a_message_holds_no_controls() {
        assert_eq!(shortened("no `a\u{9b}\u{202e}`"), "no `a\u{fffd}\u{fffd}`");
    }

    #[test]
    fn a_long_message_keeps_both_ends() {
        let message = shortened(&format!("no column {}; try another", "界".repeat(9_000)));
        assert!(message.starts_with("no column") && message.ends_with("try another") && message.len() < 4_100);
    }
}
