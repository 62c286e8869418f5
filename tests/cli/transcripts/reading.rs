//! `obs show` and the reports on transcripts.

use super::*;
use crate::fixture::rows;

/// One session that fails twice in the same way, and goes on into the next day.
fn two_days() -> Fixture {
    let fixture = with_logs();
    let lines = [
        prompt("abc123", 0, "build it"),
        reply("abc123", 1, "first", 5),
        call("abc123", 2, "Bash", json!({"command": "make one"})),
        result("abc123", 3, "error: /tmp/a.c:12: no space", true),
        call("abc123", 4, "Read", json!({"file_path": "a.c"})),
        result("abc123", 5, &"a line\n".repeat(50), false),
        call("abc123", 1440, "Bash", json!({"command": "make two"})),
        result("abc123", 1441, "error: /var/b.c:7: no space", true),
        reply("abc123", 1442, "second", 7),
    ];
    fixture.write("logs/abc123.jsonl", text(&lines.map(|line| with(line, json!({"cwd": "/srv/it's here"})))));
    fixture
}

#[test]
fn reports_give_the_figures_of_their_period() {
    let fixture = two_days();
    let report = |args: &[&str]| rows(&fixture.json(&[&["query"], args].concat()));
    assert_eq!(fixture.column("tool_calls", &["query", "sessions"]), "3");
    assert_eq!(fixture.column("session_id", &["query", "sessions", "--since", "2026-03-04"]), "abc123");
    assert_eq!(report(&["sessions", "--since", "2026-03-05"]), "");
    assert_eq!(report(&["tools"]), "Bash|2|1|2|100.0; Read|1|1|0|0.0");
    assert_eq!(
        report(&["errors"]),
        "error: <path>:<n>: no space|2|1|Bash|2026-03-03 12:03:00|2026-03-04 12:01:00|logs/abc123.jsonl:8|abc123:8"
    );
    assert_eq!(report(&["errors", "--until", "2026-03-03"]), "");
    assert_eq!(report(&["tokens", "--since", "2026-03-04"]), "2026-03-04|opus|1|1|10|100|0|7|0");
}

#[test]
fn a_session_is_shown_by_id_prefix_ref_or_path() {
    let fixture = two_days();
    let whole = fixture.run(&["show", "abc123"]).exits(0).out;
    assert!(whole.contains("$ make one") && whole.contains("[50 lines]") && whole.contains("reply1442"), "{whole}");
    for reference in ["abc", "session:abc123", "logs/abc123.jsonl"] {
        assert_eq!(fixture.run(&["show", reference]).exits(0).out, whole);
    }
    fixture.run(&["show", "abd"]).exits(1);
}

#[test]
fn a_turn_is_shown_whole_with_its_neighbours() {
    let fixture = two_days();
    let turn = fixture.run(&["show", "logs/abc123.jsonl:6"]).exits(0).out;
    assert_eq!(turn.matches("a line").count(), 50);
    assert!(
        turn.contains(">> Read a.c  abc123:5") && turn.contains("make two") && !turn.contains("reply1\n"),
        "{turn}"
    );
    // Windows gets the command for PowerShell.
    #[cfg(unix)]
    assert!(turn.ends_with("cd \"/srv/it's here\" && claude --resume abc123\n"), "{turn}");
    fixture.run(&["show", "logs/abc123.jsonl:99"]).exits(1);
}
