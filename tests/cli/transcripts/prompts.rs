//! What counts as a prompt, an error and a copy in Claude Code's current files.

use super::*;

fn with_session(lines: &[Value]) -> Fixture {
    let fixture = with_logs();
    fixture.write("logs/s1.jsonl", text(lines));
    fixture
}

/// A fork as the SDK makes it: each line has a new id, and names the line that it copies.
pub fn sdk_fork(lines: &[Value], session: &str) -> Vec<Value> {
    let copy = |line: &Value| match line["uuid"].as_str() {
        Some(uuid) => {
            let original = json!({"sessionId": line["sessionId"], "messageUuid": uuid});
            with(
                line.clone(),
                json!({"sessionId": session, "uuid": format!("{session}-{uuid}"), "forkedFrom": original}),
            )
        }
        None => line.clone(),
    };
    lines.iter().map(copy).collect()
}

#[test]
fn a_lines_own_marks_say_who_wrote_it() {
    let queued = |minute, attachment| {
        let line = json!({"type": "attachment", "attachment": with(json!({"type": "queued_command"}), attachment)});
        with(prompt("s1", minute, ""), line)
    };
    let fixture = with_session(&[
        with(prompt("s1", 0, "from a peer"), json!({"origin": {"kind": "peer"}})),
        with(prompt("s1", 1, "from the system"), json!({"promptSource": "system"})),
        prompt("s1", 2, "<task-notification>done</task-notification>\nFull transcript available at: /tmp/a"),
        prompt("s1", 3, "Unknown skill: shp"),
        prompt("s1", 4, "<command-name>/branch</command-name>"),
        queued(5, json!({"prompt": "queued by a channel", "origin": {"kind": "channel"}})),
        prompt("s1", 6, "Caveat: dates are local"),
        with(prompt("s1", 7, "Unknown skill: why?"), json!({"origin": {"kind": "human"}})),
        queued(8, json!({"prompt": "and this"})),
    ]);
    assert_eq!(
        fixture.sql("SELECT prompt FROM turns ORDER BY number"),
        "Caveat: dates are local; Unknown skill: why?; and this"
    );
    assert_eq!(fixture.sql("SELECT title FROM sessions"), "Caveat: dates are local");
}

#[test]
fn refusals_and_cancellations_are_no_errors_and_do_nothing() {
    let edit = |minute, file: &str| call("s1", minute, "Edit", json!({"file_path": file}));
    let fixture = with_session(&[
        edit(0, "refused"),
        with(result("s1", 1, "no", true), json!({"toolDenialKind": "user-rejected"})),
        edit(2, "cancelled"),
        result("s1", 3, "Cancelled: parallel tool call Bash errored", true),
        edit(4, "failed"),
        result("s1", 5, "String to replace not found", true),
        edit(6, "written"),
        result("s1", 7, "ok", false),
        call("s1", 8, "Read", json!({"file_path": "/skills/ship/SKILL.md"})),
    ]);
    assert_eq!(
        fixture.sql("SELECT is_error, failure FROM tool_calls WHERE tool = 'Edit' ORDER BY time"),
        "1|rejection; 1|cancellation; 1|error; 0|NULL"
    );
    assert_eq!(fixture.sql("SELECT errors, (SELECT count(*) FROM tool_errors) FROM sessions"), "1|1");
    assert_eq!(fixture.sql("SELECT file FROM session_files WHERE writes"), "written");
    assert_eq!(fixture.sql("SELECT skill, uses FROM session_skills"), "ship|1");
}

#[test]
fn a_compaction_sub_agent_does_not_take_its_parents_lines() {
    let lines = [prompt("s1", 0, "first"), reply("s1", 1, "m", 5), prompt("s1", 2, "second")];
    let fixture = with_session(&lines);
    let repeated =
        lines[..2].iter().map(|line| with(line.clone(), json!({"isSidechain": true, "agentId": "acompact-1"})));
    fixture.write("logs/s1/subagents/agent-acompact-1.jsonl", text(&repeated.collect::<Vec<_>>()));
    assert_eq!(fixture.sql("SELECT user_messages, output_tokens FROM sessions"), "2|5");
    assert_eq!(fixture.sql("SELECT count(*) FROM messages WHERE agent_id IS NOT NULL"), "0");
}

#[test]
fn a_chain_of_forks_with_new_ids_counts_once() {
    let counts = "SELECT session_id, user_messages, tool_calls FROM sessions ORDER BY 1";
    let first = [prompt("s1", 0, "start"), call("s1", 1, "Bash", json!({"command": "ls"}))];
    let second = [sdk_fork(&first, "s2"), vec![prompt("s2", 2, "aside")]].concat();
    let fixture = with_session(&[&first[..], &[prompt("s1", 9, "the original goes on")]].concat());
    fixture.write("logs/s3.jsonl", text(&[sdk_fork(&second, "s3"), vec![prompt("s3", 3, "further")]].concat()));
    fixture.run(&["index"]).exits(0);
    fixture.write("logs/s2.jsonl", text(&second));
    assert_eq!(fixture.sql(counts), "s1|2|1; s2|1|0; s3|1|0");
    fixture.remove("logs/s1.jsonl");
    assert_eq!(fixture.sql(counts), "s2|2|1; s3|1|0");
    fixture.remove("logs/s2.jsonl");
    assert_eq!(fixture.sql(counts), "s3|3|1");
}

#[test]
fn a_call_that_is_repeated_under_a_new_id_counts_once() {
    let lines = [call("s1", 0, "Edit", json!({"file_path": "a.rs"})), result("s1", 1, "ok", false)];
    let fixture = with_session(&lines);
    fixture.run(&["index"]).exits(0);
    fixture.append("logs/s1.jsonl", text(&lines).replace("\"uuid\":\"u", "\"uuid\":\"again"));
    assert_eq!(fixture.sql("SELECT count(*), (SELECT writes FROM session_files) FROM messages"), "2|1");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn an_advisors_tokens_count_once_and_are_no_reply() {
    let advised = |minute| {
        let mut line = reply("s1", minute, "m", minute);
        line["message"]["usage"]["iterations"] = json!([
            {"type": "message", "output_tokens": minute},
            {"type": "advisor_message", "model": "sage", "input_tokens": 800, "output_tokens": 60},
        ]);
        line
    };
    let fixture = with_session(&[advised(1), advised(2)]);
    assert_eq!(fixture.sql("SELECT model, output_tokens FROM token_usage ORDER BY 1"), "opus|2; sage|60");
    assert_eq!(fixture.sql("SELECT assistant_messages, model FROM sessions"), "1|opus");
}

#[test]
fn a_transcript_that_yields_nothing_gets_a_problem() {
    let problems = "SELECT path, code FROM problems ORDER BY 1";
    let fixture = with_session(&[with(reply("s1", 0, "m", 1), json!({"message": {"segments": ["hello"]}}))]);
    fixture.write("logs/new.jsonl", text(&[json!({"type": "begin"}), json!({"type": "say", "words": "hello"})]));
    fixture.write("logs/quiet.jsonl", text(&[json!({"type": "file-history-snapshot"})]));
    assert_eq!(fixture.sql(problems), "logs/new.jsonl|unknown-transcript; logs/s1.jsonl|unknown-transcript");
    fixture.append("logs/s1.jsonl", text(&[reply("s1", 1, "n", 1)]));
    assert_eq!(fixture.sql(problems), "logs/new.jsonl|unknown-transcript");
}
