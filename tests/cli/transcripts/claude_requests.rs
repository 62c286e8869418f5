//! Claude Code's requests where a message id does not settle them: behind a relay, and in `progress` lines.

use super::*;

const TOTALS: &str = "SELECT sum(user_messages), sum(tool_calls), sum(output_tokens), sum(files_written) FROM sessions";

#[test]
fn replies_with_one_message_id_are_told_apart_by_what_they_answer() {
    let fixture = with_logs();
    let calls = |minute, context: u32| {
        let mut line = call("s", minute, "Bash", json!({"command": "ls"}));
        line["message"]["id"] = "relay".into();
        line["message"]["usage"] = json!({"input_tokens": context, "output_tokens": 20});
        line
    };
    let lines = [
        prompt("s", 0, "look"),
        calls(1, 100),
        result("s", 2, "a", false),
        // The first call ran while its reply was still being written.
        calls(3, 100),
        result("s", 4, "b", false),
        calls(5, 200),
        result("s", 6, "c", false),
        reply("s", 7, "relay", 30),
        reply("s", 8, "relay", 31),
        prompt("s", 9, "again"),
        reply("s", 10, "relay", 31),
    ];
    fixture.write("logs/s.jsonl", text(&lines));
    fixture.write("logs/fork.jsonl", text(&lines.map(|line| with(line, json!({"sessionId": "fork"})))));
    assert_eq!(fixture.sql("SELECT output_tokens FROM token_usage ORDER BY time"), "20; 20; 31; 31");
}

#[test]
fn a_sub_agent_counts_once_with_or_without_its_own_file() {
    let fixture = with_logs();
    let mut writes = call("s", 3, "Write", json!({"file_path": "a.rs", "content": "a"}));
    writes["message"]["usage"] = json!({"output_tokens": 40});
    let own = [prompt("s", 2, "write it"), writes, result("s", 4, "written", false), reply("s", 5, "last", 50)];
    let progress = |line: &Value| {
        let data = json!({"type": "agent_progress", "agentId": "a1", "message": line});
        json!({"type": "progress", "sessionId": "s", "uuid": format!("p{}", line["uuid"]), "parentToolUseID": "c1", "data": data})
    };
    let mut parent = vec![prompt("s", 0, "go"), call("s", 1, "Task", json!({}))];
    parent.extend(own[..3].iter().map(progress));
    fixture.write("logs/s.jsonl", text(&parent));
    let kinds = "SELECT kind FROM messages WHERE agent_id = 'a1' ORDER BY time";
    assert_eq!(fixture.sql(TOTALS), "1|2|40|1");
    assert_eq!(fixture.sql(kinds), "instruction; call; result");

    let marks = json!({"agentId": "a1", "isSidechain": true});
    fixture.write("logs/s/subagents/agent-a1.jsonl", text(&own.map(|line| with(line, marks.clone()))));
    assert_eq!(fixture.sql(TOTALS), "1|2|90|1");
    assert_eq!(fixture.sql(kinds), "instruction; call; result; reply");
    assert_eq!(
        fixture.sql("SELECT DISTINCT path FROM messages WHERE agent_id = 'a1'"),
        "logs/s/subagents/agent-a1.jsonl"
    );
}
