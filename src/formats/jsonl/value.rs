//! A view of JSON text that `serde_json` has already checked. Looking into it builds nothing, skips
//! long strings at the speed of `memchr`, and cannot fail: a value that is missing or of another type
//! is just `None`. Unlike `serde_json::Value`, it takes the unpaired surrogates that JavaScript writes.

use std::borrow::Cow;

use serde::de::IgnoredAny;

/// A JSON value as it is written, or by default a missing one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str::<IgnoredAny>(text).map(|_| Self(text.trim_ascii()))
    }

    /// Text that is known to be JSON. Any other gives wrong answers, but no panic.
    pub fn checked(text: &'a str) -> Self {
        Self(text)
    }

    pub fn raw(self) -> &'a str {
        self.0
    }

    /// Neither missing nor null.
    pub fn exists(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn bool(self) -> Option<bool> {
        self.0.parse().ok()
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn number(self) -> Option<f64> {
        self.0.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// A number that is not negative, also when it was put in quotes.
    pub fn amount(self) -> Option<f64> {
        // Beyond this a float is no exact integer, and sums of such numbers would overflow.
        const LIMIT: f64 = 1e14;
        Self(self.0.trim_matches('"')).number().filter(|number| (0.0..=LIMIT).contains(number))
    }

    pub fn count(self) -> Option<i64> {
        self.amount().map(|amount| amount as i64)
    }

    /// A string's text, with U+FFFD for each unpaired surrogate.
    pub fn text(self) -> Option<Cow<'a, str>> {
        let inside = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if memchr::memchr(b'\\', inside.as_bytes()).is_none() {
            return Some(inside.into());
        }
        serde_json::from_str(self.0).or_else(|_| serde_json::from_str(&replace_surrogates(self.0))).map(Cow::Owned).ok()
    }

    /// A string's text, or any other value as JSON.
    pub fn text_or_raw(self) -> Cow<'a, str> {
        self.text().unwrap_or_else(|| replace_surrogates(self.raw()))
    }

    /// A string's text, unless it is blank.
    pub fn name(self) -> Option<Cow<'a, str>> {
        self.text().filter(|text| !text.trim().is_empty())
    }

    /// A name that is short enough to be repeated in many rows.
    pub fn id(self) -> Option<Cow<'a, str>> {
        self.name().filter(|name| name.len() <= 512)
    }

    /// A string as it is written, for comparing with a keyword; empty for any other value.
    pub fn tag(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    pub fn get(self, key: &str) -> Self {
        self.pick([key])[0]
    }

    /// Several members in one pass. Of a repeated key the last counts, as in JavaScript.
    pub fn pick<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let mut values = [Self::default(); N];
        for (key, value) in self.members() {
            if let Some(index) = keys.iter().position(|wanted| *wanted == key) {
                values[index] = value;
            }
        }
        values
    }

    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let mut tokens = Tokens(self.0.strip_prefix('{').unwrap_or_default());
        std::iter::from_fn(move || Some((tokens.value()?.text()?, tokens.value()?)))
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        let mut tokens = Tokens(self.0.strip_prefix('[').unwrap_or_default());
        std::iter::from_fn(move || tokens.value())
    }

    /// An array's items, or else the value itself.
    pub fn one_or_many(self) -> impl Iterator<Item = Self> {
        self.items().chain((self.exists() && !self.is_array()).then_some(self))
    }

    pub fn tokens(self) -> Tokens<'a> {
        Tokens(self.0)
    }

    pub fn deeper_than(self, levels: usize) -> bool {
        // Most brackets are those of code in a string. One that opens a level above the last has a key after it, or
        // stands where a value can. Counting those spares going through the strings.
        let bytes = self.0.as_bytes();
        let may_open = |&at: &usize| match bytes[at] {
            b'{' => bytes[at + 1..].trim_ascii_start().starts_with(b"\""),
            _ => matches!(bytes[..at].trim_ascii_end().last(), None | Some(b':' | b',' | b'[')),
        };
        if bytes.len() <= 2 * levels
            || memchr::memchr2_iter(b'{', b'[', bytes).filter(may_open).take(levels).count() < levels
        {
            return false;
        }
        let mut depth = 0_usize;
        self.tokens().any(|token| {
            match token.0 {
                "{" | "[" => depth += 1,
                "}" | "]" => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth > levels
        })
    }
}

/// The brackets, strings and other scalars of some JSON, without its commas and colons.
pub struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = Json<'a>;

    fn next(&mut self) -> Option<Json<'a>> {
        let bytes = self.skip_separators();
        let length = match bytes.first()? {
            b'"' => string_end(bytes, 0),
            b'{' | b'[' | b'}' | b']' => 1,
            _ => bytes.iter().position(|byte| matches!(byte, b',' | b'}' | b']' | ..=b' ')).unwrap_or(bytes.len()),
        };
        Some(self.take_bytes(length))
    }
}

impl<'a> Tokens<'a> {
    /// Whether the string that was just given is a key.
    pub fn after_key(&self) -> bool {
        self.0.trim_ascii_start().starts_with(':')
    }

    /// The next value whole. `None` at the end of the object or array.
    fn value(&mut self) -> Option<Json<'a>> {
        let bytes = self.skip_separators();
        match bytes.first()? {
            b'}' | b']' => None,
            b'{' | b'[' => Some(self.take_bytes(container_end(bytes))),
            _ => self.next(),
        }
    }

    fn skip_separators(&mut self) -> &'a [u8] {
        let skipped = self.0.bytes().take_while(|byte| matches!(byte, b',' | b':' | ..=b' ')).count();
        self.0 = &self.0[skipped..];
        self.0.as_bytes()
    }

    fn take_bytes(&mut self, length: usize) -> Json<'a> {
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        Json(taken)
    }
}

fn container_end(bytes: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(byte) = bytes.get(at) {
        at = if *byte == b'"' { string_end(bytes, at) } else { at + 1 };
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => break,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    at
}

/// The index after the quote that closes the string opened at `start`.
fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(found) = memchr::memchr(b'"', &bytes[at..]) {
        let backslashes = bytes[at..at + found].iter().rev().take_while(|byte| **byte == b'\\').count();
        at += found + 1;
        if backslashes % 2 == 0 {
            return at;
        }
    }
    bytes.len()
}

/// JSON text with `\ufffd` for each unpaired surrogate, of which SQLite would make invalid UTF-8.
pub fn replace_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut replaced = Cow::Borrowed(json);
    let mut at = 0;
    while let Some(found) = json.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        at += match unit(at) {
            Some(0xd800..0xdc00) if matches!(unit(at + 6), Some(0xdc00..0xe000)) => 12,
            Some(0xd800..0xe000) => {
                replaced.to_mut().replace_range(at..at + 6, "\\ufffd");
                6
            }
            _ => 2,
        };
    }
    replaced
}
