//! The English phrases for a time. Each function takes the words from some point on, and gives what their start means
//! with how many words that took.

use std::ops::Range;

use jiff::Span;
use jiff::civil::{Date, Weekday};

use super::{Days, When, Word};
use crate::formats::date::{MONTHS, WEEKDAYS};

const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const PREPOSITIONS: [&str; 7] = ["in", "on", "at", "around", "during", "from", "about"];
const WHOLE_MONTH: (i8, i8) = (1, 31);

type Today<'a> = &'a dyn Fn() -> Date;

/// Words are split at spaces alone, so that `march.rs` stays a name. Only "mid-May" is taken apart.
pub fn words(text: &str) -> Vec<Word> {
    let (mut words, mut start) = (Vec::new(), 0);
    let is_punctuation = |c: char| c.is_whitespace() || ",.;:!?()".contains(c);
    for piece in text.split_inclusive(char::is_whitespace) {
        let first = start + piece.len() - piece.trim_start_matches(is_punctuation).len();
        let word = piece.trim_matches(is_punctuation).to_ascii_lowercase();
        let bytes = first..first + word.len();
        start += piece.len();
        let word = word.trim_end_matches("'s").trim_end_matches("’s");
        match word.split_once('-') {
            Some((part @ ("early" | "mid" | "late"), month)) => {
                words.push(Word { text: part.into(), bytes: first..first + part.len() });
                words.push(Word { text: month.into(), bytes: first + part.len() + 1..bytes.end });
            }
            _ => words.push(Word { text: word.into(), bytes }),
        }
    }
    words
}

/// Whether a word of a time may as well be what a record is about.
pub fn is_name(word: &str) -> bool {
    month(word).is_some() || weekday(word).is_some() || matches!(word, "today" | "yesterday")
}

/// The first days and the first weekday among the words, and the places of those that name them.
pub fn find(words: &[&str], today: Today<'_>) -> Option<(When, Vec<Range<usize>>)> {
    let (mut when, mut taken, mut at) = (When::default(), Vec::new(), 0);
    while at < words.len() {
        let has_preposition = PREPOSITIONS.contains(&words[at]);
        let mut start = at + usize::from(has_preposition);
        start += usize::from(words.get(start) == Some(&"the"));
        let rest = &words[start..];
        let length = if when.days.is_none()
            && let Some((days, length)) = calendar(rest, has_preposition, today).or_else(|| relative(rest, today))
        {
            when.days = Some(days);
            length
        } else if when.weekday.is_none()
            && let ["a", name, ..] | [name, ..] = rest
            && let Some(weekday) = weekday(name)
        {
            when.weekday = Some(weekday);
            1 + usize::from(rest[0] == "a")
        } else {
            at += 1;
            continue;
        };
        taken.push(at..start + length);
        at = start + length;
    }
    if taken.is_empty() { None } else { Some((when, taken)) }
}

/// "Late January", "5 May 2025", "early last month".
fn calendar(words: &[&str], has_preposition: bool, today: Today<'_>) -> Option<(Days, usize)> {
    let (mut part, mut length) = part_of_month(words).unwrap_or((WHOLE_MONTH, 0));
    // A bare number says little: "these 5 may fail".
    let mut is_certain = has_preposition || (length > 0 && words[0].parse::<u8>().is_err());
    let (name, mut year) = match words[length..] {
        [which @ ("this" | "last"), "month", ..] => {
            let day = today().checked_sub(Span::new().months(i64::from(which == "last"))).ok()?;
            let days = Days::Yearly { month: day.month(), first: part.0, last: part.1 };
            return Some((days.in_year(day.year())?, length + 2));
        }
        ["last", name, ..] => {
            let (month, today) = (month(name)?, today());
            (length, is_certain) = (length + 1, true);
            (name, Some(today.year() - i16::from(month >= today.month())))
        }
        [name, ..] => (name, None),
        [] => return None,
    };
    let month = month(name)?;
    length += 1;
    if part == WHOLE_MONTH
        && let Some(day) = words.get(length).and_then(|word| day_of_month(word))
    {
        (part, length, is_certain) = ((day, day), length + 1, true);
    }
    if let Some((named, words)) = named_year(&words[length..], today) {
        (year, length, is_certain) = (Some(named), length + words, true);
    }
    // These are also verbs, names and parts of identifiers.
    let is_ambiguous = matches!(name, "may" | "march") || !MONTHS.contains(&name);
    let follows_number = part != WHOLE_MONTH && name != "may";
    if is_ambiguous && !is_certain && !follows_number {
        return None;
    }
    let days = Days::Yearly { month, first: part.0, last: part.1 };
    Some((year.map_or(Some(days), |year| days.in_year(year))?, length))
}

/// The first and the last day that the words before a month's name leave of it.
fn part_of_month(words: &[&str]) -> Option<((i8, i8), usize)> {
    let (part, length) = match *words {
        ["early" | "start" | "beginning", ..] => ((1, 10), 1),
        ["mid" | "middle", ..] => ((11, 20), 1),
        ["late" | "end", ..] => ((21, 31), 1),
        ["first", "week", ..] => ((1, 7), 2),
        ["second", "week", ..] => ((8, 14), 2),
        ["third", "week", ..] => ((15, 21), 2),
        ["last", "week", ..] => ((25, 31), 2),
        ["first", "half", ..] => ((1, 15), 2),
        ["second", "half", ..] => ((16, 31), 2),
        [number, ..] => (day_of_month(number).map(|day| (day, day))?, 1),
        [] => return None,
    };
    Some((part, length + usize::from(matches!(words.get(length), Some(&("of" | "in"))))))
}

fn named_year(words: &[&str], today: Today<'_>) -> Option<(i16, usize)> {
    match *words {
        [which @ ("this" | "last"), "year", ..] => Some((today().year() - i16::from(which == "last"), 2)),
        [number, ..] => Some((number.parse().ok().filter(|year| (2000..2100).contains(year))?, 1)),
        [] => None,
    }
}

/// "Yesterday", "last week", "three days ago", and a date in digits.
fn relative(words: &[&str], today: Today<'_>) -> Option<(Days, usize)> {
    // From so many days ago to so many.
    let ago = |most: i64, least: i64| {
        let today = today();
        let [first, last] = [most, least].map(|days| today.checked_sub(Span::new().try_days(days).ok()?).ok());
        Some(Days::Between(first?, last?))
    };
    let since_monday = || i64::from(today().weekday().to_monday_zero_offset());
    match *words {
        ["day", "before", "yesterday", ..] => Some((ago(2, 2)?, 3)),
        ["yesterday", ..] => Some((ago(1, 1)?, 1)),
        ["today", ..] => Some((ago(0, 0)?, 1)),
        ["this", "morning" | "afternoon" | "evening", ..] => Some((ago(0, 0)?, 2)),
        ["last", "night", ..] => Some((ago(1, 0)?, 2)),
        ["other", "day", ..] => Some((ago(7, 1)?, 2)),
        ["this", "week", ..] => Some((ago(since_monday(), 0)?, 2)),
        ["last", "week", ..] => Some((ago(since_monday() + 7, since_monday() + 1)?, 2)),
        ["last", "weekend", ..] => Some((ago(since_monday() + 2, since_monday() + 1)?, 2)),
        ["this" | "last", "year", ..] => {
            let start = Date::new(named_year(words, today)?.0, 1, 1).ok()?;
            Some((Days::Between(start, start.last_of_year()), 2))
        }
        ["last", name, ..] if weekday(name).is_some() => {
            let day = today().nth_weekday(-1, weekday(name)?).ok()?;
            Some((Days::Between(day, day), 2))
        }
        ["past", unit, ..] if days_in(unit).is_some() => Some((ago(days_in(unit)?, 0)?, 2)),
        ["last" | "past", ..] => {
            let ((_, most), length) = count(&words[1..])?;
            Some((ago(most * days_in(words.get(length + 1)?)?, 0)?, length + 2))
        }
        [date, ..] if date.len() == "YYYY-MM-DD".len() && date.contains('-') => {
            date.parse().ok().map(|day| (Days::Between(day, day), 1))
        }
        [month, ..] if month.len() == "YYYY-MM".len() && month.contains('-') => {
            format!("{month}-01").parse().ok().map(|first: Date| (Days::Between(first, first.last_of_month()), 1))
        }
        _ => {
            let ((least, most), length) = count(words)?;
            let [unit, "ago" | "back", ..] = words[length..] else { return None };
            // "Two weeks ago" is as vague as a week is long.
            let unit = days_in(unit)?;
            Some((ago(most * unit + unit / 2, (least * unit - unit / 2).max(0))?, length + 2))
        }
    }
}

/// The least and the most that a count can mean.
fn count(words: &[&str]) -> Option<((i64, i64), usize)> {
    let (range, length) = match *words {
        ["a", "few" | "couple", ..] => return count(&words[1..]).map(|(range, length)| (range, length + 1)),
        ["few" | "several" | "some", ..] => ((2, 5), 1),
        ["couple", "of", ..] => ((2, 3), 2),
        ["couple", ..] => ((2, 3), 1),
        ["a", ..] => ((1, 1), 1),
        [word, ..] => {
            let spelled = (1..).zip(NUMBERS).find(|(_, name)| *name == word).map(|(number, _)| number);
            let number = i64::from(spelled.or_else(|| word.parse::<u8>().ok())?);
            ((number, number), 1)
        }
        [] => return None,
    };
    Some((range, length))
}

fn days_in(unit: &str) -> Option<i64> {
    match unit.trim_end_matches('s') {
        "day" => Some(1),
        "week" => Some(7),
        "month" => Some(30),
        "year" => Some(365),
        _ => None,
    }
}

fn month(word: &str) -> Option<i8> {
    let is_its_name = |name: &str| name == word || name[..3] == *word || (name, word) == ("september", "sept");
    (1..).zip(MONTHS).find(|(_, name)| is_its_name(name)).map(|(number, _)| number)
}

fn weekday(word: &str) -> Option<Weekday> {
    Weekday::Monday.cycle_forward().zip(WEEKDAYS).find(|(_, name)| *name == word).map(|(weekday, _)| weekday)
}

fn day_of_month(word: &str) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
    digits.parse().ok().filter(|day| (1..=31).contains(day))
}
