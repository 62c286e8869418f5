//! The reports on sessions: their periods, hours, filters and cuts, and the times that people see.

use super::cost::{plain, request};
use super::*;
use crate::fixture::{Run, finish, rows};

/// A session with a prompt at each of these minutes.
fn session(fixture: &Fixture, id: &str, project: &str, minutes: impl IntoIterator<Item = u32>) {
    let line = |minute| {
        let members = json!({"cwd": format!("/srv/{project}"), "uuid": format!("{id}/{minute}")});
        with(prompt(id, minute, "Make the importer read the new columns"), members)
    };
    fixture.append(format!("logs/{id}.jsonl"), text(&minutes.into_iter().map(line).collect::<Vec<_>>()));
}

fn in_zone(fixture: &Fixture, zone: &str, args: &[&str]) -> Run {
    finish(fixture.command(args).env("TZ", zone).env("COLUMNS", "80"), "").exits(0)
}

/// `shop` has two sessions that overlap from 12:00 to 13:30, of which one goes on for 12 minutes a week later.
/// `till` has one from 12:30 to 13:00.
fn two_projects() -> Fixture {
    let fixture = with_logs();
    session(&fixture, "first", "shop", (0..=60).step_by(10).chain([10_080, 10_092]));
    session(&fixture, "second", "shop", (30..=90).step_by(10));
    session(&fixture, "third", "till", (30..=60).step_by(10));
    let edit = call("first", 5, "Edit", json!({"file_path": "/srv/shop/a.rs"}));
    let plan = call("first", 7, "Write", json!({"file_path": "/tmp/plan.md"}));
    let paid = [request("first", 1, "claude-opus-4-5", plain()), request("first", 10_081, "claude-haiku-4-5", plain())];
    fixture.append("logs/first.jsonl", text(&[edit, result("first", 6, "ok", false), plan]) + &text(&paid));
    fixture
}

#[test]
fn hours_are_split_at_local_midnight_and_count_once() {
    let fixture = with_logs();
    session(&fixture, "long", "shop", (0..=2880).step_by(15));
    session(&fixture, "beside", "shop", (700..=760).step_by(10));
    let days = |zone, period: &[&str]| {
        rows(
            &serde_json::from_str(&in_zone(&fixture, zone, &[&["activity", "--format=json"], period].concat()).out)
                .unwrap(),
        )
    };
    assert_eq!(days("UTC", &[]), "2026-03-05|1|12.0; 2026-03-04|2|24.0; 2026-03-03|2|12.0");
    assert_eq!(days("IST-5:30", &[]), "2026-03-05|1|17.5; 2026-03-04|2|24.0; 2026-03-03|1|6.5");
    assert_eq!(days("IST-5:30", &["--since=2026-03-04", "--until=2026-03-04"]), "2026-03-04|2|24.0");
}

#[test]
fn a_file_counts_as_changed_in_the_period_of_the_edit() {
    let fixture = two_projects();
    let edit = |session, minute, file| {
        text(&[call(session, minute, "Edit", json!({"file_path": file})), result(session, minute + 1, "ok", false)])
    };
    fixture.append("logs/first.jsonl", edit("first", 12, "/srv/shop/b.rs") + &edit("first", 10_085, "/srv/shop/c.rs"));
    fixture.append("logs/second.jsonl", edit("second", 33, "/srv/shop/b.rs"));
    let files = |report, week| rows(&fixture.json(&[report, "--section=files", "--week", week]));
    assert_eq!(
        [files("work", "2026-W10"), files("work", "2026-W11")],
        ["shop|2|2|b.rs; shop|1|1|a.rs", "shop|1|1|c.rs"]
    );
    assert_eq!([files("weekly", "2026-W10"), files("weekly", "2026-W11")], ["shop|b.rs|2; shop|a.rs|1", "shop|c.rs|1"]);
}

#[test]
fn work_gives_each_project_its_part_of_the_period() {
    let fixture = two_projects();
    let section = |name: &str, week: &str| rows(&fixture.json(&["work", "--section", name, "--week", week]));
    assert_eq!(section("projects", "2026-W10"), "shop|1.5|0.75|0|2|0|0; till|0.5|NULL|NULL|1|0|NULL");
    assert_eq!(section("projects", "2026-W11"), "shop|0.2|0.15|0|1|0|0");
    assert_eq!(section("files", "2026-W10"), "shop|1|1|a.rs");
    assert_eq!(fixture.column("hours", &["work", "--section=total", "--week=2026-W10"]), "1.5");

    let one_each = fixture.run(&["work", "--section=sessions", "-p", "limit=1", "--format=csv"]).exits(0);
    assert!(one_each.out.contains("shop,first,") && one_each.out.contains("till,third,"), "{}", one_each.out);
    assert_eq!(one_each.err, "work (sessions): 1 more row is left out; -p limit=-1 lists them all\n");
    let page = in_zone(&fixture, "UTC", &["work", "--week=2026-W10"]).out;
    assert!(page.contains("\ntill\n  third    30         Make the importer read the new columns\n"), "{page}");
    let weekly = fixture.run(&["weekly", "--week=2026-W11"]).exits(0).out;
    assert!(
        weekly.contains("1 session (0.2 hours) for $0.15") && weekly.contains("12 min  Asked: Make the importer"),
        "{weekly}"
    );
}

#[test]
fn a_project_or_an_agent_narrows_a_report_or_is_said_to_be_ignored() {
    let fixture = two_projects();
    assert_eq!(fixture.column("session_id", &["sessions", "--project=till"]), "third");
    assert_eq!(fixture.column("hours", &["activity", "--project=till", "--agent=Claude"]), "0.5");
    for report in ["sessions", "activity", "tokens", "tools", "hot-files"] {
        assert_ne!(fixture.json(&[report, "--project=shop"]), json!([]), "{report}");
        assert_eq!(fixture.json(&[report, "--agent=codex"]), json!([]), "{report}");
    }
    fixture.note(1, "A friction", &[], "");
    assert_eq!(fixture.column("id", &["backlog", "--project=work"]), "0001");
    assert_eq!(fixture.column("id", &["backlog", "--project=shop"]), "");
    assert_eq!(rows(&fixture.json(&["query", "--project=shop", "SELECT :project, :agent"])), "shop|NULL");
    assert!(fixture.run(&["backlog", "--agent=codex"]).exits(0).err.starts_with("--agent is ignored"));
    assert!(fixture.run(&["cost", "--project=shpo"]).exits(0).err.contains("did you mean `shop`?"));
    assert!(fixture.run(&["cost", "--agent=clod"]).exits(2).err.contains("claude, cline, codex"));
}

#[test]
fn a_cut_list_says_so_and_keeps_its_shape() {
    let fixture = two_projects();
    let cut = |format: &str| fixture.run(&["sessions", "-p", "limit=1", "--format", format]).exits(0);
    assert!(cut("table").out.ends_with("\nand 2 more; -p limit=-1 lists them all\n"));
    assert!(cut("markdown").out.ends_with("…and 2 more; -p limit=-1 lists them all\n"));
    assert!(cut("html").out.contains(">and 2 more</p>"));
    for (format, lines) in [("jsonl", 1), ("csv", 2), ("tsv", 2)] {
        let run = cut(format);
        assert_eq!(run.out.lines().count(), lines);
        assert_eq!(run.err, "sessions: 2 more rows are left out; -p limit=-1 lists them all\n");
    }
    assert_eq!(fixture.run(&["sessions", "-p", "limit=3", "--format=json"]).exits(0).err, "");
    assert_eq!(fixture.column("id", &["sessions", "-p", "limit=-1"]), "second; third; first");
}

#[test]
fn sessions_have_short_ids_and_room_for_their_titles() {
    let fixture = with_logs();
    let ids = ["019a0c3e-1111-7000-8000-1", "019a0c3e-2222-7000-8000-1", "5f2dd97f-1cfb-40f6-a827-688de6a16a3b"];
    ids.iter().zip(0..).for_each(|(id, minute)| session(&fixture, id, "shop", [minute]));
    let silent = with(prompt("silent", 9, "<local-command-stdout>Bye</local-command-stdout>"), json!({"isMeta": true}));
    fixture.write("logs/silent.jsonl", text(&[silent]));
    assert_eq!(fixture.column("id", &["sessions"]), "5f2dd97f; 019a0c3e-2; 019a0c3e-1");
    assert!(fixture.column("id", &["sessions", "-p", "all=1"]).contains("silent"));
    assert_eq!(fixture.column("session_id", &["show", "019a0c3e-2222"]), ids[1]);
    let table = in_zone(&fixture, "UTC", &["sessions", "-p", "limit=1"]).out;
    assert!(
        table.contains("5f2dd97f  2026-03-03 12:02    0  shop     Make the importer read the new columns"),
        "{table}"
    );
}

#[test]
fn people_see_their_own_time_and_programs_utc() {
    let fixture = with_logs();
    session(&fixture, "first", "shop", [0]);
    fixture.write(".obs/reports/plain.sql", "SELECT started_at FROM sessions");
    fixture.write(".obs/reports/shifted.sql", "SELECT datetime(started_at, 'localtime') FROM sessions");
    let cases: [(&[&str], &str); 9] = [
        (&["sessions"], "21:00"),
        (&["sessions", "--format=markdown"], "21:00"),
        (&["sessions", "--format=html"], "21:00"),
        (&["plain"], "21:00"),
        (&["shifted"], "21:00"),
        (&["show", "first"], "21:00:00 JST"),
        (&["sessions", "--format=csv"], "12:00:00"),
        (&["show", "first", "--format=json"], "12:00:00"),
        (&["query", "SELECT started_at FROM sessions"], "12:00:00"),
    ];
    for (args, time) in cases {
        let out = in_zone(&fixture, "JST-9", args).out;
        assert!(out.contains(&format!("2026-03-03 {time}")), "{args:?}: {out}");
    }
}

#[test]
fn a_path_that_does_not_fit_keeps_its_end() {
    let path = format!("SELECT '{}main.rs' AS file", "folder/".repeat(20));
    let out = in_zone(&with_logs(), "UTC", &["query", &path]).out;
    assert!(out.contains("\n…") && out.ends_with("/folder/main.rs\n"), "{out}");
}

#[test]
fn a_refused_call_is_no_error_of_its_tool() {
    let fixture = with_logs();
    let refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
    let lines = [
        call("s1", 0, "Bash", json!({})),
        result("s1", 1, refusal, true),
        call("s1", 2, "Bash", json!({})),
        result("s1", 3, "no rule", true),
    ];
    fixture.write("logs/s1.jsonl", text(&lines));
    assert_eq!(rows(&fixture.json(&["tools"])), "Bash|2|1|1|50.0");
}

#[test]
fn a_word_that_is_neither_a_command_nor_a_report_gets_a_suggestion() {
    let fixture = Fixture::new();
    for (word, expected) in [("weekyl", "`obs weekly`?"), ("serch", "`obs search`?"), ("ferry", "`obs search ferry`")] {
        let message = fixture.run(&[word, "--whatever"]).exits(2).err;
        assert!(message.contains("neither a command nor a report") && message.contains(expected), "{message}");
    }
    assert!(fixture.run(&["weekly", "--whatever"]).exits(2).err.contains("--whatever"));
}
