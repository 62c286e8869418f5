//! Who is let in, and who may write.

use super::Site;
use crate::fixture::Fixture;

#[test]
fn nothing_answers_without_the_secret_path_and_no_other_port_is_told_it() {
    let fixture = Fixture::new();
    let site = Site::start(&fixture, &[]);
    let host = [("Host", site.host.as_str())];
    assert!(site.host.starts_with("127.0.0.1:"));
    let (cut, longer) = (&site.root[..site.root.len() - 1], format!("{}0/", site.root));
    for path in ["/", "/sql?q=select+1", "/assets/app.js", "/nothing", "//", cut, &longer] {
        assert_eq!(site.send(&format!("GET {path}"), &host, "").status, 401, "{path}");
    }
    for reply in [site.get(""), site.get("/"), site.get("/search?q=gate")] {
        assert_eq!(
            (reply.status, reply.header("set-cookie"), reply.header("referrer-policy")),
            (200, "", "same-origin")
        );
    }
    assert_ne!(Site::start(&fixture, &[]).root, site.root);
}

#[test]
fn only_loopback_names_are_answered() {
    let fixture = Fixture::new();
    let site = Site::start(&fixture, &[]);
    for (host, status) in [
        ("localhost:9000", 200),
        ("other.example", 403),
        ("localhost.other.example", 403),
        ("127.0.0.1:80@other.example", 403),
        ("", 403),
    ] {
        assert_eq!(site.send(&format!("GET {}/reports", site.root), &[("Host", host)], "").status, status, "{host}");
    }
}

#[test]
fn another_local_page_can_link_to_it_but_not_load_it() {
    let fixture = Fixture::new();
    let site = Site::start(&fixture, &[]);
    for (use_, status) in [("document", 200), ("script", 403), ("empty", 403)] {
        let fetch = [("Sec-Fetch-Site", "same-site"), ("Sec-Fetch-Dest", use_)];
        let headers = [("Host", &*site.host), fetch[0], fetch[1]];
        assert_eq!(site.send(&format!("GET {}/reports", site.root), &headers, "").status, status, "{use_}");
    }
}

#[test]
fn every_answer_has_the_strict_policy() {
    let fixture = Fixture::new();
    let site = Site::start(&fixture, &[]);
    for reply in [site.get("/"), site.get("/nothing"), site.get("/assets/icon.svg"), site.send("GET /", &[], "")] {
        let policy = reply.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none';") && !policy.contains("unsafe"), "{}", reply.head);
        assert_eq!([reply.header("cache-control"), reply.header("x-content-type-options")], ["no-store", "nosniff"]);
    }
}

#[test]
fn a_write_needs_the_flag_the_secret_and_the_origin() {
    let fixture = Fixture::new();
    let path = fixture.note(1, "Gate skips", &[], "Text.");
    let before = fixture.read(&path);
    let fields = [("ref", path.as_str()), ("id", "0001"), ("status", "declined"), ("resolution", "No need")];
    let form = serde_urlencoded::to_string(fields).unwrap();

    let read_only = Site::start(&fixture, &[]);
    assert_eq!(read_only.post("/observations", &fields).status, 403);
    assert!(!read_only.page("/observations").contains("Decline"));

    let site = Site::start(&fixture, &["--allow-write"]);
    let (host, post, own) =
        (("Host", &*site.host), format!("POST {}/observations", site.root), format!("http://{}", site.host));
    assert_eq!(site.send(&post, &[host], &form).status, 403);
    for origin in ["null", "http://other.example", &format!("http://{}", read_only.host)] {
        let headers = [host, ("Origin", origin)];
        assert_eq!(site.send(&post, &headers, &form).status, 403, "{origin}");
    }
    assert_eq!(site.send("POST /observations", &[host, ("Origin", &own)], &form).status, 401);
    site.get(&format!("/observations?{form}"));
    assert_eq!(fixture.read(&path), before);

    assert_eq!(site.post("/observations", &fields).status, 303);
    assert_eq!(fixture.sql("SELECT status, resolution FROM observations"), "declined|No need");
}

#[test]
fn a_request_has_a_greatest_size() {
    let fixture = Fixture::new();
    let site = Site::start(&fixture, &["--allow-write"]);
    assert_eq!(site.post("/observations", &[("resolution", &"x".repeat(257 << 10))]).status, 413);
    assert_eq!(site.get(&format!("/search?q={}", "x".repeat(70_000))).status, 414);
}

#[test]
fn a_port_that_is_taken_is_an_error() {
    let fixture = Fixture::new();
    let site = Site::start(&fixture, &[]);
    let run = fixture.run(&["serve", "--port", site.host.split_once(':').unwrap().1]).exits(2);
    assert!(run.err.contains("`--port 0` picks a free one"), "{}", run.err);
}

#[cfg(target_os = "linux")]
#[test]
fn the_address_on_the_browsers_command_line_works_once() {
    use std::os::unix::fs::PermissionsExt;

    let fixture = Fixture::new();
    fixture.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" >>opened\n");
    std::fs::set_permissions(fixture.root.join("bin/xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    fixture.write("opened", "");
    let site = Site::start(&fixture, &["--open"]);
    super::wait_until(|| fixture.read("opened").ends_with('\n'));
    let request = fixture.read("opened").trim().replace(&format!("http://{}", site.host), "GET ");
    assert!(!request.contains(&site.root));
    assert_eq!(site.send(&request, &[("Host", &site.host)], "").status, 303);
    assert_eq!(site.send(&request, &[("Host", &site.host)], "").status, 401);
}
