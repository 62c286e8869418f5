//! Who may see and change what. The page holds secrets and shows untrusted text, while every site in the user's
//! browser and every account on the machine can send it requests.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::{Request, State};
use axum::http::header::{COOKIE, HOST, ORIGIN, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;
use uuid::Uuid;

use super::params::Params;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    // With `no-referrer`, browsers would send `Origin: null` with the page's own forms.
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// A browser holds the cookie back from a link on another site, but not from one on this page.
const NO_TOKEN: &str = "This page needs its token. Open the address that <code>obs serve</code> printed when it last \
    started. If you just did, <a href=\"\">go on</a>.";

pub struct Guard {
    address: SocketAddr,
    token: String,
    /// It lets one browser in, once.
    ticket: Mutex<Option<String>>,
    allow_write: bool,
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.intercept(&request) {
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
        Self { address, token: new_token(), ticket: Mutex::default(), allow_write }
    }

    pub fn url(&self) -> String {
        self.url_with(&self.token)
    }

    pub fn one_time_url(&self) -> String {
        self.url_with(self.ticket().insert(new_token()))
    }

    fn url_with(&self, token: &str) -> String {
        format!("http://{}/?token={token}", self.address)
    }

    fn ticket(&self) -> MutexGuard<'_, Option<String>> {
        self.ticket.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The answer to a request that must not reach a view.
    fn intercept(&self, request: &Request) -> Option<Response> {
        let headers = request.headers();
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let Some(host) = header(HOST.as_str()).filter(|host| is_loopback(host)) else {
            return refuse(StatusCode::FORBIDDEN, "This page answers only as 127.0.0.1 or localhost.");
        };
        let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
        let params = Params::parse(request.uri().query().unwrap_or_default());
        let uses_ticket = |given| self.ticket().take_if(|ticket| is_same(ticket, given)).is_some();
        if is_read && params.get("token").is_some_and(|given| is_same(&self.token, given) || uses_ticket(given)) {
            return Some(self.admit(request.uri().path(), params));
        }
        if !self.has_cookie(headers) {
            return refuse(StatusCode::UNAUTHORIZED, NO_TOKEN);
        }
        // For cookies, a page on another port of this machine is the same site.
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

    /// Moves the token to a cookie, and out of the address bar.
    fn admit(&self, path: &str, params: Params) -> Response {
        let cookie = format!("{}={}; Path=/; HttpOnly; SameSite=Strict", self.cookie_name(), self.token);
        // A browser would take `//name` for another host.
        let path = format!("/{}", path.trim_start_matches(['/', '\\']));
        ([(SET_COOKIE, cookie)], Redirect::to(&params.without(&["token"]).url(&path))).into_response()
    }

    /// Cookies know no ports, and several of these servers may run at once.
    fn cookie_name(&self) -> String {
        format!("obs-{}", self.address.port())
    }

    fn has_cookie(&self, headers: &HeaderMap) -> bool {
        // Other programs on this host may have set cookies that are not ASCII.
        let lines: Vec<_> =
            headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes())).collect();
        let mut cookies = lines.iter().flat_map(|line| line.split(';')).filter_map(|pair| pair.trim().split_once('='));
        cookies.any(|(name, value)| name == self.cookie_name() && is_same(&self.token, value))
    }
}

/// A UUID of version 4 is 122 bits from the system's secure generator.
fn new_token() -> String {
    Uuid::new_v4().simple().to_string()
}

/// The time that this takes says nothing of how near a guess was.
fn is_same(token: &str, given: &str) -> bool {
    token.as_bytes().ct_eq(given.as_bytes()).into()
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
