//! The classes of searchable record, which ranking weighs differently.

use super::Kind;

/// What a searchable record is. A transcript's passages are told apart by who speaks, and to whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Observation,
    Pattern,
    Skill,
    Trace,
    /// What a person typed.
    Prompt,
    /// What the agent answered in the main conversation.
    Reply,
    /// It is in the user's role, but no person typed it: a sub-agent's task, for one.
    Instruction,
    /// Thinking, a call, or a sub-agent's reply.
    Work,
    /// A call of `obs recall`. It holds the very question that it asks, and never the answer.
    RecallCall,
    Tool,
    ToolError,
    /// A session's title, as the person gave it.
    Name,
    /// A session's title or summary, as a model wrote it.
    Title,
}

impl Class {
    const ALL: [Self; 13] = [
        Self::Observation,
        Self::Pattern,
        Self::Skill,
        Self::Trace,
        Self::Prompt,
        Self::Reply,
        Self::Instruction,
        Self::Work,
        Self::RecallCall,
        Self::Tool,
        Self::ToolError,
        Self::Name,
        Self::Title,
    ];

    /// From the number that the cache stores.
    pub fn numbered(number: u8) -> Self {
        Self::ALL[usize::from(number) % Self::ALL.len()]
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Observation => Kind::Observation,
            Self::Pattern => Kind::Pattern,
            Self::Skill => Kind::Skill,
            Self::Trace => Kind::Trace,
            Self::Prompt
            | Self::Reply
            | Self::Instruction
            | Self::Work
            | Self::RecallCall
            | Self::Tool
            | Self::ToolError
            | Self::Name
            | Self::Title => Kind::Transcript,
        }
    }
}

impl From<Class> for u8 {
    fn from(class: Class) -> Self {
        class as u8
    }
}
