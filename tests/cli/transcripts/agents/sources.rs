//! Where each agent's files are looked for, and how a file under any name is told by its content.

use super::*;
use crate::fixture::finish;

#[test]
fn each_agent_follows_its_variable() {
    let cases = [
        ("gemini", "GEMINI_CLI_HOME", ".gemini/tmp"),
        ("opencode", "XDG_DATA_HOME", "opencode"),
        ("opencode", "OPENCODE_DB", ""),
        ("copilot", "COPILOT_HOME", "session-state"),
        ("cursor", "CURSOR_DATA_DIR", "projects"),
        ("cline", "CLINE_DIR", "data/sessions"),
        ("cline", "CLINE_DATA_DIR", "sessions"),
        ("cline", "CLINE_SESSION_DATA_DIR", ""),
        ("cline", "VSCODE_APPDATA", "Code/User/globalStorage/saoudrizwan.claude-dev/tasks"),
        ("vscode", "VSCODE_PORTABLE", "user-data/User/workspaceStorage"),
        ("vscode", "VSCODE_APPDATA", "Code/User/globalStorage/emptyWindowChatSessions/more"),
        ("pi", "PI_CODING_AGENT_DIR", "sessions"),
        ("pi", "PI_CODING_AGENT_SESSION_DIR", ""),
        ("qwen", "QWEN_HOME", "projects"),
        ("qwen", "QWEN_RUNTIME_DIR", "projects"),
    ];
    for (agent, variable, below) in cases {
        let fixture = Fixture::new();
        let moved = fixture.home.join("moved");
        fixture.write(moved.join(below).join("s.jsonl"), text(&[cursor::line("user", "go".into())]));
        finish(fixture.command(&["source", "add", agent, "--all"]).env(variable, &moved), "").exits(0);
        assert_eq!(fixture.sql(TOTALS), "s|1|0|NULL", "{variable}");
    }
}

#[test]
fn a_named_file_is_told_by_its_content() {
    let old_gemini = with(gemini::header("g1"), json!({"messages": [gemini::user(1, "go")]}));
    let cases = [
        ("chat.json", format!("\u{feff}{old_gemini:#}"), "gemini"),
        ("chat.txt", "user:\ngo\nassistant:\ngone\n".into(), "cursor"),
        ("lines.json", text(&[pi::header("p1", None), pi::user(1, "go")]), "pi"),
    ];
    for (name, content, agent) in cases {
        let fixture = Fixture::new();
        let file = fixture.home.join(name);
        fixture.write(&file, content);
        fixture.run(&["source", "add", "transcript", file.to_str().unwrap()]).exits(0);
        assert_eq!(fixture.sql("SELECT agent, first_prompt FROM sessions"), format!("{agent}|go"));
    }
}

#[test]
fn only_what_looks_like_a_transcript_gets_a_problem() {
    let fixture = with_logs();
    for (name, content) in [("notes.txt", "hello"), ("package.json", "{\n\"name\": 1}"), ("other.db", "no database")] {
        fixture.write(format!("logs/{name}"), content);
    }
    assert_eq!(fixture.sql("SELECT (SELECT count(*) FROM files), count(*) FROM problems"), "0|0");

    let strange = json!({"id": "g", "type": "gemini", "segments": ["hello"]});
    fixture.write("logs/a/session-2026-cut.json", "{\"sessionId\": ");
    fixture
        .write("logs/b/session-2026-new.json", with(gemini::header("g1"), json!({"messages": [strange]})).to_string());
    fixture.write("logs/c/s.jsonl", text(&[gemini::header("g2"), strange]));
    fixture.write("logs/d/s.jsonl", text(&[copilot::start("c1"), copilot::event(1, "assistant.message", json!({}))]));
    fixture.write("logs/export.json", json!([{"role": "assistant", "words": "hello"}]).to_string());
    let database = rusqlite::Connection::open(fixture.prepare("logs/opencode.db")).unwrap();
    database.execute_batch("CREATE TABLE session_v9 (id)").unwrap();
    assert_eq!(fixture.sql(PROBLEMS), ["unknown-transcript"; 6].join("; "));
}

#[test]
fn a_workflows_journal_is_no_transcript() {
    let fixture = with_logs();
    fixture.write("logs/p/s1/subagents/workflows/wf_1/journal.jsonl", text(&[json!({"type": "started"})]));
    assert_eq!(fixture.sql("SELECT count(*) FROM files") + &fixture.sql(PROBLEMS), "0");
}
