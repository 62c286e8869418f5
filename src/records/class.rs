//! The classes of searchable record, which ranking weighs differently.

use super::Kind;
use crate::cache::document::Shape;

/// What a searchable record is. A transcript's passages are told apart by who speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Observation,
    Pattern,
    Skill,
    Trace,
    User,
    Assistant,
    Tool,
    ToolError,
}

impl Class {
    const ALL: [Self; 8] = [
        Self::Observation,
        Self::Pattern,
        Self::Skill,
        Self::Trace,
        Self::User,
        Self::Assistant,
        Self::Tool,
        Self::ToolError,
    ];

    pub fn of(shape: Shape) -> Self {
        Self::ALL[usize::from(shape.class()) % Self::ALL.len()]
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Observation => Kind::Observation,
            Self::Pattern => Kind::Pattern,
            Self::Skill => Kind::Skill,
            Self::Trace => Kind::Trace,
            Self::User | Self::Assistant | Self::Tool | Self::ToolError => Kind::Transcript,
        }
    }
}

impl From<Class> for u8 {
    fn from(class: Class) -> Self {
        class as u8
    }
}
