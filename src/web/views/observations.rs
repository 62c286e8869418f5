//! The queue with one entry open beside it, and the forms with which a review ends.

use axum::response::{IntoResponse, Redirect, Response};
use minijinja::context;
use minijinja::value::Serde;
use serde_json::Value as Json;

use super::record;
use crate::author::observation::{Change, Set};
use crate::formats::observation::Status;
use crate::records::show::text;
use crate::service::{Error, QueueRequest, Result, Seen};
use crate::web::params::Params;
use crate::web::refusal::Refusal;
use crate::web::visit::Visit;

const PAGE: u16 = 100;

pub fn view(visit: &mut Visit) -> Result<Response> {
    page(visit, None)
}

fn page(visit: &mut Visit, refusal: Option<&Refusal>) -> Result<Response> {
    let params = &visit.params;
    let request = QueueRequest {
        status: params.get("status").unwrap_or("open").into(),
        target: params.owned("target"),
        proposes: params.owned("proposes"),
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
    let mut opened = match visit.params.owned("ref").or(listed) {
        Some(reference) => open(visit, &reference)?,
        None => None,
    };
    // The entry of a refused form may have moved, and another may have its ref now.
    if let Some(id) = refusal.and_then(|refusal| refusal.typed.get("id"))
        && opened.as_ref().is_none_or(|(entry, _)| entry["id"] != id)
    {
        opened = open(visit, id)?;
    }
    let (entry, seen) = opened.unzip();
    let values = context! {
        place => entry.as_ref().and_then(|entry| queue.rows.iter().position(|row| row["ref"] == entry["ref"])),
        queue => Serde(&queue),
        entry => Serde(&entry),
        seen => Serde(seen),
        status => request.status,
        first => request.rows.start,
        refusal => Serde(refusal),
        facets => visit.filters()?,
    };
    visit.render("observations.html", values)
}

/// The observation that a ref or an id means, with what its forms have to send back.
fn open(visit: &mut Visit, name: &str) -> Result<Option<(Json, Seen)>> {
    let seen = visit.ask(|service| service.seen(name))?;
    let found = record::find(visit, name)?.into_iter().find(|found| found["kind"] == "observation");
    let Some(entry) = found else { return Ok(None) };
    match entry["ref"].as_str() {
        Some(reference) if seen.version.is_none() && reference != name => open(visit, reference),
        _ => Ok(Some((entry, seen))),
    }
}

pub fn set(visit: &mut Visit) -> Result<Response> {
    let form = visit.params.clone();
    let status: Status = form.get("status").unwrap_or_default().parse().map_err(Error::invalid)?;
    let reference = form.get("ref").unwrap_or_default();
    match decide(visit, reference, status) {
        Ok(()) => Ok(back(&form, status.name(), form.get("id").unwrap_or(reference))),
        Err(error) => {
            visit.become_page("/observations", form.back().without(&["place"]).and("ref", reference));
            let refusal = Refusal::new(&error, form);
            refusal.answer(page(visit, Some(&refusal))?)
        }
    }
}

fn decide(visit: &Visit, reference: &str, status: Status) -> Result<()> {
    let form = &visit.params;
    // Some dialects let an entry close without a reason, but the form asks for one, and spaces are none.
    let (field, wanted) = match status {
        Status::Parked => ("parked_until", "say what it waits for"),
        Status::Actioned => ("resolution", "say what was done"),
        _ => ("resolution", "give a reason"),
    };
    if status != Status::Open && form.get(field).is_none() {
        return Err(Error::invalid(wanted).about(field));
    }
    let change = Change {
        status: Some(status),
        resolution: form.owned("resolution"),
        parked_until: form.owned("parked_until"),
        reference: form.owned("reference"),
        rule: None,
    };
    let seen = Seen { id: form.owned("id"), version: form.owned("version") };
    visit.service().decide(reference, &seen, change).map(drop)
}

pub fn record_review(visit: &mut Visit) -> Result<Response> {
    let done = visit.service().set(&Set { reviewed: true, store: visit.params.owned("store"), ..Set::default() })?;
    Ok(back(&visit.params, "reviewed", &done.value.review.map(|review| review.store).unwrap_or_default()))
}

/// Returns to the queue as it was filtered, and has it say what was done.
fn back(params: &Params, done: &str, about: &str) -> Response {
    Redirect::to(&params.back().and("done", done).and("about", about).url("/observations")).into_response()
}
