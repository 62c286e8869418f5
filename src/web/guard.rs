//! Who may see and change what. The page holds secrets and shows untrusted text, while every site in the user's
//! browser and every account on the machine can send it requests.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;

use super::address;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    // A referrer holds the secret, and another port is another origin. With `no-referrer`, browsers
    // would send `Origin: null` with the page's own forms.
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

const NO_SECRET: &str = "Open the address that <code>obs serve</code> printed when it last started.";

pub struct Guard {
    address: SocketAddr,
    /// It lets one browser in, once.
    ticket: Mutex<Option<String>>,
    allow_write: bool,
}

pub async fn check(State(guard): State<Arc<Guard>>, mut request: Request, next: Next) -> Response {
    let mut response = match guard.intercept(&mut request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

impl Guard {
    pub fn new(address: SocketAddr, allow_write: bool) -> Self {
        Self { address, ticket: Mutex::default(), allow_write }
    }

    pub fn url(&self) -> String {
        self.url_with(address::secret())
    }

    pub fn one_time_url(&self) -> String {
        self.url_with(self.ticket().insert(address::new_secret()))
    }

    fn url_with(&self, secret: &str) -> String {
        format!("http://{}/{secret}/", self.address)
    }

    fn ticket(&self) -> MutexGuard<'_, Option<String>> {
        self.ticket.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The answer to a request that must not reach a view. Any other is left with its route for a path.
    fn intercept(&self, request: &mut Request) -> Option<Response> {
        let (given, route) = split_secret(request.uri());
        *request.uri_mut() = route;
        let headers = request.headers();
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let Some(host) = header(HOST.as_str()).filter(|host| is_loopback(host)) else {
            return refuse(StatusCode::FORBIDDEN, "This page answers only as 127.0.0.1 or localhost.");
        };
        let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
        if is_read && self.ticket().take_if(|ticket| is_same(ticket, &given)).is_some() {
            return Some(Redirect::to(&address::of("/")).into_response());
        }
        if !is_same(address::secret(), &given) {
            return refuse(StatusCode::UNAUTHORIZED, NO_SECRET);
        }
        let is_foreign = header("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
        if is_foreign && header("sec-fetch-dest") != Some("document") {
            return refuse(StatusCode::FORBIDDEN, "Other pages cannot load this one.");
        }
        if is_read {
            None
        } else if header(ORIGIN.as_str()).and_then(|origin| origin.strip_prefix("http://")) != Some(host) {
            refuse(StatusCode::FORBIDDEN, "Only this page's own forms can change anything.")
        } else if !self.allow_write {
            refuse(StatusCode::FORBIDDEN, "This page is read-only. Start it with <code>obs serve --allow-write</code>.")
        } else {
            None
        }
    }
}

/// The first segment of a path, and the address without it.
fn split_secret(uri: &Uri) -> (String, Uri) {
    let path = uri.path().strip_prefix('/').unwrap_or_default();
    let (secret, route) = path.split_once('/').unwrap_or((path, ""));
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    (secret.to_owned(), format!("/{route}{query}").parse().unwrap_or_default())
}

/// The time that this takes says nothing of how near a guess was.
fn is_same(secret: &str, given: &str) -> bool {
    secret.as_bytes().ct_eq(given.as_bytes()).into()
}

/// Any other name could be a site's own, pointed at this machine. Any port will do, since a tunnel may change it.
fn is_loopback(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port.parse::<u16>().is_ok()
}

fn refuse(status: StatusCode, html: &'static str) -> Option<Response> {
    let head = r#"<!doctype html><html lang="en"><meta name="color-scheme" content="light dark"><title>obs</title>"#;
    Some((status, Html(format!("{head}<p>{html}</p>\n"))).into_response())
}
