//! The rules, each with its rate by week, and one rule with its breaches. The figures are those of the report `rules`.

use axum::response::Response;
use jiff::ToSpan;
use jiff::civil::Date;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::results;
use crate::formats::{local_time, quote};
use crate::query::{Period, Purpose};
use crate::service::{Error, ErrorKind, Result, Sql};
use crate::web::params::Params;
use crate::web::visit::Visit;
use crate::web::weeks::{Week, monday};

/// How many breaches of each rule the list shows.
const SAMPLE: &str = "3";
const PAGE: u16 = 100;
/// A chart has no room for more bars.
const MAX_WEEKS: usize = 104;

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
    let texts = |name, column| -> Vec<String> {
        section(name).iter().filter_map(|row| Some(row.get_attr(column).ok()?.as_str()?.to_owned())).collect()
    };
    let mondays =
        texts("weeks", "week").into_iter().filter_map(|week| Period::new(None, None, Some(&week)).ok()?.since);
    let last_active = facets.get_attr("last_active_at").ok().and_then(|time| Some(local_time::day(time.as_str()?)));
    let days = mondays.chain(texts("effects", "since")).chain(last_active).filter_map(|day| day.parse().ok());
    let axis = axis(&days.collect::<Vec<_>>(), &params.period()?);
    Ok(context! { facets, axis => Serde(axis), rules => [section("rules"), section("common")].concat(), rows })
}

/// Every week from the first of some days to the last, as far as they lie in the period. All charts share it.
fn axis(days: &[Date], period: &Period) -> Vec<Week> {
    let [since, until] = [&period.since, &period.until].map(|day| day.as_ref()?.parse::<Date>().ok());
    let within = |day: &Date| (*day).clamp(since.unwrap_or(Date::MIN), until.unwrap_or(Date::MAX));
    let ends = days.iter().map(within).min().and_then(monday).zip(days.iter().map(within).max().and_then(monday));
    let Some((first, last)) = ends else { return Vec::new() };
    let backwards = last.series((-7).days()).take_while(|day| *day >= first).take(MAX_WEEKS);
    let mut weeks: Vec<Week> = backwards.filter_map(Week::of).collect();
    weeks.reverse();
    weeks
}
