//! What observations and skills share: a text cut into lines, with a body below its fields.

use crate::formats::Problem;
use crate::formats::markdown::{self, Line};

/// Lines cost some fifty bytes each, which a file of nothing but line breaks would multiply.
pub const MOST_LINES: usize = 500_000;
const MOST_PROBLEMS: usize = 100;

/// The first [`MOST_LINES`] lines of a text.
pub fn first_lines(text: &str) -> Vec<Line<'_>> {
    if text.len() <= MOST_LINES {
        return markdown::lines(text);
    }
    let bytes = text.as_bytes();
    let mut ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    markdown::lines(ends.nth(MOST_LINES - 1).map_or(text, |last| &text[..=last]))
}

/// The text below a record's fields.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// With LF line endings, and without the blank lines around it.
    pub text: String,
    pub line: u32,
}

impl Body {
    /// The body that runs from the line at `index` to the end of `text`, and the lines above it.
    pub fn below<'a, 'b>(index: usize, lines: &'b [Line<'a>], text: &str) -> (Self, &'b [Line<'a>]) {
        let blank = lines[index..].iter().take_while(|line| line.text.trim().is_empty()).count();
        let above = &lines[..index + blank];
        let (start, line) = match (above.last(), lines.first()) {
            (Some(last), _) => (last.end, last.number + 1),
            (None, first) => first.map_or((0, 1), |first| (first.start, first.number)),
        };
        (Self { text: with_line_feeds(text[start..].trim_end()).into_owned(), line }, above)
    }
}

pub fn with_line_feeds(text: &str) -> std::borrow::Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// Puts a file's problems in order of line, and sums up those past the first hundred in one.
pub fn cap_problems(problems: &mut Vec<Problem>) {
    problems.sort_by_key(|problem| problem.line);
    let rest = problems.split_off(problems.len().min(MOST_PROBLEMS));
    if let Some(worst) = rest.iter().map(|problem| problem.severity).min() {
        let message = format!("{} more problems from here on are not listed", rest.len());
        problems.push(Problem::new(worst, rest[0].line, "too-many-problems", message));
    }
}
