//! What each view shows.

use std::path::Path;

use super::{Site, url};
use crate::fixture::Fixture;
use crate::transcripts::{prompt, says, text, with_logs};

const VIEWS: [&str; 7] = ["/", "/search", "/search?q=gate", "/sessions", "/observations", "/reports", "/sql"];
const ENDLESS: &str = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

#[track_caller]
fn assert_in_order(page: &str, texts: &[&str]) {
    texts.iter().fold(page, |rest, text| rest.split_once(text).unwrap_or_else(|| panic!("no `{text}` in {page}")).1);
}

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
fn every_report_runs_and_every_link_of_one_leads_to_a_page() {
    let fixture = Fixture::new();
    fixture.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/workspace"), "");
    let site = Site::start(&fixture, &["--allow-write"]);
    let href = regex::Regex::new(r#"href="(/[^"\#]*)"#).unwrap();
    let links = |path: &str| -> Vec<String> {
        let page = site.page(path);
        assert!(!page.contains(r#"role="alert""#) && !page.contains("No record is known"), "{path}: {page}");
        href.captures_iter(&page).map(|found| found[1].to_owned()).collect()
    };
    let reports = links("/reports").into_iter().filter(|link| link.starts_with("/reports/"));
    let mut found: Vec<String> = reports.chain(["/?week=2026-W51".into()]).flat_map(|path| links(&path)).collect();
    // One of each shape is enough: a path's first part, and the names of its parameters.
    let values = regex::Regex::new(r"=[^&]*|\b/[^?]*").unwrap();
    found.sort_by_key(|link| values.replace_all(link, "").into_owned());
    found.dedup_by_key(|link| values.replace_all(link, "").into_owned());
    assert!(found.len() > 20, "{found:?}");
    for link in found {
        let reply = site.get(&link);
        assert!(reply.status < 400 && !reply.body.contains("No record is known"), "{link}: {}", reply.body);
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
    assert!(run(&format!("{ENDLESS} SELECT i FROM n")).contains("the first 200 rows"));
    let long_texts = |rows| run(&format!("{ENDLESS} SELECT hex(zeroblob(200)) || 'end' FROM n LIMIT {rows}"));
    assert!(long_texts(20).contains("0end"));
    assert_in_order(&long_texts(21), &["0…", "Long texts are cut short"]);
    assert!(run(&format!("{ENDLESS} SELECT max(i) FROM n")).contains("stopped at its timeout"));

    let csv = site
        .get(&url("/sql", &[("q", "SELECT :n + 1 AS n, '=1' AS t"), ("p.n", "2"), ("p.old", "1"), ("format", "csv")]));
    assert_eq!(csv.body, "n,t\n3,'=1\n");
    assert_eq!(csv.header("content-disposition"), r#"attachment; filename="query.csv""#);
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
fn the_queue_is_filtered_and_reviewed() {
    let fixture = Fixture::new();
    let first = fixture.note(1, "Gate skips", &["area: gates"], "It skips.");
    fixture.note(2, "Docs drift", &[], "They drift.");
    let site = Site::start(&fixture, &["--allow-write"]);
    let gates = site.page("/observations?area=gates");
    assert_in_order(gates.split_once(r#"class="queue""#).unwrap().1, &["Gate skips", "It skips."]);

    let park = [("ref", &*first), ("id", "0001"), ("status", "parked"), ("back", "/observations?area=gates")];
    assert_eq!(site.post("/observations", &park).status, 400);
    let parked = site.post("/observations", &[&park[..], &[("parked_until", "release 4")]].concat());
    assert_eq!(parked.header("location"), "/observations?about=0001&area=gates&done=parked");
    assert_in_order(&site.page("/observations?status=parked"), &["Gate skips", "release 4"]);

    assert_eq!(site.post("/observations/review", &[]).status, 303);
    assert_eq!(fixture.sql("SELECT last_review = date() FROM stores"), "1");
}

#[test]
fn an_entry_that_took_the_line_of_another_is_not_closed_in_its_place() {
    let fixture = Fixture::new();
    let log = "### Observation 7: Docs drift\n\n**Status:** OPEN\n";
    fixture.write("skill-observations/log.md", log);
    let site = Site::start(&fixture, &["--allow-write"]);
    let close = |id| {
        let fields = [("ref", "skill-observations/log.md:1"), ("id", id), ("status", "actioned"), ("resolution", "x")];
        site.post("/observations", &fields)
    };
    assert!(close("0006").body.contains("nothing was changed"));
    assert_eq!(fixture.read("skill-observations/log.md"), log);
    assert_eq!(close("0007").status, 303);
}

#[test]
fn a_long_session_comes_a_page_at_a_time_and_is_exported_whole() {
    let fixture = with_logs();
    let lines: Vec<_> = (1..=400).map(|turn| prompt("aaaa", turn, &format!("wish {turn}."))).collect();
    fixture.write("logs/a.jsonl", text(&lines));
    let site = Site::start(&fixture, &[]);
    let turns = |page: &str| page.matches("<article").count();

    let first = site.page("/sessions/aaaa");
    assert_in_order(&first, &["claude --resume aaaa", r#"rel="next" href="/sessions/aaaa?turns=151-last""#]);
    assert_eq!(turns(&first), 150);
    assert_eq!(turns(&site.page("/sessions/aaaa?turns=301-last")), 100);

    assert_eq!(site.get("/show?ref=aaaa:200").header("location"), "/sessions/aaaa?at=aaaa%3A200");
    let passage = site.page("/sessions/aaaa?at=aaaa:200");
    assert_in_order(&passage, &["turns=50-199", "prompt focus", "wish 200.", "turns=201-last"]);
    assert_eq!(turns(&site.page("/sessions/aaaa?at=aaaa:999")), 150);

    assert_in_order(&site.page("/sessions/aaaa?format=markdown"), &["wish 1.", "wish 400."]);
    let page = site.page("/sessions/aaaa?turns=2");
    for query in ["brief=1", "format=markdown", "format=html", "turns=2&format=markdown"] {
        let link = format!("/sessions/aaaa?{query}");
        assert!(page.contains(&format!("href=\"{link}\"")) && site.page(&link).contains("wish "), "{link}");
    }
    assert_in_order(&site.page("/sessions/aaaa?brief=1"), &["Copy as Markdown", "<li>Turn 400: wish 400."]);
    assert_eq!(turns(&site.page("/sessions/aaaa?format=html&turns=3-5")), 3);
    assert_eq!(["/sessions/aaaa?turns=500", "/sessions/bbbb"].map(|path| site.get(path).status), [400, 404]);
}

#[test]
fn a_long_turn_comes_in_parts_that_hold_each_message_once() {
    let fixture = with_logs();
    let steps = (1..=500).map(|step| says("aaaa", step, &format!("step {step}.")));
    let lines: Vec<_> =
        [prompt("aaaa", 0, "go")].into_iter().chain(steps).chain([prompt("aaaa", 501, "stop")]).collect();
    fixture.write("logs/a.jsonl", text(&lines));
    let site = Site::start(&fixture, &[]);
    let link = |page: &str, rel: &str| {
        Some(page.split_once(&format!(r#"rel="{rel}" href=""#))?.1.split('"').next()?.to_owned())
    };
    for (start, rel, expected) in [("", "next", [150, 150, 201, 1]), ("?turns=2", "prev", [1, 201, 150, 150])] {
        let first = site.page(&format!("/sessions/aaaa{start}"));
        let pages = std::iter::successors(Some(first), |page| link(page, rel).map(|path| site.page(&path)));
        assert_eq!(pages.map(|page| page.matches(r#"class="said "#).count()).collect::<Vec<_>>(), expected);
    }
    assert_in_order(&site.page("/sessions/aaaa?at=aaaa:201"), &["part 2 of 3", "reply focus", "step 200."]);
    assert_eq!(site.get("/sessions/aaaa?part=0").status, 400);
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

#[test]
fn a_theme_lists_its_occurrences_and_is_dismissed() {
    let fixture = with_logs();
    for (minute, said) in (0..).zip(["sign the tag", "please sign every tag", "sign my tag"]) {
        fixture.write(format!("logs/{minute}.jsonl"), text(&[prompt(&format!("s{minute}"), minute, said)]));
    }
    let (site, theme) = (Site::start(&fixture, &["--allow-write"]), fixture.sql("SELECT theme_ref FROM themes()"));
    let address = url("/show", &[("ref", &theme)]);
    assert!(site.page("/reports/friction").contains(&address));
    assert_in_order(&site.page(&address), &["Dismiss", "Occurrences", "please sign every tag", "sign the tag"]);
    assert_eq!(site.post("/themes/dismiss", &[("ref", &theme)]).status, 400);
    assert_eq!(site.post("/themes/dismiss", &[("ref", &theme), ("resolution", "By design")]).status, 303);
    assert_eq!(
        fixture.sql("SELECT state, resolution FROM themes() JOIN observations o ON o.ref = observation"),
        "dismissed|By design"
    );
}

#[test]
fn a_turn_is_logged_as_its_form_was_left() {
    let fixture = with_logs();
    fixture.write("CLAUDE.md", "");
    fixture.write("logs/a.jsonl", text(&[prompt("aaaa", 0, "Never push to main")]));
    assert!(!Site::start(&fixture, &[]).page("/sessions/aaaa").contains("/observations/new"));
    let site = Site::start(&fixture, &["--allow-write"]);
    let form = "/observations/new?from=logs%2Fa.jsonl%3A1";
    assert!(site.page("/sessions/aaaa").contains(form));
    assert_in_order(&site.page(form), &["CLAUDE.md", "Never push to main"]);

    let fields = [("title", "Pushes to main"), ("area", "git"), ("body", "One\r\ntwo")];
    let refused = site.post("/observations/new", &fields);
    assert!(refused.status == 400 && refused.body.contains("One\ntwo</textarea>"), "{}", refused.body);
    assert_eq!(site.post("/observations/new", &[&fields[..], &[("targets", "CLAUDE.md\r\n")]].concat()).status, 303);
    assert_eq!(
        fixture.sql("SELECT title, area, body LIKE '%One' || char(10) || 'two%' FROM observations"),
        "Pushes to main|git|1"
    );
}

#[test]
fn a_report_has_a_field_for_each_parameter() {
    let fixture = Fixture::new();
    let report = "-- @param times = 2 -- How often.\n-- @param word = 'a -- b'\nSELECT :times * 21 AS n, :word AS word";
    fixture.write(".obs/reports/own.sql", report);
    let site = Site::start(&fixture, &[]);
    let page = site.page("/reports/own");
    assert_in_order(&page, &[r#"title="How often.""#, "p.times", r#"class="field"><span>word"#, ">42<"]);
    assert!(site.page("/reports/own?p.times=3").contains(">63<"));
    assert_eq!(site.page("/reports/own?p.times=1&format=csv"), "n,word\n21,a -- b\n");
}
