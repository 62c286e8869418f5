//! A form writes what its page showed, once, or else says why not and keeps what was typed.

use super::{Site, assert_in_order, field, url};
use crate::fixture::Fixture;
use crate::transcripts::{prompt, text, with_logs};

const LOG: &str = "skill-observations/log.md";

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
    assert!(close("0006").body.contains("Nothing was changed"));
    assert_eq!(fixture.read("skill-observations/log.md"), log);
    assert_eq!(close("0007").status, 303);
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
    let again = |reason| site.post("/themes/dismiss", &[("ref", &theme), ("resolution", reason)]).status;
    assert_eq!([again("By design"), again("Another reason")], [303, 409]);
    assert_eq!(
        fixture.sql("SELECT state, resolution FROM themes() JOIN observations o ON o.ref = observation"),
        "dismissed|By design"
    );
}

#[test]
fn a_theme_that_is_logged_already_gets_no_second_entry() {
    let fixture = with_logs();
    for (minute, said) in (0..).zip(["sign the tag", "please sign every tag", "sign my tag"]) {
        fixture.write(format!("logs/{minute}.jsonl"), text(&[prompt(&format!("s{minute}"), minute, said)]));
    }
    let (site, theme) = (Site::start(&fixture, &["--allow-write"]), fixture.sql("SELECT theme_ref FROM themes()"));
    let log = |title| {
        let form = [("from", &*theme), ("title", title), ("targets", "."), ("area", "tags"), ("body", &theme)];
        site.post("/observations/new", &form).status
    };
    assert_eq!([log("Sign every tag"), log("Sign every tag"), log("Sign all the tags")], [303, 303, 409]);
    assert_eq!(fixture.sql("SELECT title FROM observations"), "Sign every tag");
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
fn a_form_that_is_sent_several_times_logs_one_entry() {
    for log in [None, Some("# Skill Observation Log\n\n### Observation 1: One\n\n**Status:** OPEN\n")] {
        let fixture = Fixture::new();
        fixture.write("CLAUDE.md", "");
        match log {
            Some(log) => fixture.write(LOG, log),
            None => drop(fixture.note(1, "The first note", &[], "")),
        }
        let site = Site::start(&fixture, &["--allow-write"]);
        let send = |body| {
            let fields = [("title", "Pushes to main"), ("targets", "CLAUDE.md"), ("area", "git"), ("body", body)];
            site.post("/observations/new", &fields).header("location").to_owned()
        };
        let sent =
            std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(|| send("One"))).map(|it| it.join().unwrap()));
        assert!(sent.iter().all(|location| *location == sent[0] && location.contains("about=0002")), "{sent:?}");
        assert!(send("Two").contains("about=0003"));
        assert_eq!(fixture.sql("SELECT count(*) FROM observations"), "3");
    }
}

#[test]
fn a_stale_page_writes_nothing_and_says_what_changed() {
    let fixture = Fixture::new();
    let path = fixture.note(1, "Gate skips", &[], "It skips.");
    let site = Site::start(&fixture, &["--allow-write"]);
    let decline = |page: &str| {
        let version = field(page, "version");
        let fields =
            [("ref", &*path), ("id", "0001"), ("version", version), ("status", "declined"), ("resolution", "Rare")];
        site.post("/observations", &fields)
    };
    let stale = site.page("/observations");
    fixture.run(&["set", "1", "--status", "actioned", "--resolution", "Mended"]).exits(0);
    let resolved = fixture.read(&path);
    let refused = decline(&stale);
    assert_eq!((refused.status, fixture.read(&path)), (409, resolved));
    assert_in_order(&refused.body, &["Nothing was changed", "is now actioned", "Mended", r#"value="Rare""#]);

    // The page that says so is fresh, and its form may be sent twice.
    assert_eq!([decline(&refused.body).status, decline(&refused.body).status], [303, 303]);
    assert_eq!(fixture.sql("SELECT status, resolution FROM observations"), "declined|Rare");
}

#[test]
fn a_mistake_stands_beside_its_field() {
    let fixture = Fixture::new();
    let path = fixture.note(1, "Gate skips", &[], "");
    let site = Site::start(&fixture, &["--allow-write"]);
    for (status, name, typed, message) in [
        ("actioned", "resolution", "  ", "Say what was done"),
        ("parked", "parked_until", "more data", "is not an event"),
    ] {
        let refused = site.post("/observations", &[("ref", &path), ("id", "0001"), ("status", status), (name, typed)]);
        assert_eq!(refused.status, 400);
        assert_in_order(&refused.body, &[&format!(r#"name="{name}" value="{typed}""#), "aria-invalid", message]);
    }
    for (title, target, marked) in [("A sound title", "READNE.md", "targets"), ("No", "README.md", "title")] {
        let refused = site.post("/observations/new", &[("title", title), ("targets", target), ("area", "docs")]).body;
        let (_, tag) = refused.split_once(" aria-invalid").expect(&refused).0.rsplit_once('<').unwrap();
        assert!(tag.contains(&format!(r#"name="{marked}""#)), "{tag}");
    }
    assert_eq!(fixture.sql("SELECT status FROM observations"), "open");
}

#[test]
fn tab_counts_are_the_same_in_every_tab() {
    let fixture = Fixture::new();
    fixture.note(1, "Written within", &[], "");
    fixture.note(2, "Closed within", &["status: actioned", "date: \"2026-01-05\"", "resolved: \"2026-03-04\""], "");
    fixture.note(3, "Closed later", &["status: actioned", "resolved: \"2026-04-01\""], "");
    let site = Site::start(&fixture, &[]);
    for (status, entries) in [("open", 1), ("closed", 1), ("actioned", 1), ("all", 2)] {
        let page = site.page(&format!("/observations?week=2026-W10&status={status}"));
        assert_in_order(&page, &["Open <span>1", "Closed <span>1", "Actioned <span>1", "Written <span>2"]);
        assert_eq!(page.matches("<li><a data-item").count(), entries, "{status}");
    }
}
