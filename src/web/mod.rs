//! The web page of `obs serve`. Each view reads its URL, calls the service and fills a template, so every view has
//! an address and is fresh when loaded. A few small scripts add keys and results as you type,
//! and keep drafts and the reader's place.

mod address;
mod guard;
mod links;
mod params;
mod refusal;
mod snippet;
mod templates;
mod views;
mod visit;
mod weeks;
mod wording;

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use minijinja::Environment;

use crate::service::Service;
use guard::Guard;
use views::{home, new_observation, observations, record, reports, rules, search, session, sessions, sql, theme};
use visit::handler;

/// Far more than the longest observation that anyone types into a form.
const MAX_BODY_BYTES: usize = 256 << 10;
/// How many views are worked on at once, each with at most one SQL worker. Further requests wait.
const MAX_THREADS: usize = 16;

pub struct Options {
    pub allow_write: bool,
    /// How long SQL may run.
    pub timeout: Duration,
}

pub struct Server {
    listener: TcpListener,
    guard: Arc<Guard>,
    site: Arc<Site>,
}

/// What every view shares.
struct Site {
    service: Service,
    options: Options,
    templates: Environment<'static>,
}

impl Options {
    /// A new observation needs a workspace to go in.
    fn can_log(&self, service: &Service) -> bool {
        self.allow_write && !service.is_global()
    }

    /// The global scope has the links to the form too, and there they lead to the command that takes its place.
    fn offers_logging(&self, service: &Service) -> bool {
        self.allow_write || service.is_global()
    }
}

impl Server {
    pub fn new(listener: TcpListener, service: Service, options: Options) -> Result<Self> {
        let guard = Guard::new(listener.local_addr()?, options.allow_write);
        let site = Site { templates: templates::environment(&service, &options)?, service, options };
        Ok(Self { listener, guard: Arc::new(guard), site: Arc::new(site) })
    }

    /// The address that lets a browser in.
    pub fn url(&self) -> String {
        self.guard.url()
    }

    /// An address that works once. This is the one for a command line, which other accounts can read.
    pub fn one_time_url(&self) -> String {
        self.guard.one_time_url()
    }

    /// Serves until the process ends.
    pub fn run(self) -> Result<()> {
        let routes = routes(&self.site)?.layer(DefaultBodyLimit::max(MAX_BODY_BYTES)).with_state(self.site);
        // The guard takes the secret off the path, so it has to come before the routing.
        let router = Router::new().fallback_service(routes).layer(from_fn_with_state(self.guard, guard::check));
        self.listener.set_nonblocking(true)?;
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(MAX_THREADS).build()?;
        runtime.block_on(async { Ok(axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await?) })
    }
}

fn routes(site: &Site) -> Result<Router<Arc<Site>>> {
    let asset = |kind: &'static str, text: String| get(([(CONTENT_TYPE, kind)], text));
    let style = templates::style(&site.templates)?;
    let script = |routes: Router<_>, (name, text): (&str, &str)| {
        routes.route(&format!("/assets/{name}"), asset("text/javascript; charset=utf-8", text.into()))
    };
    Ok(templates::SCRIPTS
        .into_iter()
        .fold(Router::new(), script)
        .route("/", get(handler(home::view)))
        .route("/search", get(handler(search::view)))
        .route("/sessions", get(handler(sessions::view)))
        .route("/sessions/{id}", get(handler(session::view)))
        .route("/observations", get(handler(observations::view)).post(handler(observations::set)))
        .route("/observations/review", axum::routing::post(handler(observations::record_review)))
        .route("/observations/new", get(handler(new_observation::view)).post(handler(new_observation::write)))
        .route("/themes/dismiss", axum::routing::post(handler(theme::dismiss)))
        .route("/show", get(handler(record::view)))
        .route("/skills/{name}", get(handler(record::skill)))
        .route("/rules", get(handler(rules::list)))
        .route("/rules/{name}", get(handler(rules::view)))
        .route("/reports", get(handler(reports::list)))
        .route("/reports/{name}", get(handler(reports::view)))
        .route("/sql", get(handler(sql::view)))
        .route("/assets/app.css", asset("text/css; charset=utf-8", style))
        .route("/assets/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg").into()))
        .fallback(handler(views::not_found)))
}
