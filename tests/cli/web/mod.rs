//! `obs serve` over plain HTTP. What takes a browser is in `scripts/check-web.sh`.

mod guards;
mod reader;
mod reports;
mod views;
mod writes;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::fixture::Fixture;

/// A running server, which ends with its test.
struct Site {
    process: Child,
    /// `127.0.0.1:PORT`.
    host: String,
    /// `/SECRET`, below which the routes lie.
    root: String,
}

struct Reply {
    status: u16,
    head: String,
    /// With the escapes of `/` and `&` undone and without the secret, so that links read as routes.
    body: String,
}

impl Site {
    fn start(fixture: &Fixture, flags: &[&str]) -> Self {
        let mut command = fixture.command(&[&["serve", "--port", "0"], flags].concat());
        command.env("PATH", fixture.root.join("bin"));
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let (host, secret) = url.trim().strip_prefix("http://").unwrap().split_once('/').unwrap();
        Self { process, host: host.into(), root: format!("/{}", secret.strip_suffix('/').unwrap()) }
    }

    /// Sends just these headers, and leaves the answer to be read.
    fn open(&self, request: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let form = format!("Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {}", body.len());
        let mut stream = TcpStream::connect(&self.host).unwrap();
        // A server that refuses a request may hang up before it has all of it.
        let _ = stream
            .write_all(format!("{request} HTTP/1.1\r\n{headers}{form}\r\nConnection: close\r\n\r\n{body}").as_bytes());
        stream
    }

    fn send(&self, request: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let mut bytes = Vec::new();
        let _ = self.open(request, headers, body).read_to_end(&mut bytes);
        let text = String::from_utf8(bytes).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let body = body.replace("&#x2f;", "/").replace("&amp;", "&");
        for start in ["href=\"", "src=\"", "action=\"", "location: "] {
            let links = format!("{head}{body}").matches(&format!("{start}/")).count();
            assert_eq!(format!("{head}{body}").matches(&format!("{start}{}/", self.root)).count(), links, "{text}");
        }
        assert!(!body.contains(&self.root.repeat(2)), "a link has the secret twice: {text}");
        let [head, body] = [head, &body].map(|text| text.replace(&self.root, ""));
        Reply { status: head[9..12].parse().unwrap(), head, body }
    }

    fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {}{path}", self.root), &[("Host", &self.host)], "")
    }

    /// A page that has to be there.
    #[track_caller]
    fn page(&self, path: &str) -> String {
        let reply = self.get(path);
        assert_eq!(reply.status, 200, "{path}: {}", reply.body);
        reply.body
    }

    fn post(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let origin = format!("http://{}", self.host);
        let headers = [("Host", &*self.host), ("Origin", &origin)];
        self.send(&format!("POST {}{path}", self.root), &headers, &serde_urlencoded::to_string(fields).unwrap())
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Reply {
    fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }
}

#[track_caller]
fn assert_in_order(page: &str, texts: &[&str]) {
    texts.iter().fold(page, |rest, text| rest.split_once(text).unwrap_or_else(|| panic!("no `{text}` in {page}")).1);
}

/// The value of the first field of this name.
#[track_caller]
fn field<'a>(page: &'a str, name: &str) -> &'a str {
    let (_, rest) =
        page.split_once(&format!(r#"name="{name}" value=""#)).unwrap_or_else(|| panic!("no {name}: {page}"));
    rest.split('"').next().unwrap()
}

fn url(path: &str, params: &[(&str, &str)]) -> String {
    format!("{path}?{}", serde_urlencoded::to_string(params).unwrap())
}

#[cfg(target_os = "linux")]
#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    let pause = |_: &u32| std::thread::sleep(std::time::Duration::from_millis(20));
    assert!((0..6000).inspect(pause).any(|_| holds()), "it never happened");
}
