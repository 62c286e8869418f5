//! The slips of a new user, and what each is told.

use super::friction::Script;
use super::*;
use crate::fixture::finish;

/// A session of Claude Code and one of Codex, where the agents keep them.
fn with_two_agents() -> Fixture {
    let fixture = Fixture::new();
    fixture.write(fixture.home.join(".claude/projects/p/abc1.jsonl"), text(&[prompt("abc1", 0, "mend the tram")]));
    let start = codex_line("session_meta", 0, json!({"id": "def2", "cwd": "/srv/shop"}));
    let lines = [vec![start], codex_turn(1, 1, "mend the bus")].concat();
    fixture.write(fixture.home.join(".codex/sessions/r.jsonl"), text(&lines));
    fixture
}

fn in_terminal(fixture: &Fixture, args: &[&str]) -> String {
    finish(fixture.command(args).env("COLUMNS", "80"), "").exits(0).out
}

#[test]
fn the_commands_that_the_global_scope_recommends_keep_to_it() {
    let fixture = with_two_agents();
    for (args, command) in [
        (&["weekly"][..], "obs -g weekly --week"),
        (&["weekley"], "obs -g weekly"),
        (&["unused-skills"], "obs -g source add skill"),
        (&["skills"], "obs -g source add skill"),
        (&["show", "nothing"], "obs -g search"),
        (&["search", "mend", "zeppelin"], "obs -g recall"),
    ] {
        let run = fixture.run(&[&["-g"], args].concat());
        assert!(run.out.contains(command) || run.err.contains(command), "{run:?}");
    }
    assert!(fixture.run(&["-g", "query", "--save", "cost", "SELECT 1"]).err.contains("in every scope"));
    assert_eq!(fixture.column("x", &["-g", "query", "SELECT 'obs check' AS x"]), "obs check");
}

#[test]
fn a_search_is_narrowed_to_an_agent_by_a_flag_before_or_after_its_text() {
    let fixture = with_two_agents();
    for command in ["search", "recall"] {
        assert_eq!(fixture.column("session_id", &["-g", command, "--agent", "Codex", "mend"]), "def2");
        assert!(fixture.run(&["-g", command, "--agent", "codx", "mend"]).exits(2).err.contains("the agents are"));
        assert_eq!(fixture.column("session_id", &[command, "mend", "--agent", "codex", "-g"]), "def2");
        // After `--` they are text, so the workspace is searched, and has no session.
        fixture.run(&[command, "--", "mend", "-g"]).exits(1);
    }
}

#[test]
fn a_mistyped_project_is_named_and_nothing_else_is_blamed() {
    let fixture = with_two_agents();
    for command in ["search", "recall"] {
        let run = fixture.run(&["-g", command, "mend", "--project", "shopp"]).exits(1);
        assert!(run.err.contains("did you mean `shop`?"), "{run:?}");
    }
    assert_eq!(fixture.run(&["-g", "sessions", "--project", "shopp"]).err.lines().count(), 1);
}

#[test]
fn a_search_that_is_cut_says_so() {
    let fixture = Fixture::new();
    (1..=20).for_each(|number| drop(fixture.note(number, "Slow gate", &[], "")));
    assert_eq!(fixture.run(&["search", "gate"]).err, "");
    fixture.note(21, "Slow gate", &[], "");
    let run = fixture.run(&["search", "gate", "--format", "jsonl"]).exits(0);
    assert!(run.out.lines().count() == 20 && run.err.contains("--limit 0"), "{run:?}");
    assert_eq!(fixture.run(&["search", "gate", "--limit", "0"]).err, "");
}

#[test]
fn a_line_past_the_end_is_not_taken_for_an_unknown_session() {
    let fixture = with_two_agents();
    let err = fixture.run(&["-g", "show", "abc1:99"]).exits(1).err;
    assert!(err.starts_with("obs: no record") && err.contains("`abc1` has no message at line 99"), "{err}");
    assert!(!err.contains("looked at"), "{err}");
}

#[test]
fn a_report_has_help_of_its_own_and_names_the_flag_that_was_meant() {
    let fixture = Fixture::new();
    for args in [["cost", "--help"], ["help", "cost"]] {
        let help = fixture.run(&args).exits(0).out;
        let said = ["What the sessions cost", "obs cost [OPTIONS]", "-p limit=10", "Sections: total,"];
        assert!(said.iter().all(|text| help.contains(text)), "{help}");
    }
    assert!(fixture.run(&["help", "show"]).exits(0).out.contains("--outline"));
    assert!(fixture.run(&["cost", "--limit", "3"]).exits(2).err.contains("-p limit=VALUE"));
    assert!(fixture.run(&["cost", "days"]).exits(2).err.contains("--section days"));
    assert!(fixture.run(&["cost", "--sinse", "7d"]).exits(2).err.contains("--since"));
}

#[test]
fn a_shortened_section_names_the_flag_that_lists_it() {
    let fixture = Fixture::new();
    let report = "-- @section digits Digits\n-- @show 1\nSELECT value FROM json_each('[1, 2, 3]');";
    fixture.write(".obs/reports/count.sql", report);
    assert!(in_terminal(&fixture, &["count"]).ends_with("and 2 more; see --section digits\n"));
    assert!(
        fixture.run(&["count", "--format", "md"]).out.ends_with("…and 2 more: `obs query count --section digits`\n")
    );
    fixture.write(".obs/reports/count.sql", report.replace("@show", "@max-rows"));
    assert!(in_terminal(&fixture, &["count"]).ends_with("and 2 more\n"));
}

#[test]
fn a_long_title_takes_one_line() {
    let fixture = with_logs();
    fixture.write("logs/a.jsonl", text(&[prompt("abc1", 0, &"mend the tram ".repeat(20))]));
    let shown = in_terminal(&fixture, &["show", "abc1"]);
    let lines: Vec<&str> = shown.lines().collect();
    assert!(lines[0] == "session:abc1" && lines[1].ends_with('…') && lines[2].starts_with("  path"), "{shown}");
}

#[test]
fn a_source_without_its_kind_is_told_where_that_goes() {
    let err = Fixture::new().run(&["source", "add", "old/logs"]).exits(2).err;
    assert!(err.contains("`transcript old/logs`"), "{err}");
}

#[test]
fn friction_from_the_global_scope_is_logged_in_the_repository_that_the_user_is_in() {
    let fixture = with_logs();
    fixture.write("AGENTS.md", "");
    Script::new("abc1", 0).asks("ship it").refused("git push -f", "never force-push").save(&fixture);
    fixture.write("logs/here.jsonl", text(&[with(prompt("here", 9, "sign every tag"), json!({"cwd": fixture.root}))]));
    fixture.remove(".obs/config.toml");
    fixture.run(&["-g", "source", "add", "transcript", "logs"]).exits(0);
    let log = |reference| fixture.command(&["-g", "new", "observation", "--from", reference]);

    finish(&mut log("abc1"), "").exits(0);
    assert_eq!(fixture.sql("SELECT title FROM observations"), "never force-push");
    assert_eq!(fixture.sql("SELECT target FROM observation_targets"), "AGENTS.md");

    let outside = |reference| finish(log(reference).current_dir(&fixture.home), "").exits(2).err;
    assert!(outside("abc1").contains("and run `obs -g new observation --from abc1"), "{}", outside("abc1"));
    assert!(outside("here:1").contains(" && obs -g new observation --from here:1`"), "{}", outside("here:1"));
    assert!(!fixture.home.join("skill-observations").exists());
}
