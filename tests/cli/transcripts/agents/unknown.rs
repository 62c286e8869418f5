//! `obs status` names a kind of record that it does not know, once that is common.

use super::super::{codex_line, prompt};
use super::*;

fn unknown(fixture: &Fixture) -> Vec<String> {
    let name = |it: &Value| format!("{} {} {}", it["agent"], it["kind"], it["records"]).replace('"', "");
    fixture.json(&["status"])["unknown_records"].as_array().unwrap().iter().map(name).collect()
}

#[test]
fn a_new_kind_is_named_only_once_it_is_common() {
    let fixture = with_logs();
    let lines = |kind, count| text(&vec![json!({"type": kind, "sessionId": "s1"}); count]);
    fixture.write("logs/s1.jsonl", text(&[prompt("s1", 0, "go")]) + &lines("last-prompt", 50) + &lines("speech", 9));
    assert_eq!(unknown(&fixture), [""; 0]);
    fixture.append("logs/s1.jsonl", lines("speech", 1));
    assert_eq!(unknown(&fixture), ["claude speech 10"]);
    assert!(fixture.run(&["status"]).exits(0).out.contains("claude writes `speech`"));
    fixture.append("logs/s1.jsonl", text(&(1..=200).map(|minute| prompt("s1", minute, "on")).collect::<Vec<_>>()));
    assert_eq!(unknown(&fixture), [""; 0]);
}

#[test]
fn every_agents_new_kinds_are_noticed() {
    let fixture = with_logs();
    let ten = |record: Value| vec![record; 10];
    let new = json!({"type": "new"});
    let files = [
        (codex_line("session_meta", 0, json!({"id": "x1"})), codex_line("event_msg", 1, new.clone())),
        (copilot::start("c1"), copilot::event(1, "new", json!({}))),
        (cursor::line("user", "go".into()), new.clone()),
        (gemini::header("g1"), json!({"$new": 1})),
        (pi::header("p1", None), json!({"type": "message", "message": {"role": "new"}})),
        (qwen::user("q1", 0, "go"), new.clone()),
    ];
    for (at, (first, record)) in files.into_iter().enumerate() {
        fixture.write(format!("logs/{at}.jsonl"), text(&[first]) + &text(&ten(record)));
    }
    fixture.append("logs/3.jsonl", text(&[gemini::user(1, "go")]));
    let steps: Vec<Value> = (0..10).map(|index| json!({"step_index": index, "type": "NEW"})).collect();
    fixture.write("logs/a.json", text(&steps));
    fixture.write("logs/c.json", cline::session("l1", &[cline::reply(1, json!(ten(new.clone())))]).to_string());
    fixture.write(
        "logs/v.json",
        vscode::chat("v1", &[vscode::request(1, "go", json!(ten(json!({"kind": "new"}))))]).to_string(),
    );
    let reply = json!({"info": {"role": "assistant", "time": {"created": 1}}, "parts": ten(new)});
    fixture.write("logs/o.json", json!({"info": {"id": "ses_1"}, "messages": [reply]}).to_string());
    let kinds = "antigravity NEW, cline new, codex event_msg/new, copilot new, cursor new, gemini $new, opencode new, \
        pi message/new, qwen new, vscode new";
    assert_eq!(unknown(&fixture).join(", ").replace(" 10", ""), kinds);
}
