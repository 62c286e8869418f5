//! The first minute: `obs -g`, a workspace's own sessions, and what an empty answer says.

use super::*;

fn ran_in(folder: &std::path::Path, session: &str, minute: u32, words: &str) -> String {
    text(&[with(prompt(session, minute, words), json!({"cwd": folder}))])
}

/// One session in the workspace and one elsewhere, where Claude Code keeps them.
fn with_two_sessions() -> Fixture {
    let fixture = Fixture::new();
    fixture
        .write(fixture.home.join(".claude/projects/p/here.jsonl"), ran_in(&fixture.root, "here", 0, "mend the ferry"));
    fixture.write(fixture.home.join(".claude/projects/q/away.jsonl"), text(&[prompt("away", 1, "mend the tram")]));
    fixture
}

#[test]
fn the_global_scope_has_every_session_and_the_users_skills_and_no_workspace() {
    let fixture = with_two_sessions();
    fixture.note(1, "Mend the docs", &[], "");
    fixture.write(fixture.home.join(".claude/skills/tidy/SKILL.md"), "---\nname: tidy\ndescription: Tidies.\n---\n");
    assert_eq!(fixture.column("session_id", &["-g", "search", "mend"]), "away; here");
    assert_eq!(fixture.column("project", &["-g", "query", "SELECT project FROM sessions ORDER BY 1"]), "shop; work");
    assert_eq!(fixture.column("name", &["query", "-g", "SELECT name FROM skills"]), "tidy");
    assert!(fixture.run(&["-g", "weekly", "--week", "2026-W10"]).exits(0).out.contains("2 sessions"));
    assert!(fixture.run(&["weekly", "-g", "--week", "2026-W10"]).exits(0).out.contains("2 sessions"));
    assert_eq!(fixture.run(&["-g", "weekly", "--week", "2026-W10"]).err, "");
    assert!(fixture.run(&["-g", "weekly", "--week", "2026-W20"]).out.contains("the latest was on 2026-03-03"));
    assert!(fixture.run(&["-g", "backlog"]).exits(0).err.contains("without -g"));
    assert_eq!(fixture.sql("SELECT count(*) FROM sessions"), "1");
}

#[test]
fn the_global_cache_outlives_a_clean_up() {
    let fixture = with_two_sessions();
    let cache = fixture.json(&["-g", "status"])["cache"]["path"].as_str().unwrap().to_owned();
    fixture.run(&["index"]).exits(0);
    assert!(std::path::Path::new(&cache).exists());
}

#[test]
fn the_global_scope_takes_sources_and_saved_reports_but_no_records() {
    let fixture = with_two_sessions();
    fixture.write("old/s.jsonl", text(&[prompt("old", 2, "mend the bus")]));
    fixture.run(&["-g", "source", "add", "transcript", "old"]).exits(0);
    fixture.run(&["-g", "query", "--save", "total", "SELECT count(*) AS n FROM sessions"]).exits(0);
    assert_eq!(fixture.column("n", &["-g", "total"]), "3");
    assert_eq!(fixture.column("n", &["total"]), "1");
    let refused = fixture.run(&["-g", "new", "observation", "--title", "T", "--target", "old", "--area", "a"]).exits(2);
    assert!(refused.err.contains("without -g"), "{}", refused.err);
    assert!(fixture.run(&["-g", "-C", ".", "status"]).exits(2).err.contains("-C"));
}

#[test]
fn after_two_dashes_the_flag_is_text() {
    let fixture = Fixture::new();
    fixture.note(1, "Ran npm install -g", &[], "");
    assert_eq!(fixture.column("title", &["search", "--", "npm", "install", "-g"]), "Ran npm install -g");
}

#[test]
fn every_workspace_has_its_sessions_until_agents_are_removed() {
    let fixture = with_two_sessions();
    // The first release wrote this along with any other setting.
    fixture.write(fixture.home.join(".config/obs/machine.toml"), "agents = false\n");
    assert_eq!(fixture.sql("SELECT session_id FROM sessions"), "here");

    let other = fixture.home.join("other");
    let start = codex_line("session_meta", 0, json!({"id": "later", "cwd": other}));
    fixture.write(other.join(".git/HEAD"), "");
    fixture.write(fixture.home.join(".codex/sessions/r.jsonl"), text(&[vec![start], codex_turn(1, 1, "go")].concat()));
    let in_other = ["-C", other.to_str().unwrap(), "query", "SELECT session_id FROM sessions"];
    assert_eq!(fixture.column("session_id", &in_other), "later");
    assert_eq!(fixture.column("origin", &["source", "list"]), "agents; agents");

    fixture.append(fixture.home.join(".claude/projects/p/here.jsonl"), "{broken\n");
    fixture.run(&["check", "--strict"]).exits(0);
    fixture.run(&["source", "remove", "agents"]).exits(0);
    assert_eq!(fixture.column("session_id", &in_other), "");
    fixture.run(&["source", "add", "agents"]).exits(0);
    assert_eq!(fixture.column("session_id", &in_other), "later");
}

#[test]
fn a_check_neither_waits_for_sessions_nor_disturbs_their_cache() {
    let fixture = with_two_sessions();
    let transcript = fixture.home.join(".claude/projects/p/here.jsonl");
    fixture.append(&transcript, "{broken\n");
    let cache = fixture.cache();
    let before = std::fs::read(&cache).unwrap();
    let sync_in_progress = std::fs::File::open(format!("{}.lock", cache.display())).unwrap();
    sync_in_progress.lock().unwrap();
    fixture.note(1, "The guide is out of date", &["status: opne"], "");
    assert_eq!(fixture.run(&["check"]).exits(1).err, "checked 1 file: 1 error\n");
    assert!(std::fs::read(&cache).unwrap() == before);
    drop(sync_in_progress);
    assert_eq!(fixture.column("line", &["check", transcript.to_str().unwrap()]), "2");
}

#[test]
fn a_process_that_sees_other_folders_leaves_the_cache_alone() {
    let fixture = with_two_sessions();
    fixture.run(&["index"]).exits(0);
    crate::fixture::finish(fixture.command(&["index"]).env("CLAUDE_CONFIG_DIR", fixture.home.join("moved")), "")
        .exits(0);
    assert_eq!(fixture.column("session_id", &["--no-sync", "query", "SELECT session_id FROM sessions"]), "here");
}

#[test]
fn other_projects_sessions_leave_no_trace_in_a_workspace() {
    let fixture = Fixture::new();
    fixture.note(1, "The guide is out of date", &[], "");
    let summary = json!({"type": "summary", "summary": "Tram work", "leafUuid": "u1"});
    let title = json!({"type": "ai-title", "sessionId": "away", "aiTitle": "Tram work"});
    let name = json!({"id": "t1", "thread_name": "Tram work", "updated_at": time(2)});
    fixture.write(
        fixture.home.join(".claude/projects/q/away.jsonl"),
        text(&[title.clone(), prompt("away", 1, "tram")]) + "{\n",
    );
    fixture.write(fixture.home.join(".claude/projects/q/summaries.jsonl"), text(&[summary]));
    fixture.write(fixture.home.join(".claude/projects/q/titles.jsonl"), text(&[title]));
    fixture.write(fixture.home.join(".claude/projects/q/empty.jsonl"), "");
    fixture.write(fixture.home.join(".codex/sessions/empty.jsonl"), "");
    fixture.write(fixture.home.join(".codex/session_index.jsonl"), text(&[name]));
    assert_eq!(fixture.sql("SELECT kind FROM files UNION ALL SELECT path FROM problems"), "observation");
    fixture.run(&["search", "tram"]).exits(1);
}

#[test]
fn an_empty_answer_says_what_was_looked_at_and_what_would_help() {
    let fixture = with_two_sessions();
    fixture.note(1, "A note", &[], "");
    fixture.run(&["source", "remove", "agents"]).exits(0);
    let err = |args: &[&str]| fixture.run(args).err;
    for args in [&["search", "tram"][..], &["recall", "tram"], &["show", "away"], &["query", "SELECT 1 FROM turns"]] {
        assert!(
            err(args).contains("1 observation, 0 sessions") && err(args).contains("`obs source add agents`"),
            "{args:?}"
        );
    }
    assert!(err(&["new", "observation", "--from", "here:1"]).contains("`obs source add agents`"));
    assert!(err(&["cost"]).contains("`obs source add agents`"));
    fixture.run(&["source", "add", "agents"]).exits(0);
    for args in [&["search", "tram"][..], &["sessions", "--since", "2027-01-01"]] {
        assert!(err(args).contains("1 observation, 1 session") && err(args).contains("`obs -g`"), "{args:?}");
    }
    assert!(err(&["-g", "search", "zeppelin"]).contains("looked at 2 sessions on this machine"));
    assert_eq!(err(&["query", "SELECT 1 FROM problems"]), "");
}

#[test]
fn in_the_home_folder_the_advice_is_the_global_scope() {
    let fixture = with_two_sessions();
    let run = fixture.run(&["-C", fixture.home.to_str().unwrap(), "search", "tram"]).exits(1);
    assert!(run.err.contains("`obs -g`") && !run.err.contains("source add"), "{}", run.err);
    let nothing = Fixture::new().run(&["-g", "recall", "tram"]).exits(1).err;
    assert!(nothing.contains(".claude") && nothing.contains("`obs -g source add transcript PATH`"), "{nothing}");
}

#[test]
fn status_lists_each_agent_with_its_sessions() {
    let fixture = with_two_sessions();
    assert!(fixture.run(&["status"]).exits(0).out.contains("claude: 1 session"));
    fixture.run(&["source", "remove", "agents"]).exits(0);
    assert!(fixture.run(&["status"]).exits(0).out.contains("claude: not added"));
    assert!(fixture.run(&["-g", "status"]).exits(0).out.contains("claude: 2 sessions"));
}

#[test]
fn a_scope_without_records_names_the_sources_that_were_looked_in() {
    let fixture = Fixture::new();
    fixture.write("old-logs/readme", "");
    for scope in [&[][..], &["-g"]] {
        fixture.run(&[scope, &["source", "add", "transcript", "old-logs"]].concat()).exits(0);
        assert!(fixture.run(&[scope, &["search", "tram"]].concat()).err.contains("old-logs"), "{scope:?}");
    }
    assert!(fixture.run(&["search", "tram"]).err.contains("every agent's folder"));
}

#[cfg(unix)]
#[test]
fn a_linked_file_of_settings_stays_a_link() {
    let fixture = Fixture::new();
    fixture.run(&["source", "add", "agents"]).exits(0);
    let mut files =
        ignore::WalkBuilder::new(&fixture.home).hidden(false).build().map(|entry| entry.unwrap().into_path());
    let settings = files.find(|path| path.ends_with("machine.toml")).unwrap();
    std::fs::rename(&settings, fixture.root.join("dotfile")).unwrap();
    std::os::unix::fs::symlink(fixture.root.join("dotfile"), &settings).unwrap();
    fixture.run(&["source", "remove", "agents"]).exits(0);
    assert!(settings.is_symlink() && fixture.read("dotfile").contains("without_agents = true"));
}
