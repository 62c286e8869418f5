//! `obs watch`. The tests wait for each answer, and time nothing.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::fixture::{Fixture, LOG};
use crate::transcripts::agents::opencode;
use crate::transcripts::{prompt, text};

const TITLES: &str =
    "SELECT group_concat(title, ', ') AS t FROM (SELECT title FROM observations UNION SELECT name FROM skills)";
const PROMPTS: &str = "SELECT group_concat(prompt, ', ') AS t FROM (SELECT prompt FROM turns ORDER BY 1)";

struct Watching {
    child: Child,
    lines: Receiver<String>,
}

impl Watching {
    fn start(fixture: &Fixture, args: &[&str]) -> Self {
        let mut command = fixture.command(&[&["watch", "--format=jsonl"], args].concat());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let (send, lines) = channel();
        let out = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || out.lines().map_while(Result::ok).try_for_each(|line| send.send(line)));
        Self { child, lines }
    }

    /// Passes over the answers of states on the way.
    #[track_caller]
    fn prints(&self, wanted: &str) {
        while !self.lines.recv_timeout(Duration::from_secs(30)).expect(wanted).contains(wanted) {}
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn follows_every_change(args: &[&str]) {
    let fixture = Fixture::new();
    let path = fixture.note(1, "First", &[], "");
    fixture.write(".git/info/exclude", "");
    let watching = Watching::start(&fixture, args);
    watching.prints("\"First\"");

    fixture.write("swap", fixture.read(&path).replace("First", "Saved"));
    fs::rename(fixture.root.join("swap"), fixture.root.join(&path)).unwrap();
    watching.prints("\"Saved\"");

    fixture.write(format!("a/b/{LOG}/1-a.md"), "# Nested\n");
    watching.prints("\"Nested, Saved\"");
    fs::rename(fixture.root.join("a"), fixture.root.join("c")).unwrap();
    fixture.write(format!("c/b/{LOG}/1-a.md"), "# Moved\n");
    watching.prints("\"Moved, Saved\"");

    fs::remove_dir_all(fixture.root.join("skill-observations")).unwrap();
    fixture.note(1, "Replaced", &[], "");
    watching.prints("\"Moved, Replaced\"");
    fs::remove_dir_all(fixture.root.join("c")).unwrap();
    fixture.note(1, "Watched", &[], "");
    watching.prints("\"Watched\"");

    fixture.write(format!("dev-journal/{LOG}/1-a.md"), "# Journal\n");
    watching.prints("\"Journal, Watched\"");
    fixture.append(".git/info/exclude", "dev-journal\n");
    watching.prints("\"Watched\"");

    fs::create_dir(fixture.home.join("skills")).unwrap();
    fixture.run(&["source", "add", "skill", "../home/skills"]).exits(0);
    fixture.write(fixture.home.join("skills/birds/SKILL.md"), "---\nname: birds\n---\n");
    watching.prints("\"Watched, birds\"");
}

#[test]
fn events_show_every_change() {
    follows_every_change(&[TITLES]);
}

#[test]
fn polling_shows_every_change() {
    follows_every_change(&["--poll", TITLES]);
}

/// Changes a note and waits for the answer, so that every earlier event has been dealt with.
#[track_caller]
fn catch_up(fixture: &Fixture, watching: &Watching, title: &str) {
    fixture.note(1, title, &[], "");
    watching.prints(&format!("\"{title}\""));
}

#[test]
fn folders_without_records_are_watched_for_their_first() {
    let fixture = Fixture::new();
    fixture.note(1, "A", &[], "");
    let watching = Watching::start(&fixture, &[TITLES]);
    watching.prints("\"A\"");

    fixture.write("src/deep/er/main.rs", "");
    catch_up(&fixture, &watching, "B");
    fs::rename(fixture.root.join("src"), fixture.root.join("lib")).unwrap();
    catch_up(&fixture, &watching, "C");
    fs::remove_dir_all(fixture.root.join("lib/deep")).unwrap();
    fixture.write("lib/deep/er/main.rs", "");
    catch_up(&fixture, &watching, "D");
    fixture.write("lib/deep/er/SKILL.md", "---\nname: moths\n---\n");
    watching.prints("\"D, moths\"");

    fs::rename(fixture.root.join("lib"), fixture.home.join("lib")).unwrap();
    watching.prints("\"D\"");
    fs::rename(fixture.home.join("lib"), fixture.root.join("back")).unwrap();
    watching.prints("\"D, moths\"");
}

#[test]
fn every_rule_of_the_walk_is_watched() {
    let fixture = Fixture::new();
    fixture.note(1, "A", &[], "");
    fixture.write("tools/moths/SKILL.md", "---\nname: moths\n---\n");
    let watching = Watching::start(&fixture, &[TITLES]);
    let rules = [
        (fixture.root.join("tools/.gitignore"), "moths"),
        (fixture.root.join(".git/info/exclude"), "moths"),
        (fixture.home.join(".config/git/ignore"), "moths"),
        (fixture.root.join(".obs/config.toml"), "exclude = ['moths']"),
        (fixture.root.join("tools/.git"), "gitdir: ../.git/worktrees/tools"),
    ];
    for (file, rule) in rules {
        watching.prints("\"A, moths\"");
        fixture.write(&file, rule);
        watching.prints("\"A\"");
        fixture.remove(&file);
    }
    watching.prints("\"A, moths\"");
}

#[test]
fn a_source_that_was_missing_is_read_when_it_is_back() {
    let fixture = Fixture::new();
    fixture.write(fixture.home.join("disk/logs/a.jsonl"), text(&[prompt("a", 0, "back")]));
    fixture.run(&["source", "add", "transcript", "../home/disk/logs"]).exits(0);
    fs::rename(fixture.home.join("disk"), fixture.home.join("away")).unwrap();
    let watching = Watching::start(&fixture, &[PROMPTS]);
    watching.prints("null");
    fs::rename(fixture.home.join("away"), fixture.home.join("disk")).unwrap();
    watching.prints("\"back\"");
}

#[cfg(unix)]
#[test]
fn changes_behind_links_are_seen() {
    use std::os::unix::fs::symlink;
    let fixture = Fixture::new();
    fs::create_dir(fixture.root.join("store")).unwrap();
    let watching = Watching::start(&fixture, &["SELECT count(*) AS n FROM patterns"]);
    watching.prints(":0");
    fixture.write("store/a.jsonl", "{\"timestamp\":1772539200000,\"category\":\"a\",\"data\":{}}\n");
    symlink("../store", fixture.prepare(".planning/patterns")).unwrap();
    watching.prints(":1");
    fixture.write("store/b.jsonl", fixture.read("store/a.jsonl"));
    watching.prints(":2");
    fixture.remove(".planning/patterns");
    watching.prints(":0");
}

#[test]
fn the_global_scope_sees_agents_that_are_installed_later() {
    let fixture = Fixture::new();
    let watching = Watching::start(&fixture, &["-g", PROMPTS]);
    watching.prints("null");
    let session = fixture.home.join(".claude/projects/-srv-shop/a.jsonl");
    fixture.write(&session, text(&[prompt("a", 0, "one")]));
    watching.prints("\"one\"");
    fixture.append(&session, text(&[prompt("a", 1, "two")]));
    watching.prints("\"one, two\"");

    // The connection stays open, so that all it writes is in the write-ahead log.
    let database = opencode::open(&fixture.prepare(fixture.home.join(".local/share/opencode/opencode.db")));
    for (minute, words, answer) in [(0, "x", "\"one, two, x\""), (1, "y", "\"one, two, x, y\"")] {
        database.execute_batch("BEGIN").unwrap();
        opencode::add_session(&database, "session", "ses_a", None, 0);
        opencode::add_message(&database, "ses_a", "user", minute, &[opencode::words(words)]);
        database.execute_batch("COMMIT").unwrap();
        watching.prints(answer);
    }
    fs::remove_dir_all(fixture.home.join(".claude")).unwrap();
    watching.prints("\"x, y\"");
}

#[test]
fn copies_that_arrive_from_another_machine_are_seen() {
    let (here, there) = (Fixture::new(), Fixture::new());
    there.write(there.home.join(".claude/projects/-srv-shop/a.jsonl"), text(&[prompt("a", 0, "kept")]));
    there.run(&["-g", "keep", "--to", "copies"]).exits(0);
    let folder = here.home.join("copies");
    fs::create_dir(&folder).unwrap();
    here.write(here.home.join(".config/obs/machine.toml"), format!("kept_in = ['{}']", folder.display()));
    let watching = Watching::start(&here, &["-g", PROMPTS]);
    watching.prints("null");
    here.copy(&there.root.join("copies"), &folder);
    watching.prints("\"kept\"");
}

#[test]
fn a_broken_config_is_waited_out() {
    let fixture = Fixture::new();
    fixture.note(1, "A", &[], "");
    let watching = Watching::start(&fixture, &[TITLES]);
    watching.prints("\"A\"");
    let config = fixture.home.join(".config/obs/config.toml");
    fixture.write(&config, "[prices");
    fixture.note(1, "B", &[], "");
    fixture.write(&config, "");
    watching.prints("\"B\"");
    catch_up(&fixture, &watching, "C");
}

/// Windows lets nobody delete a database that is open.
#[cfg(unix)]
#[test]
fn a_deleted_cache_is_built_again() {
    let fixture = Fixture::new();
    fixture.note(1, "First", &[], "");
    fixture.run(&["index"]).exits(0);
    let watching = Watching::start(&fixture, &[]);
    watching.prints("\"added\":0");
    fs::remove_dir_all(fixture.home.join(".cache")).unwrap();
    watching.prints("\"added\":1");
}

#[test]
fn a_mistake_in_the_query_ends_it() {
    let fixture = Fixture::new();
    fixture.note(1, "First", &[], "");
    assert!(fixture.run(&["watch", "SELECT titel FROM observations"]).exits(2).err.contains("no such column"));
}

#[test]
fn values_pass_through_the_worker_unchanged() {
    let fixture = Fixture::new();
    let sql = "SELECT NULL, 12, '12', 2.0, 0.1 + 0.2, -9e999, x'00ff', -9223372036854775808";
    let direct = fixture.run(&["query", "--format=jsonl", sql]).exits(0).out;
    Watching::start(&fixture, &[sql]).prints(direct.trim_end());
}

#[test]
fn a_query_that_outlasts_its_timeout_ends_it() {
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";
    assert!(Fixture::new().run(&["watch", "--timeout", "0.1", endless]).exits(2).err.contains("timeout of 0.1 s"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_it_cleanly() {
    use rustix::process::{Pid, Signal, kill_process};
    let fixture = Fixture::new();
    let mut watching = Watching::start(&fixture, &["SELECT 'ready'"]);
    watching.prints("ready");
    kill_process(Pid::from_child(&watching.child), Signal::INT).unwrap();
    assert_eq!(watching.child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_change_to_the_rules_alone_is_answered() {
    let fixture = Fixture::new();
    let watching = Watching::start(&fixture, &["SELECT coalesce(group_concat(name), 'none') AS t FROM rules"]);
    watching.prints("none");
    for name in ["first", "the-second"] {
        fixture.write(".obs/rules.toml", format!("[{name}]\nsays = 'No.'\nrun = ['git push']"));
        watching.prints(name);
    }
    fixture.remove(".obs/rules.toml");
    watching.prints("none");
}
