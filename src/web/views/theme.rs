//! Dismissing a theme. Its page is that of any record.

use axum::response::{IntoResponse, Redirect, Response};

use crate::service::Result;
use crate::web::links;
use crate::web::visit::Visit;

pub fn dismiss(visit: &mut Visit) -> Result<Response> {
    let [reference, reason] = ["ref", "resolution"].map(|name| visit.params.get(name).unwrap_or_default());
    visit.service().dismiss_theme(reference, reason, visit.params.owned("store"))?;
    Ok(Redirect::to(&links::record(reference)).into_response())
}
