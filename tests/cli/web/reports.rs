//! The reports, and the pages that are made from them: the weekly review and the rules.

use std::path::Path;

use serde_json::json;

use super::{Site, assert_in_order};
use crate::fixture::Fixture;
use crate::transcripts::{call, prompt, text, with_logs};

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
fn a_report_has_a_field_for_each_parameter() {
    let fixture = Fixture::new();
    let report = "-- @param times = 2 -- How often.\n-- @param word = 'a -- b'\nSELECT :times * 21 AS n, :word AS word";
    fixture.write(".obs/reports/own.sql", report);
    let site = Site::start(&fixture, &[]);
    let page = site.page("/reports/own");
    assert_in_order(&page, &["Times", "p.times", "How often.", "Word", ">42<"]);
    assert!(site.page("/reports/own?p.times=3").contains(">63<"));
    assert_eq!(site.page("/reports/own?p.times=1&format=csv"), "n,word\n21,a -- b\n");
}

#[test]
fn a_report_is_worded_and_opens_the_rows_that_it_left_out() {
    let fixture = Fixture::new();
    let rows = "SELECT value * 1000 AS big_number_of_rows, 1 AS enabled, NULL AS unknown FROM json_each('[1, 2, 3]')";
    fixture.write(
        ".obs/reports/own.sql",
        format!("-- @param all = 0 -- 1 adds the rest.\n-- @max-rows 1\n{rows} WHERE 1 + :all"),
    );
    let site = Site::start(&fixture, &[]);
    let page = site.page("/reports/own?week=2026-W10");
    let more = r#"href="/reports/own?rows=all&week=2026-W10">and 2 more"#;
    assert_in_order(
        &page,
        &[r#"type="checkbox""#, "Adds the rest", "not narrowed by dates", "Big number", ">1,000<", ">yes<", more],
    );
    assert!(!page.contains("Unknown"), "a column without values takes room");
    assert!(site.page("/reports/own?rows=all").contains(">3,000<"));
}

#[test]
fn links_between_reports_keep_the_filters() {
    let fixture = with_logs();
    fixture.write("logs/a.jsonl", text(&[prompt("aaaa", 0, "Mend the gate")]));
    let site = Site::start(&fixture, &[]);
    let filters = "agent=claude&project=shop";
    let report = site.page(&format!("/reports/work?{filters}&week=2026-W10"));
    assert_in_order(
        &report,
        &[&format!("/reports?{filters}&week=2026-W10"), &format!("/sql?{filters}&report=work&week=2026-W10")],
    );
    assert!(site.page(&format!("/reports?{filters}")).contains(&format!("/reports/cost?{filters}")));
    assert!(
        site.page(&format!("/?{filters}&week=2026-W20"))
            .contains(&format!("/?{filters}&week=2026-W10\">Go to the latest"))
    );
}

#[test]
fn a_past_week_leaves_out_what_belongs_to_today() {
    let fixture = Fixture::new();
    fixture.note(1, "Written that week", &[], "");
    fixture.note(2, "Waits for a release", &["status: parked", "parked_until: release 4", "date: \"2026-01-05\""], "");
    let site = Site::start(&fixture, &[]);
    let (past, present) = (site.page("/?week=2026-W10"), site.page("/?since=2026-03-02"));
    assert_in_order(&past, &["New notes", "from 0", "Written that week"]);
    for today_s in ["Oldest open", "Waits for a release", "Review them"] {
        assert!(present.contains(today_s) && !past.contains(today_s), "{today_s}");
    }
    assert!(!present.contains("What shipped") && !present.contains("What went wrong"));
}

#[test]
fn a_rule_has_a_bar_for_each_week_and_breaches_that_open_in_the_reader() {
    const WEEK: u32 = 7 * 24 * 60;
    let fixture = with_logs();
    let rule = "[test-first]\nsays = \"Test.\"\nrun = [\"git commit\"]\nneeds = [\"make test\"]\nsince = 2026-03-11\n";
    fixture.write(".obs/rules.toml", rule);
    for (id, minute, line) in
        [("aaaa", 0, "git commit"), ("bbbb", 9, "make test && git commit"), ("cccc", 2 * WEEK, "git commit")]
    {
        let lines = [prompt(id, minute, "Ship it"), call(id, minute + 1, "Bash", json!({"command": line}))];
        fixture.write(format!("logs/{id}.jsonl"), text(&lines));
    }
    let site = Site::start(&fixture, &[]);
    let bars = ["week=2026-W10", "1 broken of 2", "50%", "no chance", "since Mar 11", "week=2026-W12", "100%"];
    assert_in_order(&site.page("/rules"), &[&["67%", "2 breaches"], &bars[..]].concat());
    let week = site.page("/rules/test-first?week=2026-W10");
    assert!(week.contains("/sessions/aaaa?at=aaaa%3A2") && !week.contains("/sessions/cccc"), "{week}");
    assert!(site.page("/sessions/aaaa?at=aaaa:2").contains("Broke the rule test-first"));
}
