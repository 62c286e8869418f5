//! Narrowing a search. Filters apply before the limit.

use anyhow::{Result, bail};
use globset::{GlobBuilder, GlobMatcher};
use rusqlite::Connection;

use super::hit::Place;
use super::period::Period;
use crate::error::{Advice, Error, message};
use crate::insights::conversation::{ambiguous, ids_starting_with};
use crate::records::Class;
use crate::records::Kind;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// Any of these; all when there are none.
    pub kinds: Vec<Kind>,
    pub statuses: Vec<String>,
    pub project: Option<String>,
    /// Only the sessions of this agent.
    pub agent: Option<String>,
    /// A session's id or the start of one. Its passages are the hits.
    pub session: Option<String>,
    pub speaker: Option<Speaker>,
    /// Only the output of tool calls that failed.
    pub errors: bool,
    pub period: Period,
    /// A glob, or a folder.
    pub path: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    User,
    Assistant,
    Tool,
}

/// A filter that is ready to apply.
pub struct Compiled<'a> {
    filter: &'a Filter,
    path: Option<GlobMatcher>,
    /// The whole id.
    pub session: Option<String>,
}

/// How much of a span of time lies in a filter's period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    None,
    Part,
    Whole,
}

impl Filter {
    pub(super) fn compile(&self, connection: &Connection) -> Result<Compiled<'_>> {
        let glob = |path: &String| {
            let glob = GlobBuilder::new(path.trim_start_matches("./")).build();
            glob.map(|glob| glob.compile_matcher())
                .map_err(|why| Error::invalid(message!["bad ", Advice::input("path"), format!(": {why}")]))
        };
        let session = self.session.as_deref().map(|typed| session(connection, typed)).transpose()?;
        Ok(Compiled { filter: self, path: self.path.as_ref().map(glob).transpose()?, session })
    }
}

/// The one session whose id is or starts with the text. With none, the text itself, which finds nothing.
fn session(connection: &Connection, typed: &str) -> Result<String> {
    let typed = typed.strip_prefix("session:").unwrap_or(typed);
    let ids = ids_starting_with(connection, typed)?;
    match ids.as_slice() {
        [first, _, ..] if first != typed => bail!(ambiguous(typed, &ids)),
        _ => Ok(ids.into_iter().next().unwrap_or_else(|| typed.to_owned())),
    }
}

impl Compiled<'_> {
    /// Whether any record of a kind can pass.
    pub fn wants(&self, kind: Kind) -> bool {
        let Filter { kinds, statuses, agent, session, speaker, errors, .. } = self.filter;
        (kinds.is_empty() || kinds.contains(&kind))
            && (statuses.is_empty() || matches!(kind, Kind::Observation | Kind::Trace))
            && (kind == Kind::Transcript || !(agent.is_some() || session.is_some() || speaker.is_some() || *errors))
    }

    pub fn wants_passage(&self, class: Class) -> bool {
        let speaker = match class {
            Class::Prompt | Class::Name => Some(Speaker::User),
            Class::Reply | Class::Work | Class::RecallCall | Class::Title => Some(Speaker::Assistant),
            Class::Tool | Class::ToolError => Some(Speaker::Tool),
            // It has the user's role, but `user` means the person.
            Class::Instruction => None,
            Class::Observation | Class::Pattern | Class::Skill | Class::Trace => return false,
        };
        self.filter.speaker.is_none_or(|wanted| Some(wanted) == speaker)
            && (!self.filter.errors || class == Class::ToolError)
    }

    pub fn admits(&self, place: &Place) -> bool {
        let has_status =
            |wanted: &String| place.status.as_ref().is_some_and(|status| status.eq_ignore_ascii_case(wanted));
        (self.filter.statuses.is_empty() || self.filter.statuses.iter().any(has_status))
            && self.project().is_none_or(|wanted| place.project.as_deref() == Some(wanted))
            && self.admits_time(place.time.as_deref())
            && self.admits_path(&place.path)
    }

    pub fn project(&self) -> Option<&str> {
        self.filter.project.as_deref()
    }

    pub fn agent(&self) -> Option<&str> {
        self.filter.agent.as_deref()
    }

    pub fn has_path(&self) -> bool {
        self.path.is_some()
    }

    /// `span` is the earliest and the latest of some UTC times, if there are any.
    pub fn overlap(&self, span: Option<(&str, &str)>) -> Overlap {
        let Some((earliest, latest)) = span else { return Overlap::Whole };
        let Period { since_time, until_time, .. } = &self.filter.period;
        let is_before = since_time.as_deref().is_some_and(|since| latest < since);
        let is_after = until_time.as_deref().is_some_and(|until| earliest >= until);
        if is_before || is_after {
            Overlap::None
        } else if self.admits_time(Some(earliest)) && self.admits_time(Some(latest)) {
            Overlap::Whole
        } else {
            Overlap::Part
        }
    }

    pub fn admits_path(&self, path: &str) -> bool {
        let folders = path.match_indices('/').flat_map(|(at, _)| [&path[..at], &path[..=at]]);
        // As in an ignore file, a glob with no slash may match just the name.
        let name = |glob: &GlobMatcher| path.rsplit('/').next().filter(|_| !glob.glob().glob().contains('/'));
        self.path.as_ref().is_none_or(|glob| folders.chain([path]).chain(name(glob)).any(|part| glob.is_match(part)))
    }

    /// `time` is a date or a UTC time. A record with neither is in no period.
    pub fn admits_time(&self, time: Option<&str>) -> bool {
        let Period { since, until, since_time, until_time } = &self.filter.period;
        match time {
            None => since.is_none() && until.is_none(),
            Some(date) if date.len() <= 10 => {
                since.as_deref().is_none_or(|since| date >= since) && until.as_deref().is_none_or(|until| date <= until)
            }
            Some(time) => {
                since_time.as_deref().is_none_or(|since| time >= since)
                    && until_time.as_deref().is_none_or(|until| time < until)
            }
        }
    }
}
