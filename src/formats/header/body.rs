//! What observations and skills share: a text cut into lines, with a body below its fields.

use crate::formats::markdown::Line;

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
