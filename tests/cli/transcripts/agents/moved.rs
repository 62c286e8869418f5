//! Folders that a setting or a profile has moved: finding their sessions, resuming them, and warning of their deletion.

use std::time::{Duration, SystemTime};

use super::super::{codex_line, codex_turn, prompt};
use super::*;
use crate::fixture::finish;

#[test]
fn sessions_are_found_where_a_setting_or_a_release_puts_them() {
    let cases = [
        (".pi/agent/settings.json", "{\"sessionDir\": \"~/moved\"}", "moved"),
        (
            ".qwen/settings.json",
            "\u{feff}{ // Mine.\r\n\"advanced\": {\"runtimeOutputDir\": \"~/moved\",}}",
            "moved/projects",
        ),
        ("unused", "", ".config/claude/projects"),
        ("unused", "", ".cache/.gemini/tmp"),
        ("unused", "", ".gemini/antigravity-ide/brain"),
        ("unused", "", ".vscode-server/data/User/workspaceStorage"),
    ];
    for (settings, content, folder) in cases {
        let fixture = Fixture::new();
        fixture.write(fixture.home.join(settings), content);
        fixture.write(fixture.home.join(folder).join("s.jsonl"), text(&[prompt("s", 0, "go")]));
        assert_eq!(
            fixture.json(&["-g", "query", "SELECT session_id FROM sessions"]),
            json!([{"session_id": "s"}]),
            "{folder}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_session_resumes_in_its_own_profile() {
    let fixture = Fixture::new();
    for (profile, id, minute) in [(".claude", "usual", 0), ("job", "other", 1)] {
        let folder = fixture.home.join(profile).join("projects");
        fixture.write(folder.join(format!("p/{id}.jsonl")), text(&[prompt(id, minute, "go")]));
        fixture.run(&["-g", "source", "add", "transcript", folder.to_str().unwrap()]).exits(0);
    }
    let job = fixture.home.join("job");
    let line = |id, profile: &std::path::Path| {
        let mut command = fixture.command(&["-g", "resume", id, "--print"]);
        finish(command.env("CLAUDE_CONFIG_DIR", profile), "").exits(0).out.replace("cd /srv/shop && ", "")
    };
    assert_eq!(line("usual", "".as_ref()), "claude --resume usual\n");
    assert_eq!(line("other", "".as_ref()), format!("CLAUDE_CONFIG_DIR={} claude --resume other\n", job.display()));
    assert_eq!(line("usual", &job), "env -u CLAUDE_CONFIG_DIR claude --resume usual\n");
    assert_eq!(line("other", &job), "claude --resume other\n");
}

#[cfg(unix)]
#[test]
fn an_archived_thread_is_unarchived_first() {
    let fixture = with_logs();
    let start = codex_line("session_meta", 0, json!({"id": "abc", "cwd": fixture.root}));
    fixture.write("logs/archived_sessions/a.jsonl", text(&[start]) + &text(&codex_turn(1, 1, "go")));
    // With a shell in the agent's place, `codex WORD ID` runs the script `WORD`.
    std::os::unix::fs::symlink("/bin/sh", fixture.prepare("bin/codex")).unwrap();
    fixture.write("resume", "echo resumed $1 in ${CODEX_HOME##*/}");
    let resume = || finish(fixture.command(&["resume", "abc"]).env("PATH", fixture.root.join("bin")), "");
    fixture.write("unarchive", "echo unarchived $1 in ${CODEX_HOME##*/}");
    assert_eq!(resume().exits(0).out, "unarchived abc in logs\nresumed abc in logs\n");
    fixture.write("unarchive", "exit 1");
    assert!(resume().exits(2).err.contains("`codex unarchive abc` failed"));
}

#[test]
fn a_bare_environment_leaves_the_shells_cache_alone() {
    let fixture = Fixture::new();
    let moved = fixture.home.join("moved");
    fixture.write(
        moved.join("sessions/a.jsonl"),
        text(&[codex_line("session_meta", 0, json!({"id": "abc"}))]) + &text(&codex_turn(1, 1, "go")),
    );
    let status = finish(fixture.command(&["-g", "status", "--format", "json"]).env("CODEX_HOME", &moved), "").exits(0);
    fixture.run(&["-g", "status"]).exits(0);
    let status: Value = serde_json::from_str(&status.out).unwrap();
    let cache = rusqlite::Connection::open(status["cache"]["path"].as_str().unwrap()).unwrap();
    assert_eq!(cache.query_row("SELECT count(*) FROM sessions", [], |row| row.get(0)), Ok(1));
}

#[test]
fn the_warning_of_deletion_heeds_exemptions_and_limits() {
    let fixture = Fixture::new();
    let write = |path: &str, lines: &[Value], days: u64| {
        fixture.write(fixture.home.join(path), text(lines));
        let file = std::fs::File::options().write(true).open(fixture.home.join(path)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(24 * days)).unwrap();
    };
    for (minute, entry) in [(0, "cli"), (1, "claude-desktop")] {
        write(
            &format!(".claude/projects/p/{entry}.jsonl"),
            &[with(prompt(entry, minute, "go"), json!({"entrypoint": entry}))],
            28,
        );
    }
    for days in [10, 11, 12] {
        let lines = [gemini::header(&format!("g{days}")), gemini::user(days, "go")];
        write(&format!(".gemini/tmp/p/chats/session-2-{days}.jsonl"), &lines, days.into());
    }
    let due = || {
        let status = fixture.json(&["-g", "status"]);
        status["agents"]
            .as_array()
            .unwrap()
            .iter()
            .map(|agent| agent["near_deletion"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(due(), [1, 0]);
    fixture.write(fixture.home.join(".claude/settings.json"), r#"{"desktopSessionCleanupPeriodDays": 30}"#);
    fixture.write(
        fixture.home.join(".gemini/settings.json"),
        r#"{"general": {/* Few. */ "sessionRetention": {"maxCount": 3}}}"#,
    );
    assert_eq!(due(), [2, 1]);
}
