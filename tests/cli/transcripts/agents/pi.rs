use super::*;

pub fn header(id: &str, origin: Option<&str>) -> Value {
    let origin = origin.map(|origin| format!("/old/sessions/2026-03-03T12-00-00-000Z_{origin}.jsonl"));
    json!({"type": "session", "id": id, "timestamp": time(0), "cwd": "/srv/shop", "parentSession": origin})
}

pub fn line(minute: u32, message: Value) -> Value {
    let (id, parent) = (format!("{minute:08}"), format!("{:08}", minute.saturating_sub(1)));
    json!({"type": "message", "id": id, "parentId": parent, "timestamp": time(minute), "message": message})
}

pub fn user(minute: u32, text: &str) -> Value {
    line(minute, json!({"role": "user", "content": text}))
}

pub fn reply(minute: u32, content: Value, stop: &str) -> Value {
    let usage = json!({"input": 4, "output": 7, "cacheRead": 60, "cacheWrite": 9, "cost": {"total": 0.25}});
    line(minute, json!({"role": "assistant", "model": "own", "content": content, "usage": usage, "stopReason": stop}))
}

#[test]
fn a_session_has_its_skills_failures_branches_and_recorded_cost() {
    let fixture = with_logs();
    let call = |id| json!({"type": "toolCall", "id": id, "name": "bash", "arguments": {"command": "make"}});
    let failed = |minute, id, text| {
        line(minute, json!({"role": "toolResult", "toolCallId": id, "content": text, "isError": true}))
    };
    let lines = [
        header("p1", None),
        user(1, "<skill name=\"tidy\" location=\"/s/SKILL.md\">\nSort.\n</skill>\n\nthe list"),
        reply(2, json!([call("a"), call("b")]), "toolUse"),
        failed(3, "a", "no rule\n\nCommand exited with code 2"),
        failed(4, "b", "Command aborted"),
        user(5, "wrong"),
        reply(6, json!([{"type": "text", "text": "I"}]), "aborted"),
        json!({"type": "branch_summary", "id": "00000007", "parentId": "00000004", "usage": {"output": 1}}),
        user(8, "right"),
        line(9, json!({"role": "bashExecution", "command": "ls"})),
        json!({"type": "session_info", "name": "Lists"}),
    ];
    fixture.write("logs/p1.jsonl", text(&lines));
    assert_eq!(fixture.sql(TURNS), "the list|0; wrong|1; right|0");
    assert_eq!(fixture.sql(FAILURES), "error; cancellation");
    assert_eq!(fixture.sql(TOKENS), "8|120|18|15");
    assert_eq!(fixture.sql("SELECT title, assistant_messages, cost_usd FROM sessions"), "Lists|2|0.5");
    assert_eq!(fixture.sql("SELECT skill FROM session_skills"), "tidy");
    assert_eq!(interrupts(&fixture), 1);
}

#[test]
fn equal_lines_are_copies_only_within_a_family() {
    let fixture = with_logs();
    let said = [user(1, "go"), reply(2, json!("gone"), "stop")];
    for (id, origin) in [("p1", None), ("p2", Some("p1")), ("p3", Some("p2")), ("stranger", None)] {
        fixture.write(format!("logs/{id}.jsonl"), text(&[header(id, origin)]) + &text(&said));
    }
    let first_version = said.map(|line| with(line, json!({"id": null, "parentId": null})));
    fixture.write("logs/old/p1.jsonl.zst", compressed(text(&[header("p1", None)]) + &text(&first_version)));
    assert_eq!(fixture.sql(TOTALS), "p1|1|0|7; p2|0|0|NULL; p3|0|0|NULL; stranger|1|0|7");
}

#[test]
fn a_script_lists_its_calls_and_a_router_its_model() {
    let mut asks = reply(2, json!([{"type": "toolCall", "id": "s", "name": "codemode", "arguments": {}}]), "toolUse");
    asks["message"]["responseModel"] = "behind".into();
    let calls = json!([
        {"name": "write", "arguments": {"path": "a.rs"}, "status": "ok"},
        {"name": "bash", "arguments": {"command": "make"}, "status": "error", "error": "no rule"},
    ]);
    let result = json!({"role": "toolResult", "toolCallId": "s", "content": "Error: no rule", "isError": true, "nestedCalls": {"calls": calls}});
    let fixture = read("logs/p.jsonl", &[header("p", None), user(1, "build"), asks, line(3, result)]);
    assert_eq!(
        fixture.sql("SELECT model, tool_calls, files_written, commands_run, errors FROM sessions"),
        "behind|3|1|1|1"
    );
}

#[test]
fn a_sub_agents_tokens_count_once_with_or_without_its_file() {
    let usage = json!({"input": 8, "output": 14, "cacheRead": 120, "cacheWrite": 18});
    let result = line(9, json!({"role": "toolResult", "toolCallId": "c", "content": "done", "usage": usage}));
    let fixture = read("logs/2026-03-03T12-00-00-000Z_p.jsonl", &[header("p", None), user(1, "go"), result]);
    assert_eq!(fixture.sql(TOTALS), "p|1|0|14");
    let own = [header("child", None), user(2, "look"), reply(3, "a".into(), "stop"), reply(4, "b".into(), "stop")];
    fixture.write("logs/2026-03-03T12-00-00-000Z_p/ab12/run-0/session.jsonl", text(&own));
    assert_eq!(fixture.sql(TOTALS), "p|1|0|14");
    assert_eq!(fixture.sql("SELECT model FROM token_usage"), "own; own");
}
