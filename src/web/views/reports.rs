//! The saved reports, and each with its parameters.

use axum::response::Response;
use minijinja::context;
use minijinja::value::Serde;

use super::results;
use crate::query::reports;
use crate::service::{Result, Sql};
use crate::web::visit::Visit;

pub fn list(visit: &mut Visit) -> Result<Response> {
    visit.render("reports.html", context! { reports => Serde(visit.service().reports().value) })
}

pub fn view(visit: &mut Visit) -> Result<Response> {
    let name = visit.name.clone();
    if !reports::is_name(&name) {
        return super::not_found(visit);
    }
    let sql = Sql::Report(name.clone());
    if visit.params.get("format") == Some("csv") {
        return results::csv(visit, sql, &name);
    }
    let saved = visit.service().parse(&sql)?;
    let values = context! {
        facets => Serde(visit.facets()?),
        fields => results::fields(&saved),
        title => saved.title.unwrap_or_else(|| name.clone()),
        description => saved.description,
        name,
        ..results::outcome(visit, sql)
    };
    visit.render("report.html", values)
}
