//! Dismissing a theme. Its page is that of any record.

use axum::response::{IntoResponse, Redirect, Response};

use super::record;
use crate::service::Result;
use crate::web::params::Params;
use crate::web::refusal::Refusal;
use crate::web::visit::Visit;

pub fn dismiss(visit: &mut Visit) -> Result<Response> {
    let form = visit.params.clone();
    let [reference, reason] = ["ref", "resolution"].map(|name| form.get(name).unwrap_or_default());
    let own_page = Params::default().and("ref", reference);
    if let Err(error) = visit.service().dismiss_theme(reference, reason, form.get("state"), form.owned("store")) {
        visit.become_page("/show", own_page);
        let refusal = Refusal::new(&error, form);
        return refusal.answer(record::page(visit, Some(&refusal))?);
    }
    // Only the review says where to go back to.
    let (route, params) = if form.get("back").is_some() { ("/", form.back()) } else { ("/show", own_page) };
    Ok(Redirect::to(&params.and("done", "dismissed").url(route)).into_response())
}
