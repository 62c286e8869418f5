//! What a review relies on: evidence, entries counted once, the backlog's filters and groups of duplicates.

use serde_json::{Value, json};

use crate::fixture::{Fixture, finish};

fn skill(fixture: &Fixture, folder: &str, body: &str) {
    fixture.write(format!("{folder}/deploy/SKILL.md"), format!("---\nname: deploy\ndescription: Ships\n---\n{body}\n"));
}

#[test]
fn missing_evidence_gives_no_rows_and_a_note() {
    let fixture = Fixture::new();
    skill(&fixture, ".claude/skills", "");
    fixture.note(1, "An old friction", &["date: \"2020-01-01\""], "");
    for (report, header, note) in [
        ("unused-skills", "name,enabled,path,description,project,ref\n", "no session is known; look at"),
        ("stale", "id,title,date,days,area,project,ref\n", "no observation has `use_evidence`"),
        ("tools", "tool,calls,sessions,errors,error_percent\n", "no transcript is known"),
    ] {
        let run = fixture.run(&["query", report, "--format=csv"]).exits(0);
        assert_eq!(run.out, header);
        assert!(run.err.contains(note) && run.err.lines().count() == 1, "{}", run.err);
        assert_eq!(fixture.json(&["query", report]), json!([]));
        let page = fixture.run(&["query", report, "--format=html"]).exits(0).out;
        assert!(page.contains(note) && !page.contains("Nothing to report"));
    }
    assert_eq!(fixture.column("sessions", &["query", "skill-health"]), "NULL");
    let weekly = fixture.run(&["query", "weekly"]).exits(0);
    assert!(weekly.err.starts_with("weekly (activity): no session"), "{}", weekly.err);
    assert!(weekly.out.contains("An old friction"));
    assert_eq!(fixture.run(&["query", "weekly", "--section=oldest"]).exits(0).err, "");

    fixture.pattern("sessions", r#"{"sessionId":"s","startTime":1772539200000,"activeSkills":["lint"]}"#);
    assert_eq!(fixture.column("name", &["query", "unused-skills"]), "deploy");
    assert_eq!(fixture.column("name", &["query", "unused-skills", "--week=2025-W01"]), "");
}

#[test]
fn stale_judges_only_the_stores_that_keep_evidence() {
    let fixture = Fixture::new();
    let path = fixture.note(1, "Never needed", &["date: \"2020-01-01\""], "");
    fixture.note(2, "Needed once", &["use_evidence: [2026-01-01 used]"], "");
    assert_eq!(fixture.run(&["query", "stale"]).exits(0).err, "");
    fixture.write(format!("other/{path}"), fixture.read(&path));
    assert_eq!(fixture.column("ref", &["query", "stale"]), path);
    assert!(fixture.run(&["query", "stale"]).exits(0).err.contains("are left out"));
}

#[test]
fn a_report_of_ones_own_declares_its_evidence() {
    let fixture = Fixture::new();
    fixture.note(1, "A friction", &[], "");
    let report =
        "-- @needs SELECT 1 FROM observations WHERE area = :area OR area = ' -- ' -- no such area\r\nSELECT 1 AS n";
    fixture.write(".obs/reports/mine.sql", report);
    assert_eq!(fixture.column("n", &["query", "mine", "-p", "area=docs"]), "1");
    let run = fixture.run(&["query", "mine", "-p", "area=gates", "--format=json"]).exits(0);
    assert_eq!((run.out.trim(), run.err.trim()), ("[]", "mine: no such area"));
    let broken = "-- @needs SELECT 1 FROM sesions -- none\nSELECT 1";
    assert!(fixture.run(&["query", "--save", "broken", broken]).exits(2).err.contains("`sessions`"));
}

#[test]
fn a_misspelt_directive_is_named_and_a_tag_is_left_alone() {
    let fixture = Fixture::new();
    fixture.write(".obs/reports/mine.sql", "-- @author me\nSELECT 1 AS n");
    assert_eq!(fixture.run(&["query", "mine", "--format=csv"]).exits(0).out, "n\n1\n");
    fixture.write(".obs/reports/mine.sql", "-- @author me\n-- @max-row 1\nSELECT 1 AS n");
    let error = fixture.run(&["query", "mine"]).exits(2).err;
    assert!(error.contains("did you mean @max-rows?") && error.contains("mine.sql:2"), "{error}");
}

#[test]
fn a_mistake_after_an_include_is_pointed_at() {
    let fixture = Fixture::new();
    fixture.write(
        ".obs/reports/mine.sql",
        "-- @include period, sessions\nWITH a AS (SELECT 1)\nSELECT huors FROM period_total",
    );
    let error = fixture.run(&["query", "mine"]).exits(2).err;
    assert!(error.contains("  mine.sql:3: SELECT huors FROM period_total\n                     ^"), "{error}");
    let error = fixture.run(&["query", "-- @include sessions\nSELECT * FROM period_total"]).exits(2).err;
    assert!(error.contains("it comes with `-- @include period, sessions`"), "{error}");
}

#[test]
fn a_subquery_that_runs_once_gives_every_section_the_same_rows() {
    let fixture = Fixture::new();
    let report = "-- @param n = 2\n-- @once draw\n-- @common\nWITH base AS (SELECT :n AS n), draw AS (SELECT n, random() AS x FROM base);\n\
        -- @section a\nSELECT * FROM draw;\n-- @section b\nSELECT * FROM draw";
    fixture.run(&["query", "--save", "mine", report]).exits(0);
    let sections = &fixture.json(&["mine", "-p", "n=3"])["sections"];
    assert_eq!((&sections[0]["rows"][0]["n"], &sections[0]["rows"]), (&json!(3), &sections[1]["rows"]));

    fixture.write(".obs/reports/mine.sql", report.replace("SELECT n,", "SELECT m,"));
    let error = fixture.run(&["mine"]).exits(2).err;
    assert!(error.contains("no such column: m") && error.contains("mine.sql:4"), "{error}");
    fixture.write(".obs/reports/mine.sql", report.replace("FROM base", "FROM base, pragma_optimize"));
    assert!(fixture.run(&["mine"]).exits(2).err.contains("SQL can only read"));
}

#[test]
fn no_report_counts_a_copy() {
    let fixture = Fixture::new();
    let entries =
        [(1, "ACTIONED (2026-03-04) — fixed lint"), (2, "OPEN"), (3, "ACTIONED — done")].map(|(number, status)| {
            format!(
                "### Observation {number}: Tags are guessed\n\n**Status:** {status}\n**Date:** 2026-03-02\n\
             **Skill:** lint, ship; New skill candidate: tagger\n\n"
            )
        });
    fixture.write("skill-observations/archive/log-2026-03-05.md", entries.concat());
    let reports = ["weekly", "backlog", "targets", "proposals", "siblings", "duplicates", "trend", "skill-health"];
    let answer = |name| {
        let mut answer = fixture.json(&["query", name, "--week=2026-W10"]);
        if let Some(Value::Array(sections)) = answer.get_mut("sections") {
            sections.retain(|section| section["name"] != "problems");
        }
        answer
    };
    let before = reports.map(answer);
    fixture.write("skill-observations/archive/log-2026-03-06.md", entries.concat());
    assert_eq!(fixture.sql("SELECT count(*), count(copy_of) FROM observations"), "6|3");
    assert_eq!(reports.map(answer), before);
}

#[test]
fn the_backlog_is_narrowed_by_skill_or_target() {
    let fixture = Fixture::new();
    fixture.note(1, "In a skill", &["target: [.claude/skills/deploy/SKILL.md]"], "");
    fixture.note(2, "In the docs", &["target: [docs/deploy.md]"], "");
    fixture.note(3, "By its name", &["target:", "skill: [tools:deploy]"], "");
    for (filter, expected) in [
        ("skill=/Deploy", "0001; 0003"),
        ("target=deploy", "0001; 0003"),
        ("target=./docs/", "0002"),
        ("target=deploy.md", "0002"),
        ("target=doc", ""),
        ("skill=12", ""),
    ] {
        assert_eq!(fixture.column("id", &["query", "backlog", "-p", filter]), expected, "{filter}");
    }
}

#[test]
fn an_entrys_issue_and_improvement_unfold_on_request() {
    let fixture = Fixture::new();
    let body = "**Issue:** The <gate> skips every draft that has no date.\n\n**Suggested improvement:** Check them.";
    fixture.note(1, "Gate skips", &["date:"], body);
    fixture.note(2, "No labels", &["date:"], "Just prose.");
    assert!(!fixture.run(&["query", "backlog"]).exits(0).out.contains("Check them"));
    let page = finish(fixture.command(&["query", "backlog", "-p", "details=1"]).env("COLUMNS", "50"), "").exits(0).out;
    insta::assert_snapshot!(page, @"
    Backlog

    0001 · Gate skips · area: docs
      Issue        The <gate> skips every draft that
                   has no date.
      Improvement  Check them.

    0002 · No labels · area: docs
      Issue        Just prose.
    ");
    let markdown = fixture.run(&["query", "backlog", "-p", "details=yes", "--format=markdown"]).exits(0).out;
    assert!(markdown.contains("\n  - **Improvement:** Check them.\n"), "{markdown}");
    for report in ["backlog", "weekly"] {
        let html = fixture.run(&["query", report, "--format=html"]).exits(0).out;
        assert!(
            html.contains("<summary>Gate skips</summary><dl><dt>Issue</dt><dd><p>The &lt;gate&gt; skips"),
            "{html}"
        );
    }
}

#[test]
fn restatements_form_one_group_with_a_row_each() {
    let fixture = Fixture::new();
    fixture.note(9, "Tags are guessed", &["status: declined"], "The range begins at a beta tag.");
    for (number, extra) in [(1, "alpha"), (2, "alpha"), (3, "omega"), (4, "omega")] {
        fixture.note(number, "Tags are guessed", &[], &format!("The range begins at a beta tag. {extra}"));
    }
    let column = |name| fixture.column(name, &["query", "duplicates"]);
    assert_eq!([column("id"), column("other_id")], ["0002; 0004; 0001; 0003", "0001; 0003; 0009; 0009"]);
    assert_eq!([column("group_number"), column("group_size")], ["1; 1; 1; 1", "5; 5; 5; 5"]);
}

#[test]
fn a_chain_of_resemblances_is_not_one_group() {
    let fixture = Fixture::new();
    for number in 1..=12 {
        let words: String = (number * 5..number * 5 + 10).map(|word| format!("w{word} ")).collect();
        fixture.note(number, "Note", &[], &words);
    }
    assert_eq!(fixture.column("group_size", &["query", "duplicates"]), ["2"; 11].join("; "));
}

#[test]
fn a_skill_is_shown_once_with_its_open_entries_first() {
    let fixture = Fixture::new();
    skill(&fixture, "a-library/.claude/skills", "The installed text.");
    for copy in 0..11 {
        skill(&fixture, &format!("a-backup-{copy}"), "An older text.");
    }
    fixture.note(1, "Deploy hangs", &["target:", "skill: [deploy]"], "");
    let out = fixture.run(&["show", "deploy"]).exits(0).out;
    assert!(out.starts_with("Skill deploy\na-library/.claude/skills/deploy/SKILL.md\n"), "{out}");
    assert!(out.find("Deploy hangs").unwrap() < out.find("The installed text.").unwrap());
    assert!(!out.contains("An older text."), "{out}");
    assert_eq!(fixture.json(&["show", "deploy"])[11]["body"].as_str().unwrap().trim(), "An older text.");
}
