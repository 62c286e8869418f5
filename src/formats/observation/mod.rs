//! Observations: one-file records in the Schema and Observer dialects, the entries of a legacy
//! `log.md`, and the side files of a store.
//!
//! Reading forgives all it can, and reports only what it had to guess at or could not read. What
//! each dialect demands is in `checks::observation`.

mod extent;
mod families;
pub mod labelled;
mod labels;
pub mod log;
mod names;
pub mod note;
pub mod rule;
pub mod side;
mod status;
mod targets;
#[cfg(test)]
mod tests;

use std::ops::Range;

use jiff::civil::Date;

pub use labels::Part;
pub use status::{Marker, Status};
pub use targets::{Target, skill_of_path};

use super::date::{self, Unreadable};
use super::header::{Body, Field, Fields, Vocabulary};
use super::{Problem, quote};

/// The most characters that task-observer allows in a title.
pub const MAX_TITLE_LENGTH: usize = 200;

pub const VOCABULARY: Vocabulary = Vocabulary {
    prose: &[
        "title",
        "area",
        "siblings_checked",
        "session_context",
        "parked_until",
        "resolution",
        "reference",
        "commands_verified",
        "next_actor",
        "use_evidence",
        "escalated",
        "status_note",
        "migration_note",
    ],
    data: &[
        "id",
        "status",
        "date",
        "resolved",
        "type",
        "target",
        "skill",
        "target_file",
        "proposes_skill",
        "skill_qualifiers",
        "migration_override",
    ],
};

/// Slips that are common enough to be read as the key that was meant.
pub const MISSPELLINGS: [(&str, &str); 9] = [
    ("targets", "target"),
    ("skills", "skill"),
    ("target_files", "target_file"),
    ("proposed_skill", "proposes_skill"),
    ("proposed_skills", "proposes_skill"),
    ("proposes_skills", "proposes_skill"),
    ("sibling_checked", "siblings_checked"),
    ("siblings_check", "siblings_checked"),
    ("skill_qualifier", "skill_qualifiers"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Schema,
    Observer,
    Log,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Schema => "schema",
            Self::Observer => "observer",
            Self::Log => "log",
        }
    }

    /// The `ref` of a record in this dialect: a log holds many.
    pub fn reference(self, path: &str, line: u32) -> String {
        if self == Self::Log { format!("{path}:{line}") } else { path.into() }
    }

    /// The dialect of a store with so many files of each, which its other files are taken to share.
    pub fn of_most(schema: usize, observer: usize) -> Self {
        if schema > observer { Self::Schema } else { Self::Observer }
    }
}

/// How a record's fields are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// As YAML between two `---` lines.
    Header,
    /// As `**Label:** value` lines, if at all.
    #[default]
    Labels,
}

#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// The line at which the record starts.
    pub line: u32,
    pub layout: Layout,
    /// The dialect that the record itself shows, if it shows one.
    pub dialect: Option<Dialect>,
    pub number: Option<u32>,
    /// The number in the file's name.
    pub prefix: Option<u32>,
    pub title: Option<String>,
    pub status: Status,
    pub date: Option<Date>,
    pub resolved: Option<Date>,
    /// A date in a bracketed remark on a log entry's status, which may or may not be its closing.
    pub remarked: Option<Date>,
    pub resolution: Option<String>,
    pub targets: Vec<Target>,
    pub proposals: Vec<String>,
    pub fields: Fields,
    /// What stands above the body, as search sees it.
    pub head: String,
    pub body: Body,
    /// What reading the record showed.
    pub problems: Vec<Problem>,
}

impl Observation {
    /// The number as ids are written.
    pub fn id(&self) -> Option<String> {
        self.number.map(padded)
    }

    /// A field, also under a common misspelling of its key.
    pub fn field(&self, name: &str) -> Option<&Field> {
        let misspelt = |field: &&Field| MISSPELLINGS.contains(&(field.key.as_str(), name));
        self.fields.get(name).or_else(|| self.fields.0.iter().find(misspelt))
    }

    pub fn text(&self, name: &str) -> Option<std::borrow::Cow<'_, str>> {
        self.field(name)?.value.text()
    }

    /// A field's line, or the record's first if it is absent.
    pub fn line_of(&self, name: &str) -> u32 {
        self.field(name).map_or(self.line, |field| field.span.line)
    }

    fn has_field_on(&self, line: u32) -> bool {
        self.fields.0.iter().any(|field| field.span.line == line)
    }

    /// Whether it marks its folder as a store: issue trackers and decision records share the rest
    /// of an observation's shape.
    pub fn proves_store(&self) -> bool {
        self.fields.get("siblings_checked").is_some()
    }

    /// `type` in the one spelling that reports compare with, since it decides what is shared.
    pub fn kind(&self) -> Option<String> {
        Some(undecorated(&self.text("type")?).to_lowercase())
    }

    /// Where the body's three conventional parts are, in the order of [`Part`].
    pub fn parts(&self) -> [Option<Range<usize>>; 3] {
        labels::parts(&self.body.text)
    }

    fn read_date(&mut self, name: &str) -> Option<Date> {
        let text = self.text(name).filter(|text| !is_placeholder(text))?.into_owned();
        self.date_in(name, &text)
    }

    /// The date that `text`, which is part of the field `name`, spells. Else it records why not.
    fn date_in(&mut self, name: &str, text: &str) -> Option<Date> {
        let report = |why: Unreadable| {
            let code = if matches!(why, Unreadable::Ambiguous(..)) { "ambiguous-date" } else { "invalid-date" };
            let problem = Problem::warning(self.line_of(name), code, format!("`{name}` {} {why}", quote(text)));
            self.problems.push(problem.hint("write the date as YYYY-MM-DD"));
        };
        date::day(text).map_err(report).ok()
    }
}

pub fn padded(number: u32) -> String {
    format!("{number:04}")
}

/// A word without the quotes and markdown emphasis around it.
fn undecorated(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "`*\"'“”‘’".contains(c))
}

/// What people write to say that there is nothing to write.
fn is_placeholder(text: &str) -> bool {
    let text = undecorated(text).trim_matches(['(', ')', '.']);
    ["", "none", "n/a", "null", "-", "–", "—"].iter().any(|word| text.eq_ignore_ascii_case(word))
}
