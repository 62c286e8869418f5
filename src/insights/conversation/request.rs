//! How much of a conversation to read.

use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::Error;
use crate::formats::quote;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub part: Part,
    /// Only the outline of that part, and no messages.
    pub is_outline: bool,
    /// Leave out calls, their results and sub-agents.
    pub hides_tools: bool,
    /// Leave out thinking, unless the ref names its line.
    pub hides_thinking: bool,
    /// Leave out the turns that would take it past this many messages. The first is always given whole.
    pub max_messages: Option<usize>,
}

impl Request {
    /// Whether it asks for something that only a session has.
    pub fn needs_session(&self) -> bool {
        *self != Self { hides_thinking: self.hides_thinking, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    /// What the ref names: the whole session, one sub-agent, or a line with its neighbours.
    #[default]
    Named,
    Turns(TurnRange),
    /// The turn that holds the line or the sub-agent that the ref names. For a session's ref, every turn.
    TurnOfRef,
}

/// Turns by their numbers. `None` stands for the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TurnRange {
    pub first: Option<u32>,
    pub last: Option<u32>,
}

impl TurnRange {
    /// A range may end after the session does, but must hold one of its turns.
    pub(super) fn among(self, known: RangeInclusive<u32>) -> Result<RangeInclusive<u32>, Error> {
        let [first, last] = [self.first, self.last].map(|number| number.unwrap_or(*known.end()));
        if first <= last && first <= *known.end() && last >= *known.start() {
            return Ok(first..=last);
        }
        let has = match *known.end() {
            0 => "it has no prompt of its own".into(),
            1 => "it has only turn 1".into(),
            end => format!("it has turns 1 to {end}"),
        };
        Err(Error::invalid(format!("the session has no turn {first}: {has}")))
    }
}

impl FromStr for TurnRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wrong = || Error::invalid(format!("{} names no turns; write 3, 3-5, 3-last or last", quote(text)));
        let bound = |word: &str| match word.trim() {
            "last" => Ok(None),
            number => number.parse().map(Some).map_err(|_| wrong()),
        };
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let (first, last) = (bound(first)?, bound(last)?);
        let is_reversed = first.unwrap_or(u32::MAX) > last.unwrap_or(u32::MAX);
        if is_reversed { Err(wrong()) } else { Ok(Self { first, last }) }
    }
}
