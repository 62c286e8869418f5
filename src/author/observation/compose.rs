//! The text of a new observation in each dialect, and the pieces that edits share with it.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;
use unicode_normalization::UnicodeNormalization;

use super::New;
use crate::author::one_line;
use crate::formats::decode::{Decoded, decode};
use crate::formats::header::{is_printable, with_line_feeds};
use crate::formats::numbered;
use crate::formats::observation::{Dialect, padded};

/// An observation with everything but its number.
pub struct Draft<'a> {
    pub new: &'a New,
    pub paths: Vec<String>,
    /// The Schema dialect has only paths.
    pub skills: Vec<String>,
    pub siblings_checked: String,
    pub date: Date,
}

impl Draft<'_> {
    pub fn file_name(&self, number: u32) -> String {
        format!("{}-{}.md", padded(number), slug(&self.new.title))
    }

    pub fn note(&self, dialect: Dialect, number: u32) -> String {
        let New { title, area, proposes_skill, session_context, kind, .. } = self.new;
        let is_schema = dialect == Dialect::Schema;
        let list =
            |items: &[String]| format!("[{}]", items.iter().map(|item| quoted(item)).collect::<Vec<_>>().join(", "));
        let fields = [
            ("id", Some(if is_schema { quoted(&padded(number)) } else { number.to_string() })),
            ("title", Some(quoted(title))),
            ("status", Some("open".into())),
            ("type", kind.clone()),
            ("skill", (!is_schema).then(|| list(&self.skills))),
            (if is_schema { "target" } else { "target_file" }, Some(list(&self.paths))),
            ("proposes_skill", (!proposes_skill.is_empty()).then(|| list(proposes_skill))),
            ("siblings_checked", Some(quoted(&self.siblings_checked))),
            ("area", Some(quoted(area))),
            ("date", Some(header_date(dialect, self.date))),
            ("session_context", session_context.as_deref().map(quoted)),
        ];
        let header: String =
            fields.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}\n", value?))).collect();
        let body = self.body();
        // One blank line more keeps a body that opens with a header of its own from merging with ours.
        let gap = if body.trim_start().starts_with(['-', '—', '–', '\u{feff}']) && !body.trim_start().starts_with("- ")
        {
            "\n"
        } else {
            ""
        };
        format!("---\n{header}---\n{gap}{body}")
    }

    pub fn log_entry(&self, number: u32) -> String {
        let New { title, area, proposes_skill, session_context, kind, .. } = self.new;
        let proposals = proposes_skill.iter().map(|name| format!("New skill candidate: {name}"));
        let fields = [
            ("Status", "OPEN".into()),
            ("Date", self.date.to_string()),
            ("Session context", session_context.clone().unwrap_or_default()),
            ("Skill", self.skills.iter().cloned().chain(proposals).collect::<Vec<_>>().join("; ")),
            ("Target file", self.paths.iter().map(|path| format!("`{path}`")).collect::<Vec<_>>().join(", ")),
            ("Type", kind.clone().unwrap_or_default()),
            ("Phase/Area", area.clone()),
            ("Siblings checked", self.siblings_checked.clone()),
        ];
        let given = fields.iter().filter(|(_, value)| !value.trim().is_empty());
        let lines: String = given.map(|(label, value)| format!("**{label}:** {}\n", one_line(value))).collect();
        format!("### Observation {number}: {}\n\n{lines}{}", title.trim(), self.body())
    }

    /// With the blank line above it.
    fn body(&self) -> String {
        let body = with_line_feeds(self.new.body.trim_end());
        if body.is_empty() { String::new() } else { format!("\n{}\n", body.trim_start_matches('\n')) }
    }
}

/// Letters and digits of any script, so that no title can name a folder.
fn slug(title: &str) -> String {
    const MOST_BYTES: usize = 60;
    let title = title.nfc().collect::<String>().to_lowercase().replace(['\'', '’'], "");
    let words: Vec<&str> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = words.join("-");
    let cut = &slug[..slug.floor_char_boundary(MOST_BYTES)];
    let slug =
        if cut.len() < slug.len() { cut.rsplit_once('-').map_or(cut, |(whole_words, _)| whole_words) } else { cut };
    match slug {
        "" => "observation".into(),
        // After the id 2026, `03-02-...` would make the name a date.
        _ if numbered(&format!("2026-{slug}.md")).is_none() => format!("on-{slug}"),
        _ => slug.into(),
    }
}

/// A YAML string that every parser reads back as exactly this text.
pub fn quoted(text: &str) -> String {
    quoted_within(text, |_| true)
}

/// As [`quoted`], with escapes for the characters that a file's encoding cannot hold.
pub fn quoted_within(text: &str, holds: impl Fn(&str) -> bool) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        let character = &*c.encode_utf8(&mut [0; 4]).to_owned();
        let _ = match c {
            '"' | '\\' => write!(quoted, "\\{c}"),
            '\n' => write!(quoted, "\\n"),
            _ if is_printable(character) && holds(character) => write!(quoted, "{c}"),
            ..='\u{ffff}' => write!(quoted, "\\u{:04X}", u32::from(c)),
            _ => write!(quoted, "\\U{:08X}", u32::from(c)),
        };
    }
    quoted + "\""
}

/// The schema wants a string, which a bare date is not to a YAML 1.1 parser.
pub fn header_date(dialect: Dialect, date: Date) -> String {
    if dialect == Dialect::Schema { format!("\"{date}\"") } else { date.to_string() }
}

/// A file's text, to be changed and written back in the file's own encoding and line endings.
pub struct Text<'a>(pub Decoded<'a>);

impl<'a> Text<'a> {
    pub fn of(bytes: &'a [u8]) -> Result<Self> {
        let decoded = decode(bytes);
        let is_faithful = decoded.encode(&decoded.text).is_some_and(|again| again == bytes);
        ensure!(is_faithful, "some of its bytes are not valid text, and would be lost; `obs check` shows where");
        Ok(Self(decoded))
    }

    /// The ending of the line that holds this byte, or of the last line that has one.
    pub fn line_ending(&self, at: usize) -> &'static str {
        let text = &*self.0.text;
        let end = text[at..].find(['\r', '\n']).map(|offset| at + offset).or_else(|| text.rfind(['\r', '\n']));
        match end.map(|end| text.split_at(end)) {
            Some((before, after))
                if after.starts_with("\r\n") || (before.ends_with('\r') && after.starts_with('\n')) =>
            {
                "\r\n"
            }
            Some((_, after)) if after.starts_with('\r') => "\r",
            _ => "\n",
        }
    }

    /// The file with a range replaced by `new`, whose line feeds become the file's line endings.
    pub fn splice(&self, range: std::ops::Range<usize>, new: &str) -> Result<Vec<u8>> {
        let (text, new) = (&*self.0.text, new.replace('\n', self.line_ending(range.end)));
        let spliced = self.0.encode(&[&text[..range.start], &new, &text[range.end..]].concat());
        spliced.context("its encoding, Windows-1252, cannot hold the new text; save it as UTF-8")
    }

    /// The file with a block added at its end, below a blank line.
    pub fn append(&self, block: &str) -> Result<Vec<u8>> {
        let text = &*self.0.text;
        let endings = with_line_feeds(&text[text.trim_end().len()..]).matches('\n').count();
        let gap = if text.is_empty() { 0 } else { 2usize.saturating_sub(endings) };
        self.splice(text.len()..text.len(), &format!("{}{block}", "\n".repeat(gap)))
    }
}
