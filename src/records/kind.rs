//! The kinds of record by name, as commands and the library take them.

use crate::workspace::Entry;

/// A kind of record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// A markdown note about friction with a skill, or an entry of a `log.md`.
    Observation,
    /// A line of a JSONL pattern log.
    Pattern,
    /// A `SKILL.md`.
    Skill,
    /// A Tiinex artifact.
    Trace,
    /// A coding agent's session.
    Transcript,
}

impl Kind {
    pub(crate) const ALL: [Self; 5] = [Self::Observation, Self::Pattern, Self::Skill, Self::Trace, Self::Transcript];

    /// The name that tables and commands use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Observation => "observation",
            Self::Pattern => "pattern",
            Self::Skill => "skill",
            Self::Trace => "trace",
            Self::Transcript => "transcript",
        }
    }

    /// Whether a file is of this kind.
    pub(crate) fn has(self, entry: &Entry) -> bool {
        entry.role.kind() == Some(self.name())
    }
}

impl std::str::FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.to_lowercase();
        let kind = Self::ALL.into_iter().find(|kind| kind.name() == name.trim_end_matches('s'));
        kind.ok_or_else(|| format!("the kinds are {}", Self::ALL.map(Self::name).join(", ")))
    }
}
