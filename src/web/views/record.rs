//! Whatever a ref means: an observation, a skill, a trace, a pattern, a theme, a file or a commit.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use minijinja::context;
use minijinja::value::Serde;
use serde_json::{Value as Json, json};

use crate::records::show::Layout;
use crate::service::{Error, Result, Shown};
use crate::web::links;
use crate::web::refusal::Refusal;
use crate::web::visit::Visit;

pub fn view(visit: &mut Visit) -> Result<Response> {
    page(visit, None)
}

pub fn page(visit: &mut Visit, refusal: Option<&Refusal>) -> Result<Response> {
    let reference = visit.params.owned("ref").ok_or(Error::invalid("`ref` has to say what to show"))?;
    let records = find(visit, &reference)?;
    if let [only] = records.as_slice()
        && let Some(id) = only["session_id"].as_str().filter(|_| only["kind"] == "session")
    {
        let passage = (!only["line"].is_null()).then_some(reference);
        let url = links::session(id) + &visit.params.only(&["mark", "near"]).with("at", passage).query();
        return Ok(Redirect::to(&url).into_response());
    }
    let status = if records.is_empty() { StatusCode::NOT_FOUND } else { StatusCode::OK };
    // Dismissing a theme writes an observation.
    let stores =
        if records.iter().any(|record| record["kind"] == "theme") { visit.facets()?.stores } else { Vec::new() };
    let values = context! { records => Serde(records), reference, stores => Serde(stores), refusal => Serde(refusal) };
    Ok((status, visit.render("records.html", values)?).into_response())
}

/// Sessions and observations name skills that are not installed, so this page does not depend on finding one.
pub fn skill(visit: &mut Visit) -> Result<Response> {
    let name = visit.name.clone();
    let mut records = find(visit, &name)?;
    records.retain(|record| record["kind"] == "skill");
    // The first is the copy that an agent loads, and it links to the others.
    records.truncate(1);
    visit.render("records.html", context! { records => Serde(records), skill => name })
}

/// The matches as `obs show` gives them in JSON, each with the names of the columns to show.
pub fn find(visit: &mut Visit, reference: &str) -> Result<Vec<Json>> {
    let shown = visit.ask(|service| service.show(reference))?;
    Ok(shown.iter().map(laid_out).collect())
}

fn laid_out(shown: &Shown) -> Json {
    let mut json = json!(shown);
    if let Shown::Record(record) = shown {
        let Layout { heading, facts, text, is_text_last, .. } = record.layout();
        json["layout"] = json!({"heading": heading, "facts": facts, "text": text, "is_text_last": is_text_last});
        // A template would go through a map in the order of its keys.
        json["links"] = json["links"].as_object().into_iter().flatten().map(|list| json!(list)).collect();
    }
    json
}
