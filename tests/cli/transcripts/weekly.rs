//! The weekly review of sessions: what shipped, on which branch, and what went wrong.

use super::cost::{plain, request};
use super::*;
use crate::fixture::rows;

const WEEK: &str = "--week=2026-W10";

fn runs(session: &str, minute: u32, command: &str, output: &str) -> [Value; 2] {
    [call(session, minute, "Bash", json!({"command": command})), result(session, minute + 1, output, false)]
}

fn save(fixture: &Fixture, session: &str, lines: &[Value]) {
    let own = |line: &Value| with(line.clone(), json!({"uuid": format!("{session}/{}", line["uuid"])}));
    fixture.append(format!("logs/{session}.jsonl"), text(&lines.iter().map(own).collect::<Vec<_>>()));
}

/// `builder` names `main` throughout, and commits in two worktrees. `asker` commits only in a scratch repository.
fn a_week() -> Fixture {
    let fixture = with_logs();
    let paid = |session, minute| request(session, minute, "claude-opus-4-5", plain());
    save(&fixture, "builder", &[prompt("builder", 0, "Build the cart"), paid("builder", 1)]);
    for (minute, command, output) in [
        (4, "git -C ../cart commit -m 'Keep the cart'", "[cart 1a2b3c4] Keep the cart"),
        (6, "git -C ../cart commit --amend --no-edit", "[cart 2a2b3c4] Keep the cart"),
        (8, "gh pr create --title '# Cart'", "https://example.org/acme/shop/pull/12"),
    ] {
        save(&fixture, "builder", &runs("builder", minute, command, output));
    }
    save(&fixture, "builder", &[paid("builder", 16), paid("builder", 17)]);
    save(&fixture, "builder", &runs("builder", 19, "git -C ../till commit -m Round", "[till 3a2b3c4] Round"));
    save(&fixture, "asker", &[prompt("asker", 60, "How do hooks work?"), paid("asker", 61)]);
    let trial = "cd /tmp/trial && git init && git commit -m init";
    save(&fixture, "asker", &runs("asker", 65, trial, "[main (root-commit) 4a2b3c4] init"));
    fixture
}

#[test]
fn work_lands_on_the_branch_that_its_commits_show() {
    let fixture = a_week();
    insta::assert_snapshot!(fixture.run(&["weekly", WEEK, "--format=markdown"]).exits(0).out, @r"
    ## Weekly review

    **Period:** 2026-03-02 to 2026-03-08

    **Activity:** 2 sessions (0.4 hours) for \$3.00 at list prices

    **Period before:** no sessions

    ### What shipped

    - **cart** 1 commit · 15 min · \$0.75
      - \# Cart · https://example.org/acme/shop/pull/12
      - Keep the cart · builder:5
    - **till** 1 commit · 5 min · \$1.50
      - Round · builder:11

    ### Other work, with no commit by an agent

    - **6 min** Asked: How do hooks work? · \$0.75 · asker
    ");
    assert_eq!(fixture.column("branch", &["cost", "--section=branches"]), "till; cart; main");
    assert_eq!(fixture.column("cost_usd", &["weekly", "--week=2026-W11", "--section=before"]), "3.0");
    assert!(fixture.run(&["weekly", WEEK, "--format=html"]).out.contains(">till · 1 commit · 5 min · $1.50</th>"));
}

#[test]
fn a_commit_belongs_to_the_repository_that_it_was_made_in() {
    let fixture = with_logs();
    fixture.write("manual/.git/HEAD", "ref: refs/heads/main\n");
    let in_manual = format!("git -C '{}' commit -am x", fixture.root.join("manual").display());
    save(&fixture, "s", &[prompt("s", 0, "Ship it"), request("s", 1, "claude-opus-4-5", plain())]);
    for (minute, command, output) in [
        (2, "git -C /srv/shop__worktrees/cart commit -am x", "[cart 1a2b3c4] Own"),
        (4, "git -C /srv/till__worktrees/sum commit -am x", "[sum 2a2b3c4] In a worktree that is gone"),
        (6, &in_manual, "[main 3a2b3c4] On this disk"),
        (8, "cd /tmp/pictures && git commit -am x", "[main 4a2b3c4] In a clone that is gone"),
        (10, "cd /tmp/trials && git init one", "Initialized"),
        (12, "git -C /tmp/trials/one commit -m x", "[main 5a2b3c4] Set up earlier"),
        (14, "cd $(mktemp -d) && cp -r ~/shop/. . && git commit -qam Rehearsal", ""),
        (16, "git -C /srv/till__worktrees/sum commit -qam Quiet", ""),
    ] {
        save(&fixture, "s", &runs("s", minute, command, output));
    }
    let column = |name| fixture.column(name, &["weekly", WEEK, "--section=shipped"]);
    assert_eq!(column("place"), "cart; manual: main; pictures: main; till: sum; till: no branch");
    assert_eq!(column("cost_usd"), "0.75; NULL; NULL; NULL; NULL");
}

#[test]
fn work_on_the_main_branch_is_named_by_its_title_or_else_its_edits() {
    let fixture = with_logs();
    save(&fixture, "editor", &[prompt("editor", 0, "okay, so we were working on")]);
    for (minute, file) in [(2, "src/a.rs"), (4, "src/b.rs"), (6, "src/b.rs"), (8, "c.md"), (10, "../plan.md")] {
        let edit = call("editor", minute, "Edit", json!({"file_path": format!("/srv/shop/{file}")}));
        save(&fixture, "editor", &[edit, result("editor", minute + 1, "ok", false)]);
    }
    let title = json!({"type": "custom-title", "sessionId": "named", "customTitle": "Rounding of totals"});
    save(&fixture, "named", &[prompt("named", 60, "hm, look at this"), title]);
    let run = fixture.run(&["weekly", WEEK]).exits(0);
    assert!(run.out.contains("Edits to b.rs, c.md and 1 more") && run.out.contains("  Rounding of"), "{}", run.out);
    assert_eq!(run.err, "", "a project needs no observations");
}

#[test]
fn a_pull_request_that_a_tool_opened_has_its_title_and_branch() {
    let fixture = with_logs();
    let opens = call("s", 1, "mcp__github__create_pull_request", json!({"title": "Round totals", "head": "till"}));
    save(&fixture, "s", &[opens, result("s", 2, r#"{"url":"https://example.org/acme/shop/pull/3"}"#, false)]);
    assert_eq!(fixture.sql("SELECT title, branch FROM pull_requests"), "Round totals|till");
}

#[test]
fn a_shortened_list_keeps_every_branch_and_gives_the_command_for_the_rest() {
    let fixture = a_week();
    for number in 0..60 {
        let output = format!("[cart 5a2b3{number:02}] Step {number}");
        save(&fixture, "long", &runs("long", 100 + 2 * number, "git commit -a", &output));
    }
    let page = fixture.run(&["weekly", WEEK, "--project=shop", "--format=markdown"]).exits(0).out;
    assert!(page.contains("  - Round · ") && page.matches("- **cart**").count() == 1, "{page}");
    assert!(page.contains(" more: `obs query weekly --week 2026-W10 --project shop --section shipped`\n"), "{page}");
    assert_eq!(fixture.json(&["weekly", WEEK, "--section=shipped"]).as_array().unwrap().len(), 63);
}

#[test]
fn an_idle_week_gives_the_command_for_the_latest_busy_one() {
    let page = a_week().run(&["weekly", "--week=last", "--agent=claude"]).exits(0).out;
    assert!(page.contains("obs weekly --week 2026-W10 --agent claude\n"), "{page}");
}

#[test]
fn a_section_that_is_on_no_page_is_shown_when_it_is_named() {
    let fixture = a_week();
    assert!(!fixture.run(&["weekly", WEEK, "--format=html"]).out.contains("Worked on"));
    assert!(fixture.run(&["weekly", WEEK, "--format=html", "--section=work"]).out.contains("Build the cart"));
}

#[test]
fn a_test_fails_behind_a_pipe_too_and_slips_are_counted_apart() {
    let fixture = with_logs();
    let failed = "--- FAIL: TestTotal (0.01s)\nFAIL";
    save(&fixture, "other", &runs("other", 20, "go test ./... 2>&1 | tail", failed));
    save(&fixture, "s", &runs("s", 2, "cat old.log | tail", failed));
    save(&fixture, "s", &runs("s", 4, "go test ./... | tail", "ok  shop"));
    for (minute, tool, input, output) in [
        (6, "Bash", json!({"command": "go test ./..."}), failed),
        (8, "Read", json!({"file_path": "a"}), "File does not exist."),
        (10, "Read", json!({"file_path": "b"}), "File does not exist."),
        (12, "Bash", json!({"command": "ls c"}), "ls: c: No such file or directory"),
    ] {
        save(&fixture, "s", &[call("s", minute, tool, input), result("s", minute + 1, output, true)]);
    }
    let column = |name, section| fixture.column(name, &["weekly", WEEK, "--section", section]);
    assert_eq!(column("error", "failures"), "Test runs that failed; --- FAIL: TestTotal");
    assert_eq!([column("times", "failures"), column("piped", "failures")], ["2; 2", "1; 1"]);
    assert_eq!(column("times", "slips"), "3");
    assert_eq!(fixture.column("error", &["errors"]), "--- FAIL: TestTotal (<n>s); File does not exist.");
}

#[test]
fn broken_rules_are_counted_in_their_week() {
    let fixture = with_logs();
    fixture.write(".obs/rules.toml", "[no-force]\nsays = \"Never force.\"\nrun = [\"git push --force\"]\n");
    save(&fixture, "pusher", &runs("pusher", 0, "git push --force", "done"));
    let broken = |week| rows(&fixture.json(&["weekly", week, "--section=rules"]));
    assert_eq!([broken(WEEK), broken("--week=2026-W11")], ["no-force|1|1|2026-03-03 12:00:00|pusher:1", ""]);
}

#[test]
fn a_vanished_worktree_beside_its_repository_is_of_that_project() {
    let fixture = with_logs();
    for (id, cwd) in
        [("a", "/srv/shop.worktrees/cart"), ("b", "/srv/shop__worktrees/x/y"), ("c", "/srv/git-worktrees/z")]
    {
        save(&fixture, id, &[with(prompt(id, 0, "hello"), json!({"cwd": cwd}))]);
    }
    assert_eq!(fixture.sql("SELECT project FROM sessions ORDER BY session_id"), "shop; shop; z");
}
