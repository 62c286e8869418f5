//! The form that logs an observation, filled in from friction or from a turn.

use axum::response::{IntoResponse, Redirect, Response};
use minijinja::context;
use minijinja::value::Serde;

use crate::author::observation::New;
use crate::service::Result;
use crate::web::params::Params;
use crate::web::refusal::Refusal;
use crate::web::visit::Visit;

pub fn view(visit: &mut Visit) -> Result<Response> {
    let draft = match visit.params.get("from") {
        Some(reference) => visit.service().observation_from(reference, &New::default())?,
        None => New::default(),
    };
    form(visit, draft, None)
}

/// The form has had the citation already, so this writes just what the user saw and left there.
pub fn write(visit: &mut Visit) -> Result<Response> {
    let params = &visit.params;
    let field = |name| params.get(name).unwrap_or_default().replace("\r\n", "\n");
    let new = New {
        title: field("title"),
        targets: field("targets").lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect(),
        area: field("area"),
        body: field("body"),
        session_context: params.owned("session_context"),
        store: params.owned("store"),
        ..New::default()
    };
    match visit.service().log_from_form(&new, params.get("from")) {
        Ok(logged) => {
            let written = logged.value.written;
            let opened = Params::default().and("ref", written.locator).and("done", "logged").with("about", written.id);
            Ok(Redirect::to(&opened.url("/observations")).into_response())
        }
        Err(error) => {
            let refusal = Refusal::new(&error, visit.params.clone());
            visit.become_page("/observations/new", visit.params.only(&["from", "store"]));
            refusal.answer(form(visit, new, Some(&refusal))?)
        }
    }
}

fn form(visit: &mut Visit, draft: New, refusal: Option<&Refusal>) -> Result<Response> {
    let New { title, targets, area, body, session_context, .. } = draft;
    let stores = Serde(visit.facets()?.stores);
    let values = context! { title, targets => targets.join("\n"), area, body, session_context, stores, refusal => Serde(refusal) };
    visit.render("new_observation.html", values)
}
