use super::*;

pub fn line(session: &str, minute: u32, kind: &str, parts: Value) -> Value {
    json!({
        "uuid": format!("u{minute}"), "parentUuid": format!("u{}", minute.saturating_sub(1)), "sessionId": session,
        "timestamp": time(minute), "type": kind, "cwd": "/srv/shop", "gitBranch": "main", "message": {"parts": parts},
    })
}

pub fn user(session: &str, minute: u32, text: &str) -> Value {
    line(session, minute, "user", json!([{"text": text}]))
}

pub fn reply(session: &str, minute: u32, parts: Value) -> Value {
    let usage = json!({"promptTokenCount": 90, "cachedContentTokenCount": 60, "candidatesTokenCount": 5, "totalTokenCount": 97});
    with(line(session, minute, "assistant", parts), json!({"model": "coder", "usageMetadata": usage}))
}

pub fn system(minute: u32, subtype: &str, payload: Value) -> Value {
    with(line("q1", minute, "system", Value::Null), json!({"subtype": subtype, "systemPayload": payload}))
}

#[test]
fn a_file_is_qwens_from_its_first_line_and_its_fork_counts_once() {
    let fixture = with_logs();
    let call = json!({"functionCall": {"id": "c", "name": "edit", "args": {"file_path": "a.rs"}}});
    let refusal = json!({"error": "[Operation Cancelled] Reason: User did not allow tool call"});
    let lines = [
        system(0, "custom_title", json!({"customTitle": "Prices"})),
        user("q1", 1, "fix it"),
        reply("q1", 2, json!([{"text": "hm", "thought": true}, call])),
        line("q1", 3, "tool_result", json!([{"functionResponse": {"id": "c", "response": refusal}}])),
        with(user("q1", 4, "task ended"), json!({"subtype": "notification", "provenance": "system"})),
    ];
    fixture.write("logs/q1.jsonl", text(&lines));
    let copies = lines.map(|line| with(line, json!({"sessionId": "q0", "forkedFrom": {"sessionId": "q1"}})));
    fixture.write("logs/q0.jsonl", text(&copies) + &text(&[user("q0", 5, "again")]));
    fixture.append("logs/q1.jsonl", text(&[user("q1", 9, "later")]));
    assert_eq!(fixture.sql(TOTALS), "q0|1|0|NULL; q1|2|1|7");
    let session = "SELECT agent, title, branch, input_tokens, files_written FROM sessions WHERE session_id = 'q1'";
    assert_eq!(fixture.sql(session), "qwen|Prices|main|30|0");
    assert_eq!(fixture.sql(FAILURES), "rejection");
}

#[test]
fn telemetry_names_a_sub_agents_model_and_adds_no_tokens() {
    let fixture = with_logs();
    let event = json!({
        "event.name": "qwen-code.api_response", "model": "small", "input_token_count": 90,
        "cached_content_token_count": 60, "output_token_count": 5, "total_token_count": 97,
    });
    let telemetry = |minute, more| system(minute, "ui_telemetry", json!({"uiEvent": with(event.clone(), more)}));
    let lines = [
        user("q1", 1, "count"),
        telemetry(2, json!({})),
        telemetry(5, json!({"subagent_id": "scout-c", "subagent_task_name": "Count"})),
        telemetry(6, json!({"subagent_id": "memory"})),
        with(system(7, "rewind", json!({})), json!({"parentUuid": "u0"})),
    ];
    fixture.write("logs/chats/q1.jsonl", text(&lines));
    let task = [user("q1", 3, "count them"), with(reply("q1", 4, json!([{"text": "two"}])), json!({"model": null}))];
    fixture.write("logs/subagents/q1/agent-a.jsonl", text(&task.map(|line| with(line, json!({"agentId": "scout-c"})))));
    assert_eq!(fixture.sql("SELECT model, output_tokens FROM token_usage"), "small|7");
    assert_eq!(fixture.sql(TURNS), "count|1");
}

#[test]
fn a_total_without_the_prompts_figure_is_not_all_output() {
    let fixture = with_logs();
    let usage = json!({"candidatesTokenCount": 5, "totalTokenCount": 95});
    let message = json!({"parts": [{"text": "done"}]});
    let reply = json!({"type": "assistant", "sessionId": "s", "uuid": "u", "message": message, "usageMetadata": usage});
    fixture.write("logs/s.jsonl", text(&[reply]));
    assert_eq!(fixture.sql("SELECT output_tokens FROM sessions"), "5");
}
