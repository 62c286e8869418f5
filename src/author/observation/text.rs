//! A file's text, to be changed and written back in the file's own encoding and line endings.

use std::ops::Range;

use anyhow::{Context, Result, bail};

use crate::author::line_ending;
use crate::formats::decode::{Decoded, decode};
use crate::formats::header::with_line_feeds;
use crate::formats::markdown::Line;

/// New text in place of a range of bytes. Its line feeds become the file's line endings.
pub type Splice = (Range<usize>, String);

pub struct Text<'a>(Decoded<'a>);

impl<'a> Text<'a> {
    /// Refuses a file that does not decode, since writing it back would damage it.
    pub fn of(path: &str, bytes: &'a [u8]) -> Result<Self> {
        let decoded = decode(bytes);
        decoded.ensure_valid(path)?;
        Ok(Self(decoded))
    }

    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// The file with these changes. Insertions at one place keep their order.
    pub fn splice(&self, mut splices: Vec<Splice>) -> Result<Vec<u8>> {
        let text = self.as_str();
        splices.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut spliced, mut copied) = (String::with_capacity(text.len()), 0);
        for (range, new) in splices {
            spliced += text.get(copied..range.start).context("two of its fields overlap; edit it by hand")?;
            spliced += &new.replace('\n', line_ending(text, range.end));
            copied = range.end;
        }
        spliced += &text[copied..];
        self.0.encode(&spliced).context("its encoding cannot hold the new text")
    }

    /// The file with a block added at its end, below a blank line.
    pub fn append(&self, block: &str) -> Result<Vec<u8>> {
        let text = self.as_str();
        let endings = with_line_feeds(&text[text.trim_end().len()..]).matches('\n').count();
        let gap = if text.is_empty() { 0 } else { 2usize.saturating_sub(endings) };
        self.splice(vec![(text.len()..text.len(), format!("{}{block}", "\n".repeat(gap)))])
    }
}

/// In a half-merged file, nobody can tell which side's fields count. `=======` alone may underline a heading.
pub fn ensure_no_conflict(lines: &[Line<'_>]) -> Result<()> {
    let is_marker = |line: &&Line<'_>| {
        let rest = ["<<<<<<<", "|||||||", ">>>>>>>"].iter().find_map(|marker| line.text.strip_prefix(marker));
        !line.fenced && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    match lines.iter().find(is_marker) {
        Some(line) => bail!("line {} marks a merge conflict; resolve that first", line.number),
        None => Ok(()),
    }
}
