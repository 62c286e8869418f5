//! Recall, or exact search.

use axum::response::Response;
use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::records::Kind;
use crate::search::{Filter, Hit};
use crate::service::{Result, SearchRequest};
use crate::web::params::Params;
use crate::web::visit::Visit;
use crate::web::wording::worded;
use crate::web::{links, snippet};

const PAGE: u16 = 20;

pub fn view(visit: &mut Visit) -> Result<Response> {
    let facets = visit.filters()?;
    let found = match visit.params.owned("q") {
        // Half-typed text is often a mistake, which is no reason to leave the page.
        Some(text) => find(visit, text).unwrap_or_else(|error| context! { error => worded(&error.message) }),
        None => context! {},
    };
    visit.render("search.html", context! { facets, ..found })
}

fn find(visit: &mut Visit, text: String) -> Result<Value> {
    let params = &visit.params;
    let filter = Filter {
        kinds: params.choice("kind")?.into_iter().collect(),
        project: params.owned("project"),
        agent: params.owned("agent"),
        session: params.owned("session"),
        period: params.period()?,
        ..Filter::default()
    };
    let (rows, is_exact) = (params.page(PAGE)?, params.get("exact").is_some());
    // One more than the page holds tells whether there is a next.
    let request =
        SearchRequest { text, wordings: Vec::new(), filter, limit: rows.end as usize + 1, wants_advice: true };
    let found = visit.ask(|service| if is_exact { service.search(&request) } else { service.recall(&request) })?;
    let listed = |hit| listed(hit, &request.text);
    Ok(context! {
        hits => found.hits.iter().skip(rows.start as usize).take(rows.len()).map(listed).collect::<Vec<_>>(),
        first => rows.start,
        has_more => found.hits.len() > rows.end as usize,
        nearest => found.nearest.iter().map(listed).collect::<Vec<_>>(),
        advice => found.advice.as_ref().map(worded),
    })
}

/// A hit with its snippet in pieces, of which every second one matched, and the link that opens it there.
fn listed(hit: &Hit, question: &str) -> Value {
    // A call, its output and a pattern's JSON are shown as they are.
    let is_verbatim = hit.role.as_deref() == Some("tool") || hit.kind == Kind::Pattern;
    let matches = snippet::whole_words(&hit.snippet, &hit.highlights);
    let pieces = snippet::pieces(&hit.snippet, &matches, !is_verbatim);
    // The words may stand in many places. `near` tells the script which of them the snippet is.
    let marked = snippet::phrases(&hit.snippet, &matches, question).join("|");
    let params = Params::default().and("mark", marked).and("near", pieces.concat());
    let href = match hit.session_id.as_ref().zip(hit.short_ref.as_ref()) {
        Some((session, passage)) => links::session(session) + &params.and("at", passage).query(),
        None => params.and("ref", &hit.reference).url("/show"),
    };
    context! { href, is_verbatim, pieces => Serde(pieces), short_ref => hit.short_ref.clone(), ..Value::from(Serde(hit)) }
}
