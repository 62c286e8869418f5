//! Dates and times in the spellings that people and programs use. A spelling with two readings,
//! such as `03/04/2026`, is refused: a wrong date does more harm than a missing one.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

/// Why a text gave no date. It prints as the end of a sentence whose subject is the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("is ambiguous: it could be {0} or {1}")]
    Ambiguous(Date, Date),
    #[error("is not a real date: the calendar has no such day or time")]
    Impossible,
    #[error("is not a date in any known spelling")]
    Unknown,
}

/// The day as it is written, whatever time, zone or remark follows it.
pub fn day(text: &str) -> Result<Date, Unreadable> {
    let text = text.trim();
    match iso_prefix(text) {
        Some(date) => date,
        None => spelled_out(text.split(['(', '—']).next().unwrap_or_default()).map(|(date, ..)| date),
    }
}

/// Any timestamp as UTC `YYYY-MM-DD HH:MM:SS`. With no zone it is taken to be UTC, and with no time
/// to be midnight. Ten digits are seconds since 1970, and thirteen are milliseconds.
pub fn utc_time(text: &str) -> Result<String, Unreadable> {
    let time = Offset::UTC.to_datetime(timestamp(text)?);
    Ok(format!("{} {:02}:{:02}:{:02}", time.date(), time.hour(), time.minute(), time.second()))
}

/// The time in UTC at which a day starts in a zone.
pub fn start_of_day(day: Date, zone: &TimeZone) -> Option<String> {
    let start = day.to_zoned_datetime(zone.clone()).ok()?.start_of_day().ok()?;
    Some(start.timestamp().strftime("%Y-%m-%d %H:%M:%S").to_string())
}

/// The instant that [`utc_time`] prints.
pub fn timestamp(text: &str) -> Result<Timestamp, Unreadable> {
    let text = text.trim();
    if iso_prefix(text).is_some() {
        if let Ok(instant) = text.parse() {
            return Ok(instant);
        }
        if let Ok(civil) = text.parse() {
            return Offset::UTC.to_timestamp(civil).map_err(|_| Unreadable::Impossible);
        }
    }
    match (text.len(), text.parse::<u64>()) {
        (10, Ok(seconds)) => Timestamp::from_second(seconds as i64),
        (13, Ok(milliseconds)) => Timestamp::from_millisecond(milliseconds as i64),
        _ => {
            let (date, time, offset) = spelled_out(text)?;
            offset.to_timestamp(date.to_datetime(time))
        }
    }
    .map_err(|_| Unreadable::Impossible)
}

/// Whether the text is exactly `YYYY-MM-DD`, real day or not.
pub fn is_iso(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| if at == 4 || at == 7 { byte == b'-' } else { byte.is_ascii_digit() };
    text.len() == 10 && text.bytes().enumerate().all(fits)
}

fn iso_prefix(text: &str) -> Option<Result<Date, Unreadable>> {
    let (date, rest) = text.split_at_checked(10)?;
    (is_iso(date) && !rest.starts_with(|c: char| c.is_ascii_digit()))
        .then(|| calendar(&date[..4], &date[5..7], &date[8..]).ok_or(Unreadable::Impossible))
}

fn spelled_out(text: &str) -> Result<(Date, Time, Offset), Unreadable> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let clock = r"(?ix-u)
            (?: (\d{1,2}) : (\d\d) (?: : (\d\d) )? | T (\d\d) (\d\d) (\d\d)? ) (?: [.,] \d+ )?
            \s* (?: ([ap]) \.? m \.? )? \s* (?: utc | gmt | z )?
            (?: (?<year> \d{4} ) \s+ )? \s* (?: (?<sign> [+-] ) (?<hours> \d\d? ) :? (?<minutes> \d\d )? )?";
        Regex::new(clock).expect("the pattern is valid")
    });
    const MAX_LENGTH: usize = 80;
    if text.len() > MAX_LENGTH {
        return Err(Unreadable::Unknown);
    }
    // No-break spaces and full-width digits become the ordinary ones.
    let text: String = text.nfkc().collect();
    let Some(clock) = text.contains([':', 'T']).then(|| CLOCK.captures(&text)).flatten() else {
        return Ok((date_of(&text)?, Time::midnight(), Offset::UTC));
    };
    let (whole, year) = (clock.get_match(), clock.name("year").map_or("", |year| year.as_str()));
    let date = date_of(&format!("{} {year} {}", &text[..whole.start()], &text[whole.end()..]))?;
    let (time, offset) = time_of(&clock).ok_or(Unreadable::Impossible)?;
    Ok((date, time, offset))
}

fn time_of(clock: &Captures<'_>) -> Option<(Time, Offset)> {
    let number = |found: Option<regex::Match<'_>>| found.and_then(|found| found.as_str().parse().ok()).unwrap_or(0i8);
    let [hour, minute, second] = [1, 2, 3].map(|group| number(clock.get(group).or(clock.get(group + 3))));
    let hour = match clock.get(7) {
        Some(half) if hour <= 12 => hour % 12 + if half.as_str().eq_ignore_ascii_case("p") { 12 } else { 0 },
        _ => hour,
    };
    let ahead = i32::from(number(clock.name("hours"))) * 3600 + i32::from(number(clock.name("minutes"))) * 60;
    let behind = clock.name("sign").is_some_and(|sign| sign.as_str() == "-");
    Some((Time::new(hour, minute, second, 0).ok()?, Offset::from_seconds(if behind { -ahead } else { ahead }).ok()?))
}

pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
pub const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const FILLERS: [&str; 13] = ["st", "nd", "rd", "th", "of", "at", "t", "年", "月", "日", "년", "월", "일"];

/// Tries each order in which the numbers could be meant, and accepts a single real day.
fn date_of(text: &str) -> Result<Date, Unreadable> {
    let text = text.to_lowercase();
    let mut month = None;
    for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        let abbreviates = |name: &&str| word.len() >= 3 && name.starts_with(word);
        match MONTHS.iter().position(abbreviates) {
            Some(index) if month.is_none() => month = Some((index + 1).to_string()),
            None if WEEKDAYS.iter().any(abbreviates) || FILLERS.contains(&word) => {}
            _ => return Err(Unreadable::Unknown),
        }
    }
    let numbers: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).collect();
    let orders = match (month.as_deref(), numbers.as_slice()) {
        (Some(month), &[year, day]) if year.len() == 4 => vec![[year, month, day]],
        (Some(month), &[day, year]) => vec![[year, month, day]],
        (None, &[all]) if all.len() == 8 => vec![[&all[..4], &all[4..6], &all[6..]]],
        (None, &[year, month, day]) if year.len() == 4 => vec![[year, month, day]],
        (None, &[a, b, year]) if year.len() == 4 => vec![[year, b, a], [year, a, b]],
        (None, &[a, b, c]) if c.len() == 2 => vec![[c, b, a], [c, a, b], [a, b, c]],
        _ => return Err(Unreadable::Unknown),
    };
    let mut readings = orders.into_iter().filter_map(|[year, month, day]| calendar(year, month, day));
    let first = readings.next().ok_or(Unreadable::Impossible)?;
    match readings.find(|other| *other != first) {
        Some(other) => Err(Unreadable::Ambiguous(first, other)),
        None => Ok(first),
    }
}

fn calendar(year: &str, month: &str, day: &str) -> Option<Date> {
    let year = match year.len() {
        2 => 2000 + year.parse::<i16>().ok()?,
        4 => year.parse().ok()?,
        _ => return None,
    };
    Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn every_spelling_of_a_day_gives_that_day() {
        for text in [
            "2026-03-25",
            "2026/03/25",
            "2026.3.25",
            "20260325",
            "25/03/2026",
            "3/25/2026",
            "3/25/26",
            "25.03.2026",
            "25 March 2026",
            "25-Mar-26",
            "Wednesday, March 25th, 2026",
            "2026年3月25日",
            "2026-03-25T23:30:00-08:00",
            "2026-03-25 (seen again 2026-04-01)",
            "March 25, 2026 at 9:15 PM",
        ] {
            assert_eq!(day(text), Ok(date(2026, 3, 25)), "{text}");
        }
    }

    #[test]
    fn a_refusal_names_its_cause() {
        assert_eq!(day("03/04/2026"), Err(Unreadable::Ambiguous(date(2026, 4, 3), date(2026, 3, 4))));
        assert_eq!(day("03/03/2026"), Ok(date(2026, 3, 3)));
        assert_eq!(day("2026-13-45"), Err(Unreadable::Impossible));
        assert_eq!(day("2026-02-29"), Err(Unreadable::Impossible));
        for text in ["", "soon", "March 2026", "2026-03", "46106", "1.2.3"] {
            assert_eq!(day(text), Err(Unreadable::Unknown), "{text}");
        }
    }

    #[test]
    fn every_spelling_of_an_instant_gives_utc() {
        for text in [
            "2026-03-03T13:00:00.250Z",
            "2026-03-03 13:00:00",
            "2026-03-03 13:00",
            "2026-03-03 13:00:00 UTC",
            "2026-03-03T14:00:00+01:00",
            "2026-03-03 08:00:00 -0500",
            "20260303T130000Z",
            "2026/03/03 1:00 pm",
            "Tue, 03 Mar 2026 13:00:00 GMT",
            "Tue Mar 3 18:30:00 2026 +0530",
            "Tue Mar 3 13:00:00 UTC 2026",
            "1772542800",
            "1772542800000",
        ] {
            assert_eq!(utc_time(text).as_deref(), Ok("2026-03-03 13:00:00"), "{text}");
        }
        assert_eq!(utc_time("2026-03-03").as_deref(), Ok("2026-03-03 00:00:00"));
        assert_eq!(utc_time("2026-03-03 25:00"), Err(Unreadable::Impossible));
        assert_eq!(utc_time("2026-03-03 13:00 CST"), Err(Unreadable::Unknown));
    }
}
