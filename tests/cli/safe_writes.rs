//! What `obs set` and `obs new observation` must never lose, alone or beside other writers.

use std::{fs, thread};

use crate::fixture::{Fixture, LOG};

const PATH: &str = "skill-observations/log.md";
const DONE: &str = "ACTIONED (2026-03-05) — done";

fn entry(number: impl std::fmt::Display, status: &str) -> String {
    format!("### Observation {number}: Entry\n\n**Status:** {status}\n**Date:** 2026-03-01\n\n**Issue:** Words.\n\n")
}

fn log_of(numbers: impl IntoIterator<Item = impl std::fmt::Display>, status: &str) -> Fixture {
    let work = Fixture::new();
    work.write(PATH, numbers.into_iter().map(|number| entry(number, status)).collect::<String>());
    work
}

fn new(work: &Fixture, title: &str) -> String {
    work.run(&["new", "observation", "--title", title, "--target", "lint", "--area", "a", "--body", "Seen."])
        .exits(0)
        .out
}

#[test]
fn a_range_is_every_id_in_it_and_each_is_named() {
    let work = log_of(1..=5, "OPEN");
    work.run(&["set", "3", "--status", "actioned"]).exits(0);
    assert_eq!(
        work.run(&["set", "work#2-0004", "--status", "actioned"]).exits(0).err,
        "changed: 0002 (actioned) Entry\nalready as asked: 0003 (actioned) Entry\nchanged: 0004 (actioned) Entry\n"
    );
    assert_eq!(work.sql("select number from observations where status = 'open' order by 1"), "1; 5");
}

#[test]
fn a_range_that_cannot_be_meant_changes_nothing() {
    let work = log_of([1, 2, 4], "OPEN");
    for (range, cause) in [
        ("1-4", "no observation 0003 in the range"),
        ("2-1", "backwards"),
        ("1-99999999999999", "more than 50000"),
        ("1-2-4", "no observation"),
        ("1-2,4", "no observation"),
    ] {
        let error = work.run(&["set", range, "--status", "actioned"]).exits(2).err;
        assert!(error.contains(cause), "{error}");
    }
    assert!(!work.read(PATH).contains("ACTIONED"));
}

#[test]
fn an_entry_headed_with_a_range_stands_for_all_of_it() {
    let work = log_of(["118", "119-124", "125"], "OPEN");
    work.run(&["set", "119-124", "--status", "actioned"]).exits(0);
    assert_eq!(work.sql("select status from observations order by number"), "open; actioned; open");
    assert_eq!(work.column("number", &["set", "118-125", "--status", "actioned"]), "118; 119; 125");
}

#[test]
fn an_entry_of_a_log_is_parked_and_reopened() {
    let work = log_of(1..=2, "OPEN");
    let before = work.read(PATH);
    work.run(&["set", "1", "--status", "parked", "--parked-until", "release 4.0"]).exits(0);
    assert_eq!(work.read(PATH), before.replacen("OPEN", "PARKED\n**Parked until:** release 4.0", 1));
    assert_eq!(work.sql("select status, parked_until from observations where number = 1"), "parked|release 4.0");
    work.run(&["check"]).exits(0);
    work.run(&["set", "1", "--status", "open"]).exits(0);
    assert_eq!(work.read(PATH), before);
}

#[test]
fn the_archive_takes_nothing_that_follows_an_entry() {
    for follower in [
        "### Observation: No number\n\n**Status:** OPEN\n",
        "#### Observation: No number\n\nText.\n",
        "**Observation: No heading**\n\n**Status:** OPEN\n",
        "**Status:** OPEN\n**Date:** 2026-03-02\n",
        "## Cross-cutting principles\n\nKeep these.\n",
        "### Notes\n\nKeep these.\n",
        "---\n\n*Last reviewed in March*\n",
        "Checkpoint: nothing to log\n",
    ] {
        let work = Fixture::new();
        let own = entry(1, DONE) + "#### Details\n\nMore.\n\n---\n\n**Principle:** One.\n";
        work.write(PATH, format!("# Log\n\n{own}\n{follower}"));
        let archive = work.run(&["set", "--archive"]).exits(0).out;
        assert_eq!(work.read(PATH), format!("# Log\n\n{follower}"));
        assert_eq!(work.read(archive.trim()), format!("# Log\n\n{own}"));
    }
}

#[test]
fn a_new_archive_does_not_copy_what_stands_above_the_first_entry() {
    let work = Fixture::new();
    work.write(PATH, format!("# Log\n\n### Observation: No number\n\n**Status:** OPEN\n\n{}", entry(1, DONE)));
    assert!(!work.read(work.run(&["set", "--archive"]).exits(0).out.trim()).contains("No number"));
}

#[test]
fn archivers_at_once_lose_and_double_nothing() {
    for _ in 0..5 {
        let work = &log_of(1..=20, DONE);
        thread::scope(|scope| {
            scope.spawn(|| new(work, "Fresh"));
            scope.spawn(|| work.run(&["set", "--archive", "--reviewed"]).exits(0));
            scope.spawn(|| work.run(&["set", "--archive"]).exits(0));
            // To this one the store is a workspace of its own.
            scope.spawn(|| work.run(&["-C", "skill-observations", "set", "--archive"]).exits(0));
        });
        assert_eq!(work.sql("select count(*), count(distinct id), sum(archived) from observations"), "21|21|20");
        assert_eq!(fs::read_dir(work.root.join("skill-observations")).unwrap().count(), 3);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn entries_appended_during_set_survive() {
    use std::sync::atomic::{AtomicBool, Ordering};
    let (work, is_over) = (&log_of([1], "OPEN"), &AtomicBool::new(false));
    let appended = thread::scope(|scope| {
        let agent = scope.spawn(|| {
            let numbers = (2..2000).take_while(|_| !is_over.load(Ordering::Relaxed));
            let append = |number| {
                work.append(PATH, entry(number, "OPEN"));
                thread::sleep(std::time::Duration::from_millis(3));
            };
            numbers.map(append).count()
        });
        for round in 0..10 {
            work.run(&["set", "1", "--status", "actioned", "--resolution", &round.to_string()]).exits(0);
        }
        is_over.store(true, Ordering::Relaxed);
        agent.join().unwrap()
    });
    assert_eq!(work.sql("select count(*) from observations where status = 'open'"), appended.to_string());
}

#[test]
fn a_file_that_does_not_decode_is_left_untouched() {
    let work = Fixture::new();
    let bytes = [entry(1, "ACTIONED").as_bytes(), b"caf\xe9\n"].concat();
    work.write(PATH, &bytes);
    let new = ["new", "observation", "--title", "Another", "--target", "lint", "--area", "a"];
    for args in [&["set", "1", "--status", "open"][..], &["set", "--archive"], &new] {
        let error = work.run(args).exits(2).err;
        assert!(error.contains("log.md") && error.contains("UTF-8"), "{error}");
    }
    assert_eq!(fs::read(work.root.join(PATH)).unwrap(), bytes);
}

#[test]
fn a_date_that_ends_a_reason_is_the_closing_and_outlives_the_reason() {
    let work = log_of([1], "ACTIONED — added a check (2026-03-05)");
    assert_eq!(work.sql("select closed_on from observations"), "2026-03-05");
    work.run(&["set", "1", "--resolution", "better"]).exits(0);
    assert_eq!(work.sql("select closed_on, resolution from observations"), "2026-03-05|better");
}

#[test]
fn a_new_observation_passes_task_observer_s_gate() {
    let title = "the gate ".repeat(30) + "ends";
    for (path, text) in
        [(PATH.into(), entry(1, "OPEN")), (format!("{LOG}/0001-a.md"), "---\nid: 1\nskill: a\n---\n".into())]
    {
        let work = Fixture::new();
        work.write(path, text);
        new(&work, &title);
        assert_eq!(
            work.json(&["query", "select type, title, body from observations where number = 2"]),
            serde_json::json!([{
                "type": "internal",
                "title": format!("{}…", "the gate ".repeat(22).trim_end()),
                "body": format!("**Full title:** {title}\n\nSeen."),
            }])
        );
    }
}

#[test]
fn an_entry_with_a_section_of_its_own_is_archived_whole() {
    let work = Fixture::new();
    let rest = "## Steps\n\n1. Run it.\n\n**Suggested improvement:** Check first.\n\n## Principles\n\nKeep these.\n";
    work.write(PATH, entry(1, DONE) + rest);
    work.run(&["set", "--archive"]).exits(0);
    assert_eq!(work.read(PATH).trim(), "## Principles\n\nKeep these.");
    assert_eq!(work.sql("select improvement from observations where archived"), "Check first.");
}

#[test]
fn a_log_in_utf16_without_a_mark_is_named_and_left_alone() {
    let work = Fixture::new();
    work.write(PATH, entry(1, "OPEN").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let before = work.read(PATH);
    assert_eq!(work.sql("select code from problems"), "nul-bytes");
    work.run(&["new", "observation", "--title", "Another one", "--target", "lint", "--area", "a"]).exits(2);
    assert_eq!(work.read(PATH), before);
}
