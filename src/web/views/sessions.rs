//! The list of sessions.

use axum::response::Response;
use minijinja::context;
use minijinja::value::Serde;

use crate::service::{Result, SessionsRequest};
use crate::web::visit::Visit;

const PAGE: u16 = 50;

pub fn view(visit: &mut Visit) -> Result<Response> {
    let params = &visit.params;
    let request = SessionsRequest {
        project: params.owned("project"),
        agent: params.owned("agent"),
        skill: params.owned("skill"),
        period: params.period()?,
        having: params.choice("having")?,
        order: params.choice("sort")?.unwrap_or_default(),
        is_ascending: params.get("order") == Some("asc"),
        rows: params.page(PAGE)?,
    };
    let sessions = Serde(visit.ask(|service| service.sessions(&request))?);
    let facets = visit.filters()?;
    visit.render(
        "sessions.html",
        context! { sessions, facets, sort => Serde(request.order), first => request.rows.start },
    )
}
