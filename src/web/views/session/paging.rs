//! A session in pages. A page holds several whole turns, or one part of a turn that is longer than a page. A long
//! sub-agent has pages of its own, and of a very long message a page holds the start.

use crate::insights::conversation::{Entry, Message, SubAgent, Turn, TurnSummary};
use crate::render::conversation::html::Abridger;
use crate::service::{Error, Result};
use crate::web::params::Params;

/// About how many short messages a page holds. The script fetches further pages as the reader comes near them.
pub const PAGE_MESSAGES: usize = 150;
/// So many bytes of text weigh as much as one more message.
const MESSAGE_BYTES: usize = 2000;
const MAX_WHOLE_BYTES: usize = 16_000;

/// One part of a turn, or of a sub-agent's work in it.
pub struct Frame<'a> {
    pub turn: &'a TurnSummary,
    pub sub_agent: Option<&'a SubAgent>,
    pub entries: &'a [Entry],
    /// From 1.
    pub part: usize,
    pub parts: usize,
}

/// Where a page starts.
#[derive(Clone, Copy)]
pub enum Start {
    /// At the message in focus, else at the top.
    Focus,
    /// At this part of the first turn.
    Part(usize),
    /// Wherever it has to in order to end with the last part.
    Last,
}

impl Start {
    pub fn parse(part: Option<&str>) -> Result<Self> {
        match part.map(|text| (text, text.parse())) {
            None => Ok(Self::Focus),
            Some(("last", _)) => Ok(Self::Last),
            Some((_, Ok(number @ 1..))) => Ok(Self::Part(number)),
            Some(_) => Err(Error::invalid("`part` takes a number from 1, or `last`")),
        }
    }
}

/// The frames of a page. With the anchor of a sub-agent, or with the focus inside a long one, they are that one's.
pub fn page<'a>(turns: &'a [Turn], sub_agent: Option<&str>, start: Start) -> Vec<Frame<'a>> {
    let is_wanted = |agent: &SubAgent| match sub_agent {
        Some(anchor) => agent.anchor().as_deref() == Some(anchor),
        None => is_long(agent) && agent.entries.iter().any(Entry::has_focus),
    };
    let inside = turns.iter().find_map(|turn| Some((turn, innermost(&turn.entries, &is_wanted)?)));
    let mut frames: Vec<Frame> = match inside {
        Some((turn, agent)) => split(&turn.summary, Some(agent), &agent.entries),
        None => turns.iter().flat_map(|turn| split(&turn.summary, None, &turn.entries)).collect(),
    };
    match start {
        Start::Focus => {
            let focused = frames.iter().position(|frame| frame.entries.iter().any(Entry::has_focus));
            frames.drain(..focused.unwrap_or(0));
        }
        Start::Part(part) => drop(frames.drain(..part.min(frames.first().map_or(1, |first| first.parts)) - 1)),
        Start::Last => frames.reverse(),
    }
    let mut taken = 0;
    let fitting = frames.iter().take_while(|frame| {
        taken += weight_of(frame.entries);
        taken <= PAGE_MESSAGES
    });
    frames.truncate(fitting.count().max(1));
    if matches!(start, Start::Last) {
        frames.reverse();
    }
    frames
}

impl Frame<'_> {
    /// The page that starts with it.
    pub fn own_page(&self) -> Params {
        self.page_at(self.part, None)
    }

    pub fn earlier(&self, outline: &[TurnSummary]) -> Option<Params> {
        match (self.part, self.sub_agent) {
            (2.., _) => Some(self.page_at(self.part - 1, Some(self.turn.number))),
            (_, Some(_)) => None,
            _ => Some(Params::default().and("turns", page_before(outline, self.turn.number)?).and("part", "last")),
        }
    }

    /// The next page, and whether it is within the turns that were asked for, which end with `last`.
    pub fn later(&self, outline: &[TurnSummary], last: Option<u32>) -> Option<(Params, bool)> {
        if self.part < self.parts {
            return Some((self.page_at(self.part + 1, last), true));
        }
        let next = outline.iter().find(|turn| turn.number > self.turn.number && self.sub_agent.is_none())?.number;
        let is_within = last.is_none_or(|last| next <= last);
        Some((turns_from(next, if is_within { last } else { None }), is_within))
    }

    fn page_at(&self, part: usize, last: Option<u32>) -> Params {
        let last = if self.sub_agent.is_some() { Some(self.turn.number) } else { last };
        let page = turns_from(self.turn.number, last).with("sub_agent", self.sub_agent.and_then(SubAgent::anchor));
        if part > 1 { page.and("part", part.to_string()) } else { page }
    }
}

/// The links are relative to the session's own page.
impl Abridger for Frame<'_> {
    fn message(&self, message: &Message) -> Option<String> {
        let is_cut = message.text.len() > MAX_WHOLE_BYTES && !message.in_focus;
        if is_cut { Some(Params::default().and("at", &message.reference).query()) } else { None }
    }

    fn sub_agent(&self, agent: &SubAgent) -> Option<String> {
        let page = turns_from(self.turn.number, Some(self.turn.number)).and("sub_agent", agent.anchor()?);
        if is_long(agent) { Some(page.query()) } else { None }
    }
}

fn innermost<'a>(entries: &'a [Entry], is_wanted: &dyn Fn(&SubAgent) -> bool) -> Option<&'a SubAgent> {
    entries.iter().find_map(|entry| match entry {
        Entry::SubAgent(agent) => innermost(&agent.entries, is_wanted).or(Some(agent).filter(|agent| is_wanted(agent))),
        _ => None,
    })
}

fn is_long(agent: &SubAgent) -> bool {
    weight_of(&agent.entries) > PAGE_MESSAGES / 5
}

/// How much of a page some entries take, counted in short messages.
fn weight_of(entries: &[Entry]) -> usize {
    let of_message = |message: &Message| 1 + message.text.len().min(MAX_WHOLE_BYTES) / MESSAGE_BYTES;
    let of_entry = |entry: &Entry| match entry {
        Entry::SubAgent(agent) if is_long(agent) => 1,
        Entry::SubAgent(agent) => weight_of(&agent.entries),
        _ => entry.messages().into_iter().map(of_message).sum(),
    };
    entries.iter().map(of_entry).sum()
}

/// Some entries in parts of about a page each. There is always one, and the last takes in a short remainder.
fn split<'a>(turn: &'a TurnSummary, sub_agent: Option<&'a SubAgent>, entries: &'a [Entry]) -> Vec<Frame<'a>> {
    let (mut parts, mut start, mut taken, mut left) = (Vec::new(), 0, 0, weight_of(entries));
    for (index, weight) in entries.chunks(1).map(weight_of).enumerate() {
        if taken >= PAGE_MESSAGES && left >= PAGE_MESSAGES / 2 {
            parts.push(&entries[start..index]);
            (start, taken) = (index, 0);
        }
        taken += weight;
        left -= weight;
    }
    parts.push(&entries[start..]);
    let count = parts.len();
    parts.into_iter().zip(1..).map(|(entries, part)| Frame { turn, sub_agent, entries, part, parts: count }).collect()
}

fn turns_from(first: u32, last: Option<u32>) -> Params {
    Params::default().and("turns", format!("{first}-{}", last.map_or("last".into(), |last| last.to_string())))
}

/// The turns that end just before one and fit a page, as `3-5`.
fn page_before(outline: &[TurnSummary], number: u32) -> Option<String> {
    let mut before = outline.iter().rev().skip_while(|turn| turn.number >= number);
    let last = before.next()?;
    let mut messages = last.messages;
    let fitting = before.take_while(|turn| {
        messages += turn.messages;
        messages <= PAGE_MESSAGES
    });
    Some(format!("{}-{}", fitting.last().unwrap_or(last).number, last.number))
}
