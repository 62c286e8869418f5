//! The built-in reports, against figures worked out by hand. Today is Tuesday 10 March 2026, and week
//! 2026-W10 ran from the 2nd to the 8th.

use std::path::Path;

use serde_json::{Value, json};

use crate::fixture::{Fixture, LOG, finish, rows};

const TODAY: &str = "--param=today=2026-03-10";
const WEEK: &str = "--week=2026-W10";
const TAG: &str = "The changelog range began at a guessed release tag instead of the described one.";

fn workspace() -> Fixture {
    let fixture = Fixture::new();
    observations(&fixture);
    session(&fixture, "a", "2026-03-01T23:30:00Z", 30, &["gate", "linter"], &["a.rs"]);
    session(&fixture, "b", "2026-03-02T00:00:00Z", 60, &["gate", "tools:gate"], &["a.rs", "b.rs"]);
    session(&fixture, "c", "2026-03-08T23:59:00Z", 30, &["gate", "notes"], &["b.rs", "a.rs"]);
    for (kind, skill) in
        [("correction", "gate"), ("correction", "tools:gate"), ("rating", "gate"), ("correction", "notes")]
    {
        fixture.pattern("feedback", &json!({"type": kind, "skillName": skill}).to_string());
    }
    for (path, body) in [
        (".claude/skills/gate", "One."),
        (".codex/skills/gate", "Two."),
        (".claude/skills/idle", ""),
        (".claude/skills/linter", ""),
    ] {
        let name = path.rsplit('/').next().unwrap();
        fixture.write(format!("{path}/SKILL.md"), format!("---\nname: {name}\ndescription: Does it.\n---\n{body}\n"));
    }
    fixture
}

fn observations(fixture: &Fixture) {
    let (gate, release) = ("target: [.claude/skills/gate/SKILL.md]", "target: [docs/release.md]");
    let proposal = "proposes_skill: [draft-gate]";
    let notes: [(&str, &str, &[&str], &str); 9] = [
        ("Gate skips drafts", "01-05", &["area: gates", gate, proposal], "Unfinished pages slip through."),
        ("Release tag guessed", "01-12", &["status: actioned", "resolved: \"2026-02-25\"", release], TAG),
        ("Reverts are listed", "02-24", &["target: [docs/release.md, README.md]"], "Undone commits appear."),
        ("Release tag guessed again", "03-02", &[release, proposal], TAG),
        ("Client hostname leaks", "03-08", &["area: gates", "type: internal", gate], "Logs mention Acme."),
        (
            "Staging login",
            "01-20",
            &["status: parked", "parked_until: release 4.0", "proposes_skill: [login]"],
            "Manual.",
        ),
        (
            "Tabs versus spaces",
            "02-02",
            &["status: declined", "resolved: \"2026-03-08\"", "resolution: Taste"],
            "Style.",
        ),
        ("Ancient typo", "01-06", &["status: actioned", "target: [CLAUDE.md]"], "Spelling."),
        ("Monday after", "03-09", &["siblings_checked: assumed alike"], "Late arrival."),
    ];
    for (number, (title, day, fields, body)) in (1..).zip(notes) {
        fixture.note(number, title, &[&[&format!("date: \"2026-{day}\"")[..]], fields].concat(), body);
    }
    fixture.write("skill-observations/last-review-date.txt", "2026-03-03\n");
}

fn session(fixture: &Fixture, id: &str, start: &str, minutes: i64, skills: &[&str], files: &[&str]) {
    let start = start.parse::<jiff::Timestamp>().unwrap().as_millisecond();
    let summary = json!({
        "sessionId": id, "startTime": start, "endTime": start + minutes * 60_000, "durationMinutes": minutes,
        "activeSkills": skills, "topFiles": files,
    });
    fixture.pattern("sessions", &summary.to_string());
}

fn finding(fixture: &Fixture, name: &str, created: &str, seal: &str) {
    let text = format!(
        "# Continuity Context\n\n- Envelope Schema: tiinex.root.v1\n- Current\n  - Current Schema: tiinex.discovery.finding.v1\n  \
         - Created At: {created}\n\n---\n\n# Found {name}\n\n## Triage\n\n- Triage: task\n- Next Step: ask\n\n---\n\n\
         # Continuity Integrity\n\n- sha256-base64url-c14n-v2\n  - Towards: self\n  - Value: {seal}\n"
    );
    fixture.write(format!(".topics/{name}.trace.md"), text);
}

/// Some columns of some rows, as `a|b; c|d`.
#[track_caller]
fn pick(all: &Value, columns: &str) -> String {
    let narrow =
        |row: &Value| columns.split(' ').map(|name| (name, row.get(name).expect(name).clone())).collect::<Value>();
    rows(&all.as_array().unwrap().iter().map(narrow).collect())
}

#[track_caller]
fn report(fixture: &Fixture, args: &[&str], columns: &str) -> String {
    pick(&fixture.json(&[&["query"], args].concat()), columns)
}

/// Checks `(section, columns, rows)` cases against one run of a report.
#[track_caller]
fn check_sections(fixture: &Fixture, args: &[&str], cases: &[(&str, &str, &str)]) {
    let report = fixture.json(&[&["query"], args].concat());
    for &(name, columns, expected) in cases {
        let section =
            report["sections"].as_array().unwrap().iter().find(|section| section["name"] == name).expect(name);
        assert_eq!(pick(&section["rows"], columns), expected, "{name}");
    }
}

#[test]
fn every_report_runs_on_an_empty_and_a_full_workspace() {
    for fixture in [Fixture::new(), workspace()] {
        for listed in fixture.json(&["query", "--list"]).as_array().unwrap() {
            assert!(listed["description"].is_string(), "{listed}");
            for format in ["table", "html"] {
                fixture.run(&["query", listed["name"].as_str().unwrap(), "--format", format]).exits(0);
            }
        }
    }
}

#[test]
fn weekly_for_a_week() {
    let fixture = workspace();
    finding(&fixture, "001-early", "2026-03-01 23:59:59", "");
    finding(&fixture, "002-within", "2026-03-04 09:00:00", "");
    check_sections(
        &fixture,
        &["weekly", WEEK, TODAY],
        &[
            ("period", "since until", "2026-03-02|2026-03-08"),
            ("stores", "open parked new closed change review", "5|1|2|1|+1 new, +0 closed|due"),
            ("queue", "open", "0; 0; 0; 1; 2; 3; 3; 4; 4; 4; 4; 5"),
            ("opened", "id", "0005; 0004"),
            ("closed", "id status", "0007|declined"),
            ("undated", "closures", "1"),
            ("areas", "area open", "docs|3; gates|2"),
            (
                "targets",
                "target ids",
                ".claude/skills/gate/SKILL.md|0001 0005; README.md|0003 0009; docs/release.md|0003 0004",
            ),
            ("oldest", "id days", "0001|64; 0003|14; 0004|8; 0005|2; 0009|1"),
            ("parked", "id parked_until", "0006|release 4.0"),
            ("proposals", "skill ids", "draft-gate|0001 0004"),
            ("relapses", "target fixed_on ids", "docs/release.md|2026-02-25|0004"),
            ("repeats", "id earlier_id earlier_status", "0004|0002|actioned"),
            ("activity", "sessions hours", "2|1.0"),
            ("days", "sessions", "1; 0; 0; 0; 0; 0; 1"),
            ("skills", "skill sessions", "gate|2; notes|1"),
            ("corrections", "skill corrections", "gate|2; notes|1"),
            ("findings", "id title triage", "002|Found 002-within|task"),
        ],
    );
}

#[test]
fn weekly_as_a_page() {
    let fixture = workspace();
    let page = finish(fixture.command(&["query", "weekly", WEEK, TODAY]).env("COLUMNS", "80"), "").exits(0).out;
    insta::assert_snapshot!(page, @"
    Weekly review
    Period         2026-03-02 to 2026-03-08
    Activity       2 sessions (1.0 hours)
    Period before  1 session (0.5 hours)

    What to change
    Fix failed     docs/release.md  fixed on 2026-02-25  1 new note  0004
    Seen before    0004  Release tag guessed again  like 0002, actioned
    Notes          5 open, 1 parked; 2 new, 1 closed; review due  skill-observations
    New notes      0005  Client hostname leaks
                   0004  Release tag guessed again
    Closed         0007  Tabs versus spaces  declined
    Oldest open    0001  Gate skips drafts          64 days
                   0003  Reverts are listed         14 days
                   0004  Release tag guessed again   8 days
                   0005  Client hostname leaks       2 days
                   0009  Monday after                 1 day
    Parked         0006  Staging login  until: release 4.0
    Skills wanted  draft-gate (0001 0004)
    Problems       1 error and 0 warnings in 1 file: obs check
    ");
}

#[test]
fn a_long_condition_goes_under_its_title_on_a_narrow_terminal() {
    let fixture = Fixture::new();
    let condition = "parked_until: the hosting provider releases deploy tokens";
    fixture.note(1, "Staging deploys stop at an interactive login", &["status: parked", condition], "");
    let page = finish(fixture.command(&["query", "weekly"]).env("COLUMNS", "80"), "").exits(0).out;
    let expected = "Parked  0001  Staging deploys stop at an interactive login\n              until: the hosting provider releases deploy tokens\n";
    assert!(page.ends_with(expected), "{page}");
}

#[test]
fn weekly_starts_at_each_stores_last_review_or_else_covers_seven_days() {
    let fixture = workspace();
    fixture.write("other/.git/HEAD", "");
    for (number, date) in [(1, "2026-03-03"), (2, "2026-03-04")] {
        let text = format!(
            "---\nid: {number}\ntitle: Elsewhere\nstatus: open\nskill: [x]\narea: one off\ndate: {date}\n---\n"
        );
        fixture.write(format!("other/skill-observations/observation-log/000{number}-x.md"), text);
    }
    fixture.write("skill-observations/last-review-date.txt", "2026-03-09\n");
    check_sections(
        &fixture,
        &["weekly", TODAY],
        &[
            ("stores", "since until new review", "2026-03-04|2026-03-10|1|due; 2026-03-09|2026-03-10|1|not due"),
            ("opened", "label", "work#0009; other#0002"),
            ("areas", "area", "docs; gates"),
        ],
    );
    check_sections(&fixture, &["weekly", "--until=2026-03-02"], &[("period", "since until", "2026-02-24|2026-03-02")]);
}

#[test]
fn weekly_counts_sessions_in_the_users_days() {
    let fixture = workspace();
    // In Tokyo sessions a and b started on Monday the 2nd, and c on the Monday after.
    for period in [&[WEEK][..], &["--param=today=2026-03-08"]] {
        fixture.write("skill-observations/last-review-date.txt", "never\n");
        let args = [&["query", "weekly", "--section=days", "--format=json"], period].concat();
        let days = finish(fixture.command(&args).env("TZ", "JST-9"), "").exits(0).out;
        assert_eq!(pick(&serde_json::from_str(&days).unwrap(), "sessions"), "2; 0; 0; 0; 0; 0; 0");
    }
}

#[test]
fn weekly_can_leave_out_internal_entries() {
    let fixture = workspace();
    let shared = fixture.json(&["query", "weekly", WEEK, "-p", "internal=0"]).to_string();
    assert!(!shared.contains("0005") && !shared.contains("Client"), "{shared}");
    check_sections(&fixture, &["weekly", WEEK, "-p", "internal=0"], &[("stores", "open new", "4|1")]);
    check_sections(&fixture, &["weekly", WEEK, "-p", "internal=True"], &[("stores", "open new", "5|2")]);
    check_sections(&fixture, &["weekly", WEEK, "-p", "internal=no"], &[("stores", "open new", "4|1")]);
}

#[test]
fn weekly_stays_short_while_its_data_is_whole() {
    let fixture = workspace();
    for number in 100..200 {
        let (area, target) = (format!("area: area-{}", number % 30), format!("target: [file-{}.md]", number % 40));
        let closing: &[&str] = if number % 2 == 0 { &["status: actioned", "resolved: \"2026-03-03\""] } else { &[] };
        fixture.note(number, &format!("Friction {number}"), &[&[&area[..], &target], closing].concat(), "Alike.");
    }
    assert!(fixture.run(&["query", "weekly", WEEK]).exits(0).out.lines().count() <= 52);
    assert_eq!(report(&fixture, &["weekly", WEEK, "--section=opened"], "id").split("; ").count(), 102);
    assert_eq!(fixture.run(&["query", "weekly", WEEK, "--section=closed"]).exits(0).out.lines().count(), 1 + 51);
}

#[test]
fn weekly_shows_recurring_errors_and_problems() {
    let fixture = Fixture::new();
    fixture.write(".obs/config.toml", "[[source]]\nkind = \"transcript\"\npath = \"logs\"\n");
    for (number, (day, text)) in
        [(1, "port 1 is busy"), (3, "port 80 is busy"), (4, "port 81 is busy"), (4, "once")].into_iter().enumerate()
    {
        let result =
            json!({"type": "tool_result", "tool_use_id": format!("t{number}"), "is_error": true, "content": text});
        let line = json!({
            "type": "user", "sessionId": "s", "uuid": format!("u{number}"), "cwd": fixture.root,
            "timestamp": format!("2026-03-0{day}T12:00:00Z"), "message": {"role": "user", "content": [result]},
        });
        fixture.append("logs/s.jsonl", format!("{line}\n"));
    }
    fixture.write(".planning/patterns/commands.jsonl", "not json\nnor this\n");
    check_sections(
        &fixture,
        &["weekly", WEEK],
        &[("errors", "times sessions", "2|1"), ("problems", "errors warnings files", "2|0|1")],
    );
}

#[test]
fn reports_of_one_table() {
    let fixture = workspace();
    fixture.note(10, "Needed once", &["status: superseded", "date:", "use_evidence: [2026-01-01 used]"], "");
    fixture.pattern("decisions", r#"{"decision":"Which store?","chosen":"SQLite","rationale":"One file"}"#);
    fixture.pattern("decisions", r#"{"approved":false,"candidateToolName":"Bash","reasoning":["Too rare","Too new"]}"#);
    finding(&fixture, "001-early", "2026-03-01 23:59:59", "");
    finding(&fixture, "002-within", "2026-03-04 09:00:00", "");
    let cases: &[(&[&str], &str, &str)] = &[
        (&["backlog", TODAY], "id days", "0001|64; 0003|14; 0004|8; 0005|2; 0009|1"),
        (&["parked"], "id parked_until remark", "0006|release 4.0|NULL"),
        (&["stale", TODAY], "id", "0001"),
        (&["stale", TODAY, "--param=days=14"], "id", "0001; 0003"),
        (
            &["targets"],
            "open parked actioned after_fix oldest",
            "2|0|0|0|2026-01-05; 2|1|0|0|2026-02-24; 2|0|1|1|2026-02-24",
        ),
        (&["proposals"], "skill proposals since ids", "draft-gate|2|2026-01-05|0001 0004; login|1|2026-01-20|0006"),
        (
            &["skill-health"],
            "skill sessions open corrections per_session",
            "gate|3|2|2|1.33; notes|1|0|1|1.0; linter|1|0|0|0.0; idle|0|0|0|NULL",
        ),
        (&["skill-health", WEEK], "skill sessions observations", "gate|2|1; notes|1|0; idle|0|0; linter|0|0"),
        (&["unused-skills"], "name", "idle"),
        (&["unused-skills", WEEK], "name", "idle; linter"),
        (&["activity"], "day sessions hours", "2026-03-09|1|0.5; 2026-03-08|1|0.0; 2026-03-02|1|1.0; 2026-03-01|1|0.5"),
        (&["hot-files"], "file sessions", "a.rs|3; b.rs|2"),
        (&["hot-files", "--until=2026-03-01"], "file sessions", "a.rs|1"),
        (
            &["decisions"],
            "decision chosen rationale",
            "Which store?|SQLite|One file; Promote Bash|rejected|Too rare; Too new",
        ),
        (&["decisions", "--since=2026-03-04"], "decision", ""),
        (&["findings"], "date triage next_step", "2026-03-04|task|ask; 2026-03-01|task|ask"),
        (&["findings", WEEK], "title", "Found 002-within"),
        (
            &["trend", TODAY, "--since=2026-02-18"],
            "week opened closed queue",
            "2026-W08|0|0|4; 2026-W09|1|1|4; 2026-W10|2|1|5; 2026-W11|1|0|5",
        ),
        (&["trend", "--until=2026-01-12"], "week opened queue", "2026-W02|2|1; 2026-W03|1|2"),
        (&["duplicates"], "id other_id other_status", "0004|0002|actioned"),
    ];
    for (args, columns, expected) in cases {
        assert_eq!(report(&fixture, args, columns), *expected, "{args:?}");
    }
}

#[test]
fn two_open_entries_that_restate_each_other_are_one_pair() {
    let fixture = workspace();
    fixture.note(10, "Gate skips drafts", &[], "Unfinished pages slip through.");
    assert_eq!(report(&fixture, &["duplicates"], "id other_id other_status"), "0010|0001|open; 0004|0002|actioned");
}

#[test]
fn parked_remarks_on_conditions_and_stale_spares_what_was_needed() {
    let fixture = Fixture::new();
    fixture.note(1, "Due", &["status: parked", "parked_until: 2026-03-10 at the latest"], "");
    fixture.note(2, "Not due", &["status: parked", "parked_until: \"2026-03-11\""], "");
    fixture.note(3, "Adrift", &["status: parked"], "");
    fixture.note(4, "Needed", &["date: \"2025-01-01\"", "use_evidence: [2026-01-01 used]"], "");
    fixture.note(5, "Undated", &["date:"], "");
    assert_eq!(
        report(&fixture, &["parked", TODAY], "id remark"),
        "0003|no condition; 0001|the day has come; 0002|NULL"
    );
    assert_eq!(report(&fixture, &["stale", TODAY], "id"), "0005");
}

#[test]
fn siblings() {
    let fixture = workspace();
    fixture.write("skill-observations/skill-families.md", "## Checks\n\n**Members:** gate, linter\n");
    fixture.note(10, "Blank", &["siblings_checked:"], "");
    fixture.note(11, "Thorough", &["target: [skills/gate/SKILL.md]", "siblings_checked: Linter differs"], "");
    let both = "target: [skills/gate/SKILL.md, skills/linter/SKILL.md]";
    fixture.note(12, "Half done", &[both, "status: actioned", "resolution: Fixed gate"], "");
    check_sections(
        &fixture,
        &["siblings"],
        &[
            ("unchecked", "id", "0009; 0010"),
            ("families", "id family unmentioned", "0001|Checks|linter; 0005|Checks|linter"),
            ("partial", "id unmentioned", "0012|linter"),
            ("drifted", "skill copies versions", "gate|2|2"),
        ],
    );
}

#[test]
fn integrity() {
    let fixture = Fixture::new();
    finding(&fixture, "001-forged", "2026-03-04 09:00:00", &"A".repeat(43));
    let forged =
        json!({"timestamp": 1, "category": "commands", "data": {"command": "make"}, "_checksum": "0".repeat(64)});
    fixture.write(".planning/patterns/commands.jsonl", format!("{forged}\n"));
    let path = fixture.note(63, "Twice", &[], "");
    fixture.write(path.replace("0063-", "63-"), fixture.read(&path));
    check_sections(
        &fixture,
        &["integrity"],
        &[
            ("verdicts", "verdict digests", "mismatch|1"),
            ("digests", "path towards", ".topics/001-forged.trace.md|self"),
            ("checksums", "ref", ".planning/patterns/commands.jsonl:1"),
            ("doubled", "id records", "0063|2"),
        ],
    );
}

#[test]
fn weekly_tells_projects_apart_and_keeps_its_period_short() {
    let fixture = Fixture::new();
    let note = fixture.read(fixture.note(1, "Unclear", &["target: [README.md]"], ""));
    for project in 10..22 {
        fixture.write(format!("p{project}/.git/HEAD"), "");
        fixture.write(format!("p{project}/{LOG}/0001-note.md"), &note);
    }
    fixture.write("skill-observations/last-review-date.txt", "2026-03-09\n");
    let targets = report(&fixture, &["weekly", "--section=targets"], "target");
    assert!(targets.starts_with("p10: README.md; p11: README.md; "), "{targets}");
    let page = fixture.run(&["query", "weekly", TODAY]).exits(0).out;
    assert!(page.lines().all(|line| line.chars().count() < 130), "{page}");
}

#[test]
fn hot_files_joins_a_transcripts_paths_to_a_summarys() {
    let fixture = workspace();
    fixture.write(".obs/config.toml", "[[source]]\nkind = \"transcript\"\npath = \"logs\"\n");
    for (number, file) in ["/srv/app/a.rs", "a.rs", "/srv/apple/a.rs"].into_iter().enumerate() {
        let call =
            json!({"type": "tool_use", "id": format!("t{number}"), "name": "Read", "input": {"file_path": file}});
        let line = json!({
            "type": "assistant", "sessionId": "s", "uuid": format!("u{number}"), "cwd": "/srv/app",
            "timestamp": "2026-03-03T12:00:00Z", "message": {"role": "assistant", "content": [call]},
        });
        fixture.append("logs/s.jsonl", format!("{line}\n"));
    }
    assert_eq!(report(&fixture, &["hot-files"], "file sessions reads"), "a.rs|4|2; b.rs|2|NULL; /srv/apple/a.rs|1|1");
}

#[test]
fn the_examples_reports_read_at_eighty_columns() {
    let fixture = Fixture::new();
    fixture.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/workspace"), "");
    for (name, expected) in [
        ("errors", "sqlite3.OperationalError: database is locked"),
        ("errors", "3fd42359:"),
        ("sessions", "2026-12-18 09:45   20"),
        ("tokens", "2026-12-16  claude-sonnet-4-5"),
        ("backlog", "Importer guesses the columns of each new GTFS feed"),
    ] {
        let out = finish(fixture.command(&["query", name]).env("COLUMNS", "80"), "").exits(0).out;
        assert!(out.contains(expected), "{out}");
    }
}

#[test]
fn since_and_until_as_parameters_act_as_the_flags() {
    let fixture = workspace();
    assert_eq!(
        report(&fixture, &["activity", "-p", "since=2026-03-02", "-p", "until=2026-03-07"], "day"),
        "2026-03-02"
    );
    assert!(!fixture.run(&["query", "activity", "--since=7d"]).exits(0).err.contains("ignored"));
    assert!(fixture.run(&["query", "backlog", "--since=7d"]).exits(0).err.contains("are ignored"));
    let half = fixture.run(&["query", "SELECT :since_time", "--week=2026-W10"]).exits(0).err;
    assert!(half.contains("the period's end is ignored") && !half.contains("start"), "{half}");
}

#[test]
fn a_mistaken_argument_is_named() {
    let fixture = Fixture::new();
    let cases: [(&[&str], &str); 4] = [
        (&["weekly", "-p", "since=garbage"], "not `garbage`"),
        (&["stale", "-p", "days=abc"], "`days` takes a number"),
        (&["sessions", "-p", "limit=true"], "`limit` takes a number"),
        (&[".obs/reports/late.sql"], "`obs query late`"),
    ];
    for (args, expected) in cases {
        let message = fixture.run(&[&["query"], args].concat()).exits(2).err;
        assert!(message.contains(expected), "{message}");
    }
}
