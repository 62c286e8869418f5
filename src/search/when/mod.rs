//! The time that a memory names, such as "in late January" or "last Tuesday", and how well a record fits it.
//!
//! People misremember, so a time raises the records near it and rules none out.

mod english;
mod japanese;

use std::fmt;
use std::ops::Range;

use anyhow::Result;
use foldhash::HashMap;
use jiff::civil::{Date, Weekday};
use rusqlite::Connection;

use crate::formats::local_time;
pub use japanese::without_framing;

/// What the right days, and the right weekday, add to a relevance of 1.
const DAYS_WEIGHT: f32 = 0.5;
const WEEKDAY_WEIGHT: f32 = 0.25;
/// The weight of the days halves with every so many days outside them.
const HALF_LIFE_DAYS: f32 = 5.0;
pub const MAX_BOOST: f32 = 1.0 + DAYS_WEIGHT + WEEKDAY_WEIGHT;

/// A text, taken apart into its time and the rest. It prints as a sentence that says how the time was read.
pub struct Reading {
    pub when: When,
    /// The words that named the time.
    pub phrase: String,
    /// Those of them that can be a subject too, as in "the job fails on Sunday".
    pub names: Vec<String>,
    pub rest: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct When {
    days: Option<Days>,
    weekday: Option<Weekday>,
}

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Days {
    Between(Date, Date),
    /// Days of a month, in any year. `last` may lie past the month's end.
    Yearly {
        month: i8,
        first: i8,
        last: i8,
    },
}

/// A word in lower case, and the bytes of the text that it stands for.
struct Word {
    text: String,
    bytes: Range<usize>,
}

/// Finds the first days and the first weekday that a text names. `today` is asked only for a relative time, since
/// finding the time zone is slow.
pub fn read(text: &str, today: impl Fn() -> Date) -> Option<Reading> {
    read_words(text, &english::words(text), &today).or_else(|| read_words(text, &japanese::translated(text), &today))
}

fn read_words(text: &str, words: &[Word], today: &dyn Fn() -> Date) -> Option<Reading> {
    let (when, taken) = english::find(&words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>(), today)?;
    let (mut rest, mut phrases, mut names) = (text.to_owned(), Vec::new(), Vec::new());
    for places in taken {
        let bytes = words[places.start].bytes.start..words[places.end - 1].bytes.end;
        let named = words[places].iter().filter(|word| english::is_name(&word.text));
        names.extend(named.map(|word| text[word.bytes.clone()].to_owned()));
        phrases.push(&text[bytes.clone()]);
        rest.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
    }
    Some(Reading { when, phrase: phrases.join(" "), names, rest })
}

impl When {
    /// What the relevance of a record is multiplied by. `time` is a date or a UTC time.
    pub fn boost(&self, time: Option<&str>) -> f32 {
        let day = match time {
            Some(date) if date.len() <= "YYYY-MM-DD".len() => date.parse().ok(),
            Some(time) => local_time::day(time).parse().ok(),
            None => None,
        };
        day.map_or(1.0, |day| self.boost_of_day(day))
    }

    /// The boost of each session, which is that of its best turn.
    pub fn session_boosts(&self, connection: &Connection) -> Result<HashMap<String, f32>> {
        let mut select = connection.prepare_cached(include_str!("../sql/session_times.sql"))?;
        let (mut rows, mut boosts) = (select.query([])?, HashMap::<String, f32>::default());
        while let Some(row) = rows.next()? {
            let best = boosts.entry(row.get(0)?).or_insert(1.0);
            *best = best.max(self.boost(row.get_ref(1)?.as_str_or_null()?));
        }
        Ok(boosts)
    }

    fn boost_of_day(&self, day: Date) -> f32 {
        let distance = self.days.and_then(|days| days.distance(day));
        let nearness = distance.map_or(0.0, |days| 0.5_f32.powf(days as f32 / HALF_LIFE_DAYS));
        1.0 + DAYS_WEIGHT * nearness + if self.weekday == Some(day.weekday()) { WEEKDAY_WEIGHT } else { 0.0 }
    }
}

impl Days {
    /// How many days outside them a day lies.
    fn distance(self, day: Date) -> Option<i64> {
        match self {
            Self::Between(first, last) => Some(day.duration_since(day.clamp(first, last)).as_hours().abs() / 24),
            Self::Yearly { .. } => {
                (day.year() - 1..=day.year() + 1).filter_map(|year| self.in_year(year)?.distance(day)).min()
            }
        }
    }

    /// `None` if that year has no such day.
    fn in_year(self, year: i16) -> Option<Self> {
        let Self::Yearly { month, first, last } = self else { return Some(self) };
        let start = Date::new(year, month, first).ok()?;
        Some(Self::Between(start, Date::new(year, month, last.min(start.days_in_month())).ok()?))
    }
}

impl fmt::Display for Days {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LEAP_YEAR: i16 = 2024;
        match (*self, self.in_year(LEAP_YEAR)) {
            (Self::Between(first, last), _) if first == last => write!(formatter, "{first}"),
            (Self::Between(first, last), _) => write!(formatter, "{first} to {last}"),
            (Self::Yearly { .. }, Some(Self::Between(first, last))) => {
                if first != last {
                    write!(formatter, "{} to ", first.day())?;
                }
                write!(formatter, "{} {} of any year", last.day(), last.strftime("%B"))
            }
            (Self::Yearly { .. }, _) => formatter.write_str("no day"),
        }
    }
}

impl fmt::Display for When {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.days, self.weekday) {
            (Some(days), Some(weekday)) => write!(formatter, "{days}, on a {weekday:?}"),
            (Some(days), None) => write!(formatter, "{days}"),
            (None, Some(weekday)) => write!(formatter, "any {weekday:?}"),
            (None, None) => formatter.write_str("any time"),
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "read \"{}\" as {}; records near that time rank higher", self.phrase, self.when)
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    /// As on Wednesday, 11 March 2026.
    fn reading(text: &str) -> Option<Reading> {
        read(text, || date(2026, 3, 11))
    }

    #[test]
    fn a_time_is_cut_from_the_text() {
        for (text, when, rest) in [
            ("that import bug in late January", "21 to 31 January of any year", "that import bug"),
            ("mid-Feb, the feed", "11 to 20 February of any year", ", the feed"),
            ("at the end of February 2025 it broke", "2025-02-21 to 2025-02-28", "it broke"),
            ("feed on Jan 5th, 2024", "2024-01-05", "feed"),
            ("feed on the 3rd of May", "3 May of any year", "feed"),
            ("feed in May", "1 to 31 May of any year", "feed"),
            ("feed in 2026-02", "2026-02-01 to 2026-02-28", "feed"),
            ("feed 2026-01-27", "2026-01-27", "feed"),
            ("feed in the last week of January", "25 to 31 January of any year", "feed"),
            ("a Friday in March: feed", "1 to 31 March of any year, on a Friday", ": feed"),
            ("feed on a Sunday", "any Sunday", "feed"),
            ("yesterday's feed", "2026-03-10", "feed"),
            ("feed last week", "2026-03-02 to 2026-03-08", "feed"),
            ("feed on Tuesday last week", "2026-03-02 to 2026-03-08, on a Tuesday", "feed"),
            ("feed last Wednesday", "2026-03-04", "feed"),
            ("feed last December", "2025-12-01 to 2025-12-31", "feed"),
            ("feed early last month", "2026-02-01 to 2026-02-10", "feed"),
            ("feed in June last year", "2025-06-01 to 2025-06-30", "feed"),
            ("feed 3 days ago", "2026-03-08", "feed"),
            ("feed two weeks ago", "2026-02-22 to 2026-02-28", "feed"),
            ("feed a few days ago", "2026-03-06 to 2026-03-09", "feed"),
            ("feed in the past 10 days", "2026-03-01 to 2026-03-11", "feed"),
            ("先週の取込", "2026-03-02 to 2026-03-08", "の取込"),
            ("１月下旬の取込", "21 to 31 January of any year", "の取込"),
            ("2025年12月3日の取込", "2025-12-03", "の取込"),
            ("3日前の取込", "2026-03-08", "の取込"),
            ("先週の火曜日の取込", "2026-03-02 to 2026-03-08, on a Tuesday", "の の取込"),
        ] {
            let reading = reading(text).expect(text);
            let words: Vec<&str> = reading.rest.split_whitespace().collect();
            assert_eq!((reading.when.to_string().as_str(), words.join(" ").as_str()), (when, rest), "{text}");
        }
    }

    #[test]
    fn other_uses_of_the_same_words_are_no_time() {
        for text in [
            "the import may fail",
            "these 5 may fail",
            "this may break the last test",
            "ask Jan about march.rs",
            "the id 2026-01-22-abc on monday.com",
            "fails in 2048 bytes",
            "99999999999 years ago",
            "13月の取込",
            "",
        ] {
            assert!(reading(text).is_none(), "{text}");
        }
    }

    #[test]
    fn a_boost_halves_every_five_days_and_crosses_the_new_year() {
        let when = reading("a Friday in early January").unwrap().when;
        let boosts = ["2026-01-02", "2019-01-10", "2026-01-15", "2025-12-22"].map(|day| when.boost(Some(day)));
        assert_eq!(boosts, [1.75, 1.5, 1.25, 1.125]);
        assert_eq!(when.boost(None), 1.0);
    }
}
