//! `obs new observation` and `obs set`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;

use crate::fixture::{Fixture, LOG, Run};

const LEGACY_PATH: &str = "skill-observations/log.md";
const LEGACY: &str = "# Log\n\n## 2026-03-02\n\n### Observation 1: One\n\n**Status:** OPEN\n**Date:** 2026-03-02\n\nText.\n\n\
                      ### Observation 2: Two\n\n**Date:** 2026-03-02\n";
const OBSERVER: &str = "---\nid: 4\ntitle: Four\nstatus: open  # five values\nskill: [lint]\nsiblings_checked: none\n\
                        date: 2026-03-02\nresolved: # when closed\n---\nBody\n";

fn workspace() -> Fixture {
    let work = Fixture::new();
    work.write("README.md", "");
    work
}

fn new(work: &Fixture, title: &str, more: &[&str]) -> Run {
    let target = if more.contains(&"--target") { &[][..] } else { &["--target", "README.md"] };
    work.run(&[&["new", "observation", "--area", "docs", "--title", title], target, more].concat())
}

/// Arguments as one text, in which `_` stands for a space.
fn set(work: &Fixture, args: &str) -> Run {
    let args: Vec<String> = args.split(' ').map(|arg| arg.replace('_', " ")).collect();
    work.run(&["set"].into_iter().chain(args.iter().map(String::as_str)).collect::<Vec<_>>())
}

/// A file's text, with today's date as `TODAY`.
fn dated(work: &Fixture, path: &str) -> String {
    work.read(path).replace(&work.sql("select date('now')"), "TODAY")
}

/// Every file and folder.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let with_children = |path: PathBuf| {
        let mut found = if path.is_dir() { tree(&path) } else { BTreeMap::new() };
        found.insert(path.clone(), fs::read(path).unwrap_or_default());
        found
    };
    paths.flat_map(with_children).collect()
}

#[track_caller]
fn refuses(work: &Fixture, command: impl FnOnce() -> Run, says: &str) {
    let before = tree(&work.root);
    let run = command().exits(2);
    assert!(run.err.contains(says), "{}", run.err);
    assert_eq!(tree(&work.root), before);
}

#[test]
fn the_first_observation_starts_a_schema_store() {
    let work = workspace();
    let args = [
        "new",
        "observation",
        "--title",
        "Gate: skips #12",
        "--target",
        "./README.md",
        "--area",
        "docs",
        "--body",
        "-",
    ];
    let path = work.run_with_input(&args, "Seen twice.\r\n").exits(0).out;
    assert_eq!(path, format!("{LOG}/0001-gate-skips-12.md\n"));
    assert_eq!(
        dated(&work, path.trim()),
        "---\nid: \"0001\"\ntitle: \"Gate: skips #12\"\nstatus: open\ntarget: [\"README.md\"]\n\
         siblings_checked: \"none: no mirrored copies, and no declared family\"\narea: \"docs\"\ndate: \"TODAY\"\n---\n\nSeen twice.\n"
    );
    work.run(&["check", "--strict"]).exits(0);
}

#[test]
fn a_new_observation_is_in_its_store_s_dialect() {
    let targets = ["--target", "tools:lint", "docs/a b.md", "c.md", "--proposes-skill", "tag-checker"];
    for (path, text, expected) in
        [(LEGACY_PATH, LEGACY, "0003|log"), (&format!("{LOG}/0004-a.md"), OBSERVER, "0005|observer")]
    {
        let work = workspace();
        work.write(path, text.replace('\n', "\r\n"));
        new(&work, "Short", &targets).exits(0);
        assert_eq!(work.sql("select id, dialect from observations where title = 'Short'"), expected);
        assert_eq!(
            work.sql("select target, kind from observation_targets join observations using (ref) where title = 'Short' order by 1"),
            "c.md|path; docs/a b.md|path; tools:lint|skill"
        );
        assert_eq!(work.sql("select skill from observation_proposals"), "tag-checker");
        assert!(!work.read(path).replace("\r\n", "").contains('\n'));
        work.run(&["check"]).exits(0);
    }
}

#[test]
fn the_next_id_follows_files_logs_the_floor_and_claims() {
    let work = workspace();
    work.note(3, "An active note", &[], "");
    for (path, text, expected) in [
        ("archive/obs-009-a.md", "", "0010"),
        ("archive/log-2026-03-02.md", "### Observation 20: Old\n", "0021"),
        ("archive/.id-floor", "0080-\n", "0081"),
        ("archive/.id-claims/0082", "", "0083"),
    ] {
        work.write(format!("{LOG}/{path}"), text);
        assert!(new(&work, "One more note", &[]).exits(0).out.starts_with(&format!("{LOG}/{expected}-")));
    }
    assert_eq!(work.read(format!("{LOG}/archive/.id-floor")), "83\n");
}

#[test]
fn fifty_parallel_writers_get_fifty_ids() {
    for (log, expected) in [(None, "50|50|50"), (Some(LEGACY), "52|52|52")] {
        let work = &workspace();
        log.inspect(|log| work.write(LEGACY_PATH, log));
        std::thread::scope(|scope| {
            for writer in 0..50 {
                scope.spawn(move || new(work, &format!("Parallel friction {writer}"), &[]).exits(0));
            }
        });
        assert_eq!(
            work.sql("select count(distinct title), count(distinct id), max(number) from observations"),
            expected
        );
    }
}

#[test]
fn a_refused_observation_leaves_nothing_behind() {
    let work = workspace();
    work.write(".gitignore", "build/\n");
    let title = "A sound title";
    refuses(&work, || new(&work, "Short", &[]), "8 characters");
    refuses(&work, || new(&work, title, &["--target", "gone.md"]), "does not exist");
    refuses(&work, || new(&work, title, &["--store", "../skill-observations"]), "outside the workspace");
    refuses(&work, || new(&work, title, &["--store", "skil-observations"]), "not a store");
    refuses(&work, || new(&work, title, &["--store", "build/skill-observations"]), "ignored");
    work.write(LEGACY_PATH, LEGACY);
    refuses(&work, || new(&work, title, &["--body", "### Observation 9: Another"]), "another entry");
    work.write(format!(".claude/{LOG}/0004-a.md"), OBSERVER);
    refuses(&work, || new(&work, title, &[]), "\n  .claude/skill-observations\n  skill-observations");
    work.write("skill-observations/MOVED.md", ".claude\n");
    assert!(new(&work, title, &[]).exits(0).out.starts_with(".claude/"));
}

#[test]
fn siblings_are_found_and_compared() {
    let work = workspace();
    for (path, text) in [
        (".claude/commands/review.md", "one\n"),
        (".github/prompts/review.prompt.md", "one\r\n"),
        ("skills/shared/core/review/SKILL.md", "two\n"),
        (".claude/skills/audit/SKILL.md", "three\n"),
        (".claude/skills/deploy/SKILL.md", "one\n"),
        ("skill-observations/skill-families.md", "## Gates\n**Members:** review, audit, lint\n"),
    ] {
        work.write(path, text);
    }
    new(&work, "Review skips tests", &["--target", ".claude/commands/review.md"]).exits(0);
    assert_eq!(
        work.sql("select siblings_checked from observations"),
        ".claude/commands/review.md: same in .github/prompts/review.prompt.md; differs in skills/shared/core/review/SKILL.md. \
         review is in the family Gates with audit (differs), lint (not found)"
    );
}

#[test]
fn similar_observations_are_mentioned_once_there_is_a_cache() {
    let work = workspace();
    for (number, title) in
        (1..).zip(["Release notes from the wrong tag", "Blurry screenshots", "Hooks fire twice", "Slow linting"])
    {
        work.note(number, title, &[], "");
    }
    assert_eq!(new(&work, "Unrelated friction", &[]).exits(0).err, "");
    work.run(&["index"]).exits(0);
    assert!(new(&work, "Wrong tag in release notes", &[]).exits(0).err.contains("0001 (open) Release notes"));
}

#[test]
fn set_stamps_and_clears_as_each_dialect_does() {
    let work = workspace();
    let (schema, observer) = (work.note(1, "A sound title", &[], "Body"), format!("{LOG}/0004-a.md"));
    work.write(&observer, OBSERVER);
    let original = work.read(&schema);
    set(&work, "1 4 --status parked --parked-until release_4.0").exits(0);
    assert_eq!(work.sql("select status, resolved is null from observations order by id"), "parked|0; parked|1");
    set(&work, "1 --status open").exits(0);
    assert_eq!(work.read(&schema), original);
    set(&work, "work#4 --status declined --resolution rare:_see_#4").exits(0);
    let expected = OBSERVER.replace("open ", "declined ").replace("resolved:", "resolved: TODAY");
    assert_eq!(
        dated(&work, &observer),
        expected.replace("---\nBody", "parked_until:\nresolution: \"rare: see #4\"\n---\nBody")
    );
}

#[test]
fn a_decision_that_is_undone_is_no_part_of_the_next() {
    let work = workspace();
    work.note(1, "A sound title", &[], "Body");
    set(&work, "1 --status declined --resolution Rare --reference a1 --rule lint").exits(0);
    set(&work, "1 --status open").exits(0);
    set(&work, "1 --status declined --resolution Still_rare").exits(0);
    set(&work, "1 --status actioned").exits(0);
    assert_eq!(work.sql("select coalesce(resolution, reference, rule) is null from observations"), "1");
    let history = "Body\n\n\
        **Earlier decision:** Declined on TODAY and reopened on TODAY. Reason: Rare. Reference: a1, rule:lint\n\n\
        **Earlier decision:** Declined on TODAY and replaced on TODAY. Reason: Still rare\n";
    assert!(dated(&work, &format!("{LOG}/0001-note.md")).ends_with(history));
    work.run(&["check", "--strict"]).exits(0);
}

#[test]
fn another_decision_does_not_inherit_a_reference() {
    let work = workspace();
    work.note(1, "A sound title", &[], "Body");
    set(&work, "1 --status actioned --resolution Fixed --reference a1").exits(0);
    set(&work, "1 --status declined --resolution Rare").exits(0);
    let sql =
        "select resolution, reference, body like '%Actioned on % Reason: Fixed. Reference: a1%' from observations";
    assert_eq!(work.sql(sql), "Rare|NULL|1");
}

#[test]
fn parking_an_entry_changes_no_past_week() {
    let work = workspace();
    work.note(1, "A sound title", &[], "");
    work.write(format!("{LOG}/0004-a.md"), OBSERVER);
    let past = || {
        let weekly = work.column("open", &["weekly", "--week=2026-W12", "--section=queue"]);
        (weekly, work.column("queue", &["query", "trend", "--until=2026-03-22"]))
    };
    let before = past();
    assert!(before.0.ends_with("2; 2") && before.1.ends_with("2; 2"), "{before:?}");
    set(&work, "1 4 --status parked --parked-until release_4.0").exits(0);
    assert_eq!(past(), before);
    assert!(work.column("queue", &["query", "trend"]).ends_with("; 0"));
}

#[test]
fn set_refuses_what_the_dialect_forbids_and_changes_nothing() {
    let work = workspace();
    work.write(LEGACY_PATH, LEGACY);
    work.note(2, "A second number two", &[], "");
    work.note(3, "A sound title", &[], "");
    work.write(format!("{LOG}/0004-a.md"), OBSERVER);
    work.write(format!("{LOG}/0005-a.md"), "---\n{id: 5, status: open}\n---\n");
    for (args, says) in [
        ("1 --status parked", "--parked-until"),
        ("3 --status parked", "--parked-until"),
        ("3 --status parked --parked-until more_data", "not an event"),
        ("3 --status superseded", "--resolution"),
        ("3 4 --status actioned", "--resolution"),
        ("3 2 --status actioned", "log.md:12"),
        ("3 9 --status actioned", "no observation"),
        ("3 --status parked --parked-until 4.0 --archive", "only resolved"),
        ("5 --status declined --resolution no", "by hand"),
        ("3", "nothing to set"),
    ] {
        refuses(&work, || set(&work, args), says);
    }
    work.write(format!("{LOG}/archive/0003-note.md"), "");
    let both = format!("{LOG}/0002-note.md {LOG}/0003-note.md --status actioned --archive");
    refuses(&work, || set(&work, &both), "exists");
}

#[test]
fn a_log_s_entries_are_changed_archived_and_reopened() {
    let work = workspace();
    work.write(LEGACY_PATH, LEGACY);
    set(&work, "1 2 --status actioned --resolution wired_in").exits(0);
    let marker = "**Status:** ACTIONED (TODAY) — wired in";
    let expected = LEGACY.replace("**Status:** OPEN", marker).replace("Two\n\n", &format!("Two\n\n{marker}\n"));
    assert_eq!(dated(&work, LEGACY_PATH), expected);
    let archive = set(&work, "--archive").exits(0).out;
    assert_eq!(dated(&work, archive.trim()), expected.replace("## 2026-03-02\n\n", ""));
    set(&work, "1 --status open").exits(0);
    let history = "**Earlier decision:** Actioned on TODAY and reopened on TODAY. Reason: wired in";
    assert_eq!(
        dated(&work, LEGACY_PATH),
        format!("{}\n{history}\n", LEGACY.split("\n### Observation 2").next().unwrap())
    );
    assert_eq!(work.sql("select status, archived from observations order by id"), "open|0; actioned|1");
}

#[test]
fn a_review_archives_what_is_resolved_and_records_its_date() {
    let work = workspace();
    work.note(1, "A resolved note", &["status: actioned"], "");
    work.note(2, "A parked note", &["status: parked", "parked_until: release 4.0"], "");
    let written = set(&work, "--archive --reviewed").exits(0).out;
    assert_eq!(written, format!("{LOG}/archive/0001-note.md\nskill-observations/last-review-date.txt\n"));
    assert_eq!(dated(&work, "skill-observations/last-review-date.txt"), "TODAY\n");
    assert_eq!(work.column("path", &["set", "1", "--status", "open"]), format!("{LOG}/0001-note.md"));
}

#[test]
fn an_archive_sorted_into_years_is_not_taken_for_the_active_folder() {
    let work = workspace();
    work.write(format!("{LOG}/archive/2026/0004-four.md"), OBSERVER.replace("status: open", "status: actioned"));
    new(&work, "Five", &[]).exits(0);
    assert_eq!(work.sql("select path from observations where number = 5"), format!("{LOG}/0005-five.md"));
    assert_eq!(work.column("path", &["set", "4", "--status", "open"]), format!("{LOG}/0004-four.md"));
    assert_eq!(work.sql("select status, archived from observations order by id"), "open|0; open|0");
}

#[test]
fn set_keeps_a_file_s_encoding() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let (work, path) = (workspace(), format!("{LOG}/0004-a.md"));
    work.write(&path, utf16("---\r\ntitle: Café\r\n---\r\n"));
    set(&work, "4 --reference é锁").exits(0);
    assert_eq!(fs::read(work.root.join(path)).unwrap(), utf16("---\r\ntitle: Café\r\nreference: \"é锁\"\r\n---\r\n"));
}

#[test]
fn parallel_changes_to_one_log_are_all_kept() {
    let work = &workspace();
    work.write(LEGACY_PATH, (1..=12).map(|number| format!("### Observation {number}: Entry\n\n")).collect::<String>());
    std::thread::scope(|scope| {
        for number in 1..=12 {
            scope.spawn(move || set(work, &format!("{number} --status actioned")).exits(0));
        }
    });
    assert_eq!(work.sql("select status, count(*) from observations group by 1"), "actioned|12");
}

proptest! {
    #![proptest_config(crate::property::config(24))]

    #[test]
    fn any_text_survives_the_round_trip(
        text in r#"([ :#"'\\/.\[\]{}&*!|>%@`\t\n\r\x1b\u{85}\u{2028}\u{feff}é锁🙂-]|---|null){8,20}x"#,
        body in r"(---\n|status: declined\n|```\n|text\n){0,5}end",
    ) {
        let work = workspace();
        new(&work, &text, &["--body", &body]).exits(0);
        work.run(&["set", "1", "--status", "actioned", "--resolution", &text]).exits(0);
        let rows = work.json(&["query", "select title, resolution, body, (select count(*) from problems) as problems from observations"]);
        prop_assert_eq!(rows, serde_json::json!([{"title": text, "resolution": text, "body": body, "problems": 0}]));
    }
}

#[test]
fn an_old_reason_does_not_serve_a_new_decision() {
    let fixture = Fixture::new();
    fixture.note(1, "A sound title", &["status: declined", "resolution: not worth it"], "");
    assert!(fixture.run(&["set", "1", "--status", "superseded"]).exits(2).err.contains("--resolution"));
}

#[test]
fn a_new_reason_keeps_what_a_log_has_in_brackets() {
    let (fixture, log) = (Fixture::new(), "skill-observations/log.md");
    fixture.write(log, "### Observation 2: Two\n\n**Status:** DECLINED (2026-03-05, commit 6a4f41b) — rare\n");
    fixture.run(&["set", "2", "--resolution", "better"]).exits(0);
    assert!(fixture.read(log).ends_with("**Status:** DECLINED (2026-03-05, commit 6a4f41b) — better\n"));
    fixture.run(&["set", "2", "--status", "actioned"]).exits(0);
    assert_eq!(fixture.sql("SELECT status, resolution FROM observations"), "actioned|NULL");
}

#[test]
fn a_rule_is_named_in_every_dialect() {
    let observer = "---\nid: 1\ntitle: Old\nstatus: open\ntype: internal\nskill: [a]\ndate: 2026-03-02\n---\n";
    let log = "### Observation 1: Old\n\n**Status:** OPEN\n**Date:** 2026-03-02\n\n**Issue:** It is old.\n";
    for dialect in ["schema", "observer", "log"] {
        let fixture = Fixture::new();
        fixture.write("README.md", "");
        match dialect {
            "schema" => drop(fixture.note(1, "The old friction", &[], "")),
            "observer" => fixture.write(format!("{LOG}/0001-old.md"), observer),
            _ => fixture.write("skill-observations/log.md", log),
        }
        let new =
            ["new", "observation", "--title", "Commits skip the linter", "--target", "README.md", "--area", "gates"];
        fixture.run(&[&new[..], &["--rule", "lint"]].concat()).exits(0);
        fixture.run(&["set", "1", "--reference", "PR #4", "--rule", "push"]).exits(0);
        assert_eq!(
            fixture.sql("SELECT dialect, rule, reference FROM observations ORDER BY number"),
            format!("{dialect}|push|PR #4, rule:push; {dialect}|lint|rule:lint")
        );
        assert_eq!(fixture.sql("SELECT count(*) FROM problems WHERE code = 'unknown-key'"), "0");
    }
}
