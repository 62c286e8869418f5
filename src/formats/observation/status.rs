//! The five statuses, and the marker in which a log writes one with its date and reason.

use unicode_normalization::UnicodeNormalization;

use crate::formats::{Problem, quote};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Open,
    Parked,
    Actioned,
    Declined,
    Superseded,
}

impl Status {
    pub const ALL: [Self; 5] = [Self::Open, Self::Parked, Self::Actioned, Self::Declined, Self::Superseded];

    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Parked => "parked",
            Self::Actioned => "actioned",
            Self::Declined => "declined",
            Self::Superseded => "superseded",
        }
    }

    pub fn is_resolved(self) -> bool {
        !matches!(self, Self::Open | Self::Parked)
    }
}

impl std::str::FromStr for Status {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let status = Self::ALL.into_iter().find(|status| status.name().eq_ignore_ascii_case(word));
        status.ok_or_else(|| format!("the statuses are {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// `ACTIONED (2026-07-20) — tag check added`, in its three parts.
#[derive(Debug, PartialEq, Eq)]
pub struct Marker<'a> {
    pub status: Status,
    /// What stands between the word and the dash, without its brackets.
    pub aside: &'a str,
    pub note: &'a str,
}

impl<'a> Marker<'a> {
    /// `None` unless the first word is a status: `PARTIALLY ACTIONED` is not done.
    pub fn of(text: &'a str) -> Option<Self> {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()));
        let is_compound = rest.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        // An East Asian keyboard may type it in full-width letters.
        let status = word.nfkc().collect::<String>().parse().ok().filter(|_| !is_compound)?;
        let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "*`_\"'”’]".contains(c));
        let (aside, note) = match rest.strip_prefix(['(', '[']) {
            Some(opened) => closing_bracket(opened).map_or((opened, ""), |at| (&opened[..at], &opened[at + 1..])),
            None if rest.starts_with(['-', ':']) => ("", rest),
            None => rest.split_at(
                ["—", "–", " -- ", " - "].iter().filter_map(|dash| rest.find(dash)).min().unwrap_or(rest.len()),
            ),
        };
        let note = note.trim_start_matches(|c: char| c.is_whitespace() || "*:.,;".contains(c));
        Some(Self { status, aside: aside.trim(), note: note.trim_start_matches(['-', '–', '—']).trim() })
    }
}

/// Where the bracket that opened just before `text` closes.
fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 1usize;
    text.bytes().position(|byte| {
        depth = depth + usize::from(matches!(byte, b'(' | b'[')) - usize::from(matches!(byte, b')' | b']'));
        depth == 0
    })
}

pub fn unknown(line: u32, text: &str) -> Problem {
    let problem =
        Problem::warning(line, "unknown-status", format!("`status` {} is unknown, so it counts as open", quote(text)));
    match crate::text::nearest(text, Status::ALL.map(Status::name)) {
        Some(meant) => problem.hint(format!("did you mean `{meant}`?")),
        None => problem.hint("use open, parked, actioned, declined or superseded"),
    }
}
