use super::*;

const FILE: &str = "logs/session-state/c1/events.jsonl";

pub fn event(minute: u32, kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data, "id": format!("e{minute}"), "timestamp": time(minute)})
}

pub fn start(id: &str) -> Value {
    event(0, "session.start", json!({"sessionId": id, "context": {"cwd": "/srv/shop", "branch": "main"}}))
}

pub fn reply(minute: u32, output: Option<u32>) -> Value {
    event(minute, "assistant.message", json!({"content": "done", "model": "m", "outputTokens": output}))
}

pub fn shutdown(minute: u32, input: u32, output: u32) -> Value {
    let usage = json!({"inputTokens": input, "cacheReadTokens": input / 2, "outputTokens": output});
    event(minute, "session.shutdown", json!({"modelMetrics": {"m": {"usage": usage}}}))
}

#[test]
fn the_three_kinds_of_token_figures_are_never_added_up() {
    let usage = json!({"usage": {"model": "m", "inputTokens": 100, "cacheReadTokens": 50, "outputTokens": 7}});
    let record = |minute| event(minute, "session.usage_record", usage.clone());
    let resume = event(5, "session.resume", json!({}));
    let cases = [
        (vec![reply(1, Some(7))], "NULL|NULL|NULL|7"),
        (vec![reply(1, Some(7)), shutdown(2, 100, 7)], "50|50|0|7"),
        (vec![reply(1, Some(7)), record(2), reply(3, Some(7)), record(4), shutdown(5, 200, 14)], "100|100|0|14"),
        (vec![record(1), shutdown(2, 100, 7), resume.clone(), shutdown(6, 300, 9)], "150|150|0|9"),
        (vec![shutdown(2, 100, 7), resume.clone(), shutdown(6, 40, 2)], "70|70|0|9"),
        (vec![shutdown(2, 100, 7), resume, reply(6, Some(8)), shutdown(7, 200, 8)], "150|150|0|15"),
    ];
    let fixture = with_logs();
    for (events, tokens) in cases {
        fixture.write(FILE, text(&[start("c1")]) + &text(&events));
        assert_eq!(fixture.sql(TOKENS), tokens, "{events:?}");
    }
}

#[test]
fn calls_skills_and_sub_agents_count_once() {
    let fixture = with_logs();
    let request = |id, name| json!({"toolCallId": id, "name": name, "arguments": {"command": "make", "skill": "tidy"}});
    let calls = [request("a", "bash"), request("b", "bash"), request("c", "bash"), request("d", "skill")];
    let end = |minute, id, more| {
        event(minute, "tool.execution_complete", with(json!({"toolCallId": id, "success": true}), more))
    };
    let lines = [
        start("c1"),
        event(1, "user.message", json!({"content": "build", "transformedContent": "<current_datetime>"})),
        event(2, "assistant.message", json!({"content": "", "toolRequests": calls})),
        event(3, "tool.execution_start", json!({"toolCallId": "a", "toolName": "bash"})),
        end(4, "a", json!({"shellExecution": {"exitCode": 2}, "result": {"content": "no rule"}})),
        end(5, "b", json!({"result": {"content": "no rule\n<exited with exit code 2>"}})),
        end(
            6,
            "c",
            json!({"success": false, "error": {"message": "Refused. User feedback: not yet", "code": "rejected"}}),
        ),
        end(7, "d", json!({})),
        event(8, "skill.invoked", json!({"name": "tidy"})),
        event(9, "user.message", json!({"content": "Sort.", "source": "skill-tidy"})),
        with(event(10, "user.message", json!({"content": "count"})), json!({"agentId": "scout"})),
        event(11, "abort", json!({"reason": "user_initiated"})),
    ];
    fixture.write(FILE, text(&lines));
    fixture.write("logs/session-state/c1/workspace.yaml", "id: c1\nname: 'Build: all'\n");
    assert_eq!(fixture.sql("SELECT title, branch, user_messages, tool_calls FROM sessions"), "Build: all|main|1|4");
    assert_eq!(fixture.sql(FAILURES), "error; error; rejection; NULL");
    assert_eq!(fixture.sql("SELECT text FROM friction WHERE kind = 'rejection'"), "not yet");
    assert_eq!(fixture.sql("SELECT skill, uses FROM session_skills"), "tidy|1");
    assert_eq!(fixture.sql("SELECT agent_id, text FROM messages WHERE kind = 'instruction'"), "scout|count");
    assert_eq!(interrupts(&fixture), 1);
}

#[test]
fn every_whole_record_of_a_damaged_file_is_read() {
    let fixture = with_logs();
    let said = |minute, text| event(minute, "user.message", json!({"content": text})).to_string();
    let (broken, torn) = (said(1, "one\n\ntwo").replace("\\n", "\n"), said(2, "lost"));
    let damaged = format!("{}\n{broken}\n{}{}\n\0\0", start("c1"), &torn[..44], said(3, "a\u{2028}b"));
    fixture.write(FILE, damaged);
    assert_eq!(fixture.sql(MESSAGES), "prompt|one\n\ntwo; prompt|a\u{2028}b");
    assert_eq!(fixture.sql(PROBLEMS), "bad-line; bad-line; nul-bytes");
}

#[test]
fn an_early_session_ran_in_the_folder_that_was_trusted() {
    let fixture = with_logs();
    let trust = json!({"infoType": "folder_trust", "message": "Folder /srv/shop has been added to trusted folders."});
    let lines =
        [event(0, "session.start", json!({"sessionId": "c1"})), event(1, "session.info", trust), reply(2, None)];
    fixture.write("logs/session-state/c1.jsonl", text(&lines));
    assert_eq!(fixture.sql("SELECT cwd FROM sessions"), "/srv/shop");
}
