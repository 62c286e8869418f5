use sha2::{Digest, Sha256};

use super::*;

const FILE: &str = "logs/shop/chats/session-2026-03-03T12-00-g1.jsonl";

pub fn header(id: &str) -> Value {
    let hash: String = Sha256::digest("/srv/shop").iter().map(|byte| format!("{byte:02x}")).collect();
    json!({"sessionId": id, "projectHash": hash, "startTime": time(0)})
}

pub fn user(minute: u32, text: &str) -> Value {
    json!({"id": format!("u{minute}"), "timestamp": time(minute), "type": "user", "content": [{"text": text}]})
}

pub fn reply(minute: u32, text: &str, calls: &[Value]) -> Value {
    json!({
        "id": format!("g{minute}"), "timestamp": time(minute), "type": "gemini", "content": text, "model": "flash",
        "tokens": {"input": 90, "cached": 60, "output": 5, "thoughts": 2}, "toolCalls": calls,
    })
}

pub fn call(id: &str, tool: &str, status: &str, response: Value) -> Value {
    let result = response.is_object().then(|| json!([{"functionResponse": {"id": id, "response": response}}]));
    let args = json!({"command": "make", "file_path": "/srv/shop/src/a.rs", "name": "tidy"});
    json!({"id": id, "name": tool, "args": args, "status": status, "result": result})
}

#[test]
fn the_last_version_of_a_message_counts_once() {
    let fixture = with_logs();
    let write = |status, response| [call("c", "write_file", status, response)];
    let lines = [
        header("g1"),
        user(0, "<session_context>\nToday\n</session_context>"),
        user(1, "sort it\n--- Content from referenced files ---\nContent from @a.rs:"),
        reply(2, "On", &[]),
        reply(2, "On it", &write("scheduled", Value::Null)),
        reply(2, "On it", &write("success", json!({"output": "written"}))),
        with(user(3, ""), json!({"content": [{"functionResponse": {"id": "c"}}]})),
        user(4, "System: Please continue."),
        json!({"$set": {"summary": "Sorting", "messages": [user(9, "sort it")]}}),
        json!({"$patch": {"updates": [{"id": "g2", "content": "other"}]}}),
    ];
    fixture.write(FILE, text(&lines));
    fixture.write("logs/shop/.project_root", "/srv/shop\n");
    assert_eq!(fixture.sql(MESSAGES), "prompt|sort it; reply|On it; result|written");
    assert_eq!(fixture.sql(TOKENS), "30|60|0|7");
    assert_eq!(fixture.sql("SELECT title, cwd, model, tool_calls FROM sessions"), "Sorting|/srv/shop|flash|1");
    assert_eq!(fixture.sql("SELECT project_file, writes FROM session_files"), "src/a.rs|1");
}

#[test]
fn failures_rewinds_and_stops_are_told_apart() {
    let fixture = with_logs();
    let shell = |id, output| call(id, "run_shell_command", "success", json!({"output": output}));
    let cancelled =
        |id, why| call(id, "replace", "cancelled", json!({"error": format!("[Operation Cancelled] Reason: {why}")}));
    let calls = [
        shell("a", "Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\nSignal: 0"),
        shell("b", "<untrusted_context>\nOutput: log\nExit Code: 1\nend\nProcess Group PGID: 4\n</untrusted_context>"),
        cancelled("c", "User denied execution."),
        cancelled("d", "User cancelled the operation."),
        call("e", "activate_skill", "success", json!({"output": "loaded"})),
    ];
    let stop = with(user(4, ""), json!({"type": "info", "content": "Request cancelled."}));
    let rewind = json!({"$rewindTo": "u2"});
    fixture.write(
        FILE,
        text(&[header("g1"), user(1, "a"), user(2, "b"), reply(3, "", &calls), stop, rewind, user(5, "c")]),
    );
    assert_eq!(fixture.sql(FAILURES), "error; NULL; rejection; cancellation; NULL");
    assert_eq!(fixture.sql("SELECT signature FROM tool_errors"), "no rule");
    assert_eq!(fixture.sql(TURNS), "a|0; b|1; c|0");
    assert_eq!(fixture.sql("SELECT skill, uses FROM session_skills"), "tidy|1");
    assert_eq!(interrupts(&fixture), 1);
}

#[test]
fn an_old_file_its_continuation_and_a_sub_agent_are_one_session() {
    let fixture = with_logs();
    let said = [user(1, "look"), reply(2, "seen", &[call("c", "read_file", "success", json!({"output": "x"}))])];
    let old = with(header("g1"), json!({"messages": said}));
    fixture.write(FILE.replace(".jsonl", ".json.zst"), compressed(format!("{old:#}")));
    assert_eq!(fixture.sql("SELECT cwd, user_messages, files_read FROM sessions"), "/srv/shop|1|1");
    fixture.write(FILE, text(&[&[header("g1")], &said[..], &[user(5, "more")]].concat()));
    let task = [with(header("sub"), json!({"kind": "subagent"})), user(6, "count"), reply(7, "two", &[])];
    fixture.write("logs/shop/chats/g1/sub.jsonl", text(&task));
    fixture.write("logs/shop/chats/session-2-other.jsonl", text(&[header("g2"), user(1, "look")]));
    fixture.write("logs/shop/chats/session-2-empty.jsonl", text(&[header("g3")]));
    fixture.write("logs/shop/chats/session-2.tmp-1.jsonl", text(&[header("g4"), user(1, "look")]));
    assert_eq!(fixture.sql(TOTALS), "g1|2|1|14; g2|1|0|NULL");
    assert_eq!(fixture.sql("SELECT reads FROM session_files"), "1");
    assert_eq!(fixture.sql("SELECT kind FROM messages WHERE agent_id = 'sub' ORDER BY seq"), "instruction; reply");
    assert_eq!(fixture.sql(PROBLEMS), "");
}

#[test]
fn a_session_joins_the_workspace_that_its_project_names() {
    let fixture = Fixture::new();
    fixture.write(fixture.home.join(FILE.replace("logs", ".gemini/tmp")), text(&[header("g1"), user(1, "hello")]));
    fixture.run(&["source", "add", "gemini"]).exits(0);
    assert_eq!(fixture.sql(TOTALS), "");
    let projects = json!({"projects": {fixture.root.to_str().unwrap(): "shop"}});
    fixture.write(fixture.home.join(".gemini/projects.json"), projects.to_string());
    assert_eq!(fixture.sql("SELECT session_id, project FROM sessions"), "g1|work");
}

#[test]
fn a_result_that_an_early_release_wrote_as_text_is_no_prompt() {
    let fixture = with_logs();
    fixture.write(FILE, text(&[header("g1"), user(1, "go"), user(2, "[Function Response: read_file]a")]));
    assert_eq!(fixture.sql(MESSAGES), "prompt|go");
}
