//! Weeks as a page offers them: to pick from, and to step through.

use std::collections::BTreeSet;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::Serialize;

use super::params::Params;
use crate::search::period::{today, week};

/// One mistyped year must not add centuries of empty weeks.
const MAX_QUIET_WEEKS: usize = 520;

#[derive(Serialize)]
struct Week {
    /// As `2026-W10`.
    name: String,
    /// As `Mar 2 – 8`.
    label: String,
}

/// The choices of a page's picker, latest first.
#[derive(Serialize)]
pub struct Picker {
    /// The week of the address, which may have it as `last`.
    chosen: Option<String>,
    /// This week and the last, and every other in which something happened.
    active: Vec<Week>,
    quiet: Vec<Week>,
    earlier: Option<String>,
    later: Option<String>,
}

impl Week {
    fn of(day: Date) -> Option<Self> {
        let (first, last) = (monday(day)?, monday(day)?.checked_add(6.days()).ok()?);
        Some(Self { name: week(day)?, label: days(first, last) })
    }
}

impl Picker {
    pub fn new(params: &Params, active_days: &BTreeSet<String>) -> Self {
        let today = today();
        let until = params.period().ok().and_then(|period| period.until?.parse::<Date>().ok());
        let chosen = params.get("week").and(until);
        let recent = [Some(today), today.checked_sub(7.days()).ok(), chosen];
        let days = active_days.iter().map(|day| day.parse().ok()).chain(recent).flatten();
        let mondays: BTreeSet<Date> = days.filter_map(monday).collect();
        let before_today = monday(today).unwrap_or(today).series((-7).days()).take(MAX_QUIET_WEEKS);
        let quiet = before_today.take_while(|day| Some(day) > mondays.first()).filter(|day| !mondays.contains(day));
        let step = |days: i32| monday(until.unwrap_or(today).checked_add(days.days()).ok()?);
        Self {
            chosen: chosen.and_then(week),
            active: mondays.iter().rev().copied().filter_map(Week::of).collect(),
            quiet: quiet.filter_map(Week::of).collect(),
            earlier: step(-7).and_then(week),
            later: step(7).filter(|day| Some(day) <= mondays.last()).and_then(week),
        }
    }
}

pub fn monday(day: Date) -> Option<Date> {
    day.checked_sub(i32::from(day.weekday().to_monday_zero_offset()).days()).ok()
}

/// A run of days, with no month said twice. Only other years than this one are named.
pub fn days(first: Date, last: Date) -> String {
    let is_one_year = first.year() == last.year();
    let year = if is_one_year && last.year() == today().year() { String::new() } else { format!(", {}", last.year()) };
    let start = first.strftime(if is_one_year { "%b %-d" } else { "%b %-d, %Y" });
    match (first == last, is_one_year && first.month() == last.month()) {
        (true, _) => format!("{start}{year}"),
        (false, true) => format!("{start} – {}{year}", last.day()),
        (false, false) => format!("{start} – {}{year}", last.strftime("%b %-d")),
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_week_is_labelled_by_its_days() {
        let labels = [date(2021, 3, 3), date(2021, 3, 30), date(2021, 1, 1)].map(|day| Week::of(day).unwrap().label);
        assert_eq!(labels, ["Mar 1 – 7, 2021", "Mar 29 – Apr 4, 2021", "Dec 28, 2020 – Jan 3, 2021"]);
    }
}
