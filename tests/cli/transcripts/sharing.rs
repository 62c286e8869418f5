//! Sessions as Markdown and HTML, and the masking of secrets in them and elsewhere.

use super::*;

const BODY: &str = "q7Lm2Xv9Rt4Kp8Zw1Nc6Hd3Bf5Gj0Ys7Ua2E";
const COMMIT: &str = "9fceb02d0ae598e95dc970b74767f19372d61af8";

/// Two secrets. One of them comes three times, once where the title is cut.
fn with_secrets() -> Fixture {
    let fixture = with_logs();
    let lines = [
        prompt("abc123", 0, &format!("{}api_key: {BODY}", "go on ".repeat(17))),
        call("abc123", 1, "login", json!({"user": "walrus", "password": "swordfish"})),
        result("abc123", 2, &format!("API_KEY={BODY}"), false),
        call("abc123", 3, "Write", json!({"file_path": "/srv/shop/a.txt", "content": format!("the key is {BODY}\n")})),
        result("abc123", 4, "done", false),
        prompt("abc123", 5, "commit it"),
        says("abc123", 6, &format!("It is {COMMIT}.")),
    ];
    fixture.write("logs/abc123.jsonl", text(&lines));
    fixture
}

fn has_secret(text: &str) -> bool {
    text.contains(&BODY[..5]) || text.contains("swordfish")
}

#[test]
fn an_export_is_masked_and_says_so() {
    let fixture = with_secrets();
    for format in ["--format=markdown", "--format=html"] {
        let whole = fixture.run(&["show", "abc123", format]).exits(0);
        let notice = "2 secrets were masked. Masking can miss some.";
        assert!(whole.out.contains(notice) && whole.err.contains(notice), "{}", whole.out);
        assert!(!has_secret(&whole.out) && whole.out.contains(COMMIT), "{}", whole.out);
        let part = fixture.run(&["show", "abc123", "--turns=2", format]).exits(0).out;
        assert!(!has_secret(&part) && part.contains("This is turn 2 of 2. No secrets were masked."), "{part}");
        let unmasked = fixture.run(&["show", "abc123", "--no-redact", format]).exits(0).out;
        assert!(unmasked.contains(BODY) && !unmasked.contains("masked"));
    }
}

#[test]
fn any_other_output_is_masked_on_request_before_it_is_cut() {
    let fixture = with_secrets();
    for command in [
        &["show", "abc123"][..],
        &["show", "abc123:2", "--format=json"],
        &["show", "abc123", "--outline"],
        &["search", "walrus"],
        &["query", "SELECT first_prompt FROM sessions", "--format=csv"],
    ] {
        assert!(has_secret(&fixture.run(command).exits(0).out), "{command:?}");
        let masked = fixture.run(&[&["--redact"], command].concat()).exits(0);
        assert!(!has_secret(&masked.out) && masked.err.contains("can miss some"), "{}", masked.out);
    }
    assert!(fixture.sql("SELECT title FROM sessions").ends_with("api_key: …"));
}

#[test]
fn blame_masks_a_key_of_which_it_shows_one_line() {
    let fixture = with_secrets();
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} PRIVATE KEY-----"));
    fixture.write("a.txt", format!("{begin}\n{BODY}\n{end}\nthe key is {BODY}\nlast\n"));
    assert!(!has_secret(&fixture.run(&["--redact", "blame", "a.txt:2"]).out));
    assert_eq!(fixture.column("text", &["--redact", "blame", "a.txt:5"]), "last");
    let traced = fixture.run(&["--redact", "blame", "a.txt:4"]).out;
    assert!(traced.contains("api_key: [masked-secret]"), "{traced}");
}

#[test]
fn an_export_runs_and_loads_nothing() {
    let fixture = with_logs();
    let hostile =
        "<script>alert(1)</script>\n\n![x](https://a.example/x.png) [y](javascript:alert(1)) <img src=x>\n```";
    let lines = [
        prompt("abc123", 0, hostile),
        call("abc123", 1, "<script>", json!({"<img src=x>": hostile, "description": hostile})),
        result("abc123", 2, hostile, true),
        call("abc123", 3, "Write", json!({"file_path": "<img src=x>", "content": hostile})),
        says("abc123", 4, hostile),
    ];
    fixture.write("logs/abc123.jsonl", text(&lines));
    let export = |format| fixture.run(&["show", "abc123", "--format", format]).exits(0).out;
    let mut viewed = String::new();
    pulldown_cmark::html::push_html(&mut viewed, pulldown_cmark::Parser::new(&export("markdown")));
    for html in [export("html"), viewed] {
        for forbidden in ["<script", "<img", "href=\"javascript", " style="] {
            assert!(!html.contains(forbidden), "{forbidden} in {html}");
        }
        assert!(html.matches("&lt;script&gt;alert").count() >= 5, "{html}");
    }
}

#[test]
fn html_has_an_anchor_for_each_turn_and_message() {
    let html = with_secrets().run(&["show", "abc123", "--format=html"]).exits(0).out;
    for anchor in (1..=7).map(|line| format!("L{line}")).chain(["turn-1".into(), "turn-2".into()]) {
        assert_eq!(html.matches(&format!(" id=\"{anchor}\"")).count(), 1, "{anchor}");
    }
}

#[test]
fn a_password_is_masked_in_the_messages_before_it_is_named() {
    let fixture = with_logs();
    let said = [prompt("login", 0, "try tr0ub4dor"), prompt("login", 1, "set DB_PASSWORD=tr0ub4dor")];
    fixture.write("logs/login.jsonl", text(&said));
    for format in ["markdown", "html", "json"] {
        let shown = fixture.run(&["show", "login", "--redact", "--format", format]).exits(0).out;
        assert!(shown.contains("masked-secret") && !shown.contains("tr0ub4dor"), "{shown}");
    }
}
