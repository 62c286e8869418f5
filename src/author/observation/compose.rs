//! The text of a new observation in each dialect, and the pieces that edits share with it.

use std::fmt::Write;

use jiff::civil::Date;
use unicode_normalization::UnicodeNormalization;

use super::New;
use crate::author::one_line;
use crate::formats::header::{is_printable, with_line_feeds};
use crate::formats::numbered;
use crate::formats::observation::{Dialect, MAX_TITLE_LENGTH, padded, rule};

/// An observation with everything but its number.
pub struct Draft<'a> {
    pub new: &'a New,
    /// The one in `new`, or its start if that is too long for the dialect.
    pub title: String,
    pub kind: Option<String>,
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
        let (title, kind, New { area, proposes_skill, session_context, .. }) = (&self.title, &self.kind, self.new);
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
            ("reference", self.reference().as_deref().map(quoted)),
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
        let (title, kind, New { area, proposes_skill, session_context, .. }) = (&self.title, &self.kind, self.new);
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
            ("Reference file", self.reference().unwrap_or_default()),
        ];
        let given = fields.iter().filter(|(_, value)| !value.trim().is_empty());
        let lines: String = given.map(|(label, value)| format!("**{label}:** {}\n", one_line(value))).collect();
        format!("### Observation {number}: {}\n\n{lines}{}", title.trim(), self.body())
    }

    fn reference(&self) -> Option<String> {
        self.new.rule.as_deref().map(|name| rule::name_in(None, name))
    }

    /// With the blank line above it. It opens with the whole of a title that was cut.
    fn body(&self) -> String {
        let is_cut = self.title != self.new.title;
        let title = if is_cut { format!("\n**Full title:** {}\n", one_line(&self.new.title)) } else { String::new() };
        let body = with_line_feeds(self.new.body.trim_end());
        if body.is_empty() { title } else { format!("{title}\n{}\n", body.trim_start_matches('\n')) }
    }
}

/// A title that task-observer accepts: this one, or its first words and an ellipsis.
pub fn short_title(title: &str) -> String {
    shortened(title, MAX_TITLE_LENGTH)
}

/// The text, or if it is longer than this, its first words and an ellipsis.
pub fn shortened(text: &str, max_chars: usize) -> String {
    if text.chars().count() <= max_chars {
        return text.into();
    }
    let start: String = text.trim_start().chars().take(max_chars - 1).collect();
    // Text without spaces, such as Chinese or a long address, is cut where the room ends.
    let words = start.rsplit_once(' ').map(|(words, _)| words).filter(|words| words.len() > start.len() / 2);
    format!("{}…", words.unwrap_or(&start).trim_end())
}

/// Letters and digits of any script, so that no title can name a folder.
fn slug(title: &str) -> String {
    const MAX_BYTES: usize = 60;
    let title = title.nfc().collect::<String>().to_lowercase().replace(['\'', '’'], "");
    let words: Vec<&str> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = words.join("-");
    let cut = &slug[..slug.floor_char_boundary(MAX_BYTES)];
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
    let mut quoted = String::from('"');
    for c in text.chars() {
        let character = &*c.encode_utf8(&mut [0; 4]).to_owned();
        let _ = match c {
            '"' | '\\' => write!(quoted, "\\{c}"),
            '\n' => write!(quoted, "\\n"),
            _ if is_printable(character) => write!(quoted, "{c}"),
            _ => write!(quoted, "\\u{:04X}", u32::from(c)),
        };
    }
    quoted + "\""
}

/// The schema wants a string, which a bare date is not to a YAML 1.1 parser.
pub fn header_date(dialect: Dialect, date: Date) -> String {
    if dialect == Dialect::Schema { format!("\"{date}\"") } else { date.to_string() }
}
