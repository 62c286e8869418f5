//! The weekly review, a week at a time.

use axum::response::Response;
use jiff::ToSpan;
use jiff::civil::Date;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::results;
use crate::formats::local_time;
use crate::query::{Results, SectionRows};
use crate::render;
use crate::search::period::{today, week};
use crate::service::{Result, Sql};
use crate::web::visit::Visit;

pub fn view(visit: &mut Visit) -> Result<Response> {
    let facets = visit.facets()?;
    let results = results::run(visit, Sql::Report("weekly".into()))?.results;
    let [periods, activity, stores] = ["period", "activity", "stores"].map(|name| rows(&results, name));

    // The report works out its own period, unless the user has replaced it with one that does not.
    let asked = visit.params.period()?;
    let end = |name, asked: Option<String>| {
        let found = periods.first().and_then(|row| Some(row.get_attr(name).ok()?.as_str()?.to_owned()));
        found.or(asked)
    };
    let (since, until) = (end("since", asked.since), end("until", asked.until));
    let scope = visit.params.clone().without(&["week"]).with("since", since.clone()).with("until", until.clone());
    let last_day: Date = until.as_ref().and_then(|day| day.parse().ok()).unwrap_or_else(today);
    let week_at = |days: i32| last_day.checked_add(days.days()).ok().and_then(week);
    let last_active = facets.last_active_at.as_deref().and_then(|time| local_time::day(time).parse().ok());
    let values = context! {
        report => results::sections(visit, results, &scope),
        earlier => week_at(-7),
        later => week_at(7).filter(|later| Some(later) <= week(today()).as_ref()),
        last_active_week => last_active.and_then(week),
        facets => Serde(&facets),
        since, until, periods, activity, stores,
    };
    visit.render("home.html", values)
}

/// A section's rows by the names of their columns.
fn rows(results: &Results, section: &str) -> Vec<Value> {
    let value = |value: &render::Value| match value {
        render::Value::Integer(number) => Value::from(*number),
        render::Value::Real(number) => Value::from(*number),
        render::Value::Text(text) => Value::from(text.as_str()),
        _ => Value::from(()),
    };
    let named = |part: &SectionRows| -> Vec<Value> {
        let row = |row: &Vec<render::Value>| Value::from_pairs(part.columns.iter().cloned().zip(row.iter().map(value)));
        part.rows.iter().map(row).collect()
    };
    results.sections.iter().find(|part| part.section.name == section).map(named).unwrap_or_default()
}
