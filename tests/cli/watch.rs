//! `obs watch`. The tests wait for each answer, and time nothing.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::fixture::{Fixture, LOG};

const TITLES: &str =
    "SELECT group_concat(title, ', ') AS t FROM (SELECT title FROM observations UNION SELECT name FROM skills)";

struct Watching {
    child: Child,
    lines: Receiver<String>,
}

impl Watching {
    fn start(fixture: &Fixture, args: &[&str]) -> Self {
        let mut command = fixture.command(&[&["watch", "--format=jsonl"], args].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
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
