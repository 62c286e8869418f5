//! The rules, each with its rate by week, and one rule with its breaches. The figures are those of the report `rules`.

use std::ops::RangeInclusive;

use axum::response::Response;
use jiff::ToSpan;
use jiff::civil::{Date, Weekday};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use super::results;
use crate::formats::{local_time, quote};
use crate::query::{Period, Purpose};
use crate::search::period::week;
use crate::service::{Error, ErrorKind, Result, Sql};
use crate::web::params::Params;
use crate::web::visit::Visit;
use crate::web::weeks::{self, monday};

/// How many breaches of each rule the list shows.
const SAMPLE: &str = "3";
const PAGE: u16 = 100;
/// A chart has no room for more bars.
const MAX_WEEKS: i32 = 104;

pub fn list(visit: &mut Visit) -> Result<Response> {
    let values = replay(visit, &visit.params.scope().and("p.sample", SAMPLE))?;
    visit.render("rules.html", values)
}

pub fn view(visit: &mut Visit) -> Result<Response> {
    let (name, page) = (visit.name.clone(), visit.params.page(PAGE)?);
    let values = replay(visit, &visit.params.scope().and("p.rule", &name).and("p.limit", page.end.to_string()))?;
    if values.get_attr("rules").is_ok_and(|rules| rules.len() == Some(0)) {
        return Err(Error::new(ErrorKind::NotFound, format!("there is no rule {}", quote(&name))));
    }
    visit.render("rules.html", context! { name, first => page.start, ..values })
}

fn replay(visit: &mut Visit, params: &Params) -> Result<Value> {
    let facets = visit.filters()?;
    let request = results::request(visit, params, Sql::Report("rules".into()), Purpose::Data)?;
    let rows = results::by_name(&visit.report(request)?);
    let section = |name| -> Vec<Value> {
        rows.get_attr(name).and_then(|rows| Ok(rows.try_iter()?.collect())).unwrap_or_default()
    };
    let text = |row: &Value, column| Some(row.get_attr(column).ok()?.as_str()?.to_owned());
    let day = |text: Option<String>| text?.parse::<Date>().ok();
    let monday_of = |row: &Value| day(Period::new(None, None, text(row, "week").as_deref()).ok()?.since);
    let mut days: Vec<Date> = section("weeks").iter().filter_map(monday_of).collect();
    days.extend(section("effects").iter().filter_map(|row| day(text(row, "since"))));
    days.extend(day(text(&facets, "last_active_at").map(|time| local_time::day(&time))));

    // All charts have the same weeks.
    let Period { since, until, .. } = params.period()?;
    let period = day(since).unwrap_or(Date::MIN)..=day(until).unwrap_or(Date::MAX);
    let with_bars = |rule: Value| {
        let effect = section("effects").into_iter().find(|row| text(row, "rule") == text(&rule, "rule"));
        let since = effect.as_ref().and_then(|row| day(text(row, "since")));
        context! { effect, bars => Serde(bars(&days, &period, since)), ..rule }
    };
    let rules: Vec<Value> = section("rules").into_iter().chain(section("common")).map(with_bars).collect();
    Ok(context! { facets, rules, rows })
}

/// The days of one bar: a week, or as much of it as lies in the period and on one side of the rule's `since`.
#[derive(Serialize)]
struct Bar {
    week: Option<String>,
    first: String,
    last: String,
    label: String,
    is_whole_week: bool,
    is_after: bool,
}

/// From the week of the first of some days to that of the last.
fn bars(days: &[Date], period: &RangeInclusive<Date>, since: Option<Date>) -> Vec<Bar> {
    let mondays = || days.iter().filter_map(|day| monday((*day).clamp(*period.start(), *period.end())));
    let Some((first, last)) = mondays().min().zip(mondays().max()) else { return Vec::new() };
    let first = first.max(last.saturating_sub((7 * (MAX_WEEKS - 1)).days()));
    let end = last.saturating_add(6.days());
    let days: Vec<Date> =
        first.series(1.day()).take_while(|day| *day <= end).filter(|day| period.contains(day)).collect();
    let runs = days.chunk_by(|_, next| next.weekday() != Weekday::Monday && Some(*next) != since);
    let bar = |run: &[Date]| {
        let (first, last) = (run[0], run[run.len() - 1]);
        Bar {
            week: week(first),
            first: first.to_string(),
            last: last.to_string(),
            label: weeks::days(first, last),
            is_whole_week: run.len() == 7,
            is_after: since.is_some_and(|since| first >= since),
        }
    };
    runs.map(bar).collect()
}
