//! What each view shows.

use super::{Site, assert_in_order, url};
use crate::fixture::Fixture;
use crate::transcripts::{prompt, text, with_logs};

const VIEWS: [&str; 8] = ["/", "/rules", "/search", "/search?q=gate", "/sessions", "/observations", "/reports", "/sql"];
const ENDLESS: &str = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

#[test]
fn empty_views_say_what_to_do_in_either_scope() {
    let fixture = Fixture::new();
    for (flags, advice) in [(&[][..], "obs -g serve"), (&["-g"], "obs -g source add")] {
        let site = Site::start(&fixture, flags);
        VIEWS.iter().for_each(|path| drop(site.page(path)));
        assert_in_order(&site.page("/sessions"), &["No sessions yet", advice]);
        assert_in_order(&site.page("/"), &["Nothing to review yet", advice]);
    }
}

#[test]
fn sessions_are_fresh_sorted_and_filtered() {
    let fixture = with_logs();
    fixture.write("logs/a.jsonl", text(&[prompt("aaaa", 0, "Mend the gate")]));
    let site = Site::start(&fixture, &[]);
    assert_in_order(&site.page("/sessions"), &["1 session", "Mend the gate"]);
    fixture.write("logs/b.jsonl", text(&[prompt("bbbb", 9, "Paint the gate")]));
    assert_in_order(&site.page("/sessions"), &["Paint the gate", "Mend the gate"]);
    assert_in_order(&site.page("/sessions?sort=title&order=asc"), &["Mend the gate", "Paint the gate"]);
    assert!(site.page("/sessions?since=2026-03-04").contains("No session passes"));
    assert!(site.page("/search?q=gate&agent=claude").contains("/sessions/aaaa?at=aaaa%3A1&mark=gate"));
    assert!(site.page("/search?q=gate&agent=codex").contains("Nothing found"));
    assert_in_order(&site.page("/?week=2026-W10"), &["week=2026-W09", "week=2026-W11", "/sessions/aaaa"]);
}

#[test]
fn a_mistake_in_a_url_gets_a_message() {
    let fixture = Fixture::new();
    let site = Site::start(&fixture, &[]);
    for (path, status, message) in [
        ("/sessions?sort=ref", 400, "unknown variant"),
        ("/sessions?page=0", 400, "takes a number from 1"),
        ("/?week=2026-W99", 400, "takes an ISO week"),
        ("/observations?status=done", 400, "There is no status"),
        ("/show?ref=nothing", 404, "nothing"),
        ("/rules/nothing", 404, "no rule"),
        ("/reports/weekley", 404, "weekly"),
        ("/reports/..%2Fsecret", 404, "no page"),
        ("/search?q=a&since=soon", 200, "takes a date"),
        ("/sql?q=select+titel+from+sessions", 200, "did you mean"),
    ] {
        let reply = site.get(path);
        assert!(reply.status == status && reply.body.contains(message), "{path}: {} {}", reply.status, reply.body);
    }
}

#[test]
fn secrets_are_masked_in_every_view_unless_that_is_turned_off() {
    let key = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let fixture = with_logs();
    fixture.write("logs/a.jsonl", text(&[prompt("aaaa", 0, &format!("gate {key}"))]));
    fixture.note(1, &format!("Gate {key}"), &[], &format!("The gate has {key}."));
    let (masked, whole) = (Site::start(&fixture, &[]), Site::start(&fixture, &["--no-redact"]));
    let sql = "/sql?q=select+text+from+messages";
    for path in [
        "/?week=2026-W10",
        "/search?q=gate",
        "/sessions",
        "/sessions/aaaa",
        "/observations",
        "/show?ref=1",
        "/reports/backlog",
        sql,
        &format!("{sql}&format=csv"),
    ] {
        assert!(!masked.page(path).contains(&key[..12]), "{path}");
        assert!(whole.page(path).contains(&key[..12]), "{path}");
    }
}

#[test]
fn sql_is_read_only_bounded_and_downloadable() {
    let fixture = Fixture::new();
    let site = Site::start(&fixture, &["--timeout", "2"]);
    let run = |sql: &str| site.page(&url("/sql", &[("q", sql)]));
    assert!(run("DELETE FROM _files").contains(r#"role="alert""#));
    let endless = format!("{ENDLESS} SELECT i FROM n");
    assert_in_order(&run(&endless), &[">200<", "1–200", "page=2"]);
    assert_in_order(&site.page(&url("/sql", &[("q", &endless), ("page", "6")])), &[">1,001<", ">1,200<", "page=7"]);
    assert_in_order(&run("SELECT NULL AS a, '' AS b, 2026 AS year"), &[">NULL<", r#""b"></td>"#, ">2026<"]);
    let long_texts = |rows| run(&format!("{ENDLESS} SELECT hex(zeroblob(200)) || 'end' FROM n LIMIT {rows}"));
    assert!(long_texts(20).contains("0end"));
    assert_in_order(&long_texts(21), &["Long texts are cut short", "0…"]);
    assert!(run(&format!("{ENDLESS} SELECT max(i) FROM n")).contains("stopped at its timeout"));

    let csv = site
        .get(&url("/sql", &[("q", "SELECT :n + 1 AS n, '=1' AS t"), ("p.n", "2"), ("p.old", "1"), ("format", "csv")]));
    assert_eq!(csv.body, "n,t\n3,'=1\n");
    assert_eq!(csv.header("content-disposition"), r#"attachment; filename="query.csv""#);
    let timed = site.get(&url("/sql", &[("q", "SELECT '2026-03-03 12:00:00' AS time"), ("format", "csv")]));
    assert_eq!(timed.header("content-disposition"), r#"attachment; filename="query-times-in-UTC.csv""#);
}

#[cfg(target_os = "linux")]
#[test]
fn a_query_ends_when_its_browser_goes_away() {
    let fixture = Fixture::new();
    let site = Site::start(&fixture, &["--timeout", "3600"]);
    let has_worker = || {
        let threads = std::fs::read_dir(format!("/proc/{}/task", site.process.id())).unwrap();
        let children = |thread: std::fs::DirEntry| std::fs::read_to_string(thread.path().join("children"));
        threads.flatten().flat_map(children).any(|children| !children.is_empty())
    };
    let request = format!("GET {}{}", site.root, url("/sql", &[("q", &format!("{ENDLESS} SELECT max(i) FROM n"))]));
    let waiting = site.open(&request, &[("Host", &site.host)], "");
    super::wait_until(has_worker);
    drop(waiting);
    super::wait_until(|| !has_worker());
}

#[test]
fn the_search_page_teaches_the_syntax_that_search_has() {
    let fixture = Fixture::new();
    fixture.note(1, "Slow gate", &[], "");
    fixture.note(2, "Flaky gate", &[], "");
    let site = Site::start(&fixture, &[]);
    assert!(site.page("/search").contains("<code>NOT</code>"));
    let found = site.page("/search?exact=1&q=gate+NOT+flaky");
    assert!(found.contains("Slow") && !found.contains("Flaky"), "{found}");
}

#[test]
fn the_global_scope_gives_the_command_that_logs_a_turn() {
    let fixture = Fixture::new();
    fixture.write(fixture.home.join(".claude/projects/p/aaaa.jsonl"), text(&[prompt("aaaa", 0, "Never push to main")]));
    let site = Site::start(&fixture, &["-g"]);
    assert!(site.page("/sessions/aaaa").contains("/observations/new?from="));
    assert!(site.page("/observations/new?from=aaaa:1").contains("obs -g new observation --from aaaa:1"));
}
