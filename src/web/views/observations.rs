//! The queue with one entry open beside it, and the forms with which a review ends.

use axum::response::{IntoResponse, Redirect, Response};
use minijinja::context;
use minijinja::value::Serde;

use super::record;
use crate::author::observation::{Change, Set};
use crate::formats::observation::Status;
use crate::records::show::text;
use crate::service::{Error, QueueRequest, Result};
use crate::web::params::Params;
use crate::web::visit::Visit;

const PAGE: u16 = 100;

pub fn view(visit: &mut Visit) -> Result<Response> {
    let params = &visit.params;
    let request = QueueRequest {
        status: params.get("status").unwrap_or("open").into(),
        target: params.owned("target"),
        area: params.owned("area"),
        project: params.owned("project"),
        store: params.owned("store"),
        period: params.period()?,
        rows: params.page(PAGE)?,
    };
    let queue = visit.ask(|service| service.queue(&request))?;
    // A write can move the lines of a log, so the entry after it is named by its place in the list.
    let place = visit.params.get("place").and_then(|place| place.parse().ok()).unwrap_or(0);
    let listed = queue.rows.get(place).or(queue.rows.last()).map(|row| text(row, "ref").to_owned());
    let entry = match visit.params.owned("ref").or(listed) {
        Some(reference) => record::find(visit, &reference)?.into_iter().find(|found| found["kind"] == "observation"),
        None => None,
    };
    let place = entry.as_ref().and_then(|entry| queue.rows.iter().position(|row| row["ref"] == entry["ref"]));
    let (status, first) = (request.status, request.rows.start);
    let values = context! { place, queue => Serde(queue), entry => Serde(entry), status, first };
    visit.render("observations.html", values)
}

pub fn set(visit: &mut Visit) -> Result<Response> {
    let params = &visit.params;
    let status: Status = params.get("status").unwrap_or_default().parse().map_err(Error::invalid)?;
    let change = Change {
        status: Some(status),
        resolution: params.owned("resolution"),
        parked_until: params.owned("parked_until"),
        reference: params.owned("reference"),
        rule: None,
    };
    let (reference, id) = (params.get("ref").unwrap_or_default(), params.get("id"));
    visit.service().set_listed(reference, id, change)?;
    Ok(back(params, status.name(), id.unwrap_or(reference)))
}

pub fn record_review(visit: &mut Visit) -> Result<Response> {
    let done = visit.service().set(&Set { reviewed: true, store: visit.params.owned("store"), ..Set::default() })?;
    Ok(back(&visit.params, "reviewed", &done.value.review.map(|review| review.store).unwrap_or_default()))
}

/// Returns to the queue as it was filtered, and has it say what was done.
fn back(params: &Params, done: &str, about: &str) -> Response {
    let query = params.get("back").and_then(|url| url.split_once('?')).map_or("", |(_, query)| query);
    Redirect::to(&Params::parse(query).and("done", done).and("about", about).url("/observations")).into_response()
}
