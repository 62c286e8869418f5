//! Which sessions are the workspace's, and which project each is of.

use std::path::Path;

use super::*;

const PROJECTS: &str = "SELECT session_id, project FROM sessions ORDER BY 1";

fn with_claude(flags: &[&str]) -> Fixture {
    let fixture = Fixture::new();
    std::fs::create_dir_all(fixture.home.join(".claude/projects")).unwrap();
    fixture.run(&[&["source", "add", "claude"], flags].concat()).exits(0);
    fixture
}

fn append(fixture: &Fixture, name: &str, line: Value) {
    fixture.append(fixture.home.join(format!(".claude/projects/p/{name}.jsonl")), text(&[line]));
}

fn start(fixture: &Fixture, session: &str, minute: u32, cwd: impl AsRef<Path>) {
    append(fixture, session, with(prompt(session, minute, "hello"), json!({"cwd": cwd.as_ref()})));
}

#[test]
fn a_linked_worktree_belongs_to_its_repository_while_it_exists() {
    let fixture = with_claude(&[]);
    let tree = fixture.home.join("trees/cart");
    start(&fixture, "linked", 0, tree.join("src"));
    start(&fixture, "gone", 1, fixture.root.join(".worktrees/me/old"));
    assert_eq!(fixture.sql(PROJECTS), "gone|work");
    fixture.write(tree.join(".git"), format!("gitdir: {}/.git/worktrees/cart\n", fixture.root.display()));
    assert_eq!(fixture.sql(PROJECTS), "gone|work; linked|work");
    fixture.remove(tree.join(".git"));
    assert_eq!(fixture.sql(PROJECTS), "gone|work");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn a_project_follows_a_repository_that_appears_later() {
    let fixture = with_claude(&["--all"]);
    start(&fixture, "here", 0, fixture.home.join("shop/src"));
    start(&fixture, "unix", 1, "/gone/mill/.claude/worktrees/fix/src");
    start(&fixture, "windows", 2, r"C:\code\farm\.worktrees\fix");
    assert_eq!(fixture.sql(PROJECTS), "here|src; unix|mill; windows|farm");
    fixture.write(fixture.home.join("shop/.git/HEAD"), "");
    assert_eq!(fixture.sql(PROJECTS), "here|shop; unix|mill; windows|farm");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn a_session_that_moves_in_brings_its_past_and_its_sub_agents() {
    let fixture = with_claude(&[]);
    append(&fixture, "s1", json!({"type": "custom-title", "sessionId": "s1", "customTitle": "Elsewhere"}));
    start(&fixture, "s1", 0, "/srv/other");
    append(&fixture, "s1/subagents/agent-a", reply("s1", 1, "m", 7));
    assert_eq!(fixture.sql("SELECT (SELECT count(*) FROM files), count(*) FROM sessions"), "0|0");
    fixture.run(&["search", "elsewhere"]).exits(1);
    append(&fixture, "s1", json!({"type": "relocated", "sessionId": "s1", "relocatedCwd": fixture.root}));
    assert_eq!(fixture.sql("SELECT project, title, user_messages, output_tokens FROM sessions"), "work|Elsewhere|1|7");
    fixture.assert_same_as_rebuilt();
    fixture.remove(fixture.home.join(".claude/projects/p/s1.jsonl"));
    assert_eq!(fixture.sql(PROJECTS), "");
}

#[test]
fn one_file_has_one_row_however_it_is_spelled() {
    let fixture = with_logs();
    let lines = [
        call("s1", 0, "Read", json!({"file_path": "src/a.rs"})),
        call("s1", 1, "Edit", json!({"file_path": "/srv/shop/src/a.rs"})),
    ];
    fixture.write("logs/s1.jsonl", text(&lines));
    let elsewhere = call("s2", 2, "Edit", json!({"file_path": r"c:\shop\src\a.rs"}));
    fixture.write("logs/s2.jsonl", text(&[with(elsewhere, json!({"cwd": r"C:\shop"}))]));
    assert_eq!(
        fixture.sql("SELECT file, project_file, reads, writes FROM session_files WHERE session_id = 's1'"),
        "/srv/shop/src/a.rs|src/a.rs|1|1"
    );
    assert_eq!(crate::fixture::rows(&fixture.json(&["query", "hot-files"])), "src/a.rs|2|1|2");
}

#[test]
fn a_windows_session_names_its_files_alike_on_every_system() {
    let fixture = with_claude(&["--all"]);
    let cwd = json!({"cwd": r"\\?\Q:\Code\farm\.claude\worktrees\fix\src"});
    let files =
        [r"q:\code\farm\.claude\worktrees\fix\src\a.rs", "/q/Code/farm/.claude/worktrees/fix/src/b.rs", r"..\c.md"];
    append(&fixture, "windows", with(prompt("windows", 0, "hello"), cwd.clone()));
    for (minute, file) in (1..).zip(files) {
        append(&fixture, "windows", with(call("windows", minute, "Read", json!({"file_path": file})), cwd.clone()));
    }
    assert_eq!(fixture.sql("SELECT project, cwd FROM sessions"), r"farm|Q:\Code\farm\.claude\worktrees\fix\src");
    assert_eq!(fixture.sql("SELECT file FROM file_touches ORDER BY 1"), "c.md; src/a.rs; src/b.rs");
}

#[cfg(windows)]
#[test]
fn a_folder_that_was_typed_in_another_case_is_the_workspace() {
    let fixture = with_claude(&[]);
    start(&fixture, "typed", 0, fixture.root.to_str().unwrap().to_uppercase());
    assert_eq!(fixture.sql(PROJECTS), "typed|work");
}

#[test]
fn a_remote_or_a_pull_request_says_whose_a_folder_was() {
    let fixture = with_logs();
    let clones = ["shop-2", "fork"].map(|name| fixture.home.join(name));
    clones.iter().for_each(|clone| fixture.write(clone.join(".git/HEAD"), ""));
    for (id, cwd) in [("a", Path::new("/gone/cart")), ("b", &clones[0]), ("c", &clones[1])] {
        let meta = json!({"id": id, "cwd": cwd, "git": {"repository_url": "git@example.org:acme/shop.git"}});
        let lines = [vec![codex_line("session_meta", 0, meta)], codex_turn(1, 1, id)].concat();
        fixture.write(format!("logs/{id}.jsonl"), text(&lines));
    }
    let opens = call("d", 0, "Bash", json!({"command": "gh pr create --fill"}));
    fixture.write("logs/d.jsonl", text(&[opens, result("d", 1, "https://example.org/acme/till/pull/3", false)]));
    assert_eq!(fixture.sql(PROJECTS), "a|shop; b|shop; c|fork; d|till");
    fixture.assert_same_as_rebuilt();
}
