//! `obs blame`, and `obs show` of a file and of a commit.

use std::process::Command;

use super::*;

const LOAD: &str = "let stock = load_stock(&warehouse, today)?;";
const SORT: &str = "stock.sort_by_key(|item| item.expires_on);";
const SAVE: &str = "save_stock(&warehouse, &stock, today)?;";
const TYPED: &str = "log::info!(\"somebody typed this one\");";

fn git(fixture: &Fixture, args: &[&str], [authored, committed]: [u32; 2]) -> String {
    let mut command = Command::new("git");
    command.current_dir(&fixture.root).args(["-c", "user.name=a", "-c", "user.email=a@example.org"]).args(args);
    command
        .env("HOME", &fixture.home)
        .env("GIT_AUTHOR_DATE", time(authored))
        .env("GIT_COMMITTER_DATE", time(committed));
    crate::fixture::finish(&mut command, "").exits(0).out.trim().to_owned()
}

fn commit(fixture: &Fixture, file: &str, lines: &[&str], minutes: [u32; 2]) {
    fixture.write(file, lines.join("\n") + "\n");
    git(fixture, &["init", "-q"], minutes);
    git(fixture, &["add", "src"], minutes);
    git(fixture, &["commit", "-qm", "Keep stock"], minutes);
}

/// A session in another clone that is asked for something, and adds these lines to a file.
fn adds(fixture: &Fixture, session: &str, minute: u32, file: &str, lines: &[&str]) {
    let input = json!({"file_path": format!("/srv/work/{file}"), "old_string": "", "new_string": lines.join("\n")});
    let said = [
        prompt(session, minute, &format!("wish of {session}")),
        call(session, minute + 1, "Edit", input),
        result(session, minute + 2, "ok", false),
    ];
    fixture.append(format!("logs/{session}.jsonl"), text(&said.map(|line| with(line, json!({"cwd": "/srv/work"})))));
}

fn run(fixture: &Fixture, args: &[&str]) -> crate::fixture::Run {
    crate::fixture::finish(fixture.command(args).env("PATH", std::env::var_os("PATH").unwrap()), "")
}

fn blamed(fixture: &Fixture, target: &str, column: &str) -> String {
    let rows: Vec<Value> =
        serde_json::from_str(&run(fixture, &["blame", target, "--format", "json"]).exits(0).out).unwrap();
    rows.iter().map(|row| row[column].as_str().unwrap_or("-")).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_go_ahead_is_not_why_a_line_was_written() {
    let fixture = with_logs();
    let asked = [prompt("s1", 0, "load the stock"), says("s1", 1, "Shall I?"), prompt("s1", 2, "Yes, let's do 2!")];
    let write = call("s1", 3, "Write", json!({"file_path": "/srv/shop/a.rs", "content": LOAD}));
    fixture.write("logs/s1.jsonl", text(&asked) + &text(&[write, result("s1", 4, "ok", false)]));
    fixture.write("a.rs", LOAD);
    assert_eq!(blamed(&fixture, "a.rs", "prompt"), "load the stock");
}

#[test]
fn a_line_is_the_latest_edits_before_its_commit() {
    let fixture = with_logs();
    adds(&fixture, "first", 0, "src/a.rs", &[LOAD, SORT, "}"]);
    adds(&fixture, "second", 10, "src/a.rs", &[SORT, "}"]);
    adds(&fixture, "rebased", 30, "src/a.rs", &[LOAD]);
    adds(&fixture, "later", 50, "src/a.rs", &[SORT, SAVE]);
    commit(&fixture, "src/a.rs", &[LOAD, &format!("    {SORT}"), "}", TYPED, "}"], [20, 40]);
    fixture.append("src/a.rs", SAVE);
    assert_eq!(blamed(&fixture, "src/a.rs", "session_id"), "first second second - - later");
    assert_eq!(blamed(&fixture, "src/a.rs:2-3", "ref"), "logs/second.jsonl:2 logs/second.jsonl:2");
    assert_eq!(blamed(&fixture, "src/a.rs:1", "prompt"), "wish of first");
    assert!(run(&fixture, &["blame", "src/a.rs:7"]).exits(2).err.contains("has only 6 lines"));
}

#[test]
fn a_copy_of_an_agents_line_is_not_the_agents() {
    let fixture = with_logs();
    adds(&fixture, "agent", 0, "src/a.rs", &[LOAD]);
    commit(&fixture, "src/a.rs", &[LOAD], [10, 10]);
    commit(&fixture, "src/a.rs", &[LOAD, TYPED, LOAD], [20, 20]);
    assert_eq!(blamed(&fixture, "src/a.rs", "session_id"), "agent - -");
}

#[test]
fn a_block_is_followed_into_another_file_and_a_lone_line_is_not() {
    let fixture = with_logs();
    adds(&fixture, "agent", 0, "src/old.rs", &[LOAD, SORT, SAVE]);
    commit(&fixture, "src/block.rs", &[LOAD, SORT, SAVE], [10, 10]);
    commit(&fixture, "src/lone.rs", &[LOAD, TYPED], [10, 10]);
    assert_eq!(blamed(&fixture, "src/block.rs", "session_id"), "agent agent agent");
    assert_eq!(blamed(&fixture, "src/lone.rs", "session_id"), "- -");
}

#[test]
fn a_line_has_its_sessions_title_or_else_its_commit() {
    let fixture = with_logs();
    adds(&fixture, "agent", 0, "src/a.rs", &[LOAD]);
    fixture.append(
        "logs/agent.jsonl",
        text(&[json!({"type": "custom-title", "sessionId": "agent", "customTitle": "Loading"})]),
    );
    commit(&fixture, "src/a.rs", &[LOAD, TYPED], [10, 10]);
    assert_eq!(blamed(&fixture, "src/a.rs", "title"), "Loading -");
    let (hash, page) = (blamed(&fixture, "src/a.rs:2", "commit"), run(&fixture, &["blame", "src/a.rs"]).exits(0).out);
    assert!(page.contains("wish of agent\nin the session: Loading\n"), "{page}");
    assert!(page.contains(&format!("no session known; commit {}  2026-03-03", &hash[..8])), "{page}");
}

#[test]
fn lines_are_traced_without_git() {
    let fixture = with_logs();
    std::fs::remove_dir(fixture.root.join(".git")).unwrap();
    adds(&fixture, "agent", 0, "src/a.rs", &[LOAD]);
    fixture.write("src/a.rs", format!("\u{feff}{LOAD}\r\n{TYPED}\r\n"));
    let page = fixture.run(&["blame", "src/a.rs"]).exits(0).out;
    assert_eq!(page, format!("agent:2  2026-03-03  wish of agent\n  1  {LOAD}\n\nno session known\n  2  {TYPED}\n"));
}

#[test]
fn a_file_and_a_commit_show_their_sessions() {
    let fixture = with_logs();
    adds(&fixture, "agent", 0, "src/a.rs", &[LOAD, SORT]);
    fixture.note(1, "Stock is sorted twice", &["target: [src/a.rs]"], "");
    commit(&fixture, "src/a.rs", &[LOAD, SORT, TYPED], [10, 10]);
    let hash = git(&fixture, &["rev-parse", "--short", "HEAD"], [0, 0]);
    let made = [
        call("maker", 9, "Bash", json!({"command": "git commit -m x"})),
        result("maker", 10, &format!("[main {hash}] x"), false),
    ];
    fixture.write("logs/maker.jsonl", text(&made));
    let shown = |reference| {
        serde_json::from_str::<Value>(&run(&fixture, &["show", reference, "--format", "json"]).exits(0).out).unwrap()
    };
    let (file, commit) = (&shown("src/a.rs")[0], &shown(&hash)[0]);
    assert_eq!(file["links"]["sessions"][0]["added"], 2);
    assert_eq!(file["links"]["observations"][0]["title"], "Stock is sorted twice");
    assert_eq!((&commit["lines_added"], &commit["lines_traced"]), (&json!(3), &json!(2)));
    assert_eq!(commit["links"]["sessions"][0]["prompt"], "wish of agent");
    assert_eq!(commit["links"]["committed_by"][0]["session_id"], "maker");
    run(&fixture, &["show", "0123456789"]).exits(1);
}

#[test]
fn a_workspace_that_was_moved_into_a_larger_repository_keeps_its_sessions() {
    let fixture = with_logs();
    adds(&fixture, "agent", 0, "a.rs", &[LOAD]);
    fixture.write("src/shop/.obs/config.toml", "");
    commit(&fixture, "src/shop/a.rs", &[LOAD], [10, 10]);
    let logs = fixture.root.join("logs");
    run(&fixture, &["-C", "src/shop", "source", "add", "transcript", logs.to_str().unwrap()]).exits(0);
    assert!(run(&fixture, &["-C", "src/shop", "blame", "a.rs"]).exits(0).out.contains("wish of agent"));
}

#[test]
fn after_a_rebase_a_repeated_line_keeps_its_author_and_a_squashed_one_is_found() {
    let fixture = with_logs();
    commit(&fixture, "src/a.rs", &[LOAD, TYPED], [0, 90]);
    adds(&fixture, "agent", 10, "src/a.rs", &[LOAD]);
    adds(&fixture, "squashed", 30, "src/a.rs", &[SORT]);
    commit(&fixture, "src/a.rs", &[LOAD, TYPED, LOAD, SORT], [20, 90]);
    commit(&fixture, "src/a.rs", &[LOAD, TYPED, LOAD, SORT, LOAD], [40, 90]);
    assert_eq!(blamed(&fixture, "src/a.rs", "session_id"), "- - agent squashed -");
}

#[test]
fn a_repository_that_git_cannot_read_is_not_taken_for_an_empty_one() {
    let fixture = with_logs();
    adds(&fixture, "agent", 0, "src/a.rs", &[LOAD]);
    fixture.write("src/a.rs", LOAD);
    git(&fixture, &["init", "-q"], [0, 0]);
    assert_eq!(blamed(&fixture, "src/a.rs", "session_id"), "agent");
    commit(&fixture, "src/a.rs", &[LOAD], [10, 10]);
    fixture.write("src/new.rs", TYPED);
    assert_eq!(blamed(&fixture, "src/new.rs", "session_id"), "-");
    fixture.append(".git/config", "[torn");
    assert!(run(&fixture, &["blame", "src/a.rs"]).exits(2).err.contains("bad config line"));
}

#[test]
fn an_unrelated_repository_gets_no_credit_but_a_clone_does() {
    let fixture = with_logs();
    commit(&fixture, "src/a.rs", &[TYPED], [1, 1]);
    commit(&fixture, "src/a.rs", &[LOAD, SORT, SAVE, TYPED], [50, 50]);
    let folder = |name: &str| fixture.home.join(name).to_str().unwrap().to_owned();
    git(&fixture, &["clone", "-q", ".", &folder("clone")], [0, 0]);
    git(&fixture, &["-C", &folder("clone"), "remote", "remove", "origin"], [0, 0]);
    let url = format!("file://{}", fixture.root.display());
    git(&fixture, &["clone", "-q", "--depth=1", &url, &folder("shallow")], [0, 0]);
    git(&fixture, &["init", "-q", &folder("other")], [0, 0]);
    git(&fixture, &["-C", &folder("other"), "commit", "-qm", "Start", "--allow-empty"], [0, 0]);
    let own = fixture.root.to_str().unwrap().to_owned();
    for (minute, session, cwd, top, line) in [
        (10, "clone", folder("clone"), folder("clone"), LOAD),
        (12, "shallow", folder("shallow"), folder("shallow"), SORT),
        (14, "visitor", folder("other"), own, SAVE),
        (20, "other", folder("other"), folder("other"), &[LOAD, SORT, SAVE].join("\n")),
    ] {
        let input = json!({"file_path": format!("{top}/src/a.rs"), "content": line});
        let said = [call(session, minute, "Write", input), result(session, minute + 1, "ok", false)];
        fixture.write(format!("logs/{session}.jsonl"), text(&said.map(|line| with(line, json!({"cwd": cwd})))));
    }
    assert_eq!(blamed(&fixture, "src/a.rs", "session_id"), "clone shallow visitor -");
    std::fs::remove_dir_all(folder("other")).unwrap();
    assert_eq!(blamed(&fixture, "src/a.rs:1", "session_id"), "other");
}
