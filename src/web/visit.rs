//! One request, as a view sees it. Views block, so each runs on a thread of its own.

use std::pin::Pin;
use std::sync::{Arc, mpsc};

use anyhow::Context as _;
use axum::Form;
use axum::extract::{RawPathParams, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::Site;
use super::params::Params;
use super::weeks::Picker;
use super::wording::worded;
use crate::query::Results;
use crate::render::MaskCount;
use crate::service::worker::{CancelOnDrop, Limits};
use crate::service::{
    Answer, Error, ErrorKind, Event, Facets, Gathering, Message, QueryRequest, Result, Service, Sink,
};

/// The most that one query may give, for a page or for a download.
const MAX_ROW_BYTES: usize = 64 << 20;

pub struct Visit {
    site: Arc<Site>,
    path: String,
    /// The part of the path that varies, such as a report's name.
    pub name: String,
    /// From the URL, or for a write from its form.
    pub params: Params,
    /// What the service has remarked so far, which the page then shows.
    notes: Vec<String>,
    /// The most secrets that one answer for the page has held.
    secrets: usize,
    is_synced: bool,
    /// Its other end is dropped when the browser stops waiting, and that cancels whatever was sent.
    workers: mpsc::Sender<CancelOnDrop>,
}

type View = fn(&mut Visit) -> Result<Response>;
type Pending = Pin<Box<dyn Future<Output = Response> + Send>>;

/// A view as axum takes it.
pub fn handler(view: View) -> impl Fn(State<Arc<Site>>, Uri, RawPathParams, Form<Params>) -> Pending + Clone {
    move |State(site), uri, names, Form(params)| {
        let name = names.iter().next().map(|(_, value)| value.to_owned()).unwrap_or_default();
        let (workers, running) = mpsc::channel();
        let mut visit = Visit {
            site,
            path: uri.path().into(),
            name,
            params,
            notes: Vec::new(),
            secrets: 0,
            is_synced: false,
            workers,
        };
        Box::pin(async move {
            let answer =
                tokio::task::spawn_blocking(move || view(&mut visit).unwrap_or_else(|error| visit.fail(&error)));
            let response = answer.await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response());
            drop(running);
            response
        })
    }
}

impl Visit {
    /// For what needs no cache.
    pub fn service(&self) -> &Service {
        &self.site.service
    }

    pub fn offers_logging(&self) -> bool {
        self.site.options.offers_logging(self.service())
    }

    /// Asks the service, and keeps the answer's notes. Only a visit's first question syncs.
    pub fn ask<T>(&mut self, question: impl FnOnce(&Service) -> Result<Answer<T>>) -> Result<T> {
        let answer = question(&self.next_service())?;
        self.secrets = self.secrets.max(answer.secrets());
        answer.notes.iter().for_each(|note| self.note(note));
        Ok(answer.value)
    }

    pub fn facets(&mut self) -> Result<Facets> {
        self.ask(Service::facets)
    }

    /// What the controls of `filters.html` offer.
    pub fn filters(&mut self) -> Result<Value> {
        let facets = self.facets()?;
        Ok(context! { weeks => Serde(Picker::new(&self.params, &facets.active_days)), ..Value::from(Serde(&facets)) })
    }

    /// Has a write that was refused answer as the page that it came from.
    pub fn become_page(&mut self, route: &str, params: Params) {
        (self.path, self.params) = (route.into(), params);
    }

    /// All the rows of a report.
    pub fn report(&mut self, request: QueryRequest) -> Result<Results> {
        let mut report = Gathering::default();
        let ended = self.query(request, &mut |event| report.take(event));
        report.notes.iter().for_each(|note| self.note(note));
        ended.map(|()| report.collector.results)
    }

    /// Runs SQL in a worker, which is stopped at the time limit or when the browser goes away.
    pub fn query(&mut self, request: QueryRequest, sink: Sink<'_>) -> Result<()> {
        let worker = self.next_service().worker()?;
        // If the browser has gone already, the error holds the guard, and dropping it cancels the query.
        drop(self.workers.send(CancelOnDrop(worker.process())));
        let limits = Limits { time: Some(self.site.options.timeout), bytes: Some(MAX_ROW_BYTES), stops_sync: false };
        worker.query(request, limits, &mut |event| {
            if let Event::Masked(secrets) = event {
                self.secrets = self.secrets.max(secrets);
            }
            sink(event)
        })
    }

    pub fn note(&mut self, note: &Message) {
        let note = worded(note);
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn withdraw(&mut self, note: &str) {
        self.notes.retain(|own| own != note);
    }

    pub fn render(&self, template: &str, values: Value) -> Result<Response> {
        let page = |notes: &[String]| {
            let (params, notes) = (Serde(&self.params), Serde(notes));
            let values = context! { path => self.path.as_str(), params, notes, ..values.clone() };
            let html = self.site.templates.get_template(template).and_then(|template| template.render(values));
            html.context("cannot make the page")
        };
        let mut html = page(&self.notes)?;
        // Only the page itself tells whether it shows any of the masks.
        let mut masks = MaskCount { secrets: self.secrets, shown: 0 };
        masks.see(html.as_bytes());
        if let Some(notice) = masks.notice("`obs serve --no-redact`") {
            html = page(&[self.notes.clone(), vec![notice]].concat())?;
        }
        Ok(Html(html).into_response())
    }

    fn next_service(&mut self) -> Service {
        let was_synced = std::mem::replace(&mut self.is_synced, true);
        if was_synced { self.service().without_syncing() } else { self.service().clone() }
    }

    fn fail(&self, error: &Error) -> Response {
        let (status, heading) = match error.kind {
            ErrorKind::NotFound => (StatusCode::NOT_FOUND, "Not found"),
            ErrorKind::Damaged | ErrorKind::Stopped => (StatusCode::INTERNAL_SERVER_ERROR, "Something went wrong"),
            // Many of the mistakes in a request come without a kind.
            _ => (StatusCode::BAD_REQUEST, "That did not work"),
        };
        let message = worded(&error.message);
        let page = self.render("error.html", context! { heading, message => message.as_str() });
        (status, page.unwrap_or_else(|_| message.into_response())).into_response()
    }
}

/// A file to save, under a name that is safe in a header and in any file system.
pub fn download(stem: &str, extension: &str, kind: &'static str, bytes: Vec<u8>) -> Response {
    let stem = stem.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    let disposition = format!("attachment; filename=\"{stem}.{extension}\"");
    ([(CONTENT_TYPE, kind.to_owned()), (CONTENT_DISPOSITION, disposition)], bytes).into_response()
}
