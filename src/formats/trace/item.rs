//! List items and `Name: value` pairs, of which envelope, body, contract and footer are all made.

use crate::formats::Span;
use crate::formats::markdown::Line;

/// A line that is not blank, taken apart.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    /// The characters of white space in front. Only their order matters, so a tab counts as two.
    pub indent: usize,
    pub bullet: Option<char>,
    /// What follows the bullet, trimmed.
    pub text: &'a str,
    line: u32,
    /// The byte of the file at which `text` ends.
    end: usize,
}

/// A named value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub value: String,
    /// Where the value stands.
    pub span: Span,
}

impl<'a> Item<'a> {
    pub fn of(line: &Line<'a>) -> Option<Self> {
        let whole = line.text.trim_end();
        let text = whole.trim_start();
        let first = text.chars().next()?;
        let indent = whole[..whole.len() - text.len()].chars().map(|c| if c == '\t' { 2 } else { 1 }).sum();
        let listed = text.strip_prefix(['-', '*', '+']).filter(|rest| rest.starts_with(char::is_whitespace));
        Some(Self {
            indent,
            bullet: listed.map(|_| first),
            text: listed.map_or(text, str::trim_start),
            line: line.number,
            end: line.start + whole.len(),
        })
    }

    /// The item as `Name: value` or `**Name:** value`, unless it is a sentence that has a colon.
    pub fn field(&self) -> Option<Field> {
        let (name, rest) = self.text.split_once(':')?;
        let (name, rest) = match name.strip_prefix("**") {
            Some(bold) => match bold.strip_suffix("**") {
                Some(name) => (name, rest),
                None => (bold, rest.strip_prefix("**")?),
            },
            None => (name, rest),
        };
        let name = name.trim();
        // `Value:abc` occurs in sealed files, while `https://…`, `C:\…` and `12:30` name nothing.
        let spaced = rest.is_empty() || rest.starts_with(char::is_whitespace);
        let tight = name.starts_with(char::is_uppercase) && !rest.starts_with(['/', '\\', ':']);
        (is_name(name) && (spaced || tight)).then(|| self.named(name, rest.trim_start()))
    }

    /// A field whose value is `value`, the end of this item.
    pub fn named(&self, name: &str, value: &str) -> Field {
        let span = Span { line: self.line, bytes: self.end - value.len()..self.end };
        Field { name: name.into(), value: value.into(), span }
    }
}

impl Field {
    /// Adds a further line to the value.
    pub(super) fn extend(&mut self, separator: char, text: &str, line: &Line<'_>) {
        if !self.value.is_empty() {
            self.value.push(separator);
        }
        self.value.push_str(text);
        self.span.bytes.end = line.start + line.text.trim_end().len();
    }
}

fn is_name(text: &str) -> bool {
    const MAX_LENGTH: usize = 80;
    const MAX_WORDS: usize = 8;
    text.len() <= MAX_LENGTH
        && text.starts_with(char::is_alphanumeric)
        && text.chars().all(|c| c.is_alphanumeric() || " -_/+&'()".contains(c))
        && text.split_whitespace().count() <= MAX_WORDS
}
