//! Markdown as lines. The formats here are line-based, and CommonMark would misread them: it turns
//! text above a `---` into a heading.

use super::Span;

/// A larger markdown file is not read.
pub const MAX_BYTES: u64 = 16 << 20;
/// A line costs forty bytes, which a file of nothing but line breaks would multiply.
pub const MAX_LINES: usize = 500_000;

/// One line of a text.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// Counted from 1.
    pub number: u32,
    /// Without its line ending.
    pub text: &'a str,
    /// The byte at which the line starts.
    pub start: usize,
    /// The byte at which the next line starts.
    pub end: usize,
    /// The line is inside a code fence, or is one of the fence's own two lines.
    pub fenced: bool,
}

impl<'a> Line<'a> {
    /// The line without its ending.
    pub fn span(&self) -> Span {
        Span { line: self.number, bytes: self.start..self.start + self.text.len() }
    }

    /// The level and text of a `#` heading outside code fences.
    pub fn heading(&self) -> Option<(usize, &'a str)> {
        let text = self.text.trim_start_matches(' ');
        if self.fenced || self.text.len() - text.len() > 3 {
            return None;
        }
        let rest = text.trim_start_matches('#');
        let level = text.len() - rest.len();
        if !(1..=6).contains(&level) || !rest.starts_with([' ', '\t', '\u{a0}']) {
            return None;
        }
        // `## Triage ##` closes with as many marks as it opens with; `C#` does not.
        let unclosed = rest.trim_end().strip_suffix(&text[..level]).filter(|before| before.ends_with(' '));
        Some((level, unclosed.unwrap_or(rest).trim()))
    }
}

/// The first [`MAX_LINES`] lines, split at LF, CRLF and a lone CR. A fence that is never closed is
/// taken for text, so that one stray fence does not hide every record below it.
pub fn lines(text: &str) -> Vec<Line<'_>> {
    let bytes = text.as_bytes();
    let mut lines: Vec<Line<'_>> = Vec::new();
    let mut open: Option<(usize, Fence)> = None;
    let mut start = 0;
    while start < bytes.len() && lines.len() < MAX_LINES {
        let stop = memchr::memchr2(b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |at| start + at);
        let end = if bytes[stop..].starts_with(b"\r\n") { stop + 2 } else { bytes.len().min(stop + 1) };
        let line = &text[start..stop];
        lines.push(Line { number: lines.len() as u32 + 1, text: line, start, end, fenced: false });
        match (open, Fence::of(line)) {
            (None, Some(fence)) => open = Some((lines.len() - 1, fence)),
            (Some((first, opening)), Some(fence)) if fence.closes(opening) => {
                lines[first..].iter_mut().for_each(|line| line.fenced = true);
                open = None;
            }
            _ => {}
        }
        start = end;
    }
    lines
}

#[derive(Clone, Copy)]
struct Fence {
    mark: char,
    length: usize,
    bare: bool,
}

impl Fence {
    fn of(line: &str) -> Option<Self> {
        let line = line.trim_ascii_start();
        let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = line.trim_start_matches(mark);
        let length = line.len() - info.len();
        let inline_code = mark == '`' && info.contains('`');
        (length >= 3 && !inline_code).then(|| Self { mark, length, bare: info.trim().is_empty() })
    }

    fn closes(self, opening: Self) -> bool {
        self.bare && self.mark == opening.mark && self.length >= opening.length
    }
}

#[cfg(test)]
mod tests {
    use super::lines;

    fn headings(text: &str) -> Vec<(u32, &str)> {
        lines(text).iter().filter_map(|line| Some((line.number, line.heading()?.1))).collect()
    }

    #[test]
    fn every_line_ending_counts() {
        assert_eq!(headings("# a\r\n# b\r# c\n# d"), [(1, "a"), (2, "b"), (3, "c"), (4, "d")]);
    }

    #[test]
    fn closing_marks_are_no_part_of_a_heading() {
        assert_eq!(headings("## Triage ##\n# In C#"), [(1, "Triage"), (2, "In C#")]);
    }

    #[test]
    fn fences_hide_headings_only_when_closed() {
        assert_eq!(headings("````md\n```\n# a\n```\n````\n# b\n"), [(6, "b")]);
        assert_eq!(headings("```\n# a\n"), [(2, "a")]);
    }
}
