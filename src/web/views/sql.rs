//! The SQL editor, beside the schema.

use axum::response::Response;
use minijinja::context;
use minijinja::value::Serde;

use super::results;
use crate::query::reports;
use crate::service::{Result, Service, Sql};
use crate::web::visit::Visit;

pub fn view(visit: &mut Visit) -> Result<Response> {
    let saved = visit.params.owned("report").filter(|name| reports::is_name(name));
    let text = match (visit.params.owned("q"), saved) {
        (None, Some(name)) => Some(visit.service().parse(&Sql::Report(name))?.source().to_owned()),
        (text, _) => text,
    };
    let schema = Serde(Service::schema(None)?);
    let Some(text) = text else { return visit.render("sql.html", context! { schema }) };
    let sql = Sql::from_typed(text.clone())?;
    // SQL that cannot be read has no fields, and running it says why.
    let report = visit.service().parse(&sql).unwrap_or_default();
    if visit.params.get("format") == Some("csv") {
        return results::csv(visit, sql, "query");
    }
    let facets = visit.filters()?;
    let values = context! { schema, text, facets, fields => results::fields(&report), ..results::outcome(visit, sql) };
    visit.render("sql.html", values)
}
