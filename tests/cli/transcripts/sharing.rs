//! Sessions as Markdown and HTML, and the masking of secrets in every answer.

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
        assert!(
            whole.out.contains(notice) && whole.err.contains("2 secrets were masked; --no-redact shows them"),
            "{}",
            whole.out
        );
        assert!(!has_secret(&whole.out) && whole.out.contains(COMMIT), "{}", whole.out);
        let part = fixture.run(&["show", "abc123", "--turns=2", format]).exits(0).out;
        assert!(!has_secret(&part) && part.contains("This is turn 2 of 2. No secrets were masked."), "{part}");
        let unmasked = fixture.run(&["show", "abc123", "--no-redact", format]).exits(0).out;
        assert!(unmasked.contains(BODY) && !unmasked.contains("masked"));
    }
}

#[test]
fn any_other_output_is_masked_before_it_is_cut() {
    let fixture = with_secrets();
    for command in [
        &["show", "abc123"][..],
        &["show", "abc123:2", "--format=json"],
        &["show", "abc123", "--outline"],
        &["search", "walrus"],
        &["query", "SELECT first_prompt FROM sessions", "--format=csv"],
    ] {
        assert!(has_secret(&fixture.run(&[command, &["--no-redact"]].concat()).exits(0).out), "{command:?}");
        let masked = fixture.run(command).exits(0);
        assert!(!has_secret(&masked.out) && masked.err.contains("--no-redact shows"), "{}", masked.out);
    }
    assert!(fixture.sql("SELECT title FROM sessions").ends_with("api_key: …"));
}

#[test]
fn blame_masks_a_key_of_which_it_shows_one_line() {
    let fixture = with_secrets();
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} PRIVATE KEY-----"));
    fixture.write("a.txt", format!("{begin}\n{BODY}\n{end}\nthe key is {BODY}\nlast\n"));
    assert!(!has_secret(&fixture.run(&["blame", "a.txt:2"]).out));
    assert_eq!(fixture.column("text", &["blame", "a.txt:5"]), "last");
    let traced = fixture.run(&["blame", "a.txt:4"]).out;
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

/// A token in a prompt, in a correction, in a command and its error, and in an observation.
fn with_a_token_everywhere() -> Fixture {
    let (fixture, token) = (with_logs(), format!("ghp_{BODY}"));
    for session in ["s1", "s2"] {
        let lines = [
            prompt(session, 0, &format!("deploy with {token} please")),
            call(session, 1, "Bash", json!({"command": format!("deploy {token}")})),
            result(session, 2, &format!("error: bad token {token}"), true),
            prompt(session, 3, &format!("No, don't deploy with {token}. I told you so.")),
        ];
        fixture.write(format!("logs/{session}.jsonl"), text(&lines));
    }
    fixture.note(1, &format!("deploy prints {token}"), &[], &token);
    fixture
}

#[test]
fn no_report_shows_a_part_of_a_secret() {
    let fixture = with_a_token_everywhere();
    let mut masking = 0;
    for report in fixture.column("name", &["query", "--list"]).split("; ") {
        for format in ["table", "json", "html"] {
            let run = fixture.run(&["query", report, "--since=2026-01-01", "--format", format]);
            let both = run.out + &run.err;
            // A signature keeps the letters between a token's digits.
            assert!(!both.contains("ghp_") && !both.contains("Xv"), "{report}: {both}");
            masking += usize::from(run.err.contains("1 secret was masked; --no-redact shows it"));
        }
    }
    assert!(masking > 10, "{masking}");
    assert_eq!(fixture.sql("SELECT DISTINCT signature FROM tool_errors"), "error: bad token [masked-secret]");
}

#[test]
fn nor_does_a_record_a_hit_a_write_or_an_error() {
    let fixture = with_a_token_everywhere();
    for command in [
        &["show", "1"][..],
        &["recall", "deploy"],
        &["set", "1", "--status=declined", "--resolution=no", "--format=json"],
        &["query", "SELECT json_extract('{}', first_prompt) FROM sessions"],
        &["show", &format!("{} ghp_{BODY}", "x".repeat(65))],
    ] {
        let run = fixture.run(command);
        assert!(!run.out.contains("ghp_") && !run.err.contains("ghp_"), "{command:?}: {}{}", run.out, run.err);
    }
}

#[test]
fn what_sql_cuts_from_a_secret_is_masked_but_compares_as_it_is() {
    let fixture = with_a_token_everywhere();
    let of_prompt = |value: &str| fixture.sql(&format!("SELECT DISTINCT {value} FROM sessions"));
    assert_eq!(of_prompt("substr(first_prompt, 1, 18)"), "deploy with [masked-secret]");
    assert_eq!(of_prompt("SUBSTRING(first_prompt, -20) || '!'"), "[masked-secret] please!");
    assert_eq!(of_prompt("substr(first_prompt, 13, 4) = 'ghp_', substr(first_prompt, 1, 6)"), "1|deploy");
}

#[test]
fn nothing_is_said_of_a_secret_that_would_not_have_been_seen() {
    let fixture = with_a_token_everywhere();
    assert_eq!(fixture.run(&["query", "SELECT count(*) FROM messages WHERE text LIKE '%ghp_%'"]).exits(0).err, "");
    let shown = fixture.run(&["sessions", "--no-redact", "--format=json"]).exits(0);
    assert!(shown.out.contains(BODY) && !shown.err.contains("masked"));
}

#[test]
fn a_pattern_is_masked_for_the_names_of_its_members() {
    let fixture = Fixture::new();
    let path = fixture.run(&["record", "logins", r#"{"name": "walrus", "password": "swordfish"}"#]).exits(0).out;
    for command in [&["show", path.trim()][..], &["show", path.trim(), "--format=json"], &["search", "walrus"]] {
        let out = fixture.run(command).exits(0).out;
        assert!(out.contains("masked-secret") && !has_secret(&out), "{out}");
    }
}

#[test]
fn a_type_that_says_internal_in_any_words_is_not_shared() {
    let fixture = Fixture::new();
    for (id, kind) in (1..).zip(["internal (client-specific)", "Client work, Internal", "open-source"]) {
        fixture.note(id, &format!("Entry{id}"), &[&format!("type: {kind}")], "");
    }
    let shared = ["weekly", "--since=2026-01-01", "-p", "internal=0", "--section=opened"];
    assert_eq!(fixture.column("title", &shared), "Entry3");
}

#[test]
fn a_long_result_is_masked_in_order_up_to_its_failure() {
    // The password is named in every thousandth row, and bare in the row after.
    let sql = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n)
        SELECT i, format('%500s', '') || iif(i % 1000 = 0, 'DB_PASSWORD=', '') || iif(i % 1000 < 2, 'tr0ub4dor' || (i / 1000), '')
            || iif(i = 5002, json('no' || i), '') AS text
        FROM n";
    let run = Fixture::new().run(&["query", sql, "--format=jsonl"]).exits(2);
    let numbers = run.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["i"].as_i64().unwrap());
    assert!(numbers.eq(0..5002) && !run.out.contains("tr0ub4dor"));
    assert!(run.err.contains("6 secrets were masked"), "{}", run.err);
}
