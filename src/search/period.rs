//! The days that `--since`, `--until` and `--week` ask for, in the user's own time zone.

use anyhow::{Result, ensure};
use jiff::civil::{Date, ISOWeekDate, Weekday};
use jiff::{Span, ZonedDateTime};

use crate::error::{Advice, Error, message};
use crate::formats::date::start_of_day;
use crate::formats::local_time;

/// A run of whole days. Either end may be open.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Period {
    /// The first day, as `YYYY-MM-DD`.
    pub since: Option<String>,
    /// The last day, which is included.
    pub until: Option<String>,
    /// When the first day starts, as `YYYY-MM-DD HH:MM:SS` in UTC.
    pub since_time: Option<String>,
    /// When the day after the last starts: the first moment that is excluded.
    pub until_time: Option<String>,
}

impl Period {
    /// Reads two dates, months or ages (`2026-03-02`, `2026-03`, `7d`), or a week (`2026-W10`, `this`, `last`).
    pub fn new(since: Option<&str>, until: Option<&str>, week: Option<&str>) -> Result<Self> {
        if since.or(until).or(week).is_none() {
            return Ok(Self::default());
        }
        Self::at(&local_time::now(), since, until, week)
    }

    fn at(now: &ZonedDateTime, since: Option<&str>, until: Option<&str>, week: Option<&str>) -> Result<Self> {
        let day = |name: &str, text: Option<&str>, end_of_month: fn(Date) -> Date| {
            let mistake = |text| {
                let rule = format!(
                    " takes a date such as 2026-03-02, a month such as 2026-03 or an age such as 7d, 2w, 3m or 1y, not `{text}`"
                );
                Error::invalid(message![Advice::input(name), rule])
            };
            let read = |text| month(text).map(end_of_month).or_else(|| day(text, now.date()));
            text.map(|text| read(text).ok_or_else(|| mistake(text))).transpose()
        };
        let (first, last) = match week {
            Some(week) => {
                let [week_input, since_input, until_input] = ["week", "since", "until"].map(Advice::input);
                let conflict = message![week_input.clone(), " cannot go with ", since_input, " or ", until_input];
                ensure!(since.or(until).is_none(), Error::invalid(conflict));
                let days = week_day(week, Weekday::Monday, now.date()).zip(week_day(week, Weekday::Sunday, now.date()));
                let unknown = format!("there is no week `{week}`; ");
                let unknown = message![unknown, week_input, " takes an ISO week such as 2026-W10, `this` or `last`"];
                Some(days.ok_or(Error::invalid(unknown))?).unzip()
            }
            None => (day("since", since, Date::first_of_month)?, day("until", until, Date::last_of_month)?),
        };
        if let (Some(first), Some(last)) = (first, last) {
            ensure!(first <= last, "the period starts on {first}, after its end on {last}");
        }
        let zone = now.time_zone();
        // The calendar's very last days cannot be placed in a zone. No record is that late.
        let or_never = |time: Option<String>| time.unwrap_or_else(|| "9999-12-31 23:59:59".into());
        Ok(Self {
            since: first.map(|day| day.to_string()),
            until: last.map(|day| day.to_string()),
            since_time: first.map(|day| or_never(start_of_day(day, zone))),
            until_time: last.map(|day| or_never(day.tomorrow().ok().and_then(|next| start_of_day(next, zone)))),
        })
    }
}

/// The user's date now.
pub fn today() -> Date {
    local_time::now().date()
}

/// The ISO week of a day, as `2026-W10`.
pub fn week(day: Date) -> Option<String> {
    if day.year() >= 1000 { Some(day.strftime("%G-W%V").to_string()) } else { None }
}

fn day(text: &str, today: Date) -> Option<Date> {
    let age = match text {
        "today" => Span::new(),
        "yesterday" => Span::new().days(1),
        _ if text.len() == "YYYY-MM-DD".len() && text.contains('-') => return text.parse().ok(),
        _ => age(text)?,
    };
    today.checked_sub(age).ok().filter(|day| day.year() >= 0)
}

/// The first day of a month that is written as `2026-03`.
fn month(text: &str) -> Option<Date> {
    if text.len() == "YYYY-MM".len() { format!("{text}-01").parse().ok() } else { None }
}

fn age(text: &str) -> Option<Span> {
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let count: u32 = count.parse().ok()?;
    match unit {
        "d" => Span::new().try_days(count).ok(),
        "w" => Span::new().try_weeks(count).ok(),
        "m" => Span::new().try_months(count).ok(),
        "y" => Span::new().try_years(count).ok(),
        _ => None,
    }
}

fn week_day(text: &str, weekday: Weekday, today: Date) -> Option<Date> {
    let named = match text.to_ascii_lowercase().as_str() {
        "this" => week(today),
        "last" => week(today.checked_sub(Span::new().weeks(1)).ok()?),
        _ => None,
    };
    let text = named.as_deref().unwrap_or(text);
    let (year, week) = text.split_once(['W', 'w'])?;
    let year = year.strip_suffix('-').unwrap_or(year);
    let year = year.parse().ok().filter(|year| *year >= 1000)?;
    Some(ISOWeekDate::new(year, week.parse().ok()?, weekday).ok()?.date())
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    /// As seen in New York late on 10 March 2026, when it is the 11th in UTC. Clocks changed on the 8th.
    fn period(since: Option<&str>, until: Option<&str>, week: Option<&str>) -> Option<String> {
        let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        let now = jiff::civil::date(2026, 3, 10).at(23, 0, 0, 0).to_zoned_datetime(zone).unwrap();
        let Period { since, until, since_time, until_time } = Period::at(&now, since, until, week).ok()?;
        Some([since, until, since_time, until_time].map(Option::unwrap_or_default).join("|"))
    }

    #[test]
    fn days_are_the_users_own() {
        for (since, until, week, expected) in [
            (None, None, Some("2026-W10"), "2026-03-02|2026-03-08|2026-03-02 05:00:00|2026-03-09 04:00:00"),
            (None, None, Some("2026-W53"), "2026-12-28|2027-01-03|2026-12-28 05:00:00|2027-01-04 05:00:00"),
            (None, None, Some("2026w1"), "2025-12-29|2026-01-04|2025-12-29 05:00:00|2026-01-05 05:00:00"),
            (None, None, Some("this"), "2026-03-09|2026-03-15|2026-03-09 04:00:00|2026-03-16 04:00:00"),
            (None, None, Some("Last"), "2026-03-02|2026-03-08|2026-03-02 05:00:00|2026-03-09 04:00:00"),
            (Some("2026-01"), Some("2026-02"), None, "2026-01-01|2026-02-28|2026-01-01 05:00:00|2026-03-01 05:00:00"),
            (Some("7d"), None, None, "2026-03-03||2026-03-03 05:00:00|"),
            (Some("1m"), Some("today"), None, "2026-02-10|2026-03-10|2026-02-10 05:00:00|2026-03-11 04:00:00"),
            (None, Some("9999-12-31"), None, "|9999-12-31||9999-12-31 23:59:59"),
        ] {
            assert_eq!(period(since, until, week).as_deref(), Some(expected));
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for since in ["", "d", "-7d", "7é", "7h", "2026-02-30", "2026-13", "03/04/2026", "99999999d", "5000y"] {
            assert_eq!(period(Some(since), None, None), None, "{since}");
        }
        for week in ["2026-W54", "2025-W53", "2026-W00", "26-W10", "10"] {
            assert_eq!(period(None, None, Some(week)), None, "{week}");
        }
        assert_eq!(period(Some("2026-03-02"), Some("2026-03-01"), None), None);
    }
}
