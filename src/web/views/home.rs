//! The weekly review. Every figure and row is the report's; the page only lays them out and adds the buttons.

use axum::response::Response;
use jiff::civil::Date;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::results;
use crate::query::Purpose;
use crate::search::period::today;
use crate::service::{Result, Sql};
use crate::web::visit::Visit;
use crate::web::weeks;

const REPORT: &str = "weekly";

pub fn view(visit: &mut Visit) -> Result<Response> {
    // The page has no field for the report's own parameters, so none may change its figures unseen.
    visit.params = visit.params.scope().with("done", visit.params.get("done"));
    let facets = visit.filters()?;
    let request = results::request(visit, &visit.params, Sql::Report(REPORT.into()), Purpose::PageWithCharts)?;
    let results = visit.report(request)?;
    let is_built_in = visit.service().is_built_in(REPORT);
    if is_built_in {
        // The page leaves out what has no evidence, and says the rest of these in its own words.
        results.notes.iter().for_each(|note| visit.withdraw(note));
    }
    let scope = results::scope(&visit.params, &results).unwrap_or_else(|| visit.params.scope());
    let period = scope.period()?;
    let [first, last] = [period.since, period.until].map(|day| day?.parse::<Date>().ok());
    let left_out = results.sections.iter().map(|part| (part.section.name.clone(), Value::from(part.left_out)));
    let values = context! {
        facets,
        scope => Serde(scope),
        days => first.zip(last).map(|(first, last)| weeks::days(first, last)),
        is_past => last.is_some_and(|last| last < today()),
        // A report that the user has put in its place may have any sections, and is shown as any other.
        is_built_in,
        rows => results::by_name(&results),
        left_out => Value::from_pairs(left_out),
        report => results::sections(visit, results.clone()),
    };
    visit.render("home.html", values)
}
