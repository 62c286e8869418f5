//! A compaction counts once, with its summary and its request, and adds no prompt and no reply.

use super::super::{codex_line, codex_turn, prompt, reply};
use super::*;

#[track_caller]
fn check(fixture: &Fixture, compactions: &str, prompts_replies_and_output: &str) {
    assert_eq!(fixture.sql("SELECT tokens_before, summary FROM compactions ORDER BY time"), compactions);
    let counts = "SELECT sum(user_messages), sum(assistant_messages), sum(output_tokens) FROM sessions";
    assert_eq!(fixture.sql(counts), prompts_replies_and_output);
}

#[test]
fn claude_keeps_a_compactions_request_in_another_file() {
    let summary = |minute, text| {
        let text = format!(
            "This session is being continued from a previous conversation.\n\n{text}\nPlease continue the conversation from here."
        );
        with(prompt("s", minute, &text), json!({"isCompactSummary": true}))
    };
    let boundary = json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": {"preTokens": 900}});
    let lines = [
        prompt("s", 0, "sort"),
        reply("s", 1, "m", 7),
        with(prompt("s", 2, ""), boundary),
        summary(3, "Sorted"),
        summary(9, "Old"),
    ];
    let fixture = read("logs/s.jsonl", &lines);
    fixture.write("logs/fork.jsonl", text(&lines.map(|line| with(line, json!({"sessionId": "fork"})))));
    let step = |minute, parent: u32, attachment| {
        let marks = json!({"type": "attachment", "agentId": "model-calls", "parentUuid": format!("u{parent}"), "attachment": attachment});
        with(prompt("s", minute, ""), marks)
    };
    let (sent, came) =
        (|model| json!({"sent": {"model": model}}), |output| json!({"came": {"usage": {"output_tokens": output}}}));
    let calls = [
        step(20, 0, sent("a")),
        step(21, 20, Value::Null),
        step(22, 0, sent("b")),
        step(23, 21, came(30)),
        step(24, 22, came(40)),
    ];
    fixture.write("logs/s/subagents/model-calls/calls.jsonl.record", text(&calls));
    check(&fixture, "900|Sorted; NULL|Old", "1|1|77");
    assert_eq!(fixture.sql("SELECT model, output_tokens FROM token_usage ORDER BY 2"), "opus|7; a|30; b|40");
}

#[test]
fn codex_has_a_summary_unless_the_server_made_it() {
    let written = json!({"type": "message", "role": "assistant", "content": [{"text": "Sorted"}]});
    let message = "Another language model started to solve this problem. Its summary:\nSorted";
    let mut lines = codex_turn(0, 1, "sort");
    lines.extend([
        with(codex_line("response_item", 1, written), json!({"metadata": {"compaction_output": true}})),
        codex_line("compacted", 1, json!({"message": message})),
        codex_line("event_msg", 1, json!({"type": "context_compacted"})),
        codex_line("compacted", 2, json!({"message": ""})),
    ]);
    check(&read("logs/t.jsonl", &lines), "1001|Sorted; NULL|NULL", "1|1|1");
}

#[test]
fn a_codex_compaction_that_has_a_token_event_is_paid_for_once() {
    let record = json!({"response_id": "r", "usage": {"input_tokens": 1000, "output_tokens": 1}});
    let mut lines = codex_turn(0, 1, "sort");
    lines.insert(2, codex_line("token_usage_record", 0, record.clone()));
    lines.push(codex_line("compacted", 1, json!({"compaction_response_id": "r", "latest_token_usage_record": record})));
    check(&read("logs/t.jsonl", &lines), "1001|NULL", "1|1|1");
}

#[test]
fn gemini_writes_the_kept_turns_again() {
    let unpaid = |minute, text| with(gemini::reply(minute, text, &[]), json!({"tokens": null}));
    let lines = [
        gemini::header("g"),
        gemini::user(1, "sort"),
        with(gemini::reply(2, "done", &[]), json!({"tokens": {"input": 90, "tool": 3, "output": 7}})),
        gemini::user(3, "<state_snapshot>Sorted</state_snapshot>"),
        unpaid(4, "Got it."),
        gemini::user(5, "sort"),
        unpaid(6, "done"),
        json!({"$patch": {"removeIds": ["u1", "g2"]}}),
        gemini::user(7, "test"),
        gemini::reply(8, "done", &[]),
    ];
    check(&read("logs/g.jsonl", &lines), "100|Sorted", "2|2|14");
}

#[test]
fn qwen_has_a_compactions_request_only_in_telemetry() {
    let snapshot = "<state_snapshot>Sorted</state_snapshot>\n\nResume.";
    let response = |minute, text| {
        let event = json!({"event.name": "qwen-code.api_response", "output_token_count": 30, "response_text": text});
        qwen::system(minute, "ui_telemetry", json!({"uiEvent": event}))
    };
    let compression =
        json!({"info": {"originalTokenCount": 900}, "compressedHistory": [{"parts": [{"text": snapshot}]}]});
    let lines = [
        qwen::user("q1", 0, "sort"),
        response(1, "done"),
        qwen::reply("q1", 2, json!([{"text": "done"}])),
        response(3, snapshot),
        qwen::system(4, "chat_compression", compression),
    ];
    check(&read("logs/q1.jsonl", &lines), "900|Sorted", "1|1|37");
}

#[test]
fn copilots_totals_leave_compactions_out() {
    let ends = |minute, success, spent| {
        let data = json!({"success": success, "preCompactionTokens": 900, "summaryContent": "Sorted", "compactionTokensUsed": spent});
        copilot::event(minute, "session.compaction_complete", data)
    };
    let lines = [
        copilot::start("c"),
        copilot::reply(1, Some(7)),
        ends(2, false, json!({"input": 900, "cachedInput": 800, "output": 30})),
        ends(3, true, json!({"inputTokens": 900, "outputTokens": 40})),
        copilot::shutdown(4, 100, 7),
    ];
    check(&read("logs/c.jsonl", &lines), "900|Sorted", "0|1|77");
}

#[test]
fn pi_and_opencode_have_a_record_for_each() {
    let line = json!({"type": "compaction", "timestamp": time(2), "summary": "Sorted", "tokensBefore": 900, "usage": {"output": 30}});
    check(&read("logs/p.jsonl", &[pi::header("p", None), pi::user(1, "sort"), line]), "900|Sorted", "1|0|30");

    let message = |minute, text, is_summary| {
        let info = json!({"role": "assistant", "time": {"created": opencode::at(minute)}, "summary": is_summary, "tokens": {"input": 90, "output": 7}});
        json!({"info": info, "parts": [{"type": "text", "text": text}]})
    };
    let export = json!({"info": {"id": "ses_a", "directory": "/srv/shop"}, "messages": [message(1, "done", false), message(2, "Sorted", true)]});
    check(&read("logs/o.json", &[export]), "97|Sorted", "0|1|14");
}
